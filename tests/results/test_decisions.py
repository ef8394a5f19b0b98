"""Thresholds, scorers, claims and segments, in a study and from predictions."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from splitsize_core import SplitsizeError, load_study, plan_test_rows, size_holdout


def scores(rows, seed=0, share=0.3, apart=1.5):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < share).astype(int)
    return y, stats.norm.cdf(rng.normal(size=rows) + apart * (y - 0.5))


def codes(study):
    return [notice.code for notice in study.notices]


@pytest.fixture(scope="module")
def rare():
    y, probabilities = scores(3_000, share=0.03, apart=1.1)
    return pd.DataFrame({"x": stats.norm.ppf(probabilities), "outcome": y})


@pytest.mark.slow
def test_a_threshold_that_flags_nobody_is_named_and_its_remedy_refits_nothing(rare, quick, fits):
    study = quick(rare, metric="f1", cache=True)
    [remedy] = study.notices[0].remedies
    assert codes(study)[0] == "threshold_flags_few"
    assert "no_better_than_guessing" not in codes(study)
    assert study.verdict.startswith("The threshold is why")
    assert remedy.changes == {"threshold": pytest.approx(rare["outcome"].mean(), rel=0.03)}
    fits.clear()
    mended = quick(rare, metric="f1", cache=True, **remedy.changes)
    flagged = mended.predictions()[1] > remedy.changes["threshold"]
    assert mended.training_curve["mean"].iloc[-1] == pytest.approx(metrics.f1_score(rare["outcome"], flagged))
    assert not {"threshold_flags_few", "no_better_than_guessing"} & set(codes(mended))
    tops = [
        quick(rare, metric="lift_at_top", top=top, cache=True).training_curve["mean"].iloc[-1] for top in (0.1, 0.5)
    ]
    assert tops[0] > 2 > tops[1]
    assert not fits


def test_a_recall_is_held_against_flagging_as_many_rows_blindly(made_up, quick):
    study = quick(made_up(), metric="recall", threshold=0.2)
    assert study.to_dict()["baseline"]["mean"] == pytest.approx((study.predictions()["yes"] > 0.2).mean())


def test_a_band_on_a_scale_from_minus_one_is_the_same_band():
    y, probabilities = scores(300, apart=-0.2)
    auc, gini = (size_holdout(y, probabilities, metric=name, positive=1).score for name in ("roc_auc", "gini"))
    assert list(gini) == pytest.approx([2 * end - 1 for end in auc])
    assert gini.mean < 0


def test_quadratic_kappa_follows_the_order_of_numbers_or_of_a_category():
    rng = np.random.default_rng(0)
    grade = rng.integers(4, size=300)
    guess = (grade + rng.integers(-1, 2, 300)).clip(0, 3)
    expected = metrics.cohen_kappa_score(grade, guess, weights="quadratic")
    numbers, words = np.array([2, 9, 10, 100]), ["low", "fair", "good", "best"]
    ordered = pd.Series(pd.Categorical.from_codes(grade, words, ordered=True))
    for actual, named in ((numbers[grade], numbers[guess]), (ordered, np.array(words)[guess])):
        assert size_holdout(actual, named, metric="quadratic_kappa").score.mean == pytest.approx(expected)
    with pytest.raises(SplitsizeError, match="needs ordered labels"):
        size_holdout(np.array(words)[grade], np.array(words)[guess], metric="quadratic_kappa")


@pytest.mark.slow
def test_a_scorer_sees_the_users_labels_and_its_study_opens_without_it(made_up, quick, tmp_path):
    frame = made_up(200)
    scorer = metrics.make_scorer(lambda y, named: np.mean((y == "no") & (named == "yes")), greater_is_better=False)
    study = quick(frame, metric=scorer)
    wrongly_flagged = (study.predictions()["yes"] > 0.5) & (frame["outcome"] == "no")
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(-wrongly_flagged.mean())
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").to_dict() == study.to_dict()


def test_a_scorers_name_gives_the_score_and_the_margin_of_our_own_metric():
    rng = np.random.default_rng(0)
    y = rng.normal(size=300)
    predicted = y + rng.normal(size=300)
    ours, theirs = (size_holdout(y, predicted, metric=name, sizes=[1]) for name in ("mae", "neg_mean_absolute_error"))
    assert theirs.score.mean == pytest.approx(-ours.score.mean)
    assert theirs.score.margin == pytest.approx(ours.score.margin, rel=0.15)
    with pytest.raises(SplitsizeError, match=r"make_scorer\(function\)"):
        size_holdout(y, predicted, metric=metrics.r2_score)


@pytest.mark.parametrize(("accuracy", "level"), [(0.6, 0.55), (0.85, 0.8), (0.98, 0.95)])
def test_a_test_of_the_size_given_shows_the_claim_four_times_in_five(accuracy, level):
    y = np.arange(5_000) % 2
    right = np.arange(5_000) < accuracy * 5_000
    found = size_holdout(y, np.where(right, y, 1 - y), metric="accuracy", claim=level).claim
    planned = plan_test_rows(metric="accuracy", score=accuracy, claim=level)
    for rows in (found.test_rows, planned.rows):
        # Wilson's one-sided bound clears the level from this many right rows on.
        least = np.ceil(rows * level + 1.645 * np.sqrt(rows * level * (1 - level)))
        assert 0.75 <= stats.binom.sf(least - 1, rows, accuracy) <= 0.88
    assert (found.reachable, found.open) == (True, False)
    assert found.rare_rows == pytest.approx(found.test_rows / 2, abs=1)


@pytest.mark.slow
def test_a_claim_is_reachable_open_or_not_with_this_model(study, made_up, quick):
    low, mean, high = study.training_curve[["low", "mean", "high"]].iloc[-1]
    easy, close, beyond = (
        study.revise(claim=round(level, 4)) for level in (low - 0.02, (mean + high) / 2, high + 0.02)
    )
    assert easy.claim.chance > 0.95 > 0.05 > close.claim.chance > beyond.claim.chance
    assert (close.claim.open, close.claim.reachable, close.claim.test_rows) == (True, True, None)
    assert not beyond.claim.reachable
    assert "Not with this model" in beyond.verdict
    loss = quick(made_up(task="regression"), metric="rmse", claim=1.3)
    assert "RMSE below 1.3" in loss.verdict
    assert loss.claim.test_rows == 100


@pytest.fixture(scope="module")
def regions(made_up):
    frame = made_up(1_500)
    names = ["north", "south", "east", "isle", "rock"]
    frame["region"] = np.repeat(names, [900, 450, 120, 20, 10])
    frame.loc[frame["region"] == "east", "outcome"] = "no"
    return frame.assign(shop=np.arange(1_500) // 10, day=np.arange(1_500) % 100)


@pytest.mark.parametrize("design", [{}, {"group": "shop"}, {"time": "day"}], ids=str)
@pytest.mark.many_cases
def test_each_segment_is_scored_on_its_own_rows(design, regions, quick):
    study = quick(regions, segment="region", exclude=["region", *({"shop", "day"} - set(design.values()))], **design)
    found, predicted = study.segments.set_index("name"), study.predictions()["yes"]
    assert found["rows"].to_dict() == {"north": 900, "south": 450, "east": 120, "(small segments)": 30}
    for name in ("north", "south"):
        rows = regions.loc[predicted.index].query("region == @name")
        assert found.loc[name, "mean"] == pytest.approx(metrics.roc_auc_score(rows["outcome"], predicted[rows.index]))
    assert found.loc["south", "margin"] > found.loc["north", "margin"]
    assert "region = south limits the test" in study.verdict
    assert "lacks a class" in found.loc["east", "trouble"]
    assert {"segments_pooled", "segment_unscored"} <= set(codes(study))


def test_exported_parts_and_folds_keep_the_segments_shares(regions, quick):
    regions = regions.replace({"rock": "isle"})
    study = quick(regions, segment="region")
    fifth = regions["region"].value_counts() / 5
    for rows in (study.parts().test, *(regions.iloc[held_out] for _, held_out in study.cv.split())):
        assert (rows["region"].value_counts() - fifth).abs().max(skipna=False) <= 2
    assert (study.parts().test["outcome"] == "yes").sum() == study.recommendation.rare_rows


def test_the_command_takes_all_of_it_for_predictions(command, tmp_path):
    y, probabilities = scores(600)
    frame = pd.DataFrame({"y": y, "p": probabilities, "sex": ["f", "m"] * 300, "week": np.arange(600) // 6})
    frame.to_csv(tmp_path / "scores.csv", index=False)
    options = "--target y --prediction p --metric recall --threshold 0.4 --claim 0.7 --segment sex --time week --json"
    code, out, errors = command("holdout", tmp_path / "scores.csv", *options.split())
    assert code == 0, errors
    document = json.loads(out)
    assert document["segments"][0]["mean"] == pytest.approx(metrics.recall_score(y[::2], probabilities[::2] > 0.4))
    assert document["claim"]["reachable"]


@pytest.mark.parametrize(
    ("task", "change", "options", "message"),
    [
        ("regression", lambda f: f.assign(outcome=f["outcome"].clip(0)), {"metric": "mape"}, "which is 0 in"),
        ("regression", lambda f: f, {"metric": "rmsle"}, "negative in"),
        ("binary", lambda f: f, {"metric": "precision_at_top", "top": 0.01}, "only 6 rows"),
        ("binary", lambda f: f, {"claim": 90}, "above 0 and below 1, not at 90"),
        ("binary", lambda f: f, {"metric": "mcc", "claim": -2}, "above -1 and below 1"),
        ("binary", lambda f: f, {"segment": "a"}, "too many to be segments"),
        ("binary", lambda f: f, {"segment": "outcome"}, "is the target"),
        ("binary", lambda f: f, {"threshold": 50}, "above 0 and below 1"),
    ],
)
def test_bad_input_names_its_cause_before_any_fit(task, change, options, message, made_up, quick, fits):
    with pytest.raises(SplitsizeError, match=message):
        quick(change(made_up(task=task)), **options)
    assert not fits


def test_a_segment_at_chance_is_found_among_many_and_only_the_chart_is_shortened():
    rng = np.random.default_rng(0)
    state = np.repeat([f"state {n}" for n in range(16)], [90] * 15 + [80])
    y = rng.integers(2, size=len(state))
    guesses = 3 * y * (state != "state 15") + rng.normal(size=len(y))
    result = size_holdout(y, guesses, segments=state, claim=0.7, sizes=[1], resamples=100)
    assert len(result.segments) == 16
    assert 'fails for "state 15"' in result.verdict
    drawn = result.figure("segments").layout.yaxis.ticktext
    assert len(drawn) == 12
    assert "state 15" in drawn[0]


def test_every_segment_is_never_said_over_a_pool():
    y = np.arange(400) % 2
    state = np.repeat(["large", "a", "b", "c", "d"], [300, 25, 25, 25, 25])
    verdict = size_holdout(y, y + np.linspace(0, 0.5, 400), segments=state, claim=0.7, margin=0.2, sizes=[1]).verdict
    assert "every segment" not in verdict.lower()
    assert 'holds for "large". It holds for the small segments taken together' in verdict

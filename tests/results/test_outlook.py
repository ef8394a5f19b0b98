"""The outlook, each site's score, the split by row beside them, and studies of two to four sites."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, r2_score, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from splitsize_core import analyze, audit_split, load_study
from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.study.access import describe, file_content
from splitsize_core.present import sections, sentences
from splitsize_core.settings import Settings
from splitsize_core.stats.intervals.variance import for_few_subjects
from splitsize_core.stats.metrics import METRICS


def at_sites(count, rows_each=60, seed=0, site_effect=0.5):
    """A number to predict, at sites that differ in level. The first site is the noisiest by far."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(count), rows_each)
    x = rng.normal(size=(len(site), 2))
    noise = rng.normal(size=len(site)) * np.where(site == 0, 3, 0.7)
    y = 2 * x[:, 0] + x[:, 1] + site_effect * rng.normal(size=count)[site] + noise
    return pd.DataFrame({"hospital": [f"H{code}" for code in site], "a": x[:, 0], "b": x[:, 1], "y": y})


def with_classes(frame):
    return frame.assign(y=(frame["y"] > 0).astype(int))


def by_site(frame, **options):
    return analyze(frame, "y", **{"group": "hospital", "model": "linear", "grid": [0.5, 1], "jobs": 1} | options)


@pytest.fixture(scope="module")
def four():
    return by_site(at_sites(4), model=LinearRegression())


@pytest.fixture(scope="module")
def two():
    return by_site(with_classes(at_sites(2, 150)))


def test_each_of_four_sites_is_scored_as_scikit_learn_scores_it(four):
    frame = at_sites(4)
    predicted = cross_val_predict(
        LinearRegression(), frame[["a", "b"]], frame["y"], groups=frame["hospital"], cv=LeaveOneGroupOut()
    )
    expected = {
        name: 1 - mean_squared_error(rows["y"], predicted[rows.index]) / frame["y"].var(ddof=0)
        for name, rows in frame.groupby("hospital")
    }
    assert np.mean(list(expected.values())) == pytest.approx(four.training_curve["mean"].iloc[-1], abs=1e-5)
    assert {site.name: site.mean for site in four.sites} == pytest.approx(expected, abs=1e-5)
    assert all(site.rows == 60 and site.low < site.mean < site.high for site in four.sites)
    assert four.training_curve["mean"].iloc[-1] == pytest.approx(r2_score(frame["y"], predicted), abs=1e-5)


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_the_outlook_is_students_prediction_interval_at_the_confidence_in_force(four, confidence):
    unexplained = np.array([1 - site.mean for site in four.sites])
    offset = np.median(unexplained) / 60 / 2
    values = np.log(unexplained + offset)
    high, low = 1 + offset - np.exp(stats.t.interval(confidence, 3, values.mean(), values.std(ddof=1) * 1.25**0.5))
    outlook = four.revise(confidence=confidence).outlook
    assert (outlook.unit, outlook.low, outlook.high) == ("site", pytest.approx(low), pytest.approx(min(high, 1)))


def test_the_second_card_has_the_overall_score_over_the_outlook_and_the_summary_names_the_worst_site(four):
    card = describe(four, sections.three_answers)[1]
    assert float(card.figure.removeprefix("R² ")) == round(four.training_curve["mean"].iloc[-1], 1)
    assert card.sentence.startswith("For one new hospital, expect R² ")
    assert "by the variance of all rows" in describe(four, sentences.outlook_limits)
    assert 'The worst hospital, "H0", scores' in (behind := describe(four, sections.outlook)[0].text)
    assert "A split by row would show" in behind
    summary = file_content(four, "summary.html").decode()
    assert "The worst of 4 held-out hospitals is &#34;H0&#34;" in summary
    assert "so few can promise little" in summary


def test_a_saved_study_keeps_all_three(four, tmp_path):
    four.save(tmp_path / "study.json")
    saved, document = load_study(tmp_path / "study.json"), four.to_dict()
    assert (saved.outlook, saved.sites, saved.by_row) == (four.outlook, four.sites, four.by_row)
    assert set(document["sites"][0]) == {"name", "rows", "mean", "low", "high"}
    assert set(document["by_row"]) == {"mean", "low", "high"}
    assert document["outlook"]["low"] == four.outlook.low


def test_by_row_is_what_a_study_by_row_shows_and_that_study_has_no_outlook(four):
    plain = by_site(at_sites(4), group=None, by="row", model=LinearRegression())
    assert four.by_row.mean == pytest.approx(plain.training_curve["mean"].iloc[-1])
    assert (plain.outlook, plain.sites, plain.by_row) == (None, [], None)


@pytest.mark.slow
def test_by_row_follows_the_candidate_that_a_study_by_row_chooses():
    rng = np.random.default_rng(0)
    mix = np.repeat(np.arange(40), 8)
    x = rng.normal(size=(40, 3))
    frame = pd.DataFrame(x[mix]).add_prefix("x").assign(hospital=mix, age=rng.normal(size=len(mix)))
    frame["y"] = (x[:, 0] + rng.normal(size=40))[mix] + 0.3 * frame["age"]
    study = by_site(frame, model="auto", repeats=1)
    plain = by_site(frame, model="auto", repeats=1, group=None, by="row")
    assert describe(study, sentences.model_words) != describe(plain, sentences.model_words)
    assert study.by_row.mean == pytest.approx(plain.training_curve["mean"].iloc[-1])


@pytest.mark.slow
def test_segments_that_differ_in_level_have_their_own_r2_explained_and_mae_offered():
    frame = at_sites(4, site_effect=30)
    study = by_site(frame, group=None, by="row", segment="hospital", claim=0.9)
    [notice] = [each for each in study.notices if each.code == "r2_against_own_mean"]
    assert "that segment's own mean" in notice.message
    assert notice.message in study.verdict
    again = by_site(frame, group=None, by="row", segment="hospital", **notice.remedies[0].changes)
    assert again.to_dict()["settings"]["metric"] == "mae"
    assert "r2_against_own_mean" not in [each.code for each in again.notices]


@pytest.mark.parametrize("count", [2, 3, 8])
@pytest.mark.many_cases
def test_sites_that_agree_promise_no_less_than_the_sampling_error_of_their_rows(count):
    one = at_sites(1, 150)
    jitter = np.random.default_rng(0).normal(scale=0.01, size=150 * count)
    frame = pd.concat([one.assign(hospital=f"H{code}") for code in range(count)], ignore_index=True)
    study = by_site(frame.assign(a=frame["a"] + jitter), metric="mae")
    per_row = 1.96 * (frame["y"] - study.predictions().iloc[:, -1]).abs().std()
    largest = study.training_curve.iloc[-1]
    # The floor comes from 400 resamples, so it is itself uncertain by about 4%.
    assert (largest["high"] - largest["low"]) / 2 > 0.9 * per_row / len(frame) ** 0.5
    for split in (study.recommendation, study.alternative("50/50")):
        assert split.margin > 0.9 * per_row / split.test**0.5


def test_two_sites_give_their_scores_and_no_range(two):
    frame, predicted = with_classes(at_sites(2, 150)), two.predictions().iloc[:, -1]
    expected = [roc_auc_score(rows["y"], predicted[rows.index]) for _, rows in frame.groupby("hospital")]
    assert [site.mean for site in two.sites] == pytest.approx(expected)
    assert two.outlook is None
    assert "so few cannot promise any score for one new hospital" in two.verdict
    # The band for the mean over all hospitals holds 0.5, but both of these clearly beat it.
    assert two.to_dict()["baseline"]["model_lead"]["low"] < 0
    assert "no_better_than_guessing" not in [notice.code for notice in two.notices]


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.many_cases
@pytest.mark.slow
def test_few_sites_stay_whole_in_the_folds_the_split_and_the_code(count, capsys):
    frame = at_sites(count)
    study = by_site(frame, margin=0.9)
    assert (study.strategy.name, study.strategy.folds) == ("cv", count)
    assert "in turn" in study.verdict
    for train, held_out in study.cv.split():
        [site] = set(frame["hospital"][held_out])
        assert set(train) == set(np.flatnonzero(frame["hospital"] != site))
    parts = frame.groupby(study.assignment()["part"].to_numpy())["hospital"].nunique()
    assert parts.sum() == count
    assert {"train", "test"} <= set(parts.index)
    for strategy in ("cv", "cv_test", "split"):
        revised = study.revise(strategy=strategy)
        exec(revised.code.replace("grid = {}", "grid = {'penalty': [1, 9]}"), {"study": revised})
        assert "Score to report" in capsys.readouterr().out


def test_small_groups_have_no_outlook_and_the_page_says_why():
    study = by_site(at_sites(40, 6))
    assert (study.outlook, study.sites) == (None, [])
    assert study.by_row is not None
    assert "at least 20 rows" in describe(study, sentences.outlook_limits)


def test_of_many_sites_only_the_worst_is_named():
    study = by_site(at_sites(35, 25))
    assert study.sites == []
    assert study.outlook.low < study.outlook.mean < study.outlook.high
    assert [site["name"] for site in study.to_dict()["measurements"]["evidence"]["sites"] if site["name"]] == ["H0"]


def test_a_site_with_one_class_has_no_auc_and_is_left_out():
    frame = with_classes(at_sites(6))
    frame.loc[frame["hospital"] == "H3", "y"] = 1
    study = by_site(frame)
    assert [site.name for site in study.sites] == ["H0", "H1", "H2", "H4", "H5"]
    assert "1 more has too few rows or only one outcome" in describe(study, sentences.outlook_limits)


@pytest.mark.parametrize("name", [*METRICS, "neg_median_absolute_error"])
@pytest.mark.many_cases
def test_every_metric_has_an_outlook_within_its_bounds(name):
    frame, metric = at_sites(5, 40), METRICS.get(name)
    is_number = metric is None or "regression" in metric.tasks
    frame = frame.assign(y=frame["y"] + 20) if is_number else with_classes(frame)
    if metric is not None and metric.tasks == ("multiclass",):
        frame["y"] += frame["a"] > 1
    money = {"hit_value": 10, "flag_cost": 3} if name == "profit" else {}
    study = by_site(frame, metric=name, repeats=1, **money)
    scores = [site.mean for site in study.sites]
    assert np.isfinite([study.outlook.low, study.outlook.high]).all()
    assert study.outlook.low < min(scores) + 1e-9
    assert study.outlook.high > max(scores) - 1e-9


def test_the_outlook_by_time_comes_from_the_periods():
    frame = at_sites(1, 400).drop(columns="hospital").assign(day=np.arange(400))
    study = by_site(frame, group=None, time="day")
    scores = [period["score"] for period in study.to_dict()["periods"]]
    assert study.outlook.unit == "period"
    assert study.outlook.low < np.median(scores) < study.outlook.high
    assert describe(study, sections.three_answers)[1].sentence.startswith("In the next period, expect R² ")
    assert study.sites == []
    assert sections.title_of(study.figure("outlook")).startswith(f"The worst of {len(scores)} held-out periods")


def test_more_sites_are_advised_where_the_model_learns_from_what_sites_differ_in():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(60), 12)
    of_site = rng.normal(size=(60, 18))
    y = (of_site.sum(axis=1) + rng.normal(size=60))[site] + 0.1 * rng.normal(size=len(site))
    frame = pd.DataFrame(of_site[site] + 0.01 * rng.normal(size=(len(site), 18))).add_prefix("x")
    study = by_site(frame.assign(hospital=site, y=y))
    assert describe(study, sentences.what_to_collect).startswith("Rows from more hospitals help more")


def test_rows_from_the_same_sites_serve_as_well_where_sites_are_alike():
    study = by_site(at_sites(40, 100, site_effect=0))
    assert describe(study, sentences.what_to_collect).startswith("Rows from the same hospitals help about as much")


def test_the_summary_shows_the_worst_segment_also_where_it_is_one_of_few_sites():
    study = by_site(at_sites(3), segment="hospital")
    rows = at_sites(3).assign(predicted=study.predictions().iloc[:, -1]).groupby("hospital")
    assert study.segments["mean"].tolist() == pytest.approx([r2_score(own["y"], own["predicted"]) for _, own in rows])
    assert "in the worst segment, hospital = H0" in file_content(study, "summary.html").decode()


def test_sites_and_segments_keep_their_names_below_a_row_that_was_set_aside(tmp_path):
    header, *lines = at_sites(3).to_csv(index=False).splitlines()
    (tmp_path / "joined.csv").write_text("\n".join([header, *lines[:30], header, *lines[30:]]))
    study = by_site(tmp_path / "joined.csv", segment="hospital")
    assert [(site.name, site.rows) for site in study.sites] == [("H0", 60), ("H1", 60), ("H2", 60)]
    assert study.segments["rows"].tolist() == [60, 60, 60]


def test_the_skew_and_the_count_of_few_subjects():
    skewness, count = for_few_subjects(np.array([-2.0]), 8, 5.5)
    assert (skewness.tolist(), count) == ([-0.16], 8)
    skewness, count = for_few_subjects(np.array([-2.0]), 200, 1.5)
    assert (skewness.tolist(), count) == ([-2.0], 3)


def offered_groups(frame):
    settings = Settings(target="y")
    notices = prepare(read_table(frame, settings), settings).notices
    return [each.remedies[0].changes["group"] for each in notices if each.code == "possible_group"]


@pytest.mark.parametrize("count", [2, 4, 7])
def test_a_column_of_a_few_hospitals_is_offered(count):
    assert offered_groups(at_sites(count)) == ["hospital"]


@pytest.mark.parametrize("values", [["yes", "no"], [0, 1], [0, 0, 1, 2, 3], ["Public", "Private"]])
def test_an_answer_or_a_count_under_that_name_is_not_offered(values):
    assert offered_groups(at_sites(4).assign(hospital=np.resize(values, 240))) == []


def test_an_audit_repairs_a_split_that_shares_three_hospitals():
    frame = at_sites(3, 80, site_effect=3).sample(frac=1, random_state=0)
    audit = audit_split(frame[:180], frame[180:], target="y", group="hospital", model="linear", jobs=1)
    assert "shared_groups" in [notice.code for notice in audit.notices]
    study = audit.study(grid=[0.5, 1], jobs=1)
    assert (study.strategy.name, len(study.sites)) == ("cv", 3)

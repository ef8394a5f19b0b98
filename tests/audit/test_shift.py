"""Differences between the parts, held against chance."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from splitsize_core.api.audit.shift import BinnedColumn, adjusted_p_values
from splitsize_core.tables.columns import Column


def test_a_shifted_feature_is_named_with_its_size_and_a_chart(audit, parts, notice):
    train, test = parts
    test = test.assign(b=test["b"] + 0.7)
    found = audit(train, test)
    assert found.sound and found.fair_score is None and notice(found, "feature_shift").columns == ("b",)
    moved = (test["b"].mean() - train["b"].mean()) / train["b"].std()
    assert found.shifts["standardized_difference"].tolist() == pytest.approx([moved])
    assert [sum(bars.y) for bars in found.figure("b").data] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows.assign(a=rows["a"].mask(rows["b"] > 0.5)), '"a" is missing in'),
        (lambda rows: rows.assign(a=(rows["a"] - rows["a"].mean()) * 3), '"a" is '),
        (lambda rows: rows.assign(colour=rows["colour"].mask(rows["b"] > 0, "red")), '"colour" is "red" in'),
    ],
)
def test_other_kinds_of_shift(audit, parts, notice, change, words):
    assert words in notice(audit(parts[0], change(parts[1])), "feature_shift").message


def test_a_shifted_target(audit, parts, notice):
    train, test = parts
    test = pd.concat([test[test["outcome"] == "yes"], test[test["outcome"] == "no"][:40]])
    share = f"{100 * (test['outcome'] == 'yes').mean():.3g}%"
    assert f'"outcome" is "yes" in {share} of rows' in notice(audit(train, test), "target_shift").message


@pytest.mark.slow
def test_a_shift_too_small_to_matter_is_none_however_sure(audit, made_up):
    rows = made_up(20_000, "regression")
    train, test = rows[:10_000], rows[10_000:]
    assert audit(train, test.assign(a=test["a"] - test["a"].mean() + train["a"].mean() + 0.09)).shifts.empty


def test_features_that_shift_only_together_are_found(audit, parts, notice):
    train, test = parts
    found = audit(train, test.assign(b=test["a"]))
    assert found.shifts.empty and "together" in notice(found, "feature_shift").message


def test_unseen_classes_and_levels_are_warnings(audit, made_up, notice):
    rows = made_up(800, "multiclass")
    test = rows[600:].copy()
    test.loc[600:602, ["colour", "outcome"]] = ["pink", "huge"]
    found = audit(rows[:600], test)
    assert found.sound and '"huge" (3 rows)' in notice(found, "unseen_classes").message
    assert notice(found, "unseen_levels").severity == "warning"
    assert '"pink" in "colour" (3 rows)' in notice(found, "unseen_levels").message


def test_the_test_of_rows_is_fishers():
    flag, inside = np.repeat([1.0, 0, 1, 0], [30, 70, 55, 45]), np.arange(200) < 100
    [probabilities] = adjusted_p_values(
        [BinnedColumn.of(Column("flag", "number", flag))], np.arange(200), inside, None, None
    )
    assert probabilities.min() == pytest.approx(fisher_exact([[30, 70], [55, 45]]).pvalue)


@pytest.mark.parametrize("rows_each", [1, 10])
@pytest.mark.slow
def test_the_error_rate_holds_over_all_columns_together(rows_each):
    rng, alarms, trials = np.random.default_rng(0), 0, 60
    units = np.arange(300) // rows_each
    for _ in range(trials):
        values = rng.normal(size=(4, 300))[:, units] + rng.normal(0, 0.3, (4, 300))
        columns = [BinnedColumn.of(Column("x", "number", column)) for column in values]
        found = adjusted_p_values(columns, np.arange(300), np.arange(300) < 80, units if rows_each > 1 else None, rng)
        alarms += min(probabilities.min() for probabilities in found) <= 0.1
    # Six are expected at most, and over 13 would come once in 500 runs.
    assert alarms <= 13

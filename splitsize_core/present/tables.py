"""A study's tables: exact ones for programs, and rounded ones under plain headings for people."""

import math
from dataclasses import asdict
from typing import Any

import pandas as pd

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.engine.curves.evidence import Curves, Point
from splitsize_core.present.sentences import baseline_words, capital, strategy_title
from splitsize_core.present.sentences.reliance import relied_on
from splitsize_core.present.sentences.rounding import places_for, rounded
from splitsize_core.present.sentences.words import group_word
from splitsize_core.results.advice.splits import Alternative
from splitsize_core.results.findings import Findings
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.wording import counted, plural_of

Lines = list[dict[str, Any]]
_NO_SCORE = {"margin": None, "expected_score": None, "score_given_up": None}
TITLES = {
    "training_curve": "Training curve",
    "holdout_curve": "Hold-out curve",
    "periods": "Each period's score",
    "sites": "Each held-out group's score",
    "strategies": "Ways to evaluate",
    "alternatives": "Other splits",
    "forecast": "Forecast",
    "comparison": "Models compared",
    "segments": "Segments",
    "reliance": "What the score rests on",
    "left_out": "Left out",
}


def training_lines(curves: Curves, points: tuple[Point, ...], confidence: float) -> Lines:
    lines = []
    for point in points:
        spread = curves.refit_spread(point, confidence)
        band = spread if curves.fixed and spread else curves.band(point, confidence)
        size = {name: value for name, value in asdict(point.size).items() if value is not None}
        refits = {"refit_low": spread and spread.low, "refit_high": spread and spread.high}
        lines.append({"rows": point.size.rows, **size, "fits": point.fits, **band._asdict(), **refits})
    return lines


def holdout_curve(study: ScoreFindings) -> Lines:
    noise, metric, confidence, lines = study.holdout, study.metric, study.settings.confidence, []
    for size in noise.curve:
        band = size.percentile_band(confidence) if study.curves.fixed else noise.band(size, metric, confidence)
        lines.append(
            {
                "rows": size.rows,
                **({"groups": size.units} if study.data.group is not None else {}),
                **band._asdict(),
                "margin": float(noise.margin(size.rows, metric, confidence)),
                "sd": size.sd,
                "resamples": size.resamples,
                "unscored": size.unscored,
            }
        )
    return lines


def training_curve(study: Findings) -> Lines:
    return training_lines(study.curves, study.curves.main, study.settings.confidence)


def periods(study: Findings) -> Lines:
    curves = study.curves
    scores = zip(curves.periods, curves.advised.fold_scores, curves.baseline.fold_scores, strict=False)
    return [{"from": first, "to": last, "score": score, "baseline": guess} for (first, last), score, guess in scores]


def readable(lines: Lines | pd.DataFrame, headings: dict[str, str], margin: float) -> pd.DataFrame:
    """The columns that have a heading and any value, rounded a little finer than a sentence would be."""
    table = pd.DataFrame(lines).dropna(axis="columns", how="all")
    table = table[[name for name in headings if name in table]]
    places = max(places_for(margin / 2), 0)
    return table.round(places).rename(columns=headings)


def _fineness(study: ScoreFindings) -> float:
    """The margin that scores are rounded to. However wide its band, an R² of 0.6 must not round to a perfect 1."""
    return study.score.margin if study.metric.with_divisor is None else min(study.score.margin, 0.2)


def readable_holdout(study: ScoreFindings) -> pd.DataFrame:
    headings = {"rows": "Test rows", "groups": "Subjects", **_score_headings(study), "margin": "Margin (±)"}
    return readable(holdout_curve(study), headings, _fineness(study))


def plain_ratios(study: Findings) -> list[Alternative]:
    """The other splits without the rules of thumb that have names. Those are shown only when they are picked."""
    return [other for other in study.alternatives if other.name == other.ratio or other is study.adopted]


def readable_alternatives(study: Findings, others: list[Alternative]) -> pd.DataFrame:
    lines = [{**asdict(study.recommendation), "name": "Best single split", "score_given_up": 0.0}, *map(asdict, others)]
    for line in lines:
        if math.isnan(line["expected_low"]):
            line |= _NO_SCORE
        line["test_groups"] = line["groups"] and line["groups"]["test"]
        line["test_from"] = line["dates"] and line["dates"]["test"][0]
    headings = {
        **{"name": "Split", "train": "Train", "validation": "Validation", "test": "Test"},
        **{
            "test_groups": f"Test {plural_of(group_word(study))}",
            "test_from": "Test from",
            "rare_rows": f"{study.rare_label} in test",
        },
        **{"margin": "Margin (±)", "expected_score": f"Expected {study.metric.label}"},
        "score_given_up": "Score given up",
    }
    return readable(lines, headings, _fineness(study))


def strategies(study: Findings) -> Lines:
    return [asdict(strategy) for strategy in study.strategies.by_name.values()]


def readable_strategies(study: Findings) -> pd.DataFrame:
    lines = [
        asdict(strategy) | {"name": strategy_title(study, name)} | ({} if study.gives_score(strategy) else _NO_SCORE)
        for name, strategy in study.strategies.by_name.items()
    ]
    headings = {
        **{"name": "Strategy", "train": "Trains on", "test": "Untouched test", "folds": "Folds"},
        **{"margin": "Margin (±)", "expected_score": f"Expected {study.metric.label}"},
        "score_given_up": "Given up against all rows",
    }
    return readable(lines, headings, _fineness(study))


def readable_segments(study: ScoreFindings) -> pd.DataFrame:
    needs = {"rows_for_margin": "Its test rows needed", "test_rows_for_margin": "All test rows needed"}
    headings = {
        "name": "Segment",
        "rows": "Rows",
        **_score_headings(study),
        "margin": "Margin (±)",
        "claim": "Claim",
        **needs,
    }
    return readable([asdict(each) for each in study.segments], headings, _fineness(study))


def left_out(data: DataSummary) -> pd.DataFrame:
    lines = [(counted(rows, "row"), reason) for reason, rows in data.dropped.items()]
    return pd.DataFrame([*data.excluded.items(), *lines], columns=["Left out", "Why"])


def readable_tables(study: Findings) -> dict[str, pd.DataFrame]:
    """By name; a table that does not apply to the study is left out."""
    label, margin = study.metric.label, _fineness(study)
    sizes = {"rows": "Training rows", "groups": "Subjects", "days": "Days"}
    differences = [{"model": each.model, **asdict(line)} for each in study.comparisons for line in each.differences]
    lead = {"mean": f"Lead over {study.model_label}", "low": "Low", "high": "High"}
    period = {"from": "From", "to": "To", "score": capital(label), "baseline": capital(baseline_words(study))}
    relied = [asdict(each) | {"column": ", ".join(each.columns)} for each in relied_on(study)]
    without = {"column": "Column", "score_without": f"{capital(label)} without it"}
    loss = {"loss": "Loss", "low": "Low", "high": "High", "scored_rows": "Rows scored"}
    site = {"name": capital(study.unit_word), "rows": "Rows", **_score_headings(study)}
    tables = {
        "training_curve": readable(training_curve(study), {**sizes, **_score_headings(study), "fits": "Fits"}, margin),
        "holdout_curve": readable_holdout(study),
        "periods": readable(periods(study), period, margin),
        "sites": readable([*map(asdict, study.sites)], site, min(margin, study.target_margin or margin)),
        "strategies": readable_strategies(study),
        "alternatives": readable_alternatives(study, plain_ratios(study)),
        "forecast": readable(study.forecast, {**sizes, **_score_headings(study)}, margin),
        "comparison": readable(differences, {"model": "Model", **sizes, **lead}, margin),
        "segments": readable_segments(study),
        "reliance": readable(relied, without | loss, margin),
        "left_out": left_out(study.data),
    }
    return {name: table for name, table in tables.items() if len(table)}


def _score_headings(study: ScoreFindings) -> dict[str, str]:
    return {"mean": capital(study.metric.label), "low": "Low", "high": "High"}


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text, with thousands marked and each column's decimals lined up."""

    def written(column: pd.Series) -> pd.Series:
        if column.dtype.kind not in "if":
            return column.astype("str").fillna("")
        places = next((n for n in range(12) if column.round(n).equals(column)), 12)
        return column.map(lambda value: "" if pd.isna(value) else rounded(value, places))

    return table.apply(written)

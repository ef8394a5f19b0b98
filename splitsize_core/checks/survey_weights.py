"""Columns that hold a survey's weights. The name suggests one, and the values tell it from the weight of a thing."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from splitsize_core.arrays import Floats
from splitsize_core.checks.dependence.quick_model import QuickModel
from splitsize_core.checks.examination import LEAST_ROWS, Examined
from splitsize_core.checks.leaks.notices import leaving_out
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.unusable import CONSTANT, EMPTY
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.names import name_words
from splitsize_core.tasks import Outcome
from splitsize_core.wording import listed, quoted

POSSIBLE_WEIGHT, SURVEY_WEIGHT = "possible_weight", "a survey weight"

# The patterns are matched against a name's words, in lower case and run together without any digits.
_WEIGHT = r"(weight|weighting|wght|wgt|wt)s?"
_OF_A_SURVEY = r"(survey|svy|sampling|poststrat|poststratification|raking|raked|expansion|replicate|nonresponse)"
_SURELY = re.compile(
    rf".*({_OF_A_SURVEY}{_WEIGHT}|{_WEIGHT}{_OF_A_SURVEY}).*|(fnl|per|hh|hhld|asec|llcp|psp|dwelling|household){_WEIGHT}"
    r"|p?wgtp|wt(mec|int)(yr|prp)|wtss(all|nr|ps|nrps)?|wtfa(sa|sc|a|c)?|wtfinl|wfstuwt|anweight|expansionfactor"
)
# A sample in a laboratory has a weight too, and a calf has a final one.
_OF_A_CASE = r"(sample|samp|smp|final|fin|design|person|pers|respondent|population|pop|analysis|cross|panel|p|d)"
_PROBABLY = re.compile(rf"{_OF_A_CASE}+{_WEIGHT}|{_WEIGHT}{_OF_A_CASE}+")
_PERHAPS = re.compile(rf"(row|case|obs|observation|instance)?{_WEIGHT}")

# The weights of grown people, animals and cars have a standard deviation of 0.15 to 0.3 times their mean.
_SPREAD_OF_BODIES = 0.35
# A thing's weight follows its size or its price with a rank correlation of at least this.
_FOLLOWS = 0.5
# Weights are often scaled to a mean of 1.
_NEAR_ONE = 0.05
_ROWS_CORRELATED = 2_000

_WIDER_MARGIN = 7 / 6
# A clear change in the quick model's R², and in the target's mean as a share of its standard deviation.
_CHANGES, _STANDARD_ERRORS, _SHUFFLES = np.array([0.01, 0.05]), 3, 200


def weight_notices(data: Examined, asked: Settings) -> list[Notice]:
    """An unmistakable survey weight is no feature, and weights the rows where that matters. Others are asked about."""
    sure, doubtful = [], []
    for name, column in data.columns.items():
        is_open = name not in data.set_aside and name not in asked.include and name != asked.series
        if not is_open or column.dtype.kind != "f" or data.unusable.get(name) in (CONSTANT, EMPTY):
            continue
        words = "".join(name_words(name))
        if _SURELY.fullmatch(words):
            sure.append(name)
        elif (probably := _PROBABLY.fullmatch(words)) or _PERHAPS.fullmatch(words):
            is_scaled = abs(column.mean() - 1) <= _NEAR_ONE
            if column.min() < 0 or (not is_scaled and column.std() <= _SPREAD_OF_BODIES * column.mean()):
                continue
            follows = not is_scaled and _follows_a_measure(name, data)
            if probably and not follows:
                sure.append(name)
            elif (probably or not follows) and _can_weight(column):
                doubtful.append(name)
    notices = _decisions(sure, data, asked) if sure and {column.name for column in data.used} - set(sure) else []
    if doubtful and not sure and asked.weight is None:
        notices.append(_question(doubtful, asked))
    return notices


def unused_weight_notices(dataset: Dataset) -> list[Notice]:
    """For a file of predictions, where only the columns that the user names have a part."""
    if dataset.summary.weight is not None:
        return []
    reader, names = ColumnReader(dataset.table, dataset.choices), []
    for name in dataset.table.cells.columns.difference([*dataset.features, dataset.summary.target], sort=False):
        words = "".join(name_words(name))
        if _SURELY.fullmatch(words) or _PROBABLY.fullmatch(words):
            column = pd.Series(reader.read(name, "number").values)
            names += [name] if _can_weight(column) and column.nunique() > 1 else []
    message = f"{listed(names, 'or')} looks like a survey weight, but this score counts every row equally."
    return [Notice(POSSIBLE_WEIGHT, message, tuple(names), "warning", _weighting_by(names))] if names else []


def _follows_a_measure(name: str, data: Examined) -> bool:
    """Whether it rises with the target or with another number."""
    numbers = {other: column for other, column in data.columns.items() if other != name and column.dtype.kind == "f"}
    if data.outcome and not data.outcome.classes:
        numbers[f"{data.settings.target}"] = pd.Series(data.outcome.y)
    rows = slice(None, None, -(-len(data.columns[name]) // _ROWS_CORRELATED))
    ranks = pd.DataFrame({other: column[rows] for other, column in numbers.items()}).rank()
    with np.errstate(divide="ignore", invalid="ignore"):
        return bool((ranks.corrwith(data.columns[name][rows].rank()) >= _FOLLOWS).any())


def _can_weight(column: pd.Series) -> bool:
    return bool((column >= 0).all() and (column > 0).sum() >= LEAST_ROWS)


def _decisions(names: list[str], data: Examined, asked: Settings) -> list[Notice]:
    # Replicate weights are numbered, and stand beside the one that is meant.
    main = [name for name in names if not name[-1].isdigit()] or names
    usable = [name for name in main if _can_weight(data.columns[name])]
    if asked.weight is not None or data.outcome is None:
        return [_left_out(names, asked)]
    if not usable:
        why = "It is missing, negative or 0 in too many rows to be used, so the score is for the rows as they are."
        return [replace(_left_out(names, asked, why), severity="warning")]
    features = data.features.drop(columns=names, errors="ignore")
    effect = _effect(data.columns[usable[0]].to_numpy(), features, data.outcome)
    if effect is None:
        why = "Weighting the rows would change little."
        return [replace(_left_out(names, asked, why), remedies=_weighting_by(usable))]
    if len(main) > 1:
        why = f"Weighting the rows {effect}. Choose the weight that suits your question."
        return [replace(_left_out(names, asked, why), severity="warning", remedies=_weighting_by(usable))]
    [name], others = usable, [other for other in names if other not in usable]
    message = f"Weighted the rows by {quoted(name)}, which looks like a survey weight and {effect}."
    undo = {"weight": None, "exclude": [*asked.exclude, name]}
    weighting = Notice(POSSIBLE_WEIGHT, message, (name,), applied={"weight": name}, undo=undo)
    return [weighting, _left_out(others, asked)] if others else [weighting]


def _left_out(names: list[str], asked: Settings, more: str = "") -> Notice:
    looks = "looks like a survey weight" if len(names) == 1 else "look like survey weights"
    return leaving_out(POSSIBLE_WEIGHT, f"Left out {listed(names)}, which {looks}. {more}".strip(), names, asked)


def _weighting_by(names: list[str]) -> tuple[Remedy, ...]:
    return tuple(Remedy(f"Weight the rows by {quoted(name)}", {"weight": name}) for name in names[:3])


def _question(names: list[str], asked: Settings) -> Notice:
    message = (
        f"Does {listed(names, 'or')} say how much each row counts, as a survey's weight does? It is used as a feature "
        "here. If it is such a weight, weight the rows by it, or the score and its margin may be wrong."
    )
    keeping = Remedy("No, keep it as a feature", {"include": [*asked.include, *names]})
    return Notice(POSSIBLE_WEIGHT, message, tuple(names), "warning", (*_weighting_by(names), keeping))


def _effect(weights: Floats, features: pd.DataFrame, outcome: Outcome) -> str | None:
    """What weighting the rows clearly does, if anything."""
    if len(weights) * np.square(weights).sum() / weights.sum() ** 2 >= _WIDER_MARGIN**2:
        return "widens the margin"
    rows, targets, errors = QuickModel(features, outcome.y).by_row()

    def measures(weights: Floats) -> Floats:
        mean = np.average(targets, axis=0, weights=weights)
        variance = np.average(np.square(targets - mean).sum(axis=1), weights=weights)
        return np.array([np.average(errors, weights=weights) / variance, mean[0] / targets[:, 0].std()])

    # Weights that are shuffled among the rows show how far chance alone moves the two.
    rng = np.random.default_rng(0)
    with np.errstate(divide="ignore", invalid="ignore"):
        chance = np.std([measures(rng.permutation(weights[rows])) for _ in range(_SHUFFLES)], axis=0)
        change = np.abs(measures(weights[rows]) - measures(np.ones(len(rows))))
    return "changes the score" if (change > np.maximum(_STANDARD_ERRORS * chance, _CHANGES)).any() else None

"""A test set whose rows lie in between training rows that they resemble, as with overlapping windows."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from splitsize_core.api.audit.overlap import Overlap
from splitsize_core.api.audit.parts import TEST, TRAIN
from splitsize_core.api.audit.rows import SplitRows
from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.quick_model import SAMPLE_ROWS, WITHOUT_A_REASON, QuickModel, as_ranks
from splitsize_core.checks.dependence.runs import gap_by_runs, runs_of
from splitsize_core.tables.cells import sample_positions


@dataclass(frozen=True, eq=False)
class Interleaving:
    overlap: Overlap
    """The test rows whose nearest row is in training."""
    order: Rows
    """The dataset's rows, with each held-out one next to its nearest training row."""


def find_interleaving(rows: SplitRows, without: list[str], *, asked: bool) -> Interleaving | None:
    """The training rows' own order shows whether neighbours are alike. With `asked`, the user says that they are."""
    dataset = rows.dataset
    part = rows.part[rows.places(dataset)]
    train, test = np.flatnonzero(part == TRAIN), np.flatnonzero(part == TEST)
    features = dataset.features.drop(columns=[*without, *dataset.summary.of_kind("text")], errors="ignore")
    if features.empty or not len(test):
        return None
    known, y = features.iloc[train], dataset.y[train]
    gap = gap_by_runs(QuickModel(known, y), known, y)
    if gap is None or not (asked or gap.clearly_reaches(WITHOUT_A_REASON)):
        return None
    points, blocks = as_ranks(features, dataset.y), np.full(len(part), -1)
    blocks[train] = runs_of(known, y)
    tree = KDTree(points)

    def nearest_other(some: Rows) -> Rows:
        two = tree.query(points[some], k=2)[1]
        return np.asarray(np.where(two[:, 0] == some, two[:, 1], two[:, 0]))

    tried, tested = (each[sample_positions(len(each), SAMPLE_ROWS)] for each in (train, test))
    # A row of a block that was held out whole finds its nearest row in that block as often as a training row does.
    nearest = nearest_other(tried)
    in_own_block = np.mean((blocks[nearest] == blocks[tried])[part[nearest] == TRAIN])
    at_random, found = np.mean(part == TRAIN), np.mean(part[nearest_other(tested)] == TRAIN)
    if found < at_random * (1 - in_own_block / 2):
        return None
    beside = train[KDTree(points[train]).query(points)[1]]
    beside[train] = train
    return Interleaving(Overlap(TEST, TRAIN, round(found * len(test)), len(test)), np.argsort(beside, kind="stable"))

"""New stretches of the file: runs of neighbouring rows move together."""

from dataclasses import replace

from splitsize_core.arrays import Rows, Values
from splitsize_core.sampling.schemes.by_subject import ByCopies
from splitsize_core.sampling.units import Units


class ByBlocks(ByCopies):
    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        return replace(super().units(scored), are_subjects=True)

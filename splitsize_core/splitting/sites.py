"""The sites or areas that a scheme holds out whole, and that each get a score of their own."""

from collections.abc import Callable
from dataclasses import dataclass

from splitsize_core.arrays import Rows
from splitsize_core.splitting.folds import Design, WithinGroupsDesign


@dataclass(frozen=True, eq=False)
class Sites:
    of_row: Rows
    """Each row's site, as a number from 0."""
    names: Callable[[Rows], list[str]]
    """Gives the name of each of these rows' site."""
    strata: Rows
    """Each row's site and class, as one number."""
    seed: int

    def thinned(self, design: Design, top: float = 1.0) -> Design:
        """The same folds, with sizes that take fewer rows from each site of the size `top`."""
        return WithinGroupsDesign(design, self.strata, self.seed, top)

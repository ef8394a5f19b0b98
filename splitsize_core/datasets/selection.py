"""Which rows are used, and why each of the others is not."""

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.tables.cells import Flags
from splitsize_core.tables.table import Table
from splitsize_core.wording import counted, joined

# Dropping more than this share of the rows may make the remaining rows unrepresentative.
NOTABLE_LOSS = 0.05
LOST = "lost to follow-up too early"
"""The weights of the other rows make up for these."""


class Selection:
    """Every row read is either used or dropped for one reason, the first that applied."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._data_rows = table.data_rows()
        self.used: Flags = np.ones(len(self._data_rows), dtype=bool)
        """For each data row, whether it is still in use."""
        self.dropped: dict[str, Rows] = dict(table.set_aside)

    @property
    def source_rows(self) -> Rows:
        return self._data_rows[self.used]

    def drop(self, reason: str, rows: Flags) -> None:
        if (newly := rows & self.used).any():
            self.dropped[reason] = np.union1d(self.dropped.get(reason, []), self._data_rows[newly]).astype(np.intp)
            self.used = self.used & ~newly

    def require(self, least: int) -> None:
        if (count := int(self.used.sum())) < least:
            lost = f" after leaving out {self._losses()}" if self.dropped else ""
            raise SplitsizeError(
                f"Too few rows: {count} can be used{lost}, and it takes at least {least}. Add more rows."
            )

    def notices(self) -> list[Notice]:
        if not self.dropped:
            return []
        read, used = len(self._table.cells), int(self.used.sum())
        message = f"Using {used:,} of the {read:,} rows read. Left out: {self._losses()}."
        unasked = len(self.used) - used - sum(len(self.dropped.get(why, ())) for why in ("repeated row", LOST))
        return [Notice("rows_dropped", message, severity="warning" if unasked > NOTABLE_LOSS * read else "info")]

    def _losses(self) -> str:
        return joined((f"{counted(len(rows), 'row')} ({why})" for why, rows in self.dropped.items()), most=10)

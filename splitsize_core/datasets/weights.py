"""The column that says how much each row counts."""

import numpy as np

from splitsize_core.datasets.selection import Selection
from splitsize_core.errors import SplitsizeError
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tasks import Outcome
from splitsize_core.wording import counted, quoted

_OR_ANOTHER = "or choose another column of weights."


def read_weights(reader: ColumnReader, name: str, selection: Selection) -> Column:
    """Checks the weights of the rows in use, and drops those whose weight is 0."""
    column = reader.read(name, "number")
    weights = column.values[selection.used]
    if missing := int((~np.isfinite(weights)).sum()):
        such_as = f", such as {quoted(column.stray)}" if column.unreadable else ""
        raise SplitsizeError(
            f'The weight "{name}" is missing or no number in {counted(missing, "row")}{such_as}. '
            f"Fill those in, with 0 for a row that should not count, {_OR_ANOTHER}"
        )
    if negative := int((weights < 0).sum()):
        raise SplitsizeError(
            f'The weight "{name}" is negative in {counted(negative, "row")}, down to {weights.min():g}. '
            f"A weight must be 0 or more. Correct those rows, {_OR_ANOTHER}"
        )
    if len(weights) and not weights.any():
        raise SplitsizeError(f'The weight "{name}" is 0 in every row, so no row counts. Correct it, {_OR_ANOTHER}')
    selection.drop("weight of 0", column.values == 0)
    return column


def weighed(outcome: Outcome, weight: Column | None, selection: Selection) -> Outcome:
    """The outcome of the rows in use, with the user's weights on top of any that it has."""
    return outcome if weight is None else outcome.reweighted(weight.values[selection.used])

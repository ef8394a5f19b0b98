"""Units that are written after numbers, in any script: "13.8 kmpl", "117平米", "54 кв. м"."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitsize_core.arrays import Rows
from splitsize_core.tables.cells import matches

# Unicode's class of letters is slow to compile, so every character beyond ASCII counts as one.
LETTER = "[A-Za-z[:^ascii:]]"
# A unit has digits only as a power, as in m2 and kg/m^3, or as a base, as in l/100km.
WITH_UNIT = (
    rf"^(?P<number>[-+]?\.?\d(?:[\d.,' ]*\d)?) ?(?P<unit>/?{LETTER}(?:{LETTER}|[./ ]|/10+){{0,19}}(?:\^?[23])?)$"
)
# A unit on a handful of values ("36 months", "4a") more often marks levels than measurements.
LEAST_VALUES = 10
# One unit in this share of the cells makes a column of measurements, whatever units the other cells have.
MAIN_UNIT_SHARE = 0.9
# Without a main unit, there must be only a few units, and too many values for a list of levels such as "1.6 TDI".
MOST_MIXED_UNITS, LEAST_MIXED_VALUES = 3, 50
# After whole numbers, a single letter is part of a code ("12A"), and a capitalised word is a name ("12 Main St").
CODE_OR_NAME = r"^[A-Za-z]$|^[A-Z][a-z]{2}"


@dataclass(frozen=True)
class UnitUse:
    """One unit of a column, and the cells that have it."""

    name: str
    cells: int
    texts: pa.Array
    """What those cells hold, with each text once."""


def without_units(
    text: pa.Array, typed: pa.Array, counts: Rows | None = None, *, surely: bool = False
) -> tuple[pa.Array, tuple[UnitUse, ...]]:
    """The texts with their units removed, if they are measurements; and those units, the commonest first.

    `typed` is each text as the file has it, and `counts` is the number of cells that hold it, where that is not one.
    Texts that are `surely` numbers lose their units however few they are.
    """
    has_unit = matches(text, WITH_UNIT)
    places = np.flatnonzero(has_unit)
    if len(places) < max(1 if surely else LEAST_VALUES, len(text) / 2):
        return text, ()
    parts = pc.extract_regex(text.take(places), WITH_UNIT)
    numbers, suffixes = parts.field("number"), parts.field("unit").dictionary_encode()
    spellings = suffixes.dictionary.to_pylist()
    unit_of_text = pd.factorize(np.array([_plain_form(each) for each in spellings]))[0][suffixes.indices.to_numpy()]
    cells = np.bincount(unit_of_text, None if counts is None else counts[places])
    values_in_main_unit = np.count_nonzero(unit_of_text == cells.argmax())
    if not surely and (cells.max() < MAIN_UNIT_SHARE * cells.sum() or values_in_main_unit < LEAST_VALUES):
        are_names = matches(suffixes.dictionary, CODE_OR_NAME).any() and not matches(numbers, "[.,]").any()
        if are_names or len(cells) > MOST_MIXED_UNITS or len(places) < LEAST_MIXED_VALUES:
            return text, ()
    units = []
    for unit in np.argsort(-cells, kind="stable"):
        own = np.flatnonzero(unit_of_text == unit)
        units.append(UnitUse(suffixes[int(own[0])].as_py(), int(cells[unit]), typed.take(places[own])))
    return pc.replace_with_mask(text, pa.array(has_unit), numbers), tuple(units)


def _plain_form(unit: str) -> str:
    """The form in which the spellings of one unit are equal.

    >>> _plain_form("Sq. Ft."), _plain_form("lbs"), _plain_form("ms"), _plain_form("nd")
    ('sqft', 'lb', 'ms', 'th')
    """
    plain = re.sub(r"[. ^]", "", unit.casefold())
    return "th" if plain in ("st", "nd", "rd") else re.sub(r"(?<=\w\w)s$", "", plain)

"""What happened to cells on their way to values: strays, doubtful spellings and merged labels."""

from splitsize_core.errors import Notice, Remedy, Severity, private
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.wording import counted, joined, listed, quoted

# A remedy lists each cell that it makes missing, and that list becomes part of the command that repeats the study.
MOST_CELLS_LISTED = 30


def value_notices(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> list[Notice]:
    """`deciding` names the columns whose misreading would change the answer: the target and the time."""
    columns = sorted(columns, key=lambda column: column.name)
    found = (
        _unreadable([column for column in columns if column.unreadable], reader, deciding),
        _doubtful_numbers([c for c in columns if c.either_way and c.kind == "number"], reader),
        _doubtful_dates([c for c in columns if c.either_way and c.kind == "date"], reader, deciding),
        _half_swapped([column for column in columns if column.half_swapped], reader, deciding),
        _short_years([column for column in columns if column.short_years]),
        _bounded([column for column in columns if column.bounded], reader, deciding),
        _in_seconds([column for column in columns if column.in_seconds], reader, deciding),
        _mixed_units([column for column in columns if len(column.signs) > 1 or len(column.units) > 1], reader),
        _merged([column for column in columns if column.merged]),
    )
    return [notice for notice in found if notice]


def _unreadable(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> Notice | None:
    if not columns:
        return None
    places = joined(_cells_in(c, c.unreadable, c.stray) for c in columns)
    kinds = joined(sorted({"dates" if column.kind == "date" else "numbers" for column in columns}), "or")
    remedies = _as_categories(columns, reader, deciding)
    message = f"Not readable as {kinds}, so counted as missing: {places}."
    return Notice("values_unreadable", message, _names(columns), "warning", remedies)


def _cells_in(column: Column, count: int, example: object) -> str:
    return f"{counted(count, 'cell')} in {quoted(column.name)}{private(f' (such as {quoted(example)})')}"


def _as_categories(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> tuple[Remedy, ...]:
    return tuple(
        Remedy(f"Read {quoted(name)} as categories", {"kinds": {**reader.kinds, name: "category"}})
        for name in _names([c for c in columns if c.kind == "category" or c.name not in deciding])[:3]
    )


def _bounded(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> Notice | None:
    if not columns:
        return None
    places = joined(_cells_in(c, c.bounded, c.bounds[0]) for c in columns)
    message = (
        f"Some cells give a limit in place of a value: {places}. "
        "A value below a limit is taken as half of it, and one above a limit as the limit."
    )
    if not all(any(map(str.isdigit, bound)) for column in columns for bound in column.bounds):
        message += " Where no limit is given, it is the smallest value measured."
    entries = [f"{column.name}={bound}" for column in columns for bound in column.bounds]
    as_missing = Remedy("Treat them as missing", {"missing_codes": [*reader.settings.missing_codes, *entries]})
    severity: Severity = "warning" if deciding & set(_names(columns)) else "info"
    remedies = (as_missing, *_as_categories(columns, reader, deciding))
    return Notice("values_at_limit", message, _names(columns), severity, remedies)


def _in_seconds(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> Notice | None:
    if not columns:
        return None
    message = f"The times in {listed(_names(columns))} are used as numbers of seconds: 01:30 counts as 5,400."
    return Notice("times_in_seconds", message, _names(columns), remedies=_as_categories(columns, reader, deciding))


def _short_years(columns: list[Column]) -> Notice | None:
    spans = {column.name: column.short_years for column in columns if column.short_years}
    if not spans:
        return None
    places = joined(
        f"{first if first == last else f'{first} to {last}'} in {quoted(name)}" for name, (first, last) in spans.items()
    )
    message = f"Years of two digits are read as {places}. If that is the wrong century, save them with four digits."
    return Notice("two_digit_years", message, _names(columns))


def _half_swapped(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> Notice | None:
    if not columns:
        return None
    found = (
        f"In {listed(_names(columns))}, a spreadsheet seems to have swapped day and month wherever it could: "
        "the dates up to the 12th are stored as dates, and the later ones were left as text."
    )
    unmended = [column for column in columns if column.half_swapped != reader.settings.date_order]
    if not unmended:
        return Notice("swapped_dates", f"{found} They are swapped back.", _names(columns))
    order = str(unmended[0].half_swapped)
    remedy = Remedy(f"Swap them back: all are {order.replace('-', ' ')}", {"date_order": order})
    severity: Severity = "grave" if deciding & set(_names(unmended)) else "warning"
    return Notice("swapped_dates", f"{found} They are used as stored.", _names(columns), severity, (remedy,))


def _doubtful_numbers(columns: list[Column], reader: ColumnReader) -> Notice | None:
    if not columns:
        return None
    example = columns[0].either_way or ""
    taken = "a decimal mark" if reader.decimal in example else "a thousands separator"
    other, word = (".", "point") if reader.decimal == "," else (",", "comma")
    message = (
        f"Numbers{private(f' such as {quoted(example)}')} in {listed(_names(columns))} can be read two ways. "
        f"The {'comma' if ',' in example else 'point'} is taken as {taken}."
    )
    remedies = (
        Remedy(f"Read with a decimal {word}", {"decimal": other}),
        Remedy("That is right", {"decimal": reader.decimal}),
    )
    settled = "decimal" not in reader.table.guessed
    return Notice("ambiguous_numbers", message, _names(columns), "info" if settled else "warning", remedies)


def _doubtful_dates(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> Notice | None:
    if not columns:
        return None
    taken = reader.table.reading.get("date_order", "month-first")
    other = "day-first" if taken == "month-first" else "month-first"
    message = (
        f"Dates{private(f' such as {quoted(columns[0].either_way)}')} in {listed(_names(columns))} can be read "
        f"two ways. They are read {taken.replace('-', ' ')}."
    )
    remedies = (
        Remedy(f"Read them {other.replace('-', ' ')}", {"date_order": other}),
        Remedy("That is right", {"date_order": taken}),
    )
    severity: Severity = "grave" if deciding & set(_names(columns)) else "warning"
    return Notice("ambiguous_dates", message, _names(columns), severity, remedies)


def _mixed_units(columns: list[Column], reader: ColumnReader) -> Notice | None:
    if not columns:
        return None
    places = joined(f"{quoted(column.name)} ({_units_of(column)})" for column in columns)
    message = f"Units are mixed in {places}. The numbers are used as typed; convert them to one unit in the file."
    entries = [f"{c.name}={text}" for c in columns for unit in c.units[1:] for text in unit.texts.to_pylist()]
    changes = {"missing_codes": [*reader.settings.missing_codes, *entries]}
    remedy = Remedy("Treat the cells in the rarer units as missing", changes)
    remedies = (remedy,) if 0 < len(entries) <= MOST_CELLS_LISTED else ()
    return Notice("mixed_units", message, _names(columns), "warning", remedies)


def _units_of(column: Column) -> str:
    if len(column.units) > 1:
        return joined(
            f"{private(quoted(unit.name), 'one unit')} in {counted(unit.cells, 'cell')}" for unit in column.units
        )
    return joined(column.signs)


def _merged(columns: list[Column]) -> Notice | None:
    if not columns:
        return None
    places = joined(f"{listed(column.merged or ())} in {quoted(column.name)}" for column in columns)
    examples = private(f", such as {places}", f", in {listed(_names(columns))}")
    message = f"Labels that differ only in spaces, case or how they are stored count as one{examples}."
    return Notice("labels_merged", message, _names(columns))


def _names(columns: list[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)

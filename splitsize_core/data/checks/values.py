"""What happened to cells on their way to values: strays, doubtful spellings and merged labels."""

from splitsize_core.data.columns import Column, ColumnReader
from splitsize_core.data.wording import counted, joined, listed, quoted
from splitsize_core.errors import Notice, Remedy, Severity


def value_notices(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> list[Notice]:
    """`deciding` names the columns whose misreading would change the answer: the target and the time."""
    columns = sorted(columns, key=lambda column: column.name)
    found = (
        _unreadable([column for column in columns if column.unreadable], reader, deciding),
        _doubtful_numbers([c for c in columns if c.either_way and c.kind == "number"], reader),
        _doubtful_dates([c for c in columns if c.either_way and c.kind == "date"], reader, deciding),
        _mixed_signs([column for column in columns if len(column.signs) > 1]),
        _merged([column for column in columns if column.merged]),
    )
    return [notice for notice in found if notice]


def _unreadable(columns: list[Column], reader: ColumnReader, deciding: set[str | None]) -> Notice | None:
    if not columns:
        return None
    places = joined(f"{counted(c.unreadable, 'cell')} in {quoted(c.name)} (such as {quoted(c.stray)})" for c in columns)
    kinds = joined(sorted({"dates" if column.kind == "date" else "numbers" for column in columns}), "or")
    remedies = tuple(
        Remedy(f"Read {quoted(name)} as categories", {"kinds": {**reader.kinds, name: "category"}})
        for name in _names([c for c in columns if c.kind == "category" or c.name not in deciding])[:3]
    )
    message = f"Not readable as {kinds}, so counted as missing: {places}."
    return Notice("values_unreadable", message, _names(columns), "warning", remedies)


def _doubtful_numbers(columns: list[Column], reader: ColumnReader) -> Notice | None:
    if not columns:
        return None
    example = columns[0].either_way or ""
    taken = "a decimal mark" if reader.decimal in example else "a thousands separator"
    other, word = (".", "point") if reader.decimal == "," else (",", "comma")
    message = (
        f"Numbers such as {quoted(example)} in {listed(_names(columns))} can be read two ways. "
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
        f"Dates such as {quoted(columns[0].either_way)} in {listed(_names(columns))} can be read two ways. "
        f"They are read {taken.replace('-', ' ')}."
    )
    remedies = (
        Remedy(f"Read them {other.replace('-', ' ')}", {"date_order": other}),
        Remedy("That is right", {"date_order": taken}),
    )
    severity: Severity = "grave" if deciding & set(_names(columns)) else "warning"
    return Notice("ambiguous_dates", message, _names(columns), severity, remedies)


def _mixed_signs(columns: list[Column]) -> Notice | None:
    if not columns:
        return None
    places = joined(f"{quoted(column.name)} ({joined(column.signs)})" for column in columns)
    message = f"Units are mixed in {places}. The numbers are used as typed; convert them to one unit in the file."
    return Notice("mixed_units", message, _names(columns), "warning")


def _merged(columns: list[Column]) -> Notice | None:
    if not columns:
        return None
    places = joined(f"{listed(column.merged or ())} in {quoted(column.name)}" for column in columns)
    message = f"Labels that differ only in spaces, case or how they are stored count as one, such as {places}."
    return Notice("labels_merged", message, _names(columns))


def _names(columns: list[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)

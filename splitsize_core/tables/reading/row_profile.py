"""What a file's data rows look like, so that titles and names can be told from them."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise
from statistics import median

from splitsize_core.tables.cells import NO_NUMBER
from splitsize_core.tables.values.dates import LOOKS_DATED
from splitsize_core.tables.values.numbers import LOOKS_NUMERIC

Row = list[str]

PROFILE_ROWS = 30
LONGEST_VALUE = 400
# So many cells are plenty to tell a row of names from a row of values.
MOST_VALUES_COMPARED = 2_000
# These thresholds were set by judgement, and the files of tests/data test them. They allow a column of values to have a
# few stray words, and a row of names to have a few numbers, such as years.
SHARE_OF_VALUES = 0.7
WORDS_FOR_EACH_VALUE = 3
# With this many rows per level, a text that occurs only once suggests a header row (first) or proves one (second).
ROWS_FOR_FEW_LEVELS, ROWS_FOR_VERY_FEW_LEVELS = 4, 10
LEAST_COUNTING_NAMES = 3


class RowProfile:
    """What the data rows look like. It is measured on the last of the given rows, which are below any titles."""

    def __init__(self, rows: list[Row], width: int) -> None:
        self.width = width
        self.rows = [row for row in rows if len(row) >= width and filled_cells(row)] or [[""] * width]
        sample = self.rows[len(self.rows) // 2 :][-PROFILE_ROWS:]
        self.filled = median(filled_cells(row) for row in sample)
        self.always_filled = [place for place in range(width) if all(row[place] for row in sample)]
        self.value_columns: list[int] = []
        self._of_numbers: set[int] = set()
        self.texts: dict[int, Counter[str]] = {}
        for place in range(width):
            cells = [row[place] for row in sample if not _is_missing(row[place])]
            if cells and sum(map(is_value, cells)) >= SHARE_OF_VALUES * len(cells):
                self.value_columns.append(place)
                if all(LOOKS_NUMERIC.fullmatch(cell) for cell in cells if is_value(cell)):
                    self._of_numbers.add(place)
            elif cells:
                self.texts[place] = Counter(row[place] for row in self.rows)
        used = [*self.value_columns, *self.texts]
        self.used_width = max(used, default=0) + 1
        self.value_columns = self.value_columns[:MOST_VALUES_COMPARED]

    def spans(self, row: Row) -> bool:
        """Whether a row is wide enough to belong to the table, as a title is not."""
        least = max(min(2, self.filled - 1), self.filled / 2, 1)
        return len(row) >= self.used_width - 1 and filled_cells(row) >= least and not any(row[self.width :])

    def values(self, row: Row) -> int:
        return sum(self._is_value_at(place, row[place]) for place in self.value_columns if place < len(row))

    def words(self, row: Row) -> int:
        return sum(not _is_missing(cell) for cell in self._under_values(row)) - self.values(row)

    def repeated_texts(self, row: Row) -> int:
        """Count the row's texts that occur again in their own column, as levels do and column names do not."""
        copies = self.rows.count(row)
        cells = [(row[place], seen) for place, seen in self.texts.items() if place < len(row)]
        return sum(seen[cell] > copies for cell, seen in cells if not _is_missing(cell))

    def unique_texts(self, row: Row) -> int:
        """How many of a row's texts are found nowhere else in a column of few levels."""
        places = [place for place in self._with_few_levels(ROWS_FOR_FEW_LEVELS) if place < len(row) and row[place]]
        return sum(self.texts[place][row[place]] == 1 for place in places)

    def has_words_for_values(self, row: Row) -> bool:
        """Whether a row has words where the data has values, as names and units do."""
        words = self.words(row)
        return words > 0 and words > WORDS_FOR_EACH_VALUE * self.values(row) and self.repeated_texts(row) <= words / 2

    def is_names(self, row: Row) -> bool:
        """Whether a first row holds column names, even if they are numbers (years, say) or all the data is text."""
        if self._alone_has_words(row):
            return True
        if self.repeated_texts(row) > len(self.texts) / 2:
            return False
        if not self.value_columns or self.has_words_for_values(row):
            return True
        cells = self._under_values(row)
        whole = [int(cell) for cell in cells if cell.isdecimal()]
        steps = {after - before for before, after in pairwise(whole)}
        counts_up = len(whole) >= max(LEAST_COUNTING_NAMES, len(cells) - 1) and len(steps) == 1 and min(steps) > 0
        later = [self._under_values(other) for other in self.rows if other != row]
        if counts_up and not all(any(other[i] == cell for other in later) for i, cell in enumerate(cells)):
            return True
        if len(set(filter(None, row))) < filled_cells(row) or self.repeated_texts(row):
            return False
        few_levels = self._with_few_levels(ROWS_FOR_VERY_FEW_LEVELS)
        return self.words(row) > 0 or any(not _is_missing(row[at]) for at in few_levels if at < len(row))

    def _alone_has_words(self, row: Row) -> bool:
        """Whether it has words above every column of values, and the data has none. Its names may then be levels."""
        if not 0 < self.words(row) == len(self.value_columns):
            return False
        return self.has_words_for_values(row) or not any(self.words(other) for other in self.rows if other is not row)

    def _is_value_at(self, place: int, cell: str) -> bool:
        """Above a column of numbers, a date such as "Q1 2013" or "Jan 2013" is that column's name."""
        return is_value(cell) and (place not in self._of_numbers or bool(LOOKS_NUMERIC.fullmatch(cell)))

    def _with_few_levels(self, rows_each: int) -> list[int]:
        return [place for place, seen in self.texts.items() if len(seen) * rows_each <= len(self.rows)]

    def _under_values(self, row: Row) -> Row:
        return [row[place] for place in self.value_columns if place < len(row)]


def is_value(cell: str) -> bool:
    return len(cell) <= LONGEST_VALUE and _is_number_or_date(cell)


@lru_cache(maxsize=4096)
def _is_number_or_date(cell: str) -> bool:
    return bool(LOOKS_NUMERIC.fullmatch(cell) or LOOKS_DATED.match(cell))


def _is_missing(cell: str) -> bool:
    return cell.lower() in NO_NUMBER


def filled_cells(row: Row) -> int:
    return len(row) - row.count("")

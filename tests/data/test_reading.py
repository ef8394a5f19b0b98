"""Headers, sheets, refusals and limits."""

import gzip
import hashlib
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from splitsize_core.api.data import find_column, read_table
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.reading import raw_table as limits


def read(text, **choices):
    return read_table(text.encode() if isinstance(text, str) else text, Settings(**choices))


def numbers(columns, separator=",", rows=40):
    values = np.random.default_rng(0).normal(50, 9, (rows, columns)).round(1)
    return "".join(separator.join(map(str, row)) + "\n" for row in values)


def words(rows=40):
    return "".join(",".join(row) + "\n" for row in np.random.default_rng(0).choice(list("xyz"), (rows, 3)))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (numbers(2), ["column_1", "column_2"]),
        (words(), ["column_1", "column_2", "column_3"]),
        ("?,3.5\n" + numbers(2), ["column_1", "column_2"]),
        ("A title\n\n" + numbers(3), ["column_1", "column_2", "column_3"]),
        ("cap,stem,ring\n" + words(), ["cap", "stem", "ring"]),
        ("Mushrooms,,\ncap,stem,ring\n" + words(), ["cap", "stem", "ring"]),
        ("2019,2020,2021\n" + numbers(3), ["2019", "2020", "2021"]),
        ("0,1,target\n" + numbers(3), ["0", "1", "target"]),
        ("a,,a,a_2\n" + numbers(4), ["a", "column_2", "a_3", "a_2"]),
        ("Left,,Right,\nmean,sd,mean,sd\n" + numbers(4), ["Left mean", "Left sd", "Right mean", "Right sd"]),
        ("age,Scores,,y\n,maths,art,\n" + numbers(4), ["age", "Scores maths", "Scores art", "y"]),
        ("mass,speed\n(kg),(m/s)\n" + numbers(2), ["mass", "speed"]),
        ("Station,Oslo\nHeight,12\n\nrain,wind\n" + numbers(2), ["rain", "wind"]),
        ("# a b c\n" + numbers(3, " "), ["a", "b", "c"]),
        ("#,score\n" + numbers(2), ["#", "score"]),
        ('"a" "b"\n' + "".join(f'"{at}" 1.5 2.5\n' for at in range(40)), ["column_1", "a", "b"]),
        ("a b\n" + numbers(2, " ").replace(".", ","), ["a", "b"]),
        ("a;b\n" + numbers(2, ";").replace(".", ","), ["a", "b"]),
        (numbers(2, ";").replace(".", ","), ["column_1", "column_2"]),
        ("tags,b\n" + numbers(1).replace("\n", "\nx;y,")[5:-4], ["tags", "b"]),
        ("street,b\n" + "12 Main St,5\n" * 40, ["street", "b"]),
        ("a\tb\n" + numbers(2, "\t").replace("\t", "\t\t", 3), ["a", "b"]),
        (",mass,speed\nno,kg,knots\n" + numbers(3), ["no", "mass", "speed"]),
        ("colour\n" + "orange\nyellow\n" * 20, ["colour"]),
    ],
    ids=range(24),
)
def test_names_are_found_and_no_row_is_lost(text, names):
    table = read(text)
    assert list(table.cells.columns) == names
    assert len(table.data_rows()) in ({41} if text.startswith("?") else {39} if "tags" in text else {40})


def test_cells_and_headers_stay_as_typed(tmp_path):
    path = tmp_path / "export.xlsx"
    path.write_bytes(b'code; note\n007;"a; ""b""\nc"\n 1,50 ;NA\n')
    table = read_table(path, Settings())
    assert table.cells.to_numpy().tolist() == [["007", 'a; "b"\nc'], [" 1,50 ", "NA"]]
    assert (table.name, table.headers, table.reading["separator"]) == ("export.xlsx", ("code", " note"), ";")
    assert table.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_options_override_what_is_found():
    assert read(numbers(2), header_rows=1).cells.shape == (39, 2)
    assert read("a,b\n" + numbers(2), header_rows=0).cells.shape == (41, 2)
    assert list(read("x,y\na,b\n" + numbers(2), skip_rows=1).cells.columns) == ["a", "b"]
    assert list(read("a:b\n" + numbers(2, ":"), separator=":").cells.columns) == ["a", "b"]
    assert read("a\tb\n1\t2\n", separator="tab").cells.shape == (1, 2)
    assert list(read("名前,b\n1,2\n".encode("shift_jis"), encoding="shift_jis").cells.columns) == ["名前", "b"]


def test_a_firm_called_total_is_data():
    assert not read("firm,sales\n" + "Shell,5\nBP,6\n" * 10 + "Total,7\n").set_aside


def test_a_last_row_with_gaps_is_data():
    assert not read("a,b,c\n" + numbers(3) + "7.5,,\n").set_aside


def test_empty_rows_count_inside_the_table_but_not_below_it():
    table = read("a,b\n1,2\n\n,\n3,4\n,\n\n")
    assert len(table.cells) == 4
    assert table.set_aside["empty row"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b,c\n" + numbers(3) + "1,2\n" + numbers(3), "Line 42 has 2 cells"),
        ("Title\n\na,b,c\n" + numbers(3) + "1,2,3,4\n" + numbers(3), "Line 44 has 4 cells"),
        ('a,b,c\n1,2,"x\ny"\n' + numbers(3) + "1,2\n" + numbers(3), "Line 44 has 2 cells"),
        ("a,b,c\n" + numbers(3) + "1.5,2", "Line 42 has 2 cells"),
        ("a,b,c\n1,2\n" + numbers(3), "Line 2 has 2 cells"),
        ("a,b,c\n1,2,3,4\n" + numbers(3), "Line 2 has 4 cells"),
        ("a,b\n" + numbers(3), "Line 1 has 2 column names"),
        ('a,b,c\n1,"2,3\n' + numbers(3, rows=20_000), "Line 2 has"),
        ("a,b,c,d\n" + numbers(3), "Line 1 has 4 column names"),
        ("a,b,c\n" + numbers(3) + '1,2,"3\n' + numbers(3), "Line 42 opens a quotation mark"),
        ("a,b,c\n" + numbers(3) + '1,"2,3\n' + numbers(3), "Line 42"),
        ('[{"a": 1}, {"a": 2}]', "JSON"),
        (bytes(range(256)) * 20, "Save it as CSV"),
        (gzip.compress(numbers(3).encode())[:-20], "damaged"),
        (b"PAR1\x15 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be opened"),
    ],
    ids=range(19),
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, message):
    with pytest.raises(SplitsizeError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"encoding": "klingon"}, "not an encoding"),
        ({"encoding": "ascii"}, "Line 2 is not ascii"),
        ({"separator": "::"}, "one character"),
        ({"skip_rows": 9}, "Skip fewer"),
    ],
)
def test_a_bad_option_is_refused(choices, message):
    with pytest.raises(SplitsizeError, match=message):
        read("a,b\né,2\n", **choices)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(SplitsizeError, match="cannot be opened"):
        read_table(tmp_path / "gone.csv", Settings())


def test_the_data_sheet_is_found_and_another_can_be_chosen(orders):
    out = io.BytesIO()
    with pd.ExcelWriter(out) as book:
        pd.DataFrame({"About": ["Orders of 2024"]}).to_excel(book, sheet_name="Cover", index=False)
        orders.to_excel(book, sheet_name="Orders", index=False)
    table = read(out.getvalue())
    assert (table.reading["sheet"], table.sheets, len(table.cells)) == ("Orders", ("Cover", "Orders"), 80)
    assert list(read(out.getvalue(), **table.notices[0].remedies[0].changes).cells.columns) == ["About"]
    with pytest.raises(SplitsizeError, match='Did you mean "Orders"'):
        read(out.getvalue(), sheet="Order")


def test_a_far_off_cell_is_refused_but_far_off_formatting_is_not():
    def saved(book):
        book.save(out := io.BytesIO())
        return out.getvalue()

    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 2]):
        book.active.append(row)
    book.active["AF1000000"].number_format = "0.00"
    assert read(saved(book)).cells.shape == (1, 2)
    book.active["AF1000000"] = 1
    with pytest.raises(SplitsizeError, match="column AF and row 1,000,000"):
        read(saved(book))


def test_limits_hold_in_every_format(monkeypatch, tmp_path):
    long = pd.DataFrame({"a": range(200), "b": 1})
    wide = pd.DataFrame(np.ones((2, 25_001))).add_prefix("x")
    for source in (wide, wide.to_csv(index=False).encode()):
        with pytest.raises(SplitsizeError, match="25,001 columns; the limit is 25,000"):
            read_table(source, Settings())
    monkeypatch.setattr(limits, "MAX_ROWS", 199)
    for source in (long, long.to_csv(index=False).encode(), long.to_parquet()):
        with pytest.raises(SplitsizeError, match="199 rows"):
            read_table(source, Settings())
    monkeypatch.setattr(limits, "MAX_BYTES", 500)
    long.to_csv(tmp_path / "long.csv")
    with pytest.raises(SplitsizeError, match=r"over the limit of .* MB\."):
        read_table(tmp_path / "long.csv", Settings())
    with pytest.raises(SplitsizeError, match="once unpacked"):
        read(gzip.compress(b"1,2\n" * 1000))


def test_columns_match_whatever_the_case_and_the_nearest_is_suggested():
    table = read("Income,age,AGE\n1,2,3\n")
    assert [find_column(table, name) for name in (" income ", "AGE")] == ["Income", "AGE"]
    with pytest.raises(SplitsizeError, match='Did you mean "Income"'):
        find_column(table, "incme")
    with pytest.raises(SplitsizeError, match="could mean"):
        find_column(table, "Age")

"""Ordinary files that are easy to refuse or misname, and damaged ones that get one message."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest

from splitsize_core.api.data import find_column, read_table
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.reading import body


def read(text, **choices):
    return read_table(text.encode() if isinstance(text, str) else text, Settings(**choices))


def answers(*options, rows=60):
    """Rows that pick one of each column's options. In them, {} is the row's number."""
    rng = np.random.default_rng(0)
    return "".join(",".join(rng.choice(some).format(1000 + at) for some in options) + "\n" for at in range(rows))


YES_NO = ["Yes", "No"]


@pytest.mark.parametrize(
    ("header", "options", "names"),
    [
        (
            "ID,Again?,Used,,\n,Response,Pool,Gym,Sauna\n",
            (["{}"], YES_NO, ["Pool", ""], ["Gym", ""], ["Sauna", ""]),
            ["ID", "Again?", "Used Pool", "Used Gym", "Used Sauna"],
        ),
        ("ID,Again?,Happy?\n,Response,Response\n", (["R_{}"], YES_NO, YES_NO), ["ID", "Again?", "Happy?"]),
        ("ID,Again?,Age\n,Response,Open-Ended Response\n", (["{}"], YES_NO, ["31", "45"]), ["ID", "Again?", "Age"]),
        (
            "ID,Rate,,Again?\n,Food,Room,\n",
            (["{}"], *[["Good", "Bad"]] * 2, YES_NO),
            ["ID", "Rate Food", "Rate Room", "Again?"],
        ),
        (
            "Q1,Q2,Q3\nAgain?,Happy?,Which ward?\n",
            (YES_NO, YES_NO, ["East", "West"]),
            ["Again?", "Happy?", "Which ward?"],
        ),
        ("Again?,Happy?,Age\nQ1,Q2,Q3\n", (YES_NO, YES_NO, ["31", "45"]), ["Again?", "Happy?", "Age"]),
    ],
)
def test_a_surveys_two_header_rows_are_joined(header, options, names):
    table = read(header + answers(*options))
    assert (list(table.cells.columns), len(table.cells)) == (names, 60)


@pytest.mark.parametrize("first", [",Yes,East", "5,Maybe,East", ",Maybe,East", "5,Maybe,North"])
def test_an_unusual_first_row_is_still_data(first):
    assert len(read(f"n,again,ward\n{first}\n" + answers(["{}"], YES_NO, ["East", "West"])).cells) == 61


def test_descriptions_and_their_codes_both_name_the_columns(load):
    content = ",X1,X2,Y\nID,limit,age,defaulted\n" + answers(["{}"], ["1.5", "2.5"], ["31", "45"], ["0", "1"])
    described, coded = load(content, target="defaulted", exclude=["X2"]), load(content, target="Y", exclude=["age"])
    assert (list(described.features), list(coded.features)) == (["limit"], ["X1"])
    assert find_column(read(content), "y") == "defaulted"


@pytest.mark.parametrize(
    ("header", "tags", "rivalled"),
    [("tags", ["a|b", "c|d"], False), ("tags", ["a|b|c|d"], False), ("tags", ["a;b;c"], False), ("m|n", ["a|b"], True)],
)
def test_marks_within_cells_do_not_separate(header, tags, rivalled):
    table = read(f"{header},y\n" + answers(tags, YES_NO))
    assert list(table.cells.columns) == [header, "y"]
    assert [notice.code for notice in table.notices] == (["separator_guessed"] if rivalled else [])


@pytest.mark.parametrize("mark", ["~", "^", "§", "¦", "、", "\x1f"])
def test_any_character_can_be_the_separator_and_a_missed_one_is_named(mark):
    content = f"a{mark}y\n" + f'"1{mark}2"{mark}é\n3{mark}x\n' * 9
    table = read(content, separator=mark)
    assert (table.cells.iloc[0].tolist(), table.reading["separator"]) == ([f"1{mark}2", "é"], mark)
    assert read(f"sep={mark}\n{content}").cells.equals(table.cells)
    if mark.isprintable():
        with pytest.raises(SplitsizeError, match="separator is probably wrong"):
            find_column(read(content), "y")


@pytest.mark.parametrize("at", [0, 30])
@pytest.mark.parametrize("piece", ["word ", 'a, "b"\n'])
def test_a_very_long_cell_is_read_whole(at, piece, monkeypatch):
    monkeypatch.setattr(body, "BLOCK_BYTES", 50_000)
    cell, rows = piece * 40_000, ["1,short,no\n"] * 40
    rows[at] = '2,"' + cell.replace('"', '""') + '",yes\n'
    table = read("n,text,y\n" + "".join(rows))
    assert (table.cells.shape, table.cells["text"][at]) == ((40, 3), cell)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_text_rich_in_accents_opens(encoding):
    content = "situação,y\n" + answers(["ação", "pão", "mão"], ["sim", "não"])
    assert set(read(content.encode(encoding)).cells["situação"]) == {"ação", "pão", "mão"}


def test_a_zip_packed_with_lzma_opens_or_is_called_damaged():
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("a.csv", "n,y\n" + answers(["{}"], YES_NO))
    content = out.getvalue()
    assert read(content).cells.shape == (60, 2)
    with pytest.raises(SplitsizeError, match="damaged"):
        read(content[:44] + b"\xff" * 20 + content[64:])


@pytest.mark.parametrize("value", [-1e300, 1e10])
def test_a_workbook_that_upsets_its_reader_gets_one_message(value, capfd):
    book = openpyxl.Workbook()
    book.active.append(["took"])
    book.active.append([datetime.timedelta(1)])
    book.active["A2"] = value
    book.save(out := io.BytesIO())
    with pytest.raises(SplitsizeError, match="workbook cannot be opened"):
        read(out.getvalue())
    assert capfd.readouterr().err == ""


def test_a_name_that_starts_with_a_tilde_is_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SplitsizeError, match="cannot be opened"):
        read_table("~$book.csv", Settings())
    (tmp_path / "~$book.csv").write_text("a,b\n1,2\n")
    assert read_table("~$book.csv", Settings()).cells.shape == (1, 2)
    (tmp_path / "~$book.xlsx").write_bytes(b"\x03Kim".ljust(55) + "\x03Kim".ljust(55).encode("utf-16-le"))
    with pytest.raises(SplitsizeError, match=r'lock file.*Choose "book\.xlsx"'):
        read_table("~$book.xlsx", Settings())

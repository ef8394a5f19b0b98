"""A file that cannot be studied gets a message whose next step works."""

import io

import openpyxl
import pytest
from PIL import Image

from splitsize_core import SplitsizeError
from splitsize_core.api.data import read_table
from splitsize_core.settings import Settings


@pytest.mark.parametrize("form", ["png", "jpeg", "gif", "bmp", "tiff", "webp"])
def test_an_image_is_called_an_image(form, load):
    Image.new("RGB", (20, 20), "red").save(image := io.BytesIO(), form)
    with pytest.raises(SplitsizeError, match="is an image, not a table") as refusal:
        load(image.getvalue())
    assert "encoding" not in str(refusal.value)


def test_text_that_begins_like_an_image_is_a_table(load, orders):
    assert "BMI" in load(orders.rename(columns={"city": "BMI"}).to_csv(index=False)).features


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(("rows", "fault"), [([], "is empty"), ([["a", "y"]], "has only one row")])
def test_an_empty_sheet_points_to_the_others(rows, fault, load):
    content = workbook(Notes=rows, Data=[["a", "y"], *([at / 7, at % 2] for at in range(40))])
    with pytest.raises(SplitsizeError, match=f'The sheet "Notes" {fault}. Choose another sheet: "Data".'):
        load(content, sheet="Notes")


def test_an_empty_workbook_asks_for_another_file(load):
    with pytest.raises(SplitsizeError, match=r"Every sheet of the workbook is empty\. Choose another file"):
        load(workbook(First=[], Second=[]))


@pytest.mark.parametrize("target", [None, "paid"])
@pytest.mark.parametrize(
    ("written", "decimal", "chosen", "typed"),
    [
        (",", ".", ";", ","),
        (";", ",", ",", ";"),
        ("\t", ".", ",", "tab"),
        (",", ".", "space", ","),
        ("~", ".", None, "~"),
    ],
)
@pytest.mark.many_cases
def test_a_wrong_separator_is_named_with_the_right_one(written, decimal, chosen, typed, target, load, orders):
    text = orders.to_csv(index=False, sep=written, decimal=decimal)
    with pytest.raises(SplitsizeError, match=f'^The separator is probably wrong: set it to "{typed}"'):
        load(text, separator=chosen, target=target)
    assert load(text, separator=typed).summary.rows == len(orders)


def test_the_right_separator_is_not_blamed(load, orders):
    text = "Orders, by city\n" + orders.to_csv(index=False, sep=";", decimal=",")
    assert [notice.code for notice in read_table(text.encode(), Settings(separator=";")).notices] == ["lines_skipped"]
    with pytest.raises(SplitsizeError, match="has 2 cells where the other rows have 5"):
        load(text + "1;2\n" + text.split("\n", 2)[2], separator=";")

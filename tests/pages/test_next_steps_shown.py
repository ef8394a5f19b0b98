"""The Data page refuses a wrong sheet or separator with a next step that can be taken there."""

import io

import pandas as pd


def test_a_wrong_separator_can_be_put_right(dashboard, made_up):
    dashboard.upload(made_up(100)).set("Separator", "semicolon")
    assert 'The separator is probably wrong: set it to ","' in dashboard.words
    assert "probably wrong" not in dashboard.set("Separator", "comma").words


def test_an_empty_sheet_can_be_left_again(dashboard, made_up):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        made_up(100).to_excel(writer, sheet_name="Data", index=False)
        pd.DataFrame().to_excel(writer, sheet_name="Notes")
    dashboard.upload(book.getvalue(), "book.xlsx").set("Sheet", "Notes")
    assert 'The sheet "Notes" is empty. Choose another sheet: "Data".' in dashboard.words
    assert "is empty" not in dashboard.set("Sheet", "Data").words

"""A table written in any of the forms that people save reads back equal."""

import csv
import gzip
import io
import json
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.data import read_table
from splitsize_core.settings import READING_FIELDS, Settings

NUMBERS = {
    "plain": lambda x: f"{x:.2f}",
    "exponent": lambda x: f"{x:.8e}",
    "thousands": lambda x: f"{x:,.2f}",
    "decimal comma": lambda x: f"{x:.2f}".replace(".", ","),
    "thousands points": lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")),
    "thousands spaces": lambda x: f"{x:,.2f}".replace(",", "\xa0").replace(".", ","),
    "swiss": lambda x: f"CHF {x:,.2f}".replace(",", "'"),
    "dollars": lambda x: f"{'-' * (x < 0)}${abs(x):,.2f}",
    "euros": lambda x: f"{x:.2f} €".replace(".", ","),
    "percent": lambda x: f"{x:.2f}%",
    "brackets": lambda x: f"({-x:,.2f})" if x < 0 else f"{x:,.2f}",
    "minus last": lambda x: f"{abs(x):.2f}{'-' * (x < 0)}",
    "unit": lambda x: f"{x:.2f} kg",
}
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d 00:00"]
ABOVE = {
    "nothing": [],
    "title": [["Orders, all regions"], []],
    "padded title": [["Orders", "", "", "", ""], [""] * 5],
    "details": [["Exported", "2024-05-01"], ["Rows", "80"], []],
    "comments": [["# made by the shop"], ["# version 2"]],
    "groups": [["Where and when", "", "Order", "", ""]],
}
BELOW = {
    "nothing": [],
    "empty rows": [[""] * 5, [], [""] * 5],
    "totals": [["Total", "", "12", "34", ""]],
    "note": [[], ["Source: the shop"]],
}


def written(orders, rng):
    """The table as text, with every aspect of its form chosen at random."""

    def pick(options):
        return list(options)[rng.integers(len(options))]

    number, day, gap = NUMBERS[pick(NUMBERS)], pick(DAYS), pick(["", ".", "?", "NA", "#N/A", "null", "NaN"])
    rows = [
        [city, when.strftime(day), gap if np.isnan(amount) else number(amount), str(items), paid]
        for city, when, amount, items, paid in orders.itertuples(index=False)
    ]
    if rng.random() < 0.3:
        rows.insert(int(rng.integers(1, len(rows))), pick([[], [""] * 5, ["  "]]))
    units = [["", "", "EUR", "pieces", ""]] if rng.random() < 0.3 else []
    rows = [*ABOVE[pick(ABOVE)], list(orders.columns), *units, *rows, *BELOW[pick(BELOW)]]
    if rng.random() < 0.3:
        rows = [[*row, ""] if len(row) == 5 else row for row in rows]
    if rng.random() < 0.3:
        rows = [[f" {cell} " for cell in row] if len(row) >= 5 else row for row in rows]
    separator, out = pick(",;\t|"), io.StringIO()
    end = pick(["\n", "\r\n", "\r"])
    if rng.random() < 0.2:
        out.write(f"sep={separator}{end}")
    quoting = pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(out, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    content = out.getvalue().encode(pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if rng.random() < 0.2 else content


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.many_cases
def test_any_mix_of_forms_reads_back_equal(seed, make_orders, load, assert_same):
    orders = make_orders(seed)
    orders.loc[[3, 40], "amount"] = np.nan
    content = written(orders, np.random.default_rng(seed))
    found = load(content, target="paid")
    assert_same(found, load(orders))
    np.testing.assert_array_equal(found.features["amount"], orders["amount"])
    np.testing.assert_array_equal(found.features["day"], orders["day"])
    assert found.features["city"].tolist() == orders["city"].tolist()


@pytest.mark.parametrize("seed", range(8))
def test_the_reported_reading_given_back_as_options_reads_the_same(seed, orders):
    content = written(orders, np.random.default_rng(seed))
    table = read_table(content, Settings())
    reading = json.loads(json.dumps(table.reading))
    again = read_table(content, Settings(**{name: reading.get(name) for name in READING_FIELDS}))
    pd.testing.assert_frame_equal(again.cells, table.cells)


def excel(orders, **options):
    out = io.BytesIO()
    orders.to_excel(out, index=False, **options)
    return out.getvalue()


def zipped(text):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("orders.csv", text)
    return out.getvalue()


def text(orders, **options):
    return orders.to_csv(index=False, lineterminator="\n", **options)


def aligned(orders):
    rows = [list(orders.columns), *orders.astype(str).to_numpy()]
    return "\n".join("".join(f"{f'{chr(34)}{cell}{chr(34)}':>14}" for cell in row) + "  " for row in rows)


def with_subtotal(orders):
    lines = text(orders).splitlines()
    return "\n".join([*lines[:30], "Subtotal,,5,6,", *lines[30:], "Grand Total,,7,8,"])


FORMS = {
    "excel": excel,
    "excel away from the corner": lambda orders: excel(orders, startrow=3, startcol=2),
    "parquet": lambda orders: orders.to_parquet(),
    "zip": lambda orders: zipped(text(orders)),
    "spaces": lambda orders: text(orders, sep=" "),
    "aligned columns": aligned,
    "space before quotes": lambda orders: text(orders, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "doubled line ends": lambda orders: text(orders).replace("\n", "\r\r\n"),
    "separator after the rows only": lambda o: text(o).replace("\n", ",\n").replace("paid,", "paid"),
    "separator after some rows": lambda orders: text(orders).replace("yes\n", "yes,\n"),
    "commented header": lambda orders: "# " + text(orders),
    "comment between rows": lambda orders: text(orders).replace("yes\n", "yes\n# checked\n", 2),
    "two files joined": lambda orders: text(orders[:50]) + text(orders[50:]),
    "unlabelled sums": lambda o: text(o) + f",,{o['amount'].sum():.2f},{o['items'].sum()},\n",
    "short totals row": lambda orders: text(orders) + "Total,,123\n",
    "subtotals": with_subtotal,
    "long preamble": lambda orders: "".join(f"# setting {at}: on\n" for at in range(700)) + text(orders),
    "decomposed accents": lambda orders: unicodedata.normalize("NFD", text(orders)),
    "columns reversed": lambda orders: text(orders.iloc[:, ::-1]),
    "empty column inside": lambda o: text(o.assign(**{"": ""}).iloc[:, [0, 5, 1, 2, 3, 4]]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.many_cases
def test_form_reads_like_the_clean_table(form, orders, load, assert_same):
    assert_same(load(FORMS[form](orders), target="paid"), load(orders))


def test_a_frame_of_any_types_reads_like_its_csv_and_is_left_alone(orders, load, assert_same):
    rng = np.random.default_rng(0)
    frame = orders.assign(
        city=orders["city"].astype("category"),
        day=orders["day"].dt.tz_localize("America/New_York"),
        items=orders["items"].astype("Int64").mask(orders["items"] > 35),
        narrow=rng.random(80).astype("float32"),
        flag=rng.random(80) < 0.5,
        maybe=pd.array(rng.choice([True, False, None], 80), dtype="boolean"),
        mixed=pd.Series([1, 2.5, None, "3"] * 20, dtype=object),
        size=pd.Categorical(rng.integers(0, 3, 80)),
        arrow=pd.array(rng.random(80), dtype="float64[pyarrow]"),
        paid=(orders["paid"] == "yes").astype(float).mask(orders.index == 7),
    ).rename(columns={"flag": 7, "maybe": "size"})
    frame.index = rng.integers(0, 5, 80)
    before = frame.copy(deep=True)
    assert_same(load(frame, target="paid"), load(text(frame), target="paid"))
    pd.testing.assert_frame_equal(frame, before)


def test_a_frame_hashes_by_its_whole_content(make_orders):
    frame = make_orders(rows=3000)
    hashes = [read_table(frame, Settings()).sha256]
    assert read_table(frame.copy(), Settings()).sha256 == hashes[0]
    for column, value in (("city", "Bern"), ("amount", 0.5), ("day", pd.Timestamp("2020-01-01"))):
        frame.loc[1234, column] = value
        hashes.append(read_table(frame, Settings()).sha256)
    assert len(set(hashes)) == 4

"""Which columns are free text, and checks that stay quiet among thousands of columns."""

import numpy as np
import pandas as pd
import pytest

from pages.state.draft import Draft, Upload
from splitsize_core import SplitsizeError
from splitsize_core.api.data import inspect_table, prepare, read_table
from splitsize_core.settings import Settings

ROWS = 300
FIRST = ["Anna", "Owen", "Maria", "Laina", "Henry", "James", "Oscar", "Elisa", "Karin", "Pedro", "Chen", "Amina"]
LAST = [
    "Braund",
    "Allen",
    "Moran",
    "Nasser",
    "Hewlett",
    "Rice",
    "Fynney",
    "Beesley",
    "Sloper",
    "Asplund",
    "Emir",
    "Todd",
]
WORDS = [
    "the",
    "parcel",
    "came",
    "late",
    "and",
    "was",
    "broken",
    "but",
    "staff",
    "were",
    "very",
    "kind",
    "about",
    "it",
    "so",
    "thanks",
]


def dataset_of(frame, **choices):
    settings = Settings(target="y", **choices)
    return prepare(read_table(frame, settings), settings)


def table_with(name, make):
    rng = np.random.default_rng(0)
    cells = [make(lambda pool, count=1, gap=" ": gap.join(rng.choice(list(pool), count)), row) for row in range(ROWS)]
    return pd.DataFrame({name: cells, "x": rng.normal(size=ROWS), "y": rng.integers(0, 2, ROWS)})


@pytest.mark.parametrize(
    ("name", "make", "is_text"),
    [
        ("c", lambda pick, _: pick(WORDS, 6), True),
        ("c", lambda pick, row: "no comment" if row % 3 else pick(WORDS, 6), True),
        ("c", lambda pick, _: pick(["посылка", "пришла", "поздно", "но", "всё", "цело", "спасибо", "вам"], 6), True),
        ("c", lambda pick, _: pick(["सामान", "देर", "से", "आया", "लेकिन", "अच्छा", "है", "धन्यवाद"], 6), True),
        ("c", lambda pick, _: pick("快递很慢但是质量不错谢谢客服", 12, ""), True),
        ("headline", lambda pick, _: pick(WORDS, 6).title(), True),
        ("c", lambda pick, _: f"{pick(LAST)}, Mr. {pick(FIRST, 2)}", False),
        ("full_name", lambda pick, _: f"{pick(FIRST, 2)} {pick(LAST)}".lower(), False),
        ("c", lambda pick, row: f"{row + 1} rue de la {pick(LAST)}", False),
        ("c", lambda pick, row: f"{pick(FIRST)}.{pick(LAST)}{row}@example.org", False),
        ("c", lambda pick, row: f"STON/O2. {row} C{row} B{row}", False),
        ("c", lambda pick, _: pick(["does not agree at all", "agrees more or less", "would rather not say"]), False),
    ],
)
def test_what_the_automatic_model_takes_as_text(name, make, is_text):
    dataset = dataset_of(table_with(name, make), model="auto")
    assert (dataset.summary.features.get(name) == "text") == is_text
    assert [each.columns for each in dataset.notices if each.code == "free_text"] == ([(name,)] if is_text else [])


def test_a_named_model_is_offered_the_text_first():
    frame = table_with("remark", lambda pick, _: pick(WORDS, 6))
    dataset = dataset_of(frame, model="xgboost")
    assert dataset.summary.excluded == {"remark": "free text"}
    [notice] = [each for each in dataset.notices if each.code == "possible_id"]
    kinds = [dataset_of(frame, model="xgboost", **each.changes).summary.features["remark"] for each in notice.remedies]
    assert kinds == ["text", "category"]
    with pytest.raises(SplitsizeError, match='has the kind "text"'):
        dataset_of(frame.drop(columns="x"), model="xgboost")
    assert dataset_of(frame, model="auto", kinds={"remark": "category"}).summary.of_kind("text") == ()


def test_the_dashboards_dataset_follows_the_model():
    content = table_with("remark", lambda pick, _: pick(WORDS, 6)).to_csv(index=False).encode()
    draft = Draft("data", upload=Upload("data.csv", content))
    draft.change(target="y")
    assert draft.dataset().summary.of_kind("text") == ("remark",)
    draft.change(model="linear")
    assert draft.dataset().summary.excluded == {"remark": "free text"}


def wide_codes(frame):
    settings = Settings(target="y")
    return {each.code: each.columns for each in inspect_table(read_table(frame, settings), settings)[1]}


@pytest.mark.slow
def test_noise_in_a_wide_table_is_neither_a_leak_nor_an_id():
    rng = np.random.default_rng(0)
    few = pd.DataFrame(rng.normal(size=(30, 1_500))).add_prefix("g").assign(y=np.arange(30) < 2)
    assert "possible_leak" not in wide_codes(few)
    counts = pd.DataFrame(rng.integers(0, 185, (72, 1_000))).add_prefix("g").assign(y=np.arange(72) % 2)
    assert "possible_id" not in wide_codes(counts)


def test_a_real_leak_in_a_wide_table_is_found():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(72, 300))).add_prefix("g").assign(y=np.arange(72) % 2)
    assert wide_codes(frame.assign(g7=frame["y"] * 10.5))["possible_leak"] == ("g7",)
    assert "possible_leak" not in wide_codes(frame.assign(g7=frame["y"] * 10 + frame["g7"]))

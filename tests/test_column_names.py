"""Every option that names a column takes it in any letter case."""

import numpy as np
import pytest

from splitsize_core import audit_split

OPTIONS = [
    {"group": "hospital"},
    {"time": "week", "series": "hospital", "horizon": 5},
    {"time": "week", "group": "hospital"},
    {"place": ("lat", "lon"), "area_km": 20},
    {"segment": "colour", "exclude": ("lat",), "include": ("week",)},
]


@pytest.fixture(scope="module")
def frame(made_up):
    places = np.random.default_rng(0).uniform(47, 48, (2, 600))
    hospital = np.array(list("ABCDEFGHIJKL"))[np.arange(600) % 12]
    return made_up().assign(hospital=hospital, week=np.arange(600) // 12, lat=places[0], lon=places[1])


def mistyped(value):
    if isinstance(value, dict):
        return {name: mistyped(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return tuple(map(mistyped, value))
    return f"{value.title()} " if isinstance(value, str) else value


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.many_cases
@pytest.mark.slow
def test_a_study_is_the_same(options, frame, quick):
    assert quick(frame, "OUTCOME", **mistyped(options)).to_dict() == quick(frame, **options).to_dict()


@pytest.mark.parametrize("options", [OPTIONS[0], {"time": "week", "series": "hospital", "exclude": ("lat",)}], ids=str)
@pytest.mark.many_cases
def test_an_audit_is_the_same(options, frame):
    typed, exact = (
        audit_split(frame[:400], frame[400:], target, model="linear", cache=False, **given)
        for target, given in (("OUTCOME", mistyped(options)), ("outcome", options))
    )
    assert typed.to_dict() == exact.to_dict()


def test_the_command_is_the_same(frame, command, tmp_path):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    for line in (
        "holdout {} --target outcome --prediction a --group hospital --segment colour",
        "inspect {} --target outcome --group hospital --kind week=category --missing-code a=0",
    ):
        words = line.format(path).split()
        typed = [*words[:2], *(word if word[0] == "-" else word.capitalize() for word in words[2:])]
        assert command(*typed) == command(*words)
        assert command(*words)[0] == 0

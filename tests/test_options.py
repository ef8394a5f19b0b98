"""One entry in the table of options reaches every front end."""

import inspect

import numpy as np
import pytest

from splitsize_core import SplitsizeError, Study, analyze, audit_split, size_holdout
from splitsize_core.cli.arguments import build_parser
from splitsize_core.present.files.command import flag
from splitsize_core.settings import ADVICE_FIELDS, AUDIT_FIELDS, NEEDS, OPTIONS, Settings


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (analyze, OPTIONS),
        (audit_split, ["by", "duplicates", *AUDIT_FIELDS]),
        (size_holdout, ["by", "metric", "claim"]),
        (Study.revise, ADVICE_FIELDS),
    ],
)
def test_each_option_is_a_described_keyword(function, names):
    assert set(names) <= set(inspect.signature(function).parameters)
    assert [name for name in names if function.__doc__.count(f"\n{name} : ") != 1] == []


def test_each_option_is_a_flag_with_help(capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args(["analyze", "--help"])
    words = capsys.readouterr().out.split()
    assert [name for name in OPTIONS if flag(name) not in words] == []


def test_the_table_names_only_entry_points_that_exist():
    named = {word for entry in OPTIONS.values() for word in (*entry.also.split(), *entry.meaning_in)}
    assert named == {"inspect", "audit", "holdout", "holdout-file"}


@pytest.mark.parametrize("name", NEEDS)
def test_an_option_is_refused_without_the_one_that_it_needs_and_cleared_with_it(name):
    needed = NEEDS[name].name
    with pytest.raises(SplitsizeError, match="belongs to"):
        Settings(**{name: 2})
    both = Settings(**{name: 2, needed: ("a", "b") if needed == "place" else "a"})
    assert both.change(**{needed: None}) == Settings()


def test_numpy_numbers_are_numbers_and_a_bool_is_not():
    assert Settings(seed=np.int64(3), top=np.float32(0.5)) == Settings(seed=3, top=0.5)
    with pytest.raises(SplitsizeError, match="seed must be a whole number"):
        Settings(seed=True)

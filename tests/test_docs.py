"""The manual's examples run, and its tables name all that the product has."""

import ast
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import splitsize_core
from splitsize_core.cli.arguments import build_parser
from splitsize_core.models.built_in import MODELS
from splitsize_core.stats.metrics import METRICS

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
REFERENCE = PAGES[ROOT / "docs/reference.md"]


def blocks(language):
    return [block for text in PAGES.values() for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def readers_folder(tmp_path, monkeypatch, shared_cache):
    rng, rows = np.random.default_rng(0), 400
    signal = rng.normal(size=rows)
    churn = np.where(2 * signal + rng.normal(size=rows) > 0.5, "yes", "no")
    customers = {
        "customer": [f"c{row // 4}" for row in range(rows)],
        "signup": pd.date_range("2024-01-01", periods=rows),
        "age": rng.integers(18, 80, rows),
        "spend": (50 + 10 * signal).round(2),
        "plan": rng.choice(["basic", "plus"], rows),
    }
    scores = {"model_a": signal, "model_b": signal + rng.normal(size=rows)}
    for name, columns in {"customers.csv": customers, "scores.csv": scores}.items():
        pd.DataFrame(columns).assign(churn=churn).to_csv(tmp_path / name, index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPLITSIZE_CACHE", str(shared_cache))
    return tmp_path


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: re.findall(r"import (.*)", code)[-1])
@pytest.mark.many_cases
def test_a_python_example_runs(code, readers_folder, capsys):
    exec(code, {})
    assert capsys.readouterr().out or len(list(readers_folder.iterdir())) > 2


@pytest.mark.parametrize("line", re.findall(r"^splitsize (\w.*)", "".join(blocks("sh")), re.MULTILINE))
@pytest.mark.many_cases
def test_a_command_example_runs(line, readers_folder, command):
    code, out, errors = command(*shlex.split(line, comments=True))
    assert code == 0, errors
    assert "rows" in out


def test_links_between_pages_lead_somewhere():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), (path.name, file)
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, anchor


def test_the_reference_names_every_flag_name_and_key(study):
    parser = build_parser()
    commands = next(action.choices for action in parser._actions if action.dest == "command")
    flags = {flag for each in (parser, *commands.values()) for flag in re.findall(r"--[\w-]+", each.format_usage())}
    params = [name for model in MODELS.values() for name in model.params]
    members = [name for name in dir(study) if not name.startswith("_")]
    names = {*flags, *splitsize_core.__all__, *METRICS, *MODELS, *params, *members, *study.to_dict()}
    assert names - set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", REFERENCE)))) == set()


def test_every_notice_is_listed():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.glob("splitsize_core/**/*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    firsts = [call.args[0] for call in calls if getattr(call.func, "id", "") == "Notice"]
    codes = {first.value for first in firsts if isinstance(first, ast.Constant)}
    # Some codes are kept in constants, as several notices share them.
    named = [node for tree in trees for node in tree.body if isinstance(node, ast.Assign)]
    codes |= {node.value.value for node in named if getattr(node.targets[0], "id", "") == "_CODE"}
    assert "possible_leak" in codes
    assert codes - set(re.findall(r"`(\w+)`", PAGES[ROOT / "docs/decisions.md"])) == set()

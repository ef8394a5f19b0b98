import json
import shlex
import socket

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from splitsize_core import analyze
from splitsize_core.api.data import DataSummary
from splitsize_core.present.files.command import command_for
from splitsize_core.settings import Settings

QUICK = ("--model", "linear", "--grid", "0.5,1")


@pytest.fixture(autouse=True)
def data(made_up, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made_up().to_csv("data.csv", index=False)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "taken.html").write_text("mine")


def test_analyze_prints_results_to_output_and_progress_to_errors(command):
    code, output, errors = command("analyze", "data.csv", "--target", " OUTCOME ", *QUICK, "--strategy", "split")
    assert code == 0
    assert "How should we evaluate? Split 60 / 20 / 20.\n  Train on 360 rows, choose the model on 120" in output
    assert "fits," in errors
    assert len(errors.splitlines()) <= 7


def test_json_equals_the_python_result(command):
    output = command("analyze", "data.csv", "--target", "outcome", *QUICK, "--parts", 2, "--seed", 3, "--json")[1]
    assert (
        json.loads(output) == analyze("data.csv", "outcome", model="linear", grid=[0.5, 1], parts=2, seed=3).to_dict()
    )


def test_the_reports_command_repeats_the_study(command, made_up):
    names = {"outcome": "-it's $(y); `z`", "a": "a, b", "b": "--seed"}
    made_up().rename(columns=names).to_csv("-my file.csv", index=False)
    options = {"model_params": {"penalty": 2}, "grid": [0.3, 1], "margin": 0.05, "split": "75/25", "positive": "no"}
    choices = {"exclude": ["a, b"], "missing_codes": ["-999"], "kinds": {"--seed": "number"}, "separator": ","}
    document = analyze("-my file.csv", names["outcome"], model="linear", **options, **choices).to_dict()
    program, *arguments = shlex.split(command_for(DataSummary(**document["data"]), Settings(**document["settings"])))
    assert program == "splitsize"
    again = json.loads(command(*arguments, "--json")[1])
    for key in ("data", "settings", "verdict", "training_curve", "holdout_curve", "adopted"):
        assert again[key] == document[key]


def test_flags_choose_the_strategy_and_write_its_files(command, tmp_path):
    flags = ("--strategy", "cv", "--extra-rows", 300, "--row-cost", 2.5, "--folds", "f.csv", "--summary", "s.html")
    settings = json.loads(command("analyze", "data.csv", "--target", "outcome", *QUICK, *flags, "--json")[1])[
        "settings"
    ]
    assert (settings["strategy"], settings["extra_rows"], settings["row_cost"]) == ("cv", 300, 2.5)
    assert len((tmp_path / "f.csv").read_text().splitlines()) == 601
    assert "AUC" in (tmp_path / "s.html").read_text(encoding="utf-8")


def test_inspect_needs_no_target(command):
    document = json.loads(command("inspect", "data.csv", "--json")[1])
    assert list(document) == ["format", "data", "notices"]
    assert document["data"]["features"]["outcome"] == "category"


def test_users_text_cannot_act_on_the_terminal(command, made_up):
    made_up().rename(columns={"a": "\x1b[2Ja"}).to_csv("data.csv", index=False)
    assert "\\x1b[2Ja" in command("inspect", "data.csv")[1]


def test_holdout_scores_and_compares_two_columns(command, made_up):
    frame, arguments = (
        made_up(),
        ("holdout", "data.csv", "--target", "outcome", "--prediction", "a", "--prediction", "b"),
    )
    document = json.loads(command(*arguments, "--json")[1])
    first, second = (roc_auc_score(frame["outcome"] == "yes", frame[name]) for name in "ab")
    assert np.allclose([document["score"]["mean"], document["difference"]["mean"]], [first, second - first])
    assert all(words in " ".join(command(*arguments)[1].split()) for words in (') for "a", and', '"a" leads "b"'))


def test_plan_gives_the_published_sizes(command):
    assert "662 training rows" in command("plan", "--parameters", 24, "--r2", 0.288, "--prevalence", 0.174)[1]
    document = json.loads(command("plan", "--auc", 0.8, "--prevalence", 0.018, "--margin", 0.05, "--json")[1])
    assert (document["training"], document["test"]["rows"]) == (None, 4_252)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze empty.csv --target y", "empty"),
        ("analyze nowhere.csv --target y", "cannot be opened"),
        ("analyze . --target y", "cannot be opened"),
        ("analyze data.csv", "--target"),
        ("analyze data.csv --target outcom", 'Did you mean "outcome"'),
        ("analyze data.csv --target outcome --grid 0.5,2", "not a share"),
        ("analyze data.csv --target outcome --metric mae", "does not suit"),
        ("analyze data.csv --target outcome --model tree", "must be one of xgboost"),
        ("analyze data.csv --target outcome --exclude a,b,colour", "No usable feature"),
        ("analyze data.csv --target outcome --repeats many", "--repeats"),
        ("analyze data.csv --target outcome --margin nan", "margin must be"),
        ("analyze data.csv --target outcome --report taken.html", "already exists"),
        ("analyze data.csv --target outcome --report data.csv --overwrite", "is the input file"),
        ("analyze data.csv --target outcome --split-dir data.csv", "not a folder"),
        ("holdout data.csv --target outcome --prediction a --metric brier", "needs probabilities"),
        ("plan", "--parameters"),
        ("plan --parameters 5 --r2 0.9 --prevalence 0.1", "0.478"),
        ("plan --auc 0.8 --prevalence 0.1 --margin 0", "above 0"),
        ("plan --auc 0.3 --prevalence 0.1 --margin 0.05", "worse than guessing"),
        ("plan --parameters 5 --r2 0.3 --mean 2", "Give both"),
        ("plan --parameters 5 --r2 0.3 --mean 0 --sd 1", "other than 0"),
        ("plan --parameters 5 --r2 0.1 --prevalence 0.2 --mean 2 --sd 1", "no prevalence"),
        ("--port 70000", "65,535"),
    ],
)
def test_bad_input_exits_2_with_one_message(arguments, cause, command):
    code, output, errors = command(*arguments.split())
    assert (code, output, len(errors.splitlines())) == (2, "", 1)
    assert cause in errors


@pytest.mark.parametrize("separator", ["-", "=", "~", "\t", "§", "\x1f", "\\"])
def test_any_character_can_be_the_separator(separator, command, made_up):
    made_up().assign(a=lambda frame: frame["a"].abs()).drop(columns="b").to_csv("data.csv", index=False, sep=separator)
    document = json.loads(command("inspect", "data.csv", "--separator", separator, "--json")[1])
    assert list(document["data"]["features"]) == ["a", "colour", "outcome"]


def test_a_taken_port_gets_a_message(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = command("--port", taken.getsockname()[1])
    assert code == 2
    assert "Choose another --port" in errors

import json

import pandas as pd
import pytest

QUICK = ("--target", "outcome", "--model", "linear", "--jobs", "1")


@pytest.fixture
def files(visits, tmp_path):
    visits[:480].to_csv(tmp_path / "train.csv", index=False)
    visits[480:].to_csv(tmp_path / "test.csv", index=False)
    return tmp_path / "train.csv", tmp_path / "test.csv"


@pytest.mark.slow
def test_it_exits_with_0_on_any_answer_unless_strict(command, files):
    code, out, _ = command("audit", *files, *QUICK, "--json")
    found = json.loads(out)
    assert code == 0 and found["sound"] is False and found["notices"][0]["code"] == "shared_groups"
    assert found["score"].keys() == found["fair_score"].keys() == {"mean", "low", "high"}
    assert found["margin"] == pytest.approx((found["score"]["high"] - found["score"]["low"]) / 2)
    code, out, _ = command("audit", *files, *QUICK, "--strict")
    assert code == 1 and out.startswith("This split") and "--include patient_id" in out
    assert command("audit", *files, *QUICK, "--strict", "--include", "patient_id")[0] == 0


@pytest.mark.slow
def test_the_repaired_split_passes_its_own_audit(command, files, tmp_path):
    folder, report = tmp_path / "sound", tmp_path / "audit.html"
    assert command("audit", *files, *QUICK, "--split-dir", folder, "--report", report)[0] == 0
    assert "test patients are also in training" in report.read_text(encoding="utf-8")
    repaired = folder / "train.csv", folder / "test.csv", "--validation", folder / "validation.csv"
    assert command("audit", *repaired, *QUICK, "--strict")[0] == 0


def test_the_repaired_split_never_replaces_the_given_one(command, files, tmp_path, fits):
    code, _, errors = command("audit", *files, *QUICK, "--split-dir", tmp_path, "--overwrite")
    assert code == 2 and "is the input file" in errors and not fits


def test_one_file_with_a_part_column(command, parts, tmp_path):
    pd.concat([parts[0].assign(set="train"), parts[1].assign(set="test")]).to_csv(tmp_path / "all.csv", index=False)
    code, out, _ = command("audit", tmp_path / "all.csv", *QUICK, "--part-column", "set", "--json")
    assert code == 0 and [part["rows"] for part in json.loads(out)["parts"]] == [750, 250]
    assert command("audit", tmp_path / "all.csv", *QUICK)[0] == 2


def test_a_crash_is_told_from_an_unsound_split(command, files, monkeypatch):
    monkeypatch.setattr("splitsize_core.api.audit.procedure.check_split", lambda *_: {}["time"])
    code, _, errors = command("audit", *files, *QUICK, "--strict")
    assert code == 3 and "KeyError" in errors

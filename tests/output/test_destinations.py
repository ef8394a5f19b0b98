"""No output replaces an input or another output."""

from pathlib import Path, PureWindowsPath

import pytest

from splitsize_core import SplitsizeError, load_study
from splitsize_core.present.files import paths as files


@pytest.fixture
def own(made_up, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("own/train.csv")
    path.parent.mkdir()
    made_up(200).to_csv(path, index=False)
    Path("folder-link").symlink_to("own")
    Path("soft.html").symlink_to(path)
    Path("hard.html").hardlink_to(path)
    return path


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    "output",
    [
        {"split_dir": "own"},
        {"split_dir": "folder-link"},
        {"split_dir": "new/../own"},
        {"report": "own/./train.csv"},
        {"summary": "soft.html"},
        {"folds": "hard.html"},
    ],
    ids=str,
)
def test_an_input_is_refused_as_an_output_before_the_run(output, overwrite, own, quick, fits):
    before = own.read_bytes()
    with pytest.raises(SplitsizeError, match="is the input file") as refusal:
        quick(own, overwrite=overwrite, **output)
    assert "overwrite" not in str(refusal.value)
    assert (own.read_bytes(), fits) == (before, [])


@pytest.mark.slow
def test_a_study_keeps_guarding_its_input(own, quick, monkeypatch):
    study = quick("soft.html").revise(margin=0.1)
    study.save("study.json")
    monkeypatch.chdir("own")
    for write in (study.save, study.write_report, study.write_summary, study.write_folds):
        with pytest.raises(SplitsizeError, match="is the input file"):
            write("train.csv", overwrite=True)
    with pytest.raises(SplitsizeError, match="is the input file"):
        study.write_split(".", overwrite=True)
    opened = load_study("../study.json")
    opened.save("../study.json", overwrite=True)
    with pytest.raises(SplitsizeError, match="is the input file"):
        opened.write_report("../study.json", overwrite=True)


@pytest.mark.parametrize(
    "outputs",
    [
        {"report": "a.html", "summary": "./A.html"},
        {"folds": "out/test.csv", "split_dir": "out"},
        {"report": "out", "tables_dir": "out"},
        {"report": "own/a.html", "summary": "folder-link/a.html"},
    ],
    ids=str,
)
def test_outputs_that_collide_are_refused_before_the_run(outputs, own, quick, fits):
    with pytest.raises(SplitsizeError, match="Two outputs collide"):
        quick(own, overwrite=True, **outputs)
    assert not fits


def test_a_missing_drive_gets_a_message():
    class Unplugged(PureWindowsPath):
        def exists(self):
            return False

    with pytest.raises(SplitsizeError, match=r"there is no drive Z:"):
        files.require_free([Unplugged("Z:/out/report.html")], overwrite=False)


def test_a_folder_without_permission_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def denied(path, **_):
        tries.append(path)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "touch", denied)
    with pytest.raises(SplitsizeError, match="cannot be written: Access is denied"):
        files.require_free([tmp_path / "report.html"], overwrite=False)
    assert len(tries) == 1

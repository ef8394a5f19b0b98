"""A set of files is replaced as a whole, whichever step fails or is killed."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from splitsize_core import SplitsizeError
from splitsize_core.present.files.paths import require_free, write_files

OLD = dict.fromkeys(["train.csv", "validation.csv", "test.csv", "assignment.csv"], b"old")
NEW = dict.fromkeys(["train.csv", "test.csv", "assignment.csv"], b"new")
OWN = {"notes.txt": b"mine", ".splitsize-notes": b"mine"}


def write_new(folder):
    write_files({folder / name: NEW.get(name) for name in OLD}, overwrite=True)


def old_split(folder):
    folder.mkdir()
    for name, content in (OLD | OWN).items():
        (folder / name).write_bytes(content)
    return folder


def held(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def before_each_step(patch, action):
    for owner, name in ((Path, "write_bytes"), (os, "replace"), (os, "mkdir"), (os, "rmdir"), (os, "unlink")):

        def step(*args, real=getattr(owner, name), **keywords):  # noqa: B008
            action()
            return real(*args, **keywords)

        patch.setattr(owner, name, step)


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()], ids=repr)
def test_a_failed_move_leaves_the_old_files(error, tmp_path, monkeypatch):
    replace = Path.replace
    for failing in range(len(OLD) + 1 + len(NEW)):
        folder, moves = old_split(tmp_path / str(failing)), itertools.count()

        def move(path, target, moves=moves, failing=failing):
            if next(moves) == failing:
                raise error
            return replace(path, target)

        monkeypatch.setattr(Path, "replace", move)
        with pytest.raises((SplitsizeError, KeyboardInterrupt)):
            write_new(folder)
        assert held(folder) == OLD | OWN


@pytest.mark.parametrize("last_move_fails", [False, True])
def test_a_kill_at_any_step_mixes_nothing_and_the_next_run_makes_it_whole(last_move_fails, tmp_path, monkeypatch):
    """A copy of the folder before a step is what a kill there would leave: the same files, and no lock held."""
    folder, copies, copying, replace = old_split(tmp_path / "split"), [], [], Path.replace

    def copy():
        if not copying:
            copying.append(True)
            copies.append(shutil.copytree(folder, tmp_path / str(len(copies))))
            copying.clear()

    def move(path, target):
        if last_move_fails and path.match("ready/assignment.csv"):
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    with monkeypatch.context() as patch:
        before_each_step(patch, copy)
        patch.setattr(Path, "replace", move)
        try:
            write_new(folder)
        except SplitsizeError:
            assert last_move_fails
    assert held(folder) == (OLD if last_move_fails else NEW) | OWN
    outcomes = set()
    for killed in copies:
        assert len({content for name, content in held(killed).items() if name in OLD}) <= 1
        write_files({killed / "report.html": b"report"}, overwrite=False)
        (killed / "report.html").unlink()
        assert held(killed) in (OLD | OWN, NEW | OWN)
        outcomes.add(held(killed)["train.csv"])
    assert outcomes == {b"old", b"new"}


def test_a_live_runs_draft_is_left_alone(tmp_path, monkeypatch):
    folder, write = old_split(tmp_path / "split"), Path.write_bytes

    def with_another_run(path, content):
        write(path, content)
        if path.name == "test.csv":
            write_files({folder / "report.html": b"report"}, overwrite=False)

    monkeypatch.setattr(Path, "write_bytes", with_another_run)
    write_new(folder)
    assert held(folder) == NEW | OWN | {"report.html": b"report"}


def test_clearing_up_replaces_no_file_that_the_user_has_put_there_since(tmp_path):
    aside = tmp_path / ".splitsize-0123456789abcdef" / "old"
    aside.mkdir(parents=True)
    (aside / "train.csv").write_bytes(b"old")
    (tmp_path / "train.csv").write_bytes(b"mine")
    require_free([tmp_path / "report.html"], overwrite=False)
    assert held(tmp_path) == {"train.csv": b"mine"}

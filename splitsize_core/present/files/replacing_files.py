"""Replacing a set of files in one folder, so that the folder never holds old and new ones together.

No file system swaps several files in one step. So a run works in a hidden draft folder beside them:

1. It writes the new files in full, in `new`.
2. It moves every old file into `old`.
3. It renames `new` to `ready`. That one step decides that the new files count.
4. It moves them to their places.

After a failure the run undoes its steps. After a kill, the next run puts back what is in `old`, or if there is
a `ready`, moves the rest of that in. A run holds a lock in its draft, which the system frees when the run dies.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_DRAFT_NAME = re.compile(r"\.splitsize-[0-9a-f]{16}")
_FOLDER_LOCK = ".splitsize-lock"
# The folder is locked only while files are renamed, so a longer wait means that the other run has stalled.
_WAIT_SECONDS = 30


def draft_in(folder: Path) -> Path:
    """A new draft's path. `tempfile` is avoided: on Windows it retries billions of times if permission is denied."""
    return folder / f".splitsize-{secrets.token_hex(8)}"


def replace_files(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """Give each name in the folder its content. A name without content is removed."""
    draft = draft_in(folder)
    with ExitStack() as cleanup:
        with _locked(folder):
            (draft / "new").mkdir(parents=True)
            cleanup.callback(_clear_if_unused, draft)
            cleanup.enter_context(FileLock(draft / "lock"))
        for name, content in contents.items():
            if content is not None:
                (draft / "new" / name).write_bytes(content)
        with _locked(folder):
            _swap(draft, list(contents))


def clear_dead_drafts(folder: Path) -> None:
    """Finish or undo the replacements that killed runs left in this folder, and remove their drafts."""
    with suppress(OSError):
        if _drafts(folder):
            with _locked(folder):
                pass


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Lock the folder for this run, and clear the drafts of killed runs from it."""
    with FileLock(folder / _FOLDER_LOCK, timeout=_WAIT_SECONDS):
        try:
            for draft in _drafts(folder):
                _clear_if_unused(draft)
            yield
        finally:
            # filelock notices when the file that it waited for is gone. On Windows it removes the file itself.
            with suppress(OSError):
                (folder / _FOLDER_LOCK).unlink()


def _drafts(folder: Path) -> list[Path]:
    return [path for path in folder.glob(".splitsize-*") if _DRAFT_NAME.fullmatch(path.name) and not path.is_symlink()]


def _swap(draft: Path, names: list[str]) -> None:
    folder, new, old, ready = draft.parent, draft / "new", draft / "old", draft / "ready"
    written = [name for name in names if (new / name).exists()]
    if len(names) == len(written) == 1:
        (new / names[0]).replace(folder / names[0])
        return
    old.mkdir()
    try:
        for name in names:
            if os.path.lexists(folder / name):
                (folder / name).replace(old / name)
        new.replace(ready)
        for name in written:
            (ready / name).replace(folder / name)
    except BaseException:
        if ready.exists():
            for name in written:
                if not (ready / name).exists():
                    (folder / name).replace(ready / name)
            ready.replace(new)
        _move_in(old, folder)
        raise
    # Remove the old files while the folder is still locked, so that they cannot mix with a later run's files.
    shutil.rmtree(old, ignore_errors=True)


def _clear_if_unused(draft: Path) -> None:
    """A draft that is in use, or that cannot be made whole now, stays as it is for a later run."""
    with suppress(OSError):  # filelock's Timeout is one.
        if draft.is_file() and not draft.stat().st_size:
            # An empty file is left over from a test of whether the folder can be written to.
            draft.unlink()
            return
        with FileLock(draft / "lock", timeout=0):
            _move_in(draft / ("ready" if (draft / "ready").exists() else "old"), draft.parent)
            # `ready` must outlast `old`, or a kill in between would bring old files back.
            if (draft / "old").exists():
                shutil.rmtree(draft / "old")
        shutil.rmtree(draft)


def _move_in(source: Path, folder: Path) -> None:
    """Move the files into the folder. A file that has appeared under one of the names is the user's own, and stays."""
    for path in sorted(source.glob("*")):
        if not os.path.lexists(folder / path.name):
            path.replace(folder / path.name)

"""Writing files so that none is overwritten unasked or left half-written, and no input is ever replaced."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import permutations, product
from pathlib import Path

from splitsize_core.errors import SplitsizeError
from splitsize_core.present.files.replacing_files import clear_dead_drafts, draft_in, replace_files

Location = str | os.PathLike[str]


def located(location: Location, *names: str) -> Path:
    """A path as the user means it: `Path.expanduser` would refuse a name that only begins with a tilde."""
    return Path(os.path.expanduser(location), *names)  # noqa: PTH111


def input_paths(source: object) -> tuple[Path, ...]:
    """The file or files behind a study's input, made absolute so that a change of folder does not lose them."""
    sources = source if isinstance(source, tuple) else (source,)
    return tuple(located(each).absolute() for each in sources if isinstance(each, str | os.PathLike))


def require_free(paths: Iterable[Path], *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse now whatever would stop these files from being written.

    It changes nothing, except to clear up after killed runs, whose files may be among those in the way.
    """
    paths, inputs = list(paths), list(inputs)
    # Inputs come first: the advice to overwrite must never be given for one.
    for path, source in product(paths, inputs):
        with _as_plain_message(path):
            if _same_file(path, source):
                raise SplitsizeError(
                    f"{path} is the input file {source.name}, which is never replaced. Choose another place."
                )
    for first, second in permutations(paths, 2):
        with _as_plain_message(first):
            if any(_same_file(first, place) for place in (second, *_real(second).parents)):
                raise SplitsizeError(f"Two outputs collide at {first}. Give each a place of its own.")
    for folder in {Path(path).parent for path in paths}:
        clear_dead_drafts(folder)
    for path in paths:
        with _as_plain_message(path):
            _require_writable(path, overwrite=overwrite)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _same_file(first: Path, second: Path) -> bool:
    """By any spelling or link. Names that differ only in case count as one, as they do on Windows and macOS."""
    first, second = _real(first), _real(second)
    if first.exists() and second.exists():
        return first.samefile(second)
    return not first.exists() and not second.exists() and str(first).casefold() == str(second).casefold()


def _require_writable(path: Path, *, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise SplitsizeError(f"{path} is a {'folder' if path.is_dir() else 'device'}. Give a name for the file.")
    # An empty file, such as one that `mktemp` reserved, has nothing to lose.
    if os.path.lexists(path) and path.lstat().st_size and not overwrite:
        raise SplitsizeError(
            f"{path} already exists. Choose another place, or give --overwrite (in Python, overwrite=True)."
        )
    nearest = next((parent for parent in path.parents if parent.exists()), None)
    if nearest is None:
        raise SplitsizeError(f"{path} cannot be written: there is no drive {path.anchor}. Choose another place.")
    if not nearest.is_dir():
        raise SplitsizeError(f"{nearest} is a file, not a folder. Choose another place.")
    trial = draft_in(nearest)
    trial.touch(exist_ok=False)
    trial.unlink(missing_ok=True)


def write_files(contents: Mapping[Path, bytes | None], *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Write the files of each folder as one set: all of them or, after a failure, none.

    A path with no content is one that an earlier set of these files may have had. It is removed.
    """
    require_free(contents, overwrite=overwrite, inputs=inputs)
    for folder in dict.fromkeys(path.parent for path in contents):
        paths = [path for path in contents if path.parent == folder]
        with _as_plain_message(paths[0] if len(paths) == 1 else folder):
            folder.mkdir(parents=True, exist_ok=True)
            replace_files(folder, {path.name: contents[path] for path in paths})


@contextmanager
def _as_plain_message(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Only the lock's time-out has no `strerror`. Windows raises PermissionError for a file that is open in Excel.
        cause = error.strerror or "another run is writing there"
        step = "Close any program that is using it, or choose" if isinstance(error, PermissionError) else "Choose"
        raise SplitsizeError(f"{path} cannot be written: {cause}. {step} another place.") from error

"""Writing files so that none is overwritten unasked or left half-written."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from splitsize_core.errors import SplitsizeError

Location = str | os.PathLike[str]


def located(location: Location, *names: str) -> Path:
    """A path as the user means it: `Path.expanduser` would refuse a name that only begins with a tilde."""
    return Path(os.path.expanduser(location), *names)  # noqa: PTH111


def require_free(paths: Iterable[Path], *, overwrite: bool) -> None:
    """Refuse now, changing nothing, whatever would stop these files from being written."""
    for path in paths:
        with _as_plain_message(path):
            if path.exists() and not path.is_file():
                raise SplitsizeError(
                    f"{path} is a {'folder' if path.is_dir() else 'device'}. Give a name for the file."
                )
            # An empty file, such as one that `mktemp` reserved, has nothing to lose.
            if os.path.lexists(path) and path.lstat().st_size and not overwrite:
                raise SplitsizeError(
                    f"{path} already exists. Choose another place, or give --overwrite (in Python, overwrite=True)."
                )
            nearest = next(parent for parent in path.parents if parent.exists())
            if not nearest.is_dir():
                raise SplitsizeError(f"{nearest} is a file, not a folder. Choose another place.")
            tempfile.TemporaryFile(dir=nearest).close()


def write_files(contents: Mapping[Path, bytes | None], *, overwrite: bool) -> None:
    """All are written in full beside their places first, and only then moved in.

    A path with no content is one that an earlier set of these files may have had. It is removed.
    """
    require_free(contents, overwrite=overwrite)
    with ExitStack() as scratch:
        drafts = {}
        for path, content in contents.items():
            if content is not None:
                with _as_plain_message(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    folder = scratch.enter_context(tempfile.TemporaryDirectory(dir=path.parent, prefix=".splitsize-"))
                    drafts[path] = Path(folder, path.name)
                    drafts[path].write_bytes(content)
        for path in contents:
            with _as_plain_message(path):
                if path in drafts:
                    drafts[path].replace(path)
                else:
                    path.unlink(missing_ok=True)


@contextmanager
def _as_plain_message(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SplitsizeError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error

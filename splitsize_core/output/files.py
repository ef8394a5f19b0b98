"""Writing files so that none is overwritten unasked or left half-written."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from splitsize_core.errors import SplitsizeError

Location = str | os.PathLike[str]


def require_free(paths: Iterable[Path], *, overwrite: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise SplitsizeError(f"{path} is a folder. Give a name for the file.")
        if blocking := next((parent for parent in path.parents if parent.is_file()), None):
            raise SplitsizeError(f"{blocking} is a file, not a folder. Choose another place.")
        if path.exists() and not overwrite:
            raise SplitsizeError(f"{path} already exists. Choose another place, or ask to overwrite it.")


def write_files(contents: Mapping[Path, bytes], *, overwrite: bool) -> None:
    """All are written in full beside their places first, and only then moved in."""
    require_free(contents, overwrite=overwrite)
    try:
        with ExitStack() as scratch:
            drafts = {}
            for path, content in contents.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                folder = scratch.enter_context(tempfile.TemporaryDirectory(dir=path.parent, prefix=".splitsize-"))
                drafts[path] = Path(folder, path.name)
                drafts[path].write_bytes(content)
            for path, draft in drafts.items():
                draft.replace(path)
    except OSError as error:
        raise SplitsizeError(f"{path} could not be written: {error.strerror}. Choose another place.") from error

"""Finished fits and bootstrap results on disk, in one SQLite file that processes can share.

The cache holds predictions as plain arrays and measurements as JSON, under hashed keys. It holds no pickles and no
feature values, but it does hold the names of groups, so only its owner can read it. A failure of the cache is reported,
and costs only time.
"""

import hashlib
import io
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import platformdirs
from pydantic import TypeAdapter
from pydantic_core import to_json

from splitsize_core.arrays import Values
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.models.built_in import xgboost_trouble
from splitsize_core.settings import whole_number_from_environment

T = TypeVar("T")

DEFAULT_MEGABYTES = 2_000
LOCK_SECONDS = 20
_TOO_SMALL = "it is full: SPLITSIZE_CACHE_MB is too small for the work in hand"
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum BLOB, value BLOB);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, used REAL);
"""


def cache_file() -> Path:
    folder = os.environ.get("SPLITSIZE_CACHE") or platformdirs.user_cache_dir("splitsize")
    return Path(folder).expanduser() / "cache.sqlite"


def cache_bytes() -> int:
    try:
        return cache_file().stat().st_size
    except FileNotFoundError:
        return 0
    except OSError as error:
        raise SplitsizeError(f"The cache in {cache_file().parent} cannot be used: {error.strerror}.") from error


def clear_cache() -> None:
    path = cache_file()
    try:
        for suffix in ("", "-journal"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        raise SplitsizeError(f"The cache in {path.parent} could not be cleared: {error.strerror}.") from error


@cache
def library_versions() -> dict[str, str]:
    """The versions of the numerical libraries that load on this machine."""
    names = ["numpy", "pandas", "scipy", "sklearn"]
    if xgboost_trouble() is None:
        names.append("xgboost")
    return {name.replace("sklearn", "scikit-learn"): import_module(name).__version__ for name in names}


@cache
def environment() -> dict[str, str]:
    """The code and libraries on which results depend.

    The package's source is hashed, because all installs from a git URL have the same version number.
    """
    package = Path(__file__).parents[2]
    parts = ("stats", "checks", "models", "splitting", "engine")
    files = [package / "tasks.py", *sorted(path for name in parts for path in (package / name).rglob("*.py"))]
    code = "".join(path.read_text(encoding="utf-8") for path in files)
    return {"splitsize": hashlib.sha256(code.encode()).hexdigest(), **library_versions()}


def key_of(*parts: Any) -> str:
    """A hash of JSON-like parts and whole arrays, and of the code and libraries that work on them."""

    def hashed(array: Values) -> str:
        return hashlib.sha256(array.dtype.str.encode() + array.tobytes()).hexdigest()

    described = json.dumps([environment(), *parts], sort_keys=True, default=hashed)
    return hashlib.sha256(described.encode()).hexdigest()


class Cache:
    def __init__(self, *, enabled: bool) -> None:
        self._enabled = enabled
        self._path = cache_file()
        self._most_bytes = whole_number_from_environment("SPLITSIZE_CACHE_MB", DEFAULT_MEGABYTES) * 1000**2
        self._trouble: str | None = None
        self._opened, self._lock = time.time(), threading.Lock()

    @property
    def notices(self) -> tuple[Notice, ...]:
        if self._trouble is None:
            return ()
        message = f"The cache could not be used in full ({self._trouble}). That costs time, and changes no result."
        return (Notice("cache_unavailable", message),)

    def get(self, key: str | None) -> bytes | None:
        if key is None:
            return None
        found = self._transact(
            lambda database: database.execute("SELECT checksum, value FROM entries WHERE key = ?", (key,)).fetchone()
        )
        if found is None:
            return None
        checksum, value = found
        if not isinstance(value, bytes) or checksum != _checksum(key, value):
            self._trouble = "an entry was damaged"
            return None
        # This is a separate transaction, so that a read-only cache still returns its entries.
        self._transact(lambda database: database.execute("UPDATE uses SET used = ? WHERE key = ?", (time.time(), key)))
        return value

    def put(self, key: str | None, value: bytes) -> None:
        if key is None:
            return

        def store(database: sqlite3.Connection) -> None:
            if len(value) > self._most_bytes / 2:
                self._trouble = _TOO_SMALL
                return
            database.execute("REPLACE INTO entries VALUES (?, ?, ?)", (key, _checksum(key, value), value))
            database.execute("REPLACE INTO uses VALUES (?, ?)", (key, time.time()))
            if _bytes_used(database) > self._most_bytes:
                self._evict(database)

        self._transact(store)

    def get_array(self, key: str | None) -> Values | None:
        return self._read(key, lambda stored: np.load(io.BytesIO(stored), allow_pickle=False))

    def get_value(self, key: str | None, kind: type[T]) -> T | None:
        return self._read(key, lambda stored: TypeAdapter(kind).validate_json(stored))

    def put_value(self, key: str | None, value: object) -> None:
        self.put(key, to_json(value))

    def _read(self, key: str | None, parse: Callable[[bytes], T]) -> T | None:
        """An entry that cannot be read is a miss."""
        stored = self.get(key)
        try:
            return None if stored is None else parse(stored)
        except (ValueError, EOFError):
            self._trouble = "an entry was damaged"
            return None

    def put_array(self, key: str | None, array: Values) -> None:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self.put(key, buffer.getvalue())

    def _evict(self, database: sqlite3.Connection) -> None:
        """Drop the longest unused entries, down to four fifths of the cap so that this is seldom needed."""
        for key, used in database.execute("SELECT key, CAST(used AS REAL) FROM uses ORDER BY used").fetchall():
            if _bytes_used(database) <= 0.8 * self._most_bytes:
                break
            if used and used > self._opened:
                self._trouble = _TOO_SMALL
            database.execute("DELETE FROM entries WHERE key = ?", (key,))
            database.execute("DELETE FROM uses WHERE key = ?", (key,))

    def _transact(self, work: Callable[[sqlite3.Connection], Any]) -> Any:
        """The result of one transaction. Trouble is noted instead of raised, and gives None."""
        with self._lock:
            if not self._enabled:
                return None
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                self._keep_private()
                with closing(sqlite3.connect(self._path, timeout=LOCK_SECONDS)) as database, database:
                    # Without syncing, a killed process still loses nothing. After a power cut, the checksums detect any
                    # damage.
                    database.execute("PRAGMA synchronous = OFF")
                    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'uses'").fetchone():
                        database.executescript(_SCHEMA)
                    return work(database)
            except (FileExistsError, NotADirectoryError):
                self._trouble = "its place is a file, not a folder"
            except OSError as error:
                self._trouble = error.strerror
            except (sqlite3.Error, UnicodeDecodeError) as error:
                self._note(error)
            return None

    def _keep_private(self) -> None:
        """SQLite would make the file readable by all. Its journal gets the same permissions as the file."""
        # An existing file is not opened here, because closing it would drop the locks that this process holds on it.
        with suppress(FileExistsError):
            self._path.touch(mode=0o600, exist_ok=False)
        with suppress(OSError):  # A cache that is read-only, or another user's, still gives its entries.
            self._path.chmod(self._path.stat().st_mode & 0o700)

    def _note(self, error: Exception) -> None:
        kind = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT").split("_")[1]
        self._trouble = str(error)
        if kind == "BUSY":
            self._enabled = False  # Every fit would otherwise wait for the lock again.
        elif kind in ("CORRUPT", "NOTADB", "ERROR", "CONSTRAINT"):
            with suppress(SplitsizeError):
                clear_cache()
                self._trouble = "it was damaged, and has been started afresh"


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _checksum(key: str, value: bytes) -> bytes:
    return hashlib.sha256(key.encode() + value).digest()

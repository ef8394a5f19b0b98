"""Finished fits and bootstrap results on disk, in one SQLite file that processes can share.

It holds predictions as plain arrays and measurements as JSON, under hashes: no pickles, no feature values.
Whatever goes wrong with it costs only time, and is reported.
"""

import hashlib
import io
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from splitsize_core.arrays import Values
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import whole_number_from_environment

DEFAULT_MEGABYTES = 2_000
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum BLOB, value BLOB);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, used REAL, bytes INTEGER);
"""


def cache_file() -> Path:
    folder = os.environ.get("SPLITSIZE_CACHE") or platformdirs.user_cache_dir("splitsize")
    return Path(folder).expanduser() / "cache.sqlite"


def cache_bytes() -> int:
    return cache_file().stat().st_size if cache_file().exists() else 0


def clear_cache() -> None:
    path = cache_file()
    try:
        for suffix in ("", "-journal"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        raise SplitsizeError(f"The cache in {path.parent} could not be cleared: {error.strerror}.") from error


@cache
def library_versions() -> dict[str, str]:
    names = ("numpy", "pandas", "scipy", "sklearn", "xgboost")
    return {name.replace("sklearn", "scikit-learn"): import_module(name).__version__ for name in names}


@cache
def _code_hash() -> str:
    """Installs from a git URL share one version number, so the code that makes results is hashed itself."""
    package = Path(__file__).parent.parent
    files = sorted(path for name in ("modeling", "sampling", "curves") for path in (package / name).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def key_of(*parts: Any) -> str:
    """A hash of JSON-like parts and whole arrays, and of the code and libraries that work on them."""

    def hashed(array: Values) -> str:
        return hashlib.sha256(array.dtype.str.encode() + array.tobytes()).hexdigest()

    described = json.dumps([_code_hash(), library_versions(), *parts], sort_keys=True, default=hashed)
    return hashlib.sha256(described.encode()).hexdigest()


class Cache:
    def __init__(self, *, enabled: bool) -> None:
        self._enabled = enabled
        self._path = cache_file()
        self._most_bytes = whole_number_from_environment("SPLITSIZE_CACHE_MB", DEFAULT_MEGABYTES) * 1000**2
        self._trouble: str | None = None
        self._lock = threading.Lock()

    @property
    def notices(self) -> tuple[Notice, ...]:
        if self._trouble is None:
            return ()
        message = f"The cache could not be used in full ({self._trouble}). That costs time, and changes no result."
        return (Notice("cache_unavailable", message),)

    def get(self, key: str | None) -> bytes | None:
        if not self._enabled or key is None:
            return None
        value = None
        with self._database() as database:
            found = database.execute("SELECT checksum, value FROM entries WHERE key = ?", (key,)).fetchone()
            if found and isinstance(found[1], bytes) and found[0] == _checksum(key, found[1]):
                value = found[1]
                database.execute("UPDATE uses SET used = ? WHERE key = ?", (time.time(), key))
            elif found:
                self._trouble = "an entry was damaged"
        return value

    def put(self, key: str | None, value: bytes) -> None:
        if not self._enabled or key is None:
            return
        with self._database() as database:
            database.execute("REPLACE INTO entries VALUES (?, ?, ?)", (key, _checksum(key, value), value))
            database.execute("REPLACE INTO uses VALUES (?, ?, ?)", (key, time.time(), len(value)))
            if self._bytes_used(database) > self._most_bytes:
                self._evict(database)

    def get_array(self, key: str | None) -> Values | None:
        stored = self.get(key)
        return None if stored is None else np.load(io.BytesIO(stored), allow_pickle=False)

    def put_array(self, key: str | None, array: Values) -> None:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self.put(key, buffer.getvalue())

    @staticmethod
    def _bytes_used(database: sqlite3.Connection) -> int:
        pages, free, size = (
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free) * size)

    def _evict(self, database: sqlite3.Connection) -> None:
        """Drop the longest unused entries, down to four fifths of the cap so that this is seldom needed."""
        excess = self._bytes_used(database) - 0.8 * self._most_bytes
        for key, size in database.execute("SELECT key, bytes FROM uses ORDER BY used").fetchall():
            if excess <= 0:
                break
            database.execute("DELETE FROM entries WHERE key = ?", (key,))
            database.execute("DELETE FROM uses WHERE key = ?", (key,))
            excess -= size

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction. Trouble is noted instead of raised."""
        with self._lock:
            try:
                connection = self._connect()
            except (sqlite3.Error, OSError) as error:
                self._note(error)
                connection = sqlite3.connect(":memory:")
                connection.executescript(_SCHEMA)
            try:
                with closing(connection), connection:
                    yield connection
            except sqlite3.Error as error:
                self._note(error)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        connection = sqlite3.connect(self._path, timeout=20)
        try:
            # A killed process loses nothing this way. After a power cut, the checksums catch any damage.
            connection.execute("PRAGMA synchronous = OFF")
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'uses'").fetchone():
                connection.executescript(_SCHEMA)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _note(self, error: Exception) -> None:
        self._trouble = getattr(error, "strerror", None) or str(error)
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            self._trouble = "it was damaged, and has been started afresh"
            with suppress(SplitsizeError):
                clear_cache()


def _checksum(key: str, value: bytes) -> bytes:
    return hashlib.sha256(key.encode() + value).digest()

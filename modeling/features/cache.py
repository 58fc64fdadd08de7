"""Vectors on disk by key, shared safely between processes."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from modeling.arrays import blocks
from modeling.errors import InputError

KEYS_PER_QUERY = 900
SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS owners (owner BLOB PRIMARY KEY);
CREATE TABLE IF NOT EXISTS uses (owner BLOB, key BLOB, PRIMARY KEY (owner, key)) WITHOUT ROWID;
"""
# The last is what a process meets when another has just replaced the damaged file.
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_READONLY_DBMOVED")

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


def default_cache_dir() -> Path:
    return Path(os.environ.get("TIGHTLINK_CACHE_DIR") or user_cache_path("tightlink"))


class VectorCache:
    """What is damaged counts as absent. Every key that an `owner` asks for or writes is noted as its own."""

    def __init__(self, folder: Path, owner: bytes | None = None) -> None:
        self._path, self._owner = folder / "vectors.sqlite3", owner

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        self._claim(keys)
        rows = self._select("key, checksum, CAST(value AS BLOB) FROM vectors WHERE", keys)
        sound = {key: value for key, checksum, value in rows if checksum == _checksum(key, value or b"")}
        if damaged := [(key,) for key, _, _ in rows if key not in sound]:
            logger.warning("%s damaged vectors are dropped from %s.", len(damaged), self._path)
            self._run(lambda database: database.executemany("DELETE FROM vectors WHERE key = ?", damaged))
        return sound

    def present(self, keys: Sequence[bytes]) -> set[bytes]:
        self._claim(keys)
        return {key for (key,) in self._select("key FROM vectors WHERE", keys)}

    def write(self, values: Mapping[bytes, bytes]) -> None:
        self._claim(list(values))
        rows = [(key, _checksum(key, value), value) for key, value in values.items()]
        self._run(
            lambda database: database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
        )

    def owners(self) -> set[bytes]:
        return self._run(
            lambda database: {owner for (owner,) in database.execute("SELECT owner FROM owners")}
        )

    def forget(self, owner: bytes) -> None:
        """Erases the vectors that no other owner uses."""

        def erase(database: sqlite3.Connection) -> None:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(
                "DELETE FROM vectors WHERE key IN (SELECT key FROM uses WHERE owner = :owner "
                "EXCEPT SELECT key FROM uses WHERE owner != :owner)",
                {"owner": owner},
            )
            database.execute("DELETE FROM uses WHERE owner = ?", [owner])
            database.execute("DELETE FROM owners WHERE owner = ?", [owner])

        self._run(erase)

    def _claim(self, keys: Collection[bytes]) -> None:
        if self._owner is None:
            return
        owned = self._select("key FROM uses WHERE owner = ? AND", list(keys), self._owner)
        new = sorted({*keys}.difference(key for (key,) in owned))

        def claim(database: sqlite3.Connection) -> None:
            database.execute("INSERT OR IGNORE INTO owners VALUES (?)", [self._owner])
            database.executemany("INSERT OR IGNORE INTO uses VALUES (?, ?)", ((self._owner, k) for k in new))

        if new:
            self._run(claim)

    def _select(self, query: str, keys: Sequence[bytes], *first: bytes) -> list[Any]:
        def select(database: sqlite3.Connection) -> list[Any]:
            rows: list[Any] = []
            for block in blocks(len(keys), KEYS_PER_QUERY):
                marks = ",".join("?" * len(keys[block]))
                rows += database.execute(f"SELECT {query} key IN ({marks})", [*first, *keys[block]])
            return rows

        return self._run(select)

    def _run(self, work: Callable[[sqlite3.Connection], Result], *, may_start_over: bool = True) -> Result:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.executescript(SCHEMA)
                return work(database)
        except (OSError, sqlite3.DatabaseError) as error:
            if may_start_over and getattr(error, "sqlite_errorname", "").startswith(DAMAGE):
                logger.warning("The embedding cache %s is damaged, and is started afresh.", self._path)
                self._path.unlink(missing_ok=True)
                return self._run(work, may_start_over=False)
            raise InputError(
                f"The embedding cache {self._path} cannot be used ({error}); it is safe to delete it, "
                "or to set TIGHTLINK_CACHE_DIR to another folder."
            ) from error


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))

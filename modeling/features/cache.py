"""Vectors on disk by key, shared safely between processes."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from modeling.arrays import blocks
from modeling.errors import InputError

KEYS_PER_QUERY = 900


def default_cache_dir() -> Path:
    return Path(os.environ.get("TIGHTLINK_CACHE_DIR") or user_cache_path("tightlink"))


class VectorCache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "embeddings.sqlite3"

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return dict(self._select("key, value", keys))

    def present(self, keys: Sequence[bytes]) -> set[bytes]:
        return {row[0] for row in self._select("key", keys)}

    def write(self, values: Mapping[bytes, bytes]) -> None:
        with self._open() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", values.items())

    def delete(self, keys: Iterable[bytes]) -> None:
        with self._open() as database:
            database.execute("PRAGMA secure_delete = ON")
            database.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in keys))

    def _select(self, columns: str, keys: Sequence[bytes]) -> list[tuple[bytes, bytes]]:
        rows: list[tuple[bytes, bytes]] = []
        with self._open() as database:
            for block in blocks(len(keys), KEYS_PER_QUERY):
                marks = ",".join("?" * len(keys[block]))
                rows += database.execute(f"SELECT {columns} FROM vectors WHERE key IN ({marks})", keys[block])
        return rows

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, value BLOB)")
                yield database
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(
                f"The embedding cache {self._path} cannot be used ({error}); it is safe to delete it, "
                "or to set TIGHTLINK_CACHE_DIR to another folder."
            ) from error

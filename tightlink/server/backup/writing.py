"""Writing a backup while experts and workers go on. It takes no lock that they would wait for."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotator import storage
from annotator.training.pruning import named_files
from modeling.errors import InputError
from modeling.progress import Progress
from tightlink.server.backup import layout

# Not `atomic`, which on SQLite would take the write lock.
BEGIN_SNAPSHOT = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}
BATCH_ROWS = 200


def write_backup(path: Path, progress: Progress) -> tuple[layout.Manifest, set[str]]:
    """Also returns the stored files that were already damaged or missing. The zip appears only when whole."""
    if path.exists():
        raise InputError(f"{path} already exists. Name a new file for the backup.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to put the backup in.")
    with tempfile.NamedTemporaryFile(
        dir=path.parent, prefix=path.name, suffix=".partial", delete=False
    ) as file:
        try:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
                written = _write(zipped, progress)
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).rename(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
    return written


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(BEGIN_SNAPSHOT[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write(zipped: ZipFile, progress: Progress) -> tuple[layout.Manifest, set[str]]:
    """A file may be deleted after the snapshot that names it began, and then a later snapshot is taken.

    Stored files never change, so those already copied serve for it too. One that it still names is lost.
    """
    sizes: dict[str, int] = {}
    lost: set[str] = set()
    while True:
        with _snapshot():
            needed = named_files()
            wanted = sorted(needed - sizes.keys() - lost)
            sizes |= _copy_files(zipped, wanted, progress)
            if gone := set(wanted) - sizes.keys():
                lost |= gone
                continue
            manifest = layout.Manifest(
                format="tightlink-backup",
                version=layout.VERSION,
                release=version("tightlink"),
                created_at=timezone.now().isoformat(timespec="seconds"),
                migrations=MigrationLoader(None).graph.leaf_nodes(),
                tables=_copy_tables(zipped, progress),
                files={name: sizes[name] for name in sorted(needed - lost)},
            )
        zipped.writestr(layout.MANIFEST, manifest.model_dump_json(indent=1))
        return manifest, needed & lost


def _copy_files(zipped: ZipFile, names: list[str], progress: Progress) -> dict[str, int]:
    sizes = {}
    for done, name in enumerate(names):
        progress("Copying the files", done / len(names))
        try:
            file = storage.open_checked(name)
        except storage.Damaged:
            continue
        with file, zipped.open(layout.file_member(name), "w", force_zip64=True) as member:
            shutil.copyfileobj(file, member)
            sizes[name] = file.tell()
    return sizes


def _copy_tables(zipped: ZipFile, progress: Progress) -> dict[str, layout.Table]:
    models = layout.models_of(apps)
    tables = {
        label: layout.Table(
            columns=[field.attname for field in model._meta.concrete_fields], rows=model._base_manager.count()
        )
        for label, model in models.items()
    }
    done, total = 0, sum(table.rows for table in tables.values())
    for label, table in tables.items():
        rows = models[label]._base_manager.order_by("pk").values_list(*table.columns)
        with zipped.open(layout.table_member(label), "w", force_zip64=True) as member:
            for row in rows.iterator(BATCH_ROWS):
                member.write(json.dumps(row, separators=(",", ":"), default=str).encode() + b"\n")
                if done % BATCH_ROWS == 0:
                    progress("Copying the database", done / total)
                done += 1
    return tables

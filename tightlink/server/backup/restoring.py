"""Restoring a backup. One transaction replaces the database, so a failure leaves the site as it was."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.apps import apps
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from annotator.health import is_migrated
from annotator.jobs.models import Job, State
from annotator.projects.models import Project
from annotator.training.pruning import named_files
from modeling.errors import InputError
from modeling.progress import Progress
from tightlink.server.backup import layout
from tightlink.server.backup.reading import checked_backup

BATCH_ROWS = 200


def restore_backup(path: Path, progress: Progress, *, replace: bool) -> layout.Manifest:
    with checked_backup(path, progress) as (zipped, manifest):
        if not replace and _holds_data():
            raise InputError(
                "This site already has accounts or projects. Restore into an empty one, "
                "or add --replace to delete them."
            )
        if _is_in_use():
            raise InputError("The database is in use. Stop the web server and the workers first.")
        replaced = named_files() if is_migrated() else set()
        # SQLite changes a schema inside a transaction only if its checks were turned off before.
        with connection.constraint_checks_disabled(), transaction.atomic():
            progress("Making the tables", 0)
            _drop_tables()
            schema = MigrationExecutor(connection).migrate(manifest.migrations)
            _load_tables(zipped, manifest, layout.models_of(schema.apps), progress)
            _load_files(zipped, manifest, progress)
    connection.close()
    call_command("migrate", verbosity=0, interactive=False)
    Job.objects.filter(state=State.RUNNING).update(state=State.QUEUED)
    for name in replaced - manifest.files.keys():
        default_storage.delete(name)
    return manifest


def _holds_data() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model._base_manager.exists() for model in (User, Project))


def _is_in_use() -> bool:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            others = (
                "datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
            )
            cursor.execute(f"SELECT 1 FROM pg_stat_activity WHERE {others}")
            return cursor.fetchone() is not None
        try:
            # Only a database's one connection can leave WAL mode. The next to open it goes back.
            cursor.execute("PRAGMA journal_mode=DELETE")
        except OperationalError:
            return True
        return False


def _drop_tables() -> None:
    """By their apps' names, which also finds those that a later release added."""
    ours = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            if table.startswith(ours):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


@contextmanager
def _refusing_misfits(what: str) -> Iterator[None]:
    try:
        yield
    except (DataError, IntegrityError, ValidationError, ValueError, TypeError, OverflowError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"The backup’s {what} cannot be restored ({cause}). Nothing was changed.") from error


def _load_tables(
    zipped: ZipFile, manifest: layout.Manifest, models: dict[str, type[Model]], progress: Progress
) -> None:
    columns = {label: {f.attname for f in model._meta.concrete_fields} for label, model in models.items()}
    if columns != {label: set(table.columns) for label, table in manifest.tables.items()}:
        raise InputError("The backup’s tables do not fit the migrations that it names. Nothing was changed.")
    done, total = 0, sum(table.rows for table in manifest.tables.values())
    for label, table in manifest.tables.items():
        with _refusing_misfits(f"table {label}"), zipped.open(layout.table_member(label)) as lines:
            while batch := [json.loads(line) for line in islice(lines, BATCH_ROWS)]:
                _insert(models[label], table.columns, batch)
                done += len(batch)
                progress("Restoring the database", done / total)
    with _refusing_misfits("rows"):
        connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _insert(model: type[Model], columns: list[str], rows: list[list[Any]]) -> None:
    """Not `bulk_create`, which would give each row today's date."""
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields, quote = [by_name[column] for column in columns], connection.ops.quote_name
    names, marks = ", ".join(quote(str(f.column)) for f in fields), ", ".join(["%s"] * len(fields))
    values = [
        [f.get_db_prep_save(f.to_python(value), connection) for f, value in zip(fields, row, strict=True)]
        for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})", values)


def _load_files(zipped: ZipFile, manifest: layout.Manifest, progress: Progress) -> None:
    """A name stands for one content, so this overwrites nothing that the site would miss."""
    for done, name in enumerate(manifest.files):
        progress("Restoring the files", done / len(manifest.files))
        with zipped.open(layout.file_member(name)) as content:
            default_storage.save(name, File(content))

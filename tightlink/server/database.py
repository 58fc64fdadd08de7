"""Bringing the database up to date before a command uses it."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from modeling.errors import InputError


def _is_migrated() -> bool:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise InputError(f"The database cannot be opened: {str(error).splitlines()[0]}") from error
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    """Safe beside a running server, or one that is starting."""
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if not _is_migrated():
            call_command("migrate", verbosity=0, interactive=False)


def require_migrated() -> None:
    if not _is_migrated():
        raise InputError(
            "The database is not up to date. Run `tightlink serve` or `manage.py migrate` first."
        )

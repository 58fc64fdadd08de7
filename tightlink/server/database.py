"""Bringing the database up to date before a command uses it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError
from filelock import FileLock

from annotator.health import is_migrated
from modeling.errors import InputError


@contextmanager
def reporting_failures() -> Iterator[None]:
    """A database that is down, full or damaged is for the user to mend, and needs no traceback."""
    try:
        yield
    except DatabaseError as error:
        raise InputError(f"The database cannot be used: {str(error).splitlines()[0]}") from error


def migrate() -> None:
    """Safe beside a running server, or one that is starting."""
    with FileLock(settings.DATA_DIR / "migrate.lock"), reporting_failures():
        if not is_migrated():
            call_command("migrate", verbosity=0, interactive=False)


@reporting_failures()
def require_migrated() -> None:
    if not is_migrated():
        raise InputError(
            f"The database {settings.DATABASES['default']['NAME']} is empty or not up to date. "
            "Run `tightlink serve` or `django-admin migrate` first."
        )

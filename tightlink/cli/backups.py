"""The commands that back up and restore a whole site."""

from pathlib import Path
from typing import Annotated

import typer

from tightlink.cli.console import errors, progress_bar
from tightlink.cli.server import DataDir, start_django


def backup(
    file: Annotated[Path, typer.Argument(help="The zip to write. It must not exist yet.")],
    data_dir: DataDir = None,
) -> None:
    """Write all accounts, projects and their files to a zip, while work goes on."""
    start_django(data_dir)
    from tightlink.server.backup.writing import write_backup
    from tightlink.server.database import reporting_failures, require_migrated

    require_migrated()
    with reporting_failures(), progress_bar() as progress:
        manifest, lost = write_backup(file, progress)
    for name in sorted(lost):
        errors.print(f"Left out, because it is damaged or missing in storage: {name}")
    errors.print(f"Wrote {file} ({manifest.summary()}).")


def restore(
    file: Annotated[Path, typer.Argument(help="A zip that `tightlink backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete the accounts and projects that the site has.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Only check that the backup is whole.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Restore a backup into a stopped site, embedded or deployed."""
    start_django(data_dir)
    from tightlink.server.backup.reading import checked_backup
    from tightlink.server.backup.restoring import restore_backup
    from tightlink.server.database import reporting_failures

    with reporting_failures(), progress_bar() as progress:
        if check:
            with checked_backup(file, progress) as (_, manifest):
                outcome = f"{file} is a whole backup"
        else:
            manifest, outcome = restore_backup(file, progress, replace=replace), "Restored the backup"
    errors.print(f"{outcome} of {manifest.created_at} ({manifest.summary()}).")

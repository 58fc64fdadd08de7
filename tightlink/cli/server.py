"""The commands that work on stored projects. Django starts only when one of them runs."""

import os
from pathlib import Path
from typing import Annotated

import typer

from modeling.errors import InputError

DataDir = Annotated[
    Path | None,
    typer.Option(help="Where projects are stored.", show_default="$TIGHTLINK_DATA_DIR, or your data folder"),
]


def start_django(data_dir: Path | None) -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    if data_dir:
        os.environ["TIGHTLINK_DATA_DIR"] = str(data_dir)
    try:
        django.setup()
    except OSError as error:
        raise InputError(f"The data folder cannot be used: {error.filename}: {error.strerror}.") from error


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    data_dir: DataDir = None,
    demo: Annotated[bool, typer.Option("--demo", help="Create the demo project, once.")] = False,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the app in a browser.")] = False,
) -> None:
    """Start the web server and its workers, on 127.0.0.1."""
    start_django(data_dir)
    from tightlink.server.embedded import run_server

    run_server(port, demo=demo, open_browser=open_browser)


def worker(
    queues: Annotated[str, typer.Option(help="The queues to work on, with commas.")] = "quick,bulk,gpu",
    data_dir: DataDir = None,
    heartbeat: Annotated[
        Path | None, typer.Option(help="A file to touch every few seconds, while the database answers.")
    ] = None,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Start a Celery worker, for deployments."""
    start_django(data_dir)
    from annotator.jobs.models import QUEUES
    from tightlink.server.database import require_migrated
    from tightlink.server.supervisor import end_with_supervisor
    from worker.process import run_worker

    names = list(dict.fromkeys(name.strip() for name in queues.split(",")))
    if unknown := [name for name in names if name not in QUEUES]:
        raise InputError(f"The queue {unknown[0]!r} is not one of {', '.join(QUEUES)}.")
    if supervised:
        end_with_supervisor()
    else:
        require_migrated()
    raise typer.Exit(run_worker(names, heartbeat))


def token(
    username: str,
    create_admin: Annotated[
        bool, typer.Option("--create-admin", help="Create the account as a site admin if it is new.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Print a new API token."""
    start_django(data_dir)
    from annotator.projects import accounts
    from tightlink.server.database import migrate

    migrate()
    user = accounts.find_user(username)
    if user is None and not create_admin:
        raise InputError(f"There is no account named {username!r}. Add --create-admin to create it.")
    if user and create_admin and not user.is_superuser:
        raise InputError(f"{username} already has an account, and is not a site admin.")
    user = user or accounts.create_user(username=username, password=None, site_admin=True)
    print(accounts.create_token(user))

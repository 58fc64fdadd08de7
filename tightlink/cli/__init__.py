"""The `tightlink` command. Each command imports what it needs when it runs, so that help is instant."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from modeling.errors import InputError
from tightlink.cli import accounts, backups, convert, linkers, server, serving, simulate
from tightlink.cli.groups import GroupedCommand

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    server.serve,
    server.worker,
    server.token,
    accounts.reset_password,
    backups.backup,
    backups.restore,
    linkers.select,
    linkers.train,
    linkers.link,
    linkers.evaluate,
    simulate.simulate,
    serving.serve_linker,
):
    app.command(cls=GroupedCommand)(command)
app.add_typer(convert.app, name="convert")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tightlink {version('tightlink')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Train an entity linker on a tight labelling budget."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="tightlink")
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{os.fspath(error.filename)}: {error.strerror}." if error.filename else str(error))

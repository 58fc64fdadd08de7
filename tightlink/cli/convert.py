"""`convert`: a file as Tightlink reads it, in JSON Lines."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Show how a file is read, as JSON Lines.", no_args_is_help=True)
File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command()
def kb(file: File) -> None:
    """Print a knowledge base, an entity a line."""
    from modeling.formats import entity_json, read_kb, write_lines

    write_lines(map(entity_json, read_kb(file)), sys.stdout)


@app.command()
def documents(file: File) -> None:
    """Print documents, one a line."""
    from modeling.formats import document_json, read_documents, write_lines

    write_lines(map(document_json, read_documents(file)), sys.stdout)

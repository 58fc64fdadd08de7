"""Writing a project's archive."""

import heapq
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from annotator.archive import rows
from annotator.archive.reading import unpacks_too_far
from annotator.archive.rows import Json
from annotator.archive.tables import CONTENTS, PEOPLE, PROJECT, TABLES, Table
from annotator.jobs.leases import Lease, Postponed
from annotator.projects.models import Project
from annotator.training.versions import read_linker
from modeling.formats import write_lines

# For each table, the line on which each row was written, by the row's primary key.
Lines = dict[str, dict[Any, int]]


def write_archive(lease: Lease, path: Path) -> dict[str, int]:
    """The project as it was at one moment, while labelling goes on. Returns each table's number of lines."""
    project = lease.project
    with lease.writing():
        series, held = project.series, _snapshot(project)
        linkers = list(project.versions.filter(kept=True))
    lines: Lines = {name: _numbered(found) for name, found in held.items() if TABLES[name].bulky is None}

    files = {}
    for done, table in enumerate(TABLES.values()):
        lease.report("Writing the project", 0.7 * done / len(TABLES))
        found = _with_bulky(table, project, held[table.name], lines)
        file = files[rows.table_file(table.name)] = lease.scratch / table.name
        with file.open("w", encoding="utf-8", newline="\n") as stream:
            write_lines(_as_json(table, found, lines), stream)
    with lease.writing():
        if project.series != series:
            raise Postponed

    for version in linkers:
        file = files[rows.linker_file(version.number)] = lease.scratch / str(version.number)
        file.write_bytes(read_linker(version))
    counts = {name: len(lines[name]) for name in TABLES}
    manifest = {"format": rows.FORMAT, "version": rows.VERSION, "tables": counts}
    # Very repetitive documents shrink so far that an import would take them for a bomb.
    if unpacks_too_far(_pack(lease, path, manifest, files, zipfile.ZIP_DEFLATED), path):
        _pack(lease, path, manifest, files, zipfile.ZIP_STORED)
    return counts


def _snapshot(project: Project) -> dict[str, list[Json]]:
    """All but the bulky rows. Call it with the project locked."""
    held = {}
    for table in (PROJECT, *CONTENTS):
        changing = table.of(project).exclude(table.bulky) if table.bulky else table.of(project)
        held[table.name] = list(changing.values("pk", *table.columns))
    people = {
        row[column]
        for table in CONTENTS
        for column, target in table.points_at.items()
        if target == PEOPLE.name
        for row in held[table.name]
    }
    accounts = User.objects.filter(pk__in=people).order_by("username")
    return held | {PEOPLE.name: list(accounts.values("pk", *PEOPLE.columns))}


def _numbered(found: list[Json]) -> dict[Any, int]:
    return {row["pk"]: line for line, row in enumerate(found, 1)}


def _with_bulky(table: Table, project: Project, held: list[Json], lines: Lines) -> Iterable[Json]:
    """Adds the bulky rows that belong to rows of the snapshot, which those of a draft do not."""
    if table.bulky is None:
        return held
    owners = {f"{column}__in": list(lines[target]) for column, target in table.points_at.items()}
    bulky = table.of(project).filter(table.bulky, **owners).exclude(pk__in=_numbered(held))
    return heapq.merge(held, bulky.values("pk", *table.columns).iterator(200), key=itemgetter("pk"))


def _as_json(table: Table, found: Iterable[Json], lines: Lines) -> Iterator[Json]:
    numbers = lines.setdefault(table.name, {})
    for line, row in enumerate(found, 1):
        numbers[row["pk"]] = line
        record = {name: row[name] for name in table.columns}
        record |= {name: value.isoformat() for name, value in record.items() if isinstance(value, datetime)}
        yield record | {name: lines[to][row[name]] for name, to in table.points_at.items() if row[name]}


def _pack(
    lease: Lease, path: Path, manifest: Json, files: Mapping[str, Path], method: int
) -> list[zipfile.ZipInfo]:
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(rows.MANIFEST, json.dumps(manifest, indent=2) + "\n")
        for done, (name, file) in enumerate(files.items()):
            lease.report("Packing", 0.7 + 0.3 * done / len(files))
            archive.write(file, name, zipfile.ZIP_STORED if name.endswith(".safetensors") else method)
        return archive.infolist()

"""Storing a checked archive as a project, which is hidden until it is whole."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Model

from annotator import storage
from annotator.archive import people
from annotator.archive.reading import Archive
from annotator.archive.rows import linker_file
from annotator.archive.tables import CONTENTS, PEOPLE, PROJECT, Table
from annotator.jobs.leases import BATCH_ROWS, Lease
from annotator.jobs.models import UNFINISHED, Draft, Job, Kind
from annotator.jobs.services import enqueue
from annotator.kb import indexes
from annotator.kb import services as kb
from annotator.labeling import series
from annotator.projects.models import Project
from annotator.training.versions import save_linker
from modeling.progress import Progress
from modeling.settings import Settings

EVERYWHERE = (Settings.device, "cpu")


def restore_archive(lease: Lease, archive: Archive, progress: Progress) -> None:
    """Ends the job, in the transaction that shows the project."""
    key, same_people = UUID(lease.job.arguments["key"]), lease.job.arguments["same_people"]
    _discard(Project.objects.filter(key=key, deleted=True).first())
    (_, settings), notes = next(archive.rows(PROJECT.name)), []
    if settings.device not in EVERYWHERE:
        notes.append(f"The device was {settings.device}, which this machine may lack, and is now auto.")
        settings.device = Settings.device
    usernames = [person.username for _, person in archive.rows(PEOPLE.name)]
    with transaction.atomic():
        lease.renew()
        project = Project.objects.create(**settings.model_dump(), key=key, deleted=True)
        accounts = people.accounts_for(project, usernames, same_people=same_people)

    keys = {PEOPLE.name: [account.pk for account in accounts]}
    _Restorer(lease, archive, project, keys, progress).run()
    _restore_files(archive, project, progress)

    with transaction.atomic():
        lease.renew()
        Project.objects.filter(pk=project.pk).update(deleted=False, created_at=settings.created_at)
        Job.objects.filter(pk=lease.job.pk).update(project=project)
        notes += people.publish(project, accounts, usernames)
        if current := series.current(project):
            series.start_encoding(current)
        else:
            enqueue(Kind.SELECT, project)
        counts: dict[str, Any] = {
            name: archive.counts[name] for name in ("entities", "documents", "answers", "versions")
        }
        lease.finish(project=project.pk, **counts, notes=notes)


class _Restorer:
    """`keys` holds, for each table that is stored, the primary key that each of its lines was given."""

    def __init__(
        self, lease: Lease, archive: Archive, project: Project, keys: dict[str, list[Any]], progress: Progress
    ) -> None:
        self._lease, self._archive, self._project = lease, archive, project
        self._keys, self._progress = keys, progress

    def run(self) -> None:
        waiting = {}
        for table in CONTENTS:
            ahead = [column for column, target in table.points_at.items() if target not in self._keys]
            self._keys[table.name] = []
            for batch in self._batches(table):
                self._insert(table, batch, ahead)
            if ahead:
                waiting[table.name] = table, ahead
        for table, columns in waiting.values():
            for batch in self._batches(table):
                self._update(table, batch, columns)

    def _batches(self, table: Table) -> Iterator[dict[int, dict[str, Any]]]:
        """Each in a short transaction of its own, so that other projects' experts get their turn."""
        remaining, total = self._archive.rows(table.name), sum(self._archive.counts.values())
        # A line of predictions or of a holdout is as large as hundreds of others.
        size = 10 if table.name in ("predictions", "holdouts") else BATCH_ROWS
        while batch := {line: row.model_dump() for line, row in islice(remaining, size)}:
            self._progress("Storing the project", sum(map(len, self._keys.values())) / total)
            yield batch

    def _instance(self, table: Table, values: Mapping[str, Any], **more: Any) -> Model:
        for column, value in values.items():
            if target := table.points_at.get(column):
                more[f"{column}_id"] = value and self._keys[target][value - 1]
            else:
                more[column] = value
        return table.model(**more)

    def _insert(self, table: Table, batch: dict[int, dict[str, Any]], ahead: list[str]) -> None:
        shared: dict[str, Any] = {"project": self._project} if table.owner == "project" else {}
        if issubclass(table.model, Draft):
            shared |= {"job": self._lease.job, "attempt": self._lease.job.attempt, "ready": True}
        made = [self._instance(table, row | dict.fromkeys(ahead), **shared) for row in batch.values()]
        with transaction.atomic():
            self._lease.renew()
            table.model._default_manager.bulk_create(made)
        self._keys[table.name] += [instance.pk for instance in made]
        # Django has put the present time in these.
        if stamped := [column for column in table.columns if column in ("created_at", "checked_at")]:
            self._update(table, batch, stamped)

    def _update(self, table: Table, batch: dict[int, dict[str, Any]], columns: list[str]) -> None:
        keys = self._keys[table.name]
        changed = [
            self._instance(table, {column: row[column] for column in columns}, pk=keys[line - 1])
            for line, row in batch.items()
        ]
        with transaction.atomic():
            self._lease.renew()
            table.model._default_manager.bulk_update(changed, columns)


def _restore_files(archive: Archive, project: Project, progress: Progress) -> None:
    for version in project.versions.filter(kept=True):
        progress("Storing the linkers", 1)
        version.file = save_linker(project, archive.read(linker_file(version.number)))
        version.save(update_fields=["file"])
    if current := kb.current(project):
        progress("Building the search index", 1)
        indexes.store(current)


def discard_drafts() -> None:
    """Removes what failed or cancelled imports have stored. One that succeeds belongs to its project."""
    ended = Job.objects.filter(project=None, lane=Kind.IMPORT_PROJECT).exclude(state__in=UNFINISHED)
    keys = [arguments["key"] for arguments in ended.values_list("arguments", flat=True)]
    for project in Project.objects.filter(key__in=keys, deleted=True):
        _discard(project)


def _discard(draft: Project | None) -> None:
    if draft:
        storage.delete_folder(storage.project_folder(draft.key))
        with transaction.atomic():
            draft.delete()
            people.drafts(draft).delete()

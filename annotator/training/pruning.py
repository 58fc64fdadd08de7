"""The rules by which old versions, exports and jobs go, and with them every file that no row names."""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Max
from django.utils import timezone

from annotator import storage
from annotator.corpus.models import StagedFile
from annotator.jobs.models import ARCHIVES_FOLDER, FOR_GOOD, UNFINISHED, Job
from annotator.jobs.services import purged_keys
from annotator.kb.models import KnowledgeBase
from annotator.projects.models import Project
from annotator.training.models import Shard, Version

# A file is stored before the row that names it, so a younger one may be about to get its row.
ORPHAN_AGE = timedelta(hours=1)


def prune() -> None:
    _prune_versions()
    _prune_jobs()
    _delete_orphans()


def _prune_versions() -> None:
    """A project keeps each model's newest linkers, and any that a job waits to use. Curve points stay."""
    kept = Version.objects.filter(kept=True).order_by("-number")
    newer: Counter[tuple[int, str]] = Counter()
    for version in list(kept.only("project", "model", "number")):
        newer[version.project_id, version.model] += 1
        if newer[version.project_id, version.model] > settings.KEEP_VERSIONS and not _is_awaited(version):
            kept.filter(pk=version.pk).update(kept=False, file="")


def _is_awaited(version: Version) -> bool:
    jobs = Job.objects.filter(project=version.project_id)
    waiting = jobs.filter(state__in=UNFINISHED) | jobs.filter(parent__state__in=UNFINISHED)
    return any(
        asked.get("version") == version.number for asked in waiting.values_list("arguments", flat=True)
    )


def _prune_jobs() -> None:
    """A project's newest job of each kind stays, without its files, because the dashboard reads it."""
    Job.objects.exclude(parent=None).exclude(parent__state__in=UNFINISHED).delete()
    ended = Job.objects.filter(parent=None).exclude(state__in=UNFINISHED)
    old = ended.filter(finished_at__lt=timezone.now() - timedelta(days=settings.KEEP_DAYS))
    newest = Job.objects.values("project", "kind").annotate(newest=Max("id")).values("newest")
    old.exclude(kind__in=FOR_GOOD).exclude(pk__in=newest).delete()
    old.exclude(output="", files=None).update(output="", files=None)


def named_files() -> set[str]:
    """Every stored file that a row names."""
    names = {
        *KnowledgeBase.objects.values_list("index", flat=True),
        *StagedFile.objects.values_list("file", flat=True),
        *Version.objects.values_list("file", flat=True),
        *Shard.objects.values_list("file", flat=True),
    }
    with_files = Job.objects.exclude(upload="", output="", files=None)
    for upload, output, files in with_files.values_list("upload", "output", "files"):
        names |= {upload, output, *(files or {}).values()}
    return names - {""}


def _delete_orphans() -> None:
    """Only in the folders of this database's projects, so that the wrong database cannot empty a storage."""
    named, old = named_files(), timezone.now() - ORPHAN_AGE
    folders = map(storage.project_folder, Project.objects.values_list("key", flat=True))
    for folder in (ARCHIVES_FOLDER, *folders):
        for name in set(storage.names(folder)) - named:
            if default_storage.get_modified_time(name) <= old:
                storage.delete(name)
    # A worker that was thought dead may have stored a file after the purge.
    for key in purged_keys():
        storage.delete_folder(storage.project_folder(key))

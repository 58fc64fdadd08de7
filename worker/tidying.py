"""Removing what imports, dead workers and deleted projects have left behind."""

from uuid import UUID

from annotator import storage
from annotator.archive import restoring
from annotator.corpus import services as corpus
from annotator.corpus import staging
from annotator.jobs import leases
from annotator.jobs import services as jobs
from annotator.jobs.leases import Lease, Postponed
from annotator.jobs.models import State
from annotator.kb import indexes
from annotator.kb import services as kb
from annotator.projects.models import Project
from annotator.training.exports import forget_linked_texts
from modeling.features.cache import VectorCache, default_cache_dir


def tidy_shared() -> None:
    """Drafts and uploads, however their jobs ended, and what was linked for a page."""
    kb.discard_drafts()
    corpus.discard_drafts()
    staging.discard_expired()
    restoring.discard_drafts()
    jobs.discard_finished_uploads()
    forget_linked_texts()


def purge(lease: Lease) -> None:
    """Each host then drops its own copies, in `tidy_host`."""
    if project := Project.objects.filter(pk=lease.job.arguments["project_id"]).first():
        if project.jobs.filter(state=State.RUNNING).exists():
            raise Postponed(1)
        storage.delete_folder(storage.project_folder(project.key))
        project.delete()
    lease.finish()


def tidy_host() -> None:
    """It also catches up on the projects that were deleted while this host was off."""
    leases.discard_abandoned_scratch()
    indexes.discard_copies()
    if purged := jobs.purged_keys():
        cache = VectorCache(default_cache_dir())
        for owner in cache.owners():
            if UUID(bytes=owner) in purged:
                cache.forget(owner)

"""Filling the embedding cache, and emptying it of what a deleted project alone used."""

import shutil
from collections import defaultdict

from django.conf import settings

from annotator.jobs.leases import Lease, Postponed
from annotator.jobs.models import Kind, State
from annotator.jobs.services import enqueue
from annotator.labeling import series
from annotator.projects.models import Project
from annotator.training.models import CacheUse
from modeling.features.embeddings import Embeddings
from worker.workspace import close_workspace, open_workspace

SLICE_SECONDS = 10


def encode(lease: Lease) -> None:
    """One slice of the work. The cache holds what is done, so the next slice starts where this one ends."""
    project = lease.project
    current = series.current(project)
    if current is None or current.encoded:
        lease.finish()
        return
    workspace = open_workspace(project)
    embeddings = workspace.embeddings
    if not CacheUse.objects.filter(series=current).exists():
        lease.report("Loading the encoder", 0)
        keys = [key.hex() for key in embeddings.keys(workspace.kb, workspace.documents)]
        with workspace.writing(lease):
            CacheUse.objects.create(series=current, encoder=embeddings.encoder_name, keys=keys)

    if embeddings.warm(workspace.kb, workspace.documents, seconds=SLICE_SECONDS, progress=lease.report) < 1:
        raise Postponed
    with workspace.writing(lease):
        current.encoded = True
        current.save(update_fields=["encoded"])
        enqueue(Kind.TRAIN, project)
        lease.finish()
    if lease.job.queue != settings.TRAIN_QUEUE:
        close_workspace(project)


def purge(lease: Lease) -> None:
    if project := Project.objects.filter(pk=lease.job.arguments["project_id"]).first():
        if project.jobs.filter(state=State.RUNNING).exists():
            raise Postponed(1)
        _forget_embeddings(project)
        shutil.rmtree(project.folder, ignore_errors=True)
        project.delete()
    lease.finish()


def _forget_embeddings(project: Project) -> None:
    unused: dict[str, set[str]] = defaultdict(set)
    for use in CacheUse.objects.filter(series__project=project).iterator(chunk_size=1):
        unused[use.encoder].update(use.keys)
    for use in CacheUse.objects.exclude(series__project=project).iterator(chunk_size=1):
        for keys in unused.values():
            keys.difference_update(use.keys)
    for encoder, keys in unused.items():
        Embeddings(encoder).forget(map(bytes.fromhex, keys))

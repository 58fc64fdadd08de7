"""Encoding a project's texts, in parts if they are many."""

import json
from collections.abc import Mapping, Sequence
from uuid import UUID

from django.conf import settings

from annotator import storage
from annotator.jobs import parts
from annotator.jobs.leases import Lease
from annotator.jobs.models import Job, Kind, State
from annotator.jobs.services import enqueue
from annotator.labeling import series
from annotator.projects.models import Project
from annotator.training.models import Shard
from modeling.features.embeddings import Embeddings, Item, batches
from modeling.records import Document, Mention
from worker import shards
from worker.background import borrowed_workspace

# By project and series, the encoder that this process has loaded for the next part.
_loaded: dict[tuple[UUID, int], Embeddings] = {}


def encode(lease: Lease) -> None:
    project = lease.project
    current = series.current(project)
    if current is None or current.encoded:
        lease.finish()
        return
    if not parts.finished(lease):
        _encode_or_split(lease)
    _loaded.clear()
    with lease.writing():
        current.encoded = True
        current.save(update_fields=["encoded"])
        enqueue(Kind.TRAIN, project)
        lease.finish()


def _encode_or_split(lease: Lease) -> None:
    lease.report("Loading the encoder", 0)
    with borrowed_workspace(lease) as workspace:
        embeddings = shards.embeddings_of(lease.project)
        items = embeddings.items(workspace.kb, workspace.documents)
    left = _unshared(lease.project, items) if settings.SHARE_EMBEDDINGS else embeddings.uncached(items)
    groups = [[left[key] for key in keys] for keys in batches(left, settings.PART_CHARACTERS)]
    if len(groups) > 1:
        parts.split(lease, Kind.ENCODE_PART, map(_packed, groups))
    elif groups:
        _encode(lease, embeddings, groups[0])


def _unshared(project: Project, items: Mapping[bytes, Item]) -> dict[bytes, Item]:
    """The items that no shard holds. A shard that holds none of them is of no more use, and is dropped."""
    left = dict(items)
    for shard in list(Shard.objects.filter(project=project)):
        if not [left.pop(key) for key in shards.keys_of(shard) if key in left]:
            shard.delete()
    return left


def encode_part(lease: Lease) -> None:
    parts.check_current(lease)
    project = lease.project
    name = project.key, project.series
    if name not in _loaded:
        _loaded.clear()
        _loaded[name] = shards.embeddings_of(project)
    _encode(lease, _loaded[name], _unpacked(storage.read(lease.job.upload)))
    lease.finish()
    if not Job.objects.filter(parent=lease.job.parent_id, state=State.QUEUED).exists():
        _loaded.clear()


def _encode(lease: Lease, embeddings: Embeddings, items: Sequence[Item]) -> None:
    values = embeddings.values(items, lease.report)
    if settings.SHARE_EMBEDDINGS:
        shard = shards.stored(lease.project, values)
        with lease.writing():
            shard.save()


def _packed(items: Sequence[Item]) -> bytes:
    rows = [i if isinstance(i, str) else [i.text, [span[1:] for span in i.spans]] for i in items]
    return json.dumps(rows).encode()


def _unpacked(data: bytes) -> list[Item]:
    return [
        row if isinstance(row, str) else Document("", row[0], tuple(Mention(*span) for span in row[1]))
        for row in json.loads(data)
    ]

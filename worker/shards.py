"""Embeddings that one host has computed, stored for the others."""

import logging
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from annotator import storage
from annotator.projects.models import Project
from annotator.training.models import Shard
from modeling.arrays import offsets_of
from modeling.features.embeddings import KEY_BYTES, Embeddings

logger = logging.getLogger(__name__)


def embeddings_of(project: Project, encoder: str = "") -> Embeddings:
    """What this host's cache lacks is looked for in the project's shards before it is computed."""
    name = encoder or project.modeling_settings.encoder_name
    return Embeddings(name, project.device, owner=project.key.bytes, elsewhere=_Shards(project).holding)


def stored(project: Project, values: Mapping[bytes, bytes]) -> Shard:
    """Stores the file, and returns the row that is to name it."""
    arrays = {
        "offsets": offsets_of(map(len, values.values())),
        "values": np.frombuffer(b"".join(values.values()), np.uint8),
    }
    folder = f"{storage.project_folder(project.key)}/embeddings"
    file = storage.save(folder, "shard.safetensors", safetensors.numpy.save(arrays))
    return Shard(project=project, keys=b"".join(values), file=file)


def keys_of(shard: Shard) -> list[bytes]:
    keys = bytes(shard.keys)
    return [keys[start : start + KEY_BYTES] for start in range(0, len(keys), KEY_BYTES)]


def _prefixes(keys: bytes) -> NDArray[np.uint64]:
    """A key's first eight bytes tell well enough which shard to fetch."""
    return np.frombuffer(keys, "<u8")[:: KEY_BYTES // 8]


class _Shards:
    def __init__(self, project: Project) -> None:
        self._rows = Shard.objects.filter(project=project)

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
        """The keys' prefixes in order, and the id of the shard that holds each."""
        found = {shard.pk: _prefixes(bytes(shard.keys)) for shard in self._rows.iterator(chunk_size=20)}
        prefixes = np.concatenate([np.empty(0, np.uint64), *found.values()])
        order = np.argsort(prefixes)
        return prefixes[order], np.repeat(list(found), list(map(len, found.values())))[order]

    def holding(self, keys: Collection[bytes]) -> Iterator[dict[bytes, bytes]]:
        """The whole of each shard that has any of the keys."""
        (prefixes, ids), wanted = self._index, _prefixes(b"".join(keys))
        first, last = np.searchsorted(prefixes, wanted), np.searchsorted(prefixes, wanted, side="right")
        for shard in list(self._rows.filter(pk__in=np.unique(ids[first[first < last]]).tolist())):
            try:
                arrays = safetensors.numpy.load(storage.read(shard.file))
            except storage.Damaged as error:
                logger.warning("Some embeddings will be computed again. %s", error)
                shard.delete()
                continue
            values = (arrays["values"][start:end].tobytes() for start, end in pairwise(arrays["offsets"]))
            yield dict(zip(keys_of(shard), values, strict=True))

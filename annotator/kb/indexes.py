"""A knowledge base's search index: one stored file, of which each host that searches unpacks a copy."""

import hashlib
import logging
import shutil
import time
import zipfile
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import Error
from filelock import FileLock

from annotator import storage
from annotator.jobs.scratch import scratch_folder
from annotator.kb.models import KnowledgeBase, entity_of
from annotator.kb.search import build_index, index_files, open_index, stamp_of
from modeling.records import Entity

CHECKSUM = "SHA256"
TIDY_SECONDS = 5

_next_tidying = 0.0

logger = logging.getLogger(__name__)


def store(kb: KnowledgeBase, entities: Iterable[Entity] | None = None) -> None:
    """Without `entities`, they are read from the database."""
    if entities is None:
        entities = [entity_of(*row) for row in kb.entities.order_by("id").values_list("key", "record")]
    with scratch_folder() as scratch:
        folder = scratch / "index"
        build_index(folder, entities)
        (folder / CHECKSUM).write_bytes(_checksum(folder))
        with zipfile.ZipFile(scratch / "index.zip", "w") as packed:
            for file in index_files(folder):
                packed.write(file, file.name)
        kb.index = storage.save(
            f"{storage.project_folder(kb.project.key)}/search", "index.zip", scratch / "index.zip"
        )
    KnowledgeBase.objects.filter(pk=kb.pk).update(index=kb.index)


def local_copy(kb: KnowledgeBase) -> Path:
    """A damaged copy is fetched again, and a damaged stored index is built again."""
    if not _has_sound_copy(kb):
        with FileLock(settings.DATA_DIR / "indexes.lock"):
            kb.refresh_from_db(fields=["index"])
            try:
                if not _has_sound_copy(kb):
                    _unpack(kb)
            except storage.Damaged as error:
                logger.warning("Building the search index of project %s again. %s", kb.project_id, error)
                store(kb)
                _unpack(kb)
    return _copy_folder(kb)


def discard_copies() -> None:
    """Removes this host's copies for replaced knowledge bases and deleted projects."""
    if copies := set((settings.DATA_DIR / "indexes").glob("*")):
        in_use = KnowledgeBase.objects.filter(ready=True, project__deleted=False).only("index")
        for folder in copies - set(map(_copy_folder, in_use)):
            shutil.rmtree(folder, ignore_errors=True)
            open_index.cache_clear()


def after_request(**_: object) -> None:
    """A web server has no sweeper, so it tidies between requests, of which a health check is one."""
    global _next_tidying
    if time.monotonic() >= _next_tidying:
        _next_tidying = time.monotonic() + TIDY_SECONDS
        try:
            discard_copies()
        except Error as error:
            logger.warning("Could not tidy up: %s", error)


def _copy_folder(kb: KnowledgeBase) -> Path:
    return settings.DATA_DIR / "indexes" / Path(kb.index).stem


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in index_files(folder):
        if path.name != CHECKSUM:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


def _unpack(kb: KnowledgeBase) -> None:
    folder = _copy_folder(kb)
    with scratch_folder() as scratch, storage.open_checked(kb.index) as file, zipfile.ZipFile(file) as packed:
        packed.extractall(scratch / "index")
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(exist_ok=True)
        (scratch / "index").rename(folder)


def _has_sound_copy(kb: KnowledgeBase) -> bool:
    folder = _copy_folder(kb)
    try:
        return _is_sound(folder, stamp_of(folder))
    except FileNotFoundError:
        return False


@lru_cache(maxsize=64)
def _is_sound(folder: Path, stamp: tuple[int, ...]) -> bool:
    return _checksum(folder) == (folder / CHECKSUM).read_bytes()

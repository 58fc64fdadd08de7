"""Damaged files, the files of a deleted project, and pruning."""

import errno
import io
import os
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator import storage
from annotator.jobs.models import Job, Kind
from annotator.kb import indexes
from annotator.labeling.models import Assignment
from annotator.projects.models import Project
from annotator.training import pruning, versions
from annotator.training.models import Shard
from modeling.features.cache import VectorCache, default_cache_dir
from tests.app.sample import ENTITIES, documents, stored, work, work_all
from worker.shards import embeddings_of
from worker.tidying import tidy_host, tidy_shared
from worker.workspace import close_workspace, open_workspace


def damage(path):
    content = Path(path).read_bytes()
    Path(path).write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


def found(admin):
    return admin.rows("entities/?q=pariss")[0]["id"]


@pytest.fixture
def trained(admin, with_kb):
    admin.send("documents", documents(12))
    work_all()
    admin.label(5)
    return Project.objects.get()


def test_a_file_that_cannot_be_written_whole_is_never_seen(monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(OSError):
        storage.save("full", "file", io.BytesIO(b"content"))
    assert not list(storage.names("full"))


@pytest.mark.parametrize("harm", [damage, os.unlink])
def test_a_damaged_export_is_refused(admin, with_pool, harm):
    job = admin.export("labels")
    harm(default_storage.path(*stored("exports")))
    refusal = admin.get(job["download"])
    assert refusal.status_code == 409 and "Export it again" in refusal.json()["detail"]


def test_a_damaged_search_index_is_fetched_or_built_again(admin, with_kb, settings):
    assert found(admin) == "007"
    first = stored("search")
    for file in settings.DATA_DIR.glob("indexes/*/*.term"):
        file.write_bytes(b"")
    assert found(admin) == "007" and stored("search") == first

    for file in [*settings.DATA_DIR.glob("indexes/*/meta.json"), default_storage.path(*first)]:
        damage(file)
    assert found(admin) == "007" and stored("search") != first


def test_a_web_server_drops_unused_search_indexes_when_its_tidying_is_due(
    admin, with_kb, settings, monkeypatch
):
    def copies_after_a_request():
        indexes.after_request()
        return set(settings.DATA_DIR.glob("indexes/*"))

    monkeypatch.setattr(indexes, "TIDY_SECONDS", 3600)
    monkeypatch.setattr(indexes, "_next_tidying", 0)
    assert found(admin) == "007"
    (in_use,) = copies_after_a_request()
    unused = in_use.with_name("unused")
    unused.mkdir()
    assert copies_after_a_request() == {in_use, unused}
    monkeypatch.setattr(indexes, "_next_tidying", 0)
    assert copies_after_a_request() == {in_use}


def test_a_damaged_version_is_never_exported_and_gives_way_to_a_retrain(admin, trained):
    version = versions.latest(trained)
    damage(default_storage.path(version.file))
    close_workspace(trained)
    assert "no longer kept" in admin.export("links", version=version.number)["error"]
    assert admin.export("links")["result"]["version"] == version.number + 1
    listed = admin.get("./versions/").json()
    assert [(v["labels"], v["kept"]) for v in listed] == [(0, True), (5, False), (5, True)]


def test_another_host_takes_embeddings_from_shards_and_computes_those_of_a_damaged_one(
    admin, with_kb, settings, monkeypatch, tmp_path
):
    settings.SHARE_EMBEDDINGS = True
    for rows in (documents(2), [{"id": "new", "text": "Paris in spring."}]):
        admin.send("documents", rows)
        work_all()
    first, second = Shard.objects.order_by("id")
    assert len(second.keys) < len(first.keys)
    project = Project.objects.get()
    workspace = open_workspace(project)

    def needs_encoder(host):
        monkeypatch.setenv("TIGHTLINK_CACHE_DIR", str(tmp_path / host))
        embeddings = embeddings_of(project)
        items = list(embeddings.items(workspace.kb, workspace.documents).values())
        assert embeddings.values(items).keys() == workspace.embeddings.values(items).keys()
        return "encoder" in vars(embeddings)

    assert not needs_encoder("second")
    damage(default_storage.path(second.file))
    assert needs_encoder("third") and list(Shard.objects.all()) == [first]


def test_deleting_a_project_purges_its_files_and_the_embeddings_that_only_it_used(
    admin, settings, monkeypatch, tmp_path
):
    monkeypatch.setenv("TIGHTLINK_CACHE_DIR", str(tmp_path))
    keys = []
    for text in ("Paris is shared.", "Paris is confidential."):
        admin.project = admin.post("projects/", {"name": text, "budget": 1}).json()["id"]
        admin.send("kb", ENTITIES)
        admin.send("documents", [{"id": "a", "text": text}])
        work_all()
        workspace = open_workspace(Project.objects.get(pk=admin.project))
        keys.append({*workspace.embeddings.items(workspace.kb, workspace.documents)})
    admin.label(1)
    assert found(admin) == "007"
    folder = storage.project_folder(Project.objects.get(pk=admin.project).key)

    assert admin.delete("./").status_code == 204
    assert admin.get("./").status_code == 404
    work()
    tidy_host()
    assert not default_storage.exists(folder) and not Assignment.objects.exists()
    assert not any(settings.DATA_DIR.glob("indexes/*"))
    assert keys[1] - keys[0]
    assert VectorCache(default_cache_dir()).present([*keys[0], *keys[1]]) == keys[0]


def test_old_linkers_are_pruned_unless_a_job_waits_for_them_and_their_curve_points_stay(
    admin, trained, settings, monkeypatch
):
    settings.KEEP_VERSIONS = 1
    monkeypatch.setattr(pruning, "ORPHAN_AGE", timedelta(0))
    curve = admin.get("./curve/").json()
    waiting = admin.post("./exports/", {"kind": "links", "version": 1})
    pruning.prune()
    assert admin.finish(waiting)["state"] == "done"

    pruning.prune()
    assert stored("versions") == [versions.latest(trained).file]
    assert admin.get("./curve/").json() == curve and len(curve["points"]) == 2
    assert admin.post("./exports/", {"kind": "linker", "version": 1}).status_code == 409

    archive = io.BytesIO(admin.download(admin.export("project")))
    imported = admin.finish(admin.post("project-imports/", {"file": archive}, format="multipart"))
    admin.project = imported["result"]["project"]
    assert [version["kept"] for version in admin.get("./versions/").json()] == [False, True]


def test_old_jobs_and_exports_are_pruned_and_imported_data_stays(admin, with_pool, settings, monkeypatch):
    admin.upload("documents", documents(1, "more"))
    older, newer = admin.export("labels"), admin.export("labels")
    orphan = storage.save(Job.objects.last().folder, "orphan", b"")
    tidy_shared()
    pruning.prune()
    assert admin.download(older) and orphan in stored()

    Job.objects.update(finished_at=timezone.now() - timedelta(days=settings.KEEP_DAYS))
    monkeypatch.setattr(pruning, "ORPHAN_AGE", timedelta(0))
    pruning.prune()
    assert admin.get(f"jobs/{older['id']}/").status_code == 404
    assert admin.get(f"jobs/{newer['id']}/").json()["download"] is None
    assert Job.objects.filter(kind=Kind.SELECT).count() == 1
    assert set(stored()) == pruning.named_files() == set(stored("search"))
    assert admin.status()["documents"] == 51 and found(admin) == "007"

"""Backups on whichever database the tests have. tests/deployed moves one between the two."""

import errno
import json
import random
import stat
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.db import connection

from annotator import storage
from annotator.health import is_migrated
from annotator.jobs.models import Job, State
from annotator.projects.models import Project
from annotator.training.pruning import named_files
from modeling.errors import InputError
from modeling.progress import silent
from tests.app.sample import documents, work
from tightlink.server.backup import layout
from tightlink.server.backup.reading import checked_backup
from tightlink.server.backup.restoring import restore_backup
from tightlink.server.backup.writing import write_backup
from worker.tidying import tidy_shared

pytestmark = pytest.mark.django_db(transaction=True)

ODD_TEXT = {"id": "odd", "text": "👩‍🔬 a\r\nb\u2028 Typhoon", "mentions": [], "z": 0.1, "a": None}


@pytest.fixture
def backup(admin, expert, with_pool, tmp_path):
    expert.label(3)
    assert admin.upload("documents", [ODD_TEXT])["error"] is None
    admin.export("labels")
    write_backup(tmp_path / "site.zip", silent)
    return tmp_path / "site.zip"


def everything():
    rows = {
        label: list(model._base_manager.order_by("pk").values())
        for label, model in layout.models_of(apps).items()
    }
    return rows, {name: storage.read(name) for name in named_files()}


def rewritten(path, change):
    """A copy in which `change` has had its way with the manifest and the other members."""
    with ZipFile(path) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    manifest = json.loads(members.pop(layout.MANIFEST))
    change(manifest, members)
    with ZipFile(path.with_name("changed.zip"), "w") as zipped:
        for name, content in (members | {layout.MANIFEST: json.dumps(manifest)}).items():
            zipped.writestr(name, content)
    return path.with_name("changed.zip")


def in_another_connection(work):
    with ThreadPoolExecutor(1) as thread:
        thread.submit(work).result()
        thread.submit(lambda: connection.close())


def test_a_restore_brings_back_every_row_and_file_and_the_work_goes_on(admin, expert, backup, client):
    before = everything()
    assert before[1] and stat.S_IMODE(backup.stat().st_mode) == 0o600
    client.force_login(admin.user)
    expert.label(2)
    admin.export("labels")
    for name in before[1]:
        storage.delete(name)
    later_files = named_files() - before[1].keys()

    with pytest.raises(InputError, match="already has accounts or projects"):
        restore_backup(backup, silent, replace=False)
    assert admin.status()["spent"] == 5
    restore_backup(backup, silent, replace=True)

    assert everything() == before and not Session.objects.exists()
    assert later_files and not later_files & set(storage.names())
    expert.label(1)
    assert sum("entity" in m for d in admin.exported_labels() for m in d["mentions"]) == 4


def test_a_backup_is_of_one_moment_and_follows_a_file_that_goes_meanwhile(admin, expert, with_pool, tmp_path):
    job = admin.send("documents", documents(2, "late")).json()["job"]
    upload = Job.objects.get(pk=job).upload
    meanwhile = {
        "Copying the files": lambda: (work(), tidy_shared()),
        "Copying the database": lambda: expert.label(1),
    }

    def progress(step, share):
        in_another_connection(meanwhile.pop(step, lambda: None))

    manifest, lost = write_backup(tmp_path / "site.zip", progress)

    assert not meanwhile and not lost and upload not in manifest.files
    with checked_backup(tmp_path / "site.zip", silent) as (zipped, _):
        assert zipped.read(layout.table_member("labeling.answer")) == b""
    assert manifest.tables["corpus.document"].rows == 52 and admin.status()["spent"] == 1


@pytest.mark.slow
def test_a_lost_file_is_named_and_does_not_keep_the_answers_from_a_backup(backup, tmp_path):
    storage.delete(name := min(named_files()))
    manifest, lost = write_backup(tmp_path / "second.zip", silent)
    assert lost == {name} and manifest.tables["labeling.answer"].rows == 3


@pytest.mark.slow
def test_a_backup_overwrites_nothing_and_a_failed_one_leaves_nothing(backup):
    def fill_the_disk(step, share):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="already exists"):
        write_backup(backup, silent)
    with pytest.raises(OSError):
        write_backup(backup.with_name("second.zip"), fill_the_disk)
    assert list(backup.parent.iterdir()) == [backup]


@pytest.mark.slow
def test_damage_anywhere_is_refused_or_changes_nothing_that_is_read(backup):
    def contents(path):
        with checked_backup(path, silent) as (zipped, manifest):
            names = [*map(layout.table_member, manifest.tables), *map(layout.file_member, manifest.files)]
            return manifest, [zipped.read(name) for name in names]

    whole, sound, damaged, refused = backup.read_bytes(), contents(backup), backup.with_name("damaged.zip"), 0
    for at in random.Random(0).sample(range(len(whole)), 150):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]:
            damaged.write_bytes(content)
            try:
                assert contents(damaged) == sound
            except InputError:
                refused += 1
    assert refused > 200


def drop_the_projects(manifest, members):
    manifest["tables"]["projects.project"]["rows"] = 0
    members[layout.table_member("projects.project")] = b""


def add_an_escaping_file(manifest, members):
    manifest["files"]["../secret-key"] = 1
    members[layout.file_member("../secret-key")] = b"x"


@pytest.mark.slow
def test_a_backup_that_cannot_be_restored_leaves_the_site_as_it_was(expert, backup):
    expert.label(1)
    before = everything()
    for message, change in {
        "made by a later Tightlink": lambda manifest, _: manifest.update(
            version=layout.VERSION + 1, tables=[]
        ),
        "Upgrade this one": lambda manifest, _: manifest["migrations"].append(["labeling", "0999_future"]),
        "imported on the Projects page": lambda manifest, _: manifest.update(format="tightlink-project"),
        "labeling.answer": lambda _, members: members.pop(layout.table_member("labeling.answer")),
        "outside the storage": add_an_escaping_file,
        "do not fit": lambda manifest, _: manifest["tables"].pop("labeling.review"),
        "rows cannot be restored": drop_the_projects,
    }.items():
        with pytest.raises(InputError, match=message):
            restore_backup(rewritten(backup, change), silent, replace=True)
        assert everything() == before


@pytest.mark.slow
def test_a_backup_from_before_a_migration_is_migrated_and_its_running_jobs_start_again(
    admin, backup, tmp_path
):
    """Django's own content types had a column `name` until their second migration."""

    def make_older(manifest, members):
        earlier = {"contenttypes": "0001_initial", "auth": "0005_alter_user_last_login_null"}
        manifest["migrations"] = [[app, earlier.get(app, name)] for app, name in manifest["migrations"]]
        manifest["tables"]["contenttypes.contenttype"]["columns"].append("name")
        table = layout.table_member("contenttypes.contenttype")
        members[table] = members[table].replace(b"]\n", b',"A name"]\n')

    job = admin.post("./exports/", {"kind": "labels"}).json()["job"]
    Job.objects.filter(pk=job).update(state=State.RUNNING)
    write_backup(tmp_path / "running.zip", silent)
    restore_backup(rewritten(tmp_path / "running.zip", make_older), silent, replace=True)

    work()
    assert is_migrated() and Project.objects.get().spent == 3
    assert Job.objects.get(pk=job).state == State.DONE

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator import storage
from annotator.archive import restoring, rows
from annotator.archive.tables import PEOPLE, TABLES
from annotator.corpus.detection import choose
from annotator.jobs.models import Job
from annotator.projects.accounts import find_user
from annotator.projects.models import Project, Token
from annotator.training.models import LabelCheck
from tests.app.sample import ENTITIES, Person, documents, work, work_all
from worker.tasks import attempt_job
from worker.tidying import tidy_shared

FIRST_FORMAT = Path(__file__).with_name("archive-1")
PASSWORD = "a-long-new-phrase"

# Whatever else belongs to a project must be in annotator/archive/rows.py.
LEFT_OUT = {
    "Invitation": "a secret",
    "Job": "the work of one installation",
    "StagedFile": "not imported yet",
    "KnowledgeBase.index": "the search index is built again",
    "Version.file": "the linker is stored again",
    "Shard": "the embeddings are computed again",
    "Series.encoded": "the same",
    "Series.encoding_started": "the same",
    "Project.key": "the import is a new project",
    "Project.deleted": "never exported",
    "KnowledgeBase.proposed": "these have become proposals",
    **{
        f"{draft}.{name}": "of the import"
        for draft in ("KnowledgeBase", "Upload")
        for name in ("job", "attempt", "ready")
    },
}


def belongs_to_a_project(model, seen=()):
    owners = [
        field.related_model for field in model._meta.get_fields() if field.concrete and field.is_relation
    ]
    return model is Project or any(belongs_to_a_project(o, (*seen, model)) for o in owners if o not in seen)


def test_every_model_and_field_of_a_project_is_archived_or_left_out_on_purpose():
    tables = {table.model: table for table in TABLES.values()}
    uncovered = set()
    for model in filter(belongs_to_a_project, apps.get_models()):
        if model not in tables:
            uncovered.add(model.__name__)
            continue
        fields = [*model._meta.concrete_fields, *model._meta.many_to_many]
        names = {field.name for field in fields} - {"id", "project", *tables[model].columns}
        uncovered.update(f"{model.__name__}.{name}" for name in names)
        for field in fields:
            if field.name in tables[model].columns and field.is_relation:
                assert TABLES[tables[model].points_at[field.name]].model is field.related_model
            if field.name in tables[model].columns and field.choices:
                assert (
                    set(tables[model].row.model_fields[field.name].annotation.__args__)
                    >= dict(field.choices).keys()
                )
    assert uncovered == LEFT_OUT.keys()
    assert PEOPLE.columns == ["username"]


def unzipped(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def send(person, archive, **fields):
    file = SimpleUploadedFile("project.zip", archive)
    return person.post("project-imports/", {"file": file, **fields}, format="multipart")


@pytest.fixture
def files():
    """An archive as the format's first version had it. Later releases must go on reading it."""
    return {path.name: path.read_bytes() for path in FIRST_FORMAT.iterdir()}


@pytest.fixture
def busy(admin, expert, colleague, with_kb):
    """A project with a row in every table but those of the models."""
    odd = {
        "id": "odd",
        "text": "👩‍🔬 a\r\n\u2028Paris",
        "year": 1,
        "mentions": [{"start": 8, "end": 13, "entity": None}],
    }
    admin.upload("documents", [odd, *documents(20)])
    admin.patch(
        "./", {"audit_share": 0.4, "second_opinion_share": 1, "guidelines": "# Be *sure*", "budget": 20}
    )
    admin.patch(f"./members/{expert.user.pk}/", {"budget": 9})
    work()
    proposed = expert.post("./proposals/", {"name": "Typhoon Tip"}).json()["id"]
    first, *_ = expert.label(4)
    expert.answer(first, kind="entity", entity=proposed, start=0, note="A storm?", flagged=True)
    expert.answer(expert.take(), kind="skip")
    colleague.answer(colleague.take(), kind="nil")
    colleague.take()
    admin.put(f"./labels/{admin.rows('reviews/')[0]['id']}/decision/", {"kind": "entity", "entity": "007"})
    project = Project.objects.get()
    choose(project, {"excluded": ["paris"]})
    assert admin.upload("kb", [ENTITIES[0], {"id": "sub2", "name": "Typhoon"}])["state"] == "done"
    return project


def without_ids(value):
    if isinstance(value, dict):
        return {key: without_ids(v) for key, v in value.items() if not (key == "id" and isinstance(v, int))}
    return [without_ids(item) for item in value] if isinstance(value, list) else value


def test_an_imported_project_is_the_same_and_labelling_goes_on(admin, expert, busy):
    work_all()
    LabelCheck.objects.create(series=busy.versions.last().series, model="tensor", rows=[["d1", 0.5, True]])
    pages = (
        "",
        "curve/",
        "versions/",
        "labels/",
        "reviews/",
        "proposals/",
        "members/",
        "effort/",
        "entities/?q=typhon",
    )

    def shown():
        return [without_ids(admin.get(f"./{page}").json()) for page in pages], admin.exported_labels()

    before, archive = shown(), admin.download(admin.export("project"))
    assert all(json.loads(unzipped(archive)["manifest.json"])["tables"].values())
    assert before[0][1]["points"][-1]["n"] > 0
    secrets = [
        *User.objects.values_list("password", flat=True),
        *Token.objects.values_list("digest", flat=True),
    ]
    assert not any(secret.encode() in content for secret in secrets for content in unzipped(archive).values())

    admin.delete("./")
    work()
    job = send(admin, archive, same_people=True).json()["job"]
    attempt_job(job)
    admin.project = expert.project = admin.get(f"jobs/{job}/").json()["result"]["project"]
    assert unzipped(admin.download(admin.export("project"))) == unzipped(archive)
    work_all()
    assert shown() == before

    for _ in range(5):
        assert expert.answer(expert.take(), kind="nil").status_code == 200
        work()
    assert admin.export("links")["state"] == "done"
    assert admin.get("./curve/").json()["points"][-1]["spent"] > before[0][1]["points"][-1]["spent"]


def test_the_first_format_is_still_read_and_later_ones_pass_through_upgrades(admin, files, monkeypatch):
    result = admin.finish(send(admin, zipped(files)))["result"]
    assert (result["entities"], result["documents"], result["answers"]) == (3, 21, 7)

    monkeypatch.setitem(
        rows.UPGRADES,
        rows.VERSION,
        lambda table, row: row | {"name": "Upgraded"} if table == "project" else row,
    )
    monkeypatch.setattr(rows, "VERSION", rows.VERSION + 1)
    assert (
        Project.objects.get(pk=admin.finish(send(admin, zipped(files)))["result"]["project"]).name
        == "Upgraded"
    )


def test_a_namesake_gets_no_access_and_a_dormant_member_can_be_given_a_password(admin, files):
    namesake = Person("expert")
    result = admin.finish(send(admin, zipped(files)))["result"]
    other, admin.project = admin.project, result["project"]
    assert namesake.get("projects/").json() == []
    assert 'no access: "admin", "expert"' in result["notes"][0]
    members = {member["username"] for member in admin.get("./members/").json()}
    assert members == {"admin.imported", "expert.imported", "colleague"}

    def wake(project, username):
        return admin.post(
            f"projects/{project}/members/", {"username": username, "password": PASSWORD}
        ).status_code

    assert not find_user("colleague").is_active and wake(other, "colleague") == 400
    assert (wake(admin.project, "colleague"), wake(admin.project, "colleague")) == (201, 400)
    assert find_user("colleague").is_active and find_user("colleague").check_password(PASSWORD)


def test_only_site_admins_import_archives_or_see_their_imports(admin, expert, files):
    admin.patch(f"./members/{expert.user.pk}/", {"role": "admin"})
    job = send(admin, zipped(files)).json()["job"]
    assert [listed["id"] for listed in admin.get("project-imports/").json()] == [job]
    refused = send(expert, zipped(files)), expert.get("project-imports/"), expert.get(f"jobs/{job}/")
    assert [response.status_code for response in refused] == [403, 403, 404]


def changed(table, **values):
    def change(files):
        first, *rest = files[f"{table}.jsonl"].splitlines(keepends=True)
        return {f"{table}.jsonl": b"".join([json.dumps(json.loads(first) | values).encode() + b"\n", *rest])}

    return change


def with_manifest(**values):
    return lambda files: {"manifest.json": json.dumps(json.loads(files["manifest.json"]) | values)}


FAULTS = {
    "no part of a project": lambda _: {"../outside.jsonl": "{}"},
    '"/versions/1.safetensors"': lambda _: {"/versions/1.safetensors": ""},
    "far more than any project": lambda _: {"documents.jsonl": bytes(30 * 2**20)},
    "not a project archive": with_manifest(format="tightlink-bundle"),
    "A newer Tightlink": with_manifest(version=99),
    "the project is missing": with_manifest(tables={}),
    "does not end with line 7": lambda files: {"answers.jsonl": files["answers.jsonl"].split(b"\n")[0]},
    "entities.jsonl, line 1, the line is not": lambda _: {"entities.jsonl": "[" * 100_000},
    '"is_superuser" is unknown': changed("people", is_superuser=True),
    '"username" is wrong': changed("people", username="<b> a"),
    "is not one of": changed("project", model="pickle"),
    "does not fit the answers": changed("project", spent=0),
    "NUL character": changed("answers", note="a\0"),
    '"pick" points past the end': changed("assignments", pick=999),
    "another assignment's": changed("assignments", answer=2),
    "not within its document": changed("picks", end=999),
    '"ghost" is not in the knowledge base': changed("documents", mentions=[[0, 1, ["ghost"], None, {}]]),
    '"record" is wrong': changed("entities", record=["A", "", [], [], 10**400]),
    "an earlier line is repeated": changed("entities", key="sub"),
    "no detection setting 'x'": changed("detection", choices={"x": 1}),
}


def traces():
    tidy_shared()
    return sorted(storage.names()), [model.objects.count() for model in apps.get_models() if model is not Job]


def test_a_faulty_archive_is_refused_with_its_cause_and_leaves_nothing(admin, files):
    before = traces()
    archives = {cause: zipped(files | change(files)) for cause, change in FAULTS.items()}
    archives |= {
        "not a whole zip": zipped(files)[:-50],
        "unusual compression": zipped(files, zipfile.ZIP_LZMA),
    }
    for cause, archive in archives.items():
        assert cause in (admin.finish(send(admin, archive))["error"] or "")
    assert traces() == before


def linker_naming(encoder):
    stored = json.dumps({"settings": {"encoder": encoder}}).encode()
    return safetensors.numpy.save({"json": np.frombuffer(stored, np.uint8)})


def test_a_version_whose_file_is_no_linker_or_brings_a_model_is_refused(admin, with_pool):
    work_all()
    files = unzipped(admin.download(admin.export("project")))
    for cause, linker in {
        "versions/1.safetensors is not a linker": b"\x80\x04N.",
        "the encoder in versions/1.safetensors is not a name": linker_naming([]),
        'names the models "some/model"': linker_naming("some/model"),
    }.items():
        assert cause in admin.finish(send(admin, zipped(files | {"versions/1.safetensors": linker})))["error"]


def test_an_import_that_keeps_crashing_is_never_seen_and_leaves_nothing(admin, files, monkeypatch):
    before, seen = traces(), []

    def crash(kb):
        seen.append(len(admin.get("projects/").json()))
        raise OSError("No space left on device")

    monkeypatch.setattr(restoring.indexes, "store", crash)
    assert "No space left" in admin.finish(send(admin, zipped(files)))["error"]
    assert (seen, traces()) == ([1, 1, 1], before)


def test_an_empty_project_and_a_very_repetitive_one_come_back(admin):
    assert admin.finish(send(admin, admin.download(admin.export("project"))))["result"]["entities"] == 0
    admin.upload("kb", [{"id": "a", "name": "A"}])
    admin.upload("documents", [{"id": f"d{n}", "text": "ab " * 10**6, "mentions": []} for n in range(7)])
    assert admin.finish(send(admin, admin.download(admin.export("project"))))["result"]["documents"] == 7


@pytest.mark.parametrize(
    "change",
    [changed("project", encoder="some/model"), changed("detection", choices={"model": "some/model"})],
)
def test_an_archive_brings_no_model_unless_the_site_admin_allows_it(admin, files, change):
    archive = zipped(files | change(files))
    assert "some/model" in admin.finish(send(admin, archive))["error"]
    job = send(admin, archive, allow_models=True).json()["job"]
    attempt_job(job)
    assert admin.get(f"jobs/{job}/").json()["state"] == "done"

from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.labeling.models import Series
from annotator.training.models import Predictions
from tests.app.conftest import admin, colleague, expert, outsider, with_kb, with_pool  # noqa: F401
from tests.app.sample import ENTITIES, Person, documents, json_lines
from tests.security.damage import SEED, Faults


@pytest.fixture
def manager(admin):  # noqa: F811
    """An admin of the project who is no site admin."""
    manager = Person("manager", admin.project)
    admin.post("./members/", {"username": "manager", "role": "admin"})
    return manager


@pytest.fixture
def ids(admin, expert, with_pool):  # noqa: F811
    """A real value for each part of an address, from a project that has one of everything."""
    admin.upload("documents", documents(4, "t", labelled=True), role="test")
    expert.answer(expert.take(), kind="entity", entity="007")
    admin.upload("kb", ENTITIES[:2])
    assignment = expert.label(1)[0]
    # Training one would take longer than all the rest.
    latest = Series.objects.latest("number")
    version = latest.versions.create(project=latest.project, number=1, model="tensor", labels=0, spent=0)
    Predictions.objects.create(
        version=version, rows=[["jet", 0.5, "jet", "jet"]] * 4, candidates=[["jet"]] * 4
    )
    expert.post("./proposals/", {"name": "Hurricane"})
    staging = {"content": "kb", "file": SimpleUploadedFile("kb.jsonl", json_lines(ENTITIES))}
    return {
        "project_id": admin.project,
        "assignment_id": assignment["id"],
        "user_id": expert.user.pk,
        "token_id": expert.post("tokens/").json()["id"],
        "job_id": admin.export("labels")["id"],
        "invitation_id": admin.post("./invitations/").json()["id"],
        "upload_id": admin.post("./uploads/", staging, format="multipart").json()["id"],
        "proposal_id": admin.get("./proposals/").json()[0]["id"],
        "removed_id": admin.rows("removed/")[0]["id"],
        "label_id": admin.rows("labels/")[0]["id"],
        "number": version.number,
        "secret": "unknown",
        "token": "unknown",
    }


@pytest.fixture
def random(request):
    return Random(f"{SEED} {request.node.name}")


@pytest.fixture
def faults():
    return Faults()

import json

import pytest

from annotator.labeling.labels import audit_labels
from annotator.labeling.models import Pick
from annotator.projects.models import Project
from modeling.records import NIL, Label
from tests.app.sample import ENTITIES, documents, trained_on, work, work_all

STORM = {"name": "Typhoon Tip", "description": "A storm of 1979."}


def found(person, text):
    return [entity["id"] for entity in person.rows(f"entities/?q={text}")]


def settle(admin, **body):
    return admin.put(f"./proposals/{admin.get('./proposals/').json()[0]['id']}/", body)


def exported(admin):
    return [m["entity"] for d in admin.exported_labels() for m in d["mentions"] if "entity" in m]


@pytest.fixture
def storm(expert, with_pool):
    """The id of a proposed entity, which one answer names."""
    key = expert.post("./proposals/", STORM).json()["id"]
    expert.answer(expert.take(), kind="entity", entity=key)
    return key


def test_a_pending_proposal_is_its_proposers_alone_and_trains_as_not_in_the_kb(expert, colleague, storm):
    assert expert.post("./proposals/", STORM).json().items() >= {"id": storm, "proposed": True}.items()
    assert found(expert, "typhon tip")[0] == storm
    assert storm not in found(colleague, "typhoon tip")
    assert list(trained_on().values()) == [NIL]


def test_an_accepted_entity_becomes_a_candidate_and_the_curve_goes_on(admin, colleague, storm):
    work_all()
    before = admin.get("./curve/").json()["points"]
    assert settle(admin, state="accepted", description="A cyclone.").json()["entity"]["proposed"] is False
    work()

    assert found(colleague, "cyclone") == [storm]
    assert storm in [candidate["id"] for candidate in colleague.take()["candidates"]]
    assert list(trained_on().values()) == [Label((storm,))]
    assert admin.get("./curve/").json()["points"][:-1] == before != []
    assert settle(admin, state="rejected").status_code == 409


def test_labels_follow_a_merge_or_a_rejection(admin, storm):
    assert settle(admin, state="merged", merged_into=storm).status_code == 400
    settle(admin, state="merged", merged_into="007")
    assert (exported(admin), list(trained_on().values())) == (["007"], [Label(("007",))])
    settle(admin, state="rejected")
    assert exported(admin) == [None]


def test_a_proposal_outlives_a_new_knowledge_base(admin, storm):
    assert admin.upload("kb", ENTITIES)["state"] == "done"
    assert exported(admin) == [storm]


def test_an_entity_owed_to_an_audit_answer_does_not_flatter_the_score(admin, storm):
    Pick.objects.exclude(state="queued").update(audit=True)
    assert list(audit_labels(Project.objects.get()).values()) == [NIL]
    settle(admin, state="accepted")
    assert audit_labels(Project.objects.get()) == {}


def test_exported_labels_import_into_a_new_project_with_their_proposed_entities(admin, expert, storm):
    expert.answer(expert.take(), kind="nil", note="No such thing.")
    expert.answer(expert.take(), kind="entity", entities=["jet", storm], start=0)
    labels, entities = admin.exported_labels(), admin.get("./kb/download/").getvalue()
    assert json.loads(entities.splitlines()[-1]).items() >= {"id": storm, "proposed": True}.items()

    admin.project = admin.post("projects/", {"name": "Again", "budget": 1}).json()["id"]
    admin.upload("kb", entities)
    admin.upload("documents", [*labels, *documents(1, "new")])
    assert admin.exported_labels()[:-1] == labels
    assert admin.get("./kb/download/").getvalue() == entities
    assert [proposal["state"] for proposal in admin.get("./proposals/").json()] == ["pending"]
    assert admin.take()

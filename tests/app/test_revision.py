"""A revised knowledge base."""

import pytest

from annotator.corpus.services import all_documents
from annotator.kb.models import Proposal
from annotator.labeling import labels, series
from annotator.labeling.models import Answer
from annotator.projects.models import Project
from modeling.records import NIL, Candidate, Label
from tests.app.sample import ENTITIES, documents, trained_on, work, work_all

JET, SUB, PARIS = ENTITIES
PLANE = {"id": "plane", "name": "Typhoon", "merged_ids": ["jet"]}


def named():
    return sorted(label.entities for label in trained_on().values())


def scored_on():
    return [scored.label for scored in series.reserve_of(series.current(Project.objects.get()))]


def settle(admin, successor):
    response = admin.put(f"./removed/{admin.rows('removed/')[0]['id']}/", {"successor": successor})
    work()
    return response


@pytest.fixture
def labelled(admin, with_pool):
    """The jet has an answer, an uploaded label and a test label, and the submarine the last two."""
    admin.upload("documents", documents(2, "known", labelled=True))
    admin.upload("documents", documents(2, "test", labelled=True), role="test")
    assignment = admin.take()
    admin.answer(assignment, kind="entity", entity="jet")
    return assignment


def test_labels_survive_a_rename(admin, labelled):
    assert admin.upload("kb", [JET | {"name": "Eurofighter"}, SUB])["result"]["withheld_labels"] == 0
    assert named() == [("jet",), ("jet",), ("sub",)]
    assert admin.rows("labels/")[0]["label"]["entities"][0]["name"] == "Eurofighter"


def test_every_kind_of_label_follows_a_merged_id_and_no_answer_is_rewritten(admin, labelled):
    assert admin.upload("kb", [PLANE, SUB])["result"]["followed_labels"] == 3

    assert named() == [("plane",), ("plane",), ("sub",)]
    assert scored_on() == [Label(("plane",)), Label(("sub",))]
    assert {m.get("entity") for d in admin.exported_labels() for m in d["mentions"]} == {"plane", "sub", None}
    assert list(Answer.objects.values_list("entities", flat=True)) == [["jet"]]
    [mention] = admin.rows("labels/")
    assert mention["events"][0]["entities"][0]["name"] == "Eurofighter Typhoon"
    assert admin.rows("removed/") == []


def test_merges_are_followed_through_revisions_that_forget_them(admin, labelled):
    admin.upload("kb", [PLANE, SUB])
    admin.upload("kb", [{"id": "craft", "name": "Typhoon", "merged_ids": ["plane"]}, SUB])
    admin.upload("documents", documents(1, "late", labelled=True))
    assert named() == [("craft",)] * 3 + [("sub",)]


def test_new_documents_may_use_the_former_ids_that_the_file_names(admin):
    admin.upload("kb", [PLANE])
    assert (
        "Former ids that were followed"
        in admin.upload("documents", documents(1, labelled=True))["result"]["notes"][0]
    )
    assert named() == [("plane",)]


def test_labels_on_a_removed_entity_are_listed_and_used_for_nothing(admin, labelled):
    result = admin.upload("kb", [SUB, PARIS])["result"]
    assert (result["withheld_labels"], result["removed_entities"], admin.status()["removed"]) == (3, 1, 1)

    [removed] = admin.rows("removed/")
    assert (removed["entity"], removed["name"], removed["fate"]) == ("jet", "Eurofighter Typhoon", "removed")
    assert {label["document"] for label in removed["labels"]} == {"known0", "test0", labelled["document"]}
    assert removed["passages"][0]["mention"] == "Typhoon"
    assert named() == [("sub",)]
    assert scored_on() == [Label(("sub",))]
    assert [m["entity"] for d in admin.exported_labels() for m in d["mentions"] if "entity" in m] == [
        "sub"
    ] * 2


def test_settling_gives_all_its_labels_a_meaning_and_can_be_changed(admin, labelled):
    admin.upload("kb", [SUB, PARIS])
    assert [settle(admin, wrong).status_code for wrong in ("jet", "unknown")] == [400, 400]

    settle(admin, None)
    assert (named(), scored_on()[0], admin.status()["removed"]) == ([(), (), ("sub",)], NIL, 0)
    settle(admin, "007")
    admin.upload("kb", [SUB, PARIS])
    assert (named(), scored_on()[0]) == ([("007",), ("007",), ("sub",)], Label(("007",)))
    assert admin.status()["spent"] == 1

    admin.upload("kb", [SUB])
    assert (named(), admin.status()["removed"]) == ([("sub",)], 1)


def test_the_old_knowledge_base_brings_the_labels_back(admin, labelled):
    admin.upload("kb", [PARIS])
    assert named() == []
    admin.upload("kb", ENTITIES)
    assert (named(), admin.rows("removed/")) == ([("jet",), ("jet",), ("sub",)], [])


def test_a_decision_settles_one_label(admin, with_pool):
    admin.answer(admin.take(), kind="entity", entities=["jet", "007"])
    admin.upload("kb", [JET, SUB])
    assert named() == []
    admin.put(f"./labels/{admin.rows('labels/')[0]['id']}/decision/", {"kind": "entity", "entity": "jet"})
    assert (named(), admin.status()["removed"]) == ([("jet",)], 0)


def test_an_audit_answer_on_a_removed_entity_is_not_scored_until_settled(admin, with_kb):
    admin.patch("./", {"audit_share": 0.5})
    admin.upload("documents", documents(50))
    for _ in range(6):
        admin.answer(admin.take(), kind="entity", entity="007")
    admin.upload("kb", [JET, SUB])
    project = Project.objects.get()
    before = labels.audit_stamp(project)
    assert labels.audit_labels(project) == {}

    settle(admin, "jet")
    project.refresh_from_db()
    assert set(labels.audit_labels(project).values()) == {Label(("jet",))}
    assert labels.audit_stamp(project) != before


def test_a_label_that_comes_back_is_not_trained_on_once_audit_has_its_mention(admin, with_kb):
    admin.patch("./", {"audit_share": 0.5})
    admin.upload("documents", documents(50, labelled=True))
    admin.upload("kb", [PARIS])
    for _ in range(6):
        admin.answer(admin.take(), kind="nil")
    admin.upload("kb", ENTITIES)

    audited = labels.audit_labels(Project.objects.get())
    assert audited
    assert audited.keys().isdisjoint(trained_on())


def test_a_mention_on_screen_during_the_revision_can_still_be_answered(admin, with_pool):
    assignment = admin.take()
    admin.upload("kb", [PLANE, PARIS])
    assert [candidate["id"] for candidate in admin.take()["candidates"]] == ["plane"]
    assert "has been removed" in admin.answer(assignment, kind="entity", entity="sub").json()["detail"]
    admin.answer(assignment, kind="entity", entity="jet")
    assert named() == [("plane",)]


def test_given_candidates_are_merged_or_dropped_and_the_linker_still_trains(admin, with_kb):
    def offering(id, **priors):
        candidates = [{"id": key, "prior": prior} for key, prior in priors.items()]
        mention = {"start": 0, "end": 7, "entity": next(iter(priors)), "candidates": candidates}
        return {"id": id, "text": "Typhoon", "mentions": [mention]}

    admin.upload(
        "documents", [offering("a", jet=0.5, sub=0.25, **{"007": 0.25}), offering("b", **{"007": 1})]
    )
    admin.upload("kb", [PLANE | {"merged_ids": ["jet", "sub"]}])

    candidates = [document.mentions[0].candidates for document in all_documents(Project.objects.get())]
    assert candidates == [(Candidate("plane", 0.75),), None]
    work_all()
    assert admin.get("./curve/").json()["points"][-1]["labels"] == 1


def test_proposals_survive_and_follow_the_file(admin, with_pool):
    def proposed(name, **settlement):
        key = admin.post("./proposals/", {"name": name}).json()["id"]
        admin.answer(admin.take(), kind="entity", entity=key)
        assert admin.put(f"./proposals/{Proposal.objects.get(key=key).pk}/", settlement).status_code == 200
        return key

    kept, adopted = proposed("Storm", state="accepted"), proposed("Cyclone", state="accepted")
    proposed("Fighter", state="merged", merged_into="jet")
    proposed("Boat", state="merged", merged_into="sub")
    admin.upload("kb", [PLANE, {"id": "cyclone", "name": "Cyclone", "merged_ids": [adopted]}])

    assert named() == [("cyclone",), ("plane",), (kept,)]
    assert [removed["entity"] for removed in admin.rows("removed/")] == ["sub"]
    settle(admin, kept)
    assert named().count((kept,)) == 2

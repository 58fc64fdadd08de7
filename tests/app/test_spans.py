import pytest

from annotator.labeling.models import Pick
from annotator.projects.models import Project
from modeling.records import Label, Span
from tests.app.sample import trained_on, work, work_all
from worker.workspace import open_workspace

TEXT = "👩‍🔬 saw\r\na Typhoon class boat in Paris"
PARIS = {"start": TEXT.index("Paris"), "end": len(TEXT)}


@pytest.fixture
def assignment(admin, expert, with_kb):
    mention = {"start": 11, "end": 18, "text": "Typhoon"}
    admin.upload("documents", [{"id": "a", "text": TEXT, "mentions": [mention]}])
    return expert.take()


def add(person, assignment, span):
    return person.post(f"assignments/{assignment['id']}/mentions/", span)


def test_corrected_and_added_mentions_are_trained_on_and_exported(admin, expert, assignment):
    work_all()
    added = add(expert, assignment, PARIS).json()["assignment"]
    assert added == add(expert, assignment, PARIS).json()["assignment"]
    assert added["candidates"][0]["id"] == "007"
    expert.answer(added, kind="entity", entity="007")
    assert expert.answer(expert.take(), kind="entity", entity="sub", end=24).json()["spent"] == 2
    work()

    workspace = open_workspace(Project.objects.get())
    learnt = workspace.linker(Project.objects.get().versions.latest("number")).model.labelled_strings
    assert learnt == {"typhoon class", "paris"}
    (document,) = admin.exported_labels()
    assert [(TEXT[m["start"] : m["end"]], m["entity"]) for m in document["mentions"]] == [
        ("Typhoon class", "sub"),
        ("Paris", "007"),
    ]
    assert admin.upload("documents", [document | {"id": "again"}])["state"] == "done"


@pytest.mark.parametrize("span", [(11, 18), (7, 9), (5, 5), (0, 99), (0, 10**30)])
def test_a_span_that_an_export_could_not_hold_is_refused(expert, assignment, span):
    assert add(expert, assignment, {"start": span[0], "end": span[1]}).status_code == 400


def test_an_added_mention_needs_budget_and_may_borrow_the_unit_on_screen(admin, expert, assignment):
    admin.patch("./", {"budget": 1})
    assert expert.answer(add(expert, assignment, PARIS).json()["assignment"], kind="nil").json()["counted"]
    assert add(expert, assignment, {"start": 0, "end": 3}).status_code == 409
    assert expert.offer()["state"] == "finished"


def test_a_mention_added_beside_an_audit_mention_is_never_trained_on(admin, expert, with_pool):
    admin.patch("./", {"audit_share": 0.4})
    work()
    asked = expert.label(6)
    audited = set(Pick.objects.filter(audit=True).values_list("document__key", flat=True))
    audit, ordinary = (
        next(a for a in asked if (a["document"] in audited) == wanted) for wanted in (True, False)
    )
    before = trained_on()
    for beside in audit, ordinary:
        expert.answer(
            add(expert, beside, {"start": 0, "end": 3}).json()["assignment"], kind="entity", entity="007"
        )
    assert trained_on() == before | {Span(ordinary["document"], 0, 3): Label(("007",))}

import pytest

from annotator.labeling.agreement import alpha
from annotator.labeling.review import mark_suspects
from annotator.projects.models import Project
from modeling.records import NIL, Label, Span
from tests.app.sample import documents, trained_on


def span_of(assignment):
    return Span(assignment["document"], assignment["start"], assignment["end"])


def causes(admin):
    return {row["document"]: [review["cause"] for review in row["reviews"]] for row in admin.rows("reviews/")}


def decide(admin, row, **body):
    return admin.put(f"./labels/{row['id']}/decision/", body)


@pytest.fixture
def disputed(admin, expert, colleague, with_pool):
    admin.patch("./", {"second_opinion_share": 1})
    first = expert.take()
    expert.answer(first, kind="entity", entity="jet")
    second = colleague.take()
    colleague.answer(second, kind="entity", entity="sub")
    return first, second


def test_a_second_opinion_is_blind_and_costs_budget(admin, expert, colleague, disputed):
    first, second = disputed
    assert second == first | {"id": second["id"]}
    assert admin.status()["spent"] == 2
    assert [row["entities"][0]["id"] for row in colleague.rows("answers/")] == ["sub"]
    assert first["document"] not in (expert.take()["document"], admin.take()["document"])


def test_a_share_of_the_mentions_gets_a_second_opinion_even_if_chosen_afterwards(
    admin, expert, colleague, with_pool
):
    admin.patch("./", {"budget": 100})
    asked = {assignment["document"] for assignment in expert.label(20)}
    admin.patch("./", {"second_opinion_share": 0.5})
    again = asked & {assignment["document"] for assignment in colleague.label(20)}
    assert 5 <= len(again) <= 15
    assert (
        admin.get("./agreement/").json().items()
        >= {"n": len(again), "agreed": len(again), "alpha": 1}.items()
    )


def test_the_first_opinion_holds_until_a_decision_becomes_the_label(admin, disputed):
    span = span_of(disputed[0])
    assert causes(admin) == {span.document: ["disagreement"]}
    assert trained_on() == {span: Label(("jet",))}

    settled = decide(admin, admin.rows("reviews/")[0], kind="nil").json()
    assert [(event["by"], event["stage"]) for event in settled["events"]] == [
        ("expert", "first"),
        ("colleague", "second"),
        ("admin", "decision"),
    ]
    assert (causes(admin), trained_on(), admin.status()["spent"]) == ({}, {span: NIL}, 2)
    assert (
        next(d for d in admin.exported_labels() if d["id"] == span.document)["mentions"][0]["entity"] is None
    )
    assert admin.get("./agreement/").json().items() >= {"n": 1, "agreed": 0}.items()


def test_a_disagreement_ends_with_a_correction_and_returns_with_one_after_a_decision(
    admin, colleague, disputed
):
    colleague.answer(disputed[1], kind="entity", entity="jet")
    assert causes(admin) == {}
    decide(admin, admin.rows("labels/")[0], kind="entity", entity="jet")
    colleague.answer(disputed[1], kind="nil")
    assert list(causes(admin).values()) == [["disagreement"]]
    assert list(trained_on().values()) == [Label(("jet",))]


def test_a_flagged_skip_reaches_the_admin_whose_decision_spares_other_experts(
    admin, expert, colleague, with_pool
):
    doubtful = expert.take()
    expert.answer(doubtful, kind="skip", flagged=True, note="Which one?")
    (row,) = admin.rows("reviews/")
    assert (row["label"], row["events"][0]["note"], admin.status()["reviews"]) == (None, "Which one?", 1)
    assert decide(admin, row, kind="entity", entity="unknown").status_code == 400
    decide(admin, row, kind="entity", entity="sub")
    assert colleague.take()["document"] != doubtful["document"]
    assert trained_on() == {span_of(doubtful): Label(("sub",))}


def test_suspects_replace_earlier_ones_and_a_settled_one_stays_settled(admin, expert, with_pool):
    admin.upload("documents", documents(2, "old", labelled=True))
    moved = expert.take()
    expert.answer(moved, kind="nil", start=0)
    project, imported = Project.objects.get(), Span("old0", 4, 11)

    mark_suspects(project, {Span("old1", 4, 11): "Odd."})
    mark_suspects(project, {imported: "Odd.", Span(moved["document"], 0, 11): "Odd."})
    assert causes(admin) == {moved["document"]: ["suspect"], "old0": ["suspect"]}

    row = admin.rows("reviews/")[1]
    assert (row["label"]["entities"][0]["id"], row["reviews"][0]["reason"]) == ("jet", "Odd.")
    decide(admin, row, kind="entity", entity="sub")
    mark_suspects(project, {imported: "Still odd."})
    assert (causes(admin), trained_on()[imported]) == ({}, Label(("sub",)))


def test_the_history_has_every_change_and_the_reason_which_no_expert_sees(
    admin, expert, colleague, with_pool
):
    (assignment,) = expert.label(1)
    colleague.label(1)
    expert.answer(assignment, kind="nil")
    (row,) = admin.rows("labels/?expert=expert")
    assert [(event["kind"], event["latest"]) for event in row["events"]] == [("entity", False), ("nil", True)]
    assert admin.rows("labels/")[0] == row == admin.rows(f"labels/?document={assignment['document']}")[0]

    paths = [
        "./",
        "./answers/",
        "./achievement/",
        f"assignments/{assignment['id']}/",
        f"assignments/{assignment['id']}/document/",
    ]
    seen = "".join(expert.get(path).text for path in paths) + expert.post("./next/").text
    assert row["reason"] and row["reason"] not in seen and "audit" not in seen


def test_alpha_is_that_of_krippendorffs_worked_example():
    """From "Computing Krippendorff's Alpha-Reliability" (2011): four observers, with missing values."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11"]
    assert alpha(units) == pytest.approx(0.743, abs=5e-4)
    assert alpha(["aa", "aa"]) is None

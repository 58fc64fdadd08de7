import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from annotator.labeling.labels import training_labels
from annotator.labeling.models import Answer, Assignment
from annotator.projects.models import Project
from modeling.records import NIL, Label, Span
from tests.app.sample import documents, work, work_all
from worker import training


def labels():
    return training_labels(Project.objects.get())


def walk_away():
    Assignment.objects.update(expires_at=timezone.now())


@pytest.mark.django_db(transaction=True)
def test_of_two_experts_asking_at_once_one_gets_the_last_unit(admin, expert, colleague, with_pool):
    together = threading.Barrier(2)

    def ask(person):
        together.wait()
        try:
            return person.offer()
        finally:
            connection.close()

    for budget in range(1, 6):
        admin.patch("./", {"budget": budget})
        with ThreadPoolExecutor(2) as pool:
            offers = list(pool.map(ask, [expert, colleague]))
        assert sorted(offer["state"] for offer in offers) == ["ready", "waiting"]
        for person, offer in zip([expert, colleague], offers, strict=True):
            if offer["assignment"]:
                assert person.answer(offer["assignment"]).json()["spent"] == budget
    assert expert.offer()["state"] == "finished"


def test_repeating_an_answer_is_harmless_and_correcting_it_is_free(expert, with_pool):
    assignment = expert.take()
    assert expert.take() == assignment
    expert.answer(assignment)
    assert expert.answer(assignment).json()["spent"] == 1
    assert Answer.objects.count() == 1

    assert expert.answer(assignment, kind="nil").json()["spent"] == 1
    assert Answer.objects.count() == 2
    assert list(labels().values()) == [NIL]


def test_a_held_mention_is_waited_for_and_then_passed_on(admin, expert, colleague, with_kb):
    admin.upload("documents", documents(1))
    held = expert.take()
    assert colleague.offer()["state"] == "waiting"
    walk_away()
    passed_on = colleague.take()
    assert passed_on["document"] == held["document"]
    colleague.answer(passed_on)
    assert expert.offer()["state"] == "finished"


def test_an_expert_who_comes_back_finds_the_same_assignment(expert, with_pool):
    held = expert.take()
    walk_away()
    assert expert.take() == held


def test_a_late_answer_is_kept_and_counts_from_the_next_top_up(admin, expert, colleague, with_pool):
    admin.patch("./", {"budget": 2})
    late = expert.take()
    walk_away()
    colleague.answer(colleague.take(), kind="skip")
    colleague.label(2)

    assert expert.answer(late).json().items() >= {"counted": False, "spent": 2}.items()
    assert len(labels()) == 2
    assert admin.patch("./", {"budget": 3}).json()["spent"] == 3
    assert len(labels()) == 3


def test_the_budget_cannot_be_lowered_into_overspending(admin, expert, with_pool):
    expert.label(1)
    held = expert.take()
    assert admin.patch("./", {"budget": 0}).status_code == 400
    admin.patch("./", {"budget": 1})
    assert expert.answer(held).json().items() >= {"counted": False, "spent": 1}.items()


def test_a_skip_is_free_and_goes_to_another_expert(expert, colleague, with_pool):
    skipped = expert.take()
    assert expert.answer(skipped, kind="skip").json()["spent"] == 0
    assert expert.take()["document"] != skipped["document"]
    assert colleague.take()["document"] == skipped["document"]


def test_undo_walks_back_through_the_answers_at_no_cost(expert, with_pool):
    assert expert.post("./undo/").status_code == 409
    first, second = expert.label(2)
    third = expert.take()

    assert expert.post("./undo/").json()["assignment"] == second
    assert expert.post("./undo/").json()["assignment"] == first
    assert labels() == {}
    assert expert.label(3) == [first, second, third]
    assert expert.offer()["spent"] == 3


def test_an_undone_answer_can_still_be_given_after_a_break_with_the_budget_spent(admin, expert, with_pool):
    admin.patch("./", {"budget": 1})
    (assignment,) = expert.label(1)
    expert.post("./undo/")
    walk_away()
    assert expert.take() == assignment


def test_a_skip_can_be_undone_with_the_last_unit(admin, expert, with_pool):
    admin.patch("./", {"budget": 1})
    skipped = expert.take()
    expert.answer(skipped, kind="skip")
    expert.take()
    assert expert.post("./undo/").json()["assignment"] == skipped
    assert expert.answer(skipped).json()["counted"]


def test_a_corrected_span_is_the_span_of_the_label(expert, with_pool):
    assignment = expert.take()
    expert.answer(assignment, kind="entity", entities=["jet", "sub"], start=0)
    assert labels() == {Span(assignment["document"], 0, 11): Label(("jet", "sub"))}


@pytest.mark.parametrize(
    "body",
    [
        {"kind": "entity"},
        {"kind": "entity", "entity": "unknown"},
        {"kind": "entity", "entity": "jet\0"},
        {"kind": "nil", "entity": "jet"},
        {"kind": "nil", "end": 10**30},
        {"kind": "nil", "start": 11},
        {"kind": "undo"},
    ],
)
def test_a_bad_answer_is_refused_and_costs_nothing(expert, with_pool, body):
    assert expert.answer(expert.take(), **body).status_code == 400
    assert not Answer.objects.exists()


def test_a_span_cannot_be_moved_onto_another_mention(admin, with_kb):
    mentions = [{"start": 0, "end": 5}, {"start": 0, "end": 7}]
    admin.upload("documents", [{"id": "nested", "text": "Paris 2", "mentions": mentions}])
    assignment = admin.take()
    assert (
        "another mention" in admin.answer(assignment, kind="nil", end=12 - assignment["end"]).json()["detail"]
    )


def test_a_mention_with_no_candidate_is_still_offered(admin, with_kb):
    admin.upload("documents", [{"id": "a", "text": "Zzyzx", "mentions": [{"start": 0, "end": 5}]}])
    assert admin.take()["passage"]["mention"] == "Zzyzx"


def test_a_team_does_not_wait_for_a_long_retrain(admin, expert, colleague, with_kb, monkeypatch):
    """At three seconds a mention, each expert answers 20 in a minute."""
    team, offered = (admin, expert, colleague), []

    def train_for_a_minute(*arguments):
        monkeypatch.undo()
        for member in team * 20:
            offered.append(offer := member.offer())
            if offer["assignment"]:
                member.answer(offer["assignment"])
        return training.train(*arguments)

    admin.patch("./", {"budget": 100, "retrain_every": 3})
    admin.upload("documents", documents(100))
    work_all()
    monkeypatch.setattr(training, "train", train_for_a_minute)
    for member in team:
        member.label(1)
    assert [offer["state"] for offer in offered] == ["ready"] * 60
    assert admin.get("./curve/").json()["points"][-1]["labels"] == 63


def test_with_no_worker_the_queue_lasts_and_a_worker_then_catches_up(admin, with_pool):
    admin.patch("./", {"budget": 100})
    asked = []
    while assignment := admin.take():
        asked.append(assignment)
        admin.answer(assignment)
    assert admin.offer()["state"] == "preparing"
    assert "quick" in admin.status()["stalled_queues"]

    work()
    asked += admin.label(50 - len(asked))
    assert len({assignment["document"] for assignment in asked}) == 50
    assert admin.offer()["state"] == "finished"

"""Random sequences of all that touches assignments and the budget, checked against what experts were told."""

from collections import defaultdict

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from annotator.labeling import picks, review
from annotator.labeling.models import Assignment, Pick, Review
from annotator.projects.models import Project
from tests.app.sample import documents

PEOPLE = st.integers(0, 2)
COSTLY = [{"kind": "entity", "entity": "jet"}, {"kind": "nil"}, {"kind": "not_a_mention", "flagged": True}]
BODIES = st.sampled_from([*COSTLY, {"kind": "skip"}])


class Team(RuleBasedStateMachine):
    def __init__(self, people):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.people, self.admin = people, people[0]
        self.owners = {}
        self.acknowledged = defaultdict(list)
        self.counted = set()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def received(self, person, offer):
        if assignment := offer["assignment"]:
            assert self.owners.setdefault(assignment["id"], person) is person

    @initialize(more=st.none() | st.integers(0, 1), share=st.sampled_from([0, 1]))
    def begin_with_everyone_holding_a_mention(self, more, share):
        self.ask_for_second_opinions(share)
        for who in range(len(self.people)):
            self.ask(who)
        self.set_own_budget(2, more)

    @rule(who=PEOPLE)
    def ask(self, who):
        live = Assignment.objects.filter(state="open", expires_at__gt=timezone.now())
        before = set(live.values_list("id", flat=True))
        offer = self.people[who].offer()
        self.received(self.people[who], offer)
        if not offer["assignment"]:
            return
        given = Assignment.objects.get(pk=offer["assignment"]["id"])
        if given.pk in before or given.charged:
            return
        others = given.pick.assignments.exclude(pk=given.pk)
        assert not others.filter(state="open").exists()
        assert others.filter(state="answered").count() == given.second_opinion < given.pick.opinions
        assert offer["spent"] + live.filter(charged=False).count() <= offer["budget"]

    @rule(back=st.integers(0, 3), body=BODIES, onward=st.booleans())
    def answer(self, back, body, onward):
        """To the latest assignment or an earlier one, as from a second tab."""
        key, person = list(self.owners.items())[-1 - back % len(self.owners)]
        receipt = person.put(f"assignments/{key}/answer/?next={onward}", body).json()
        if self.acknowledged[key][-1:] != [body["kind"]]:
            self.acknowledged[key].append(body["kind"])
        if receipt["counted"]:
            self.counted.add(key)
        if onward:
            self.received(person, receipt["next"])

    @rule(who=PEOPLE)
    def undo(self, who):
        response = self.people[who].post("./undo/")
        assert response.status_code in (200, 409)
        if response.status_code == 200:
            self.received(self.people[who], response.json())
            self.acknowledged[response.json()["assignment"]["id"]].append("undo")

    @rule(who=PEOPLE)
    def walk_away(self, who):
        Assignment.objects.filter(expert=self.people[who].user).update(expires_at=timezone.now())

    @rule(change=st.integers(-1, 3))
    def set_budget(self, change):
        wanted = Project.objects.get().spent + change
        assert self.admin.patch("./", {"budget": wanted}).status_code == (400 if change < 0 else 200)
        self.no_late_answer_waits_for_a_free_unit()

    @rule(who=PEOPLE, more=st.none() | st.integers(0, 2))
    def set_own_budget(self, who, more):
        user = self.people[who].user
        wanted = None if more is None else Assignment.objects.filter(expert=user, charged=True).count() + more
        assert self.admin.patch(f"./members/{user.pk}/", {"budget": wanted}).status_code == 200
        self.no_late_answer_waits_for_a_free_unit()

    @rule(share=st.sampled_from([0, 1]))
    def ask_for_second_opinions(self, share):
        assert self.admin.patch("./", {"second_opinion_share": share}).status_code == 200

    def no_late_answer_waits_for_a_free_unit(self):
        status = self.admin.status()
        limits = dict(Project.objects.get().memberships.values_list("user", "budget"))
        for late in Assignment.objects.filter(state="answered", charged=False):
            own = Assignment.objects.filter(expert=late.expert, charged=True).count()
            assert own == limits[late.expert_id] or status["spent"] + status["reserved"] >= status["budget"]

    @invariant()
    def every_answer_is_stored_once_and_charged_at_most_once(self):
        project, stored = Project.objects.get(), Assignment.objects.prefetch_related("history")
        for assignment in stored:
            history = sorted(assignment.history.all(), key=lambda answer: answer.pk)
            assert [answer.kind for answer in history] == self.acknowledged[assignment.pk]
            assert assignment.answer_id == (history[-1].pk if history else None)
            assert not assignment.charged or {answer.kind for answer in history} - {"skip", "undo"}
        charged = [assignment for assignment in stored if assignment.charged]
        assert self.counted <= {assignment.pk for assignment in charged}
        assert project.spent == len(charged) <= project.budget
        for user, limit in project.memberships.exclude(budget=None).values_list("user", "budget"):
            assert sum(assignment.expert_id == user for assignment in charged) <= limit

    @invariant()
    def picks_and_reviews_follow_from_the_assignments(self):
        reviews = set(Review.objects.values_list("pick", "cause"))
        for pick in Pick.objects.filter(assignments__isnull=False).select_related("project").distinct():
            before = pick.state, pick.awaits_second
            picks.update_state(pick)
            review.refresh(pick.project, pick)
            assert (pick.state, pick.awaits_second) == before
        assert set(Review.objects.values_list("pick", "cause")) == reviews


@pytest.mark.slow
def test_no_sequence_of_events_loses_an_answer_or_overspends(admin, expert, colleague, with_kb):
    admin.patch("./", {"budget": 3})
    admin.upload("documents", documents(5))
    limits = settings(
        max_examples=20,
        stateful_step_count=30,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Team([admin, expert, colleague]), settings=limits)

import pytest

from modeling.evaluation.audit import FEW_DOCUMENTS, audit_due, audit_rank, plan_audit
from modeling.records import labels_of, spans_of
from tests.modeling.sample import document

MANY = [document(f"d{number}", "[Paris] and [Zurich]") for number in range(2 * FEW_DOCUMENTS)]


def test_a_share_of_whole_documents_is_set_aside():
    plan = plan_audit(MANY, seed=0, share=0.25)
    assert len(set(plan.values())) == len(MANY) // 4
    assert set(plan) == {span for span in spans_of(MANY) if span.document in plan.values()}


def test_the_plan_follows_the_seed_and_not_the_order_of_documents():
    assert plan_audit(MANY, seed=0) == plan_audit(MANY[::-1], seed=0) != plan_audit(MANY, seed=1)


def test_one_long_document_is_divided_into_passages():
    book = document("book", "It rained in [Paris] all day. " * 1000)
    plan = plan_audit([book], seed=0)
    assert len(set(plan.values())) > 1
    assert 0.15 < len(plan) / len(book.spans) < 0.3


@pytest.mark.parametrize("count", [10, len(MANY)])
def test_nothing_beside_a_label_is_set_aside(count):
    labelled = [document(f"l{number}", "[Paris|paris] and [Zurich]") for number in range(50)]
    plan = plan_audit(MANY[:count] + labelled, seed=0, share=0.5)
    assert plan
    assert {span.document for span in plan}.isdisjoint(span.document for span in labels_of(labelled))


def test_something_is_always_left_to_train_on():
    assert plan_audit(MANY[:1], seed=0) == plan_audit([], seed=0) == plan_audit(MANY, seed=0, share=0) == {}
    assert len(plan_audit(MANY[:2], seed=0, share=1)) == 2


def test_the_reserve_is_shuffled_by_ranks_that_fit_a_database_integer():
    spans = spans_of(MANY)
    ranks = [audit_rank(span, 0) for span in spans]
    assert len(set(ranks)) == len(spans)
    assert 0 <= min(ranks) < max(ranks) < 2**63
    assert sorted(ranks) != ranks != [audit_rank(span, 1) for span in spans]


def queue(budget, share):
    audits = []
    for handed_out in range(budget):
        audits.append(
            audit_due(budget=budget, share=share, handed_out=handed_out, audits_handed_out=sum(audits))
        )
    return audits


@pytest.mark.parametrize("share", [0, 0.1, 0.2, 0.5, 0.8])
@pytest.mark.parametrize("budget", [1, 7, 50, 200])
def test_audit_takes_exactly_its_share_of_the_budget(budget, share):
    assert sum(queue(budget, share)) == round(share * budget)


def test_audit_mentions_come_early_but_mixed_with_the_others():
    audits = queue(200, 0.2)
    assert sum(audits[:100]) > 2 * sum(audits[100:])
    assert 0 < sum(audits[:6]) <= 3

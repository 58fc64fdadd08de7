import numpy as np
import pytest

from modeling.features.examples import Pairs
from modeling.ranking import Ranking
from modeling.records import labels_of
from modeling.refined.lessons import early_stopping_fold, from_pool
from modeling.refined.questions import Questions
from modeling.refined.schedule import FOLD, LABELS, MOST_STEPS, WARM_UP, schedule
from tests.refined.sample import POOL, TAUGHT


def taught(run, corpus, stage):
    """The right entities at each place that this stage teaches."""
    lessons, found = run.course.lessons, {}
    for chunk in (chunk for step in run.course.steps if step.stage == stage for chunk in step.batch):
        for row in chunk.rows:
            source, start, end = lessons.places[row]
            right = lessons.shortlists[row][lessons.targets[row, :-1] > 0]
            found[source.id, start, end] = {corpus.kb.entities[entity].id for entity in right}
    return found


def test_the_fold_is_taught_only_after_it_has_been_judged_on(finished, corpus):
    labels = labels_of(TAUGHT)
    fold = {(source.id, start, end) for source, start, end in finished.course.judge.questions.places}

    assert len(fold) == round(len(labels) / 5)
    assert set(taught(finished, corpus, LABELS)) == set(labels) - fold
    assert not fold & set(taught(finished, corpus, WARM_UP))
    assert fold <= set(taught(finished, corpus, FOLD))


def test_each_lesson_teaches_its_own_label_with_nil_and_several_entities(finished, corpus):
    lessons = taught(finished, corpus, LABELS) | taught(finished, corpus, FOLD)
    assert lessons == {span: set(label.entities) for span, label in labels_of(TAUGHT).items()}


def test_the_warm_up_takes_the_kb_and_the_pool(finished, corpus):
    lessons, pool = taught(finished, corpus, WARM_UP), {source.id for source in POOL}
    from_kb = {place[0]: right for place, right in lessons.items() if place[0] not in pool}

    assert lessons[POOL[1].spans[0]] == {"usa"}
    assert from_kb.keys() >= {"planet", "metal", "cat", "car"}
    assert all(right == {entity} for entity, right in from_kb.items())


def test_the_pools_unambiguous_mentions_take_turns_by_entity():
    entities, sureness = np.array([7, 7, 7, 7, 8, 9]), np.array([0.99, 0.99, 0.99, 0.99, 0.9, 0.5])
    pairs = Pairs(np.arange(7), entities, {})
    questions = Questions([None] * 6, pairs, np.zeros((6, 2)), np.zeros(6, int), width=1)
    lessons = from_pool(questions, Ranking(pairs, sureness, 1 - sureness), most=3, seed=0)
    assert sorted(lessons.shortlists[:, 0]) == [7, 7, 8]


def test_a_fold_keeps_documents_whole():
    groups = np.repeat(np.arange(20), 5).astype(str)
    held_out = early_stopping_fold(groups, seed=3)
    assert held_out.sum() == 20
    assert not set(groups[held_out]) & set(groups[~held_out])


@pytest.mark.parametrize(("labels", "held_out"), [(19, 0), (20, 4), (10_000, 500)])
def test_even_one_document_gives_a_fold_of_bounded_size(labels, held_out):
    assert early_stopping_fold(np.array(["only"] * labels), seed=0).sum() == held_out


def test_very_many_labels_get_fewer_epochs(finished):
    preset, chunk = finished.reader.preset, finished.course.steps[0].batch[0]
    assert len(schedule([], [chunk] * preset.batch * MOST_STEPS, [], preset, seed=0)) == MOST_STEPS

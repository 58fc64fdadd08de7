from dataclasses import replace

import pytest

from modeling import corpus as corpus_module
from modeling.corpus import Corpus
from modeling.learning import select, train
from modeling.records import Label
from modeling.settings import STRATEGIES, Settings
from tests.modeling.sample import corpus_of, document


def test_labels_in_the_documents_reach_neither_picks_nor_predictions(
    demo, demo_documents, demo_labels, embeddings
):
    wrong = Label((demo.kb.entities[0].id,))
    scrambled = [
        replace(document, mentions=tuple(replace(mention, label=wrong) for mention in document.mentions))
        for document in demo_documents
    ]
    pool, labels = list(demo_labels), dict(list(demo_labels.items())[:10])

    def results(documents):
        corpus = Corpus(demo.kb, documents, embeddings)
        picks = [select(corpus, pool, 5, Settings(strategy=name), labels=labels) for name in STRATEGIES]
        return picks, train(corpus, labels, Settings()).predict(corpus, pool), corpus.prior_choices(pool)

    assert results(scrambled) == results(demo_documents)


def test_predictions_do_not_depend_on_the_order_or_batches_in_which_documents_were_read(
    demo, demo_documents, demo_labels, embeddings, monkeypatch
):
    spans = list(demo_labels)[:30]
    linker = train(demo, {span: demo_labels[span] for span in spans[:10]}, Settings())
    expected = linker.predict(demo, spans)
    monkeypatch.setattr(corpus_module, "MENTIONS_PER_BATCH", 7)
    piecemeal = Corpus(demo.kb, demo_documents, embeddings)
    piecemeal.prepare(spans[:15:-1])

    found = linker.predict(piecemeal, spans)

    assert [p.entity for p in found] == [p.entity for p in expected]
    assert [p.confidence for p in found] == pytest.approx([p.confidence for p in expected], abs=1e-4)


def test_a_revised_document_is_read_again_and_the_others_are_kept():
    first, second = document("a", "To [Paris] and Zurich."), document("b", "The [WHO] met.")
    revised = document("a", "To Paris and [Zurich].")
    corpus = corpus_of([first, second])
    corpus.prepare(first.spans + second.spans)

    corpus.revise([revised])

    assert list(corpus.examples(revised.spans + second.spans).views.string) == ["zurich", "who"]
    assert corpus.prior_choices(revised.spans) == ["zurich"]

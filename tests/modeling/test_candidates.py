import pytest

from modeling.candidates.full_forms import full_forms
from modeling.learning import train
from modeling.records import Candidate, Entity, Label, labels_of, spans_of
from modeling.settings import Settings
from tests.modeling.sample import ENTITIES, candidate_ids, corpus_of, document

# More entities than any list of candidates holds, so that being listed means being found.
CROWD = [Entity(f"part{number}", f"Part {number:03}") for number in range(150)]


@pytest.fixture(scope="module")
def predict(embeddings):
    def predict(*documents, warm=False, entities=ENTITIES + CROWD, **options):
        """For the last mention, with the labels of all of them."""
        corpus = corpus_of(documents, embeddings if warm else None, entities, **options)
        return train(corpus, labels_of(documents), Settings()).predict(corpus, spans_of(documents)[-1:])[0]

    return predict


@pytest.mark.parametrize(
    ("marked", "entity"),
    [
        ("[PARIS]", "paris"),
        ("[zurich]", "zurich"),
        ("[Zu\u0308rich]", "zurich"),
        ("[interleukin 6]", "il6"),
        ("[IL6]", "il6"),
        ("[physicians]", "doctor"),
        ("[Physican]", "doctor"),
        ("[U.S.]", "usa"),
        ("[WHO]", "who"),
        ("[cytokine]", "il6"),
        ("Tumour necrosis factor (TuNeF) rose. Then [TuNeF] fell.", "tnf"),
    ],
)
def test_spelling_does_not_hide_an_entity_even_before_encoding(predict, marked, entity):
    assert candidate_ids(predict(document("d", marked)))[0] == entity


def test_a_synonym_is_found_only_once_the_kb_is_encoded(predict):
    synonym = document("d", "Ask a [doctor].")
    assert "doctor" not in candidate_ids(predict(synonym))
    assert candidate_ids(predict(synonym, warm=True))[0] == "doctor"


def test_given_candidates_are_kept_and_ranked_by_their_priors(predict):
    for likelier, other in ("part1", "part2"), ("part2", "part1"):
        given = (Candidate(other, 0.05), Candidate(likelier, 0.95))
        assert candidate_ids(predict(document("d", "[Paris]", given), warm=True)) == [likelier, other]


@pytest.mark.parametrize(
    ("priors", "shares"),
    [
        ((0.2, 0.5), [0.2, 0.5]),
        ((30, 10), [0.75, 0.25]),
        ((0.6, None), [0.6, 0.4]),
        ((None, None), [0.5, 0.5]),
    ],
)
def test_priors_may_be_shares_counts_or_missing(priors, shares):
    given = document("d", "[Paris]", tuple(map(Candidate, ["cat", "car"], priors)))
    assert corpus_of([given]).examples(given.spans).pairs.features["prior"] == pytest.approx(shares)


def test_no_given_candidate_is_dropped_however_many_there_are():
    given = document("d", "[Part 001]", tuple(Candidate(entity.id) for entity in CROWD))
    corpus = corpus_of([given], entities=CROWD)
    ((_, ranking),) = train(corpus, {}, Settings()).rankings(corpus, given.spans)
    assert ranking.pairs.entities.tolist() == list(range(len(CROWD)))


def test_retrieval_joins_given_candidates_only_when_asked_for(predict):
    given = document("d", "[Paris]", (Candidate("cat", 1.0),))
    assert candidate_ids(predict(given)) == ["cat"]
    assert {"cat", "paris"} <= set(candidate_ids(predict(given, retrieve=True)))


def test_given_candidates_are_joined_by_what_their_string_was_labelled_and_no_more(predict):
    labelled = document("old", "A doctor in [Lutetia|paris] measured [IL-6|il6].")
    prediction = predict(labelled, document("new", "Back in [Lutetia].", (Candidate("cat", 1.0),)), warm=True)
    assert set(candidate_ids(prediction)) == {"cat", "paris"}


@pytest.mark.parametrize("warm", [False, True])
def test_a_label_makes_a_candidate_of_an_entity_that_retrieval_misses(predict, warm):
    new = document("new", "They sold the [Zorblat].")
    labelled = [document(f"old{number}", "The [Zorblat|tnf] is here.") for number in range(3)]
    assert predict(new, warm=warm).entity != "tnf"
    assert candidate_ids(predict(*labelled, new, warm=warm))[0] == "tnf"


@pytest.mark.parametrize("warm", [False, True])
def test_ids_and_names_alone_give_a_working_linker(predict, warm):
    entities = [Entity(entity.id, entity.name) for entity in ENTITIES]
    assert (
        predict(document("d", "[Zurich|zurich] and [Paris]"), warm=warm, entities=entities).entity == "paris"
    )


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("name", ["Paris", "The", "+"])
def test_one_entity_is_a_knowledge_base(predict, name, warm):
    documents = document("old", f"In [{name}|only]."), document("new", f"To [{name}].")
    assert predict(*documents, warm=warm, entities=[Entity("only", name)]).entity == "only"


def test_a_code_that_is_an_id_finds_its_entity(predict):
    entities = [*ENTITIES, *CROWD, Entity("E11.9", "Type 2 diabetes"), Entity("E10.9", "Type 1 diabetes")]
    prediction = predict(document("d", "Discharged with [E10.9]."), entities=entities)
    assert prediction.candidates[0].id == "E10.9"


def test_a_short_name_takes_the_only_longer_one_that_it_ends():
    assert full_forms(document("d", "[Ada Byron] wrote. [Byron] left.")) == ["Ada Byron", "Ada Byron"]
    assert full_forms(document("d", "[Ada Byron], [Lord Byron] and [Byron]"))[-1] == "Byron"
    assert full_forms(document("d", "[University of Paris] is in [Paris]"))[-1] == "Paris"


def test_the_priors_choice_is_by_prior_then_similarity_then_popularity():
    documents = [
        document("prior", "[Paris]", (Candidate("paris", 0.1), Candidate("cat", 0.9))),
        document("similarity", "[Paris]", (Candidate("car"), Candidate("paris"))),
        document("popularity", "[Jaguar]"),
        document("nothing", "[Paris]", ()),
    ]
    assert corpus_of(documents).prior_choices(spans_of(documents)) == ["cat", "paris", "car", None]


def test_the_order_of_a_shortlist_does_not_depend_on_the_labels(demo, demo_labels):
    right = dict(list(demo_labels.items())[:18])
    spans = list(right)
    wrong = {span: Label((demo.kb.entities[number].id,)) for number, span in enumerate(spans)}
    linkers = [train(demo, labels, Settings()) for labels in ({}, right, wrong)]
    untrained, *trained = (linker.shortlists(demo, spans, size=9) for linker in linkers)

    for linker, shortlists in zip(linkers[1:], trained, strict=True):
        for before, after, prediction in zip(untrained, shortlists, linker.predict(demo, spans), strict=True):
            assert len(set(after)) == len(after) <= 9
            assert prediction.candidates[0].id in after
            assert [entity for entity in after if entity in before] == [e for e in before if e in after]

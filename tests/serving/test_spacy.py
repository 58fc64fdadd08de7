import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

from tightlink.spacy import NIL

TEXT = "From Zurich to Tbilisi and Paris."


def pipeline(bundle, *, ruler=True, **config):
    nlp = spacy.blank("en")
    if ruler:
        patterns = [{"label": "GPE", "pattern": name, "id": name} for name in ("Zurich", "Tbilisi")]
        nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("tightlink", config={"bundle": str(bundle), **config})
    return nlp


def links(doc):
    return [(ent.text, ent.label_, ent.kb_id_) for ent in doc.ents]


@pytest.fixture(scope="module")
def nlp(served_bundle):
    return pipeline(served_bundle)


def test_the_pipelines_entities_get_ids_and_keep_what_they_had(nlp):
    [doc] = DocBin(store_user_data=True, docs=[nlp(TEXT)]).get_docs(nlp.vocab)
    assert links(doc) == [("Zurich", "GPE", "zurich"), ("Tbilisi", "GPE", NIL)]
    assert 0.5 < doc.ents[0]._.link_confidence <= 1
    assert nlp(TEXT).ents[0].id_ == "Zurich"


def test_pipe_keeps_the_order_across_batches(nlp):
    texts = ["Zurich", "", "Only Paris", TEXT, "Tbilisi"]
    assert [links(doc) for doc in nlp.pipe(texts, batch_size=2)] == [links(nlp(text)) for text in texts]
    assert links(nlp("Only Paris")) == []


def test_with_no_recogniser_the_bundle_finds_the_entities(served_bundle):
    nlp = pipeline(served_bundle, ruler=False)
    assert links(nlp(TEXT)) == [("Zurich", "ENTITY", "zurich"), ("Paris", "ENTITY", "paris")]
    assert links(nlp("See Paris_Zurich")) == [("Paris_Zurich", "ENTITY", "paris")]


def test_a_link_below_the_threshold_is_withheld(served_bundle):
    assert links(pipeline(served_bundle, threshold=1.0)("Zurich")) == [("Zurich", "GPE", NIL)]


@pytest.mark.parametrize("zipped", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_saved_pipeline_stands_alone_and_can_be_saved_over(served_bundle, nlp, tmp_path, zipped):
    original = tmp_path / "original" / "bundle"
    copy = (
        shutil.make_archive(original, "zip", served_bundle)
        if zipped
        else shutil.copytree(served_bundle, original)
    )
    for _ in range(2):
        pipeline(copy).to_disk(tmp_path / "saved")
    shutil.rmtree(original.parent)
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    assert links(spacy.load(tmp_path / "saved")(TEXT)) == links(nlp(TEXT))


@pytest.mark.slow
def test_spacy_knows_the_component_without_an_import(served_bundle):
    script = (
        "import spacy, sys; nlp = spacy.blank('en');"
        "nlp.add_pipe('tightlink', config={'bundle': sys.argv[1]});"
        "print(nlp('In Paris').ents[0].kb_id_)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, served_bundle], text=True) == "paris\n"


def test_a_component_in_use_can_go_to_another_process(nlp):
    nlp(TEXT)
    component = pickle.loads(pickle.dumps(nlp.get_pipe("tightlink")))
    assert links(component(nlp.make_doc("Paris"))) == [("Paris", "ENTITY", "paris")]

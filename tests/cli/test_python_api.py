import itertools
import subprocess
import sys
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

import tightlink

TEXT = "👩‍🔬 left Zürich for Paris"


@pytest.fixture(scope="module")
def linker(bundle):
    return tightlink.load(str(bundle))


def test_without_spans_the_kbs_names_are_found_and_linked(linker):
    links = linker.link(TEXT)
    assert [(TEXT[link.start : link.end], link.entity) for link in links] == [
        ("Zürich", "zurich"),
        ("Paris", "paris"),
    ]
    assert linker.find(TEXT) == [(link.start, link.end) for link in links]
    assert links[1].candidates[0] == tightlink.RankedEntity("paris", "Paris", links[1].confidence)
    with pytest.raises(FrozenInstanceError):
        links[0].entity = "paris"


def test_each_given_span_gets_a_link_in_order(linker):
    spans = iter([(20, 25), np.array([9, 15]), [20, 25]])
    assert [link.entity for link in linker.link(TEXT, spans)] == ["paris", "zurich", "paris"]


def test_nothing_to_link_gives_an_empty_list(linker):
    assert linker.link("") == linker.link("Nothing of note.") == linker.link(TEXT, []) == []


def test_one_text_leaves_no_trace_on_the_next(linker):
    first = linker.link("Paris")
    assert linker.link("Tokyo", [(0, 5)]) != first
    assert linker.link("Paris") == first


@pytest.mark.parametrize(
    "span", [(3, 3), (5, 2), (-1, 4), (20, 26), (0, 10**30), (0.0, 4.0), (1, 2, 3), 7, "ab"]
)
def test_a_bad_span_is_an_input_error(linker, span):
    with pytest.raises(tightlink.InputError, match="The span"):
        linker.link(TEXT, [span])


def test_a_nul_character_is_text_and_half_a_surrogate_pair_is_not(linker):
    assert [link.entity for link in linker.link("a\0 Paris")] == ["paris"]
    with pytest.raises(tightlink.InputError, match="offset 6"):
        linker.link("Paris \ud83d")


def test_importing_it_or_its_commands_starts_neither_django_nor_torch():
    script = "import sys, tightlink.cli; print({'django', 'celery', 'torch', 'sklearn'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_many_texts_give_what_each_gives_alone_in_order(linker):
    items = ["Paris", "", (TEXT, [(20, 25)]), "Nothing.", (TEXT, None), "Paris"]
    linked = linker.link_many(items, batch_size=4)
    entities = [[link.entity for link in links] for links in linked]
    assert entities == [["paris"], [], ["paris"], [], ["zurich", "paris"], ["paris"]]


def test_many_texts_are_read_a_batch_at_a_time(linker):
    numbers = itertools.count()
    linked = linker.link_many((f"Paris {number}" for number in numbers), batch_size=3)
    assert next(linked)[0].entity == "paris"
    assert next(numbers) == 3


def test_a_bad_one_among_many_texts_is_pointed_out(linker):
    with pytest.raises(tightlink.InputError, match="At index 1: The text must be a string, and is a float"):
        list(linker.link_many(["Paris", float("nan")]))
    with pytest.raises(tightlink.InputError, match="for one text, use link"):
        linker.link_many("Paris")


def test_it_tells_its_card_and_its_entities(linker):
    assert (linker.card.model, linker.card.labels, linker.card.entities) == (
        "tensor",
        10,
        len(linker.entities),
    )
    assert linker.entities["paris"].description == "Capital of France."

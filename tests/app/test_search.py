import pytest

from annotator.kb.search import build_index, matching_alias, search_index
from modeling.records import Entity

ENTITIES = [
    Entity("il6r", "Interleukin 6 receptor", aliases=("IL-6 receptor",)),
    Entity("il6", "Interleukin 6", aliases=("IL-6",)),
    Entity("utr", "5'-UTR", "The untranslated region before a gene."),
    Entity("Q:42", "São Tomé"),
    Entity("cell", "Battery"),
    Entity("x", "X"),
    Entity("bj", "北京市"),
    Entity("sum", "=SUM(A1)"),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    build_index(folder, ENTITIES)
    return folder


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("IL-6", "il6"),
        ("il6", "il6"),
        ("interluekin 6", "il6"),
        ("receptors", "il6r"),
        ("5'-UTR", "utr"),
        ("untranslated", "utr"),
        ("SAO-TOME", "Q:42"),
        ("Q:42", "Q:42"),
        ("batteries", "cell"),
        ("batt", "cell"),
        ("x", "x"),
        ("北京", "bj"),
        ("=SUM(A1)", "sum"),
        ("Battery " + "filler " * 300, "cell"),
    ],
)
def test_an_entity_is_found_however_it_is_typed(index, text, first):
    assert search_index(index, text, 5)[0] == first


@pytest.mark.parametrize("text", ["", "  ", '"(', "\0", "*", "z" * 2000])
def test_odd_text_is_an_ordinary_search_with_no_result(index, text):
    assert search_index(index, text, 5) == []


def test_the_best_known_namesake_comes_first(tmp_path):
    capital = Entity("capital", "Paris", aliases=("City of Light", "Lutetia"), popularity=2e6)
    build_index(tmp_path, [*(Entity(f"town{n}", "Paris", popularity=900) for n in range(30)), capital])
    assert search_index(tmp_path, "pariss", 5)[0] == "capital"


@pytest.mark.parametrize(("text", "alias"), [("il-6", "IL-6"), ("Interleukin-6", None), ("cytokine", None)])
def test_an_alias_is_shown_when_it_is_what_matched(text, alias):
    assert matching_alias(ENTITIES[1], text) == alias


def test_a_word_of_the_description_picks_out_a_namesake(tmp_path):
    towns = [Entity(state, "Springfield", f"A town in {state}") for state in ("Ohio", "Illinois")]
    build_index(tmp_path, [*towns, Entity("alton", "Alton, Illinois", "A town in Illinois", popularity=1e4)])
    for text in "springfield illinois", "springfield illi":
        assert search_index(tmp_path, text, 5)[0] == "Illinois"

import pytest

from modeling.candidates.detection import Detector
from modeling.records import Document, Entity
from tests.modeling.sample import ENTITIES, document

DETECTOR = Detector(ENTITIES)


@pytest.mark.parametrize(
    "marked",
    [
        "From [PARIS] to [Zurich], or [Zu\u0308rich].",
        "The [University of Paris] is in [Paris].",
        "A comparison of Parisian parishes.",
        "Tell us about the [US].",
        "[IL-6] and [interleukin 6]",
        "👩‍🔬 met 𝒜da in\r\n[Paris]",
        "我昨天去了[巴黎]旅游",
        "سافرت إلى [باريس] أمس",
        "[Mercury] is far from [Paris].",
        "",
    ],
)
def test_the_longest_names_are_found_at_word_boundaries(marked):
    expected = document("d", marked)
    assert DETECTOR.find(expected.text) == expected.mentions


def test_only_documents_that_list_no_mentions_are_searched():
    documents = [Document("open", "Paris"), Document("empty", "Paris", ()), document("given", "[In] Paris")]
    assert [found.surfaces for found in DETECTOR.complete(documents)] == [["Paris"], [], ["In"]]


def test_names_without_a_word_find_nothing():
    assert Detector([Entity("plus", "+")]).find("a + b") == ()

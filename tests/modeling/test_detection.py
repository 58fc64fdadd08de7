import json
from dataclasses import asdict, replace

import pytest

from modeling.candidates.detection import Detector
from modeling.candidates.detection_preview import preview
from modeling.candidates.detection_settings import DetectionSettings
from modeling.errors import InputError
from modeling.records import NOT_A_MENTION, Document, Entity
from tests.modeling.sample import ENTITIES, document
from tests.modeling.tiny_tagger import tiny_token_model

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


def found(text, entities=ENTITIES, **settings):
    mentions = Detector(entities, DetectionSettings(**settings)).find(text)
    return [text[mention.start : mention.end] for mention in mentions]


def rejecting(name, marked):
    """A document in which each unlabelled mention was answered as not a mention."""
    read = document(name, marked)
    return replace(read, mentions=tuple(replace(m, label=m.label or NOT_A_MENTION) for m in read.mentions))


@pytest.mark.parametrize(
    ("names", "marked"),
    [
        (["US"], "The [U.S.] and the [US]."),
        (["U.K."], "The [UK] and the [U.K.]"),
        (["Calif."], "In [Calif.], or [Calif]"),
        (["Paris", "Paris."], "In [Paris]."),
        (["C++", ".NET"], "[C++] on [.NET], not C on a NET."),
        (["Mercury (planet)"], "See [Mercury (planet)]."),
        (["St Louis"], "In [St. Louis]."),
        (["Orange County"], "An orange, county fruit. An orange. County\n\n[Orange\r\nCounty]"),
        (["New York"], "What is new\r\n\r\nYork is not"),
        (["Washington, D.C."], "To [Washington, D.C.] today"),
        (["New York"], "New" + " " * 2000 + "York"),
    ],
)
def test_a_name_keeps_its_own_marks_and_crosses_no_others(names, marked):
    expected = document("d", marked)
    assert Detector(Entity(name, name) for name in names).find(expected.text) == expected.mentions


def test_an_excluded_alias_goes_in_every_spelling_and_uncovers_shorter_ones():
    text = "ZÜRICH, zurich, the University of Paris, the US"
    assert found(text, excluded=("Zurich", "university of paris", "us")) == ["Paris", "US"]


def test_linked_strings_are_added_and_rejected_ones_dropped():
    labelled = [
        rejecting("d1", "The [City of Light|paris] has no [physician], nor has [Tbilisi|]."),
        rejecting("d2", "[Mercury] and [Mercury] and [Mercury|planet]; [Zurich] and [Zurich|zurich]."),
    ]
    detector = Detector(ENTITIES, DetectionSettings().taught_by(labelled))
    text = "A physician from Tbilisi saw Mercury, mercury, Zurich and the city of light."
    assert detector.complete([Document("d", text)])[0].surfaces == ["Zurich", "city of light"]


def test_rejecting_a_word_in_lower_case_keeps_the_name():
    taught = DetectionSettings().taught_by([rejecting("d", "a [jaguar]")])
    assert found("Jaguar, jaguar", **asdict(taught)) == ["Jaguar"]


def test_audit_and_test_labels_teach_nothing_and_earlier_lessons_are_replaced():
    held_out = [document(role, "[Lutetia|paris]", role=role) for role in ("audit", "test")]
    before = DetectionSettings(excluded=("US",), linked=("Gaul",))
    assert before.taught_by(held_out) == DetectionSettings(excluded=("US",))


def test_labels_that_all_have_capitals_turn_off_lower_case_matches():
    capitals = [document("d", "[Paris|paris] " * 40)]
    mixed = [*capitals, document("e", "[mercury|metal] " * 4)]
    for labelled, expected in (capitals, ["PARIS"]), (mixed, ["jaguar", "PARIS"]):
        assert found("jaguar in PARIS", **asdict(DetectionSettings().taught_by(labelled))) == expected


def test_settings_survive_json_and_bad_ones_are_named():
    settings = DetectionSettings(excluded=("a",), model="m", linked=("苏黎世",))
    assert DetectionSettings.from_json(json.loads(json.dumps(asdict(settings)))) == settings
    for stored in {"excluded": "the"}, {"excluded": [1]}, {"aliases": "no"}, {"colour": 1}:
        with pytest.raises(InputError, match=next(iter(stored))):
            DetectionSettings.from_json(stored)


def test_the_preview_counts_samples_and_flags_common_words():
    entities = [*ENTITIES, Entity("town", "Reading"), Entity("village", "Most")]
    texts = ["Most like reading, and reading in the United States."] * 10 + ["Paris, the US"]
    seen = preview(Detector(entities).complete(Document(str(n), text) for n, text in enumerate(texts)))
    assert (seen.documents, seen.mentions) == (11, 42)
    assert {s.string: s.common_word for s in seen.strings} == {
        **dict.fromkeys(["reading", "Most"], True),
        **dict.fromkeys(["United States", "Paris", "US"], False),
    }
    top = seen.strings[0]
    assert (top.string, top.count, top.documents) == ("reading", 20, 10)
    assert [sample.document for sample in top.samples] == ["0", "1", "2"]
    assert top.samples[0].before + top.samples[0].mention + top.samples[0].after == texts[0]


def test_a_token_model_adds_whole_words_all_through_a_long_text(tmp_path):
    model = str(tiny_token_model(tmp_path))
    text = "👩‍🔬 Ada left Tbilisian hills for Paris.\r\n" * 100
    assert found(text, model=model) == ["Ada", "Tbilisian", "Paris"] * 100
    assert found(text, model=model, model_types=("LOC",), aliases=False) == ["Tbilisian"] * 100
    assert found("Ada left Tbilisi", model=model, rejected=("Ada",)) == ["Tbilisi"]
    assert found("In Ada++, 1 and +", model=model) == ["Ada++"]
    assert found(" ", model=model) == []


def test_an_unsuitable_model_or_type_is_named(tmp_path, embeddings):
    with pytest.raises(InputError, match="finds LOC, PER, and not 'GENE'"):
        found("", model=str(tiny_token_model(tmp_path / "tiny")), model_types=("GENE",))
    with pytest.raises(InputError, match="not a token-classification model"):
        found("", model=embeddings.encoder_name)


def test_a_models_own_code_is_never_run(tmp_path):
    config = tiny_token_model(tmp_path) / "config.json"
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    config.write_text(json.dumps(json.loads(config.read_text()) | own))
    with pytest.raises(InputError, match="could not be downloaded or opened"):
        found("Ada", model=str(tmp_path))
    assert not (tmp_path / "ran").exists()

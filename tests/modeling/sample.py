"""A small knowledge base, and a short way to write documents about it."""

import re
from importlib.resources import files
from pathlib import Path

from modeling.corpus import Corpus
from modeling.kb import KnowledgeBase
from modeling.records import NIL, Document, Entity, Label, Mention

DEMO = Path(str(files("annotator.demo") / "data"))

ENTITIES = [
    Entity("planet", "Mercury (planet)", "Smallest planet, orbiting closest to the sun.", popularity=50),
    Entity("metal", "Mercury (element)", "Toxic liquid metal, used in old thermometers.", popularity=40),
    Entity("cat", "Jaguar", "Spotted big cat of the rainforest.", types=("animal",), popularity=30),
    Entity("car", "Jaguar Cars", "British maker of luxury saloons.", ("Jaguar",), ("company",), 90),
    Entity("zurich", "Zürich", "Largest city of Switzerland.", ("苏黎世", "زيورخ")),
    Entity("paris", "Paris", "Capital of France.", ("巴黎", "باريس")),
    Entity("paris-university", "University of Paris", "Medieval school on the left bank."),
    Entity("il6", "Interleukin-6", "Cytokine that drives inflammation.", ("IL-6",)),
    Entity("tnf", "Tumour necrosis factor", "Protein released by macrophages."),
    Entity("who", "World Health Organization", "Agency for international public health."),
    Entity("doctor", "Physician", "Someone who practises medicine."),
    Entity("usa", "United States", "Country in North America.", ("US",)),
]

_MARK = re.compile(r"\[([^\]|]+)(?:\|([^\]]*))?\]")


def document(name, marked, candidates=None, role="pool"):
    """`[Paris]` marks a mention, `[Paris|paris]` labels it, `[Paris|]` is NIL, and `[both|a,b]` names two."""
    text, mentions, position = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        label = None if match[2] is None else Label(tuple(match[2].split(","))) if match[2] else NIL
        mentions.append(Mention(len(text), len(text) + len(match[1]), label, candidates))
        text, position = text + match[1], match.end()
    return Document(name, text + marked[position:], tuple(mentions), role)


def corpus_of(documents, embeddings=None, entities=ENTITIES, **options):
    return Corpus(KnowledgeBase(entities), documents, embeddings, **options)


def candidate_ids(prediction):
    return [candidate.id for candidate in prediction.candidates]


LABELLED = [
    document("d1", "The probe reached [Mercury|planet] after six years in orbit around the sun."),
    document("d2", "Fish from the lake hold [mercury|metal], warns the [WHO|who]."),
    document("d3", "A [jaguar|cat] dragged its prey into the forest."),
    document("d4", "She drove the [Jaguar|car] from [Paris|paris] to [Zurich|zurich]."),
    document("d5", "[Freddie Mercury|] never sang in [Tbilisi|]."),
    document("d6", "Levels of [IL-6 and TNF|il6,tnf] rose with the fever."),
]

"""Enough labels for an early-stopping fold, a pool to warm up on, and an encoder to fine-tune."""

import torch
from transformers import AutoTokenizer, BertConfig, BertModel

from modeling.records import Candidate
from modeling.settings import ENGLISH_ENCODER
from tests.modeling.sample import LABELLED, document

_SENTENCES = [
    "Astronomers watched [Mercury|planet] cross the sun {}.",
    "The broken thermometer spilt its [mercury|metal] {}.",
    "A [jaguar|cat] was hunting in the jungle {}.",
    "The garage repaired the engine of his [Jaguar|car] {}.",
]
_TIMES = ["in May", "at noon", "last year", "on Monday", "once more", "in secret"]
TAUGHT = LABELLED + [
    document(f"taught{number}-{time}", sentence.format(time))
    for number, sentence in enumerate(_SENTENCES)
    for time in _TIMES
]
POOL = [
    document("visit", "The [physician] left [Zürich]."),
    *(document(f"sure-{time}", f"They flew to the [US] {time}.", (Candidate("usa"),)) for time in _TIMES),
    document("sky", "The telescope showed [Mercury] in its orbit."),
    document("lab", "Liquid [mercury] is poisonous."),
    document("zoo", "The [jaguar] growled at its cubs."),
    document("road", "He parked the [Jaguar] and locked the doors."),
]


def tiny_encoder(folder):
    """Saves an untrained encoder with the default one's tokenizer, which trains in a moment."""
    tokenizer = AutoTokenizer.from_pretrained(ENGLISH_ENCODER)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)

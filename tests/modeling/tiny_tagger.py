"""A real BERT token classifier, small enough that its weights can be set instead of trained."""

import torch
from transformers import BertConfig, BertForTokenClassification, BertTokenizer

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "Ada", "Tbilisi", "##an", "+"]
LABELS = ["O", "B-PER", "B-LOC", "I-PER"]
TAGS = {"Ada": "B-PER", "Tbilisi": "B-LOC", "+": "I-PER"}


def tiny_token_model(folder):
    """Tags "Ada", with any plus signs after it, and "Tbilisi", and reads 64 tokens at a time."""
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    BertTokenizer(vocabulary, do_lower_case=False, model_max_length=64).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(PIECES),
        hidden_size=len(LABELS),
        num_hidden_layers=0,
        max_position_embeddings=64,
        id2label=dict(enumerate(LABELS)),
    )
    model, identity = BertForTokenClassification(config), torch.eye(len(LABELS))
    model.bert.embeddings.word_embeddings.weight.data = identity[
        [LABELS.index(TAGS.get(p, "O")) for p in PIECES]
    ]
    model.classifier.weight.data = identity
    model.save_pretrained(folder)
    return folder

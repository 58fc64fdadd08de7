"""A frozen transformer that turns texts and mentions into mean token vectors."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from modeling.arrays import Floats, Ints, unit
from modeling.errors import InputError
from modeling.features.kernels import use_onednn
from modeling.features.pretrained import load_pretrained
from modeling.records import Document

CHUNK_TOKENS = 126
TEXT_TOKENS = 62
CONTEXT_TOKENS = 20
BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
SENTENCE_ENDS = frozenset(".!?。！？")


class Encoder:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.tokenizer, self.model, _ = load_pretrained(AutoModel, name, "encoder")
        if device == "auto":
            device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            self.model.to(device).eval()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise InputError(f"The device {device!r} is not available; try auto or cpu.") from error
        if device == "cpu":
            use_onednn(self.model)
        self.size: int = self.model.config.hidden_size
        framed = self.tokenizer("a", return_special_tokens_mask=True)
        first, special = framed["special_tokens_mask"].index(0), framed["special_tokens_mask"]
        last = len(special) - special[::-1].index(0)
        self.opening, self.closing = framed["input_ids"][:first], framed["input_ids"][last:]

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.model.save_pretrained(folder)

    def texts(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each short text: (texts, size)."""
        tokens = self.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        vectors = np.zeros((len(texts), self.size), np.float32)
        for index, states in self._run([ids[:TEXT_TOKENS] for ids in tokens]):
            vectors[index] = states.sum(axis=0)
        return unit(vectors)

    def documents(self, documents: Sequence[Document]) -> list[Floats]:
        """For each document with m mentions, (1 + 2m, size): itself, its mentions, and their contexts.

        One pass over a document's chunks serves all its mentions. Chunks far from any are left out.
        """
        texts = [document.text for document in documents]
        tokens = self.tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        ranges, chunks = [], []
        for number, document in enumerate(documents):
            offsets = np.array(tokens["offset_mapping"][number], np.int64).reshape(-1, 2)
            ranges.append(_token_ranges(document, offsets))
            for start, end in _chunks(document.text, offsets):
                if len(_overlapping(ranges[number][1:], start, end)):
                    chunks.append((number, start, end))

        sums = [np.zeros((len(rows), self.size), np.float32) for rows in ranges]
        pieces = [tokens["input_ids"][number][start:end] for number, start, end in chunks]
        for index, states in self._run(pieces):
            number, start, end = chunks[index]
            rows = _overlapping(ranges[number], start, end)
            positions = np.arange(start, end)
            inside = (ranges[number][rows, :1] <= positions) & (positions < ranges[number][rows, 1:])
            sums[number][rows] += inside @ states[len(self.opening) :][: end - start]
        return [unit(vectors) for vectors in sums]

    def _run(self, sequences: list[list[int]]) -> Iterator[tuple[int, Floats]]:
        """Each sequence's number and last-layer states, batched by length so that little is padding."""
        framed = [self.opening + ids + self.closing for ids in sequences]
        order = sorted((index for index, ids in enumerate(framed) if ids), key=lambda i: -len(framed[i]))
        device = self.model.device
        done = 0
        while done < len(order):
            width = len(framed[order[done]])
            batch = order[done : done + max(1, BATCH_TOKENS.get(device.type, 1024) // width)]
            ids = np.full((len(batch), width), self.tokenizer.pad_token_id or 0)
            mask = np.zeros_like(ids)
            for row, index in enumerate(batch):
                ids[row, : len(framed[index])] = framed[index]
                mask[row, : len(framed[index])] = 1
            with torch.inference_mode():
                output = self.model(
                    input_ids=torch.from_numpy(ids).to(device),
                    attention_mask=torch.from_numpy(mask).to(device),
                )
            for index, states in zip(batch, output.last_hidden_state.cpu().numpy(), strict=True):
                yield index, states[: len(framed[index])]
            done += len(batch)


def _token_ranges(document: Document, offsets: Ints) -> Ints:
    """The first and past-the-last token of the document, of each mention and of each context."""
    spans = np.array([span[1:] for span in document.spans], np.int64).reshape(-1, 2)
    first = np.searchsorted(offsets[:, 1], spans[:, 0], side="right")
    last = np.maximum(np.searchsorted(offsets[:, 0], spans[:, 1]), first + 1)
    mentions = np.column_stack([first, last])
    contexts = np.column_stack([first - CONTEXT_TOKENS, last + CONTEXT_TOKENS])
    return np.vstack([[[0, len(offsets)]], mentions, contexts])


def _overlapping(ranges: Ints, start: int, end: int) -> Ints:
    return np.flatnonzero((ranges[:, 0] < end) & (ranges[:, 1] > start))


def _chunks(text: str, offsets: Ints) -> Iterator[tuple[int, int]]:
    """Token ranges that tile the text, each ending with a sentence where one ends in its second half."""
    start = 0
    while start < len(offsets):
        end = min(start + CHUNK_TOKENS, len(offsets))
        if end < len(offsets):
            for cut in range(end, start + CHUNK_TOKENS // 2, -1):
                gap = text[offsets[cut - 1, 1] - 1 : offsets[cut, 0]]
                if "\n" in gap or (len(gap) > 1 and gap[0] in SENTENCE_ENDS):
                    end = cut
                    break
        yield start, end
        start = end

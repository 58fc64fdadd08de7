"""How fast a bundle links aida, beside the bare encoder, and what lower precision would buy."""

import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.command import kept_unless
from benchmarks.corpora import first, for_tuning
from benchmarks.results import percent, table, timed
from modeling.bundle import Bundle, save_bundle
from modeling.features.embeddings import Embeddings
from modeling.features.encoder import BATCH_TOKENS, CHUNK_TOKENS
from modeling.features.kernels import use_onednn
from modeling.formats import read_documents
from modeling.records import Document
from modeling.settings import ENGLISH_ENCODER, Settings
from modeling.simulation import linkers

LABELS = 200
WINDOW_TOKENS = 64
REPEATS = 3


class BareEncoder:
    """The encoder as transformers gives it, fed in the batches that suit it best, and nothing else."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(ENGLISH_ENCODER)
        self.model = AutoModel.from_pretrained(ENGLISH_ENCODER).eval()

    def single_pass(self, documents: Sequence[Document]) -> None:
        tokens = self.tokenizer([d.text for d in documents], add_special_tokens=False, verbose=False)
        self._run(
            [ids[i : i + CHUNK_TOKENS] for ids in tokens.input_ids for i in range(0, len(ids), CHUNK_TOKENS)]
        )

    def windows(self, documents: Sequence[Document]) -> None:
        pieces, width = [], WINDOW_TOKENS - 2
        for document in documents:
            tokens = self.tokenizer(
                document.text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
            ends = [end for _, end in tokens.offset_mapping]
            for middle in np.searchsorted(ends, [span.start for span in document.spans]):
                pieces.append(tokens.input_ids[max(0, middle - width // 2) :][:width])
        self._run(pieces)

    def _run(self, pieces: list[list[int]]) -> None:
        framed = [[self.tokenizer.cls_token_id, *ids, self.tokenizer.sep_token_id] for ids in pieces]
        framed.sort(key=len, reverse=True)
        while framed:
            size = BATCH_TOKENS["cpu"] // len(framed[0])
            with torch.inference_mode():
                self.model(**self.tokenizer.pad({"input_ids": framed[:size]}, return_tensors="pt"))
            framed = framed[size:]


def linking(bundle: Bundle, documents: Sequence[Document]) -> Callable[[], float]:
    """A run that links the documents and gives the in-KB accuracy."""

    def run() -> float:
        right = [
            bool(p.candidates) and p.candidates[0].id in mention.label.entities
            for document, predictions in bundle.link(documents)
            for mention, p in zip(document.mentions, predictions, strict=True)
            if mention.label.entities
        ]
        return sum(right) / len(right)

    return run


def quantise(bundle: Bundle) -> None:
    """Dynamic int8, with a scale for each row of each linear layer."""
    encoder = bundle.corpus([]).featurizer.embeddings.encoder
    with warnings.catch_warnings(action="ignore"):
        from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

        encoder.model = quantize_dynamic(BareEncoder().model, {torch.nn.Linear: per_channel_dynamic_qconfig})


def measure(data: Path, quick: bool) -> dict[str, Any]:
    """The median of a few runs, after one that builds the bundle's indexes on other text."""
    task, train = for_tuning(data, "aida"), read_documents(data / "aida" / "train.jsonl")
    documents = first(train, 1500) if quick else read_documents(data / "aida" / "testa.jsonl")
    ((_, linker),) = linkers(task.corpus, task.pool, [LABELS], Settings())
    with tempfile.TemporaryDirectory() as folder:
        save_bundle(Path(folder) / "bundle", linker, Embeddings(ENGLISH_ENCODER))
        bundle = Bundle(Path(folder) / "bundle", device="cpu")
    del task, linker
    linking(bundle, train[-5:])()
    bare, tuned = BareEncoder(), BareEncoder()
    use_onednn(tuned.model)
    runs = {
        "Tightlink": timed(linking(bundle, documents), REPEATS),
        "the bare encoder, one pass": timed(partial(bare.single_pass, documents), REPEATS),
        "the same, with Tightlink's kernels": timed(partial(tuned.single_pass, documents), REPEATS),
        "a 64-token window per mention, with Tightlink's kernels": timed(partial(tuned.windows, documents)),
    }
    quantise(bundle)
    return runs | {"Tightlink with an int8 encoder": timed(linking(bundle, documents), REPEATS)}


def tables(data: Path, quick: bool) -> dict[str, str]:
    runs = kept_unless(quick, "linking/aida", partial(measure, data, quick))
    ours = runs["Tightlink"][1]
    rows = [
        [name, f"{seconds:.1f} s", f"{ours / seconds:.2f}", percent([accuracy]) if accuracy else ""]
        for name, (accuracy, seconds) in runs.items()
    ]
    return {"speed-linking": table(["run", "time", "Tightlink's time over this", "in-KB accuracy"], rows)}

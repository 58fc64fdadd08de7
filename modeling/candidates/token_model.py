"""Finding mentions with a Hugging Face token-classification model."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from pathlib import Path

from transformers import AutoModelForTokenClassification, pipeline

from modeling.errors import InputError
from modeling.features.pretrained import load_pretrained
from modeling.text import WORD

WINDOW_TOKENS = 256
# Windows overlap by this share, so that a name at the edge of one is whole in the next.
OVERLAP = 1 / 8


class TokenModel:
    def __init__(self, name: str, types: Collection[str] = (), device: str = "auto") -> None:
        self._tokenizer, self._model, whole = load_pretrained(
            AutoModelForTokenClassification, name, "detection model"
        )
        labels = self._model.config.id2label.values()
        if not whole or "O" not in labels:
            raise InputError(f"{name!r} is not a token-classification model with labels such as O and B-LOC.")
        known = {label.removeprefix("B-").removeprefix("I-") for label in labels} - {"O"}
        if unknown := sorted(set(types) - known):
            raise InputError(f"The model {name!r} finds {', '.join(sorted(known))}, and not {unknown[0]!r}.")
        self._types = set(types) or known

        window = self._tokenizer.model_max_length = min(self._tokenizer.model_max_length, WINDOW_TOKENS)
        try:
            self._pipeline = pipeline(
                "token-classification",
                model=self._model,
                tokenizer=self._tokenizer,
                aggregation_strategy="simple",
                stride=int(window * OVERLAP),
                device=None if device == "auto" else device,
            )
        except (RuntimeError, AssertionError, ImportError, ValueError) as error:
            raise InputError(f"The device {device!r} is not available; try auto or cpu.") from error

    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
        self._model.save_pretrained(folder)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The model tags pieces of words, so each span is fitted to the words that it touches."""
        bounds = [word.span() for word in WORD.finditer(text)]
        starts, ends = [start for start, _ in bounds], [end for _, end in bounds]
        for found in self._pipeline(text) if bounds else ():
            first, last = bisect_right(ends, found["start"]), bisect_left(starts, found["end"]) - 1
            if found["entity_group"] in self._types and first <= last:
                # A mark tagged as the name's end stays, as in "U.S." and "C++".
                yield starts[first], max(ends[last], int(found["end"]))

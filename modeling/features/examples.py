"""Mentions and their candidates as the models see them. Nothing here depends on a label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from modeling.arrays import Floats, Ints, gather, offsets_of, owners_of
from modeling.features.tables import Table
from modeling.sparse import Sparse


@dataclass(frozen=True)
class Views(Table):
    """What a mention looks like, whatever the KB. A linker keeps these for its labelled mentions.

    The vectors are (mentions, size), and size is 0 until the encoder has run.
    """

    string: np.ndarray
    context_words: np.ndarray
    string_vector: Floats
    mention_vector: Floats
    context_vector: Floats
    document_vector: Floats

    def __len__(self) -> int:
        return len(self.string)


@dataclass(frozen=True)
class Surroundings(Table):
    """The rest of what is needed to compare a mention with any entity. The bags are of hashed stems.

    `source` is the unlabelled `Document`, in whose text the mention runs from `start` to `end`.
    """

    source: np.ndarray
    start: Ints
    end: Ints
    document: np.ndarray
    section: np.ndarray
    query: np.ndarray
    full_form: np.ndarray
    kind: Ints
    adjacent_words: Sparse
    near_words: Sparse
    section_words: Sparse


@dataclass(frozen=True)
class Company(Table):
    """What the mentions of other strings in a mention's section probably name.

    `kin_words` are the words that describe the mention's own likely entities, such as their parents' names,
    and the `shared` fields pool the contexts of the section's mentions of the same string.
    """

    entities: Sparse
    words: Sparse
    vector: Floats
    neighbours_vector: Floats
    kin_words: Sparse
    shared_words: Sparse
    shared_vector: Floats


@dataclass(frozen=True)
class Pairs:
    """A ragged list of candidates for each mention, with a value of each feature for each candidate."""

    offsets: Ints
    entities: Ints
    features: Mapping[str, Floats]

    @property
    def rows(self) -> Ints:
        return owners_of(self.offsets)

    def of_mentions(self, rows: Ints) -> "Pairs":
        return self._at(*gather(self.offsets, rows))

    def keep(self, positions: Ints) -> "Pairs":
        """These pairs alone, in this order, which must leave the mentions in theirs."""
        counts = np.bincount(self.rows[positions], minlength=len(self.offsets) - 1)
        return self._at(positions, offsets_of(counts))

    def joined(self, other: "Pairs") -> "Pairs":
        """Each mention's candidates, followed by its candidates in `other`."""
        order = np.argsort(np.concatenate([self.rows, other.rows]), kind="stable")
        return Pairs.stack([self, other])._at(order, self.offsets + other.offsets)

    def having(self, features: Mapping[str, Floats]) -> "Pairs":
        return Pairs(self.offsets, self.entities, {**self.features, **features})

    @classmethod
    def bare(cls, rows: Ints, entities: Ints, mentions: int) -> Self:
        return cls(offsets_of(np.bincount(rows, minlength=mentions)), entities, {})

    @classmethod
    def stack(cls, parts: Sequence["Pairs"]) -> Self:
        return cls(
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.entities for part in parts]),
            {name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features},
        )

    def _at(self, positions: Ints, offsets: Ints) -> "Pairs":
        features = {name: values[positions] for name, values in self.features.items()}
        return Pairs(offsets, self.entities[positions], features)


@dataclass(frozen=True)
class Examples:
    """Given candidates keep their order; retrieved ones come best first."""

    views: Views
    surroundings: Surroundings
    company: Company
    pairs: Pairs

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, rows: Ints) -> "Examples":
        return Examples(
            self.views[rows], self.surroundings[rows], self.company[rows], self.pairs.of_mentions(rows)
        )

    @classmethod
    def stack(cls, parts: Sequence["Examples"]) -> "Examples":
        if len(parts) == 1:
            return parts[0]
        return cls(
            Views.stack([part.views for part in parts]),
            Surroundings.stack([part.surroundings for part in parts]),
            Company.stack([part.company for part in parts]),
            Pairs.stack([part.pairs for part in parts]),
        )

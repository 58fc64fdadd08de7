"""Row operations on records whose every field has one row for each mention."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import scipy.sparse

from modeling.arrays import Ints


class Table:
    """A dataclass of arrays, sparse matrices and other tables with the same number of rows."""

    __dataclass_fields__: dict[str, Any]

    def __getitem__(self, rows: Ints | slice) -> Self:
        return type(self)(**{name: getattr(self, name)[rows] for name in self.__dataclass_fields__})

    @classmethod
    def stack(cls, tables: Sequence[Self]) -> Self:
        return cls(**{name: _stack([getattr(t, name) for t in tables]) for name in cls.__dataclass_fields__})


def objects(values: Sequence[object]) -> np.ndarray:
    """A one-dimensional array of Python objects, even where they are sequences themselves."""
    return np.fromiter(values, object, len(values))


def _stack(columns: list[Any]) -> Any:
    if isinstance(columns[0], Table):
        return type(columns[0]).stack(columns)
    if scipy.sparse.issparse(columns[0]):
        return scipy.sparse.vstack(columns, format="csr")
    return np.concatenate(columns)

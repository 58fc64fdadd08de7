"""Queries that are built once, for the calls that an expert waits on.

Django takes ten times longer to build a small query than the database takes to run it.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count, islice
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import BigIntegerField, Expression, Field, Model, QuerySet

M = TypeVar("M", bound=Model)


class _Slot(Expression):
    """Stands for a value while the query is built, and then marks its place among the parameters."""

    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Statement(Generic[M]):
    def __init__(self, query: QuerySet[M, Any]) -> None:
        self._model = query.model
        self._compiler: Any = query.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()
        self._converters = self._compiler.get_converters([column for column, *_ in self._compiler.select])

    def rows(self, values: Sequence[Any]) -> list[list[Any]]:
        adapted = [connection.ops.adapt_unknown_value(value) for value in values]
        with connection.cursor() as cursor:
            cursor.execute(
                self._sql, [adapted[p.position] if isinstance(p, _Slot) else p for p in self._parameters]
            )
            return list(self._compiler.apply_converters(cursor.fetchall(), self._converters))

    def instance(self, row: Sequence[Any]) -> M:
        """A row holds the model's columns, and then the annotations."""
        names = [field.attname for field in self._model._meta.concrete_fields]
        found = self._model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)])
        vars(found).update({name: row[at] for name, at in self._compiler.annotation_col_map.items()})
        return found


class Prepared(Generic[M]):
    """Decorates a function that returns a queryset and only puts its arguments into filters.

    They may be numbers, strings, times or lists of those, and never None. The queryset may be annotated,
    but cannot defer fields or select related rows.
    """

    def __init__(self, build: Callable[..., QuerySet[M, Any]]) -> None:
        self._build = build
        self._statement = lru_cache(maxsize=32)(self._compile)

    def _compile(self, *lengths: int | None) -> _Statement[M]:
        slots = map(_Slot, count())
        return _Statement(self._build(*(list(islice(slots, n)) if n else next(slots) for n in lengths)))

    def _run(self, arguments: tuple[Any, ...], *, instances: bool) -> list[Any]:
        values = [value for given in arguments for value in (given if isinstance(given, list) else [given])]
        # As in a queryset, an empty list and a number too large for any column match nothing.
        if [] in arguments or any(isinstance(v, int) and abs(v) > BigIntegerField.MAX_BIGINT for v in values):
            return []
        statement = self._statement(*(len(a) if isinstance(a, list) else None for a in arguments))
        rows = statement.rows(values)
        return [statement.instance(row) for row in rows] if instances else rows

    def __call__(self, *arguments: Any) -> list[M]:
        return self._run(arguments, instances=True)

    def first(self, *arguments: Any) -> M | None:
        return next(iter(self(*arguments)), None)

    def rows(self, *arguments: Any) -> list[list[Any]]:
        """For a queryset that ends in `values_list`."""
        return self._run(arguments, instances=False)

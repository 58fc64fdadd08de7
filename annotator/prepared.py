"""Queries that are built once, for the calls that an expert waits on.

Django takes ten times longer to build a small query than the database takes to run it.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import BigIntegerField, Expression, Field, Model, QuerySet

M = TypeVar("M", bound=Model)


class _Slot(Expression):
    """Stands for a value while the query is built, and then marks its place among the parameters."""

    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class Prepared(Generic[M]):
    """Decorates a function that returns a queryset and only puts its arguments into filters.

    They may be numbers, strings, times or lists of those, and never None. `select_related` has no effect.
    """

    def __init__(self, build: Callable[..., QuerySet[M, Any]]) -> None:
        self._build = build
        self._compiled = lru_cache(maxsize=32)(self._compile)

    def _compile(self, *lengths: int | None) -> tuple[type[M], str, tuple[Any, ...]]:
        slots = map(_Slot, range(sum(length or 1 for length in lengths)))
        query = self._build(*([next(slots) for _ in range(n)] if n else next(slots) for n in lengths))
        return query.model, *query.query.sql_with_params()

    def _bound(self, arguments: tuple[Any, ...]) -> tuple[type[M], str, list[Any]] | None:
        """None if nothing can match: a list is empty, or a number is too large for any column."""
        values = [value for given in arguments for value in (given if isinstance(given, list) else [given])]
        if [] in arguments or any(isinstance(v, int) and abs(v) > BigIntegerField.MAX_BIGINT for v in values):
            return None
        model, sql, parameters = self._compiled(*(len(a) if isinstance(a, list) else None for a in arguments))
        return model, sql, [values[p.position] if isinstance(p, _Slot) else p for p in parameters]

    def __call__(self, *arguments: Any) -> list[M]:
        if not (bound := self._bound(arguments)):
            return []
        model, sql, parameters = bound
        return list(model._default_manager.raw(sql, parameters))

    def first(self, *arguments: Any) -> M | None:
        return next(iter(self(*arguments)), None)

    def rows(self, *arguments: Any) -> list[tuple[Any, ...]]:
        """For `values_list`. Columns come as the database gives them, so select only numbers and text."""
        if not (bound := self._bound(arguments)):
            return []
        _, sql, parameters = bound
        with connection.cursor() as cursor:
            cursor.execute(sql, [connection.ops.adapt_unknown_value(p) for p in parameters])
            return cursor.fetchall()

"""Subqueries, so that several figures cost one call to the database."""

from typing import Any

from django.db.models import Func, IntegerField, QuerySet, Subquery


def count(rows: QuerySet[Any], distinct: str = "") -> Subquery:
    """The number of rows, or of different values in the column `distinct`."""
    template = "COUNT(DISTINCT %(expressions)s)" if distinct else "COUNT(*)"
    counted = Func(distinct or "pk", template=template, output_field=IntegerField())
    return Subquery(rows.order_by().values_list(counted))


def first_id(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.order_by("id").values("id")[:1])

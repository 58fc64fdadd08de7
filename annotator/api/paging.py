from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

PAGE_SIZE = 25
LARGEST = 2**31


class PageSerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=LARGEST, default=1)


class PagedSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text=f"On all pages, of which each holds {PAGE_SIZE}.")
    more = serializers.BooleanField(help_text="Whether a later page exists.")


def paged(rows: QuerySet[Any], page: int) -> dict[str, Any]:
    count, end = rows.count(), page * PAGE_SIZE
    return {"count": count, "more": count > end, "results": rows[end - PAGE_SIZE : end]}

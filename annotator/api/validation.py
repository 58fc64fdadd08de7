from typing import Any

from rest_framework.serializers import BaseSerializer


def validated(serializer: type[BaseSerializer[Any]], data: Any, **options: Any) -> dict[str, Any]:
    """The fields of a body or a query. A fault is answered with 400."""
    checked = serializer(data=data, **options)
    checked.is_valid(raise_exception=True)
    return checked.validated_data

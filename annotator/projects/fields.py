"""A column for users' data that gives back exactly what was put in."""

import json
from typing import Any

from django.db import models


class ExactJSONField(models.Field):
    """JSON kept as ASCII text. PostgreSQL's `jsonb` refuses NUL, and reorders keys."""

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)

"""The fields that say how a file is to be read."""

from dataclasses import fields
from typing import Any, get_args

from rest_framework import serializers

from modeling.formats import ReadOptions
from modeling.formats.options import UNKNOWN_IDS
from modeling.formats.registry import FORMATS
from modeling.records import Role

FORMAT_NAMES = [format.name for format in FORMATS]
ROLES = list(get_args(Role))
LONGEST_NAME = 200


class ReadingSerializer(serializers.Serializer):
    """Whatever is left out is worked out from the file."""

    format = serializers.ChoiceField(FORMAT_NAMES, required=False, allow_blank=True)
    columns = serializers.JSONField(
        required=False,
        help_text='By field, a heading, a number from 1 or a list: {"id": "Code", "aliases": [3, 4]}.',
    )
    header = serializers.IntegerField(
        min_value=0, required=False, allow_null=True, help_text="A table's line of headings, or 0 for none."
    )
    sheet = serializers.CharField(
        max_length=LONGEST_NAME, required=False, allow_blank=True, trim_whitespace=False
    )
    language = serializers.CharField(
        max_length=LONGEST_NAME, required=False, allow_blank=True, help_text="Of an ontology's names."
    )
    individuals = serializers.BooleanField(required=False, help_text="Read an ontology's individuals too.")
    match_ids = serializers.BooleanField(required=False, help_text="Match labels' ids whatever their prefix.")
    unknown_ids = serializers.ChoiceField(
        UNKNOWN_IDS, required=False, help_text="What becomes of a label that the knowledge base lacks."
    )
    skip_faults = serializers.BooleanField(required=False, help_text="Leave out faulty records.")
    role = serializers.ChoiceField(ROLES, required=False, help_text="For documents that state none.")


def job_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """Those of an import or a preview, from a `ReadingSerializer`'s fields."""
    options = {field.name: given[field.name] for field in fields(ReadOptions) if field.name in given}
    ReadOptions.from_json(options)
    return {"options": options | {"flags": False}, "role": given.get("role")}

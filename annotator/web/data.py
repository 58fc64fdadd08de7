"""The data page."""

from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.web.projects import admin_context
from modeling.formats.columns import FIELDS, LISTS
from modeling.formats.registry import formats_for
from modeling.formats.source import Kind

FIELD_WORDS = {
    "merged_ids": "Former ids",
    "start": "Mention’s start",
    "end": "Mention’s end",
    "mention": "Mention’s text",
    "entity": "Mention’s entity",
}


def _importer(content: Kind) -> dict[str, Any]:
    return {
        "content": content,
        "formats": sorted(formats_for(content).values(), key=lambda format: format.title.lower()),
        "fields": [(name, FIELD_WORDS.get(name, name.title()), name in LISTS) for name in FIELDS[content]],
    }


@login_required
def page(request: HttpRequest, project_id: int) -> HttpResponse:
    context = {"kb": _importer("kb"), "documents": _importer("documents"), "limit": settings.MAX_UPLOAD_BYTES}
    return render(request, "web/data.html", admin_context(request, project_id) | context)

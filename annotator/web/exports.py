"""The export page."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.training.exports import MAX_PASTED
from annotator.web import wording
from annotator.web.projects import admin_context
from modeling.settings import ALL_MODELS


@login_required
def export(request: HttpRequest, project_id: int) -> HttpResponse:
    context = {"models": wording.describe(ALL_MODELS), "max_pasted": MAX_PASTED}
    return render(request, "web/export.html", admin_context(request, project_id) | context)

"""The pages that tell an admin how good the linker is."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.web import wording
from annotator.web.projects import admin_context
from modeling.evaluation.metrics import METRICS


@login_required
def dashboard(request: HttpRequest, project_id: int) -> HttpResponse:
    context = admin_context(request, project_id) | {"metrics": wording.describe(METRICS)}
    return render(request, "web/dashboard.html", context)


@login_required
def insights(request: HttpRequest, project_id: int) -> HttpResponse:
    return render(request, "web/insights.html", admin_context(request, project_id))

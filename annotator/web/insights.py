"""The pages that tell an admin how good the linker is."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.web import wording
from annotator.web.projects import admin_context
from modeling.evaluation.metrics import METRICS
from modeling.settings import MODELS, STRATEGIES

CAUSES = [
    wording.Choice(
        "not_a_candidate",
        "Not among the candidates",
        "The right entity was never considered. More aliases in the knowledge base help most, "
        "and an entity that experts find by search becomes a candidate for similar mentions.",
    ),
    wording.Choice(
        "overshadowed",
        "Overshadowed by a namesake",
        "The linker took the most obvious candidate, and it was wrong. "
        "More labels, fuller descriptions and fine-tuning help.",
    ),
    wording.Choice(
        "wrong_nil",
        "Wrongly linked or declined",
        "It linked a mention whose entity is not in the knowledge base, or declined one whose entity is. "
        "More labels of both kinds help.",
    ),
    wording.Choice(
        "other",
        "Another wrong entity",
        "The right entity was a candidate, and a less obvious one won. Look for entities that are too "
        "alike to tell apart, and for labels that disagree.",
    ),
]


@login_required
def dashboard(request: HttpRequest, project_id: int) -> HttpResponse:
    context = admin_context(request, project_id) | {"metrics": wording.describe(METRICS)}
    return render(request, "web/dashboard.html", context)


@login_required
def insights(request: HttpRequest, project_id: int) -> HttpResponse:
    choices = {
        "strategies": wording.describe(STRATEGIES),
        "models": wording.describe(MODELS),
        "causes": CAUSES,
    }
    return render(request, "web/insights.html", admin_context(request, project_id) | choices)

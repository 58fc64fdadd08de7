"""A project's pages. These views check access and render; the pages' scripts then call the REST API."""

from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotator.labeling import review
from annotator.projects import guidelines
from annotator.projects.models import Project, Role
from annotator.projects.services import role_of, visible_projects
from annotator.web import wording
from modeling.settings import ALL_MODELS, COMPLETIONS, DEBIASING, PRESETS, STRATEGIES

SUGGESTED_BUDGET = 200
ADMIN_TABS = {
    "dashboard": "Dashboard",
    "insights": "Insights",
    "label": "Label",
    "review": "Review",
    "history": "History",
    "data": "Data",
    "members": "Members",
    "export": "Export",
    "settings": "Settings",
}


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)


def _member_context(request: HttpRequest, project_id: int) -> dict[str, Any]:
    """To an outsider, a project does not exist."""
    project = get_object_or_404(visible_projects(_user(request)), pk=project_id)
    is_admin = role_of(_user(request), project) == Role.ADMIN
    for_admins = {"tabs": ADMIN_TABS, "to_review": sum(review.waiting(project).values())} if is_admin else {}
    return {"project": project, "is_admin": is_admin, **for_admins}


def admin_context(request: HttpRequest, project_id: int) -> dict[str, Any]:
    context = _member_context(request, project_id)
    if not context["is_admin"]:
        raise PermissionDenied
    return context


def _settings_context(project: Project) -> dict[str, Any]:
    return {
        "values": project,
        "audit_percent": f"{100 * project.audit_share:g}",
        "second_opinion_percent": f"{100 * project.second_opinion_share:g}",
        "strategies": wording.describe(STRATEGIES),
        "models": wording.describe(ALL_MODELS),
        "debiasing": wording.describe(DEBIASING),
        "presets": [(name, wording.PRESET_WORDS[name]) for name in PRESETS],
        "completions": wording.describe(COMPLETIONS),
        "languages": wording.languages(),
    }


@login_required
def index(request: HttpRequest) -> HttpResponse:
    return render(
        request,
        "web/projects.html",
        {"projects": visible_projects(_user(request)).order_by("archived", "-id")},
    )


@login_required
def new(request: HttpRequest) -> HttpResponse:
    if not _user(request).is_superuser:
        raise PermissionDenied
    return render(request, "web/new_project.html", _settings_context(Project(budget=SUGGESTED_BUDGET)))


@login_required
def home(request: HttpRequest, project_id: int) -> HttpResponse:
    return redirect("dashboard" if _member_context(request, project_id)["is_admin"] else "label", project_id)


@login_required
@never_cache  # Going back to this page must fetch the open assignment, not revive an old one.
def label(request: HttpRequest, project_id: int) -> HttpResponse:
    context = _member_context(request, project_id)
    return render(
        request, "web/label.html", context | {"guidelines": guidelines.as_html(context["project"].guidelines)}
    )


@login_required
def settings(request: HttpRequest, project_id: int) -> HttpResponse:
    context = admin_context(request, project_id)
    return render(request, "web/settings.html", context | _settings_context(context["project"]))


@login_required
def admin_page(request: HttpRequest, project_id: int, template: str) -> HttpResponse:
    return render(request, template, admin_context(request, project_id))

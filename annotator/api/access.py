"""Who is calling, and what they may see. To an outsider, a project does not exist."""

from typing import cast

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from annotator.jobs.models import Job
from annotator.labeling.models import Assignment
from annotator.prepared import Prepared
from annotator.projects.accounts import user_of_token
from annotator.projects.errors import ARCHIVED, Conflict
from annotator.projects.models import Project, Role
from annotator.projects.services import role_of, visible_project, visible_projects

# Names of routes.
OPEN_WHILE_ARCHIVED = {"project", "member", "next", "exports", "link-text", "explanations"}


class TokenAuthentication(authentication.TokenAuthentication):
    """DRF's `Authorization: Token …` header, checked against hashed tokens."""

    def authenticate_credentials(self, key: str) -> tuple[User, str]:
        user = user_of_token(key)
        if user is None:
            raise AuthenticationFailed("This token is not valid.")
        return user, key


def caller(request: Request) -> User:
    return cast(User, request.user)


def link_base(request: Request) -> str:
    """For links that the caller passes on to others."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")


def require_site_admin(request: Request, deed: str) -> None:
    if not caller(request).is_superuser:
        raise PermissionDenied(f"Only a site admin can {deed}.")


def check_model_choice(request: Request, what: str, present: str, named: str | None) -> None:
    """A project's admin may keep the model that a site admin has named, or go back to the default."""
    if named and named != present:
        require_site_admin(request, f"name {what}, because the server downloads or opens it")


def member_project(request: Request, project_id: int) -> Project:
    if not (project := visible_project(caller(request), project_id)):
        raise Http404
    _refuse_change_if_archived(request, project)
    return project


@Prepared
def _own_assignment(assignment: int, expert: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk=assignment, expert=expert)


def own_assignment(request: Request, assignment_id: int) -> Assignment:
    if not (assignment := _own_assignment.first(assignment_id, caller(request).pk)):
        raise Http404
    assignment.project = member_project(request, assignment.project_id)
    return assignment


def _refuse_change_if_archived(request: Request, project: Project) -> None:
    route = request.resolver_match and request.resolver_match.url_name
    if project.archived and request.method not in SAFE_METHODS and route not in OPEN_WHILE_ARCHIVED:
        raise Conflict(ARCHIVED)


def admin_project(request: Request, project_id: int) -> Project:
    project = member_project(request, project_id)
    _require_admin(request, project)
    return project


def admin_job(request: Request, job_id: int) -> Job:
    job = get_object_or_404(Job, pk=job_id, project__in=visible_projects(caller(request)))
    assert job.project
    _require_admin(request, job.project)
    return job


def _require_admin(request: Request, project: Project) -> None:
    if role_of(caller(request), project) != Role.ADMIN:
        raise PermissionDenied("Only an admin of this project can do that.")

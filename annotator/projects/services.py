from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.projects import accounts
from annotator.projects.models import Membership, Project, Role
from modeling.errors import InputError


def visible_projects(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(deleted=False).order_by("-id")
    return projects if user.is_superuser else projects.filter(memberships__user=user)


def role_of(user: User, project: Project) -> str | None:
    if user.is_superuser:
        return Role.ADMIN.value
    return project.memberships.filter(user=user).values_list("role", flat=True).first()


@contextmanager
def locked(project: Project) -> Iterator[None]:
    """A transaction in which `project` is up to date and nobody else changes its budget, picks or labels."""
    with transaction.atomic():
        project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
        yield


@transaction.atomic
def create_project(*, creator: User | None, name: str, budget: int, **settings: Any) -> Project:
    project = Project.objects.create(name=name, budget=budget, **settings)
    if creator:
        project.memberships.create(user=creator, role=Role.ADMIN)
    return project


def _is_dormant_in(project: Project, user: User) -> bool:
    projects = Membership.objects.filter(user=user).values_list("project", flat=True)
    return not (user.is_active or user.has_usable_password()) and set(projects) == {project.pk}


@transaction.atomic
def add_member(project: Project, *, username: str, role: str, password: str = "") -> Membership:
    """Gives an account a role in the project. With a password, the account is created first.

    A password also wakes a dormant account, which came with an archive, if no other project has it.
    """
    user = accounts.find_user(username)
    if user and password and _is_dormant_in(project, user):
        accounts.wake(user, password)
    elif user and password:
        raise InputError(f"{username} already has an account. Leave the password empty to add it.")
    if not user and not password:
        raise InputError(f"There is no account named {username}. Give a password to create it.")
    user = user or accounts.create_user(username=username, password=password)
    return project.memberships.update_or_create(user=user, defaults={"role": role})[0]

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Exists, Q, QuerySet

from annotator.prepared import Prepared
from annotator.projects import accounts
from annotator.projects.models import Membership, Project, Role
from modeling.errors import InputError

# SQLite's writers sleep ever longer between tries, so a busy process's threads queue here instead.
_SQLITE_TURN = threading.Lock()


def visible_projects(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(deleted=False).order_by("-id")
    return projects if user.is_superuser else projects.filter(memberships__user=user)


def role_of(user: User, project: Project) -> str | None:
    if user.is_superuser:
        return Role.ADMIN.value
    return project.memberships.filter(user=user).values_list("role", flat=True).first()


@Prepared
def _visible(project: int, user: int) -> QuerySet[Project]:
    viewer = User.objects.filter(Q(is_superuser=True) | Q(membership__project=project), pk=user)
    return Project.objects.filter(Exists(viewer), pk=project, deleted=False)


def visible_project(user: User, project_id: int) -> Project | None:
    return _visible.first(project_id, user.pk)


@Prepared
def _for_update(project: int) -> QuerySet[Project]:
    return Project.objects.select_for_update(no_key=True).filter(pk=project)


@contextmanager
def locked(project: Project) -> Iterator[None]:
    """A transaction in which `project` is up to date and nobody else changes its budget, picks or labels."""
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _SQLITE_TURN if queues else nullcontext(), transaction.atomic():
        if not (stored := _for_update.first(project.pk)):
            raise Project.DoesNotExist
        for field in Project._meta.concrete_fields:
            setattr(project, field.attname, getattr(stored, field.attname))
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
        accounts.set_password(user, password)
    elif user and password:
        raise InputError(f"{username} already has an account. Leave the password empty to add it.")
    if not user and not password:
        raise InputError(f"There is no account named {username}. Give a password to create it.")
    user = user or accounts.create_user(username=username, password=password)
    return project.memberships.update_or_create(user=user, defaults={"role": role})[0]

"""Links that make one person a member of a project."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.projects import accounts
from annotator.projects.models import Invitation, Project, Role
from annotator.projects.services import role_of
from modeling.errors import InputError

USED = "This invitation has expired or has already been used. Ask the project's admin for a new one."


def invite(
    project: Project, *, name: str, role: str, days: int, budget: int | None = None
) -> tuple[Invitation, str]:
    """The invitation and its secret, which cannot be recovered later."""
    secret = secrets.token_hex(24)
    expires_at = timezone.now() + timedelta(days=days)
    invitation = project.invitations.create(
        digest=accounts.digest(secret), name=name, role=role, budget=budget, expires_at=expires_at
    )
    return invitation, secret


def find(secret: str) -> Invitation | None:
    valid = Invitation.objects.filter(expires_at__gt=timezone.now(), project__deleted=False)
    return valid.filter(digest=accounts.digest(secret)).first()


@transaction.atomic
def accept(secret: str, user: User) -> Project:
    """Someone who already has the role leaves the link unused, so an admin can try it out."""
    invitation = find(secret)
    if invitation is None:
        raise InputError(USED)
    project = invitation.project
    if role_of(user, project) not in (Role.ADMIN, invitation.role):
        # Of two requests at once, only one finds a row to delete.
        if not invitation.delete()[0]:
            raise InputError(USED)
        terms = {"role": invitation.role, "budget": invitation.budget}
        project.memberships.update_or_create(user=user, defaults=terms)
    return project


@transaction.atomic
def sign_up(secret: str, *, username: str, password: str) -> tuple[User, Project]:
    if find(secret) is None:
        raise InputError(USED)
    user = accounts.create_user(username=username, password=password)
    return user, accept(secret, user)

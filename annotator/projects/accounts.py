"""Accounts, API tokens, and the one-use link that creates the first site admin."""

import hashlib
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import OperationalError, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from annotator.prepared import Prepared
from annotator.projects.models import SetupLink, Token
from modeling.errors import InputError

# A token's last use is noted no more often, so that hardly any request writes for it.
NOTED_EVERY = timedelta(minutes=10)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def find_user(username: str) -> User | None:
    if not username.isprintable():
        return None
    return User.objects.filter(username=User.normalize_username(username)).first()


def everyone() -> QuerySet[User]:
    """A name with a space is that of an account whose archive is still being imported."""
    return User.objects.exclude(username__contains=" ").order_by(Lower("username"))


def create_user(*, username: str, password: str | None, site_admin: bool = False) -> User:
    """An account without a password works by token only."""
    user = User(username=username, is_superuser=site_admin)
    _save_with_password(user, password)
    return user


def set_password(user: User, password: str) -> None:
    """Also wakes a dormant account."""
    user.is_active = True
    _save_with_password(user, password)
    user.reset_links.all().delete()


def set_email(user: User, email: str) -> None:
    """Links that went to the old address stop working."""
    user.email = email
    user.save(update_fields=["email"])
    user.reset_links.all().delete()


def _save_with_password(user: User, password: str | None) -> None:
    try:
        user.set_password(password)
        user.full_clean()
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.save()


def create_token(user: User, name: str = "") -> str:
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, digest=digest(secret), name=name)
    return secret


@Prepared
def _token_holder(hashed: str, since: datetime) -> QuerySet[User]:
    holder = User.objects.filter(tokens__digest=hashed, is_active=True)
    return holder.annotate(noted=Q(tokens__used_at__gt=since))


def user_of_token(secret: str) -> User | None:
    hashed, now = digest(secret), timezone.now()
    user = _token_holder.first(hashed, now - NOTED_EVERY)
    if user and not vars(user)["noted"]:
        # On a full disk, people can still read and download.
        with suppress(OperationalError):
            Token.objects.filter(digest=hashed).update(used_at=now)
    return user


def _an_admin_can_sign_in() -> bool:
    admins = User.objects.filter(is_superuser=True)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def create_setup_token() -> str | None:
    """The secret of a new setup link, or None once a site admin has a password."""
    if _an_admin_can_sign_in():
        return None
    secret = secrets.token_hex(24)
    SetupLink.objects.create(digest=digest(secret))
    return secret


def setup_link_is_valid(token: str) -> bool:
    return SetupLink.objects.filter(digest=digest(token)).exists() and not _an_admin_can_sign_in()


@transaction.atomic
def create_first_admin(*, token: str, username: str, password: str) -> User:
    """Naming a site admin who so far had only a token gives that account the password."""
    # Of two requests at once, only one finds links to delete.
    if not setup_link_is_valid(token) or not SetupLink.objects.all().delete()[0]:
        raise InputError("This link has already been used. Sign in instead.")
    user = find_user(username)
    if user is None or not user.is_superuser:
        return create_user(username=username, password=password, site_admin=True)
    _save_with_password(user, password)
    return user

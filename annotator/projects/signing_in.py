"""Checking passwords under django-axes, which counts the wrong ones for each account and client."""

import ipaddress
from typing import Any, cast

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest

WRONG_PASSWORD = "This is not your password."


def sign_in(request: HttpRequest, user: User) -> None:
    """For someone who has just proved who they are by a link."""
    auth.login(request, user, settings.AUTHENTICATION_BACKENDS[-1])


def knows_password(request: HttpRequest, password: str) -> bool:
    """Throttled like signing in, so that a stolen session or token is no way to guess the password."""
    credentials: dict[str, Any] = {"username": cast(User, request.user).username, "password": password}
    return auth.authenticate(request, **credentials) is not None


def client_address(request: HttpRequest) -> str | None:
    """Each proxy appends its caller to X-Forwarded-For, and whatever comes before that is the client's word.

    Whoever has one IPv6 address has the whole /64 around it.
    """
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    hops = [*filter(None, map(str.strip, forwarded)), request.META.get("REMOTE_ADDR", "")]
    try:
        address = ipaddress.ip_address(hops[-1 - settings.PROXIES :][0])
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))
    return str(address)

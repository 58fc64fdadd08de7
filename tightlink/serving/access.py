"""The optional token, which comes in a header, as `?token=`, or as a first part of the path."""

import hmac
import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from modeling.errors import InputError

_TOKEN = re.compile(r"[A-Za-z0-9._~+=-]+")
_PREFIX = re.compile(r"(?s)(/token/([^/]+))(/.*)?")
_IN_PATH = "tightlink.token"


def check_token(token: str) -> None:
    if not _TOKEN.fullmatch(token) or not token.strip("."):
        raise InputError("A token goes into URLs, so make it of letters, digits and the marks . _ ~ + = -")


def under_token_prefix(app: WSGIApplication) -> WSGIApplication:
    """Serves the app under /token/TOKEN too. The prefix is then no part of a path that could be logged."""

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if found := _PREFIX.fullmatch(environ["PATH_INFO"]):
            environ |= {"PATH_INFO": found[3] or "/", _IN_PATH: found[2]}
        return app(environ, start_response)

    return mounted


def require_token(token: str) -> None:
    """A browser sends no credentials with the OPTIONS request by which it asks whether it may."""
    header = request.headers.get("Authorization", "").split()
    in_header = header[1] if len(header) == 2 and header[0].lower() in ("bearer", "token") else ""
    offered = (in_header, _in_url())
    if request.method != "OPTIONS" and not any(
        hmac.compare_digest(t.encode(), token.encode()) for t in offered
    ):
        raise Unauthorized(
            "Give the token as the header 'Authorization: Bearer TOKEN', or add ?token=TOKEN to the address.",
            www_authenticate=WWWAuthenticate("bearer"),
        )


def root_url() -> str:
    """The service's address for this client, with its token if that was in the URL.

    The token goes in the path, since clients add their own query strings to what a manifest gives them.
    """
    token = _in_url()
    return request.url_root + (f"token/{token}/" if _TOKEN.fullmatch(token) else "")


def _in_url() -> str:
    # A "+" that was pasted into a query string arrives as a space.
    return request.environ.get(_IN_PATH) or request.args.get("token", "").replace(" ", "+")

"""One-use links that set a forgotten password."""

import logging
import secrets
from datetime import timedelta

from axes.utils import reset as forget_failed_sign_ins
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotator.projects import accounts
from annotator.projects.errors import Conflict
from annotator.projects.models import ResetLink
from modeling.errors import InputError

HANDED_OVER_FOR = timedelta(days=1)
MAILED_FOR = timedelta(hours=1)
# Anyone may ask for a mail, so this is all that a stranger can send to a colleague in an hour.
MOST_LINKS = 3
USED = "This link has expired or has already been used. Ask for a new one."
NO_MAIL = "This server sends no mail. Ask a site admin for a link that resets your password."
MAIL = """\
Someone asked to reset the password of the Tightlink account {username}.
This link sets a new one. It works once, within an hour:

{link}

If that was not you, ignore this message: your password stays as it is.
"""

log = logging.getLogger(__name__)


def make_link(user: User, site: str, lasting: timedelta = HANDED_OVER_FOR) -> tuple[ResetLink, str]:
    """The link's row and its address under `site`, which cannot be recovered later."""
    secret, now = secrets.token_hex(24), timezone.now()
    ResetLink.objects.filter(expires_at__lte=now).delete()
    link = user.reset_links.create(digest=accounts.digest(secret), expires_at=now + lasting)
    return link, site + reverse("reset", args=[secret])


def mail_link(username: str) -> None:
    """Says nothing of whether the account exists or has an address."""
    if not settings.SENDS_MAIL:
        raise Conflict(NO_MAIL)
    user = accounts.find_user(username)
    if not (user and user.email) or user.reset_links.filter(expires_at__gt=timezone.now())[MOST_LINKS - 1 :]:
        return
    # Never the request's own host, which whoever asks could point at a server of theirs.
    link, address = make_link(user, settings.PUBLIC_URL, MAILED_FOR)
    try:
        user.email_user("Reset your Tightlink password", MAIL.format(username=user.username, link=address))
    except OSError as error:
        link.delete()
        log.error("The link that resets the password of %s could not be mailed: %s", user.username, error)


def find(secret: str) -> ResetLink | None:
    return ResetLink.objects.filter(digest=accounts.digest(secret), expires_at__gt=timezone.now()).first()


@transaction.atomic
def reset(secret: str, password: str) -> User:
    """Whoever had the old password loses their sessions and tokens, and the owner may sign in at once."""
    link = find(secret)
    # Of two requests at once, only one finds a row to delete.
    if link is None or not link.delete()[0]:
        raise InputError(USED)
    accounts.set_password(link.user, password)
    link.user.tokens.all().delete()
    forget_failed_sign_ins(username=link.user.username)
    return link.user

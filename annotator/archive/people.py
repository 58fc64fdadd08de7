"""Who the people named in an archive are on this installation. An archive holds only their usernames."""

from collections.abc import Sequence
from itertools import count

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.projects.accounts import find_user
from annotator.projects.models import Project
from modeling.formats.faults import listed

# Leaves room for a suffix within the longest username.
_STEM_LENGTH = 130


def _prefix(project: Project) -> str:
    """No account that someone makes can begin so: a username has no spaces."""
    return f"draft {project.key.hex} "


def drafts(project: Project) -> QuerySet[User]:
    return User.objects.filter(username__startswith=_prefix(project))


def accounts_for(project: Project, usernames: Sequence[str], *, same_people: bool) -> list[User]:
    """With `same_people`, the account here of the same name. Else a dormant one, which `publish` names."""
    return [
        (find_user(name) if same_people else None)
        or User.objects.create(
            username=f"{_prefix(project)}{number}", password=make_password(None), is_active=False
        )
        for number, name in enumerate(usernames)
    ]


def publish(project: Project, accounts: Sequence[User], usernames: Sequence[str]) -> list[str]:
    """Names the dormant accounts, and returns sentences that say what became of everyone."""
    reused, made, renamed = [], [], []
    for account, name in zip(accounts, map(User.normalize_username, usernames), strict=True):
        if not account.username.startswith(_prefix(project)):
            reused.append(name)
            continue
        account.username = _free_name(name) if find_user(name) else name
        account.save(update_fields=["username"])
        made.append(account.username)
        if account.username != name:
            renamed.append(name)
    sentences = {
        "These accounts here now have their namesakes’ answers and roles: {}.": reused,
        "These names belong to accounts here, which were given no access: {}.": renamed,
        "These accounts were made, and cannot sign in until you add them on the Members page with a "
        "password: {}.": made,
    }
    return [sentence.format(listed(names)) for sentence, names in sentences.items() if names]


def _free_name(name: str) -> str:
    names = (f"{name[:_STEM_LENGTH]}.imported{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not find_user(name))

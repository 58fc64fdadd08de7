"""The way back in for someone who can reach the server's files, but cannot sign in."""

from modeling.errors import InputError
from tightlink.cli.server import DataDir, start_django

DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def reset_password(username: str, data_dir: DataDir = None) -> None:
    """Print a one-use link that sets an account's password. It works for a day."""
    start_django(data_dir)
    from django.conf import settings

    from annotator.projects import accounts, resets
    from tightlink.server.database import migrate

    migrate()
    user = accounts.find_user(username)
    if user is None:
        admins = ", ".join(accounts.everyone().filter(is_superuser=True).values_list("username", flat=True))
        raise InputError(f"There is no account named {username!r}. Site admins: {admins or 'none yet'}.")
    print(resets.make_link(user, settings.PUBLIC_URL or DEFAULT_ADDRESS)[1])

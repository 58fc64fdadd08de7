"""The installation's secret key, made on first start."""

import secrets
from pathlib import Path

from filelock import FileLock


def stored_secret_key(folder: Path) -> str:
    """Processes that start together all get the same key, which only their user can read."""
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()

"""The address at which people reach a deployment."""

import re

from modeling.errors import InputError

_ORIGIN = re.compile(r"(?P<origin>https?://(?P<host>[a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?)/?")


def origin_and_host(url: str) -> tuple[str, str]:
    """Both are empty for no address."""
    if not url:
        return "", ""
    if not (found := _ORIGIN.fullmatch(url.strip().lower())):
        raise InputError(f"TIGHTLINK_PUBLIC_URL must be like https://example.org, with no path: {url!r}.")
    return found["origin"], found["host"]

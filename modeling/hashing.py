"""Orders that look random and are the same in every process and every release."""

import hashlib
import json


def stable_rank(seed: int, *parts: str | int) -> int:
    """A 63-bit number fixed by its arguments."""
    digest = hashlib.blake2b(json.dumps([seed, *parts]).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1

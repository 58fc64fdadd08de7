"""The most that one request may hold. docs/using-a-linker.md states the same figures."""

MAX_BODY_BYTES = 16 * 2**20
MAX_TEXTS = 1_000
MAX_CHARACTERS = 2_500_000
MAX_SPANS = 20_000

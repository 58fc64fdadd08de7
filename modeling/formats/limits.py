"""The most that Tightlink reads. docs/formats.md states the same figures."""

MAX_FILE_BYTES = 256 * 2**20
MAX_TEXT_LENGTH = 5_000_000
MAX_ID_LENGTH = 500
MAX_NAME_LENGTH = 2_000
MAX_MENTION_LENGTH = 1_000
MAX_NESTING = 32

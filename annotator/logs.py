"""Naming the job and its project in every log record that a job emits."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_subject = ContextVar("subject", default="")


@contextmanager
def about(job: object) -> Iterator[None]:
    token = _subject.set(f" [{job}]")
    try:
        yield
    finally:
        _subject.reset(token)


class JobFilter(logging.Filter):
    """Gives each record a `job`, which is empty outside one."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.job = _subject.get()
        return True

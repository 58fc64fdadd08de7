"""Telling a fault that will pass, of the disk, the database or the storage, from a fault of the work."""

import errno
import os
import sqlite3

import botocore.exceptions as boto
import psycopg

_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
FULL_DISK = "the disk is full"
NO_DATABASE = "the database is not available"
NO_STORAGE = "the file storage is not available"
_SQLITE = {
    sqlite3.SQLITE_FULL: FULL_DISK,
    sqlite3.SQLITE_IOERR: "the disk cannot be written",
    sqlite3.SQLITE_BUSY: NO_DATABASE,
}


def outage_behind(error: BaseException | None) -> str | None:
    """What is out of order, if that is what led to the error."""
    if error is None:
        return None
    return _outage(error) or outage_behind(error.__cause__ or error.__context__)


def _outage(error: BaseException) -> str | None:
    if isinstance(error, sqlite3.OperationalError):
        return _SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if isinstance(error, psycopg.errors.DiskFull):
        return FULL_DISK
    if isinstance(error, psycopg.OperationalError | psycopg.InterfaceError):
        return NO_DATABASE
    if isinstance(error, boto.ConnectionError | boto.HTTPClientError):
        return NO_STORAGE
    if isinstance(error, boto.ClientError):
        return NO_STORAGE if error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500 else None
    if isinstance(error, OSError) and error.strerror in _NO_ROOM:
        return FULL_DISK
    # Libraries written in Rust give the system's words, and no errno.
    return FULL_DISK if any(f"{words} (os error" in str(error) for words in _NO_ROOM) else None

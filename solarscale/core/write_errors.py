"""Classifying the operating system's write errors, so that all commands report them alike."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from solarscale.core.errors import DiskFullError, InputError

_DISK_FULL_CODES = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})
_READ_ONLY_CODES = frozenset({errno.EROFS, errno.EACCES, errno.EPERM})
_GDAL_DISK_FULL = re.compile(r"disk is full|disk I/O error|No space left|File too large")
DISK_FULL_HINT = "Free disk space, also in the temporary directory, and run the command again."


def convert_write_error(error: OSError, location: str | None = None) -> InputError | None:
    """Return the error for a full or read-only disk, or None if `error` has another cause.

    Args:
        error: The operating system's error.
        location: The location to name. The default is the file of `error`, if it has one.

    Returns:
        A DiskFullError or an InputError.
    """
    location = location or error.filename
    cause = f"{location}: {error.strerror}" if location else error.strerror
    if error.errno in _DISK_FULL_CODES:
        return DiskFullError(f"{cause}. {DISK_FULL_HINT}")
    if error.errno in _READ_ONLY_CODES:
        return InputError(f"{cause}. Check the permissions, and whether the disk is read-only.")
    return None


@contextmanager
def report_full_disk(location: str) -> Iterator[None]:
    """Raise DiskFullError if GDAL, which reports only text, lacks space to write `location`."""
    try:
        yield
    except RuntimeError as error:  # The base class of pyogrio's errors.
        if match := _GDAL_DISK_FULL.search(str(error)):
            raise DiskFullError(f"{location}: {match[0]}. {DISK_FULL_HINT}") from None
        raise

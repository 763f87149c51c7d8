"""Typed errors for obstore's failures, which it reports only as text."""

import re
from collections.abc import Callable

from obstore.exceptions import AlreadyExistsError

from solarscale.core.errors import (
    AccessDeniedError,
    DiskFullError,
    InvalidRangeError,
    RequestRejectedError,
    StorageError,
)
from solarscale.core.locations import redact_url

_ACCESS_DENIED = re.compile(
    r"AccessDenied|UserProjectMissing|PublicAccessNotPermitted|\b40[13] [A-Z]"
)
_CREDENTIAL_FAILURE = re.compile(r"ExpiredToken|InvalidAccessKey|[Cc]redential|RefreshError")
_INVALID_RANGE = re.compile(r"InvalidRange|\b416 [A-Z]")
_CLIENT_ERROR = re.compile(r"status code: 4(?!08|29)\d\d")
_IGNORED_RANGE = re.compile(r"non-partial response|Range request")
_INVALID_KEY = re.compile(r'Path "(.*?)" contained (?:an )?(?:empty|illegal)|parsing Path "(.*?)"')
_DISK_FULL = re.compile(r"No space left on device|[Qq]uota exceeded|File too large")
_UNRETRIED_DISCONNECT = re.compile(r"HTTP error: .*\bretries: [0-2],", re.DOTALL)


def is_credential_failure(error: Exception) -> bool:
    """Return whether a request was denied, or its credentials are unusable."""
    return _is_access_denied(error) or bool(_CREDENTIAL_FAILURE.search(_get_summary(error)))


def is_unretried_disconnect(error: Exception) -> bool:
    """Return whether a connection broke in a request that obstore does not retry."""
    return bool(_UNRETRIED_DISCONNECT.search(str(error)))


def convert_error(
    error: Exception, location: str, get_denial_hint: Callable[[], str]
) -> StorageError:
    """Reduce a multi-line error, which may echo the request, to a typed one-line error.

    Args:
        error: The error of obstore or of a credential library.
        location: The redacted location of the object.
        get_denial_hint: Returns the remedy if access was denied.

    Returns:
        The error to raise.
    """
    text = _get_summary(error)
    if invalid_key := _INVALID_KEY.search(text):
        return StorageError(
            f"{location}: the key '{invalid_key[1] or invalid_key[2]}' has an empty, '.' or '..' "
            "segment, or a control character. Rename or delete that object."
        )
    if error_code := re.search(r"<Code>(\w+)</Code>", text):
        cause = error_code[1]
    elif status := re.search(r"status code: (\d{3}[\w ]*)", text):
        cause = status[1]  # The body may echo the signature.
    else:
        cause = text.partition("\n")[0].rpartition(" - ")[2].rstrip(": .")
    if _DISK_FULL.search(text):
        return DiskFullError(f"{location}: {cause}. Free disk space and run the command again.")
    if is_credential_failure(error):
        denial_type = AccessDeniedError if _is_access_denied(error) else StorageError
        return denial_type(f"{location}: access denied ({cause}). {get_denial_hint()}")
    if _INVALID_RANGE.search(cause):
        return InvalidRangeError(f"{location}: {cause}. The file is empty or truncated.")
    if _IGNORED_RANGE.search(text):
        return RequestRejectedError(
            f"{location}: the server ignored a range request. Use one that supports them."
        )
    error_type = RequestRejectedError if _CLIENT_ERROR.search(text) else StorageError
    return error_type(f"{location}: {cause}. Check that the location exists and is accessible.")


def _get_summary(error: Exception) -> str:
    return redact_url(error).partition("\n\nDebug source")[0]


def _is_access_denied(error: Exception) -> bool:
    # Azure answers an unsigned read with 409, which obstore takes for a failed conditional write.
    return isinstance(error, AlreadyExistsError) or bool(_ACCESS_DENIED.search(_get_summary(error)))

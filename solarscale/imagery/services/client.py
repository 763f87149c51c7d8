"""Rate-limited, retried requests to a service."""

import logging
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

import numpy as np

from solarscale.core.errors import InputError, RequestRejectedError, StorageError
from solarscale.core.http_session import READ_TIMEOUT_S, get_max_retries
from solarscale.core.locations import redact_url
from solarscale.core.object_stores import call_with_retries
from solarscale.imagery.services.responses import (
    ImageSizeError,
    InvalidResponseError,
    decode_image,
    is_size_limit,
    parse_document,
    read_exception_text,
)
from solarscale.imagery.services.throttling import get_host_throttle
from solarscale.imagery.services.urls import redact_response_text

if TYPE_CHECKING:
    import requests

DEFAULT_REQUEST_RATE = 10.0

_TRANSIENT_CLIENT_STATUS_CODES = (408, 429)
_MAX_RESPONSE_BYTES = 64 << 20
_MAX_RESPONSE_TIME_S = 180
_MAX_RETRY_AFTER_S = 600
_MAX_DOCUMENT_RETRIES = 2
"""A wrong URL, which also returns an invalid document, should fail within seconds."""
_MAX_CAUSE_LENGTH = 300

_logger = logging.getLogger(__name__)
_is_requesting = ContextVar("is_requesting", default=False)
_long_pauses: dict[str, tuple[float, str]] = {}
"""By service, the end of a `Retry-After` that is too long to wait for, and its error message."""


class TileSizeError(StorageError):
    """A service does not return images of the requested size."""


class ServiceClient:
    """Sends requests to one service.

    GDAL only decodes the images, because its WMS driver does not expose `Retry-After`.

    Attributes:
        url: The service's location as the user gave it. Errors name it, redacted.
        request_rate: The maximum requests per second of all processes on this machine.
    """

    def __init__(self, url: str, request_rate: float | None) -> None:
        self.url = url
        self.request_rate = request_rate or DEFAULT_REQUEST_RATE
        self._throttle = get_host_throttle(url)

    def fetch_tile(
        self,
        url: str,
        shape: tuple[int, int] | None,
        *,
        is_sparse: bool,
        get_retry_limit: Callable[[Exception], int] | None = None,
    ) -> np.ndarray | None:
        """Fetch and decode an image.

        Args:
            url: The request.
            shape: The expected rows and columns, or None for any.
            is_sparse: Whether HTTP 404 means that the service has no imagery there.
            get_retry_limit: Further limits the number of retries, given an error.

        Returns:
            (band, y, x) uint8 RGBA values, or None if the service has no such tile.

        Raises:
            StorageError: No attempt returned a complete image of `shape`.
        """

        def run_attempt() -> np.ndarray | None:
            body = self._fetch_body(url, (204, 404) if is_sparse else (204,))
            try:
                return None if body is None else decode_image(body, shape)
            except InvalidResponseError as error:
                error_type = TileSizeError if isinstance(error, ImageSizeError) else StorageError
                raise error_type(self._describe_failure(url, str(error))) from None

        def get_combined_limit(error: Exception) -> int:
            return min(_get_retry_limit(error), (get_retry_limit or _get_retry_limit)(error))

        return call_with_retries(run_attempt, get_combined_limit)

    def fetch_capabilities(self, url: str, root_tags: tuple[str, ...]) -> Element:
        """Return the XML document at `url`, with the namespaces removed from its tags.

        Raises:
            InputError: The response is not XML whose root is one of `root_tags`.
        """
        for _ in range(1 + min(get_max_retries(), _MAX_DOCUMENT_RETRIES)):
            body = call_with_retries(partial(self._fetch_body, url, (204, 404)), _get_retry_limit)
            if body is None:
                cause = "HTTP 404 or 204"
                break
            root = parse_document(body)
            if root is not None and root.tag in root_tags:
                return root
            cause = read_exception_text(body) or "the response is other XML, or not XML"
        raise InputError(
            f"{redact_url(self.url)} returns no capabilities document "
            f"({self._redact_cause(url, cause)}). Check the URL and its key."
        )

    def _fetch_body(self, url: str, missing_status_codes: tuple[int, ...]) -> bytes | None:
        """Send one request. Return None if its status is one of `missing_status_codes`."""
        import requests
        import urllib3

        resume_time, message = _long_pauses.get(self.url, (0, ""))
        if time.time() < resume_time:
            raise RequestRejectedError(message)
        session = _create_session()
        self._throttle.wait_for_turn(self.request_rate)
        try:
            with (
                _is_requesting.set(True),
                session.get(url, timeout=READ_TIMEOUT_S, stream=True) as response,
            ):
                body = self._read_body(url, response)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise StorageError(self._describe_failure(url, type(error).__name__)) from None
        if response.status_code in missing_status_codes:
            return None
        if not response.ok:
            self._apply_retry_after(url, response)
            raise self._build_status_error(url, response.status_code, body)
        return body

    def _read_body(self, url: str, response: requests.Response) -> bytes:
        deadline = time.monotonic() + _MAX_RESPONSE_TIME_S
        body = bytearray()
        while chunk := response.raw.read1(1 << 20, decode_content=True):
            body += chunk
            if len(body) > _MAX_RESPONSE_BYTES:
                cause = f"the response exceeds {_MAX_RESPONSE_BYTES >> 20} MiB"
                raise RequestRejectedError(self._describe_failure(url, cause))
            if time.monotonic() > deadline:
                cause = f"the response took over {_MAX_RESPONSE_TIME_S} s"
                raise StorageError(self._describe_failure(url, cause))
        return bytes(body)

    def _apply_retry_after(self, url: str, response: requests.Response) -> None:
        """Pause all requests to the host as `response` demands, or fail if that is too long."""
        import urllib3

        try:
            delay_s = urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
        except KeyError, urllib3.exceptions.InvalidHeader:
            return
        if delay_s > _MAX_RETRY_AFTER_S:
            cause = f"HTTP {response.status_code} with Retry-After of at least {delay_s:,.0f} s"
            message = self._describe_failure(url, cause)
            _long_pauses[self.url] = (time.time() + delay_s, message)
            raise RequestRejectedError(message)
        _logger.debug("%s sent Retry-After: %.0f s.", redact_url(self.url), delay_s)
        self._throttle.pause_requests(delay_s)

    def _build_status_error(self, url: str, status_code: int, body: bytes) -> StorageError:
        exception_text = read_exception_text(body) or ""
        cause = f"HTTP {status_code}; {exception_text}".removesuffix("; ")
        message = self._describe_failure(url, cause)
        if status_code in (400, 500) and is_size_limit(exception_text):
            return TileSizeError(message)
        is_transient = status_code >= 500 or status_code in _TRANSIENT_CLIENT_STATUS_CODES
        return StorageError(message) if is_transient else RequestRejectedError(message)

    def _describe_failure(self, url: str, cause: str) -> str:
        return (
            f"{redact_url(self.url)}: a request failed ({self._redact_cause(url, cause)}). Check "
            "the URL, its key and the service's limits, and run the command again."
        )

    def _redact_cause(self, url: str, cause: str) -> str:
        return redact_response_text(cause, [self.url, url])[:_MAX_CAUSE_LENGTH].rstrip(".")


def _get_retry_limit(error: Exception) -> int:
    is_transient = isinstance(error, StorageError) and not isinstance(error, RequestRejectedError)
    return get_max_retries() if is_transient else 0


@cache
def _create_session() -> requests.Session:
    """Return a session without retries of its own, which would bypass the rate limit."""
    import requests

    # These loggers quote the path of each request, which may contain a key.
    for name in ("urllib3.connectionpool", "urllib3.connection", "urllib3.response"):
        logging.getLogger(name).addFilter(lambda _: not _is_requesting.get())
    session = requests.Session()
    session.headers["User-Agent"] = "solarscale"
    return session

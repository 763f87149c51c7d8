"""Clients for object stores and web servers, the choice of signing, and the retry policy."""

import base64
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, urlsplit

from obstore.store import HTTPStore, ObjectStore

from solarscale.core.buckets.aws import S3Bucket, get_aws_config
from solarscale.core.buckets.azure import UserContainer
from solarscale.core.buckets.base import Bucket
from solarscale.core.buckets.google import GoogleBucket
from solarscale.core.buckets.planetary_computer import PlanetaryComputerContainer
from solarscale.core.errors import AccessDeniedError, StorageError
from solarscale.core.http_session import READ_TIMEOUT_S, get_max_retries
from solarscale.core.locations import HTTP_SCHEMES, redact_url
from solarscale.core.storage_errors import is_credential_failure

type Operation[T] = Callable[[ObjectStore], T]

_MAX_BACKOFF_S = 10
_BUCKET_TYPES: dict[str, Callable[[str], Bucket]] = {
    **dict.fromkeys(("s3", "s3a"), S3Bucket),
    **dict.fromkeys(("gs", "gcs"), GoogleBucket),
    **dict.fromkeys(("az", "azure", "abfs", "abfss", "adl"), UserContainer),
    "pc": PlanetaryComputerContainer,
}

_buckets: dict[tuple[str, str], Bucket] = {}
_buckets_lock = threading.Lock()


def split_bucket_url(url: str) -> tuple[Bucket | None, str]:
    """Return the bucket of `url` and the key within it, or None and `url` for a web server.

    Raises:
        StorageError: The scheme is unsupported, or the URL contains credentials.
    """
    if url.startswith(HTTP_SCHEMES):
        return None, url
    scheme, _, path = url.partition("://")
    authority, _, key = path.partition("/")
    if scheme not in _BUCKET_TYPES:
        raise StorageError(
            f"{redact_url(url)}: the scheme {scheme}:// is not supported. Use s3://, gs://, az://, "
            "https:// or a local path."
        )
    if re.search("[:?]", authority):
        raise StorageError(
            f"A {scheme}:// URL cannot contain credentials. Provide them in the environment."
        )
    with _buckets_lock:
        if (scheme, authority) not in _buckets:
            _buckets[scheme, authority] = _BUCKET_TYPES[scheme](authority)
        return _buckets[scheme, authority], key


def get_client(url: str) -> ObjectStore:
    """Return a cached client for reads, whose keys are relative to `url`."""
    bucket, prefix = split_bucket_url(url)
    if bucket is None:
        return _create_http_client(url)
    return _create_bucket_client(bucket, prefix, bucket.signs_reads, bucket.region)


def call_with_client[T](url: str, operation: Operation[T], *, is_write: bool = False) -> T:
    """Run `operation` in the bucket's region, and with the signing that the bucket accepts.

    Args:
        url: The prefix that the operation's keys are relative to.
        operation: An idempotent function of the client.
        is_write: Whether `operation` modifies the store. A write is always signed.

    Returns:
        The result of `operation`.

    Raises:
        AccessDeniedError: There are no credentials for a write.
        Exception: The error of obstore or of a credential library.
    """
    bucket, prefix = split_bucket_url(url)
    if bucket is None:
        return operation(get_client(url))

    def send_request(is_signed: bool) -> T:
        region = bucket.region
        try:
            return operation(_create_bucket_client(bucket, prefix, is_signed, region))
        except Exception as error:  # obstore's errors have no common base class.
            bucket.update_region(error)
            if bucket.region == region:
                raise
        return operation(_create_bucket_client(bucket, prefix, is_signed, bucket.region))

    if not is_write:
        return _read_with_either_signing(bucket, send_request)
    if not bucket.has_credentials():
        raise AccessDeniedError(
            f"{redact_url(url)}: no credentials were found for writing. {bucket.CREDENTIALS_HINT}"
        )
    return send_request(True)


def _read_with_either_signing[T](bucket: Bucket, send_request: Callable[[bool], T]) -> T:
    """Repeat a denied read with the opposite signing, and remember which one succeeds."""
    is_signed = bucket.signs_reads
    try:
        result = send_request(is_signed)
    except Exception as error:  # obstore's errors have no common base class.
        # Azure answers an unsigned request for a private blob with 404.
        is_missing = isinstance(error, FileNotFoundError)
        may_be_private = is_missing and not is_signed and not bucket.is_verified
        is_denied = may_be_private or (not is_missing and is_credential_failure(error))
        if not (is_denied and bucket.has_credentials()):
            raise
        try:
            result = send_request(not is_signed)
        except Exception:
            if is_signed or is_missing:
                raise error from None
            raise
        bucket.prefers_unsigned = is_signed
    bucket.is_verified = True
    return result


def verify_bucket(url: str, probe: Operation[object]) -> None:
    """Find a bucket's region and signing with `probe`, unless an earlier read has.

    GDAL and zarr send their own requests, and report any failure that remains.
    """
    bucket, _ = split_bucket_url(url)
    if bucket and not bucket.is_verified:
        with suppress(Exception):
            call_with_client(url, probe)


def get_denial_hint(url: str) -> str:
    """Return the remedy for a denied request to `url`."""
    with suppress(Exception):  # The denial may be a failure to load the credentials.
        bucket, _ = split_bucket_url(url)
        return bucket.get_denial_hint() if bucket else "Use a URL with a valid signature."
    return "Check or renew the credentials."


def _build_store_options() -> dict[str, Any]:
    return {
        "client_options": {
            "allow_http": True,
            "timeout": "600s",
            "read_timeout": f"{READ_TIMEOUT_S}s",
        },
        "retry_config": {
            "max_retries": get_max_retries(),
            "backoff": {
                "init_backoff": timedelta(seconds=0.1),
                "max_backoff": timedelta(seconds=_MAX_BACKOFF_S),
                "base": 2,
            },
            "retry_timeout": timedelta(minutes=3),
        },
    }


@lru_cache(maxsize=256)
def _create_http_client(url: str) -> ObjectStore:
    options = _build_store_options()
    parts = urlsplit(url)
    userinfo, _, host = parts.netloc.rpartition("@")
    if userinfo:  # obstore ignores it in a URL.
        user, _, password = map(unquote, userinfo.partition(":"))
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        options["client_options"]["default_headers"] = {"Authorization": f"Basic {token}"}
    return HTTPStore(parts._replace(netloc=host).geturl(), **options)


@lru_cache(maxsize=256)
def _create_bucket_client(
    bucket: Bucket, prefix: str, is_signed: bool, region: str | None
) -> ObjectStore:
    """Create a client. `region` is only a cache key."""
    return bucket.create_store(prefix or None, is_signed=is_signed, **_build_store_options())


def _discard_clients() -> None:
    """Reload AWS's credential files at the next request. Other tokens are renewed by expiry."""
    get_aws_config.cache_clear()
    _create_http_client.cache_clear()
    _create_bucket_client.cache_clear()
    for bucket in list(_buckets.values()):
        bucket.is_verified = False


def clear_credential_cache() -> None:
    """Make the next request to each bucket resolve all of its settings again."""
    _discard_clients()
    _buckets.clear()


def call_with_retries[T](
    operation: Callable[[], T], get_retry_limit: Callable[[Exception], int]
) -> T:
    """Retry a remote operation with fresh credentials and exponential backoff.

    This covers what the client libraries do not retry themselves: expired credentials, cached
    failures, and conditional writes whose connection broke.

    Args:
        operation: An idempotent call.
        get_retry_limit: Returns the number of retries that an error allows.

    Returns:
        The result of the first successful call.

    Raises:
        Exception: The error of the last attempt.
    """
    retry_count = 0
    while True:
        try:
            return operation()
        except Exception as error:  # The libraries' errors have no common base class.
            if retry_count >= get_retry_limit(error):
                raise
        _discard_clients()
        if retry_count:
            time.sleep(min(0.25 * 2**retry_count, _MAX_BACKOFF_S))
        retry_count += 1

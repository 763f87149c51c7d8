"""Per-file GDAL settings: virtual paths, sidecar probing, HTTP limits and credentials."""

from collections.abc import Sequence
from typing import Any

import obstore
import rasterio

from solarscale.core.buckets.azure import AzureContainer
from solarscale.core.http_session import READ_TIMEOUT_S, get_max_retries
from solarscale.core.locations import is_url
from solarscale.core.object_stores import split_bucket_url, verify_bucket
from solarscale.geo.gdal_env import create_gdal_env, set_path_options
from solarscale.imagery.discovery.archives import split_archive_path
from solarscale.imagery.discovery.files import GDAL_PREFIXES, get_suffix

_MAX_HTTP_RETRIES = 5


def to_gdal_path(path: str) -> str:
    """Convert a URL or an archive member to a GDAL virtual path such as `/vsis3/...`."""
    if member := split_archive_path(path):
        return f"/vsizip/{{{to_gdal_path(member.archive)}}}/{member.name}"
    if not is_url(path):
        return path
    bucket, key = split_bucket_url(path)
    return f"{bucket.GDAL_PREFIX}{bucket.name}/{key}" if bucket else f"/vsicurl/{path}"


def create_file_env(path: str, remote_dependencies: Sequence[str] = ()) -> rasterio.Env:
    """Create the GDAL environment in which to open and read one file.

    Args:
        path: An absolute path or a URL.
        remote_dependencies: The URLs of the sidecars or VRT members that GDAL opens with it.

    Returns:
        A context manager that applies to the calling thread.
    """
    options = _build_http_options() if is_url(path) or remote_dependencies else {}
    paths = (path, *remote_dependencies)
    # Each probe for a remote sidecar costs a request, so only the known ones are allowed.
    if is_url(path) and get_suffix(path) != ".vrt":
        if remote_dependencies:
            options["CPL_VSIL_CURL_ALLOWED_EXTENSIONS"] = ",".join(map(get_suffix, paths))
        else:
            options["GDAL_DISABLE_READDIR_ON_OPEN"] = "EMPTY_DIR"
    urls_by_bucket = {tuple(url.split("/", 3)[:3]): url for url in paths if is_url(url)}
    for url in urls_by_bucket.values():
        options |= _configure_bucket(url)
    return create_gdal_env(**options)


def _build_http_options() -> dict[str, Any]:
    return {
        "GDAL_HTTP_MAX_RETRY": min(get_max_retries(), _MAX_HTTP_RETRIES),
        "GDAL_HTTP_RETRY_DELAY": 0.2,
        "GDAL_HTTP_CONNECTTIMEOUT": READ_TIMEOUT_S,
        "GDAL_HTTP_LOW_SPEED_TIME": READ_TIMEOUT_S,
        "GDAL_HTTP_LOW_SPEED_LIMIT": 1,
        # Otherwise GDAL caches failures and replaced files for the life of the process.
        "CPL_VSIL_CURL_NON_CACHED": ":".join(GDAL_PREFIXES.values()),
    }


def _configure_bucket(url: str) -> dict[str, str]:
    """Give GDAL the settings that obstore uses for `url`, so that it searches for none.

    Returns:
        The options that must be set in the calling thread's environment.
    """
    bucket, key = split_bucket_url(url)
    if bucket is None:
        return {}
    verify_bucket(url.removesuffix(key), lambda store: obstore.head(store, key))
    options = bucket.build_gdal_options()
    if isinstance(bucket, AzureContainer):  # Its GDAL path does not identify the account.
        return options
    set_path_options(f"{bucket.GDAL_PREFIX}{bucket.name}/", options)
    return {}

"""Locations (local paths and URLs): resolving them, and redacting their secrets."""

import logging
import os
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from solarscale.core.service_urls import (
    CREDENTIAL_NAME,
    compute_mask_digest,
    detect_protocol,
    mask_path,
)

Location = str | Path
"""A local path or a URL."""

HTTP_SCHEMES = ("http://", "https://")

_REDACTION_MARKER = "#redacted"
_DIGEST_PARAMETER = "redacted"
_PUBLIC_PARAMETERS = {
    # STAC item search, its extensions, and OGC API Features.
    *("collections", "ids", "bbox", "bbox-crs", "intersects", "datetime", "limit", "offset"),
    *("filter", "filter-lang", "filter-crs", "query", "q", "sortby", "fields", "crs", "page"),
    *("f", "format", "lang"),
    # The version of an object in S3, Google Cloud Storage and Azure.
    *("versionid", "generation", "snapshot"),
    # WMS, WMTS and MapServer.
    *("service", "request", "version", "layer", "layers", "style", "styles", "srs", "time"),
    *("width", "height", "transparent", "exceptions", "bgcolor", "map"),
    *("tilematrixset", "tilematrix", "tilerow", "tilecol"),
    _DIGEST_PARAMETER,
}
"""Providers name their secrets freely, so every other query parameter is treated as one."""

_TILE_PLACEHOLDERS = ("{x}", "{y}", "{-y}", "{z}")
_HTTP_PATTERN = re.compile(r"https?:/|/vsicurl", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(r"[?&][\w-]*(sig|token|key|secret|credential)\w*=", re.IGNORECASE)
_USERINFO = re.compile(
    # In `abfs://container@account.dfs.core.windows.net`, the container is not a user.
    r"(?:(?<=://)|(?<=http:/)|(?<=https:/))(?![\w-]+@[\w-]+\.(?:dfs|blob)\.)"
    # A colon that no port follows starts a password, which may contain unescaped delimiters.
    r"(?:[^/?#:@\[\s]*:(?!\d*[/?#\s])[^@\n]{0,512}@(?:[^/?#\s]*@)?|[^/?#\s]*@)"
)
_URL_IN_TEXT = re.compile(
    r"(?<![^\s?])(?P<base>[^\s?]+)\?"
    # A query continues after unescaped spaces if another parameter follows them.
    r"(?P<query>\S+(?:(?: +[^\s?&]+){0,8}? +[^\s?&]*&[\w-]+=\S*)*)"
)
_HTTP_URL_IN_TEXT = re.compile(r"https?://[^\s'\"<>]+")
_FRAGMENT_IN_TEXT = re.compile(r"(https?:/[^\s#]{1,2048})#\S*[^\s.,:;)'\"]", re.IGNORECASE)
_GLOB_REMAINDER = re.compile(r".{0,5}|[/._].*|.*[*?].*|.*\.\w{2,4}")
_CLOSING_PUNCTUATION = ".,:;)]>'\"`"


def is_url(location: Location) -> bool:
    """Return whether `location` has a URL scheme."""
    return "://" in str(location)


def make_absolute(location: Location) -> str:
    """Return an absolute path, or a URL without a trailing slash. `file://` URLs become paths."""
    location = str(location)
    if location.startswith("file://"):
        location = unquote(urlsplit(location).path)
    if not is_url(location):
        return os.path.abspath(location)
    base, query = split_query(location)
    return base.rstrip("/") + query


def split_query(location: str) -> tuple[str, str]:
    """Split an HTTP URL before its `?`. In other locations, `?` is part of a name or a glob."""
    if not location.startswith(HTTP_SCHEMES):
        return location, ""
    base, separator, query = location.partition("?")
    return base, separator + query


def resolve_path(path: str, base_directory: str) -> str:
    """Resolve a path from a config file against the directory that it is relative to.

    Args:
        path: A URL, an absolute path, or a relative path. A leading `~` is expanded.
        base_directory: An absolute path or a URL.

    Returns:
        A URL or an absolute path. Local paths are not normalized, because checkpoint
        fingerprints hash them as written.
    """
    if is_url(path):
        return path
    path = os.path.expanduser(path)
    if is_url(base_directory) and not os.path.isabs(path):
        scheme, _, base_path = base_directory.partition("://")
        return f"{scheme}://{posixpath.normpath(f'{base_path}/{path}')}"
    return os.path.join(base_directory, path)


def get_file_name(location: Location) -> str:
    """Return the last path component of `location`, without a URL's signature."""
    return Path(split_query(redact_url(location))[0]).name


def redact_url(location: object) -> str:
    """Remove the user, the password, the fragment and the secret parameters of a URL.

    In the URL of an imagery service, the path segments that may be keys are masked too.

    Args:
        location: A path, a URL, or an exception, which is treated as external text.

    Returns:
        The redacted location. Local paths, globs and public parameters are unchanged.
    """
    if isinstance(location, BaseException):
        return redact_external_text(location)
    text = str(location).removesuffix(_REDACTION_MARKER)
    if detect_protocol(text):
        return _redact_service_url(text)
    if _HTTP_URL_IN_TEXT.search(text, 1):  # For example, `2024=URL` or a list.
        text = _HTTP_URL_IN_TEXT.sub(_redact_service_match, text)
    if "?" not in text and "@" not in text and "#" not in text:
        return text
    base, _, query = _USERINFO.sub("", text).partition("?")
    if _HTTP_PATTERN.search(text):
        return base.partition("#")[0] + _redact_query(query)
    is_remote = is_url(text) or "/vsi" in text
    if (is_remote and "=" in query) or _SECRET_PARAMETER.search(text):
        return base + _redact_query(query)
    return _USERINFO.sub("", text)


def format_recorded_location(location: Location) -> str:
    """Return the redacted `location` to store, marked if redaction removed a part of it."""
    redacted_location = redact_url(location)
    # The URL of a WMS conventionally ends with a separator, which redaction drops.
    if redacted_location in (str(location), str(location).rstrip("?&")):
        return redacted_location
    return redacted_location + _REDACTION_MARKER


def is_redacted(recorded_location: str) -> bool:
    """Return whether a result of `format_recorded_location` is too incomplete to reopen."""
    return recorded_location.endswith(_REDACTION_MARKER)


def redact_external_text(text: object) -> str:
    """Redact the URLs in a message or a traceback. Libraries also quote them without a host."""
    redacted_text = _USERINFO.sub("", str(text))
    redacted_text = _HTTP_URL_IN_TEXT.sub(_redact_service_match, redacted_text)
    redacted_text = _URL_IN_TEXT.sub(_redact_match, redacted_text)
    return _FRAGMENT_IN_TEXT.sub(r"\1", redacted_text)


def redact_log_record(record: logging.LogRecord) -> bool:
    """Redact a record's message in place. It is a `logging` filter that accepts every record."""
    record.msg = redact_external_text(record.getMessage())
    record.args = ()
    return True


def _redact_service_url(url: str) -> str:
    """Parameters that may select the imagery become a digest, so that services stay distinct."""
    base, _, query = _USERINFO.sub("", url).partition("#")[0].partition("?")
    parameters = list(filter(None, query.split("&")))
    vendor_parameters = [
        parameter
        for parameter in parameters
        if not _is_public_parameter(parameter)
        and not CREDENTIAL_NAME.search(parameter.partition("=")[0])
    ]
    if vendor_parameters:
        digest = compute_mask_digest("&".join(sorted(vendor_parameters)))
        parameters.append(f"{_DIGEST_PARAMETER}={digest}")
    return mask_path(base) + _redact_query("&".join(parameters))


def _redact_service_match(match: re.Match[str]) -> str:
    url = match[0].rstrip(_CLOSING_PUNCTUATION)
    if not detect_protocol(url):
        return match[0]
    return _redact_service_url(url) + match[0].removeprefix(url)


def _redact_match(match: re.Match[str]) -> str:
    query = match["query"].rstrip(_CLOSING_PUNCTUATION)
    is_url_query = "=" in query or _HTTP_PATTERN.search(match["base"])
    if not is_url_query and _GLOB_REMAINDER.fullmatch(query):
        return match[0]
    return match["base"] + _redact_query(query) + match["query"].removeprefix(query)


def _redact_query(query: str) -> str:
    """Return the public parameters of `query` as written, after a `?`, or an empty string."""
    parameters = query.partition("#")[0].split("&")
    public_query = "&".join(filter(_is_public_parameter, parameters))
    return f"?{public_query}" if public_query else ""


def _is_public_parameter(parameter: str) -> bool:
    name, separator, value = unquote(parameter).partition("=")
    if value in _TILE_PLACEHOLDERS:
        return True
    has_nested_parameters = ";" in value or "?" in value
    return bool(separator) and name.lower() in _PUBLIC_PARAMETERS and not has_nested_parameters

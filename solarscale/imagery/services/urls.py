"""Editing the URLs of a service, and handling their keys."""

import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote, urlencode, urlsplit

from solarscale.core.locations import (
    format_recorded_location,
    is_redacted,
    redact_external_text,
    redact_url,
)
from solarscale.core.service_urls import PLACEHOLDER, detect_protocol, mask_path, parse_query

SERVICE_URLS_VARIABLE = "SOLARSCALE_SERVICE_URLS"

_MIN_SECRET_LENGTH = 4

_urls_by_recorded_location: dict[str, str] = {}


def register_service_url(url: str) -> None:
    """Keep `url` in this process's memory, so that later steps can reopen what it scans."""
    _urls_by_recorded_location[format_recorded_location(url)] = url


def find_complete_url(recorded_location: str) -> str:
    """Return the URL of a redacted service, if it is in the environment or is registered.

    Any other `recorded_location` is returned unchanged.
    """
    if not is_redacted(recorded_location):
        return recorded_location
    for url in os.environ.get(SERVICE_URLS_VARIABLE, "").split():
        if detect_protocol(url) and format_recorded_location(url) == recorded_location:
            return url
    return _urls_by_recorded_location.get(recorded_location, recorded_location)


def fill_placeholders(template: str, values: dict[str, object]) -> str:
    """Replace the placeholders whose lowercase names are keys of `values`."""

    def format_value(match: re.Match[str]) -> str:
        name = match[1].lower()
        return quote(str(values[name]), safe=":,") if name in values else match[0]

    return PLACEHOLDER.sub(format_value, template)


def update_query(url: str, values: dict[str, str | None]) -> str:
    """Set parameters regardless of case, and delete those that are None. Others stay as written."""
    base, _, query = url.partition("#")[0].partition("?")
    names = {name.lower() for name in values}
    parts = [part for part in query.split("&") if part.partition("=")[0].lower() not in names]
    new_values = {name: value for name, value in values.items() if value is not None}
    parts.append(urlencode(new_values, safe=":,/{}", quote_via=quote))
    return f"{base}?{'&'.join(filter(None, parts))}".removesuffix("?")


def copy_credentials(url: str, template: str) -> str:
    """Add the user info and the secret parameters of `url` to a `template` on the same host."""
    origin = urlsplit(url)
    target = urlsplit(template)
    is_same_host = (origin.hostname, origin.port) == (target.hostname, target.port)
    if not is_same_host:
        return template
    template_names = parse_query(template).keys()
    parts = [
        part
        for part in _list_secret_parameters(url)
        if part.partition("=")[0].lower() not in template_names
    ]
    query = "&".join(filter(None, [target.query, *parts]))
    scheme = "https" if origin.scheme == "https" else target.scheme
    return target._replace(scheme=scheme, netloc=origin.netloc, query=query).geturl()


def redact_response_text(text: str, urls: Iterable[str]) -> str:
    """Redact a message about a request to `urls`. A server may quote a key outside any URL."""
    secrets = {secret for url in urls for secret in _iter_secrets(url)}
    secrets |= set(map(unquote, secrets))
    for secret in sorted(secrets, key=lambda secret: (-len(secret), secret)):
        if len(secret) >= _MIN_SECRET_LENGTH:
            text = text.replace(secret, "***")
    return " ".join(redact_external_text(text).split())


def _iter_secrets(url: str) -> Iterator[str]:
    parts = urlsplit(url)
    yield from parts.netloc.rpartition("@")[0].split(":")
    yield from (part.partition("=")[2] or part for part in _list_secret_parameters(url))
    public_segments = mask_path(f"https://{parts.path}").split("/")
    for segment in parts.path.split("/"):
        if segment not in public_segments:
            yield from re.split("[;=]", PLACEHOLDER.sub(";", segment))


def _list_secret_parameters(url: str) -> list[str]:
    public_parts = urlsplit(redact_url(url)).query.split("&")
    return [part for part in urlsplit(url).query.split("&") if part and part not in public_parts]

"""Recognizing the URL of a WMS, WMTS or XYZ service, and masking the keys in its path."""

import hashlib
import re
from typing import Literal
from urllib.parse import parse_qsl, unquote

type Protocol = Literal["WMS", "WMTS", "XYZ"]

PLACEHOLDER = re.compile(r"(?:\$?\{|%7B)(-?\w+)(?:\}|%7D)", re.IGNORECASE)
CREDENTIAL_NAME = re.compile(
    r"key|token|secret|sig(?!n)|signature|auth|passw|pwd|credential|sess|ticket|licen[cs]e|user"
    r"|login|connectid|expire|policy|x-amz",
    re.IGNORECASE,
)
"""Matches a part of the usual names of parameters that identify the client, not the imagery."""

_ENDPOINT_NAME = re.compile(r"(?:[^.]*[_-])?(wms|wmts|wmsserver|ows|mapserv)(?:[_-][^.]*)?")
_SESSION_PARAMETER = re.compile(r";\w*sess\w*=[^/;]*", re.IGNORECASE)
_MASK = re.compile(r"redacted-[a-p]{8}")
_HEX_TO_LETTERS = str.maketrans("0123456789abcdef", "abcdefghijklmnop")
"""Digits in a mask could be taken for a year."""
_PUBLIC_TERM = re.compile(
    r"ortho|orto|photo|foto|dop|naip|aerial|luftbild|satellit|imag|raster|mosaic|tile|map|layer"
    r"|wms|wmts|xyz|serv|proxy|cache|geo|gis|data|inspire|public|default|current|latest|style"
    r"|normal|epsg|utm|mercator|google|grid|cgi|capabilities|jpeg|webp|topo|porta",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(?:[A-Z]*(?:[a-z]+[A-Z]{0,5})*+(?:\d{1,5}+(?:c?m\b)?)?(?:[-_.: ]|$))++")
_SHORT_CODE = re.compile(r".{0,5}|\d\.\d\.\d|(?:19|20)\d\d(?:-?\d\d){1,2}", re.DOTALL)
_IMAGE_SUFFIX = re.compile(r"(?:@\dx)?\.(?:png|jpe?g|webp|tiff?)\d{0,3}$", re.IGNORECASE)
_MAX_PUBLIC_SEGMENT_LENGTH = 64
_MAX_LETTERS_PER_TERM_LETTER = 3
"""A random key may contain a short term by chance."""


def detect_protocol(location: object) -> Protocol | None:
    """Return the protocol of a service's URL, or None for any other location."""
    url = str(location)
    if not url.startswith(("http://", "https://")):
        return None
    placeholders = list_placeholders(url)
    if placeholders >= {"z", "x"} and placeholders & {"y", "-y"}:
        return "XYZ"
    parameters = parse_query(url)
    service = parameters.get("service", "").lower()
    request = parameters.get("request", "").lower()
    path = url.partition("#")[0].partition("?")[0].partition("://")[2].partition("/")[2]
    name = path.rstrip("/").rpartition("/")[2].partition(";")[0].lower()
    is_stac = "collections/" in path
    match = None if is_stac or service else _ENDPOINT_NAME.fullmatch(name)
    endpoint = match[1] if match else None
    if service == "wms" or request == "getmap":
        return "WMS"
    if service == "wmts" or request == "gettile" or "tilerow" in placeholders:
        return "WMTS"
    if endpoint == "wmts" or name.endswith("capabilities.xml"):
        return "WMTS"
    return "WMS" if request == "getcapabilities" or endpoint else None


def list_placeholders(template: str) -> set[str]:
    """Return the lowercase names that `template` has in braces."""
    return {name.lower() for name in PLACEHOLDER.findall(template)}


def parse_query(url: str) -> dict[str, str]:
    """Return the non-empty query parameters of `url`, by lowercase name."""
    query = url.partition("#")[0].partition("?")[2]
    return {name.lower(): value for name, value in parse_qsl(query)}


def mask_path(url: str) -> str:
    """Replace each path segment that may be a key by its digest, and remove session ids.

    Providers choose the position and the form of a key freely, so a segment is kept only if it is
    recognized as public. The digest keeps two services distinct.

    Args:
        url: A service's URL without its query.

    Returns:
        A URL with the same placeholders. Masking it again does not change it.
    """
    scheme, _, remainder = url.partition("://")
    host, *segments = _SESSION_PARAMETER.sub("", remainder).split("/")
    masked_segments = [
        _mask_segment(segment, is_key=bool(CREDENTIAL_NAME.search(previous_segment)))
        for previous_segment, segment in zip(["", *segments], segments, strict=False)
    ]
    return "/".join([f"{scheme}://{host}", *masked_segments])


def compute_mask_digest(text: str) -> str:
    """Return eight letters that stand for `text`."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return digest[:8].translate(_HEX_TO_LETTERS)


def _mask_segment(segment: str, *, is_key: bool) -> str:
    literal = unquote(_IMAGE_SUFFIX.sub("", PLACEHOLDER.sub("", segment)))
    is_endpoint = literal.lower() in ("", "wms", "wmts", "wmsserver", "ows", "mapserv")
    if is_endpoint or _MASK.fullmatch(literal) or (not is_key and _is_public(literal)):
        return segment
    placeholders = "".join(match[0] for match in PLACEHOLDER.finditer(segment))
    return f"redacted-{compute_mask_digest(segment)}{placeholders}"


def _is_public(text: str) -> bool:
    """Return whether `text` is too short for a key, or consists of words and mapping terms."""
    if _SHORT_CODE.fullmatch(text):
        return True
    if len(text) > _MAX_PUBLIC_SEGMENT_LENGTH or CREDENTIAL_NAME.search(text):
        return False
    term_length = sum(map(len, _PUBLIC_TERM.findall(text)))
    letter_count = sum(map(str.isalpha, text))
    has_sufficient_terms = 0 < letter_count <= _MAX_LETTERS_PER_TERM_LETTER * term_length
    return has_sufficient_terms and bool(_WORDS.fullmatch(text))

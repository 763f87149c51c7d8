"""Parsing a position as users type or paste it."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from solarscale.geo.crs import LONLAT, reproject_points

type LonLat = tuple[float, float]

_DECIMAL = r"[-+]?\d+(?:\.\d+)?"
# Links of Google Maps (a pin, then a view or query), Bing and OpenStreetMap, geo URIs and labels.
_EMBEDDED_PATTERNS = [
    re.compile(pattern.format(lat=f"(?P<lat>{_DECIMAL})", lon=f"(?P<lon>{_DECIMAL})"), re.I)
    for pattern in (
        r"!3d{lat}!4d{lon}",
        r"(?:@|geo:|[?&](?:q|query|ll|cp)=){lat}[,~][\s+]*{lon}",
        r"/(?:place|search)/{lat},[\s+]*{lon}",
        r"lat(?:itude)?[\"'\s:=]*{lat}[\"'\s,;&]*m?(?:lon|lng|long|longitude)[\"'\s:=]*{lon}",
        r"(?:lon|lng|long|longitude)[\"'\s:=]*{lon}[\"'\s,;&]*lat(?:itude)?[\"'\s:=]*{lat}",
        r"map=[\d.]+/{lat}/{lon}",
    )
]
_XY_PATTERNS = [
    re.compile(pattern.format(number=f"({_DECIMAL})"))
    for pattern in (
        r"POINT\s*Z?\s*\(\s*{number}\s+{number}[-\d\s.]*\)",
        r"^\W*X[\"'\s:=]*{number}[\"'\s,;&]*Y[\"'\s:=]*{number}\W*$",
    )
]
# The zone, the latitude band or hemisphere, the easting and the northing.
_UTM_PATTERN = re.compile(
    r"(?:UTM\s*)?(0?[1-9]|[1-5]\d|60)\s*([C-X])[\s,:]+"
    r"(\d{6}(?:\.\d+)?)[\sME,;]+(\d{3,7}(?:\.\d+)?)[\sMN]*"
)
_TEXT_SUBSTITUTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]", ""),  # Invisible formatting.
        (r"[\u2010-\u2014\u2212]", "-"),
        (r"\uff0c", ","),
        (r"^\s*([-+]?\d+\.\d+\s*,\s*[-+]?\d+\.\d+)\s*,\s*[-+]?[\d.]+\s*$", r"\1"),  # An altitude.
    )
]
_DEGREE_WORD_PATTERN = re.compile(r"(?<=\d)\s*D(?:EG)?(?![A-Z])")
_THOUSANDS_APOSTROPHE_PATTERN = re.compile(r"(?<=\d)['\u2019](?=\d{3}(?!\d))")
# East in German and Dutch, but west in French and Spanish.
_LETTER_O_PATTERN = re.compile(r"(?<![A-Z])O(?![A-Z])")
_TOKEN_PATTERN = re.compile(rf"{_DECIMAL}|[NSEW]")
_SEPARATORS_PATTERN = re.compile(r"[\s,;/°º˚'\"\u2032\u2033\u2019\u201d()\[\]:]*")
# A comma between digits is decimal if the text has no point and is not a pair such as "34,118".
_DECIMAL_COMMA_PATTERN = re.compile(r"(?<=\d),(?=\d)")
_INTEGER_PAIR_PATTERN = re.compile(r"\W*\d+,\d+\W*")
_HEMISPHERES = ("N", "S", "E", "W")


def parse_coordinates(text: str, projected_crss: Sequence[str] = ()) -> list[LonLat]:
    """Return the positions that `text` can mean, the conventional reading first.

    Args:
        text: Decimal degrees, or degrees with minutes and seconds, with signs or hemispheres; a
            map's link; a WKT point; or an easting and a northing, optionally after a UTM zone.
        projected_crss: The CRSs in which to read values that are out of range for degrees.

    Returns:
        Longitudes and latitudes; none if `text` is not a position.
    """
    text = unquote(text)
    for pattern, replacement in _TEXT_SUBSTITUTIONS:
        text = pattern.sub(replacement, text)
    for pattern in _EMBEDDED_PATTERNS:
        if match := pattern.search(text):
            return _select_valid([(float(match["lon"]), float(match["lat"]))])

    text = _THOUSANDS_APOSTROPHE_PATTERN.sub("", text.strip().upper())
    if match := _UTM_PATTERN.fullmatch(text):
        crss = _list_utm_crss(int(match[1]), match[2])
        return _reproject_pairs([(float(match[3]), float(match[4]))], crss)
    for pattern in _XY_PATTERNS:
        if match := pattern.search(text):
            x, y = map(float, match.groups())
            if _is_projected(x, y):
                # Surveyors in many countries call the northing x.
                return _reproject_pairs([(x, y), (y, x)], projected_crss)
            return _select_valid([(x, y)])
    text = _DEGREE_WORD_PATTERN.sub("°", text)
    readings = dict.fromkeys(_LETTER_O_PATTERN.sub(hemisphere, text) for hemisphere in "EW")
    return [position for reading in readings for position in _parse_pair(reading, projected_crss)]


def _list_utm_crss(zone: int, letter: str) -> list[str]:
    """S is both a northern latitude band and the southern hemisphere."""
    north_crs = f"EPSG:326{zone:02}"
    south_crs = f"EPSG:327{zone:02}"
    if letter == "S":
        return [north_crs, south_crs]
    return [north_crs if letter >= "N" else south_crs]


def _is_projected(x: float, y: float) -> bool:
    return max(abs(x), abs(y)) > 360


def _reproject_pairs(pairs: list[tuple[float, float]], crss: Sequence[str]) -> list[LonLat]:
    points_by_crs = [reproject_points(pairs, crs, LONLAT).tolist() for crs in crss]
    return _select_valid((lon, lat) for points in points_by_crs for lon, lat in points)


def _parse_pair(text: str, projected_crss: Sequence[str]) -> list[LonLat]:
    """Parse uppercase `text` that has only numbers, hemispheres and separators."""
    if "." not in text and not _INTEGER_PAIR_PATTERN.fullmatch(text):
        text = _DECIMAL_COMMA_PATTERN.sub(".", text)
    if not _SEPARATORS_PATTERN.fullmatch(_TOKEN_PATTERN.sub("", text)):
        return []
    tokens = _TOKEN_PATTERN.findall(text)
    if len(tokens) % 2:
        return []
    first_tokens, second_tokens = _split_tokens(tokens)
    first = _parse_angle(first_tokens)
    second = _parse_angle(second_tokens)
    if first is None or second is None:
        return []
    if _is_projected(first, second):
        return _reproject_pairs([(first, second), (second, first)], projected_crss)
    positions = []
    if not ({"E", "W"} & set(first_tokens) or {"N", "S"} & set(second_tokens)):
        positions.append((second, first))
    if not ({"N", "S"} & set(first_tokens) or {"E", "W"} & set(second_tokens)):
        positions.append((first, second))
    return _select_valid(positions)


def _split_tokens(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Split after a trailing hemisphere, before a leading one, or else in the middle."""
    indices = [index for index, token in enumerate(tokens) if token in _HEMISPHERES]
    split_index = len(tokens) // 2
    if len(indices) == 2:
        split_index = indices[1] if indices[0] == 0 else indices[0] + 1
    return tokens[:split_index], tokens[split_index:]


def _parse_angle(tokens: list[str]) -> float | None:
    numbers = [token for token in tokens if token not in _HEMISPHERES]
    if not 1 <= len(numbers) <= 3 or not all(0 <= float(part) <= 60 for part in numbers[1:]):
        return None
    degrees = sum(abs(float(part)) / 60**index for index, part in enumerate(numbers))
    is_negative = numbers[0].startswith("-") or "S" in tokens or "W" in tokens
    return -degrees if is_negative else degrees


def _select_valid(positions: Iterable[LonLat]) -> list[LonLat]:
    return [(lon, lat) for lon, lat in positions if abs(lon) <= 180 and abs(lat) <= 90]

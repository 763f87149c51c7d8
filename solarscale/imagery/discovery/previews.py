"""Recognizing the previews, index maps and logos that accompany a delivery's imagery."""

import os
import re
from collections.abc import Sequence

import numpy as np

from solarscale.core.locations import split_query
from solarscale.imagery.discovery.formats import get_suffix
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.imagery.source import Source
from solarscale.imagery.validation import select_georeferenced

_PREVIEW_NAME = re.compile(
    r"(?<![a-z])(?:preview|thumb(?:nail)?|quick_?look|browse|overview|index|legende?|logo"
    r"|vorschau|(?:ue|ü)bersicht|aper[cç]u|vignette)s?(?![a-z])",
    re.IGNORECASE,
)
_PLAIN_IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp"}
_MIN_GSD_RATIO = 3


def find_previews(sources: Sequence[Source]) -> list[Source]:
    """Return the sources that only illustrate the others.

    A tile that lacks its world file is not a preview, because omitting it would leave a gap.

    Args:
        sources: Any sources.

    Returns:
        The sources that are named as previews and are either not georeferenced or much coarser
        than the rest, and the images without georeferencing that share a raster's stem.
    """
    candidates = [
        source
        for source in sources
        if _has_preview_name(source)
        or (source.transform is None and get_suffix(source.path) in _PLAIN_IMAGE_SUFFIXES)
    ]
    if not candidates:
        return []
    candidate_paths = {source.path for source in candidates}
    other_sources = [source for source in sources if source.path not in candidate_paths]
    imagery, _ = select_georeferenced(other_sources, None)
    if not imagery:
        return []
    stems = set(map(_get_stem, imagery))
    shapes = {(get_suffix(source.path), source.width, source.height) for source in imagery}
    previews = [
        source
        for source in candidates
        if not source.is_georeferenced
        and (_has_preview_name(source) or _get_stem(source) in stems)
        and (get_suffix(source.path), source.width, source.height) not in shapes
    ]
    georeferenced_candidates, _ = select_georeferenced(candidates, None)
    min_gsd = _MIN_GSD_RATIO * np.max(compute_source_gsds(imagery))
    gsds = compute_source_gsds(georeferenced_candidates)
    return previews + [
        source for source, gsd in zip(georeferenced_candidates, gsds, strict=True) if gsd >= min_gsd
    ]


def _has_preview_name(source: Source) -> bool:
    """Only the file's name and that of its directory count."""
    directory, _, name = split_query(source.path)[0].rpartition("/")
    return bool(_PREVIEW_NAME.search(name) or _PREVIEW_NAME.fullmatch(os.path.basename(directory)))


def _get_stem(source: Source) -> str:
    return os.path.splitext(split_query(source.path)[0])[0]

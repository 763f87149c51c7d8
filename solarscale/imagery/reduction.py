"""Reading fine imagery at a half, a quarter or an eighth of its resolution.

JPEG and JPEG 2000 decode a reduced image faster than the full one, from the same bytes. Unlike
an overview, it cannot be stale or aliased, so the verifier and the ensemble may receive it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import shapely
from affine import Affine

from solarscale.geo.crs import apply_affine
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.imagery.source import Source

MAX_REDUCTION = 8
"""The side of a JPEG block, which scaled decoding reduces to one pixel."""


def compute_box_px(scale: float) -> int:
    """Return the side of the boxes that are averaged at `scale` source pixels per grid pixel."""
    return max(1, int(scale + 0.05))


def compute_pixel_offset(source: Source) -> tuple[int, int]:
    """Return the row and column of the first pixel of `source`, counted from its CRS's origin.

    Boxes are aligned to that origin, so that averaging does not depend on which file comes first.
    """
    assert source.transform
    origin = apply_affine(~source.transform, (0, 0))
    column, row = (math.floor(-coordinate + 0.26) for coordinate in origin)
    return row, column


def reduce_sources(sources: Sequence[Source], gsd: float) -> list[Source]:
    """Replace sources by reduced ones, where resampling would average the same pixels anyway.

    Args:
        sources: Georeferenced sources.
        gsd: The pixel size in meters that they will be resampled to.

    Returns:
        One source for each of `sources`, with the same footprint.
    """
    results = list(sources)
    indices = [index for index, source in enumerate(sources) if _is_reducible(source)]
    source_gsds = compute_source_gsds([sources[index] for index in indices])
    for index, source_gsd in zip(indices, source_gsds.tolist(), strict=True):
        source = sources[index]
        box_px = compute_box_px(gsd / source_gsd) if source_gsd > 0 else 1
        edges = (*compute_pixel_offset(source), source.height, source.width)
        reduction = math.gcd(MAX_REDUCTION, box_px, *edges)
        if reduction > 1:
            results[index] = _reduce_source(source, reduction)
    return results


def _is_reducible(source: Source) -> bool:
    """Averaging would blend transparent pixels, or a 16-bit nodata value, into the imagery."""
    return (
        source.is_lossy
        and source.reader in ("gdal", "tiff")
        and not source.band_sources
        and "alpha" not in source.bands
        and (source.nodata is None or (source.nodata in (0, 255) and source.white_level == 255))
    )


def _reduce_source(source: Source, reduction: int) -> Source:
    assert source.transform
    return replace(
        source,
        width=source.width // reduction,
        height=source.height // reduction,
        transform=source.transform @ Affine.scale(reduction),
        aoi_px=shapely.transform(source.aoi_px, lambda points: points / reduction),
        reduction=reduction,
    )

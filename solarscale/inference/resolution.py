"""Choosing the pixel size at which a model segments imagery."""

from collections.abc import Sequence

import numpy as np

from solarscale.atlas.manifest import Manifest
from solarscale.core.errors import InputError, Parameter
from solarscale.geo.crs import LONLAT
from solarscale.geo.overlay import compute_fraction_inside
from solarscale.imagery.footprints import compute_footprints, compute_source_gsds
from solarscale.imagery.source import Source
from solarscale.models.spec import ModelSpec, select_gsd


def check_segment_gsd(segment_gsd: float | None, spec: ModelSpec) -> None:
    """Raise InputError if `segment_gsd` is set and lies outside the range of `spec`."""
    min_gsd = min(spec.min_gsd or spec.gsd, spec.gsd)
    if segment_gsd is None or min_gsd <= segment_gsd <= spec.gsd:
        return
    if min_gsd == spec.gsd:
        reason = f": this model segments only at {spec.gsd:g} m. Remove the option."
    else:
        reason = (
            f" is outside this model's range of {min_gsd:g} to {spec.gsd:g} m. Use a pixel size "
            "in that range."
        )
    raise InputError(Parameter("segment_gsd", segment_gsd), reason)


def select_imagery_gsd(
    sources: Sequence[Source], spec: ModelSpec, area: np.ndarray | None = None
) -> float:
    """Choose the pixel size for a mosaic from the area-weighted median of its sources.

    Args:
        sources: At least one georeferenced source.
        spec: The model's range of pixel sizes.
        area: Polygons in longitude and latitude. Imagery outside them has no weight.

    Returns:
        A pixel size in meters, from `spec.min_gsd` to `spec.gsd`.
    """
    if spec.min_gsd is None:
        return spec.gsd
    source_gsds = compute_source_gsds(sources)
    fractions: np.ndarray | float = 1.0
    # Clipping is expensive, and cannot change the result if the extremes agree.
    extremes = (source_gsds.min(), source_gsds.max())
    is_mixed = len({select_gsd(float(gsd), spec.min_gsd, spec.gsd) for gsd in extremes}) > 1
    if area is not None and is_mixed:
        fractions_inside = compute_fraction_inside(compute_footprints(sources, LONLAT), area)
        if fractions_inside.any():
            fractions = fractions_inside
    return select_median_gsd(sources, source_gsds, spec, fractions)


def select_median_gsd(
    sources: Sequence[Source],
    source_gsds: np.ndarray,
    spec: ModelSpec,
    fractions: np.ndarray | float = 1.0,
) -> float:
    """Apply `select_gsd` to the area-weighted median of known pixel sizes.

    Args:
        sources: At least one source. They need not be georeferenced.
        source_gsds: (n,) pixel sizes of `sources` in meters.
        spec: The model's range of pixel sizes.
        fractions: (n,) fractions of the sources' areas that are counted.

    Returns:
        A pixel size in meters, from `spec.min_gsd` to `spec.gsd`.
    """
    median_gsd = compute_median_gsd(sources, source_gsds, fractions)
    return select_gsd(median_gsd, spec.min_gsd, spec.gsd)


def compute_median_gsd(
    sources: Sequence[Source], source_gsds: np.ndarray, fractions: np.ndarray | float = 1.0
) -> float:
    """Return the area-weighted median of `source_gsds`; see `select_median_gsd`."""
    pixel_counts = np.array([source.width * source.height for source in sources], float)
    areas_m2 = pixel_counts * source_gsds**2 * fractions
    return float(np.quantile(source_gsds, 0.5, weights=areas_m2, method="inverted_cdf"))


def find_inherited_gsd(manifest: Manifest, model_id: str, year: int) -> float | None:
    """Find the pixel size that keeps a scan comparable with the atlas's other scans.

    Args:
        manifest: The atlas's published and unfinished scans.
        model_id: Only scans with this model are considered.
        year: The year to scan.

    Returns:
        The pixel size of the first that exists: the published scan of `year`, its unfinished scan,
        the newest published year, and the newest unfinished one. None if there is no such scan.
    """
    sections = (manifest.years, manifest.pending)
    records = [section[year] for section in sections if year in section]
    records += [section[other] for section in sections for other in sorted(section, reverse=True)]
    return next((record.settings.gsd for record in records if record.model == model_id), None)

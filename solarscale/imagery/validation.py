"""Checks that a source has usable georeferencing, bands and resolution."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import shapely

from solarscale.core.errors import InputError, Message, Parameter
from solarscale.geo.boxes import compute_box_centers
from solarscale.geo.crs import LONLAT, get_affine_coefficients
from solarscale.geo.crs_definitions import find_crs_defect, find_position_errors
from solarscale.imagery.footprints import compute_source_bounds
from solarscale.imagery.source import Source

MAX_GSD_RATIO = 4
"""How many times coarser than the model imagery may be without `allow_coarse`."""

type Violation = tuple[Source, Message]
"""A source, and a message that names it, the cause and the fix."""

_FIX_CRS = Message("Correct its CRS, or the one set with ", Parameter("crs"), ".")


def select_georeferenced(
    sources: Sequence[Source], search_area: shapely.Geometry | None
) -> tuple[list[Source], list[Violation]]:
    """Select the sources that have a valid location on Earth.

    Args:
        sources: Any sources.
        search_area: A geometry in CRS84 that their bounds must intersect, or None.

    Returns:
        The selected sources in their original order, and a violation for each source whose
        georeferencing is missing or invalid.
    """
    candidates = []
    violations = []
    for source in sources:
        if message := _check_georeferencing(source):
            violations.append((source, message))
        else:
            candidates.append(source)

    bounds = compute_source_bounds(candidates, LONLAT)
    west, south, east, north = bounds.T
    is_in_range = (south >= -90) & (north <= 90) & (abs(west) + abs(east) <= 360)
    is_too_wide = is_in_range & (east > west + 180)
    violations += [
        (source, Message(f"{source}: its coordinates lie outside its CRS. ", _FIX_CRS))
        for source in compress(candidates, ~is_in_range)
    ]
    violations += [
        (source, Message(f"{source} spans the 180° meridian or half the globe. Split the file."))
        for source in compress(candidates, is_too_wide)
    ]
    is_selected = is_in_range & ~is_too_wide
    for index, cause in _find_misplaced_sources(candidates, bounds, np.flatnonzero(is_selected)):
        violations.append((candidates[index], Message(f"{candidates[index]}: ", cause)))
        is_selected[index] = False
    if search_area is not None:
        shapely.prepare(search_area)
        is_selected &= shapely.intersects(search_area, shapely.box(west, south, east, north))
    return list(compress(candidates, is_selected)), violations


def _find_misplaced_sources(
    sources: Sequence[Source], bounds: np.ndarray, indices: np.ndarray
) -> Iterator[tuple[int, Message]]:
    """Yield each of `indices` whose CRS is unusable at its CRS84 `bounds`, with the cause."""
    indices_by_crs: dict[str, list[int]] = defaultdict(list)
    for index in indices.tolist():
        indices_by_crs[str(sources[index].crs)].append(index)
    for crs, crs_indices in indices_by_crs.items():
        centers = compute_box_centers(bounds[crs_indices])
        for position, cause in find_position_errors(crs, centers).items():
            yield crs_indices[position], cause


def _check_georeferencing(source: Source) -> Message | None:
    transform = source.transform
    if (
        transform is None
        or transform.is_degenerate
        or not math.isfinite(sum(get_affine_coefficients(transform)))
    ):
        return Message(
            f"{source} has no georeferencing (no CRS with a pixel size and position). Add a world "
            "file, warp control points or drone photos into an orthomosaic, or omit it with ",
            Parameter("exclude"),
            ".",
        )
    if source.crs is None:
        return Message(
            f"{source} names no CRS. Set one, such as ", Parameter("crs", "EPSG:25832"), "."
        )
    if defect := find_crs_defect(source.crs):
        return Message(
            f"{source}: {defect}. Set the complete CRS, such as ",
            Parameter("crs", "EPSG:25832"),
            ".",
        )
    return None


def find_missing_bands(sources: Sequence[Source], bands: tuple[str, ...]) -> Iterator[Violation]:
    """Yield a violation for each source that lacks one of `bands`."""
    valid_layouts = set()
    for source in sources:
        if source.bands in valid_layouts:
            continue
        try:
            source.get_band_indices(bands)
        except InputError as error:
            yield source, error.message
        else:
            valid_layouts.add(source.bands)


def find_coarse_sources(
    sources: Sequence[Source], source_gsds: np.ndarray, model_gsd: float
) -> Iterator[Violation]:
    """Find the sources that are over `MAX_GSD_RATIO` times coarser than the model.

    Args:
        sources: Georeferenced sources.
        source_gsds: (n,) ground sample distances of `sources` in meters.
        model_gsd: The model's ground sample distance in meters.

    Yields:
        A violation for each such source.
    """
    is_coarse = source_gsds > MAX_GSD_RATIO * model_gsd * 1.01
    for source, gsd in zip(compress(sources, is_coarse), source_gsds[is_coarse], strict=True):
        message = Message(
            f"{source}: its {gsd:.3g} m pixels are over {MAX_GSD_RATIO} times the model's "
            f"{model_gsd:g} m, so panels would be missed. Use finer imagery or a model trained "
            "for it, or set ",
            Parameter("allow_coarse"),
            ".",
        )
        yield source, message

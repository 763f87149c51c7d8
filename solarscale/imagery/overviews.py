"""Reading overviews that are faithful averages of their files' pixels.

An overview may be stale, or aliased by nearest-neighbor resampling, and no tag says so. Only COGs
that were not edited are considered, and a few of their tiles are compared with the overview.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from affine import Affine

from solarscale.core.errors import ReadError
from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.readers.pixels import WindowRead, open_reader, raise_as_read_error
from solarscale.imagery.readers.tiff import read_overview_shape
from solarscale.imagery.source import Source

_MIN_FILE_PIXELS = 4096**2
"""In a smaller file, the probes are too large a part of the tiles."""
_MAX_SCALE = 1.36
"""The coarsest overview, relative to the grid: 0.4 m for 0.3 m, with a margin for projections."""
_MAX_TILE_M = 80
"""Most larger tiles contain a candidate, even in rural imagery."""
_PROBE_POSITIONS = ((0.25, 0.4), (0.5, 0.75), (0.75, 0.25))
"""Fractions of the file's height and width."""
_MAX_PROBE_PX = 256
_MAX_NOISE = 2
_MAX_RELATIVE_ERROR = 0.4
"""The RMS error, beyond `_MAX_NOISE`, as a fraction of the probe's standard deviation."""


class _ProbeErrors(NamedTuple):
    """The RMS differences of an overview from two resamplings of the full pixels, and a limit."""

    average: float
    nearest: float
    limit: float


def may_have_overview(source: Source) -> bool:
    """Return whether `source` is a large TIFF, without reading it."""
    return source.reader == "tiff" and source.width * source.height >= _MIN_FILE_PIXELS


def read_overviews(
    sources: Sequence[Source],
    grid: Grid,
    window: Window,
    bands: tuple[str, ...],
    executor: Executor,
) -> np.ndarray | None:
    """Like `read_mosaic`, but from the overviews of TIFFs.

    Returns:
        (y, x, band) uint8. None unless every source has a faithful overview that is readable and
        has no unobserved pixel in `window`, because only the full resolution can delimit a gap.
    """
    select = partial(select_overview, max_gsd=_MAX_SCALE * grid.gsd, bands=bands)
    try:
        overviews = list(filter(None, executor.map(select, sources)))
        if len(overviews) < len(sources):
            return None
        image = read_mosaic(overviews, grid, window, bands, executor)
    except ReadError:
        return None
    return None if image.has_masked_pixels else image.pixels


@lru_cache(maxsize=512)
def select_overview(source: Source, max_gsd: float, bands: tuple[str, ...]) -> Source | None:
    """Return the coarsest overview up to `max_gsd`, if it agrees with the full resolution.

    Args:
        source: A georeferenced TIFF at full resolution.
        max_gsd: The largest pixel size in meters.
        bands: The names of the bands to compare.

    Returns:
        A source with the same footprint, or None. The result depends only on the arguments.

    Raises:
        ReadError: The header or a compared tile cannot be read.
    """
    gsd = float(compute_source_gsds([source])[0])
    if not 0 < gsd <= max_gsd / 2:
        return None
    factor = 1 << int(math.log2(max_gsd / gsd))
    with raise_as_read_error(source):
        shape = read_overview_shape(source, factor)
        tile_shape = open_reader(source).tile_shape
    if shape is None or max(tile_shape) * gsd > _MAX_TILE_M:
        return None
    assert source.transform
    height, width = shape
    overview = replace(
        source,
        width=width,
        height=height,
        transform=source.transform @ Affine.scale(source.width / width, source.height / height),
        overview_factor=factor,
    )
    probes = [_plan_probe(source, tile_shape, position) for position in _PROBE_POSITIONS]
    errors = list(
        filter(None, (_compare_probe(source, overview, probe, bands) for probe in probes))
    )
    is_current = all(error.average <= error.limit for error in errors)
    is_averaged = sum(error.average**2 - error.nearest**2 for error in errors) < 0
    return overview if is_current and is_averaged else None


def _plan_probe(
    source: Source, tile_shape: tuple[int, int], position: tuple[float, float]
) -> Window:
    """Return the top left part of the tile at `position`."""
    rows, columns = tile_shape
    top = int(position[0] * source.height) // rows * rows
    left = int(position[1] * source.width) // columns * columns
    return Window(0, 0, _MAX_PROBE_PX, _MAX_PROBE_PX).translate(top, left) & source.window


def _compare_probe(
    source: Source, overview: Source, probe: Window, bands: tuple[str, ...]
) -> _ProbeErrors | None:
    """Compare the overview's pixels within `probe`. Returns None if any pixel is missing."""
    row_scale = source.height / overview.height
    column_scale = source.width / overview.width
    window = Window(
        math.ceil(probe.top / row_scale),
        math.ceil(probe.left / column_scale),
        math.floor(probe.bottom / row_scale),
        math.floor(probe.right / column_scale),
    )
    if window.is_empty:
        return None
    pixels = _read_luminance(source, probe, bands)
    actual = _read_luminance(overview, window, bands)
    if pixels is None or actual is None:
        return None
    row_edges = np.arange(window.top, window.bottom + 1) * row_scale - probe.top
    column_edges = np.arange(window.left, window.right + 1) * column_scale - probe.left
    average = _average_rows(_average_rows(pixels, row_edges).T, column_edges).T

    def compute_error(expected: np.ndarray) -> float:
        return float(np.sqrt(np.square(actual - expected).mean()))

    # GDAL takes the first pixel of each box when it builds overviews, and the center when it warps.
    nearest_errors = []
    for offset in (0.5, overview.overview_factor / 2):
        rows, columns = ((edges[:-1] + offset).astype(int) for edges in (row_edges, column_edges))
        nearest_errors.append(compute_error(pixels[np.ix_(rows, columns)]))
    limit = _MAX_NOISE + _MAX_RELATIVE_ERROR * float(average.std())
    return _ProbeErrors(compute_error(average), min(nearest_errors), limit)


def _read_luminance(source: Source, window: Window, bands: tuple[str, ...]) -> np.ndarray | None:
    """Return the (y, x) mean of `bands`, or None if any pixel is missing."""
    pixels = np.empty((*window.shape, len(bands)), np.uint8)
    read = WindowRead(source, window, detect_blanks=False)
    wait_for_tiles = read.start_decoding(pixels, bands, SERIAL_EXECUTOR)
    return pixels.mean(axis=2) if wait_for_tiles() is None else None


def _average_rows(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Average the rows of `values` between consecutive fractional `edges`."""
    indices = np.minimum(edges.astype(int), len(values) - 1)
    sums = (values.cumsum(axis=0) - values)[indices] + (edges - indices)[:, None] * values[indices]
    return np.asarray(np.diff(sums, axis=0) / np.diff(edges)[:, None])

"""A year's imagery as map tiles, each of which reads a bounded number of files and pixels."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import cv2
import numpy as np
import rasterio
import rasterio.shutil
from affine import Affine
from rasterio.errors import RasterioError
from rasterio.io import MemoryFile

from solarscale.atlas.store import Atlas
from solarscale.core.constants import RGB_BANDS
from solarscale.core.locations import is_url
from solarscale.geo.boxes import intersects_box
from solarscale.geo.crs import LONLAT, compute_meters_per_degree
from solarscale.imagery.footprints import compute_source_bounds, compute_source_gsds
from solarscale.imagery.gdal_config import create_file_env, to_gdal_path
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import Source
from solarscale.inference.provenance import reopen_imagery
from solarscale.outputs.viewer.mercator import TILE_PX, MercatorTile

MAX_FILES_PER_TILE = 48
MAX_PIXELS_PER_TILE = 20_000_000

# An overview may be this much coarser than the tile.
_OVERVIEW_TOLERANCE = 1.2
# Below this downsampling factor, not even a 2x overview is within the tolerance.
_MIN_OVERVIEW_FACTOR = 1.6
# The resampler reads this many tile pixels beyond the width and the height of a source.
_RESAMPLING_MARGIN_PX = 4
# A service is rate-limited, so each of its pixels counts this many times toward the limit.
_SERVICE_PIXEL_WEIGHT = 16


@dataclass(frozen=True)
class ImageryTiler:
    """Renders ranked sources as Web Mercator tiles.

    Attributes:
        sources: Georeferenced sources, in order of precedence.
        bands: The three bands to display as red, green and blue.
        boxes: The bounds of each source in degrees, shape (n, 4).
        gsds: The ground sample distance of each source in meters, shape (n,).
        native_zoom: The lowest zoom that shows the full resolution of every source.
        max_pixels: The most source pixels that one tile may read.
    """

    sources: list[Source]
    bands: tuple[str, ...]
    boxes: np.ndarray
    gsds: np.ndarray
    native_zoom: int
    max_pixels: int

    @classmethod
    def from_atlas(
        cls,
        atlas: Atlas,
        year: int,
        locations: Sequence[str] | None = None,
        *,
        max_pixels: int = MAX_PIXELS_PER_TILE,
    ) -> Self:
        """List a year's imagery and read its headers, which may take minutes.

        Args:
            atlas: The atlas.
            year: A published year.
            locations: Replace the sources that the year was scanned from.
            max_pixels: The most source pixels that one tile may read.

        Returns:
            The tiler.

        Raises:
            InputError: The imagery is missing or cannot be used.
        """
        model_bands = atlas.load_model(atlas.get_year(year).model).spec.bands
        bands = RGB_BANDS if set(RGB_BANDS) <= set(model_bands) else (model_bands * 3)[:3]
        sources = reopen_imagery(atlas, year, bands=bands, locations=locations, for_display=True)
        boxes = compute_source_bounds(sources, LONLAT)
        gsds = compute_source_gsds(sources)
        parallel_lengths_m = 360 * compute_meters_per_degree(boxes[:, 1])[:, 0]
        native_zoom = math.ceil(np.log2(parallel_lengths_m / gsds / TILE_PX).max())
        return cls(sources, bands, boxes, gsds, native_zoom, max_pixels)

    def render_tile(self, tile: MercatorTile) -> np.ndarray | None:
        """Render one tile.

        Args:
            tile: The requested tile.

        Returns:
            uint8 BGRA pixels of shape (TILE_PX, TILE_PX, 4), transparent where there is no
            imagery, or None if the tile would read too many files or pixels.

        Raises:
            ReadError: A source cannot be read.
        """
        sources = self._select_sources(tile.compute_bounds())
        if sources is None:
            return None
        image = read_mosaic(sources, tile.grid, tile.window, self.bands)
        pixels = cv2.cvtColor(image.pixels, cv2.COLOR_RGB2BGRA)
        pixels[image.acquisition_index == 0] = 0
        return pixels

    def _select_sources(self, tile_bounds: np.ndarray) -> list[Source] | None:
        """Return the sources or overviews to read, or None if they exceed a limit."""
        indices = np.flatnonzero(intersects_box(self.boxes, tile_bounds))
        if len(indices) > MAX_FILES_PER_TILE:
            return None
        sources = []
        fallback_sources = []
        pixel_count = 0.0
        for index in indices.tolist():
            box = self.boxes[index]
            gsd = self.gsds[index]
            meters_per_degree = compute_meters_per_degree(box[1])
            tile_width_m = (tile_bounds[2] - tile_bounds[0]) * meters_per_degree[0]
            downsampling_factor = tile_width_m / TILE_PX / gsd
            source = _select_overview(self.sources[index], downsampling_factor)
            overview_factor = self.sources[index].width / source.width

            overlap = np.minimum(box[2:], tile_bounds[2:]) - np.maximum(box[:2], tile_bounds[:2])
            overlap_px = overlap * meters_per_degree / gsd
            margin_px = _RESAMPLING_MARGIN_PX * downsampling_factor
            weight = _SERVICE_PIXEL_WEIGHT if source.reader == "service" else 1
            pixel_count += weight * np.prod((overlap_px + margin_px) / overview_factor)
            if pixel_count > self.max_pixels:
                return None
            sources.append(source)
            if overview_factor > 1:
                # Averaging makes fields and water as smooth as fill, so what looks like fill in an
                # overview only yields to other imagery.
                fallback_sources.append(replace(source, detect_fill=False))
        return sources + fallback_sources


class _Overview(NamedTuple):
    """An overview level as a source, and the in-memory VRT that must stay open to read it."""

    source: Source
    vrt_file: MemoryFile


def _select_overview(source: Source, downsampling_factor: float) -> Source:
    """Return the coarsest overview that is sharp enough, or else `source`."""
    if downsampling_factor <= _MIN_OVERVIEW_FACTOR or source.reader in ("service", "zarr"):
        return source
    candidates = [
        overview.source
        for overview in _open_overviews(source)
        if source.width / overview.source.width <= _OVERVIEW_TOLERANCE * downsampling_factor
    ]
    return min(candidates, key=lambda candidate: candidate.width, default=source)


@lru_cache(maxsize=4096)
def _open_overviews(source: Source) -> list[_Overview]:
    overviews = []
    with suppress(RasterioError), create_file_env(source.path, source.remote_dependencies):
        path = to_gdal_path(source.path)
        for level in range(_count_stored_overviews(path)):
            overviews.append(_open_overview(source, path, level))
    return overviews


def _count_stored_overviews(path: str) -> int:
    """Ignore the overviews of a VRT without an .ovr file, which would open all of its sources."""
    with rasterio.open(path) as dataset:
        if dataset.driver == "VRT" and not any(name.endswith(".ovr") for name in dataset.files[:2]):
            return 0
        return len(dataset.overviews(1))


def _open_overview(source: Source, path: str, level: int) -> _Overview:
    assert source.transform
    remote_dependencies = source.remote_dependencies
    if is_url(source.path):
        remote_dependencies = (source.path, *remote_dependencies)
    with rasterio.open(path, overview_level=level) as dataset:
        vrt_file = MemoryFile(ext=".vrt")
        rasterio.shutil.copy(dataset, vrt_file.name, driver="VRT")
        scale = Affine.scale(source.width / dataset.width, source.height / dataset.height)
        overview_source = replace(
            source,
            path=vrt_file.name,
            reader="gdal",
            width=dataset.width,
            height=dataset.height,
            transform=source.transform @ scale,
            tile_shape=(512, 512),
            remote_dependencies=remote_dependencies,
        )
    return _Overview(overview_source, vrt_file)

"""Single-band rasters in any CRS and tiling, indexed once and then read in small windows."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import shapely
from affine import Affine

from solarscale.atlas.layout import get_run_key
from solarscale.atlas.parquet import deserialize_table
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import is_redacted, is_url, redact_url
from solarscale.core.storage import StoragePrefix
from solarscale.geo.crs import LONLAT, apply_affine, reproject_points, unwrap_points

if TYPE_CHECKING:
    from rasterio.io import DatasetReader

_CHUNK_PX = 512


class IndexedRaster(NamedTuple):
    """A row of a raster index.

    Attributes:
        path: The result of `format_recorded_location`.
        dependencies: The same for the remote files that GDAL opens with it.
        version: A digest that changes with the file.
        crs: Its horizontal CRS.
        transform: The six coefficients from pixels to `crs`.
        width: The number of columns.
        height: The number of rows.
        meters_per_unit: The length of the unit of its values, if they are heights.
        bounds: Its CRS84 box. East exceeds 180 if it crosses the antimeridian.
    """

    path: str
    dependencies: list[str]
    version: str
    crs: str
    transform: list[float]
    width: int
    height: int
    meters_per_unit: float
    bounds: list[float]

    def locate_pixels(self, lonlat: np.ndarray) -> np.ndarray:
        """Convert (..., 2) longitudes and latitudes to fractional columns and rows."""
        transform = Affine(*self.transform)
        center_x, _ = transform @ (self.width / 2, self.height / 2)
        points = unwrap_points(reproject_points(lonlat, LONLAT, self.crs), self.crs, center_x)
        return apply_affine(~transform, points)


def get_index_key(run_name: str) -> str:
    """Return the key of the raster index in a run."""
    return get_run_key(run_name, "rasters.arrow")


def build_raster_tree(rasters: list[IndexedRaster]) -> shapely.STRtree:
    """Index the boxes of `rasters` twice, the second time 360° further west."""
    bounds = np.array([raster.bounds for raster in rasters])
    return shapely.STRtree(shapely.box(*np.vstack([bounds, bounds - (360, 0, 360, 0)]).T))


@dataclass(frozen=True)
class RasterSet:
    """The rasters of one option. It is pickled for Ray tasks.

    Attributes:
        root: The atlas's directory.
        run_name: The run that holds the index.
        parameter: The option to name in an error.
        signed_urls: The complete URL for each recorded location that was redacted.
    """

    root: StoragePrefix
    run_name: str
    parameter: str
    signed_urls: Mapping[str, str] = field(default_factory=dict, repr=False)

    def iter_rasters(self, bounds: np.ndarray) -> Iterator[tuple[IndexedRaster, np.ndarray]]:
        """Yield each raster that touches any of the (n, 4) CRS84 boxes, with their indices."""
        try:
            rasters, tree = _read_index(self.root, self.run_name)
        except FileNotFoundError, pa.ArrowInvalid:
            raise self._create_error(f"{self.root} has lost its index of rasters") from None
        box_indices, tree_indices = tree.query(shapely.box(*bounds.T))
        raster_indices = tree_indices % len(rasters)
        for group in _group_indices(raster_indices):
            yield rasters[raster_indices[group[0]]], np.unique(box_indices[group])

    def read_pixels(self, raster: IndexedRaster, pixels: np.ndarray) -> np.ndarray:
        """Read single pixels, through one window for each chunk of the raster that has any.

        Args:
            raster: The raster.
            pixels: (n, 2) integer columns and rows inside it.

        Returns:
            (n,) values with the band's scale and offset applied; NaN where there is no data.

        Raises:
            InputError: The file is unreadable or has been moved, or its URL was redacted.
        """
        path, *dependencies = map(self._resolve_location, (raster.path, *raster.dependencies))

        def read_values(dataset: DatasetReader) -> np.ndarray:
            if dataset.shape != (raster.height, raster.width) or (
                list(dataset.transform)[:6] != raster.transform
            ):
                raise self._create_error(f"{redact_url(path)} has been replaced")
            return _read_dataset_pixels(dataset, pixels)

        with report_raster_errors(path, self.parameter):
            return call_with_dataset(path, dependencies, read_values)

    def _resolve_location(self, location: str) -> str:
        if is_redacted(location) and location not in self.signed_urls:
            raise self._create_error(f"{redact_url(location)} needs a signed URL")
        return self.signed_urls.get(location, location)

    def _create_error(self, cause: str) -> InputError:
        return InputError(
            f"{cause}. Set ",
            Parameter(self.parameter),
            " again, or set ",
            Parameter("reset", True),
            " to discard the atlas's capacity settings.",
        )


def call_with_dataset[T](
    path: str, dependencies: list[str], operation: Callable[[DatasetReader], T]
) -> T:
    """Open a raster and apply `operation`, retrying if the raster is remote."""
    import rasterio

    from solarscale.imagery.gdal_config import create_file_env, to_gdal_path
    from solarscale.imagery.readers.base import call_with_reopening

    def run_operation() -> T:
        with create_file_env(path, dependencies), rasterio.open(to_gdal_path(path)) as dataset:
            return operation(dataset)

    return call_with_reopening(run_operation, is_remote=is_url(path))


@contextmanager
def report_raster_errors(path: str, parameter: str) -> Iterator[None]:
    """Convert GDAL's errors to an InputError that names `path` without its secrets."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Not all GDAL errors derive from RasterioError.
        cause = redact_url(error.__cause__ or error).rstrip(".")
        raise InputError(
            f"{redact_url(path)}: not a readable raster ({cause}). Restore the file, or set ",
            Parameter(parameter),
            " to another source.",
        ) from None


@lru_cache(maxsize=4)
def _read_index(root: StoragePrefix, run_name: str) -> tuple[list[IndexedRaster], shapely.STRtree]:
    rows = deserialize_table(root.read(get_index_key(run_name))).to_pylist()
    rasters = [IndexedRaster(**row) for row in rows]
    return rasters, build_raster_tree(rasters)


def _group_indices(keys: np.ndarray) -> list[np.ndarray]:
    """Return the indices of each distinct key, in ascending order of keys."""
    order = np.argsort(keys, stable=True)
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def _read_dataset_pixels(dataset: DatasetReader, pixels: np.ndarray) -> np.ndarray:
    values = np.empty(len(pixels))
    chunk_columns, chunk_rows = (pixels // _CHUNK_PX).T
    for group in _group_indices(chunk_rows * dataset.width + chunk_columns):
        columns, rows = pixels[group].T
        left = columns.min()
        top = rows.min()
        window = ((top, rows.max() + 1), (left, columns.max() + 1))
        chunk = dataset.read(1, window=window, masked=True)
        values[group] = chunk[rows - top, columns - left].astype(float).filled(np.nan)
    return values * dataset.scales[0] + dataset.offsets[0]

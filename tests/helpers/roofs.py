"""Generated surface models of known roofs. They use geodesics, not the code under test."""

from dataclasses import dataclass

import numpy as np
import rasterio
import shapely
from affine import Affine
from pyproj import Transformer

ROOF_SPACING_M = 20


@dataclass
class Village:
    """Gabled houses on a square grid, each with one array of 7 m by 3.5 m.

    The ridge is 0.25 m above the array, and the eave 0.5 m below it.
    """

    center: tuple[float, float]
    tilts: np.ndarray
    azimuths: np.ndarray

    @classmethod
    def generate(cls, center, side_count=4, seed=0):
        rng = np.random.default_rng(seed)
        return cls(center, rng.uniform(15, 50, side_count**2), rng.uniform(0, 360, side_count**2))

    @property
    def side_count(self):
        return round(len(self.tilts) ** 0.5)

    @property
    def local_crs(self):
        """True east and north from the center, in meters."""
        return f"+proj=aeqd +lon_0={self.center[0]} +lat_0={self.center[1]} +datum=WGS84"

    def get_house_centers(self, indices):
        rows, columns = np.divmod(indices, self.side_count)
        return (columns + 1j * rows - (self.side_count - 1) * (0.5 + 0.5j)) * ROOF_SPACING_M

    def get_facings(self, indices):
        return 1j * np.exp(-1j * np.radians(self.azimuths[indices]))

    def build_outlines(self, downhill_offset_m=0.0):
        """Return the arrays in longitude and latitude. An offset moves them over an edge."""
        indices = np.arange(len(self.tilts))[:, None]
        corners = np.array([0.25 - 3.5j, 3.75 - 3.5j, 3.75 + 3.5j, 0.25 + 3.5j]) + downhill_offset_m
        points = self.get_house_centers(indices) + corners * self.get_facings(indices)
        to_lonlat = Transformer.from_crs(self.local_crs, "OGC:CRS84", always_xy=True)
        return shapely.polygons(np.stack(to_lonlat.transform(points.real, points.imag), axis=-1))

    def render_heights(self, crs, pixel_size, noise_m=0.05, has_trees=False):
        """Return (y, x) heights in meters and their transform. `pixel_size` is in `crs` units."""
        rng = np.random.default_rng(1)
        to_crs = Transformer.from_crs(self.local_crs, crs, always_xy=True)
        half_m = self.side_count * ROOF_SPACING_M / 2
        west, south, east, north = to_crs.transform_bounds(-half_m, -half_m, half_m, half_m)
        x, y = np.meshgrid(np.arange(west, east, pixel_size), np.arange(north, south, -pixel_size))
        east_m, north_m = to_crs.transform(
            x + pixel_size / 2, y - pixel_size / 2, direction="INVERSE"
        )
        rows, columns = (
            ((values + half_m) // ROOF_SPACING_M).astype(int).clip(0, self.side_count - 1)
            for values in (north_m, east_m)
        )
        indices = rows * self.side_count + columns
        points = (east_m + 1j * north_m - self.get_house_centers(indices)) / self.get_facings(
            indices
        )
        is_roof = (np.abs(points.real) < 4.25) & (np.abs(points.imag) < 5)
        roof_heights = 11 - np.abs(points.real) * np.tan(np.radians(self.tilts[indices]))
        heights = 900 + np.where(is_roof, roof_heights, 0) + rng.normal(0, noise_m, x.shape)
        if has_trees:
            is_tree = np.abs(points - (3.75 + 3.5j)) < 2.5
            heights[is_tree] = rng.normal(913, 1, is_tree.sum())
        return heights, Affine(pixel_size, 0, west, 0, -pixel_size, north)


def write_band(path, values, transform, crs, dtype="float32", driver="GTiff", **attributes):
    """Write one band, and set dataset `attributes` such as `nodata`, `units` or `scales`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    height, width = values.shape
    profile = {"width": width, "height": height, "count": 1, "crs": crs, "transform": transform}
    with rasterio.open(path, "w", driver=driver, dtype=dtype, **profile) as dataset:
        dataset.write(values.astype(dtype), 1)
        for name, value in attributes.items():
            setattr(dataset, name, value)
    return path


def compute_angle_errors(first, second):
    """Return the absolute differences between directions, in degrees."""
    return np.abs((np.subtract(first, second) + 180) % 360 - 180)

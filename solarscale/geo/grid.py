"""An unbounded, north-up grid of square pixels in a CRS."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
import shapely
from affine import Affine
from numpy.typing import ArrayLike

from solarscale.geo.antimeridian import unwrap_geometries
from solarscale.geo.boxes import compute_point_bounds, get_box_corners
from solarscale.geo.crs import LONLAT, apply_affine, compute_geodesic_pixel_area, reproject_points


@dataclass(frozen=True)
class Grid:
    """A pixel grid. Pixel coordinates are (column, row), and rows increase southward.

    Attributes:
        crs: A projected CRS.
        gsd: The ground sample distance: the side of a pixel in CRS units.
        origin: The top-left corner of pixel (0, 0) in `crs`.
    """

    crs: str
    gsd: float
    origin: tuple[float, float] = (0.0, 0.0)

    @property
    def transform(self) -> Affine:
        """The transform from pixel coordinates to `crs`."""
        return Affine(self.gsd, 0, self.origin[0], 0, -self.gsd, self.origin[1])

    @property
    def fingerprint_text(self) -> str:
        """The text that represents the grid in fingerprints. Stored block names depend on it."""
        return f"Grid(crs={self.crs!r}, gsd={self.gsd!r}, origin={self.origin!r})"

    def pixels_to_crs(self, crs: str, pixels: ArrayLike) -> np.ndarray:
        """Transform (..., 2) pixel coordinates to points in `crs`."""
        return reproject_points(apply_affine(self.transform, pixels), self.crs, crs)

    def crs_to_pixels(self, crs: str, points: ArrayLike) -> np.ndarray:
        """Transform (..., 2) points in `crs` to fractional pixel coordinates."""
        return apply_affine(~self.transform, reproject_points(points, crs, self.crs))

    def to_lonlat[G](self, geometry: G) -> G:
        """Transform a geometry, or an array of them, from pixel coordinates to CRS84.

        A geometry that crosses the 180° meridian remains continuous, so it extends past ±180.
        """
        geometries = np.array(shapely.transform(geometry, partial(self.pixels_to_crs, LONLAT)))
        return cast(G, unwrap_geometries(geometries.ravel()).reshape(geometries.shape)[()])

    def compute_lonlat_bounds(self, pixel_bounds: np.ndarray) -> np.ndarray:
        """Return CRS84 boxes around (n, 4) boxes; -180 to 180 for one across that meridian."""
        bounds = compute_point_bounds(self.pixels_to_crs(LONLAT, get_box_corners(pixel_bounds)))
        bounds[bounds[:, 2] > bounds[:, 0] + 180, ::2] = -180, 180
        return bounds

    def from_lonlat[G](self, geometry: G) -> G:
        """Transform a geometry, or an array of them, from CRS84 to pixel coordinates.

        Invalid results are repaired with `make_valid`. Projection can move a vertex across a
        long edge that it was touching.
        """
        projected = shapely.transform(geometry, partial(self.crs_to_pixels, LONLAT))
        geometries = np.array(projected, object)
        is_invalid = ~shapely.is_valid(geometries)
        geometries[is_invalid] = shapely.make_valid(geometries[is_invalid], method="structure")
        return cast(G, geometries[()])

    def compute_pixel_area(self, pixels: ArrayLike) -> np.ndarray:
        """Return the geodesic area in m² of the pixels at (..., 2) pixel coordinates."""
        points = apply_affine(self.transform, pixels)
        return compute_geodesic_pixel_area(self.crs, points, (self.gsd, 0), (0, self.gsd))

"""Converting results in a zone's pixel coordinates to rows of the public tables."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import shapely

from solarscale.atlas.schemas import COVERAGE_SCHEMA, INSTALLATIONS_SCHEMA, build_geo_table
from solarscale.geo.antimeridian import separate_hemispheres
from solarscale.geo.boxes import compute_geometry_centers
from solarscale.geo.grid import Grid
from solarscale.models.spec import ConfidenceModel
from solarscale.postprocessing.attributes import Capacity
from solarscale.postprocessing.confidence import compute_confidence

_MAX_SEGMENT_M = 300
"""An edge of this length bends by only millimeters when reprojected to longitude and latitude."""


def build_installation_table(
    installations: np.ndarray,
    zone: str,
    grid: Grid,
    year: int,
    classes: Sequence[str],
    capacity: Capacity,
    confidence_model: ConfidenceModel | None = None,
) -> pa.Table:
    """Build rows of the `installations` table.

    Args:
        installations: `COMPONENT_DTYPE` records in the pixels of `grid`.
        zone: The zone's name, which is part of each ID.
        grid: The zone's grid.
        year: The year, which is part of each ID.
        classes: Class names by label.
        capacity: Converts area to peak power.
        confidence_model: That of the scan's post-processing settings.

    Returns:
        One row per installation, in longitude and latitude.
    """
    geometries = installations["geometry"]
    areas_m2 = installations["pixels"] * grid.compute_pixel_area(
        compute_geometry_centers(geometries)
    )
    first_pixels = zip(installations["column"].tolist(), installations["row"].tolist(), strict=True)
    columns = {
        "id": [f"{zone}_{year}_{column}_{-row}" for column, row in first_pixels],
        "class": np.array(classes)[installations["label"]],
        "area_m2": areas_m2,
        "pixels": installations["pixels"].copy(),
        "confidence": compute_confidence(installations, confidence_model, grid.gsd),
        "kwp": capacity.estimate_kwp(areas_m2),
        "acquired": installations["acquired"].copy(),
        "truncated": installations["truncated"].copy(),
    }
    outlines = transform_outlines_to_lonlat(geometries, grid)
    return build_geo_table(INSTALLATIONS_SCHEMA, outlines, columns)


def build_coverage_table(polygons: Sequence[shapely.Geometry], grid: Grid) -> pa.Table:
    """Build rows of the `coverage` table.

    Args:
        polygons: The observed area of each block, in the pixels of `grid`.
        grid: The zone's grid.

    Returns:
        One row per non-empty polygon and side of 180°, in longitude and latitude.
    """
    geometries = np.array([polygon for polygon in polygons if not polygon.is_empty], object)
    areas_m2 = shapely.area(geometries) * grid.compute_pixel_area(
        compute_geometry_centers(geometries)
    )
    outlines = transform_outlines_to_lonlat(geometries, grid)
    outlines, indices, fractions = separate_hemispheres(outlines)
    return build_geo_table(COVERAGE_SCHEMA, outlines, {"area_m2": areas_m2[indices] * fractions})


def transform_outlines_to_lonlat(geometries: np.ndarray, grid: Grid) -> np.ndarray:
    """Reproject polygons from the pixels of `grid`, densifying long edges first."""
    geometries = geometries.copy()
    max_segment_px = _MAX_SEGMENT_M / grid.gsd
    is_long = shapely.length(geometries) > 2 * max_segment_px
    geometries[is_long] = shapely.segmentize(geometries[is_long], max_segment_px)
    return grid.to_lonlat(geometries)

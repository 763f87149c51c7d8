"""Converting annotations to polygon labels, and to the area in which those labels are complete."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from solarscale.analysis.annotation.annotations import AnnotationsByKind, YearReview, get_geometries
from solarscale.analysis.annotation.geometry import (
    DEGREES_PER_METER,
    find_last_matches,
    read_intersecting_rows,
)
from solarscale.atlas.schemas import INSTALLATIONS_SCHEMA, decode_geometries
from solarscale.geo.crs import LONLAT
from solarscale.geo.overlay import find_overlaps, keep_polygonal, union_by_group

# The distance around an annotated geometry that the reviewer is assumed to have inspected.
_INSPECTED_MARGIN_M = 4
_UNCERTAINTY_MARGIN_M = 1
# About 1 cm. An edge that is any closer to a vertex may cross it after reprojection.
_PRECISION_DEGREES = 1e-7


def build_training_labels(review: YearReview) -> tuple[GeoDataFrame, GeoDataFrame]:
    """Convert a year's current annotations to training data.

    Args:
        review: The year's review.

    Returns:
        The panels with their `class`, and the labeled area, both in longitude and latitude. The
        area excludes detections that are unsure or unannotated.
    """
    annotations = review.read_current_annotations()
    detections = annotations["detection"]
    panels = pd.concat([detections[detections["verdict"] == "accept"], annotations["outline"]])
    panel_geometries = get_geometries(panels)

    margins = _compute_inspected_margins(review, annotations)
    search_units = _buffer_by_meters(get_geometries(annotations["ground"]), -_UNCERTAINTY_MARGIN_M)
    labeled_area = shapely.union_all(np.concatenate([margins, panel_geometries, search_units]))
    polygons = shapely.get_parts(shapely.set_precision(labeled_area, _PRECISION_DEGREES))
    return (
        GeoDataFrame({"class": panels["class"].to_numpy()}, geometry=panel_geometries, crs=LONLAT),
        GeoDataFrame(geometry=polygons[shapely.area(polygons) > 0], crs=LONLAT),
    )


def _compute_inspected_margins(review: YearReview, annotations: AnnotationsByKind) -> np.ndarray:
    """Buffer accepted, rejected and drawn geometries, and subtract every other detection."""
    detections = annotations["detection"]
    is_unsure = detections["verdict"] == "unsure"
    decided = get_geometries(detections[~is_unsure])
    inspected = np.concatenate([decided, get_geometries(annotations["outline"])])
    margins = _buffer_by_meters(inspected, _INSPECTED_MARGIN_M)

    table_file = review.atlas.get_scan_table("installations", review.year)
    rows = read_intersecting_rows(table_file, shapely.bounds(margins), INSTALLATIONS_SCHEMA)
    neighbors = decode_geometries(rows)
    undecided = neighbors[find_last_matches(neighbors, decided) < 0]
    uncertain = np.concatenate([undecided, get_geometries(detections[is_unsure])])

    overlaps = find_overlaps(margins, _buffer_by_meters(uncertain, _UNCERTAINTY_MARGIN_M))
    excluded = union_by_group(overlaps.intersection, overlaps.shape_index, len(margins))
    return keep_polygonal(shapely.difference(margins, excluded))


def _buffer_by_meters(geometries: np.ndarray, distance_m: float) -> np.ndarray:
    return shapely.buffer(geometries, distance_m * DEGREES_PER_METER, quad_segs=2)

"""Places: the separate parts of a year's coverage, such as the villages of a survey."""

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.detections.reader import DetectionsTable
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import build_bbox_column, get_row_bounds
from solarscale.geo.boxes import compute_box_centers, compute_group_bounds, pad_lonlat_boxes
from solarscale.geo.crs_definitions import format_lonlat
from solarscale.geo.regions import Regions, locate_points
from solarscale.outputs.viewer.row_lists import RowList
from solarscale.postprocessing.joining import label_connected_nodes

_MAX_GAP_M = 500
# Covers the part of a drawn outline that lies outside the coverage.
_COUNTING_MARGIN_M = 100


def build_place_list(coverage: TableFile, detections: DetectionsTable, regions: Regions) -> RowList:
    """Group the coverage into places.

    Args:
        coverage: The year's coverage.
        detections: The year's detections.
        regions: They name the places. One outside all of them is named by its coordinates.

    Returns:
        The `name`, `installations` and `observed_km2` of each place.
    """
    rows = coverage.read(None, ["area_m2", "bbox"])
    boxes = get_row_bounds(rows)
    is_valid = np.isfinite(boxes).all(axis=1)
    boxes = boxes[is_valid]
    padded_boxes = shapely.box(*pad_lonlat_boxes(boxes, _MAX_GAP_M / 2).T)
    edges = shapely.STRtree(padded_boxes).query(padded_boxes)
    roots, labels = np.unique(label_connected_nodes(len(boxes), edges), return_inverse=True)
    place_count = len(roots)
    place_bounds = compute_group_bounds(boxes, labels, place_count)

    counts = np.array([detections.compute_totals()[0]])
    if place_count != 1:
        counted_boxes = shapely.box(*pad_lonlat_boxes(boxes, _COUNTING_MARGIN_M).T)
        centers = compute_box_centers(get_row_bounds(detections.read(None, ["bbox"])))
        indices = locate_points(centers, counted_boxes)
        counts = np.bincount(labels[indices[indices < len(boxes)]], minlength=place_count)

    observed_m2 = np.bincount(labels, rows["area_m2"].to_numpy()[is_valid], place_count)
    columns = {
        "id": np.arange(place_count),
        "name": pa.array(_name_places(compute_box_centers(place_bounds), regions), pa.string()),
        "installations": counts,
        "observed_km2": observed_m2 / 1e6,
        "bbox": build_bbox_column(place_bounds),
    }
    return RowList(pa.table(columns))


def _name_places(centers: np.ndarray, regions: Regions) -> list[str]:
    """Use a region's name alone only if the region has a single place."""
    indices = regions.locate_points(centers)
    place_counts = np.bincount(indices)
    names = []
    for center, index in zip(centers, indices, strict=True):
        name = format_lonlat(center, 3)
        if index < len(regions):
            region_name = regions.names[index]
            name = region_name if place_counts[index] == 1 else f"{region_name}, {name}"
        names.append(name)
    return names

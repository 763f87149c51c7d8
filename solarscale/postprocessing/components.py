"""The 4-connected components of a class mask, as records with polygons along pixel edges."""

import cv2
import numpy as np
import shapely

from solarscale.geo.window import Window
from solarscale.models.spec import CELL_PX
from solarscale.postprocessing.tracing import trace_labels

COMPONENT_DTYPE = np.dtype(
    [
        ("geometry", object),  # In pixel coordinates.
        ("label", np.uint8),  # The class index.
        ("pixels", np.int64),
        ("score", np.int64),  # The sum of the pixels' probabilities, each 0 to PROBABILITY_STEPS.
        ("row", np.int64),  # Row and column of the first pixel in row-major order.
        ("column", np.int64),
        ("acquired", "datetime64[D]"),
        ("truncated", bool),
    ]
)
"""The record of a component, or of an installation. The field names are stored in atlases."""

_BATCH_PX = 1 << 20
"""Limits the temporary arrays for a block that is full of panels."""


def allocate_components(count: int) -> np.ndarray:
    """Return `count` zeroed COMPONENT_DTYPE records whose `acquired` date is NaT."""
    components = np.zeros(count, COMPONENT_DTYPE)
    components["acquired"] = np.datetime64("NaT", "D")
    return components


def compute_pixel_mask(polygon: shapely.Geometry, window: Window) -> np.ndarray:
    """Return whether the center of each pixel of `window` lies in `polygon`, in pixel units."""
    rows, columns = np.ogrid[window.slices]
    return shapely.contains_xy(polygon, columns + 0.5, rows + 0.5)


def find_components(
    classes: np.ndarray,
    probability: np.ndarray,
    cells: np.ndarray | None = None,
    origin: tuple[int, int] = (0, 0),
) -> np.ndarray:
    """Find the connected components of every class.

    Args:
        classes: (height, width) uint8 class indices; 0 is background.
        probability: (height, width) probabilities from 0 to PROBABILITY_STEPS.
        cells: One boolean per CELL_PX square. Only true cells are searched, so that empty areas
            take no time. None searches all cells.
        origin: The (row, column) of the arrays' top-left pixel in the result's coordinates.

    Returns:
        COMPONENT_DTYPE records, with `acquired` and `truncated` not yet set.
    """
    extent = Window(0, 0, *classes.shape)
    if cells is None:
        cells = np.ones(extent.scale_down(CELL_PX).shape, bool)
    _, cluster_ids, cluster_stats, _ = cv2.connectedComponentsWithStats(cells.astype(np.uint8))
    parts = [allocate_components(0)]
    for cluster_id, (left, top, width, height, _) in enumerate(cluster_stats[1:].tolist(), start=1):
        cell_window = Window(top, left, top + height, left + width)
        window = cell_window.scale_up(CELL_PX) & extent
        patch = _mask_cells(classes[window.slices], cluster_ids[cell_window.slices] == cluster_id)
        for label in range(1, int(patch.max()) + 1):
            mask = (patch == label).view(np.uint8)
            x, y, column_count, row_count = cv2.boundingRect(mask)
            if not row_count:
                continue
            patch_window = Window(y, x, y + row_count, x + column_count)
            array_window = patch_window.translate(window.top, window.left)
            components = _measure_components(
                mask[patch_window.slices],
                probability[array_window.slices],
                array_window.translate(*origin),
            )
            components["label"] = label
            parts.append(components)
    return np.concatenate(parts)


def _mask_cells(patch: np.ndarray, cell_mask: np.ndarray) -> np.ndarray:
    """Return `patch` with 0 in the cells where `cell_mask` is false."""
    if cell_mask.all():
        return patch
    height, width = patch.shape
    pixel_mask = cell_mask.repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)
    return patch * pixel_mask[:height, :width]


def _measure_components(mask: np.ndarray, probability: np.ndarray, window: Window) -> np.ndarray:
    label_count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    top_rows = stats[1:, cv2.CC_STAT_TOP].astype(int)
    first_columns = np.empty(label_count - 1, int)
    scores = np.zeros(label_count)
    batch_size = max(1, _BATCH_PX // mask.shape[1])
    for start in range(0, label_count - 1, batch_size):
        indices = np.arange(start, min(start + batch_size, label_count - 1))
        first_columns[indices] = (labels[top_rows[indices]] == indices[:, None] + 1).argmax(axis=1)
    for top in range(0, len(mask), batch_size):
        rows = slice(top, top + batch_size)
        is_foreground = mask[rows].view(bool)
        weights = probability[rows][is_foreground]
        scores += np.bincount(labels[rows][is_foreground], weights, label_count)

    components = allocate_components(label_count - 1)
    components["pixels"] = stats[1:, cv2.CC_STAT_AREA]
    components["score"] = scores[1:]
    components["row"] = top_rows + window.top
    components["column"] = first_columns + window.left
    components["geometry"] = trace_labels(labels, stats, window)
    return components

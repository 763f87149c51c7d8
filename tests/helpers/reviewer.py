"""A synthetic image on which the stub model makes known errors, and a simulated reviewer."""

import numpy as np
import shapely

from solarscale.analysis.annotation.annotations import Annotation, YearReview, get_geometries
from solarscale.atlas.store import Atlas
from tests.helpers.models import generate_panel_boxes
from tests.helpers.synthetic import build_panel_frame, paint_panels, write_raster

IMAGE_SIZE_PX = 1280

_BOXES = generate_panel_boxes(IMAGE_SIZE_PX, 128)
MISSED_PANELS = _BOXES[::7]
FALSE_DETECTIONS = [box for box in _BOXES[1::5] if box not in MISSED_PANELS]
DETECTED_PANELS = [box for box in _BOXES if box not in MISSED_PANELS + FALSE_DETECTIONS]
DETECTION_COUNT = len(DETECTED_PANELS + FALSE_DETECTIONS)


def write_image_with_errors(directory):
    """Write an image whose missed panels are dark gray, and whose false detections are blue."""
    pixels = paint_panels((IMAGE_SIZE_PX, IMAGE_SIZE_PX), DETECTED_PANELS + FALSE_DETECTIONS)
    for top, left, bottom, right in MISSED_PANELS:
        pixels[top:bottom, left:right] = 40
    return write_raster(directory / "errors.tif", pixels)


def build_outlines(panels):
    """Convert (top, left, bottom, right) pixel boxes to polygons in longitude and latitude."""
    return build_panel_frame(panels).geometry.to_numpy()


def compute_true_area_m2(panels):
    """Measure pixel boxes in an equal-area projection."""
    return build_panel_frame(panels).to_crs("EPSG:3035").area.sum()


def is_true_positive(detections):
    """Return whether each polygon intersects one of `DETECTED_PANELS`."""
    return shapely.intersects(detections, shapely.union_all(build_outlines(DETECTED_PANELS)))


def annotate_sample(atlas, *, only_sampled_misses=False):
    """Annotate every item of the newest sample with the truth, and return the `YearReview`."""
    review = YearReview.open(Atlas.open(atlas))
    sample = review.load_sample()
    detections = get_geometries(sample.select_rows("detection"))
    search_units = get_geometries(sample.select_reviewable_rows("ground"))
    values = np.where(is_true_positive(detections), "accept", "reject")
    annotations = [
        Annotation("detection", value, detection, "panel")
        for value, detection in zip(values, detections, strict=True)
    ]
    annotations += [Annotation("ground", "checked", unit) for unit in search_units]
    outlines = build_outlines(MISSED_PANELS)
    if only_sampled_misses:
        outlines = outlines[shapely.intersects(outlines, shapely.union_all(search_units))]
    annotations += [Annotation("outline", "added", outline, "panel") for outline in outlines]
    review.add_annotations(annotations, "test")
    return review

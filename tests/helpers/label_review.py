"""A simulated reviewer who corrects a whole year from its labels."""

import numpy as np
import shapely

from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas

_MIN_ACCEPTED_IOU = 0.8


def annotate_from_labels(atlas, labels, year=None):
    """Accept the detections that fit their labels, reject the others, and draw the other labels.

    Args:
        atlas: The atlas's location.
        labels: Polygons in longitude and latitude that do not overlap.
        year: The year. The default is the newest.
    """
    review = YearReview.open(Atlas.open(atlas), year)
    detections = decode_geometries(review.atlas.get_scan_table("installations", review.year).read())
    is_detected = np.zeros(len(labels), bool)
    annotations = []
    for detection in detections:
        is_touched = shapely.intersects(labels, detection)
        truth = shapely.union_all(labels[is_touched])
        iou = truth.intersection(detection).area / truth.union(detection).area
        is_accepted = iou >= _MIN_ACCEPTED_IOU
        is_detected |= is_touched & is_accepted
        value = "accept" if is_accepted else "reject"
        annotations.append(Annotation("detection", value, detection, "panel"))
    annotations += [
        Annotation("outline", "added", label, "panel") for label in labels[~is_detected]
    ]
    review.add_annotations(annotations, "test")

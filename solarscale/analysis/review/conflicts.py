"""Optimistic concurrency control: finding what a new annotation would overwrite.

A reviewer's request lists what was displayed. It is stale if it would overwrite anything else.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from solarscale.analysis.annotation.annotations import (
    UNANNOTATED,
    Annotation,
    AnnotationsByKind,
    YearReview,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.geometry import find_intersections, find_last_matches

_ACCEPTED_DETECTION = "accept, as a detection"


class StaleAnnotationError(Exception):
    """An annotation would overwrite others that its reviewer has not seen.

    Attributes:
        conflicts: Those annotations, in the form of `list_overwritten`.
    """

    def __init__(self, kind: str, conflicts: Sequence[str]) -> None:
        super().__init__(
            "Another outline has been drawn there."
            if kind == "outline"
            else f"It already has the verdict {' and '.join(conflicts)}."
        )
        self.conflicts = list(conflicts)


def list_overwritten(
    review: YearReview, annotation: Annotation, annotations: AnnotationsByKind
) -> list[str]:
    """List the current annotations that `annotation` would replace with something else.

    Args:
        review: The year's review.
        annotation: The new annotation.
        annotations: The current annotations at its geometry.

    Returns:
        For an outline, the GeoJSON text of each replaced outline. Otherwise the replaced verdicts.
    """
    geometries = np.array([annotation.geometry])
    if annotation.kind == "outline":
        outlines = get_geometries(annotations["outline"])
        return shapely.to_geojson(outlines[find_last_matches(outlines, geometries) == 0]).tolist()

    item = pd.DataFrame({"geometry": geometries})
    (old_value,) = match_annotations(item, annotation.kind, annotations)
    overwritten = [] if old_value in (UNANNOTATED, annotation.value) else [old_value]
    # Rejecting a change rejects its detections. Its own earlier verdict may have accepted them.
    is_rejected_change = (annotation.kind, annotation.value) == ("change", "reject")
    if is_rejected_change and old_value not in ("accept", "existing"):
        detections = review.read_scan_rows("installations", geometries)
        _, indices, _ = find_intersections(geometries, get_geometries(detections))
        if "accept" in match_annotations(detections.iloc[indices], "detection", annotations):
            overwritten.append(_ACCEPTED_DETECTION)
    return overwritten

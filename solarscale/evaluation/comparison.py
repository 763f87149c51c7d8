"""Matching detections with true objects in one pixel frame: an image, or a zone's grid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from solarscale.evaluation.objects import count_pixel_centers
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.models.spec import PROBABILITY_STEPS, Postprocess
from solarscale.postprocessing.components import allocate_components
from solarscale.postprocessing.matching import match_detections


@dataclass(frozen=True)
class ScoringRules:
    """The resolved settings of an evaluation.

    Attributes:
        classes: Class names by label.
        postprocess: The joining rules. Its `min_confidence` is the operating point.
        min_iou: The minimum overlap of a true positive.
        matches_boxes: Whether the labels are bounding boxes, which have no area or pixel scores.
    """

    classes: tuple[str, ...]
    postprocess: Postprocess
    min_iou: float
    matches_boxes: bool = False

    def is_confident(self, objects: np.ndarray) -> np.ndarray:
        """Mask the detections at the operating point, or the true objects matched to them."""
        return objects["confidence"] >= self.postprocess.min_confidence - 1e-12

    @property
    def unthresholded_postprocess(self) -> Postprocess:
        """`postprocess` without its confidence threshold, as a precision-recall curve requires."""
        return self.postprocess.model_copy(update={"min_confidence": 0})


@dataclass(frozen=True)
class PixelFrame:
    """A pixel coordinate system, divided into the scenes that the bootstrap resamples.

    Attributes:
        name: The image name or the CRS.
        scene_names: Scenes of different frames with the same name are pooled.
        pixel_counts: The evaluated pixels of each scene; NaN if the evaluated area is unknown.
        ground_m2: The evaluated area of each scene; NaN if unknown.
        grid: The georeferencing, if any.
        read_pixels: Returns the (y, x, band) imagery of a window, if there is imagery.
        count_pixels: Returns the number of pixels that each polygon represents.
    """

    name: str
    scene_names: list[str]
    pixel_counts: np.ndarray
    ground_m2: np.ndarray
    grid: Grid | None = None
    read_pixels: Callable[[Window], np.ndarray] | None = None
    count_pixels: Callable[[np.ndarray], np.ndarray] = count_pixel_centers


@dataclass(frozen=True)
class FrameComparison:
    """The matched objects of one frame.

    Attributes:
        frame: The coordinate system of the objects.
        detections: `OBJECT_DTYPE` records of any confidence.
        truths: `OBJECT_DTYPE` records of the true objects.
        confusion: (scene, true class, predicted class) pixel counts at the operating point.
    """

    frame: PixelFrame
    detections: np.ndarray
    truths: np.ndarray
    confusion: np.ndarray


def compare_objects(
    frame: PixelFrame, detections: np.ndarray, truths: np.ndarray, rules: ScoringRules
) -> FrameComparison:
    """Match detections with true objects one to one, and count their pixels.

    Args:
        frame: The coordinate system of both sets.
        detections: Records with `area_m2` and `scene` set. They are not modified.
        truths: Records with `area_m2` and `scene` set. They are not modified.
        rules: The operating point and the minimum overlap.

    Returns:
        Copies of both sets with `matched` set, and the pixel confusion.
    """
    detections = detections.copy()
    truths = truths.copy()
    truth_indices = match_detections(_convert_to_components(detections), truths, rules.min_iou)
    is_matched = truth_indices >= 0
    matched_indices = truth_indices[is_matched]
    detections["matched"] = is_matched
    truths["matched"][matched_indices] = True
    truths["confidence"] = -np.inf
    truths["confidence"][matched_indices] = detections["confidence"][is_matched]
    # A true positive takes the scene of its true object, so that the bootstrap keeps the pair.
    detections["scene"][is_matched] = truths["scene"][matched_indices]
    confident_detections = detections[rules.is_confident(detections)]
    confusion = _compute_confusion(frame, confident_detections, truths, len(rules.classes))
    return FrameComparison(frame, detections, truths, confusion)


def _convert_to_components(detections: np.ndarray) -> np.ndarray:
    """Matching needs only the order of the confidences, which integer ranks preserve exactly."""
    ranks = np.unique(detections["confidence"], return_inverse=True)[1]
    components = allocate_components(len(detections))
    components["geometry"] = detections["geometry"]
    components["label"] = detections["label"]
    components["pixels"] = 1
    components["score"] = ranks * PROBABILITY_STEPS
    return components


def _compute_confusion(
    frame: PixelFrame, detections: np.ndarray, truths: np.ndarray, class_count: int
) -> np.ndarray:
    """Count every object against the background, then move the overlaps to their class pair."""
    confusion = np.zeros((len(frame.scene_names), class_count, class_count))
    false_negatives = confusion[:, :, 0]
    false_positives = confusion[:, 0, :]
    true_pixels = frame.count_pixels(truths["geometry"])
    predicted_pixels = frame.count_pixels(detections["geometry"])
    np.add.at(false_negatives, (truths["scene"], truths["label"]), true_pixels)
    np.add.at(false_positives, (detections["scene"], detections["label"]), predicted_pixels)

    tree = shapely.STRtree(truths["geometry"])
    detection_indices, truth_indices = tree.query(detections["geometry"], "intersects")
    detections = detections[detection_indices]
    truths = truths[truth_indices]
    overlaps = frame.count_pixels(shapely.intersection(detections["geometry"], truths["geometry"]))
    np.add.at(confusion, (truths["scene"], truths["label"], detections["label"]), overlaps)
    np.subtract.at(false_negatives, (truths["scene"], truths["label"]), overlaps)
    np.subtract.at(false_positives, (detections["scene"], detections["label"]), overlaps)
    confusion[:, 0, 0] = frame.pixel_counts - confusion.sum(axis=(1, 2))
    return confusion

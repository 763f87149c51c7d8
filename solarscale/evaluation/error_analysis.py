"""The largest false negatives and the most confident false positives, as rows and thumbnails."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from solarscale.evaluation.comparison import FrameComparison, ScoringRules
from solarscale.evaluation.evaluator import ComparisonSet
from solarscale.geo.crs import LONLAT
from solarscale.geo.window import Window
from solarscale.models.spec import ENSEMBLE_OUTPUT

_LOCATION_COLUMNS = ("image", "x", "y", "longitude", "latitude")
ERROR_COLUMNS = ("kind", "class", "area_m2", "confidence", "overlap", *_LOCATION_COLUMNS)

# The values of the `kind` column.
_FALSE_NEGATIVE = "miss"
_FALSE_POSITIVE = "false alarm"

_TITLES = {
    _FALSE_NEGATIVE: "Largest false negatives",
    _FALSE_POSITIVE: "Most confident false positives",
}
_MAX_CASES_PER_KIND = 18
_THUMBNAILS_PER_ROW = 6
_THUMBNAIL_SIDE_RANGE_PX = (64, 2048)
_TRUTH_COLOR = "#00e5ff"
_DETECTION_COLOR = "#ff9100"


class ErrorCase(NamedTuple):
    """A false negative or a false positive.

    Attributes:
        kind: The value of the `kind` column.
        record: The `OBJECT_DTYPE` record.
        comparison: The comparison that contains `record`.
        rules: The operating point and the classes.
    """

    kind: str
    record: np.void
    comparison: FrameComparison
    rules: ScoringRules

    @property
    def true_polygons(self) -> np.ndarray:
        """All true objects of the frame."""
        return self.comparison.truths["geometry"]

    @property
    def detected_polygons(self) -> np.ndarray:
        """All detections of the frame at the operating point."""
        detections = self.comparison.detections
        return detections["geometry"][self.rules.is_confident(detections)]

    def to_row(self) -> dict[str, Any]:
        """Return the values of `ERROR_COLUMNS`.

        A false negative has a confidence only if it was detected below the operating point.
        """
        frame = self.comparison.frame
        confidence = float(self.record["confidence"])
        point = self.record["geometry"].point_on_surface().coords[0]
        if frame.grid:
            longitude, latitude = frame.grid.pixels_to_crs(LONLAT, point).tolist()
            location = {"longitude": longitude, "latitude": latitude}
        else:
            location = {"image": frame.name, "x": int(point[0]), "y": int(point[1])}
        return {
            "kind": self.kind,
            "class": self.rules.classes[self.record["label"]],
            "area_m2": round(float(self.record["area_m2"]), 2),
            "confidence": round(confidence, 4) if math.isfinite(confidence) else None,
            "overlap": round(self._compute_overlap_fraction(), 3),
            **location,
        }

    def _compute_overlap_fraction(self) -> float:
        """The fraction that the opposite set covers. It is high for merged or split objects."""
        polygon = self.record["geometry"]
        opposite = self.detected_polygons if self.kind == _FALSE_NEGATIVE else self.true_polygons
        overlapping = opposite[shapely.intersects(polygon, opposite)]
        return float(shapely.area(shapely.intersection(polygon, overlapping)).sum() / polygon.area)


def select_worst_errors(comparison_sets: Sequence[ComparisonSet]) -> list[ErrorCase]:
    """Select the ensemble's largest false negatives, then its most confident false positives."""
    false_negatives = []
    false_positives = []
    for comparison_set in comparison_sets:
        for comparison in comparison_set.comparisons[ENSEMBLE_OUTPUT]:
            false_negatives += _select_false_negatives(comparison, comparison_set.rules)
            false_positives += _select_false_positives(comparison, comparison_set.rules)
    false_negatives.sort(key=lambda case: -case.record["area_m2"])
    false_positives.sort(key=lambda case: (-case.record["confidence"], -case.record["area_m2"]))
    return false_negatives[:_MAX_CASES_PER_KIND] + false_positives[:_MAX_CASES_PER_KIND]


def _select_false_negatives(comparison: FrameComparison, rules: ScoringRules) -> list[ErrorCase]:
    records = comparison.truths[~rules.is_confident(comparison.truths)]
    order = np.argsort(-records["area_m2"])[:_MAX_CASES_PER_KIND]
    return [ErrorCase(_FALSE_NEGATIVE, record, comparison, rules) for record in records[order]]


def _select_false_positives(comparison: FrameComparison, rules: ScoringRules) -> list[ErrorCase]:
    detections = comparison.detections
    records = detections[rules.is_confident(detections) & ~detections["matched"]]
    order = np.lexsort((-records["area_m2"], -records["confidence"]))[:_MAX_CASES_PER_KIND]
    return [ErrorCase(_FALSE_POSITIVE, record, comparison, rules) for record in records[order]]


def plot_errors(cases: Sequence[ErrorCase]) -> Figure:
    """Draw one thumbnail per case, with one section per kind of error."""
    sections = {kind: [case for case in cases if case.kind == kind] for kind in _TITLES}
    row_counts = [math.ceil(len(section) / _THUMBNAILS_PER_ROW) for section in sections.values()]
    heights = [0.5 + 2.5 * row_count for row_count in row_counts]
    figure = Figure(figsize=(2.2 * _THUMBNAILS_PER_ROW, sum(heights)))
    subfigures = figure.subfigures(2, height_ratios=heights, squeeze=False)[:, 0]
    for kind, subfigure, row_count, height in zip(
        sections, subfigures, row_counts, heights, strict=True
    ):
        legend = " (blue: labels, orange: detections, bold: this one)" if row_count else ": none"
        subfigure.suptitle(_TITLES[kind] + legend, y=1 - 0.15 / height)
        if not row_count:
            continue
        margins = {"left": 0.01, "right": 0.99, "bottom": 0.01, "top": 1 - 0.85 / height}
        cells = subfigure.add_gridspec(
            row_count, _THUMBNAILS_PER_ROW, wspace=0.04, hspace=0.22, **margins
        )
        for index, case in enumerate(sections[kind]):
            _draw_thumbnail(subfigure.add_subplot(cells[index]), case)
    return figure


def _draw_thumbnail(axes: Axes, case: ErrorCase) -> None:
    box = Window.from_bounds(*case.record["geometry"].bounds)
    half_side_px = int(np.clip(1.5 * max(box.shape), *_THUMBNAIL_SIDE_RANGE_PX)) // 2
    row = (box.top + box.bottom) // 2
    column = (box.left + box.right) // 2
    view = Window(row, column, row, column).pad(half_side_px)
    extent = (view.left, view.right, view.bottom, view.top)
    if read_pixels := case.comparison.frame.read_pixels:
        pixels = read_pixels(view)
        display_bands = [0, 1, 2] if pixels.shape[2] >= 3 else [0, 0, 0]
        axes.imshow(pixels[..., display_bands], extent=extent)
    _draw_outlines(axes, _select_visible(case.true_polygons, view), _TRUTH_COLOR, 0.6)
    _draw_outlines(axes, _select_visible(case.detected_polygons, view), _DETECTION_COLOR, 0.6)
    case_color = _TRUTH_COLOR if case.kind == _FALSE_NEGATIVE else _DETECTION_COLOR
    _draw_outlines(axes, case.record["geometry"], case_color, 1.6)
    axes.set(xlim=extent[:2], ylim=extent[2:], xticks=[], yticks=[], aspect=1, facecolor="0.25")
    axes.set_title(_format_caption(case.to_row()), fontsize=8, pad=3, parse_math=False)


def _select_visible(polygons: np.ndarray, view: Window) -> np.ndarray:
    minima, maxima = np.split(shapely.bounds(polygons), 2, axis=1)
    return polygons[((minima < view.bounds[2:]) & (maxima > view.bounds[:2])).all(axis=1)]


def _draw_outlines(axes: Axes, polygons: np.ndarray, color: str, line_width: float) -> None:
    rings = shapely.get_rings(shapely.get_parts(polygons))
    lines = [shapely.get_coordinates(ring) for ring in rings]
    axes.add_collection(LineCollection(lines, colors=color, linewidths=line_width))


def _format_caption(row: dict[str, Any]) -> str:
    if "image" in row:
        location = row["image"][-32:]
    else:
        location = f"{row['latitude']:.6f}, {row['longitude']:.6f}"
    confidence = "" if row["confidence"] is None else f", conf. {row['confidence']:.2f}"
    overlap = f", {row['overlap']:.0%} overlap" if row["overlap"] >= 0.01 else ""
    return f"{location}\n{row['area_m2']:,.1f} m²{confidence}{overlap}"

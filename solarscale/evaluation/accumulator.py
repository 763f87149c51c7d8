"""Pooling one output's comparisons into scores, with intervals from a bootstrap over scenes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from solarscale.evaluation import metrics
from solarscale.evaluation.comparison import FrameComparison, ScoringRules
from solarscale.evaluation.metrics import MetricArrays, divide_or_nan

type Scores = dict[str, Any]
"""JSON-compatible scores. An undefined score is None."""

BOOTSTRAP_SAMPLE_COUNT = 1000
_SIZE_BIN_EDGES_M2 = (0, 1, 5, 10, 20, 50, 200, 1000, np.inf)
_MIN_BOOTSTRAP_SCENE_COUNT = 5
_MAX_GROUP_COUNT = 1000
"""Beyond this many, scenes are resampled in groups."""
_MAX_CONFIDENCE_BIN_COUNT = 1000
"""The bootstrap bins confidences. The scores themselves use every distinct confidence."""


@dataclass(frozen=True)
class MetricAccumulator:
    """The comparisons of one output, pooled into groups of scenes.

    Attributes:
        rules: The operating point and the classes.
        detections: `OBJECT_DTYPE` records whose `scene` is a group index.
        truths: The true objects, likewise.
        confusion: (group, true class, predicted class) pixel counts.
        ground_m2: The evaluated area of each group.
        scene_count: The number of distinct scenes.
        histogram: The (2, 256) probability histogram, if a model was run.
        bootstrap_sample_count: The number of resamples behind each interval.
    """

    rules: ScoringRules
    detections: np.ndarray
    truths: np.ndarray
    confusion: np.ndarray
    ground_m2: np.ndarray
    scene_count: int
    histogram: np.ndarray | None
    bootstrap_sample_count: int

    @classmethod
    def from_comparisons(
        cls,
        comparisons: Sequence[FrameComparison],
        rules: ScoringRules,
        histogram: np.ndarray | None,
        bootstrap_sample_count: int = BOOTSTRAP_SAMPLE_COUNT,
    ) -> Self:
        """Pool at least one comparison. Scenes with the same name are merged."""
        scene_names = {name for comparison in comparisons for name in comparison.frame.scene_names}
        groups_by_scene = {
            name: index % _MAX_GROUP_COUNT for index, name in enumerate(sorted(scene_names))
        }
        group_count = min(len(scene_names), _MAX_GROUP_COUNT)
        confusion = np.zeros((group_count, len(rules.classes), len(rules.classes)))
        ground_m2 = np.zeros(group_count)
        detections = []
        truths = []
        for comparison in comparisons:
            groups = np.array([groups_by_scene[name] for name in comparison.frame.scene_names], int)
            np.add.at(confusion, groups, comparison.confusion)
            np.add.at(ground_m2, groups, comparison.frame.ground_m2)
            detections.append(_remap_scenes(comparison.detections, groups))
            truths.append(_remap_scenes(comparison.truths, groups))
        return cls(
            rules=rules,
            detections=np.concatenate(detections),
            truths=np.concatenate(truths),
            confusion=confusion,
            ground_m2=ground_m2,
            scene_count=len(scene_names),
            histogram=histogram,
            bootstrap_sample_count=bootstrap_sample_count,
        )

    @property
    def ground_km2(self) -> float:
        """The total evaluated area; NaN if unknown."""
        return float(self.ground_m2.sum() / 1e6)

    def select_class(self, label: int) -> Self:
        """Return the accumulator of class `label` against all others."""
        return replace(
            self,
            detections=self.detections[self.detections["label"] == label],
            truths=self.truths[self.truths["label"] == label],
            confusion=metrics.binarize_confusion(self.confusion, label),
            histogram=None,
        )

    def compute_scores(self) -> Scores:
        """Compute the `pixel` scores and the `object` scores, each with its `intervals`."""
        return {"pixel": self._compute_pixel_scores(), "object": self._compute_object_scores()}

    def compute_negative_scores(self) -> Scores:
        """Compute the scores that are defined on panel-free imagery."""
        scores = self._compute_object_scores()
        rate_name = "false_alarms_per_km2"
        intervals = scores["intervals"]
        return {
            "ground_km2": self.ground_km2,
            **{name: scores[name] for name in ("false_alarms", rate_name, "predicted_m2")},
            "intervals": {rate_name: intervals[rate_name]} if rate_name in intervals else {},
        }

    def compute_pr_curve(self) -> MetricArrays:
        """Compute `precision`, `recall` and `f1` at each `confidence`, in descending order."""
        confidences, true_positives, detections = self._count_by_confidence()
        curve = metrics.compute_pr_curve(true_positives, detections, len(self.truths))
        return {"confidence": confidences, **curve}

    def _compute_pixel_scores(self) -> Scores:
        confusion = self.confusion.sum(axis=0)
        auc = np.nan if self.histogram is None else metrics.compute_roc_auc(self.histogram)
        resampled_confusion = np.tensordot(self._draw_bootstrap_weights(), self.confusion, 1)
        scores = {
            **_convert_to_json(metrics.compute_pixel_scores(confusion) | {"auc": auc}),
            "predicted_pixels": round(confusion[:, 1:].sum()),
            "true_pixels": round(confusion[1:].sum()),
            "intervals": _compute_intervals(metrics.compute_pixel_scores(resampled_confusion)),
        }
        return dict.fromkeys(scores) | {"intervals": {}} if self.rules.matches_boxes else scores

    def _compute_object_scores(self) -> Scores:
        group_counts = self._count_by_group()
        totals = {name: counts.sum() for name, counts in group_counts.items()}
        _, true_positives, detections = self._count_by_confidence()
        curve_scores = metrics.compute_curve_scores(true_positives, detections, totals["truths"])
        true_positive_count = int(totals["true_positives"])
        return {
            **_convert_to_json(_compute_operating_point_scores(totals) | curve_scores),
            "truths": int(totals["truths"]),
            "detections": int(totals["detections"]),
            "hits": true_positive_count,
            "misses": int(totals["truths"]) - true_positive_count,
            "false_alarms": int(totals["detections"]) - true_positive_count,
            **_convert_to_json({name: totals[name] for name in ("predicted_m2", "true_m2")}),
            "recall_by_size": [] if self.rules.matches_boxes else self._compute_recall_by_size(),
            "intervals": _compute_intervals(self._resample_object_scores(group_counts)),
        }

    def _resample_object_scores(self, group_counts: MetricArrays) -> MetricArrays:
        weights = self._draw_bootstrap_weights()
        totals = {name: weights @ counts for name, counts in group_counts.items()}
        true_positives, detections = (weights @ counts for counts in self._bin_by_confidence())
        curve_scores = metrics.compute_curve_scores(true_positives, detections, totals["truths"])
        return _compute_operating_point_scores(totals) | curve_scores

    def _count_by_confidence(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the confidences in descending order, their true positives and their detections."""
        negated, levels = np.unique(-self.detections["confidence"], return_inverse=True)
        return -negated, np.bincount(levels, self.detections["matched"]), np.bincount(levels)

    def _count_by_group(self) -> MetricArrays:
        """Count and measure the objects of each group at the operating point."""
        detections = self.detections[self.rules.is_confident(self.detections)]

        def sum_by_group(objects: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
            return np.bincount(objects["scene"], weights, len(self.ground_m2))

        nan_if_boxes = np.nan if self.rules.matches_boxes else 0
        return {
            "truths": sum_by_group(self.truths),
            "detections": sum_by_group(detections),
            "true_positives": sum_by_group(detections, detections["matched"]),
            "predicted_m2": sum_by_group(detections, detections["area_m2"]) + nan_if_boxes,
            "true_m2": sum_by_group(self.truths, self.truths["area_m2"]) + nan_if_boxes,
            "ground_m2": self.ground_m2,
        }

    def _bin_by_confidence(self) -> np.ndarray:
        """Return (2, group, confidence bin) counts: true positives, then detections."""
        confidences, levels = np.unique(-self.detections["confidence"], return_inverse=True)
        bin_count = min(len(confidences), _MAX_CONFIDENCE_BIN_COUNT)
        bins = levels * bin_count // max(len(confidences), 1)
        counts = np.zeros((2, len(self.ground_m2), bin_count))
        np.add.at(counts[0], (self.detections["scene"], bins), self.detections["matched"])
        np.add.at(counts[1], (self.detections["scene"], bins), 1)
        return counts

    def _draw_bootstrap_weights(self) -> np.ndarray:
        """Return (sample, group) draw counts. The seed is fixed, so all outputs share them."""
        group_count = len(self.ground_m2)
        if group_count < _MIN_BOOTSTRAP_SCENE_COUNT:
            return np.zeros((0, group_count))
        rng = np.random.default_rng(0)
        probabilities = np.full(group_count, 1 / group_count)
        return rng.multinomial(group_count, probabilities, self.bootstrap_sample_count).astype(
            float
        )

    def _compute_recall_by_size(self) -> list[Scores]:
        areas_m2 = self.truths["area_m2"]
        is_detected = self.rules.is_confident(self.truths)
        rows = []
        for min_m2, max_m2 in pairwise(_SIZE_BIN_EDGES_M2):
            in_bin = (areas_m2 >= min_m2) & (areas_m2 < max_m2)
            if in_bin.any():
                edges = _convert_to_json({"from_m2": min_m2, "to_m2": max_m2})
                recall = float(is_detected[in_bin].mean())
                rows.append({**edges, "truths": int(in_bin.sum()), "recall": recall})
        return rows


def _remap_scenes(objects: np.ndarray, groups: np.ndarray) -> np.ndarray:
    objects = objects.copy()
    objects["scene"] = groups[objects["scene"]]
    return objects


def _compute_operating_point_scores(totals: MetricArrays) -> MetricArrays:
    true_positives = totals["true_positives"]
    false_positives = totals["detections"] - true_positives
    return {
        **metrics.compute_precision_recall(true_positives, totals["detections"], totals["truths"]),
        "false_alarms_per_km2": divide_or_nan(false_positives * 1e6, totals["ground_m2"]),
        "area_error": divide_or_nan(totals["predicted_m2"], totals["true_m2"]) - 1,
    }


def _round_score(value: float) -> float:
    """Remove the rounding error of summed areas, which could put a perfect score above 1."""
    return float(f"{value:.11g}")


def _convert_to_json(values: Mapping[str, Any]) -> Scores:
    return {
        name: _round_score(value) if np.isfinite(value) else None for name, value in values.items()
    }


def _compute_intervals(samples: MetricArrays) -> dict[str, list[float]]:
    """Return the central 95% of the bootstrap samples in which each score is defined."""
    intervals = {}
    for name, values in samples.items():
        defined_values = values[np.isfinite(values)]
        if len(defined_values):
            bounds = np.quantile(defined_values, (0.025, 0.975))
            intervals[name] = [_round_score(bound) for bound in bounds]
    return intervals

"""Running a model on labeled datasets, and collecting the comparisons."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.core.progress import ProgressCallback, ProgressEvent, ignore_progress
from solarscale.datasets.annotations.masks import has_box_annotations
from solarscale.datasets.annotations.reading import has_vector_labels
from solarscale.datasets.chips import ChipSpec, Dataset
from solarscale.datasets.loading import open_ranked_sources, open_sources
from solarscale.datasets.masks import FileChip, build_file_chips
from solarscale.datasets.polygons import check_label_extent, create_no_overlap_error
from solarscale.evaluation.accumulator import BOOTSTRAP_SAMPLE_COUNT, MetricAccumulator
from solarscale.evaluation.chip_evaluation import EVALUATION_CHIP_PX, evaluate_chip
from solarscale.evaluation.comparison import FrameComparison, ScoringRules
from solarscale.evaluation.inputs import GroundTruth, read_ground_truth
from solarscale.evaluation.mosaic_evaluation import (
    LabeledBlock,
    plan_labeled_blocks,
    predict_labeled_block,
    stitch_detections,
)
from solarscale.evaluation.predictor import Predictor
from solarscale.evaluation.zone_comparison import PredictionDomain, compare_by_zone
from solarscale.geo.crs import LONLAT
from solarscale.geo.zones import Zone
from solarscale.imagery.catalog import extend_zones
from solarscale.imagery.footprints import compute_footprints, compute_source_gsds
from solarscale.imagery.source import Source
from solarscale.inference.resolution import select_imagery_gsd, select_median_gsd
from solarscale.models.spec import ENSEMBLE_OUTPUT, ModelSpec


@dataclass
class ComparisonSet:
    """The comparisons of every output. Its size grows with the objects, never with the pixels.

    Attributes:
        rules: The rules behind the comparisons.
        comparisons: For each output, one comparison per frame.
        histograms: For each output of a model, the (2, 256) probability histogram.
    """

    rules: ScoringRules
    comparisons: dict[str, list[FrameComparison]] = field(default_factory=lambda: defaultdict(list))
    histograms: dict[str, np.ndarray] = field(default_factory=dict)

    def add_histogram(self, output: str, histogram: np.ndarray) -> None:
        """Add a (2, 256) histogram to the total of `output`."""
        self.histograms[output] = self.histograms.get(output, 0) + histogram

    def add_georeferenced(
        self,
        domain: PredictionDomain,
        detections_by_output: Mapping[str, np.ndarray],
        truth: GroundTruth,
        dataset: Dataset,
    ) -> None:
        """Compare georeferenced detections with the labels, and add the comparisons.

        Args:
            domain: The zones and the observed area.
            detections_by_output: `OBJECT_DTYPE` records in longitude and latitude.
            truth: The labels.
            dataset: The files to name in an error.

        Raises:
            InputError: The labeled area lies outside the observed area.
        """
        comparisons_by_output = compare_by_zone(domain, detections_by_output, truth, self.rules)
        frames = [comparison.frame for comparison in comparisons_by_output[ENSEMBLE_OUTPUT]]
        if truth.labeled_area is not None and not any(frame.ground_m2.sum() for frame in frames):
            raise create_no_overlap_error(dataset.labelled_area, dataset.images)
        for output, comparisons in comparisons_by_output.items():
            self.comparisons[output] += comparisons

    def build_accumulators(
        self, bootstrap_sample_count: int = BOOTSTRAP_SAMPLE_COUNT
    ) -> dict[str, MetricAccumulator]:
        """Pool the comparisons of each output."""
        return {
            output: MetricAccumulator.from_comparisons(
                comparisons, self.rules, self.histograms.get(output), bootstrap_sample_count
            )
            for output, comparisons in self.comparisons.items()
        }


@dataclass(frozen=True)
class ChipEvaluationPlan:
    """A validated dataset of images that are scored separately, at `gsd` meters."""

    gsd: float
    chips: Sequence[FileChip]


@dataclass(frozen=True)
class MosaicEvaluationPlan:
    """A validated georeferenced dataset, with its ranked sources and its blocks at `gsd` meters."""

    gsd: float
    dataset: Dataset
    sources: Sequence[Source]
    zones: dict[str, Zone]
    truth: GroundTruth
    blocks: Sequence[LabeledBlock]


type EvaluationPlan = ChipEvaluationPlan | MosaicEvaluationPlan


def plan_evaluation(dataset: Dataset, spec: ModelSpec, gsd: float | None = None) -> EvaluationPlan:
    """Validate a dataset and divide it into tasks, without running the model.

    Args:
        dataset: The images and labels.
        spec: The model's resolution, bands and classes.
        gsd: The pixel size to segment at. The default is the one that a scan would select.

    Returns:
        The plan for `Evaluator.run_plans`.

    Raises:
        InputError: The images or labels are invalid, or do not overlap.
    """
    sources = open_sources(dataset)
    chip_spec = ChipSpec(spec.gsd, spec.bands, spec.classes)
    uses_polygons = dataset.labelled_area or has_vector_labels(dataset)
    # Boxes are aligned with their image's axes, and end at its border.
    is_mosaic = all(source.is_georeferenced for source in sources)
    if not uses_polygons and (not is_mosaic or has_box_annotations(dataset, spec.classes)):
        gsd = gsd or _select_chip_gsd(sources, dataset, spec)
        chips = build_file_chips(sources, dataset, chip_spec._replace(gsd=gsd), EVALUATION_CHIP_PX)
        return ChipEvaluationPlan(gsd, chips)

    sources = open_ranked_sources(dataset, spec.gsd, spec.bands)
    truth = read_ground_truth(dataset, chip_spec, sources)
    zones = extend_zones(sources, {})
    gsd = gsd or select_imagery_gsd(sources, spec, truth.labeled_area)
    blocks = list(plan_labeled_blocks(sources, zones, spec.model_copy(update={"gsd": gsd}), truth))
    if not blocks:
        raise create_no_overlap_error(dataset.labelled_area, dataset.images)
    if len(truth.objects) and not any(len(block.panels) for block in blocks):
        raise create_no_overlap_error(dataset.labels, dataset.images)
    if uses_polygons:
        check_label_extent(truth.polygons, compute_footprints(sources, LONLAT), dataset)
    return MosaicEvaluationPlan(gsd, dataset, sources, zones, truth, blocks)


def _select_chip_gsd(sources: Sequence[Source], dataset: Dataset, spec: ModelSpec) -> float:
    """A missing `dataset.gsd` is reported when the chips are built."""
    source_gsds = np.full(len(sources), dataset.gsd or spec.gsd)
    indices = [index for index, source in enumerate(sources) if source.is_georeferenced]
    source_gsds[indices] = compute_source_gsds([sources[index] for index in indices])
    return select_median_gsd(sources, source_gsds, spec)


@dataclass(frozen=True)
class Evaluator:
    """Runs a model on planned datasets, with one task of `executor` per chip or block."""

    predictor: Predictor
    rules: ScoringRules
    executor: Executor = SERIAL_EXECUTOR
    progress: ProgressCallback = ignore_progress

    def run_plans(self, plans: Sequence[EvaluationPlan]) -> ComparisonSet:
        """Predict the datasets and compare them with their labels.

        Args:
            plans: Results of `plan_evaluation` for this model.

        Returns:
            The comparisons of all datasets together.

        Raises:
            InputError: A labeled area lies outside the observed area.
            ReadError: Imagery cannot be read.
        """
        comparison_set = ComparisonSet(self.rules)
        for plan in plans:
            if isinstance(plan, ChipEvaluationPlan):
                self._evaluate_chips(plan, comparison_set)
            else:
                self._evaluate_mosaic(plan, comparison_set)
        return comparison_set

    def _create_predictor(self, gsd: float) -> Predictor:
        return replace(self.predictor, model=self.predictor.model.replace_spec(gsd=gsd))

    def _evaluate_chips(self, plan: ChipEvaluationPlan, comparison_set: ComparisonSet) -> None:
        task = partial(evaluate_chip, self._create_predictor(plan.gsd), self.rules)
        for results in self._map_with_progress(task, plan.chips):
            for output, (comparison, histogram) in results.items():
                comparison_set.comparisons[output].append(comparison)
                comparison_set.add_histogram(output, histogram)

    def _evaluate_mosaic(self, plan: MosaicEvaluationPlan, comparison_set: ComparisonSet) -> None:
        task = partial(predict_labeled_block, self._create_predictor(plan.gsd))
        blocks = []
        for block, histograms in self._map_with_progress(task, plan.blocks):
            blocks.append(block)
            for output, histogram in histograms.items():
                comparison_set.add_histogram(output, histogram)

        spec = self.predictor.model.spec
        grids = {name: zone.create_grid(plan.gsd) for name, zone in plan.zones.items()}
        detections_by_output = {
            output: stitch_detections(blocks, output, grids, self.rules.unthresholded_postprocess)
            for output in self.predictor.outputs
        }
        coverage = np.concatenate([block.coverage for block in blocks])
        zones = list(plan.zones.values())
        domain = PredictionDomain(zones, plan.gsd, coverage, plan.sources, spec.bands)
        comparison_set.add_georeferenced(domain, detections_by_output, plan.truth, plan.dataset)

    def _map_with_progress[T, R](self, task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        self.progress(ProgressEvent("Evaluating", 0, len(items)))
        for completed_count, result in enumerate(self.executor.map(task, items), start=1):
            yield result
            self.progress(ProgressEvent("Evaluating", completed_count, len(items)))

"""The `evaluate` command: score a model, an atlas year or a vector file against labels."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np
import shapely

from solarscale.atlas.store import Atlas
from solarscale.core.config import drop_none, validate_keywords
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import SERIAL_EXECUTOR, ExecutionMode, open_executor
from solarscale.core.locations import Location, redact_url
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.datasets.annotations.masks import has_box_annotations
from solarscale.datasets.annotations.reading import has_vector_labels
from solarscale.datasets.chips import ChipSpec, Dataset
from solarscale.datasets.loading import open_ranked_sources
from solarscale.datasets.polygons import check_label_extent, create_no_overlap_error
from solarscale.evaluation.accumulator import BOOTSTRAP_SAMPLE_COUNT, MetricAccumulator, Scores
from solarscale.evaluation.comparison import ScoringRules
from solarscale.evaluation.evaluator import ComparisonSet, Evaluator, plan_evaluation
from solarscale.evaluation.inputs import (
    GroundTruth,
    read_atlas_predictions,
    read_ground_truth,
    read_vector_predictions,
    restrict_to_images,
)
from solarscale.evaluation.options import EvaluateKeywords, EvaluateOptions
from solarscale.evaluation.output import open_output_directory, write_output_files
from solarscale.evaluation.predictor import Predictor
from solarscale.evaluation.zone_comparison import PredictionDomain, create_utm_zones
from solarscale.geo.staged_frames import VectorInput
from solarscale.geo.vector_files import is_vector_file
from solarscale.imagery.source import Source
from solarscale.inference.resolution import check_segment_gsd
from solarscale.models.artifact import load_model
from solarscale.models.runner import check_device, check_precision
from solarscale.models.spec import ENSEMBLE_OUTPUT, Postprocess

_DEFAULT_VECTOR_GSD = 0.3
"""The pixel size, in meters, in which the areas of a vector file are counted."""


@dataclass
class EvaluateResult:
    """The scores of the ensemble or of stored predictions.

    An undefined score is None. Each set of scores has its 95% `intervals`.

    Attributes:
        pixel: Pixel-level scores.
        object: Object-level scores.
        classes: `pixel` and `object` for each class, if there are several.
        negatives: False positives on panel-free imagery, if any was given.
        members: The four fields above for each member of the ensemble.
        scenes: The number of scenes that the bootstrap resamples.
        ground_km2: The evaluated area, if it is known.
        settings: What was evaluated, and the resolved scoring options.
        out: The directory of the output files, if any.
    """

    pixel: Scores
    object: Scores
    classes: dict[str, Scores] = field(default_factory=dict)
    negatives: Scores | None = None
    members: dict[str, Scores] = field(default_factory=dict)
    scenes: int = 0
    ground_km2: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    out: str | None = None


class _Comparisons(NamedTuple):
    """Without labeled imagery, `scored` and `negatives` are the same object."""

    scored: ComparisonSet
    negatives: ComparisonSet | None
    settings: dict[str, Any]


def evaluate(
    labels: VectorInput | None = None,
    *,
    model: Location | None = None,
    images: Location | None = None,
    negatives: Location | Sequence[Location] = (),
    predictions: VectorInput | None = None,
    year: int | None = None,
    gsd: float | None = None,
    segment_gsd: float | None = None,
    labelled_area: VectorInput | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    class_column: str | None = None,
    categories: str | Sequence[str] = (),
    confidence_column: str | None = None,
    mask_values: dict[int | str, str] | None = None,
    out: Location | None = None,
    ray: str | None = None,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[EvaluateKeywords],
) -> EvaluateResult:
    """Score a model on labeled and panel-free imagery, or score stored predictions.

    Args:
        labels: Masks, a file of polygons, or COCO, YOLO or LabelMe annotations.
        model: The model to run. The default is the starter model.
        images: The imagery of `labels`. With `predictions`, it is only drawn behind the errors.
        negatives: Panel-free imagery, on which false positives are counted.
        predictions: A vector file or an atlas to score instead of a model.
        year: The year to score, if `predictions` is an atlas with several.
        gsd: The pixel size in meters of non-georeferenced images, or of the grid on which a
            vector file's pixels are counted.
        segment_gsd: The pixel size in meters at which the model runs, within its range. By default
            each dataset gets the size that a scan into a new atlas would use.
        labelled_area: A file of polygons outside which nothing is scored.
        include: Globs on the end of an image's path. The default is all images.
        exclude: Globs of images to skip.
        class_column: The column with each polygon's class.
        categories: The annotation categories that are panels, each as `NAME` or `NAME=CLASS`.
        confidence_column: The column with each prediction's confidence.
        mask_values: Maps mask values or `#rrggbb` colors to class names.
        out: A directory for tables, plots and the worst errors.
        ray: `off` (the default), `local`, or the address of a cluster.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        progress: Called after each chip or block.
        **options: The fields of `ScoringOptions` and `ImageryOptions`.

    Returns:
        The scores and their intervals.

    Raises:
        InputError: An option or input is invalid, or the labels do not overlap the imagery.
        ReadError: Imagery cannot be read.
    """
    values = drop_none(
        labels=labels,
        model=model,
        images=images,
        negatives=negatives or None,
        predictions=predictions,
        year=year,
        gsd=gsd,
        segment_gsd=segment_gsd,
        labelled_area=labelled_area,
        include=include or None,
        exclude=exclude or None,
        class_column=class_column,
        categories=categories,
        confidence_column=confidence_column,
        mask_values=mask_values,
        out=out,
        ray=ray,
        device=device,
        **options,
    )
    return run_evaluation(validate_keywords(EvaluateOptions, values, "evaluate"), progress)


def run_evaluation(
    options: EvaluateOptions,
    progress: ProgressCallback = ignore_progress,
    bootstrap_sample_count: int = BOOTSTRAP_SAMPLE_COUNT,
) -> EvaluateResult:
    """Validate, compute and write an evaluation.

    Args:
        options: The parsed keywords of `evaluate`.
        progress: Called after each chip or block.
        bootstrap_sample_count: The number of resamples behind each interval.

    Returns:
        The scores and their intervals.

    Raises:
        InputError: An option or input is invalid.
        ReadError: Imagery cannot be read.
    """
    options.check_combination()
    output_directory = open_output_directory(options.out) if options.out else None

    if options.predictions:
        scored, negatives, settings = _compare_predictions(str(options.predictions), options)
    else:
        scored, negatives, settings = _compare_model(options, progress)
    accumulators = scored.build_accumulators(bootstrap_sample_count)
    negative_accumulators = (
        negatives.build_accumulators(bootstrap_sample_count) if negatives else {}
    )
    settings |= {"iou": options.iou, **scored.rules.postprocess.model_dump()}
    if scored.rules.matches_boxes:
        settings["boxes"] = True
    result = _build_result(accumulators, negative_accumulators, settings)

    if output_directory:
        result.out = str(output_directory)
        comparison_sets = [scored]
        if negatives and negatives is not scored:
            comparison_sets.append(negatives)
        write_output_files(output_directory, asdict(result), accumulators, comparison_sets)
    return result


def _compare_model(options: EvaluateOptions, progress: ProgressCallback) -> _Comparisons:
    labeled_datasets = [options.build_labeled_dataset()] if options.labels else []
    negative_datasets = options.build_negative_datasets()
    model = load_model(options.model)
    check_precision(model, options.device, options.precision)
    rules = options.build_rules(model.spec.classes, model.spec.postprocess)
    check_segment_gsd(options.segment_gsd, model.spec)
    plan_dataset = partial(plan_evaluation, spec=model.spec, gsd=options.segment_gsd)
    labeled_plans = [plan_dataset(dataset) for dataset in labeled_datasets]
    negative_plans = [plan_dataset(dataset) for dataset in negative_datasets]
    mode = ExecutionMode(options.ray)
    check_device(options.device, mode)

    predictor = Predictor(model, options.screen, options.device, options.precision)
    # In-process, the networks already use every core.
    executor_context = (
        open_executor(mode, device=options.device)
        if mode.uses_ray
        else nullcontext(SERIAL_EXECUTOR)
    )
    with executor_context as executor:
        evaluator = Evaluator(predictor, rules, executor, progress)
        scoring_rules = _adapt_rules(rules, labeled_datasets[0]) if labeled_datasets else rules
        scored = replace(evaluator, rules=scoring_rules).run_plans(labeled_plans or negative_plans)
        negatives = None
        if negative_plans:
            negatives = evaluator.run_plans(negative_plans) if labeled_plans else scored
    settings: dict[str, Any] = {
        "model": model.id,
        "gsd": (labeled_plans or negative_plans)[0].gsd,
        "precision": options.precision,
        "screen": options.screen and model.spec.screen is not None,
    }
    if any(plan.gsd != settings["gsd"] for plan in negative_plans):
        settings["negative_gsds"] = [plan.gsd for plan in negative_plans]
    return _Comparisons(scored, negatives, settings)


def _adapt_rules(rules: ScoringRules, dataset: Dataset) -> ScoringRules:
    return replace(rules, matches_boxes=has_box_annotations(dataset, rules.classes))


def _read_prediction_truth(
    dataset: Dataset, spec: ChipSpec, sources: Sequence[Source]
) -> GroundTruth:
    """Stored predictions may extend beyond the images that masks or annotations describe."""
    truth = read_ground_truth(dataset, spec, sources)
    return truth if has_vector_labels(dataset) else restrict_to_images(truth, sources)


def _compare_predictions(location: str, options: EvaluateOptions) -> _Comparisons:
    dataset = options.build_labeled_dataset()
    sources: Sequence[Source] = []
    if options.images:
        sources = open_ranked_sources(dataset, _DEFAULT_VECTOR_GSD, RGB_BANDS)
    if is_vector_file(location):
        return _compare_vector_file(location, dataset, sources, options)
    return _compare_atlas_year(location, dataset, sources, options)


def _compare_vector_file(
    location: str, dataset: Dataset, sources: Sequence[Source], options: EvaluateOptions
) -> _Comparisons:
    detections, classes = read_vector_predictions(location, dataset, options.confidence_column)
    rules = _adapt_rules(options.build_rules(classes, Postprocess(min_area_m2=0)), dataset)
    gsd = dataset.gsd or _DEFAULT_VECTOR_GSD
    truth = _read_prediction_truth(dataset, ChipSpec(gsd, RGB_BANDS, classes), sources)
    polygons = [detections["geometry"], truth.objects["geometry"]]
    if truth.labeled_area is not None:
        polygons.append(truth.labeled_area)

    detection_hull = shapely.geometrycollections(detections["geometry"]).convex_hull
    truth_hull = shapely.geometrycollections(truth.polygons).convex_hull
    if truth.labeled_area is None and detection_hull.intersects(truth_hull):
        check_label_extent(truth.polygons, np.array([detection_hull]), dataset)

    zones = create_utm_zones(np.concatenate(polygons))
    domain = PredictionDomain(zones, gsd, None, sources, RGB_BANDS)
    comparison_set = ComparisonSet(rules)
    comparison_set.add_georeferenced(domain, {ENSEMBLE_OUTPUT: detections}, truth, dataset)
    return _Comparisons(comparison_set, None, {"predictions": redact_url(location), "gsd": gsd})


def _compare_atlas_year(
    location: str, dataset: Dataset, sources: Sequence[Source], options: EvaluateOptions
) -> _Comparisons:
    atlas = Atlas.open(location)
    year = _get_only_year(atlas) if options.year is None else options.year
    record = atlas.get_year(year)
    _check_scan_compatibility(options, record.settings.postprocess)
    classes = atlas.load_model(record.model).spec.classes
    gsd = record.settings.gsd
    rules = _adapt_rules(options.build_rules(classes, record.settings.postprocess), dataset)
    truth = _read_prediction_truth(dataset, ChipSpec(gsd, RGB_BANDS, classes), sources)
    detections, coverage = read_atlas_predictions(atlas, year, classes)
    true_polygons = truth.objects["geometry"]
    if len(true_polygons) and not shapely.STRtree(coverage).query(true_polygons).size:
        raise create_no_overlap_error(dataset.labels, dataset.images)

    if truth.labeled_area is None:
        check_label_extent(truth.polygons, coverage, dataset)

    zones = list(atlas.manifest.zones.values())
    domain = PredictionDomain(zones, gsd, coverage, sources, RGB_BANDS)
    comparison_set = ComparisonSet(rules)
    comparison_set.add_georeferenced(domain, {ENSEMBLE_OUTPUT: detections}, truth, dataset)
    settings = {"predictions": redact_url(location), "year": year, "gsd": gsd}
    return _Comparisons(comparison_set, None, settings)


def _get_only_year(atlas: Atlas) -> int:
    """Labels describe one year, so defaulting to the newest could score the wrong one."""
    years = sorted(atlas.manifest.years)
    if len(years) != 1:
        available_years = ", ".join(map(str, years)) or "none"
        raise InputError(
            f"{atlas.root}: select the year of the labels with ",
            Parameter("year"),
            f" (available: {available_years}).",
        )
    return years[0]


def _check_scan_compatibility(options: EvaluateOptions, scan_settings: Postprocess) -> None:
    """Stored installations can be filtered further, but not restored or joined differently."""
    for name in ("join_m", "min_area_m2", "min_confidence"):
        requested = getattr(options, name)
        scanned = getattr(scan_settings, name)
        if requested is None:
            continue
        if requested < scanned or (name == "join_m" and requested > scanned):
            raise InputError(
                Parameter(name, requested),
                f": this year was scanned with {scanned:g}. Remove the option, or score the "
                "model with ",
                Parameter("model"),
                " and ",
                Parameter("images"),
                ".",
            )


def _build_result(
    accumulators: Mapping[str, MetricAccumulator],
    negative_accumulators: Mapping[str, MetricAccumulator],
    settings: dict[str, Any],
) -> EvaluateResult:
    scores_by_output = {
        output: _compute_output_scores(accumulator, negative_accumulators.get(output))
        for output, accumulator in accumulators.items()
    }
    ensemble_scores = scores_by_output.pop(ENSEMBLE_OUTPUT)
    ensemble = accumulators[ENSEMBLE_OUTPUT]
    return EvaluateResult(
        **ensemble_scores,
        members=scores_by_output,
        scenes=ensemble.scene_count,
        ground_km2=ensemble.ground_km2 if ensemble.ground_km2 > 0 else None,
        settings=settings,
    )


def _compute_output_scores(
    accumulator: MetricAccumulator, negative_accumulator: MetricAccumulator | None
) -> Scores:
    foreground_classes = accumulator.rules.classes[1:]
    class_scores = {}
    if len(foreground_classes) > 1:
        class_scores = {
            name: accumulator.select_class(label).compute_scores()
            for label, name in enumerate(foreground_classes, start=1)
        }
    return {
        **accumulator.compute_scores(),
        "classes": class_scores,
        "negatives": negative_accumulator.compute_negative_scores()
        if negative_accumulator
        else None,
    }

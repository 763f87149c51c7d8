"""Produce the tables of docs/accuracy.md from the test splits, with default settings.

python -m benchmarks.accuracy [--model MODEL] [--data DIRECTORY] [--only SECTION...]
    [--out DIRECTORY]
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import shapely

import solarscale
from benchmarks import repeatability, splits
from benchmarks.mosaics import DATA_DIRECTORY
from benchmarks.processes import format_table
from benchmarks.splits import Split
from solarscale.atlas.schemas import CHANGE_STATUSES
from solarscale.core.csv_output import encode_csv
from solarscale.core.plotting import encode_png
from solarscale.datasets.boxes import read_boxes
from solarscale.datasets.chips import ChipSample, ChipSpec, Dataset, is_panel
from solarscale.datasets.loading import open_chips, open_sources
from solarscale.evaluation.error_analysis import ERROR_COLUMNS, plot_errors, select_worst_errors
from solarscale.evaluation.evaluator import ComparisonSet, Evaluator, plan_evaluation
from solarscale.evaluation.options import ScoringOptions
from solarscale.evaluation.predictor import Predictor
from solarscale.geo.window import Window
from solarscale.models.artifact import load_model
from solarscale.models.cascade import Cascade
from solarscale.models.runner import load_runner
from solarscale.models.spec import CELL_PX, ENSEMBLE_OUTPUT, SCREENED_OUT
from solarscale.postprocessing.components import compute_pixel_mask
from solarscale.training.cascade_calibration import find_true_positives

type Row = dict[str, Any]

_DEFAULT_SCORING = ScoringOptions()
_SCORING_BY_VARIANT = {
    "int8": _DEFAULT_SCORING,
    "float32": ScoringOptions(precision="float32"),
    "no screen": ScoringOptions(screen=False),
}
_CONFIDENCE_EDGES = (0.3, 0.5, 0.7, 0.85)
_LABEL_MARGIN_PX = 3 * CELL_PX
"""The context of a cell's screen score."""
_CALIFORNIA_SAMPLE = replace(splits.CALIFORNIA, name="California, every third chip", step=3)
"""For the sections that run dense inference."""
_SCREEN_SPLITS = (_CALIFORNIA_SAMPLE, splits.SOUTH_TYROL, splits.AUSTRIA, splits.UNITED_KINGDOM)


@dataclass(frozen=True)
class BenchmarkOptions:
    """The arguments that every section takes.

    Attributes:
        model: The model's name or directory.
        data_directory: The parent of the datasets.
        output_directory: Receives the section's images of errors. None writes no images.
    """

    model: str
    data_directory: Path
    output_directory: Path | None = None

    def write_file(self, name: str, content: bytes) -> None:
        """Write the file `name` in `output_directory`, which must be set."""
        self.output_directory.mkdir(parents=True, exist_ok=True)
        (self.output_directory / name).write_bytes(content)


def _compare_dataset(
    model_location: str, dataset: Dataset, scoring: ScoringOptions = _DEFAULT_SCORING
) -> tuple[ComparisonSet, float]:
    """Return the matched objects behind `solarscale.evaluate`, and the segmented pixel size.

    The public function returns no geometries, and also runs a cascade for each member.
    """
    model = load_model(model_location)
    rules = scoring.build_rules(model.spec.classes, model.spec.postprocess)
    plan = plan_evaluation(dataset, model.spec)
    predictor = Predictor(model, scoring.screen, precision=scoring.precision, include_members=False)
    return Evaluator(predictor, rules).run_plans([plan]), plan.gsd


def _compare_split(options: BenchmarkOptions, split: Split) -> ComparisonSet:
    """Compare a split, and write its worst errors if `options.output_directory` is set."""
    comparison_set, _ = _compare_dataset(options.model, split.build_dataset(options.data_directory))
    if options.output_directory:
        cases = select_worst_errors([comparison_set])
        stem = "-".join(re.findall(r"[\w.]+", split.name.lower()))
        options.write_file(f"{stem}.png", encode_png(plot_errors(cases)))
        rows = (case.to_row() for case in cases)
        options.write_file(f"{stem}.csv", encode_csv(ERROR_COLUMNS, rows))
    return comparison_set


def _select_confident(comparison_set: ComparisonSet, detections: np.ndarray) -> np.ndarray:
    return detections[comparison_set.rules.is_confident(detections)]


def _compute_intersection_matrix(detections: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the (detection, label) mask of the records and polygons that intersect."""
    return shapely.intersects(detections["geometry"][:, None], labels[None, :])


def _format_score(value: float | None, format_spec: str = ".3f") -> str:
    """An undefined score is an empty cell."""
    return "" if value is None else format(value, format_spec)


def _format_fraction(numerator: float, denominator: float) -> str:
    return f"{numerator / denominator:.1%}" if denominator else ""


def _format_object_scores(name: str, scores: dict[str, Any]) -> Row:
    f1_interval = scores["intervals"].get("f1", ())
    return {
        "Test": name,
        "Objects": scores["truths"],
        "True positives": scores["hits"],
        "Precision": _format_score(scores["precision"]),
        "Recall": _format_score(scores["recall"]),
        "F1": _format_score(scores["f1"]),
        "F1, 95%": " to ".join(f"{bound:.2f}" for bound in f1_interval),
        "AP": _format_score(scores["ap"]),
        "Area error": _format_score(scores["area_error"], "+.1%"),
    }


def _score_split(options: BenchmarkOptions, split: Split) -> Row:
    comparison_set = _compare_split(options, split)
    scores = comparison_set.build_accumulators()[ENSEMBLE_OUTPUT].compute_scores()
    false_m2 = 0
    for comparison in comparison_set.comparisons[ENSEMBLE_OUTPUT]:
        detections = _select_confident(comparison_set, comparison.detections)
        intersections = _compute_intersection_matrix(detections, comparison.truths["geometry"])
        false_m2 += detections["area_m2"][~intersections.any(axis=1)].sum()
    return _format_object_scores(split.name, scores["object"]) | {
        "Area touching no label": _format_fraction(false_m2, scores["object"]["predicted_m2"]),
        "Pixel IoU": _format_score(scores["pixel"]["iou"]),
    }


def measure_regions(options: BenchmarkOptions) -> list[Row]:
    """Score the roofs of each region."""
    return [_score_split(options, split) for split in splits.REGIONS]


def measure_confidence(options: BenchmarkOptions) -> list[Row]:
    """Compare the confidence of roof detections with the fraction of them that touch a label."""
    confidences = []
    touches_label = []
    for split in splits.REGIONS:
        for comparison in _compare_split(options, split).comparisons[ENSEMBLE_OUTPUT]:
            detections, truths = comparison.detections, comparison.truths["geometry"]
            confidences += detections["confidence"].tolist()
            touches_label += _compute_intersection_matrix(detections, truths).any(axis=1).tolist()
    bin_indices = np.digitize(confidences, _CONFIDENCE_EDGES)
    return [
        {
            "Detections": int(is_in_bin.sum()),
            "Mean confidence": f"{np.mean(confidences, where=is_in_bin):.2f}",
            "Touching a label": f"{np.mean(touches_label, where=is_in_bin):.2f}",
        }
        for is_in_bin in (bin_indices == index for index in np.unique(bin_indices))
    ]


def measure_farms(options: BenchmarkOptions) -> list[Row]:
    """Score solar farms at three resolutions."""
    return [_score_split(options, split) for split in splits.FARMS]


def measure_presence(options: BenchmarkOptions) -> list[Row]:
    """Measure recall without outlines: a chip or a box counts if a detection touches it."""
    return [_score_presence(options, splits.BERN), _score_boxes(options, splits.KOREA)]


def _format_presence_scores(name: str, is_detected: list[bool], detection_count: int) -> Row:
    return {
        "Test": name,
        "Labels": len(is_detected),
        "With a detection": _format_fraction(sum(is_detected), len(is_detected)),
        "Detections": detection_count,
        "Touching a box": "",
    }


def _score_presence(options: BenchmarkOptions, split: Split) -> Row:
    comparison_set, _ = _compare_dataset(options.model, split.build_dataset(options.data_directory))
    detection_counts = [
        len(_select_confident(comparison_set, comparison.detections))
        for comparison in comparison_set.comparisons[ENSEMBLE_OUTPUT]
    ]
    is_detected = [count > 0 for count in detection_counts]
    return _format_presence_scores(f"{split.name}, chips", is_detected, sum(detection_counts))


def _score_boxes(options: BenchmarkOptions, split: Split) -> Row:
    dataset = split.build_dataset(options.data_directory)
    boxes_by_path = read_boxes(str(options.data_directory / split.boxes), open_sources(dataset))
    boxes_by_name = {PurePosixPath(path).name: boxes for path, boxes in boxes_by_path.items()}
    comparison_set, segment_gsd = _compare_dataset(options.model, dataset)
    is_detected = []
    touches_box = []
    for comparison in comparison_set.comparisons[ENSEMBLE_OUTPUT]:
        bounds = [box.bounds for box in boxes_by_name.get(comparison.frame.name, [])]
        scaled_bounds = np.reshape(bounds, (-1, 4)) * split.gsd / segment_gsd
        detections = _select_confident(comparison_set, comparison.detections)
        intersections = _compute_intersection_matrix(detections, shapely.box(*scaled_bounds.T))
        is_detected += intersections.any(axis=0).tolist()
        touches_box += intersections.any(axis=1).tolist()
    row = _format_presence_scores(f"{split.name}, boxes", is_detected, len(touches_box))
    return row | {"Touching a box": _format_fraction(sum(touches_box), len(touches_box))}


def measure_negatives(options: BenchmarkOptions) -> list[Row]:
    """Count the false positives on panel-free imagery, by dataset and by land use."""
    rows = []
    for land_use, negative_splits in splits.NEGATIVES_BY_LAND_USE.items():
        totals = Counter()
        for split in negative_splits:
            accumulator = _compare_split(options, split).build_accumulators()[ENSEMBLE_OUTPUT]
            scores = accumulator.compute_negative_scores()
            counts = {key: scores[key] for key in ("ground_km2", "false_alarms", "predicted_m2")}
            totals.update(counts)
            rows.append(_format_negative_scores(split.name, counts))
        rows.append(_format_negative_scores(f"**{land_use}, total**", totals))
    return rows


def _format_negative_scores(name: str, counts: dict[str, float]) -> Row:
    ground_km2 = counts["ground_km2"]
    return {
        "Test": name,
        "km²": f"{ground_km2:.2f}",
        "False positives": counts["false_alarms"],
        "Per km²": f"{counts['false_alarms'] / ground_km2:.1f}",
        "m² per km²": f"{counts['predicted_m2'] / ground_km2:.0f}",
    }


def measure_repeatability(options: BenchmarkOptions) -> list[Row]:
    """Count the false changes between orthophotos and a shifted, brighter, recompressed copy."""
    repeat_splits = [splits.SOUTH_TYROL]
    if (options.data_directory / splits.GHENT.images).is_dir():
        repeat_splits.append(splits.GHENT)
    rows = []
    totals = Counter()
    for split in repeat_splits:
        paths = split.list_paths(options.data_directory)
        counts = repeatability.count_repeat_changes(paths, options.model)
        totals.update(counts)
        rows.append(_format_repeat_counts(split.name, counts))
    if len(rows) > 1:
        rows.append(_format_repeat_counts("**Total**", totals))
    return rows


def _format_repeat_counts(name: str, counts: Counter[str]) -> Row:
    change_count = sum(counts[status] for status in CHANGE_STATUSES if status != "unchanged")
    first_area_m2 = counts["first_area_m2"]
    area_difference = counts["second_area_m2"] / first_area_m2 - 1 if first_area_m2 else None
    return {
        "Test": name,
        "Installations": counts["first_installations"],
        "In the copy": counts["second_installations"],
        **{key: counts[key] for key in (*CHANGE_STATUSES, "inferred")},
        "False changes": _format_fraction(change_count, counts["first_installations"]),
        "Area difference": _format_score(area_difference, "+.1%"),
    }


def measure_naip_changes(options: BenchmarkOptions) -> list[Row]:
    """Count the changes in three years of 0.6 m imagery, where real removals are rare."""
    naip_directory = options.data_directory / splits.NAIP.images
    changes = repeatability.compute_naip_changes(naip_directory, options.model)
    if options.output_directory:
        figure = repeatability.plot_removals(changes, naip_directory)
        options.write_file("removals.png", encode_png(figure))
    return repeatability.count_naip_statuses(changes)


def measure_members(options: BenchmarkOptions) -> list[Row]:
    """Score each ensemble member, and the ensemble, in California."""
    dataset = splits.CALIFORNIA.build_dataset(options.data_directory)
    result = solarscale.evaluate(model=options.model, **dataset.model_dump(exclude_unset=True))
    outputs = {**result.members, ENSEMBLE_OUTPUT: {"object": result.object, "pixel": result.pixel}}
    return [
        _format_object_scores(output, scores["object"])
        | {key: _format_score(scores["pixel"][key]) for key in ("iou", "kappa", "auc")}
        | {key: scores["pixel"][key] for key in ("predicted_pixels", "true_pixels")}
        for output, scores in outputs.items()
    ]


def measure_backends(options: BenchmarkOptions) -> list[Row]:
    """Score int8, float32 and unscreened inference on every third Californian chip."""
    dataset = _CALIFORNIA_SAMPLE.build_dataset(options.data_directory)
    rows = []
    for variant, scoring in _SCORING_BY_VARIANT.items():
        comparison_set, _ = _compare_dataset(options.model, dataset, scoring)
        scores = comparison_set.build_accumulators()[ENSEMBLE_OUTPUT].compute_scores()
        rows.append(_format_object_scores(variant, scores["object"]))
    return rows


def measure_screen_recall(options: BenchmarkOptions) -> list[Row]:
    """Count the true positives of dense inference that the screen and the verifier pass.

    Comparing two scans would overstate the loss, because crops also give less context.
    """
    return [_count_screen_passes(options, split) for split in _SCREEN_SPLITS]


def _count_screen_passes(options: BenchmarkOptions, split: Split) -> Row:
    dataset = split.build_dataset(options.data_directory)
    model = load_model(options.model)
    model = model.replace_spec(gsd=plan_evaluation(dataset, model.spec).gsd)
    spec = model.spec
    runner = load_runner(model)
    chips = open_chips(dataset, ChipSpec(spec.gsd, spec.bands, spec.classes))
    is_passed = []
    for sample in (_crop_to_panels(chip.load()) for chip in chips if chip.has_panels):
        dense = Cascade(runner, use_screen=False).predict_image(sample.pixels)
        screened = Cascade(runner, use_screen=True).predict_image(sample.pixels)
        is_segmented = screened.probability[ENSEMBLE_OUTPUT] != SCREENED_OUT
        for polygon in find_true_positives(dense, sample, spec)["geometry"]:
            window = Window.from_bounds(*polygon.bounds)
            fraction = is_segmented[window.slices][compute_pixel_mask(polygon, window)].mean()
            is_passed.append(fraction > 0.5)
    return {
        "Test": split.name,
        "True positives without the screen": len(is_passed),
        "Passed by it": sum(is_passed),
        "Recall": _format_fraction(sum(is_passed), len(is_passed)),
    }


def _crop_to_panels(sample: ChipSample) -> ChipSample:
    """Crop to the labeled panels and their context, in whole cells, to shorten dense inference."""
    rows, columns = np.nonzero(is_panel(sample.labels))
    if not len(rows):
        return sample
    window = Window.from_bounds(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
    window = window.snap_outward(CELL_PX).pad(_LABEL_MARGIN_PX) & Window(0, 0, *sample.labels.shape)
    return ChipSample(sample.pixels[window.slices], sample.labels[window.slices])


def measure_fine_tuning(options: BenchmarkOptions) -> list[Row]:
    """Score half of the United Kingdom's tiles, before and after fine-tuning on the others."""
    dataset = splits.TUNING_TRAINING.build_dataset(options.data_directory)
    config = {"data": [dataset.model_dump(exclude_unset=True)]}
    before = _score_split(options, replace(splits.TUNING_TEST, name="Not fine-tuned"))
    with tempfile.TemporaryDirectory() as directory:
        tuned_options = replace(options, model=f"{directory}/model")
        start_time = time.perf_counter()
        solarscale.train(out=tuned_options.model, start_from=options.model, config=config)
        minutes = (time.perf_counter() - start_time) / 60
        after = _score_split(tuned_options, replace(splits.TUNING_TEST, name="Fine-tuned"))
    return [before | {"Minutes": ""}, after | {"Minutes": f"{minutes:.1f}"}]


SECTIONS = {
    "regions": measure_regions,
    "confidence": measure_confidence,
    "presence": measure_presence,
    "farms": measure_farms,
    "negatives": measure_negatives,
    "repeat": measure_repeatability,
    "naip": measure_naip_changes,
    "members": measure_members,
    "engines": measure_backends,
    "screen": measure_screen_recall,
    "tuning": measure_fine_tuning,
}


def main() -> None:
    """Print the table of each selected section, and its CPU time to stderr."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="starter")
    parser.add_argument(
        "--data",
        type=Path,
        default=DATA_DIRECTORY,
        metavar="DIRECTORY",
        help="The datasets. Bern and Jiangsu are always read from the default, %(default)s.",
    )
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument(
        "--out", type=Path, metavar="DIRECTORY", help="Write images of the worst errors here."
    )
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"--data {arguments.data} is not a directory")
    for name in arguments.only:
        output_directory = arguments.out / name if arguments.out else None
        start_time = time.process_time()
        rows = SECTIONS[name](BenchmarkOptions(arguments.model, arguments.data, output_directory))
        print(f"## {name}\n\n{format_table(rows)}\n", flush=True)
        print(f"{name}: {time.process_time() - start_time:.0f} s of CPU", file=sys.stderr)


if __name__ == "__main__":
    main()

"""`solarscale evaluate`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.tables import format_labeled_rows

if TYPE_CHECKING:
    from solarscale.evaluation.evaluate import EvaluateResult

_FRACTION_FORMAT = ".3f"
_COUNT_FORMAT = ",.0f"
_ERROR_FORMAT = "+.1%"
_RATE_FORMAT = ",.1f"
_METRICS = {  # The label and number format of each metric, by level.
    "object": {
        "precision": ("precision", _FRACTION_FORMAT),
        "recall": ("recall", _FRACTION_FORMAT),
        "f1": ("F1", _FRACTION_FORMAT),
        "f1_max": ("F1max", _FRACTION_FORMAT),
        "recall_max": ("Rmax", _FRACTION_FORMAT),
        "ap": ("AP", _FRACTION_FORMAT),
        "false_alarms_per_km2": ("false positives/km²", _RATE_FORMAT),
        "area_error": ("area error", _ERROR_FORMAT),
    },
    "pixel": {
        "precision": ("precision", _FRACTION_FORMAT),
        "recall": ("recall", _FRACTION_FORMAT),
        "f1": ("F1", _FRACTION_FORMAT),
        "iou": ("IoU", _FRACTION_FORMAT),
        "accuracy": ("accuracy", ".4f"),
        "kappa": ("kappa", _FRACTION_FORMAT),
        "auc": ("ROC AUC", _FRACTION_FORMAT),
        "predicted_pixels": ("panel pixels", _COUNT_FORMAT),
        "count_error": ("count error", _ERROR_FORMAT),
    },
    "negatives": {
        "false_alarms": ("false positives", _COUNT_FORMAT),
        "false_alarms_per_km2": ("false positives/km²", _RATE_FORMAT),
    },
}


def run_evaluate(
    context: Context,
    labels: options.Labels = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Default: the starter model.")
    ] = None,
    images: Annotated[
        str | None,
        Option(help="Chips or georeferenced imagery. With --predictions, the plots' background."),
    ] = None,
    negatives: options.Negatives = None,
    predictions: Annotated[
        str | None, Option(metavar="FILE_OR_ATLAS", help="Score these instead of a model.")
    ] = None,
    year: Annotated[int | None, Option(help="The year to score, if the atlas has several.")] = None,
    gsd: options.ChipGsd = None,
    labelled_area: options.LabeledArea = None,
    include: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Use only matching images. Repeatable.")
    ] = None,
    exclude: options.Exclude = None,
    class_column: Annotated[str | None, Option(help="The column with a polygon's class.")] = None,
    categories: options.Categories = None,
    confidence_column: Annotated[
        str | None,
        Option(help="The confidence column of --predictions. Default: confidence or score."),
    ] = None,
    mask_values: Annotated[
        str | None,
        Option(metavar="VALUE=CLASS,...", help="Mask classes, such as 76=panel,255=ignore."),
    ] = None,
    iou: Annotated[
        float | None, Option(help="The minimum IoU of a true positive. Default: 0.2.")
    ] = None,
    join_m: Annotated[
        float | None, Option(help="Join polygons that are closer than this, in meters.")
    ] = None,
    min_area_m2: Annotated[float | None, Option(help="Exclude smaller objects.")] = None,
    min_confidence: Annotated[
        float | None, Option(help="Score at this confidence threshold instead.")
    ] = None,
    no_screen: options.NoScreen = False,
    precision: options.Precision = None,
    segment_gsd: options.SegmentGsd = None,
    crs: options.Crs = None,
    bands: options.Bands = None,
    white_level: options.WhiteLevel = None,
    nodata: options.Nodata = None,
    date_pattern: options.DatePattern = None,
    dates: options.Dates = None,
    asset: options.Asset = None,
    accept_gaps: Annotated[
        bool, Option("--accept-gaps", help="Exclude unreadable imagery from the scores.")
    ] = False,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Write tables, plots and the worst errors here.")
    ] = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Score a model, an atlas year or a vector file against labels."""
    from solarscale.evaluation.evaluate import evaluate

    execute_command(
        context,
        lambda progress: evaluate(
            labels,
            model=model,
            images=images,
            negatives=negatives or (),
            predictions=predictions,
            year=year,
            gsd=gsd,
            labelled_area=labelled_area,
            include=include or (),
            class_column=class_column,
            categories=categories or (),
            confidence_column=confidence_column,
            mask_values=_parse_mask_values(mask_values) if mask_values else None,
            out=out,
            ray=ray,
            device=device,
            progress=progress,
            screen=False if no_screen else None,
            precision=precision,
            segment_gsd=segment_gsd,
            iou=iou,
            join_m=join_m,
            min_area_m2=min_area_m2,
            min_confidence=min_confidence,
            accept_gaps=accept_gaps or None,
            **options.collect_imagery_options(context),
        ),
        _format_summary,
        as_json,
    )


def _parse_mask_values(text: str) -> dict[int | str, str]:
    pairs = [entry.split("=") for entry in text.split(",")]
    if any(len(pair) != 2 for pair in pairs):
        raise BadParameter(
            "expected VALUE=CLASS pairs, such as 76=panel,255=ignore.", param_hint="--mask-values"
        )
    return {value.strip(): class_name.strip() for value, class_name in pairs}


def _format_summary(result: EvaluateResult) -> str:
    area = f", {result.ground_km2:,.3g} km²" if result.ground_km2 else ""
    min_iou = result.settings["iou"]
    extent = f"{result.scenes:,} scenes{area} at {result.settings['gsd']:g} m"
    measure = "box IoU" if result.settings.get("boxes") else "IoU"
    lines = [
        format_labeled_rows(_build_score_rows(result)),
        f"{extent}; a true positive has {measure} {min_iou:g} or more.",
    ]
    if result.out:
        lines.append(f"Files: {result.out}")
    return "\n".join(lines)


def _build_score_rows(result: EvaluateResult) -> list[list[str]]:
    """Return the table's rows, with one column per ensemble member and one for the result."""
    result_name = "ensemble" if "model" in result.settings else "score"
    scores_by_column = {**result.members, result_name: asdict(result)}
    columns = list(scores_by_column.values())
    rows = [["", *scores_by_column, "95% interval" if result.object["intervals"] else ""]]
    negatives = result.negatives
    if result.object["truths"] or not negatives or negatives["ground_km2"] != result.ground_km2:
        rows.append([f"Objects ({result.object['truths']:,} true)"])
        rows += _build_metric_rows(columns, "object")
        if result.pixel["true_pixels"] is not None:
            rows.append([f"Pixels ({result.pixel['true_pixels']:,} true)"])
            rows += _build_metric_rows(columns, "pixel")
    for class_name, class_scores in result.classes.items():
        class_columns = [scores["classes"][class_name] for scores in columns]
        rows.append([f"Class {class_name} ({class_scores['object']['truths']:,} true)"])
        rows += _build_metric_rows(class_columns, "object", only_metric="f1")
        rows += _build_metric_rows(class_columns, "pixel", only_metric="iou")
    if negatives:
        rows.append([f"Panel-free ({negatives['ground_km2']:,.3g} km²)"])
        rows += _build_metric_rows(columns, "negatives")
    return rows


def _build_metric_rows(
    columns: list[dict[str, Any]], level: str, only_metric: str | None = None
) -> list[list[str]]:
    """Return a row for each metric that the last column defines, with that column's interval."""
    level_scores = [scores[level] for scores in columns]
    result_scores = level_scores[-1]
    rows = []
    for metric, (label, format_spec) in _METRICS[level].items():
        if only_metric not in (None, metric) or result_scores[metric] is None:
            continue
        values = [
            "-" if scores[metric] is None else format(scores[metric], format_spec)
            for scores in level_scores
        ]
        bounds = result_scores["intervals"].get(metric, ())
        interval = " to ".join(format(bound, format_spec) for bound in bounds)
        rows.append([f"  {level} {label}" if only_metric else f"  {label}", *values, interval])
    return rows

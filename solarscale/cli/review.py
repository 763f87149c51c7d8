"""`solarscale review` and its subcommands."""

import shlex
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.summaries import format_estimate, format_review_progress

if TYPE_CHECKING:
    from solarscale.analysis.review.estimates import Estimate
    from solarscale.analysis.review_commands import (
        ReviewExportResult,
        ReviewImportResult,
        ReviewLabelsResult,
        ReviewQueueResult,
    )

review_app = Typer(
    help="Review a sample, to obtain confidence intervals and training labels.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_Year = Annotated[int | None, Option(help="Default: the latest year.")]
_REVIEW_HINT = "Review them with 'solarscale view' or 'solarscale review export'."
_LISTED_ITEM_COUNT = 10


@review_app.command("sample", cls=options.StrictCommand)
def run_review_sample(
    context: Context,
    atlas: options.AtlasLocation,
    year: _Year = None,
    detections: Annotated[
        int | None, Option(help="The number of detections to accept or reject. At first: 400.")
    ] = None,
    ground: Annotated[
        int | None,
        Option(help="The number of background squares to search for missed panels. At first: 200."),
    ] = None,
    changes: Annotated[
        int | None, Option(help="The number of additions to compare with their previous year.")
    ] = None,
    seed: Annotated[int | None, Option(help="The random seed. At first: 0.")] = None,
    as_json: options.Json = False,
) -> None:
    """Draw a stratified random sample. A larger one extends it, and omitted options are kept."""
    from solarscale.analysis.review_commands import review_sample

    execute_command(
        context,
        lambda _: review_sample(
            atlas, year=year, detections=detections, ground=ground, changes=changes, seed=seed
        ),
        _format_sample_summary,
        as_json,
    )


def _format_sample_summary(result: Estimate) -> str:
    progress = format_review_progress(result)
    return f"{progress}\n{_REVIEW_HINT}"


@review_app.command("queue", cls=options.StrictCommand)
def run_review_queue(
    context: Context,
    atlas: options.AtlasLocation,
    year: _Year = None,
    size: Annotated[int, Option(help="The number of detections without a verdict.")] = 100,
    as_json: options.Json = False,
) -> None:
    """Queue the largest detections by kWp at stake, apart from the random sample."""
    from solarscale.analysis.review_commands import review_queue

    execute_command(
        context, lambda _: review_queue(atlas, year=year, size=size), _format_queue_summary, as_json
    )


def _format_queue_summary(result: ReviewQueueResult) -> str:
    if not result.items:
        return f"{result.year}: no detection is without a verdict"
    lines = [f"{result.year}: {len(result.items):,} detections of {result.kwp:,.0f} kWp are queued"]
    lines += [
        f"  {item['kwp']:10,.1f} kWp at longitude {item['lon']:.6f}, latitude {item['lat']:.6f}"
        for item in result.items[:_LISTED_ITEM_COUNT]
    ]
    return "\n".join([*lines, _REVIEW_HINT])


@review_app.command("export", cls=options.StrictCommand)
def run_review_export(
    context: Context,
    atlas: options.AtlasLocation,
    out: Annotated[str, Option(metavar="FILE.gpkg", help="The file to write.")],
    year: _Year = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file at --out.")] = False,
    as_json: options.Json = False,
) -> None:
    """Write the samples and the queue as a GeoPackage, for review in QGIS."""
    from solarscale.analysis.review_commands import review_export

    execute_command(
        context,
        lambda _: review_export(atlas, out=out, year=year, overwrite=overwrite),
        _format_export_summary,
        as_json,
    )


def _format_export_summary(result: ReviewExportResult) -> str:
    values_by_layer = {
        "detections": "accept, reject, unsure",
        "queue": "accept, reject, unsure",
        "ground": "checked",
        "changes": "accept, existing, reject, unsure",
    }
    layers = [f"'{name}' ({text})" for name, text in values_by_layer.items() if name in result.rows]
    return (
        f"{result.file}\nFill in the column 'verdict' of {', '.join(layers)}, "
        "and draw missed panels in the layer 'added'."
    )


@review_app.command("import", cls=options.StrictCommand)
def run_review_import(
    context: Context,
    atlas: options.AtlasLocation,
    file: Annotated[str, Argument(metavar="FILE.gpkg", help="A file from 'review export'.")],
    as_json: options.Json = False,
) -> None:
    """Store the annotations of an exported GeoPackage."""
    from solarscale.analysis.review_commands import review_import

    execute_command(context, lambda _: review_import(atlas, file), _format_import_summary, as_json)


def _format_import_summary(result: ReviewImportResult) -> str:
    counts = ", ".join(f"{count:,} {annotation}" for annotation, count in result.verdicts.items())
    return f"{result.year}: {counts or 'no new annotations'}"


@review_app.command("estimate", cls=options.StrictCommand)
def run_review_estimate(
    context: Context,
    atlas: options.AtlasLocation,
    year: _Year = None,
    as_json: options.Json = False,
) -> None:
    """Show corrected totals, precision and recall, with 95% intervals."""
    from solarscale.analysis.review_commands import review_estimate

    execute_command(context, lambda _: review_estimate(atlas, year=year), format_estimate, as_json)


@review_app.command("labels", cls=options.StrictCommand)
def run_review_labels(
    context: Context,
    atlas: options.AtlasLocation,
    out: Annotated[str, Option(metavar="DIR", help="Write two GeoJSON files per year here.")],
    year: _Year = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace edited files.")] = False,
    as_json: options.Json = False,
) -> None:
    """Write the annotations as labels for 'train --from'."""
    from solarscale.analysis.review_commands import review_labels

    execute_command(
        context,
        lambda _: review_labels(atlas, out=out, year=year, overwrite=overwrite),
        _format_labels_summary,
        as_json,
    )


def _format_labels_summary(result: ReviewLabelsResult) -> str:
    images = result.images[0] if len(result.images) == 1 else "IMAGERY"
    command = ["solarscale", "train", "--from", result.model, "--images", images]
    command += ["--labels", result.labels, "--labelled-area", result.labelled_area]
    return f"{result.panels:,} panels. To fine-tune on them:\n{shlex.join(command)} --out NEW_MODEL"

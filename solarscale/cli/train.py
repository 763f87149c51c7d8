"""`solarscale train`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.training.train import TrainResult


def run_train(
    context: Context,
    out: Annotated[str, Option(metavar="MODEL", help="A new directory for the model.")],
    images: Annotated[str | None, Option(help="Chips, or georeferenced imagery.")] = None,
    labels: options.Labels = None,
    val_images: Annotated[
        str | None, Option(help="Validation imagery. Default: held-out areas of --images.")
    ] = None,
    val_labels: Annotated[str | None, Option(help="The labels of --val-images.")] = None,
    categories: options.Categories = None,
    negatives: options.Negatives = None,
    positives: Annotated[
        list[str] | None,
        Option(help="Images that each contain a panel somewhere. The teacher outlines the panels."),
    ] = None,
    unlabelled: Annotated[
        list[str] | None, Option(help="Imagery without labels. The teacher labels it.")
    ] = None,
    labelled_area: options.LabeledArea = None,
    gsd: options.ChipGsd = None,
    model_gsd: Annotated[
        float | None,
        Option(
            metavar="M",
            help="The model's pixel size. Default: that of the config, --gsd, --from or --images.",
        ),
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Fine-tune this model, or 'starter'.")
    ] = None,
    epochs: Annotated[
        int | None,
        Option(min=0, help="The epochs of the ensemble and the screen. 0 only calibrates."),
    ] = None,
    crs: options.Crs = None,
    dates: options.Dates = None,
    date_pattern: options.DatePattern = None,
    config: options.Config = None,
    data_root: options.DataRoot = None,
    checkpoints: Annotated[
        str | None,
        Option(help="A checkpoint location that all workers can access. Default: next to --out."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model at --out.")] = False,
    ray: options.Ray = None,
    device: options.Device = "auto",
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Train the ensemble and the screen. Run it again to resume."""
    from solarscale.training.train import train

    execute_command(
        context,
        lambda progress: train(
            images,
            labels,
            out=out,
            val_images=val_images,
            val_labels=val_labels,
            categories=categories or (),
            negatives=negatives or (),
            positives=positives or (),
            unlabelled=unlabelled or (),
            labelled_area=labelled_area,
            gsd=gsd,
            model_gsd=model_gsd,
            start_from=start_from,
            epochs=epochs,
            crs=crs,
            dates=dates,
            date_pattern=date_pattern,
            config=config,
            data_root=data_root,
            checkpoints=checkpoints,
            overwrite=overwrite,
            ray=ray,
            device=device,
            workers=workers,
            progress=progress,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: TrainResult) -> str:
    scores = result.validation
    sample_note = "" if scores["is_reliable"] else " (too few to be reliable)"
    return (
        f"Validation: object F1 {scores['f1']:.3f} on {scores['objects']:.0f} objects"
        f"{sample_note}, area error {scores['area_error']:+.1%} ({result.seconds:.0f} s)\n"
        "These objects also chose the thresholds. For an unbiased score, evaluate on other data.\n"
        f"Model: {result.model}"
    )

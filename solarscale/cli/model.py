"""`solarscale model` and its subcommands."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from solarscale.cli import options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.training.importing.model_import import ModelImportResult

model_app = Typer(
    help="Use a network that was trained elsewhere.", no_args_is_help=True, rich_markup_mode=None
)


@model_app.command("import", cls=options.StrictCommand)
def run_model_import(
    context: Context,
    path: Annotated[
        str,
        Argument(
            metavar="PATH",
            help="An smp save_pretrained directory, a safetensors or ONNX file, or hf://OWNER/NAME.",
        ),
    ],
    gsd: Annotated[float, Option(metavar="M", help="The pixel size that it was trained at.")],
    mean: Annotated[str, Option(metavar="R,G,B", help="Subtracted from values of 0 to 1.")],
    std: Annotated[str, Option(metavar="R,G,B", help="Divides the values after that.")],
    out: Annotated[str, Option(metavar="MODEL", help="A new directory for the model.")],
    architecture: Annotated[
        str | None, Option(metavar="NAME", help="For bare safetensors, such as unet.")
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="For bare safetensors, such as resnet34.")
    ] = None,
    panel_class: Annotated[
        int | None, Option(metavar="N", help="The output channel of panels, from 0.")
    ] = None,
    bands: Annotated[
        str, Option(metavar="NAMES", help="The network's input bands in order.")
    ] = "red,green,blue",
    threshold: Annotated[float, Option(help="The probability from which a pixel is panel.")] = 0.5,
    min_confidence: Annotated[
        float, Option(help="The mean probability from which an object is a detection.")
    ] = 0,
    images: Annotated[
        str | None, Option(help="Imagery with some panels, to distill a screen for fast scans.")
    ] = None,
    images_gsd: Annotated[
        float | None,
        Option(metavar="M", help="The pixel size of non-georeferenced --images. Default: --gsd."),
    ] = None,
    screen_recall: Annotated[
        float, Option(help="The fraction of detections that the screen must pass.")
    ] = 0.99,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model at --out.")] = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Make a model from a segmentation network. No pickle is loaded."""
    from solarscale.training.importing.model_import import model_import

    execute_command(
        context,
        lambda progress: model_import(
            path,
            gsd=gsd,
            mean=mean.split(","),  # type: ignore[arg-type]
            std=std.split(","),  # type: ignore[arg-type]
            out=out,
            architecture=architecture,
            encoder=encoder,
            panel_class=panel_class,
            bands=[band.strip().lower() for band in bands.split(",")],
            threshold=threshold,
            min_confidence=min_confidence,
            images=images,
            images_gsd=images_gsd,
            screen_recall=screen_recall,
            overwrite=overwrite,
            device=device,
            progress=progress,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: ModelImportResult) -> str:
    screen_line = "It has no screen, so scans segment every pixel."
    if result.screen:
        screen_line = (
            f"The screen passes {result.screen['recall']:.1%} of the network's "
            f"{result.screen['objects']:.0f} validation detections, and leaves "
            f"{result.screen['work_fraction']:.0%} of its work."
        )
    return f"Model: {result.model}\n{screen_line}"

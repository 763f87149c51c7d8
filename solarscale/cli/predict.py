"""`solarscale predict`."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.core.locations import redact_url
from solarscale.core.progress import ProgressCallback


@dataclass
class _PredictSummary:
    installations: int
    area_m2: float
    kwp: float
    observed_m2: float
    segment_gsd: float
    crs: str | None
    rows: list[dict[str, Any]]
    out: str | None


def run_predict(
    context: Context,
    image: Annotated[str, Argument(metavar="IMAGE", help="The path or URL of one image.")],
    gsd: options.ChipGsd = None,
    out: Annotated[
        str | None,
        Option(metavar="FILE", help="A .png overlay, or a .gpkg, .geojson, .parquet or .csv file."),
    ] = None,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace a file that predict did not write, or was edited."),
    ] = False,
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="A model directory. Default: the starter."),
    ] = None,
    crs: options.Crs = None,
    bands: options.Bands = None,
    white_level: options.WhiteLevel = None,
    nodata: options.Nodata = None,
    allow_coarse: options.AllowCoarse = False,
    no_screen: options.NoScreen = False,
    precision: options.Precision = None,
    segment_gsd: options.SegmentGsd = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Find the installations in one image, and draw or save them."""
    from solarscale.outputs.prediction.predict import predict

    keywords = options.collect_imagery_options(context)
    keywords |= {"screen": not no_screen, "precision": precision, "segment_gsd": segment_gsd}

    def summarize_prediction(progress: ProgressCallback) -> _PredictSummary:
        frame = predict(
            image,
            gsd,
            model=model,
            out=out,
            overwrite=overwrite,
            device=device,
            progress=progress,
            **keywords,
        )
        return _PredictSummary(
            installations=len(frame),
            area_m2=float(frame["area_m2"].sum()),
            kwp=float(frame["kwp"].sum()),
            crs=frame.crs.to_string() if frame.crs else None,
            rows=[] if out else frame.to_wkt().to_dict("records"),
            out=redact_url(out) if out else None,
            **frame.attrs,
        )

    execute_command(context, summarize_prediction, _format_summary, as_json)


def _format_summary(result: _PredictSummary) -> str:
    noun = "installation" if result.installations == 1 else "installations"
    text = (
        f"{result.installations:,} {noun}, {result.area_m2:,.0f} m², {result.kwp:,.1f} kWp in "
        f"{result.observed_m2:,.0f} m² of imagery"
    )
    return f"{text}\nWrote {result.out}" if result.out else text

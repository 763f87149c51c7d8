"""`solarscale export`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.outputs.exporters.export import ExportResult


def run_export(
    context: Context,
    atlas: options.AtlasLocation,
    out: Annotated[
        str | None, Option(metavar="DIR", help="The output directory. Required except for stac.")
    ] = None,
    what: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="Any of probability,mask,change,pmtiles (the default), and stac, which rewrites "
            "the atlas's STAC catalog.",
        ),
    ] = None,
    year: Annotated[int | None, Option(help="Default: all years.")] = None,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace PMTiles files that export did not write."),
    ] = False,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Export rasters as COGs, and tables as PMTiles."""
    from solarscale.outputs.exporters.export import export

    execute_command(
        context,
        lambda progress: export(
            atlas,
            out=out,
            what=options.split_names(what),
            year=year,
            overwrite=overwrite,
            ray=ray,
            progress=progress,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: ExportResult) -> str:
    lines = []
    if result.out:
        counts = ", ".join(f"{count:,} {product}" for product, count in result.files.items())
        lines.append(f"Files in {result.out}: {counts}")
    if result.catalogue:
        lines.append(result.catalogue)
    return "\n".join(lines)

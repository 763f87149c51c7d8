"""`solarscale view`."""

import sys
import webbrowser
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.core.errors import InputError, Parameter

if TYPE_CHECKING:
    from solarscale.outputs.viewer.view import Viewer


def run_view(
    context: Context,
    atlas: options.AtlasLocation,
    port: Annotated[
        int, Option(help="The port on 127.0.0.1. 0 reuses the last, or any free one.")
    ] = 0,
    imagery: Annotated[
        list[str] | None,
        Option(metavar="YEAR=SOURCE", help="The new location of moved imagery. Repeatable."),
    ] = None,
    no_imagery: Annotated[bool, Option("--no-imagery", help="Read only the atlas.")] = False,
    basemap: Annotated[
        str | None, Option(metavar="URL", help="A tile URL template with {z}, {x} and {y}.")
    ] = None,
    open_browser: Annotated[bool, Option("--open", help="Open the map in a browser.")] = False,
    as_json: options.Json = False,
) -> None:
    """Serve the map and its review page on localhost."""
    from solarscale.outputs.viewer.view import view

    def start_viewer(_progress: object) -> Viewer:
        sources: dict[int, list[str]] | bool = not no_imagery
        if imagery and not no_imagery:
            sources = _parse_year_sources(imagery)
        viewer = view(atlas, port=port, imagery=sources, basemap=basemap)
        return stack.enter_context(viewer)

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        viewer = execute_command(context, start_viewer, _format_summary, as_json)
        sys.stdout.flush()
        if open_browser:
            webbrowser.open(viewer.url)
        viewer.wait()


def _parse_year_sources(entries: list[str]) -> dict[int, list[str]]:
    sources_by_year: dict[int, list[str]] = {}
    for entry in entries:
        year, _, source = entry.partition("=")
        if not (year.isdecimal() and source):
            raise InputError(
                Parameter("imagery", entry),
                " is not of the form YEAR=SOURCE, such as 2024=tiles/2024.",
            )
        sources_by_year.setdefault(int(year), []).append(source)
    return sources_by_year


def _format_summary(viewer: Viewer) -> str:
    return f"{viewer.url}\nPress Ctrl+C to stop."

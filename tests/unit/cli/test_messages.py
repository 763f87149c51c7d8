"""Parameters in errors, log records and results appear as the running command's own options."""

import json
import logging
from dataclasses import dataclass

import pytest
import typer

from solarscale.cli import app
from solarscale.cli.messages import format_cli_parameter, render_messages
from solarscale.core.errors import (
    IncompleteError,
    InputError,
    Message,
    Parameter,
    format_config_key,
)

SCAN_ARGUMENTS = ("scan", "a.tif", "--year", 2024, "--out", "atlas")
MESSAGE = Message("Use ", Parameter("screen", False), " or ", Parameter("date_pattern", "_%Y"), ".")
RENDERED_MESSAGE = "Use --no-screen or --date-pattern _%Y."


@dataclass(frozen=True)
class StubProblem:
    message: str


@dataclass
class StubScanResult:
    errors: list[str]
    problems: tuple[StubProblem, ...] = ()
    year: int = 2024
    gsd: float = 0.3
    installations: int = 0
    area_m2: float = 0
    pixels: int = 0
    blocks_run: int = 0
    blocks_skipped: int = 0
    seconds: float = 0
    atlas: str = "atlas"


@pytest.fixture
def run_stub_scan(run_cli, monkeypatch):
    """Runs the `scan` command with a function of no arguments in place of `solarscale.scan`."""

    def run_with_stub(stub, *arguments):
        monkeypatch.setattr("solarscale.inference.scan.scan", lambda *_, **__: stub())
        return run_cli(*SCAN_ARGUMENTS, *arguments)

    return run_with_stub


@pytest.mark.parametrize(
    ("command_path", "parameter", "expected"),
    [
        ("scan", Parameter("year", 24), "--year 24"),
        ("scan", Parameter("white_level"), "--white-level"),
        ("scan", Parameter("white_level", 4095.0), "--white-level 4095"),
        ("scan", Parameter("nodata", 0), "--nodata 0"),
        ("scan", Parameter("out", "my maps"), "--out 'my maps'"),
        ("scan", Parameter("aoi", "https://host/a.gpkg?sig=x"), "--aoi https://host/a.gpkg"),
        ("scan", Parameter("bands", ("red", "green")), "--bands red,green"),
        ("scan", Parameter("exclude", ["a", "b*"]), "--exclude a --exclude 'b*'"),
        ("scan", Parameter("replace"), "--replace"),
        ("scan", Parameter("replace", True), "--replace"),
        ("scan", Parameter("screen"), "--screen"),
        ("scan", Parameter("screen", False), "--no-screen"),
        ("scan", Parameter("screen", True), "--screen"),
        ("scan", Parameter("accept_gaps", False), "'accept_gaps: false'"),
        ("scan", Parameter("sources"), "SOURCE"),
        ("scan", Parameter("block_px", 256), "'block_px: 256'"),
        ("cost compute", Parameter("sources"), "SOURCE"),
        ("cost compute", Parameter("atlas"), "--atlas"),
        ("cost compute", Parameter("white_level"), "'white_level'"),
        ("cost survey", Parameter("prices"), "--prices"),
        ("status", Parameter("atlas", "maps"), "ATLAS maps"),
        ("train", Parameter("start_from", "starter"), "--from starter"),
        ("change", Parameter("second_look", False), "--no-second-look"),
        ("run", Parameter("accept", [2023, 2024]), "--accept 2023 --accept 2024"),
        ("view", Parameter("imagery"), "--imagery"),
        ("view", Parameter("imagery", False), "--no-imagery"),
        ("view", Parameter("imagery", {2024: ["tiles"]}), "--imagery 2024=tiles"),
        ("review export", Parameter("overwrite", True), "--overwrite"),
    ],
)
def test_format_cli_parameter_uses_command_syntax(command_path, parameter, expected):
    command = typer.main.get_command(app)
    for name in command_path.split():
        command = command.commands[name]
    assert format_cli_parameter(command, parameter) == expected


def test_render_messages_does_not_modify_its_argument():
    result = StubScanResult([MESSAGE], (StubProblem(MESSAGE),))
    rendered_result = render_messages(result, format_config_key)
    assert rendered_result.errors == ["Use 'screen: false' or 'date_pattern: _%Y'."]
    assert result.errors[0] is MESSAGE
    assert result.problems[0].message is MESSAGE


def test_error_is_rendered_with_options(run_stub_scan):
    def raise_error():
        raise InputError("a.tif: ", InputError(MESSAGE))

    result = run_stub_scan(raise_error)
    assert result.exit_code == 2
    assert result.stderr == f"error: a.tif: {RENDERED_MESSAGE}\n"


def test_incomplete_error_and_its_result_are_rendered_with_options(run_stub_scan):
    def raise_error():
        raise IncompleteError(MESSAGE, result=StubScanResult([MESSAGE]))

    result = run_stub_scan(raise_error, "--json")
    assert result.exit_code == 3
    assert result.stderr == f"error: {RENDERED_MESSAGE}\n"
    assert json.loads(result.stdout)["errors"] == [RENDERED_MESSAGE]


@pytest.mark.parametrize(
    ("log_arguments", "expected"),
    [
        ((MESSAGE,), RENDERED_MESSAGE),
        (("warning: %s", MESSAGE), f"warning: {RENDERED_MESSAGE}"),
        (("warning: %s", InputError(MESSAGE)), f"warning: {RENDERED_MESSAGE}"),
        (("warning: %(hint)s", {"hint": MESSAGE}), f"warning: {RENDERED_MESSAGE}"),
        ((Message("%d files. ", MESSAGE), 3), f"3 files. {RENDERED_MESSAGE}"),
    ],
)
def test_log_record_is_rendered_with_options(run_stub_scan, log_arguments, expected):
    def log_warning():
        logging.getLogger("solarscale.imagery").warning(*log_arguments)
        return StubScanResult([])

    assert run_stub_scan(log_warning).stderr == f"{expected}\n"


def test_summary_is_rendered_with_options(run_stub_scan):
    result = run_stub_scan(lambda: StubScanResult([MESSAGE]))
    assert f"Unobserved: {RENDERED_MESSAGE}\n" in result.stdout


def test_json_result_is_rendered_with_options(run_stub_scan):
    result = run_stub_scan(lambda: StubScanResult([MESSAGE], (StubProblem(MESSAGE),)), "--json")
    output = json.loads(result.stdout)
    assert output["errors"] == [RENDERED_MESSAGE]
    assert output["problems"] == [{"message": RENDERED_MESSAGE}]

"""The manual matches the product."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import typer

from examples import records
from examples.town import generate_town
from solarscale.cli import app
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.reviewer import annotate_sample

README = REPOSITORY_ROOT / "README.md"
DOCS_DIRECTORY = REPOSITORY_ROOT / "docs"

for_each_page = pytest.mark.parametrize(
    "page", [README, *sorted(DOCS_DIRECTORY.glob("*.md"))], ids=lambda page: page.name
)


def parse_commands(page):
    """Return the arguments of every `solarscale` command line in a Markdown page."""
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    lines = re.findall(r"^ *solarscale ([a-z]+ .*)$", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@for_each_page
def test_relative_links_resolve(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


@for_each_page
def test_documented_options_exist(page):
    for arguments in parse_commands(page):
        command = typer.main.get_command(app).commands[arguments[0]]
        command = getattr(command, "commands", {}).get(arguments[1], command)
        known_flags = {
            flag for option in command.params for flag in option.opts + option.secondary_opts
        }
        flags = {argument.split("=")[0] for argument in arguments if argument.startswith("--")}
        assert flags <= known_flags, arguments


def test_documented_commands_run(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for year, panel_fraction in ((2022, 0.3), (2024, 0.6)):
        town = generate_town(seed=2, side_px=384, panel_fraction=panel_fraction)
        town.write_files(Path(f"imagery/{year}/town.tif"))
    pages = [README, DOCS_DIRECTORY / "viewing.md", DOCS_DIRECTORY / "reviewing.md"]
    commands = [
        arguments
        for page in pages
        for arguments in parse_commands(page)
        if arguments[0] not in ("view", "train")
    ]
    assert len(commands) >= 14
    for arguments in commands:
        if arguments[:2] == ["review", "labels"]:
            annotate_sample(Path("atlas"))
        assert run_cli(*arguments).exit_code == 0, arguments
    expected_outputs = (
        "atlas/report/index.html",
        "export/mask_2024",
        "labels/reviewed-2024-area.geojson",
    )
    for path in expected_outputs:
        assert (tmp_path / path).exists()


def test_tutorial_commands_produce_municipal_table(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for year, panel_fraction in ((2022, 0.3), (2024, 0.6)):
        town = generate_town(seed=2, side_px=384, panel_fraction=panel_fraction)
        town.write_files(Path(f"imagery/{year}/town.tif"), Path(f"{year}.geojson"))
    town.write_polygons(town.buildings, Path("buildings.geojson"))
    records.main(tmp_path)

    for page in ("tutorial.md", "releases.md"):
        for arguments in parse_commands(DOCS_DIRECTORY / page):
            if arguments[0] == "view":
                annotate_sample(Path("atlas"))
                continue
            output = run_cli(*arguments)
            assert output.exit_code == 0, (arguments, output.stderr)

    table = pd.read_csv("municipalities.csv")
    assert {"Southwest", "Southeast", "Northwest", "Northeast"} <= set(table["region"])
    assert table["kwp_high"].notna().all()

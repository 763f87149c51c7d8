"""The commands and options, which are public, and their conversion to Python keywords."""

import pytest
import typer

from solarscale.cli import app
from solarscale.cli.options import collect_imagery_options

# The interface of version 0.1.0. An option is marked "!" if it is required, "*" if it is
# repeatable, and "=VALUE" if it has a default.
RELEASED_INTERFACE = {
    "inspect": (
        "SOURCE... --model --aoi --crs --bands --white-level --nodata --date-pattern --dates "
        "--asset --exclude* --allow-coarse --config --json"
    ),
    "train": (
        "--out! --images --labels --val-images --val-labels --negatives* --labelled-area --gsd "
        "--model-gsd --from --epochs --crs --config --data-root --checkpoints --overwrite --ray "
        "--device=auto --workers --json"
    ),
    "evaluate": (
        "--labels --model --images --negatives* --predictions --year --gsd --labelled-area "
        "--include* --exclude* --class-column --confidence-column --mask-values --iou --join-m "
        "--min-area-m2 --min-confidence --no-screen --precision --crs --bands --white-level "
        "--nodata --out --ray --device=auto --json"
    ),
    "sweep": "--config! --out! --data-root --ray --device=auto --json",
    "scan": (
        "SOURCE... --year! --out! --model --aoi --no-screen --precision --crs --bands "
        "--white-level --nodata --date-pattern --dates --asset --exclude* --allow-coarse "
        "--accept-gaps --replace --member-counts --config --ray --device=auto --workers --json"
    ),
    "status": "ATLAS --json",
    "run": (
        "CONFIG.yaml --dry-run --rescan --accept* --replace --summary --ray --device --workers "
        "--json --schema"
    ),
    "change": (
        "ATLAS --allow-mixed --tolerance-m --max-shift-m --no-second-look --redo --config --ray "
        "--device=auto --json"
    ),
    "stats": (
        "ATLAS --regions --region-name --grid-km --grid-crs --buildings* --building-id "
        "--tilt-degrees --module-m2-per-kwp --ray --json"
    ),
    "query": "ATLAS --year --bbox --region --table --sql --out --show --json",
    "report": "ATLAS --out --title --prices --json",
    "view": "ATLAS --port=0 --imagery* --no-imagery --basemap --open --json",
    "export": "ATLAS --out --what --year --ray --json",
    "prune": "ATLAS --drop-year --dry-run --json",
    "cost survey": "--area-km2! --gsd! --prices/--config --json",
    "cost compare": (
        "--area-km2* --aoi --regions --region-name --gsd* --max-gsd --sweep --recall --keep-all "
        "--prices/--config --offers --out --json"
    ),
    "cost compute": (
        "[SOURCE]... --atlas --year --area-km2 --rate --gsd=0.3 --sample --machine --machines "
        "--egress --months --prices --against --model --aoi --no-screen --crs --config --ray "
        "--device=auto --workers --json"
    ),
    "review sample": "ATLAS --year --detections --ground --seed --json",
    "review export": "ATLAS --out! --year --overwrite --json",
    "review import": "ATLAS FILE.gpkg --json",
    "review estimate": "ATLAS --year --json",
    "review labels": "ATLAS --out! --year --json",
}
# The options that were added after that version.


def iter_commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from iter_commands(command, f"{name} ")
        else:
            yield prefix + name, command


def describe_parameter(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar
    text = "/".join(parameter.secondary_opts or parameter.opts)
    if parameter.required:
        text += "!"
    if parameter.multiple:
        text += "*"
    if parameter.default is not None and parameter.default is not False:
        text += f"={parameter.default}"
    return text


def parse_command(name, arguments):
    return typer.main.get_command(app).commands[name].make_context(name, arguments.split())


def test_app_keeps_released_commands_and_options():
    commands = dict(iter_commands(typer.main.get_command(app)))
    for name, interface in RELEASED_INTERFACE.items():
        parameters = set(map(describe_parameter, commands[name].params))
        released_parameters = set(interface.split())
        assert released_parameters <= parameters, name
        assert not any("!" in added for added in parameters - released_parameters), name


def test_collect_imagery_options_omits_options_not_given():
    assert collect_imagery_options(parse_command("inspect", "a.tif")) == {}


@pytest.mark.parametrize("command", ["inspect", "scan --year 2024 --out atlas"])
def test_collect_imagery_options_converts_every_option(command):
    name, _, required_arguments = command.partition(" ")
    arguments = (
        f"a.tif {required_arguments} --aoi area.gpkg --crs EPSG:25832 --bands Blue,green,red "
        "--white-level 4095 --nodata 0 --date-pattern _%Y --dates 2024 --asset image "
        "--exclude a* --exclude b* --allow-coarse"
    )
    assert collect_imagery_options(parse_command(name, arguments)) == {
        "aoi": "area.gpkg",
        "crs": "EPSG:25832",
        "bands": ("blue", "green", "red"),
        "white_level": 4095,
        "nodata": 0,
        "date_pattern": "_%Y",
        "dates": "2024",
        "asset": "image",
        "exclude": ["a*", "b*"],
        "allow_coarse": True,
    }


def test_strict_command_rejects_repeated_single_value_option(run_cli):
    result = run_cli("cost", "survey", "--area-km2", 1, "--area-km2", 2, "--gsd", 0.03)
    assert result.exit_code == 2
    assert "--area-km2 is given twice" in result.stderr

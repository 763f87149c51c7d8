"""The CLI's contract: JSON on stdout, and for invalid input exit code 2, one message, no writes."""

import inspect
import json
import os
import shutil
import subprocess
import sys
import typing
from importlib import metadata
from importlib.util import find_spec

import pytest

import solarscale
from tests.helpers.synthetic import build_panel_frame, paint_panels, write_raster

SCAN = "scan --year 2024 --out result --model"


@pytest.fixture
def working_directory(tmp_path, stub_model_path, monkeypatch):
    """The current directory, with valid and invalid inputs."""
    monkeypatch.chdir(tmp_path)
    pixels = paint_panels((100, 100), [(10, 10, 30, 30)])
    write_raster(tmp_path / "good.tif", pixels)
    write_raster(tmp_path / "nocrs.tif", pixels, crs=None)
    write_raster(tmp_path / "gray.tif", pixels[..., :1])
    (tmp_path / "text.tif").write_text("not an image")
    (tmp_path / "typo.yaml").write_text("sceen: false")
    build_panel_frame([(5000, 0, 5010, 10)]).to_file("far.geojson")
    shutil.copytree(stub_model_path, "stub")
    shutil.copytree(stub_model_path, "corrupt")
    (tmp_path / "corrupt" / "weights.safetensors").write_bytes(b"")
    return tmp_path


def test_scan_prints_one_json_object(run_cli, working_directory):
    result = run_cli(*f"{SCAN} stub good.tif --json".split())
    output = json.loads(result.stdout)
    expected = {"pixels": 10_000, "installations": 1, "blocks_run": 1, "blocks_failed": 0}
    assert result.exit_code == 0
    assert expected.items() <= output.items()
    assert output["blocks_skipped"] == 0
    assert output["seconds"] > 0
    assert "1/1" in result.stderr


@pytest.mark.parametrize(
    ("command", "cause", "hint"),
    [
        (f"{SCAN} stub missing.tif", "missing.tif", "Check the path"),
        (f"{SCAN} stub text.tif", "text.tif", "Replace the file"),
        (f"{SCAN} stub nocrs.tif", "nocrs.tif", "--crs"),
        (f"{SCAN} stub gray.tif", "gray.tif", "--bands"),
        (f"{SCAN} stub good.tif --config typo.yaml", "'sceen'", "'screen'"),
        (f"{SCAN} stub good.tif --device tpu", "tpu", "auto"),
        (f"{SCAN} stub good.tif --precision int8", "no int8", "auto"),
        (f"{SCAN} corrupt good.tif", "weights.safetensors", "Restore"),
        ("scan --year 24 --out result --model stub good.tif", "--year 24", "1900"),
        ("train --out result --images good.tif --labels far.geojson", "far.geojson", "CRS"),
        ("train --out result --images good.tif --labels text.tif", "text.tif", "Replace"),
        ("train --out result --config typo.yaml", "'sceen'", "'screen'"),
        ("train --out result --images good.tif", "--images", "--labels"),
    ],
)
def test_invalid_input_prints_one_message_and_writes_nothing(
    run_cli, working_directory, command, cause, hint
):
    initial_paths = sorted(working_directory.rglob("*"))
    result = run_cli(*command.split())
    (message,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in message
    assert hint in message
    assert sorted(working_directory.rglob("*")) == initial_paths


def test_help_imports_no_large_library():
    command = [sys.executable, "-X", "importtime", "-m", "solarscale", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    module_names = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "scan" in result.stdout
    assert "typer" in module_names
    assert not module_names & {"torch", "ray", "numpy", "rasterio", "pydantic", "rich"}


def test_version_option_prints_version(run_cli):
    assert run_cli("--version").stdout == f"{metadata.version('solarscale')}\n"


def test_summary_prints_to_ascii_stream():
    command = [sys.executable, "-m", "solarscale", "cost", "survey", "--area-km2=9", "--gsd=0.03"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert b"km?" in output


def test_public_functions_have_resolvable_type_hints():
    exports = (getattr(solarscale, name) for name in solarscale.__all__)
    for function in filter(inspect.isfunction, exports):
        assert "return" in typing.get_type_hints(function)


@pytest.mark.skipif(find_spec("triton") is None, reason="needs torch's CUDA build")
def test_exit_is_silent_after_importing_triton():
    script = "import triton, solarscale.cli; solarscale.cli.main()"
    command = [sys.executable, "-c", script, "--version"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""

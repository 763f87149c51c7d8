"""The wheel declares its dependencies, and works outside the checkout."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.helpers.paths import REPOSITORY_ROOT


def iter_imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    """A directory with the unpacked wheel."""
    directory = tmp_path_factory.mktemp("wheel")
    builder = WheelBuilder(str(REPOSITORY_ROOT))
    (wheel,) = builder.build(directory=str(directory), versions=["standard"])
    shutil.unpack_archive(wheel, directory / "site", "zip")
    return directory / "site"


def test_every_import_is_declared_dependency():
    project = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text())["project"]
    dependencies = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    packages = {
        package
        for path in REPOSITORY_ROOT.glob("solarscale/**/*.py")
        for package in iter_imported_packages(path)
    }
    distributions = packages_distributions()
    undeclared_packages = {
        package
        for package in packages - sys.stdlib_module_names - {"solarscale"}
        if dependencies.isdisjoint(map(canonicalize_name, distributions.get(package, ())))
    }
    assert not undeclared_packages


@pytest.mark.parametrize(
    ("source_directory", "wheel_directory"),
    [
        ("configs", "solarscale/configs"),
        ("solarscale/outputs/viewer/page", "solarscale/outputs/viewer/page"),
        ("solarscale/outputs/html_report/page", "solarscale/outputs/html_report/page"),
    ],
)
def test_wheel_contains_data_directory(site_directory, source_directory, wheel_directory):
    expected_names = set(os.listdir(REPOSITORY_ROOT / source_directory))
    assert expected_names
    assert expected_names <= set(os.listdir(site_directory / wheel_directory))


@pytest.mark.parametrize(
    "relative_path",
    [
        "py.typed",
        "outputs/viewer/vendor/leaflet/leaflet.js",
        "outputs/viewer/vendor/leaflet/leaflet.css",
        "outputs/viewer/vendor/leaflet/LICENSE",
    ],
)
def test_wheel_contains_file(site_directory, relative_path):
    assert (site_directory / "solarscale" / relative_path).is_file()


def test_wheel_scans_real_imagery_with_starter_model(site_directory, shared_directory, tmp_path):
    def run_python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site_directory)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert str(site_directory) in run_python("-c", "import solarscale; print(solarscale.__file__)")
    imagery = shared_directory / "data" / "south-tyrol" / "images" / "bozen"
    output = run_python("-m", "solarscale", "scan", imagery, "--year=2023", "--out=atlas", "--json")
    assert json.loads(output)["installations"] > 0

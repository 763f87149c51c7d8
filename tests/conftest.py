"""Fixtures and settings for all tests."""

import signal

import pytest
from hypothesis import settings
from typer.testing import CliRunner

import solarscale
from tests.helpers.paths import SHARED_DIRECTORY

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Run each file in one process, and all files that have a `ray` test in the same one."""
    ray_paths = {item.path for item in items if item.get_closest_marker("ray")}
    for item in items:
        group = "ray" if item.path in ray_paths else f"{item.path.parent.name}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def isolated_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOLARSCALE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared_directory():
    if not SHARED_DIRECTORY.is_dir():
        pytest.skip("needs the real imagery and schemas in ../shared")
    return SHARED_DIRECTORY


@pytest.fixture(scope="session")
def stub_model_path(tmp_path_factory):
    """The directory of a model that classifies blue pixels as panels."""
    from tests.helpers.models import build_stub_model

    path = tmp_path_factory.mktemp("stub") / "model"
    build_stub_model().save(path)
    return path


@pytest.fixture
def run_scan(stub_model_path, tmp_path):
    """`solarscale.scan`, in-process, with the stub model and small blocks, into `atlas`."""
    defaults = {
        "year": 2024,
        "out": tmp_path / "atlas",
        "model": stub_model_path,
        "block_px": 256,
        "ray": "off",
    }
    return lambda sources, **options: solarscale.scan(sources, **defaults | options)


@pytest.fixture
def run_cli():
    """Invokes the CLI in this process. The result has `exit_code`, `stdout` and `stderr`."""
    from solarscale.cli import app

    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    yield lambda *args: CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    for number, handler in handlers.items():
        signal.signal(number, handler)

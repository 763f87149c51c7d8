"""A source gets a new version if, and only if, its contents change."""

import os
import shutil

import pytest

from solarscale.core.storage import StoragePrefix
from solarscale.imagery.catalog import build_catalog
from solarscale.imagery.source import ImageryOptions
from solarscale.inference import content_digests
from tests.helpers.synthetic import paint_panels, write_raster


@pytest.fixture
def resolve_version(tmp_path):
    def compute_version(location):
        root = StoragePrefix.from_location(tmp_path / "atlas")
        catalog = build_catalog([location], ImageryOptions())
        digests = content_digests.compare_content_digests(root, 2024, catalog)
        digests.save()
        return digests.catalog.sources[0].version

    return compute_version


def write_with_fixed_time(path, panels=()):
    write_raster(path, paint_panels((256, 256), panels), compress="none")
    os.utime(path, ns=(10**18, 10**18))
    return path


def test_same_size_and_time_gives_new_version_only_for_new_contents(tmp_path, resolve_version):
    path = write_with_fixed_time(tmp_path / "a.tif")
    listed_version = build_catalog([path], ImageryOptions()).sources[0].version
    assert resolve_version(path) == listed_version

    path.chmod(0o600)
    os.replace(shutil.copy2(path, tmp_path / "copy"), path)
    assert resolve_version(path) == listed_version

    write_with_fixed_time(path, [(9, 9, 10, 10)])
    assert build_catalog([path], ImageryOptions()).sources[0].version == listed_version
    new_version = resolve_version(path)
    assert new_version != listed_version
    assert resolve_version(path) == new_version


def test_large_file_is_sampled(tmp_path, resolve_version, monkeypatch):
    monkeypatch.setattr(content_digests, "_TOTAL_READ_BYTES", 0)
    path = write_with_fixed_time(tmp_path / "a.tif")
    version = resolve_version(path)
    write_with_fixed_time(path, [(9, 9, 60, 60)])
    assert resolve_version(path) != version

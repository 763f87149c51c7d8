"""The header cache."""

import json
import sqlite3
from contextlib import closing
from unittest import mock

import pytest
from platformdirs import user_cache_path

from solarscale.core.storage import StoragePrefix
from solarscale.core.system import get_cache_directory
from solarscale.imagery import headers
from solarscale.imagery.catalog import build_catalog
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.header_cache import (
    HeaderCache,
    use_stored_header_cache,
)
from solarscale.imagery.source import ImageryOptions
from tests.helpers.imagery import RGB_REQUIREMENTS, get_file_names
from tests.helpers.synthetic import paint_panels, write_raster


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("SOLARSCALE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.usefixtures("cache_directory")
def test_headers_are_cached_until_file_changes(tmp_path):
    tiles = tmp_path / "tiles"
    tags = {"ACQUISITION_DATE": "2024:05:06"}
    for index in range(20):
        pixels = paint_panels((8, 8))
        write_raster(tiles / f"{index}.tif", pixels, left=8 * index, tags=tags, nodata=0)
    uncached = build_catalog([tiles], ImageryOptions(), RGB_REQUIREMENTS)

    with mock.patch.object(headers, "read_gdal_header", wraps=headers.read_gdal_header) as spy:
        cached = build_catalog([tiles], ImageryOptions(), RGB_REQUIREMENTS)
        spy.assert_not_called()
        write_raster(tiles / "3.tif", paint_panels((9, 9)))
        build_catalog([tiles], ImageryOptions(), RGB_REQUIREMENTS)

    assert cached == uncached
    assert [source.identity for source in cached.sources] == [
        source.identity for source in uncached.sources
    ]
    assert get_file_names(call.args[0] for call in spy.call_args_list) == ["3.tif"]


def test_header_cache_ignores_rows_with_other_field_names(cache_directory):
    """The key is that of /a.tif in release 0.1.0, whose `Source` had other field names."""
    fields = ["tiff", 300, 240, None, ["band1"], 255, False, None, False, False, [512, 512], False]
    row = ("1253c027286362b4", "v1", json.dumps([None, None, json.dumps(fields)]))
    with closing(HeaderCache.open(ImageryOptions())) as cache:
        with closing(sqlite3.connect(cache_directory / "headers.sqlite")) as connection, connection:
            connection.execute("insert into headers values (?, ?, ?)", row)
        assert cache.read_source(RasterFile("/a.tif", "v1")) is None


def test_get_cache_directory_prefers_environment_variable(cache_directory):
    assert get_cache_directory() == cache_directory


def test_get_cache_directory_defaults_to_user_cache(monkeypatch):
    monkeypatch.delenv("SOLARSCALE_CACHE")
    assert get_cache_directory() == user_cache_path("solarscale")


@pytest.mark.usefixtures("cache_directory")
def test_stored_header_cache_serves_a_new_machine(tmp_path):
    tiles = tmp_path / "tiles"
    for index in range(20):
        write_raster(tiles / f"{index}.tif", paint_panels((8, 8)), left=8 * index)
    root = StoragePrefix.from_location(tmp_path / "atlas")
    with use_stored_header_cache(root) as cache:
        expected = build_catalog([tiles], ImageryOptions())
        cache.save()
    assert not (tmp_path / "cache").exists()
    with use_stored_header_cache(root), mock.patch.object(headers, "read_gdal_header") as spy:
        assert build_catalog([tiles], ImageryOptions()) == expected
    spy.assert_not_called()

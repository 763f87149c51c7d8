"""Listing directories and globs, and the versions of the listed files."""

import os

import pytest

from solarscale.core.errors import SourceNotFoundError
from solarscale.imagery.discovery.band_stack import stack_band_files
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.discovery.listing import find_rasters, list_rasters
from solarscale.imagery.source import ImageryOptions
from tests.helpers.faults import write_tiles
from tests.helpers.imagery import get_file_names
from tests.helpers.stac import write_vrt
from tests.helpers.synthetic import paint_panels, write_raster

TILE_NAMES = ["0-0.tif", "0-1.tif", "0-2.tif"]


@pytest.fixture
def tiles(tmp_path):
    return write_tiles(tmp_path / "tiles")


@pytest.fixture
def tiles_with_subdirectory(tiles):
    write_raster(tiles / "sub dir [1]/Ü.TIF", paint_panels((8, 8)))
    return tiles


def test_find_rasters_combines_glob_and_literal_directory(tiles_with_subdirectory):
    locations = [tiles_with_subdirectory / "0-[01].*", tiles_with_subdirectory / "sub dir [1]"]
    assert get_file_names(find_rasters(locations)) == ["0-0.tif", "0-1.tif", "Ü.TIF"]


def test_find_rasters_excludes_files_and_directories(tiles_with_subdirectory):
    rasters = find_rasters([tiles_with_subdirectory], ImageryOptions(exclude=["sub*", "0-0.tif"]))
    assert get_file_names(rasters) == ["0-1.tif", "0-2.tif"]


@pytest.mark.parametrize(
    "pattern", ["old [1]", "old*/", "./tiles/old [1]/a.tif", "../tiles/o*d ???"]
)
def test_list_rasters_excludes_relative_paths_and_returns_unused_pattern(tiles, pattern):
    write_raster(tiles / "old [1]/a.tif", paint_panels((8, 8)))
    rasters, unused = list_rasters([tiles], ImageryOptions(exclude=[pattern, "tile"]), aoi=None)
    assert get_file_names(rasters) == TILE_NAMES
    assert unused == {"tile"}


@pytest.mark.parametrize(
    ("name", "message"), [("*.jp2", "no imagery found"), ("absent", "no such file or directory")]
)
def test_find_rasters_raises_source_not_found(tiles, name, message):
    with pytest.raises(SourceNotFoundError, match=message):
        find_rasters([tiles / name])


def test_find_rasters_replaces_simple_vrt_with_its_members(tiles):
    write_vrt(tiles / "all.vrt", {name: 256 * index for index, name in enumerate(TILE_NAMES)})
    assert get_file_names(find_rasters([tiles])) == TILE_NAMES


def test_file_versions_are_stable(tmp_path):
    contents = {
        "a.tif": "tiff",
        "b.png": "png",
        "b.pgw": "world",
        "c.zarr/zarr.json": "{}",
        "c.zarr/image/c/0": "chunk",
        "d.vrt": "<VRTDataset><SourceFilename>a.tif</SourceFilename>"
        "<SourceFilename>missing.tif</SourceFilename></VRTDataset>",
    }
    for name, text in contents.items():
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, ns=(10**18, 10**18))
    versions = {os.path.basename(file.path): file.version for file in find_rasters([tmp_path])}
    assert versions == {
        "a.tif": "43f99ae20a181dc6",
        "b.png": "fb26f97179a963c1",
        "c.zarr": "09c725db3795f09d",
        "d.vrt": "e64f829fa9af43e0",
    }


def test_band_stack_version_is_stable():
    files = [
        RasterFile("https://example.invalid/r.tif?sig=secret", "v1"),
        RasterFile("/g.tif", "v2"),
    ]
    assert stack_band_files(files).version == "675ab7dce2b4ab41"

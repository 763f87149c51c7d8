"""Archives, container formats, unreadable formats, outputs and VRT limits in a delivery."""

import shutil
import sqlite3
import tarfile
import zipfile
import zlib
from contextlib import closing

import numpy as np
import pytest
import rasterio
import rasterio.shutil

from solarscale.core.errors import InputError, ReadError
from solarscale.geo.grid import Grid
from solarscale.imagery.catalog import build_catalog
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.source import ImageryOptions
from solarscale.outputs.exporters.export import _COLORMAPS
from tests.helpers.imagery import (
    IMAGE,
    RGB_REQUIREMENTS,
    get_file_names,
    load_rgb_sources,
    read_image,
    write_png_with_world_file,
    write_with_driver,
)
from tests.helpers.synthetic import GRID, build_panel_frame, write_raster


@pytest.fixture
def delivery(tmp_path):
    (tmp_path / "delivery").mkdir()
    return tmp_path / "delivery"


@pytest.fixture
def tiff_path(tmp_path):
    return write_raster(tmp_path / "source" / "a.tif", IMAGE)


def write_zip(path, directory, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for file in sorted(directory.iterdir()):
            archive.write(file, f"größe 1/{file.name}")
    return path


def write_nested_vrt(path, members, side=100):
    sources = "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename></SimpleSource>'
        for name in members
    )
    band = f'<VRTRasterBand dataType="Byte" band="1">{sources}</VRTRasterBand>'
    path.write_text(f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}">{band}</VRTDataset>')
    return path


@pytest.mark.parametrize(
    "template",
    ["{0}", "{0}/*.zip", "{0}/a.zip", "{0}/a.zip!/*/a.tif", "/vsizip/{0}/a.zip/größe 1/a.tif"],
)
def test_zipped_tiff_is_read(delivery, tiff_path, template):
    write_zip(delivery / "a.zip", tiff_path.parent)
    assert np.array_equal(read_image(template.format(delivery)).pixels, IMAGE)


def test_zipped_sidecars_are_applied(delivery, tmp_path):
    (tmp_path / "source").mkdir()
    write_png_with_world_file(tmp_path / "source" / "a.png")
    write_zip(delivery / "a.ZIP", tmp_path / "source")
    assert np.array_equal(read_image(delivery).pixels, IMAGE)


def test_extracted_copy_replaces_zip_member(delivery, tiff_path):
    write_zip(delivery / "0.zip", tiff_path.parent)
    shutil.copy(tiff_path, delivery)
    assert [source.path for source in load_rgb_sources(delivery)] == [str(delivery / "a.tif")]


@pytest.mark.parametrize(
    ("name", "driver", "options"),
    [
        ("a.mrf", "MRF", {"compress": "DEFLATE"}),
        ("a.gpkg", "GPKG", {"tile_format": "PNG"}),
        ("a.dat", "ENVI", {}),
        ("a.bil", "EHdr", {}),
        ("a.ers", "ERS", {}),
    ],
)
def test_other_formats_in_directory_are_read(delivery, tiff_path, name, driver, options):
    rasterio.shutil.copy(tiff_path, delivery / name, driver=driver, **options)
    assert np.array_equal(read_image(delivery).pixels, IMAGE)


def test_mbtiles_in_directory_is_read(delivery, tiff_path):
    rasterio.shutil.copy(tiff_path, delivery / "a.mbtiles", driver="MBTiles")
    difference = read_image(delivery).pixels.astype(int) - IMAGE
    assert np.median(np.abs(difference)) < 10


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("b.ecw", "no ECW driver"),
        ("b.sid", "no MrSID driver"),
        ("b.7z", "Extract it"),
        ("b.tif.gz", "Extract it"),
        ("b.zip", "not a readable archive"),
        ("b.gpkg", "not a readable raster"),
    ],
)
def test_unreadable_imagery_is_reported_unless_excluded(delivery, tiff_path, name, message):
    shutil.copy(tiff_path, delivery)
    (delivery / name).write_bytes(b"?" * 200)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_rgb_sources(delivery)
    assert len(load_rgb_sources(delivery, exclude=[name])) == 1


def test_tar_and_unsupported_zip_must_be_extracted(delivery, tiff_path):
    with tarfile.open(delivery / "a.tar.gz", "w:gz") as archive:
        archive.add(tiff_path, "a.tif")
    write_zip(delivery / "b.zip", tiff_path.parent, zipfile.ZIP_BZIP2)
    problems = build_catalog([delivery], ImageryOptions()).problems
    assert ["Extract it" in problem.message for problem in problems] == [True, True]


def test_truncated_raster_geopackage_is_not_skipped(delivery, tiff_path):
    rasterio.shutil.copy(tiff_path, delivery / "a.gpkg", driver="GPKG", tile_format="PNG")
    (delivery / "a.gpkg").write_bytes((delivery / "a.gpkg").read_bytes()[:-9000])
    assert get_file_names(build_catalog([delivery], ImageryOptions()).problems) == ["a.gpkg"]


def test_files_without_imagery_are_skipped(delivery, tiff_path):
    shutil.copy(tiff_path, delivery)
    for name in ("index.gpkg", "index.shp.zip"):
        build_panel_frame([(0, 0, 9, 9)]).to_file(delivery / name)
    for name in ("break_evens.csv", "sensitivity.png", "log.txt.gz", "logo.gif", "README"):
        (delivery / name).write_text("?")
    with tarfile.open(delivery / "metadata.tgz", "w:gz") as archive:
        archive.add(delivery / "README", "README")
    write_raster(delivery / "overlay.tif", IMAGE, tags={"TIFFTAG_SOFTWARE": "solarscale"})
    for location in (delivery, delivery / "*"):
        catalog = build_catalog([location], ImageryOptions(), RGB_REQUIREMENTS)
        assert get_file_names(catalog.sources) == ["a.tif"]
        assert get_file_names(catalog.skipped) == ["index.gpkg", "overlay.tif"]
        assert not catalog.problems


@pytest.mark.parametrize("variable", _COLORMAPS)
def test_untagged_export_is_not_imagery(delivery, variable):
    pixels = np.zeros((8, 8, 1), np.uint8)
    path = write_raster(delivery / "renamed.tif", pixels, photometric="palette", nodata=255)
    with rasterio.open(path, "r+") as dataset:
        dataset.write_colormap(1, _COLORMAPS[variable])
    with pytest.raises(InputError, match=r"renamed\.tif is an output of solarscale"):
        load_rgb_sources(path)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_tab_sidecar_georeferences_any_format(delivery, newline, encoding):
    write_with_driver(delivery / "a.jp2", IMAGE, "JP2OpenJPEG")
    lines = ["!table", "!version 300", "Definition Table", '  File "a.jp2"', '  Type "RASTER"']
    for column, row in ((0, 0), (300, 0), (0, 240)):
        x, y = GRID.transform @ (column, row)
        lines.append(f'  ({x},{y}) ({column},{row}) Label "point",')
    lines.append('  CoordSys Earth Projection 8, 104, "m", 9, 0, 0.9996, 500000, 0')
    (delivery / "a.tab").write_text("\n".join(lines), encoding, newline=newline)
    (source,) = load_rgb_sources(delivery)
    assert source.transform.almost_equals(GRID.transform)
    assert source.crs == GRID.crs


def test_tab_sidecar_is_a_dependency_but_keeps_the_version(tiff_path):
    (before,) = find_rasters([tiff_path])
    tiff_path.with_suffix(".TAB").write_text("!table")
    (after,) = find_rasters([tiff_path])
    assert after.dependencies == (str(tiff_path.with_suffix(".TAB")),)
    assert after.version == before.version
    assert after.companion_version != before.companion_version


@pytest.mark.parametrize(
    ("members_by_level", "side", "message"),
    [
        ([["1.vrt"], ["2.vrt"], ["0.vrt"]], 100, "includes itself"),
        ([[f"{level + 1}.vrt"] for level in range(20)], 100, "levels of nested VRTs"),
        ([[f"{level + 1}.vrt"] * 40 for level in range(6)], 100, "over 2,000,000 entries"),
        ([[]], 100, "has no sources"),
        ([["a.tif"]], 16_000_000, "pixels in only"),
    ],
)
def test_vrt_limits(tiff_path, members_by_level, side, message):
    for level, members in enumerate(members_by_level):
        write_nested_vrt(tiff_path.with_name(f"{level}.vrt"), members, side)
    with pytest.raises(InputError, match=message):
        load_rgb_sources(tiff_path.with_name("0.vrt"))


@pytest.mark.parametrize("name", ["a.png", "preview/b.png", "Übersicht.png", "b_thumb.png"])
def test_preview_is_skipped(delivery, tiff_path, name):
    shutil.copy(tiff_path, delivery)
    (delivery / name).parent.mkdir(exist_ok=True)
    write_with_driver(delivery / name, IMAGE[::8, ::8], "PNG")
    write_raster(delivery / "quicklook.tif", IMAGE[::8, ::8], grid=Grid(GRID.crs, 2.4, GRID.origin))
    catalog = build_catalog([delivery], ImageryOptions(), RGB_REQUIREMENTS)
    assert (get_file_names(catalog.sources), catalog.problems) == (["a.tif"], [])
    assert len(catalog.skipped) == 2


@pytest.mark.parametrize("name", ["b.png", "index_2.png"])
def test_tile_without_world_file_is_not_a_preview(delivery, name):
    write_png_with_world_file(delivery / "a.png")
    write_with_driver(delivery / name, IMAGE, "PNG")
    with pytest.raises(InputError, match=f"{name} has no georeferencing"):
        load_rgb_sources(delivery)


def test_nested_zip_is_rejected_only_with_imagery(delivery, tiff_path):
    for name, problem_count in (("index.shp", 0), ("b.tif", 1)):
        with zipfile.ZipFile(tiff_path.with_name("inner.zip"), "w") as archive:
            archive.writestr(name, "?")
        path = write_zip(delivery / f"{problem_count}.zip", tiff_path.parent)
        assert len(build_catalog([path], ImageryOptions()).problems) == problem_count


def test_zip_with_absolute_member_path_must_be_extracted(delivery, tiff_path):
    with zipfile.ZipFile(delivery / "a.zip", "w") as archive:
        archive.writestr("/data/a.tif", tiff_path.read_bytes())
    with pytest.raises(InputError, match=r"absolute.*Extract it"):
        load_rgb_sources(delivery)


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_zip_member_with_wrong_crc_is_an_error(delivery, tiff_path, compression):
    path = write_zip(delivery / "a.zip", tiff_path.parent, compression)
    data = path.read_bytes()
    crc = zlib.crc32(tiff_path.read_bytes()).to_bytes(4, "little")
    path.write_bytes(data.replace(crc, bytes(4)))
    with pytest.raises(ReadError, match="CRC"):
        read_image(delivery)
    write_zip(path, tiff_path.parent, compression)
    assert np.array_equal(read_image(delivery).pixels, IMAGE)


@pytest.mark.parametrize("tile_data", ["zeroblob(99)", "substr(tile_data, 1, 9000)"])
def test_corrupt_geopackage_tile_is_an_error(delivery, tiff_path, tile_data):
    rasterio.shutil.copy(tiff_path, delivery / "a.gpkg", driver="GPKG", tile_format="PNG")
    with closing(sqlite3.connect(delivery / "a.gpkg", autocommit=True)) as connection:
        connection.execute(f"update a set tile_data = {tile_data} where tile_column = 0")
    with pytest.raises(ReadError, match="tile is corrupt"):
        read_image(delivery)


def test_truncated_png_is_an_error(delivery):
    path = write_png_with_world_file(delivery / "a.png")
    path.write_bytes(path.read_bytes()[:-9000])
    with pytest.raises((InputError, ReadError), match="libpng"):
        read_image(delivery)

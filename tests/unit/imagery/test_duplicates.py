"""Two flights of one area are rejected, but ordinary overlap is not."""

import numpy as np
import pytest
from affine import Affine

from solarscale.core.errors import InputError
from solarscale.geo.window import Window
from solarscale.imagery.catalog import build_catalog, rank_sources
from solarscale.imagery.source import ImageryOptions
from tests.helpers.imagery import RGB_REQUIREMENTS, load_rgb_sources
from tests.helpers.stac import write_vrt
from tests.helpers.synthetic import GRID, paint_panels, write_raster

OLD_IMAGE = paint_panels((128, 128))
NEW_IMAGE = paint_panels((128, 128), [(40, 40, 52, 56), (90, 70, 102, 86)])
CONFLICT = "show the same area with different pixels"


def write_tiled_image(template, pixels, tile_px=128, *, offset=0, buffer_px=0, day=None):
    """Cut `pixels` into tiles. `template` is a path with the fields `top` and `left`."""
    extent = Window(0, 0, *pixels.shape[:2])
    for top in range(-offset, extent.bottom, tile_px):
        for left in range(-offset, extent.right, tile_px):
            tile = Window(top, left, top + tile_px, left + tile_px).pad(buffer_px) & extent
            path = template.with_name(template.name.format(top=tile.top, left=tile.left))
            transform = GRID.transform @ Affine.translation(tile.left, tile.top)
            tags = {"ACQUISITION_DATE": day} if day else None
            write_raster(path, pixels[tile.slices], transform=transform, tags=tags)


@pytest.mark.parametrize(
    ("old_name", "new_name"), [("archive/t", "current/t"), ("dop19", "dop24"), ("cir", "rgb")]
)
@pytest.mark.parametrize(
    ("old_px", "new_px", "offset"), [(128, 128, 0), (128, 64, 0), (64, 64, 32)]
)
def test_undated_acquisitions_are_rejected(tmp_path, old_name, new_name, old_px, new_px, offset):
    write_tiled_image(tmp_path / (old_name + "_{top}_{left}.tif"), OLD_IMAGE, old_px)
    write_tiled_image(tmp_path / (new_name + "_{top}_{left}.tif"), NEW_IMAGE, new_px, offset=offset)
    with pytest.raises(InputError, match=CONFLICT):
        load_rgb_sources(tmp_path, latest_year=2024)


@pytest.mark.parametrize(
    ("old_day", "new_day"), [("2015-06-01", None), ("2024-06-01", "2024-06-01")]
)
def test_dates_that_give_no_order_are_rejected(tmp_path, old_day, new_day):
    write_tiled_image(tmp_path / "a.tif", OLD_IMAGE, day=old_day)
    write_tiled_image(tmp_path / "b_{top}_{left}.tif", NEW_IMAGE, 64, day=new_day)
    with pytest.raises(InputError, match=CONFLICT):
        load_rgb_sources(tmp_path, latest_year=2024)


@pytest.mark.parametrize("old_day", [None, "2024-04-01"])
def test_file_dated_in_scan_year_takes_precedence(tmp_path, old_day):
    write_tiled_image(tmp_path / "a.tif", OLD_IMAGE, day=old_day)
    write_tiled_image(tmp_path / "b.tif", NEW_IMAGE, day="2024-06-01")
    assert load_rgb_sources(tmp_path, latest_year=2024)[0].path.endswith("b.tif")


def test_undated_acquisitions_of_different_resolution_are_rejected(tmp_path):
    write_tiled_image(tmp_path / "old.tif", OLD_IMAGE)
    write_raster(
        tmp_path / "new.tif", NEW_IMAGE[::2, ::2], transform=GRID.transform @ Affine.scale(2)
    )
    with pytest.raises(InputError, match=CONFLICT):
        load_rgb_sources(tmp_path)


def test_rank_sources_rejects_two_acquisitions(tmp_path):
    write_tiled_image(tmp_path / "a.tif", OLD_IMAGE)
    write_tiled_image(tmp_path / "b.tif", NEW_IMAGE)
    sources = build_catalog([tmp_path], ImageryOptions()).sources
    with pytest.raises(InputError, match=CONFLICT):
        rank_sources(sources, RGB_REQUIREMENTS, ImageryOptions())


def test_vrt_orders_only_its_own_members(tmp_path):
    for name, pixels in {"a": OLD_IMAGE, "b": NEW_IMAGE}.items():
        write_raster(tmp_path / f"{name}.tif", np.tile(pixels, (2, 2, 1)))
        write_vrt(tmp_path / f"{name}.vrt", {f"{name}.tif": 0})
    with pytest.raises(InputError, match=CONFLICT):
        load_rgb_sources(tmp_path)
    write_vrt(tmp_path / "both.vrt", {"a.tif": 0, "b.tif": 0})
    assert load_rgb_sources(tmp_path / "both.vrt")[0].path.endswith("b.tif")


def test_buffered_tiles_are_accepted(tmp_path):
    write_tiled_image(tmp_path / "{top}_{left}.tif", NEW_IMAGE, 48, buffer_px=14)
    assert len(load_rgb_sources(tmp_path)) == 9


def test_lossy_copy_is_accepted(tmp_path):
    write_raster(tmp_path / "a.tif", NEW_IMAGE)
    write_raster(tmp_path / "b.tif", NEW_IMAGE, compress="jpeg")
    assert len(load_rgb_sources(tmp_path)) == 2


def test_complementary_collars_are_accepted(tmp_path):
    west = OLD_IMAGE.copy()
    east = NEW_IMAGE.copy()
    west[:, 70:] = 0
    east[:, :60] = 0
    write_raster(tmp_path / "east.tif", east)
    write_raster(tmp_path / "west.tif", west)
    assert len(load_rgb_sources(tmp_path)) == 2

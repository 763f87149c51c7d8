"""Building and reading small multi-year atlases of synthetic imagery."""

from functools import partial

import geopandas
import pandas as pd

import solarscale
from tests.helpers.synthetic import GRID, paint_panels, read_table, write_raster

IMAGE_SHAPE = (300, 500)
_PLOTS_PER_ROW = 6
_PLOT_HEIGHT_PX = 70
_PLOT_WIDTH_PX = 80


def make_panel(plot_index, rows=12, columns=20, down=0, east=0):
    """Return (top, left, bottom, right) of a panel on a grid of 6 x 4 plots.

    The panel of plot 3 crosses a block boundary. `down` and `east` are offsets in pixels.
    """
    plot_row, plot_column = divmod(plot_index, _PLOTS_PER_ROW)
    top = 20 + plot_row * _PLOT_HEIGHT_PX + down
    left = 8 + plot_column * _PLOT_WIDTH_PX + east
    return top, left, top + rows, left + columns


def scan_panels(
    run_scan, directory, year, panels, columns=slice(0, None), pixels=None, tags=None, **options
):
    """Write `columns` of an image of `panels`, or of `pixels`, to `<year>.tif`, and scan it."""
    if pixels is None:
        pixels = paint_panels(IMAGE_SHAPE, panels)
    path = write_raster(
        directory / f"{year}.tif", pixels[:, columns], left=columns.start, tags=tags
    )
    return run_scan(path, year=year, replace=True, **options)


def get_plot_indices(frame):
    """Return the plot that contains the top left corner of each row's geometry."""
    x, y = GRID.crs_to_pixels("OGC:CRS84", frame.geometry.bounds[["minx", "maxy"]]).T
    return (y // _PLOT_HEIGHT_PX * _PLOTS_PER_ROW + (x + 4) // _PLOT_WIDTH_PX).astype(int)


def read_changes(atlas, year):
    """Read a year's `changes` table, indexed by plot."""
    frame = geopandas.read_parquet(atlas / "changes" / f"year={year}")
    assert frame["site_id"].is_unique
    return frame.set_index(get_plot_indices(frame)).sort_index()


def read_statuses(atlas, year):
    """Return the change status of each plot in `year`."""
    return read_changes(atlas, year)["status"].to_dict()


def read_site_ids(atlas):
    """Return the site ID of each (year, plot index)."""
    installations = read_table(atlas)
    links = pd.read_parquet(atlas / "site_links")
    linked = installations.drop(columns="year").merge(links, on="id")
    assert len(linked) == len(installations)
    keys = zip(linked["year"], get_plot_indices(linked), strict=True)
    return dict(zip(keys, linked["site_id"], strict=True))


def snapshot_files(atlas):
    """Return a value that changes whenever a file other than a lock is written or deleted."""
    files = (path for path in atlas.rglob("*") if path.is_file() and "locks" not in path.parts)
    return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in files}


def bind_scan(model_path, atlas):
    """Return an equivalent of the `run_scan` fixture for fixtures of a wider scope."""
    return partial(solarscale.scan, out=atlas, model=model_path, block_px=256, ray="off")

"""Choosing the pixel size of a scan from its imagery, its options and its atlas."""

import numpy as np
import pytest
import shapely

from solarscale.atlas.manifest import Manifest, RunSettings, YearRecord
from solarscale.atlas.records import YearSources
from solarscale.core.errors import InputError
from solarscale.geo.grid import Grid
from solarscale.inference.resolution import (
    check_segment_gsd,
    find_inherited_gsd,
    select_imagery_gsd,
)
from solarscale.models.spec import ModelSpec
from tests.helpers.imagery import load_rgb_sources
from tests.helpers.synthetic import GRID, paint_panels, write_raster

FIXED_SPEC = ModelSpec(gsd=0.3, mean=(0, 0, 0), std=(1, 1, 1))
RANGE_SPEC = FIXED_SPEC.model_copy(update={"min_gsd": 0.15})


def write_sources(directory, tiles):
    """Write a square file for each (gsd, side_m), 100 m apart, and return their sources."""
    for index, (gsd, side_m) in enumerate(tiles):
        grid = Grid(GRID.crs, gsd, (GRID.origin[0] + 100 * index, GRID.origin[1]))
        side_px = round(side_m / gsd)
        write_raster(directory / f"{index}.tif", paint_panels((side_px, side_px)), grid=grid)
    return load_rgb_sources(directory)


def build_record(gsd, model_id="a"):
    settings = RunSettings(gsd=gsd, screen=True, precision="auto", postprocess={})
    return YearRecord(
        state="published",
        run="run",
        model=model_id,
        sources=YearSources(),
        settings=settings,
        rasters={},
    )


@pytest.mark.parametrize(
    ("source_gsd", "expected_gsd"),
    [(0.05, 0.15), (0.15, 0.15), (0.2, 0.2), (0.25, 0.25), (0.28, 0.3), (1.2, 0.3)],
)
def test_imagery_gsd_is_clamped_to_model_range(tmp_path, source_gsd, expected_gsd):
    sources = write_sources(tmp_path, [(source_gsd, 12)])
    assert select_imagery_gsd(sources, RANGE_SPEC) == expected_gsd
    assert select_imagery_gsd(sources, FIXED_SPEC) == 0.3


def test_median_is_weighted_by_area(tmp_path):
    """The 0.1 m files are the majority, and have most of the pixels."""
    sources = write_sources(tmp_path, [(0.1, 20), (0.1, 20), (0.25, 40)])
    assert select_imagery_gsd(sources, RANGE_SPEC) == 0.25


@pytest.mark.parametrize(("left_px", "expected_gsd"), [(0, 0.15), (-500, 0.25)])
def test_median_counts_only_imagery_inside_area_if_any(tmp_path, left_px, expected_gsd):
    sources = write_sources(tmp_path, [(0.1, 20), (0.25, 40)])
    area = GRID.to_lonlat(np.array([shapely.box(left_px, 0, left_px + 50, 50)]))
    assert select_imagery_gsd(sources, RANGE_SPEC, area) == expected_gsd


@pytest.mark.parametrize(
    ("spec", "segment_gsd"),
    [(RANGE_SPEC, None), (RANGE_SPEC, 0.15), (RANGE_SPEC, 0.3), (FIXED_SPEC, 0.3)],
)
def test_segment_gsd_within_range_is_accepted(spec, segment_gsd):
    check_segment_gsd(segment_gsd, spec)


@pytest.mark.parametrize(
    ("spec", "segment_gsd", "message"),
    [
        (RANGE_SPEC, 0.1, r"range of 0\.15 to 0\.3 m"),
        (RANGE_SPEC, 0.6, r"range of 0\.15 to 0\.3 m"),
        (FIXED_SPEC, 0.2, r"only at 0\.3 m"),
        (RANGE_SPEC.model_copy(update={"gsd": 0.1}), 0.15, r"only at 0\.1 m"),
    ],
)
def test_segment_gsd_outside_range_is_rejected(spec, segment_gsd, message):
    with pytest.raises(InputError, match=message) as error_info:
        check_segment_gsd(segment_gsd, spec)
    assert error_info.value.parameter == "segment_gsd"


@pytest.mark.parametrize(
    ("model_id", "year", "expected_gsd"),
    [
        ("a", 2020, 0.15),
        ("a", 2021, 0.16),
        ("a", 2024, 0.2),
        ("a", 2018, 0.2),
        ("b", 2020, 0.3),
        ("c", 2020, 0.25),
        ("d", 2020, None),
    ],
)
def test_inherited_gsd_prefers_same_year_then_newest_year(model_id, year, expected_gsd):
    manifest = Manifest(
        years={2022: build_record(0.2), 2020: build_record(0.15), 2024: build_record(0.3, "b")},
        pending={2020: build_record(0.3), 2021: build_record(0.16), 2025: build_record(0.25, "c")},
    )
    assert find_inherited_gsd(manifest, model_id, year) == expected_gsd

"""Building catalogs, with and without a model's requirements."""

import json

import pytest
from affine import Affine

from solarscale.core.errors import InputError
from solarscale.imagery.catalog import build_catalog, load_sources
from solarscale.imagery.dates import parse_date_range
from solarscale.imagery.source import ImageryOptions
from tests.helpers.imagery import (
    RGB_REQUIREMENTS,
    capture_package_log,
    get_file_names,
    write_with_driver,
)
from tests.helpers.stac import build_item
from tests.helpers.synthetic import GRID, paint_panels, write_raster


@pytest.fixture
def chip_directory(tmp_path):
    """Two images without georeferencing, whose names hold their years."""
    for name in ("a_2020.png", "b_2024.png"):
        write_with_driver(tmp_path / name, paint_panels((8, 8)), "PNG")
    return tmp_path


def test_build_catalog_without_requirements_lists_unreferenced_images_by_path(chip_directory):
    catalog = build_catalog([chip_directory], ImageryOptions(date_pattern="_%Y"))
    assert get_file_names(catalog.sources) == ["a_2020.png", "b_2024.png"]
    assert not catalog.problems


def test_build_catalog_with_requirements_reports_unreferenced_images(chip_directory):
    catalog = build_catalog([chip_directory], ImageryOptions(), RGB_REQUIREMENTS)
    assert not catalog.sources
    assert get_file_names(catalog.problems) == ["a_2020.png", "b_2024.png"]


def test_build_catalog_without_requirements_applies_dates(chip_directory):
    catalog = build_catalog([chip_directory], ImageryOptions(date_pattern="_%Y", dates="2024"))
    assert get_file_names(catalog.sources) == ["b_2024.png"]


def test_build_catalog_without_requirements_applies_asset(chip_directory):
    item = build_item("a_2020.png", 0)
    item["assets"]["other"] = {"href": "b_2024.png"}
    (chip_directory / "item.json").write_text(json.dumps(item))
    catalog = build_catalog([chip_directory / "item.json"], ImageryOptions(asset="other"))
    assert get_file_names(catalog.sources) == ["b_2024.png"]


def test_build_catalog_applies_path_filter_before_reading_headers(chip_directory):
    (chip_directory / "corrupt.tif").write_text("?")
    catalog = build_catalog(
        [chip_directory], ImageryOptions(), path_filter=lambda path: path.endswith("a_2020.png")
    )
    assert get_file_names(catalog.sources) == ["a_2020.png"]
    assert not catalog.problems


def test_load_sources_skips_corrupt_files_only_with_accept_gaps(chip_directory):
    (chip_directory / "corrupt.tif").write_text("?")
    with pytest.raises(InputError, match=r"corrupt\.tif: not a readable raster"):
        load_sources([chip_directory], ImageryOptions())
    assert len(load_sources([chip_directory], ImageryOptions(accept_gaps=True))) == 2


def test_build_catalog_ranks_newest_first_and_later_years_last(tmp_path):
    dates = {"a": "2025-06-01", "b": None, "c": "2023-06-01", "d": "2024-06-01"}
    for index, (name, day) in enumerate(dates.items()):
        tags = {"ACQUISITION_DATE": day} if day else None
        write_raster(tmp_path / f"{name}.tif", paint_panels((8, 8)), left=8 * index, tags=tags)
    options = ImageryOptions(latest_year=2024, dates="2023/2025")
    catalog = build_catalog([tmp_path], options, RGB_REQUIREMENTS)
    assert get_file_names(catalog.sources) == ["d.tif", "c.tif", "b.tif", "a.tif"]


def test_build_catalog_omits_and_reports_later_imagery(tmp_path):
    for index, day in enumerate(("2024-12-31", "2025-01-01")):
        tags = {"ACQUISITION_DATE": day}
        write_raster(tmp_path / f"{index}.tif", paint_panels((8, 8)), left=8 * index, tags=tags)
    catalog = build_catalog([tmp_path], ImageryOptions(latest_year=2024), RGB_REQUIREMENTS)
    assert get_file_names(catalog.sources) == ["0.tif"]
    assert get_file_names(catalog.skipped) == ["1.tif"]
    with pytest.raises(InputError, match=r"after 2023.*dates='2023/2025'"):
        load_sources([tmp_path], ImageryOptions(latest_year=2023), RGB_REQUIREMENTS)


def test_date_pattern_must_match_one_year_in_a_name(tmp_path):
    write_raster(tmp_path / "m_10_h_20161016_20170104.tif", paint_panels((8, 8)))
    options = ImageryOptions(date_pattern="_%Y%m%d", dates="2016")
    with pytest.raises(InputError, match=r"_20161016 and _20170104.*date_pattern='_%Y%m%d_'"):
        load_sources([tmp_path], options, RGB_REQUIREMENTS)
    options = ImageryOptions(date_pattern="_%Y%m%d_", dates="2016")
    (source,) = load_sources([tmp_path], options, RGB_REQUIREMENTS)
    assert str(source.acquisition_date) == "2016-10-16"


@pytest.mark.parametrize("text", ["2023/2024-01-01-07", "2024-01-01-07", "2023/2024/2025"])
def test_dates_rejects_surplus_fields(text):
    with pytest.raises(ValueError, match="give a period"):
        parse_date_range(text)


def test_check_exclusions_rejects_only_patterns_that_match_no_file(chip_directory):
    (chip_directory / "notes.txt").touch()
    catalog = build_catalog([chip_directory], ImageryOptions(exclude=["a_*", "*.txt", "typo"]))
    catalog.check_exclusions(["a_*", "*.txt"])
    with pytest.raises(InputError, match="exclude='typo' matches no file"):
        catalog.check_exclusions(["typo"])


@pytest.mark.parametrize(("scale", "has_warning"), [(2, False), (3, True)])
def test_build_catalog_warns_about_coarse_imagery(tmp_path, caplog, scale, has_warning):
    transform = GRID.transform @ Affine.scale(scale)
    path = write_raster(tmp_path / "a.tif", paint_panels((8, 8)), transform=transform)
    with capture_package_log(caplog):
        load_sources([path], ImageryOptions(), RGB_REQUIREMENTS)
    assert ("times coarser" in caplog.text) == has_warning

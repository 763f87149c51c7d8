"""Tests of the options that select a dataset's images."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

from solarscale.core.errors import InputError
from solarscale.datasets.chips import Dataset
from solarscale.datasets.loading import list_images, open_chips, open_sources
from solarscale.datasets.polygons import check_label_extent
from tests.helpers.labels import CHIP_SPEC, write_chip, write_polygons
from tests.helpers.synthetic import build_panel_frame, paint_panels, write_raster


def get_file_names(files):
    return [Path(file.path).name for file in files]


@pytest.fixture
def dated_images(tmp_path):
    """The dataset options of three images with dates in their names."""
    for name in ("a_20220601", "b_20240601", "c_20240701"):
        write_raster(tmp_path / "images" / f"{name}.tif", paint_panels((32, 32)))
    return {"images": str(tmp_path / "images"), "date_pattern": "%Y%m%d"}


@pytest.mark.parametrize("select_files", [open_sources, list_images])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["a_20220601.tif", "b_20240601.tif", "c_20240701.tif"]),
        ({"dates": "2024"}, ["b_20240601.tif", "c_20240701.tif"]),
        ({"dates": "2024", "exclude": ["c*"]}, ["b_20240601.tif"]),
        ({"include": ["a*"]}, ["a_20220601.tif"]),
    ],
)
def test_selection_applies_dates_and_globs(dated_images, select_files, options, expected):
    assert get_file_names(select_files(Dataset(**dated_images, **options))) == expected


@pytest.mark.parametrize("select_files", [open_sources, list_images])
@pytest.mark.parametrize("options", [{"dates": "2020"}, {"include": ["z*"]}])
def test_selection_rejects_empty_result(dated_images, select_files, options):
    with pytest.raises(InputError, match="no image matches"):
        select_files(Dataset(**dated_images, **options))


def test_open_chips_applies_dates(dated_images):
    chips = open_chips(Dataset(**dated_images, dates="2022"), CHIP_SPEC)
    assert [chip.name for chip in chips] == ["a_20220601.tif"]


@pytest.mark.parametrize("select_files", [open_sources, list_images])
@pytest.mark.parametrize(
    ("asset", "expected"), [(None, "visual.tif"), ("analytic", "analytic.tif")]
)
def test_selection_applies_stac_asset(tmp_path, select_files, asset, expected):
    assets = {}
    for name in ("visual", "analytic"):
        write_raster(tmp_path / f"{name}.tif", paint_panels((32, 32)))
        assets[name] = {"href": f"{name}.tif", "type": "image/tiff"}
    item = {
        "type": "Feature",
        "id": "tile",
        "bbox": build_panel_frame([(0, 0, 32, 32)]).total_bounds.tolist(),
        "properties": {"datetime": "2024-06-01T10:00:00Z"},
        "assets": assets,
    }
    (tmp_path / "item.json").write_text(json.dumps(item))
    dataset = Dataset(images=str(tmp_path / "item.json"), asset=asset)
    assert get_file_names(select_files(dataset)) == [expected]


def test_open_sources_rejects_corrupt_image(dated_images):
    Path(dated_images["images"], "corrupt.tif").write_bytes(b"not a TIFF")
    with pytest.raises(InputError, match=r"corrupt\.tif"):
        open_sources(Dataset(**dated_images))


def test_accept_gaps_omits_corrupt_image(dated_images):
    Path(dated_images["images"], "corrupt.tif").write_bytes(b"not a TIFF")
    sources = open_sources(Dataset(**dated_images, accept_gaps=True))
    assert [source.skip_errors for source in sources] == [True] * 3


def test_polygon_labels_require_one_year_of_imagery(tmp_path):
    for year in ("2020", "2024"):
        write_raster(tmp_path / "images" / year / "a.tif", paint_panels((32, 32)))
    labels = write_polygons(tmp_path / "labels.gpkg", [(4, 4, 12, 12)])
    dataset = Dataset(images=str(tmp_path / "images"), labels=str(labels))
    with pytest.raises(InputError, match="2020"):
        open_chips(dataset, CHIP_SPEC)
    (chip,) = open_chips(dataset.model_copy(update={"include": ("2024/*",)}), CHIP_SPEC)
    assert [Path(source.path).parent.name for source in chip.sources] == ["2024"]


def test_polygon_labels_without_georeferencing_name_pixel_annotations(tmp_path):
    write_chip(tmp_path, "a", paint_panels((32, 32)))
    (tmp_path / "instances.json").write_text('{"annotations": []}')
    dataset = Dataset(images=str(tmp_path / "images"), labels=str(tmp_path / "instances.json"))
    with pytest.raises(InputError, match=r"instances\.json.*COCO"):
        open_chips(dataset, CHIP_SPEC)


@pytest.mark.parametrize(
    ("side_m", "label_count", "labeled_area", "is_rejected"),
    [
        (200, 5, None, False),
        (900, 2, None, False),
        (900, 5, None, True),
        (3000, 2, None, True),
        (3000, 5, "area.gpkg", False),
    ],
)
def test_check_label_extent(side_m, label_count, labeled_area, is_rejected):
    boxes = [(20 * index, 0, 20 * index + 10, 10) for index in range(label_count)]
    polygons = build_panel_frame(boxes).geometry.to_numpy()
    footprints = build_panel_frame([(0, 0, side_m / 0.3, side_m / 0.3)]).geometry.to_numpy()
    dataset = Dataset(images="images", labels="a.gpkg", labelled_area=labeled_area)
    with pytest.raises(InputError, match="labelled_area") if is_rejected else nullcontext():
        check_label_extent(polygons, footprints, dataset)

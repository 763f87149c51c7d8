"""Scans sample their imagery, so that dark years are rejected and unlike years are not compared."""

import cv2
import numpy as np
import pytest

import solarscale
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from tests.helpers.synthetic import write_raster

SIDE_PX = 320


def paint_scene():
    """Return float pixels whose colors vary between cells, with texture at all scales."""
    generator = np.random.default_rng(0)

    def generate_noise(size, band_count=1):
        values = generator.uniform(-1, 1, (size, size, band_count))
        return np.atleast_3d(cv2.resize(values, (SIDE_PX, SIDE_PX)))

    gray = 110 + 45 * generate_noise(8) + 15 * generate_noise(40) + 15 * generate_noise(SIDE_PX)
    return gray + 15 * generate_noise(8, band_count=3)


SCENE = paint_scene()


def write_year(directory, year, pixels, **options):
    pixels = np.clip(pixels, 0, 255).round().astype(np.uint8)
    return write_raster(directory / str(year) / "a.tif", pixels, **options)


def list_differences(atlas):
    years = Atlas.open(atlas).manifest.years
    return years[2023].list_differences(years[2024])


@pytest.mark.parametrize(
    ("pixels", "expected_difference"),
    [
        (SCENE * 0.55, "brightness"),
        (SCENE[:160] * 0.55, "brightness"),
        (SCENE * 0.4 + 80, "contrast or gamma (higher and lower)"),
        ((SCENE / 255) ** 2.2 * 600, "contrast or gamma (lower and higher)"),
        (SCENE.mean(axis=2, keepdims=True).repeat(3, axis=2), "bands (color and gray)"),
        (np.dstack([SCENE[..., 1] + 40, SCENE[..., :2]]), "bands (color and color infrared)"),
        (SCENE[..., ::-1], "band order"),
        (cv2.GaussianBlur(SCENE, None, 2), "sharpness (sharp and blurred"),
        (SCENE * 1.3, None),
        (SCENE * (1.25, 1, 0.8), None),
        (SCENE * (1.1, 1, 0.9) + 10, None),
        ((SCENE + np.roll(SCENE, (1, 1), (0, 1))) / 2, None),
        (np.rot90(SCENE), None),
    ],
)
def test_years_are_compared_on_common_cells(run_scan, tmp_path, pixels, expected_difference):
    run_scan(write_year(tmp_path, 2023, SCENE), year=2023)
    run_scan(write_year(tmp_path, 2024, pixels))

    differences = list_differences(tmp_path / "atlas")

    assert len(differences) == bool(expected_difference)
    assert all(difference.startswith(expected_difference) for difference in differences)


def test_darker_area_elsewhere_is_comparable(run_scan, tmp_path):
    run_scan(write_year(tmp_path, 2023, SCENE), year=2023)
    run_scan(write_year(tmp_path, 2024, SCENE * 0.4, left=SIDE_PX))

    assert list_differences(tmp_path / "atlas") == []


def test_change_rejects_dark_year_without_rescan_command(run_scan, tmp_path):
    run_scan(write_year(tmp_path, 2023, SCENE), year=2023)
    run_scan(write_year(tmp_path, 2024, SCENE * 0.5))

    with pytest.raises(InputError, match=r"differ in brightness .* from similar imagery"):
        solarscale.change(tmp_path / "atlas")


def test_imagery_sample_is_independent_of_block_size(run_scan, tmp_path):
    image_path = write_year(tmp_path, 2024, np.tile(SCENE, (2, 2, 1)), top=16, left=-48)
    samples = set()
    for block_px in (256, 1024):
        run_scan(image_path, out=tmp_path / str(block_px), block_px=block_px)
        samples.add(Atlas.open(tmp_path / str(block_px)).get_year(2024).totals.imagery_sample)

    assert len(samples) == 1
    assert "" not in samples


def test_scan_rejects_dark_8_bit_imagery_unless_white_level_is_set(run_scan, tmp_path):
    image_path = write_year(tmp_path, 2024, SCENE / 8)

    with pytest.raises(InputError, match=r"too dark.*white_level"):
        run_scan(image_path)

    assert not Atlas.open(tmp_path / "atlas").manifest.years
    assert run_scan(image_path, white_level=31).pixels == SIDE_PX**2


def test_real_surveys_of_one_location_are_comparable(run_scan, shared_directory, tmp_path):
    """Of the set's pairs, this one differs most in brightness."""
    for year, acquisition_year in ((2023, 2016), (2024, 2020)):
        name = f"naip-3years/{acquisition_year}/palm_springs_{acquisition_year}_24.tif"
        run_scan(shared_directory / "data" / name, year=year, block_px=1024)

    assert list_differences(tmp_path / "atlas") == []

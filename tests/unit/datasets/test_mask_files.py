"""Tests of the alignment of labels with images, and of nodata in masks."""

import numpy as np
import pytest
from affine import Affine
from PIL import Image, ImageOps

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.errors import InputError
from solarscale.datasets.boxes import read_boxes
from solarscale.datasets.chips import Dataset
from solarscale.datasets.loading import open_sources
from solarscale.geo.crs import reproject_points
from solarscale.geo.window import Window
from tests.helpers.labels import draw_mask, load_samples
from tests.helpers.synthetic import GRID, paint_panels, write_raster

SHAPE = (40, 60)
PANEL = (4, 12, 16, 30)
PIXELS = paint_panels(SHAPE, [PANEL])
MASK = draw_mask(SHAPE, [PANEL], 1)


def load_labels(directory, mask, mask_values=None, **profile):
    image_path = write_raster(directory / "image.tif", PIXELS)
    mask_path = write_raster(directory / "mask.tif", mask[..., None], **profile)
    return load_samples(image_path, mask_path, mask_values=mask_values)[0].labels


def save_oriented(path, array, orientation):
    """Save stored pixels with an EXIF orientation, and return the pixels that a viewer shows."""
    image = Image.fromarray(array)
    exif = image.getexif()
    exif[274] = orientation
    image.save(path, exif=exif)
    return np.asarray(ImageOps.exif_transpose(image))


@pytest.mark.parametrize(
    ("mask", "to_image_pixels"),
    [
        (MASK[::-1], Affine(1, 0, 0, 0, -1, 40)),
        (MASK.T, Affine(0, 1, 0, 1, 0, 0)),
        (np.pad(MASK, 7), Affine.translation(-7, -7)),
        (MASK[::2, ::2], Affine.scale(2)),
        (MASK, Affine.translation(0.5, 0.5)),
    ],
    ids=["south-up", "rotated", "larger", "coarser", "half-pixel"],
)
def test_mask_is_aligned_by_geotransform(tmp_path, mask, to_image_pixels):
    labels = load_labels(tmp_path, mask, transform=GRID.transform @ to_image_pixels)
    assert np.array_equal(labels, MASK)


def test_mask_in_another_crs_is_reprojected(tmp_path):
    x, y = reproject_points(GRID.origin, GRID.crs, "EPSG:4647")
    transform = Affine(GRID.gsd, 0, x, 0, -GRID.gsd, y)
    assert np.array_equal(load_labels(tmp_path, MASK, crs="EPSG:4647", transform=transform), MASK)


def test_pixels_beyond_shifted_mask_are_ignored(tmp_path):
    labels = load_labels(tmp_path, np.roll(MASK, -10, axis=1), left=10)
    assert (labels[:, :10] == IGNORE_LABEL).all()
    assert np.array_equal(labels[:, 10:], MASK[:, 10:])


def test_mask_elsewhere_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"mask\.tif does not overlap"):
        load_labels(tmp_path, MASK, left=100)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_mask_is_aligned_by_exif_orientation(tmp_path, name, orientation):
    save_oriented(tmp_path / name, PIXELS, orientation)
    displayed_mask = save_oriented(tmp_path / "tagged.png", MASK, orientation)
    Image.fromarray(displayed_mask).save(tmp_path / "displayed.png")
    for mask_name in ("tagged.png", "displayed.png"):
        (sample,) = load_samples(tmp_path / name, tmp_path / mask_name, gsd=0.3)
        assert np.array_equal(sample.labels, MASK)


def test_mask_of_another_displayed_size_is_rejected(tmp_path):
    save_oriented(tmp_path / "a.jpg", PIXELS, 6)
    Image.fromarray(MASK).save(tmp_path / "mask.png")
    with pytest.raises(InputError, match="is 40 x 60 with EXIF orientation"):
        load_samples(tmp_path / "a.jpg", tmp_path / "mask.png", gsd=0.3)


def test_boxes_are_in_displayed_pixels(tmp_path):
    save_oriented(tmp_path / "a.jpg", PIXELS, 6)
    (tmp_path / "boxes.csv").write_text("stem,x_min,y_min,x_max,y_max\na,24,12,36,30\n")
    sources = open_sources(Dataset(images=str(tmp_path / "a.jpg")))
    assert read_boxes(str(tmp_path / "boxes.csv"), sources) == {sources[0].path: [Window(*PANEL)]}


@pytest.mark.parametrize(
    ("values", "dtype", "nodata", "mask_values", "expected"),
    [
        ([0, 255], "uint8", 255, None, [0, IGNORE_LABEL]),
        ([0, 255], "uint8", 255, {255: "panel"}, [0, 1]),
        ([1, 255], "uint8", 255, None, [1, 0]),
        ([0, 255], "uint8", 0, None, [0, 1]),
        ([0, 1, -9999], "int16", -9999, None, [0, 1, IGNORE_LABEL]),
        ([1, np.nan], "float32", np.nan, None, [1, 0]),
        ([0, 1, np.nan], "float32", None, None, [0, 1, IGNORE_LABEL]),
        ([0, 1, np.nan], "float32", None, {1: "panel", "nan": "background"}, [0, 1, 0]),
    ],
)
def test_nodata_in_mask(tmp_path, values, dtype, nodata, mask_values, expected):
    mask = np.resize(np.array(values, dtype), SHAPE)
    labels = load_labels(tmp_path, mask, mask_values, nodata=nodata)
    assert np.array_equal(labels, np.resize(expected, SHAPE))


def test_masks_without_background_are_rejected(tmp_path):
    with pytest.raises(InputError, match="no mask has background"):
        load_labels(tmp_path, np.resize(np.uint8([1, 255]), SHAPE))

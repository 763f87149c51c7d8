"""Tests of raster masks and file chips."""

import numpy as np
import pytest
from affine import Affine
from PIL import Image

from solarscale.core.constants import IGNORE_LABEL, RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.datasets.mask_files import MaskFile
from solarscale.datasets.masks import FileChip
from solarscale.geo.window import Window
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.source import Source
from tests.helpers.labels import CHIP_SPEC, load_samples, write_chip
from tests.helpers.synthetic import paint_panels, write_raster

PANELS = [(10, 20, 30, 50), (60, 70, 90, 80)]


def write_dataset(directory, masks, mask_suffix=""):
    """Write one image per mask, and return the image directory and the mask directory."""
    for index, mask in enumerate(masks):
        pixels = paint_panels(np.shape(mask))
        write_chip(directory, index, pixels, np.array(mask, np.uint8), mask_suffix)
    return directory / "images", directory / "masks"


def encode_inverted_palette(mask):
    image = Image.fromarray((~mask).astype(np.uint8), "P")
    image.putpalette([255, 255, 255, 0, 0, 0])
    return image


@pytest.mark.parametrize(
    ("mask_rows", "options", "expected"),
    [
        ([[0, 255], [0, 0]], {}, [[0, 1], [0, 0]]),
        ([[0, 1], [1, 1]], {}, [[0, 1], [1, 1]]),
        ([[1, 255], [0, 255]], {}, [[1, IGNORE_LABEL], [0, IGNORE_LABEL]]),
        (
            [[0, 7], [9, 0]],
            {"mask_values": {7: "panel", 9: "ignore"}},
            [[0, 1], [IGNORE_LABEL, 0]],
        ),
    ],
)
def test_label_mapping_is_inferred_from_all_masks(tmp_path, mask_rows, options, expected):
    directories = write_dataset(tmp_path, [[row] for row in mask_rows], mask_suffix="_mask")
    samples = load_samples(*directories, gsd=0.3, **options)
    assert [sample.labels[0].tolist() for sample in samples] == expected


def test_label_mapping_distinguishes_colors(tmp_path):
    images, masks = write_dataset(tmp_path, [[[0, 0, 0]]])
    Image.fromarray(np.uint8([[(255, 0, 0), (0, 255, 0), (0, 0, 0)]])).save(masks / "0.png")
    spec = CHIP_SPEC._replace(classes=("background", "panel", "heater"))
    with pytest.raises(InputError, match="color #00ff00"):
        load_samples(images, masks, spec, gsd=0.3)
    mask_values = {"#FF0000": "panel", "#00ff00": "heater"}
    samples = load_samples(images, masks, spec, gsd=0.3, mask_values=mask_values)
    assert samples[0].labels.tolist() == [[1, 2, 0]]


def test_label_mapping_rejects_mixed_encodings(tmp_path):
    directories = write_dataset(tmp_path, [[[0, 1]], [[0, 255]]])
    with pytest.raises(InputError, match=r"0\.png marks panels with 1, and .*1\.png with 255"):
        load_samples(*directories, gsd=0.3)


def test_label_mapping_rejects_unknown_value(tmp_path):
    directories = write_dataset(tmp_path, [[[0, 255]], [[0, 128]], [[0, 0]]])
    with pytest.raises(InputError, match=r"1\.png contains the value 128"):
        load_samples(*directories, gsd=0.3)


@pytest.mark.parametrize(
    ("name", "encode_mask"),
    [
        ("a.png", encode_inverted_palette),
        ("a.png", lambda mask: Image.fromarray(mask)),
        ("a.png", lambda mask: Image.fromarray(mask[..., None] * np.uint8([128, 0, 0]))),
        ("a.png", lambda mask: Image.fromarray(mask[..., None] * np.uint8([0, 0, 0, 255]))),
        ("a.png", lambda mask: Image.fromarray(255 - ~mask[..., None] * np.uint8([0, 0, 0, 255]))),
        ("a.jpg", lambda mask: Image.fromarray(mask * np.uint8(255))),
    ],
    ids=["inverted-palette", "one-bit", "color", "alpha-only", "transparent-white", "jpeg"],
)
def test_read_mask_values_decodes_image_editor_formats(tmp_path, name, encode_mask):
    pixels = paint_panels((100, 120), PANELS)
    image_path = write_raster(tmp_path / "a.tif", pixels)
    mask = pixels[..., 2] > 200
    encode_mask(mask).save(tmp_path / name)
    assert np.array_equal(load_samples(image_path, tmp_path / name)[0].labels, mask)


def test_build_file_chips_requires_gsd_without_georeferencing(tmp_path):
    directories = write_dataset(tmp_path, [[[0, 255]], [[0, 128]], [[0, 0]]])
    with pytest.raises(InputError, match="not georeferenced") as error_info:
        load_samples(*directories)
    assert error_info.value.parameter == "gsd"


def test_build_file_chips_rejects_image_without_mask(tmp_path):
    images, masks = write_dataset(tmp_path, [[[0, 255]], [[0, 128]], [[0, 0]]])
    (masks / "1.png").unlink()
    with pytest.raises(InputError, match=r"1\.png has no masks"):
        load_samples(images, masks, gsd=0.3)


def test_file_chip_is_resampled_to_model_resolution(tmp_path):
    mask = np.zeros((90, 90))
    mask[30:60, 0:45] = 255
    (sample,) = load_samples(*write_dataset(tmp_path, [mask]), gsd=0.1)
    assert sample.pixels.shape == (30, 30, 3)
    assert sample.labels.sum() == 10 * 15


def test_file_chip_identity_is_stable():
    transform = Affine(0.3, 0, 614400, 0, -0.3, 5376000)
    chip = FileChip(
        source=Source("/data/a.tif", "v1", "tiff", 120, 100, "EPSG:32632", transform, RGB_BANDS),
        window=Window(0, 10, 100, 120),
        bands=RGB_BANDS,
        scale=0.5,
        mask=MaskFile(RasterFile("/data/a.png", "v2")),
        label_mapping=((0, 0), (255, 1)),
        area="run0",
        has_panels=True,
    )
    assert compute_fingerprint(chip.identity) == "311be833d5743c3f"

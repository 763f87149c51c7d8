"""Box files, and the chips of weakly labeled datasets."""

import numpy as np
import pytest
from PIL import Image

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.datasets.boxes import read_boxes
from solarscale.datasets.chips import ChipSpec
from solarscale.datasets.loading import open_sources
from solarscale.datasets.polygons import MosaicChip
from solarscale.datasets.weak_labels import open_weak_chips
from solarscale.geo.window import Window
from solarscale.training.config import TrainingDataset
from tests.helpers.synthetic import paint_panels, write_raster

HEADER = "stem,x_min,y_min,x_max,y_max\n"
CHIP_SPEC = ChipSpec(0.3, RGB_BANDS, ("background", "panel"))


def write_dataset(directory, box_text=None, names=("a.png", "b.png"), shape=(60, 80), gsd=0.3):
    for name in names:
        Image.fromarray(paint_panels(shape)).save(directory / name)
    labels = None
    if box_text is not None:
        labels = str(directory / "boxes.csv")
        (directory / "boxes.csv").write_text(box_text)
    return TrainingDataset(images=str(directory), labels=labels, gsd=gsd)


def read_dataset_boxes(dataset):
    return read_boxes(dataset.labels, open_sources(dataset))


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,10,20,30.5,40\n",
        HEADER + "A.PNG,10,20,30.5,40\n",
        "\ufeffExport\r\nY Max;X Max;Y Min;X Min;Stem\r\n40;30,5;20;10;a\r\n;;;;\r\n",
    ],
)
def test_read_boxes_returns_windows_by_path(tmp_path, text):
    boxes = read_dataset_boxes(write_dataset(tmp_path, text))
    assert boxes == {str(tmp_path / "a.png"): [Window(20, 10, 40, 31)]}


def test_read_boxes_matches_decomposed_file_name(tmp_path):
    dataset = write_dataset(tmp_path, HEADER + "z\u00fcrich,1,1,9,9\n", ["zu\u0308rich.png"])
    assert len(read_dataset_boxes(dataset)) == 1


def test_read_boxes_clips_to_image(tmp_path):
    boxes = read_dataset_boxes(write_dataset(tmp_path, HEADER + "a,-5,50,1e999,70\n"))
    assert list(boxes.values()) == [[Window(50, 0, 60, 80)]]


def test_read_boxes_warns_about_unknown_stem(tmp_path, caplog):
    dataset = write_dataset(tmp_path, HEADER + "a,1,1,9,9\n7,1,1,9,9\n", ("a.png", "007.png"))
    assert len(read_dataset_boxes(dataset)) == 1
    assert "'7' in " in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,0.1,0.1,0.5,0.5", "line 2 is not a box within the 80 x 60 px"),
        ("a,30,30,10,10", "line 2 is not a box"),
        ("a,90,10,100,20", "line 2 is not a box"),
        ("a,10,10,,20", "line 2 has no x_max"),
        ("a,10,10,wide,20", "x_max is 'wide'"),
        ("b,10,10,20,20", "line 2 matches both"),
        ("c,10,10,20,20", "no stem names an image"),
    ],
)
def test_read_boxes_rejects_invalid_row(tmp_path, row, message):
    dataset = write_dataset(tmp_path, HEADER + row, ("a.png", "b.png", "b.jpg"))
    with pytest.raises(InputError, match=message):
        read_dataset_boxes(dataset)


def test_boxes_are_scaled_to_loaded_chip(tmp_path):
    dataset = write_dataset(tmp_path, HEADER + "a,10,20,30,40\n", gsd=0.15)
    masks = [
        chip.compute_unknown_mask(chip.chip.load().labels)
        for chip in open_weak_chips(dataset, CHIP_SPEC, has_panels=False)
    ]
    expected = np.zeros((2, 30, 40), bool)
    expected[0, 10:20, 5:15] = True
    assert np.array_equal(masks, expected)


def test_box_is_split_between_chips_of_large_image(tmp_path):
    dataset = write_dataset(tmp_path, HEADER + "a,500,10,520,30\n", ["a.png"], (40, 1100))
    chips = open_weak_chips(dataset, CHIP_SPEC, has_panels=False)
    expected = [(Window(10, 500, 30, 512),), (Window(10, 0, 30, 8),), ()]
    assert [chip.boxes for chip in chips] == expected


def test_identity_changes_with_boxes(tmp_path):
    dataset = write_dataset(tmp_path, HEADER + "a,10,20,30,40\n")
    before, _ = open_weak_chips(dataset, CHIP_SPEC, has_panels=False)
    (tmp_path / "boxes.csv").write_text(HEADER + "a,10,20,30,41\n")
    after, _ = open_weak_chips(dataset, CHIP_SPEC, has_panels=False)
    assert before.identity != after.identity


@pytest.mark.parametrize(("width", "expected"), [(80, {True}), (1100, {False})])
def test_presence_label_applies_only_to_whole_image(tmp_path, width, expected):
    chips = open_weak_chips(write_dataset(tmp_path, shape=(40, width)), CHIP_SPEC, has_panels=True)
    assert {chip.has_presence_label for chip in chips} == expected


def test_unlabeled_georeferenced_imagery_gives_mosaic_chips(tmp_path):
    path = write_raster(tmp_path / "a.tif", paint_panels((64, 64)))
    (chip,) = open_weak_chips(TrainingDataset(images=str(path)), CHIP_SPEC, has_panels=False)
    assert isinstance(chip.chip, MosaicChip)
    assert chip.compute_unknown_mask(chip.chip.load().labels).sum() == 64 * 64

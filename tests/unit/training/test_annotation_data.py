"""Tests of COCO and YOLO labels as training data."""

import pytest

import solarscale
from solarscale import InputError
from solarscale.geo.window import Window
from solarscale.training.config import TrainingConfig
from solarscale.training.data import open_training_data
from tests.helpers.labels import CHIP_SPEC, write_chip
from tests.helpers.synthetic import paint_panels

POLYGON_ROW = "1 0.25 0.25 0.5 0.25 0.5 0.5 0.25 0.5"
BOX_ROW = "1 0.375 0.375 0.25 0.25"


def write_yolo_dataset(directory, row):
    write_chip(directory, "a", paint_panels((64, 64), [(16, 16, 32, 32)]))
    (directory / "labels").mkdir()
    (directory / "labels/a.txt").write_text(row)
    (directory / "classes.txt").write_text("pool\nPV\n")
    paths = {name: str(directory / name) for name in ("images", "labels")}
    return {**paths, "gsd": 0.3, "categories": ["PV"]}


def test_boxes_go_to_teacher_and_polygons_train_directly(tmp_path):
    config = TrainingConfig(
        data=[
            write_yolo_dataset(tmp_path / "boxes", BOX_ROW),
            write_yolo_dataset(tmp_path / "polygons", POLYGON_ROW),
        ],
        validation=[write_yolo_dataset(tmp_path / "validation", POLYGON_ROW)],
    )
    data = open_training_data(config, CHIP_SPEC)
    assert [chip.load().labels.sum() for chip in data.training.chips] == [256]
    assert [entry.chip.boxes for entry in data.weak_chips] == [(Window(16, 16, 32, 32),)]


def test_train_needs_outlines_besides_box_annotations(tmp_path):
    with pytest.raises(InputError, match="no labeled training data with masks or polygons"):
        solarscale.train(**write_yolo_dataset(tmp_path, BOX_ROW), out=tmp_path / "model")

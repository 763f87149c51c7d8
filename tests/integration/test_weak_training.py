"""`train` on boxes, presence labels and unlabeled imagery."""

import logging

import pytest
import torch
from PIL import Image

import solarscale
from solarscale.core.config import merge_config
from solarscale.core.errors import InputError
from solarscale.models.artifact import load_model
from solarscale.models.networks.container import Networks
from solarscale.training.config import TrainingConfig
from solarscale.training.job import prepare_job
from tests.helpers.models import TINY_TEACHER, build_tiny_config, write_labeled_image
from tests.helpers.synthetic import paint_panels, write_raster


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory):
    """Contains `boxes.csv`, and one image with one panel in each of four directories."""
    directory = tmp_path_factory.mktemp("weak")
    pixels = paint_panels((64, 64), [(16, 16, 40, 48)])
    for name in ("background", "boxes", "positives"):
        (directory / name).mkdir()
        Image.fromarray(pixels).save(directory / name / "a.png")
    write_raster(directory / "unlabeled" / "a.tif", pixels, top=4096)
    (directory / "boxes.csv").write_text("stem,x_min,y_min,x_max,y_max\na,14,14,50,42\n")
    return directory


def test_train_on_weak_labels_resumes_without_teacher(data_directory, tmp_path, caplog):
    def interrupt_student(event):
        if event.task == "Training the screen":
            raise KeyboardInterrupt

    dataset = write_labeled_image(tmp_path)
    overrides = {
        "data": [
            {"images": "background", "supervision": "background"},
            {"images": "boxes", "labels": "boxes.csv"},
        ],
        "teacher": TINY_TEACHER,
        "ensemble_training": {"consistency_weight": 1},
    }
    config = merge_config(build_tiny_config(epochs=1, steps=40), overrides)
    options = {
        "out": tmp_path / "model",
        "positives": [data_directory / "positives"],
        "unlabelled": [data_directory / "unlabeled"],
        "gsd": 0.3,
        "config": config,
        "data_root": data_directory,
    }
    with pytest.raises(KeyboardInterrupt):
        solarscale.train(*dataset, **options, progress=interrupt_student)
    events = []
    with caplog.at_level(logging.INFO, "solarscale"):
        result = solarscale.train(*dataset, **options, progress=events.append)

    assert {"Fitting the teacher", "Labeling imagery"}.isdisjoint(event.task for event in events)
    assert sum(event.task == "Training the ensemble" for event in events) == 40
    assert "Labeled 4 of 4 weak chips, and found panels in 3" in caplog.text
    assert result.validation["recall"] > 0.9
    assert len(load_model(tmp_path / "model").spec.training["recipe"]["data"]) == 5
    assert not any((tmp_path / "model.checkpoints").rglob("*.zip"))


def test_initial_share_refers_to_weights_before_warmup(data_directory, tmp_path):
    dataset = write_labeled_image(tmp_path)
    config = build_tiny_config(epochs=1, steps=2) | {"calibrate": False, "teacher": TINY_TEACHER}
    data = [{"images": str(dataset[0]), "labels": str(dataset[1])}]
    parent = prepare_job(TrainingConfig.model_validate(config | {"data": data})).initial_model
    parent.save(tmp_path / "parent")
    solarscale.train(
        *dataset,
        out=tmp_path / "model",
        start_from=tmp_path / "parent",
        unlabelled=[data_directory / "unlabeled"],
        config=merge_config(config, {"ensemble_training": {"initial_share": 1}}),
    )
    expected = Networks.from_model(parent).ensemble
    actual = Networks.from_model(load_model(tmp_path / "model")).ensemble
    assert all(map(torch.equal, actual.parameters(), expected.parameters(), strict=True))


def test_train_needs_outlines_besides_boxes(data_directory, tmp_path):
    with pytest.raises(InputError, match="no labeled training data with masks or polygons"):
        solarscale.train(data_directory / "boxes", data_directory / "boxes.csv", out=tmp_path)


def test_box_file_is_rejected_for_scoring(data_directory, stub_model_path, tmp_path):
    images = str(data_directory / "boxes")
    labels = str(data_directory / "boxes.csv")
    message = r"boxes\.csv is a CSV file of boxes, which only the training data"
    with pytest.raises(InputError, match=message):
        solarscale.evaluate(labels, model=stub_model_path, images=images, gsd=0.3)
    with pytest.raises(InputError, match=message):
        solarscale.train(out=tmp_path / "model", val_images=images, val_labels=labels)
    config_path = tmp_path / "sweep.yaml"
    config_path.write_text(f"resolutions: [0.3]\ntest: [{{images: {images}, labels: {labels}}}]")
    with pytest.raises(InputError, match=message):
        solarscale.sweep(config_path, out=tmp_path / "sweep")

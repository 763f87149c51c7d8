"""`train`, from labels to a model that scans."""

import csv
import json

import numpy as np
import pytest
import torch
from PIL import Image

import solarscale
from solarscale.core.config import merge_config
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.models.artifact import load_model
from solarscale.models.networks.container import Networks
from tests.helpers.models import (
    build_stub_model,
    build_tiny_config,
    generate_panel_boxes,
    write_labeled_image,
)
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """The paths of a GeoTIFF and of its labels."""
    return write_labeled_image(tmp_path_factory.mktemp("dataset"))


@pytest.fixture(scope="module")
def model_path(dataset, tmp_path_factory):
    """A tiny model with int8 networks, trained on `dataset`."""
    path = tmp_path_factory.mktemp("trained") / "model"
    solarscale.train(*dataset, out=path, config=build_tiny_config(steps=60) | {"int8": True})
    return path


@pytest.fixture
def png_dataset(tmp_path):
    """The directories of non-georeferenced images and of their masks."""
    image_directory = tmp_path / "images"
    mask_directory = tmp_path / "masks"
    image_directory.mkdir()
    mask_directory.mkdir()
    pixels = paint_panels((96, 96), [(30, 30, 60, 60)])
    for index in range(4):
        Image.fromarray(pixels).save(image_directory / f"{index}.png")
        Image.fromarray(pixels[..., 2] > 200).save(mask_directory / f"{index}.png")
    return image_directory, mask_directory


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "int8"])
def test_trained_model_detects_panels_in_new_image(model_path, run_scan, tmp_path, precision):
    panels = generate_panel_boxes(256, seed=5)
    image_path = write_raster(tmp_path / "a.tif", paint_panels((256, 256), panels, seed=5))
    result = run_scan(image_path, model=model_path, precision=precision)
    expected_area_m2 = build_panel_frame(panels).to_crs(3035).area.sum()
    assert result.installations == len(panels)
    assert result.area_m2 == pytest.approx(expected_area_m2, rel=0.05)


def test_train_writes_learning_curves(model_path):
    with open(model_path / "curves.csv") as file:
        rows = list(csv.DictReader(file))
    losses = [
        float(row["loss"])
        for row in rows
        if row["output"] == "ensemble" and row["split"] == "training"
    ]
    assert {row["output"] for row in rows} == {"cnn", "unet", "ensemble", "screen"}
    assert losses[1] < losses[0]
    assert (model_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_train_records_provenance_without_full_paths(model_path, dataset):
    image_path, _ = dataset
    text = (model_path / "model.json").read_text()
    assert image_path.name in text
    assert str(image_path) not in text
    assert json.loads(text)["format_version"] == 2


def test_train_resumes_to_identical_weights(dataset, tmp_path):
    def interrupt_second_epoch(event):
        if event.task == "Training the ensemble" and event.done == 5:
            raise KeyboardInterrupt

    config = build_tiny_config(epochs=2, steps=3)
    reference_path = tmp_path / "reference"
    resumed_path = tmp_path / "resumed"
    solarscale.train(*dataset, out=reference_path, config=config)
    with pytest.raises(KeyboardInterrupt):
        solarscale.train(*dataset, out=resumed_path, config=config, progress=interrupt_second_epoch)
    events = []
    solarscale.train(*dataset, out=resumed_path, config=config, progress=events.append)
    assert [event.done for event in events if event.task.startswith("Training")] == [4, 5, 6]
    assert load_model(resumed_path).weights == load_model(reference_path).weights


def test_train_resumes_at_calibration(dataset, tmp_path):
    def interrupt_calibration(event):
        if not event.task.startswith("Training"):
            raise KeyboardInterrupt

    options = {"out": tmp_path / "model", "config": build_tiny_config(epochs=1, steps=2)}
    with pytest.raises(KeyboardInterrupt):
        solarscale.train(*dataset, **options, progress=interrupt_calibration)
    events = []
    solarscale.train(*dataset, **options, progress=events.append)
    assert not any(event.task.startswith("Training") for event in events)
    assert (tmp_path / "model" / "model.json").exists()


def test_fine_tuning_keeps_networks_at_new_gsd(model_path, dataset, tmp_path):
    stage = {"epochs": 1, "steps_per_epoch": 1}
    config = {"ensemble_training": stage, "screen_training": stage, "int8": False}
    result = solarscale.train(
        *dataset, out=tmp_path / "model", start_from=model_path, gsd=0.2, config=config
    )
    parent = load_model(model_path)
    child = load_model(tmp_path / "model")
    assert child.spec.gsd == 0.2
    assert child.spec.ensemble == parent.spec.ensemble
    assert child.spec.training["started_from"] == parent.id
    assert result.validation["f1"] > 0.9, "one step from random weights would detect nothing"


def write_two_class_dataset(directory, panels, band_count, second_class):
    """Every second panel has `second_class`, and differs only in the bands after the third."""
    extra_bands = paint_panels((512, 512))[..., : band_count - 3].copy()
    for top, left, bottom, right in panels[1::2]:
        extra_bands[top:bottom, left:right] = 240
    pixels = np.dstack([paint_panels((512, 512), panels), extra_bands])
    class_names = [second_class if index % 2 else "panel" for index in range(len(panels))]
    labels_path = directory / "labels.gpkg"
    build_panel_frame(panels, Kind=class_names).to_file(labels_path)
    return write_raster(directory / "a.tif", pixels), labels_path


@pytest.mark.parametrize(
    ("bands", "second_class"),
    [([*RGB_BANDS, "nir"], "heater"), ([*RGB_BANDS, "band4", "band5", "band6"], "new")],
)
def test_train_supports_extra_bands_and_classes(run_scan, tmp_path, bands, second_class):
    panels = generate_panel_boxes()
    image_path, labels_path = write_two_class_dataset(tmp_path, panels, len(bands), second_class)
    members = {name: {"kind": "plain-unet", "widths": [12, 4]} for name in "abc"}
    config = build_tiny_config(steps=50, fusion="attention", members=members) | {
        "bands": bands,
        "classes": ["background", "panel", second_class],
        "data": [{"images": str(image_path), "labels": str(labels_path), "class_column": "kind"}],
        "int8": True,
    }
    solarscale.train(out=tmp_path / "model", config=config)

    run_scan(image_path, model=tmp_path / "model")
    actual_pixels = read_table(tmp_path / "atlas").groupby("class")["pixels"].sum()
    areas = [(bottom - top) * (right - left) for top, left, bottom, right in panels]
    expected_pixels = {"panel": sum(areas[::2]), second_class: sum(areas[1::2])}
    assert actual_pixels.to_dict() == pytest.approx(expected_pixels, rel=0.15)

    result = solarscale.evaluate(
        labels_path, model=tmp_path / "model", images=image_path, class_column="kind"
    )
    assert [result.classes[name]["object"]["recall"] for name in expected_pixels] == [1, 1]


def test_flattening_head_scans_in_fixed_size_crops(dataset, run_scan, tmp_path):
    image_path, labels_path = dataset
    config = merge_config(
        build_tiny_config(epochs=1, steps=60),
        {"ensemble": {"members": {"cnn": {"input_px": 64, "pools": 4}}}, "screen": None},
        {"ensemble_training": {"crop_px": 64, "mode": "separate"}, "int8": True},
    )
    solarscale.train(*dataset, out=tmp_path / "model", config=config)
    assert run_scan(image_path, model=tmp_path / "model").segmented_share == 4
    assert solarscale.evaluate(labels_path, predictions=tmp_path / "atlas").object["recall"] > 0.9


def build_single_member_config(member):
    stage = {"epochs": 1, "steps_per_epoch": 2, "only": member}
    return {"ensemble_training": stage, "screen_training": {"epochs": 0}, "int8": False}


def test_train_only_updates_selected_member(model_path, dataset, tmp_path):
    config = build_single_member_config("cnn")
    solarscale.train(*dataset, out=tmp_path / "model", start_from=model_path, config=config)
    before = Networks.from_model(load_model(model_path)).state_dict()
    after = Networks.from_model(load_model(tmp_path / "model")).state_dict()
    changed_names = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed_names == {name for name in before if ".members.cnn." in name}


def test_train_only_rejects_unknown_member(model_path, dataset, tmp_path):
    config = build_single_member_config("cnm")
    with pytest.raises(InputError, match="no member 'cnm'"):
        solarscale.train(*dataset, out=tmp_path / "model", start_from=model_path, config=config)


def test_train_requires_overwrite_for_existing_model(model_path, dataset):
    with pytest.raises(InputError, match="overwrite=True"):
        solarscale.train(*dataset, out=model_path, config=build_tiny_config())


def test_train_rejects_directory_with_unrelated_weights(dataset, tmp_path):
    (tmp_path / "weights.safetensors").write_text("unrelated")
    with pytest.raises(InputError, match="contains other files"):
        solarscale.train(*dataset, out=tmp_path, config=build_tiny_config())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gsd": 30}, "gsd=30 must be a pixel size in meters"),
        ({"model_gsd": 0}, "model_gsd=0 must be a pixel size in meters"),
        ({"val_images": "images"}, "val_images and val_labels must be set together"),
        ({"workers": 2, "ray": "off"}, "workers=2 needs Ray"),
    ],
)
def test_train_rejects_invalid_options(dataset, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        solarscale.train(*dataset, out=tmp_path / "model", config=build_tiny_config(), **options)


def test_train_never_infers_chip_gsd_from_model(model_path, png_dataset, tmp_path):
    config = build_tiny_config(epochs=0) | {"gsd": 0.5}
    for options in ({"start_from": model_path}, {"config": config}):
        with pytest.raises(InputError) as error_info:
            solarscale.train(*png_dataset, out=tmp_path / "model", **options)
        assert error_info.value.parameter == "gsd"


def test_train_keeps_chip_gsd_separate_from_model_gsd(png_dataset):
    image_directory, _ = png_dataset
    output_path = image_directory / "model"
    config = build_tiny_config(epochs=0) | {"gsd": 0.5}
    for _ in range(2):  # The second run must not take the first one's curves.png for a chip.
        solarscale.train(*png_dataset, out=output_path, config=config, gsd=0.3, overwrite=True)
    spec = load_model(output_path).spec
    assert spec.gsd == 0.5
    assert spec.training["recipe"]["data"][0]["gsd"] == 0.3


def test_train_rejects_training_images_as_validation(png_dataset, tmp_path):
    images, masks = png_dataset
    with pytest.raises(InputError, match="as training and as validation"):
        solarscale.train(
            images, masks, out=tmp_path / "model", val_images=images, val_labels=masks, gsd=1
        )


def test_train_rejects_training_area_inside_validation_area(dataset, tmp_path):
    image_path, labels_path = dataset
    options = {"val_images": image_path, "val_labels": labels_path, "config": build_tiny_config()}
    with pytest.raises(InputError, match="panels are in the validation area"):
        solarscale.train(*dataset, out=tmp_path / "model", **options)


def test_train_rejects_labeled_image_as_negative(dataset, tmp_path):
    image_path, _ = dataset
    with pytest.raises(InputError, match="as labeled and as panel-free"):
        solarscale.train(
            *dataset, out=tmp_path / "model", negatives=[image_path], config=build_tiny_config()
        )


def test_train_rejects_parent_with_other_networks(dataset, stub_model_path, tmp_path):
    with pytest.raises(InputError, match="none of the networks"):
        solarscale.train(
            *dataset, out=tmp_path / "model", start_from=stub_model_path, config=build_tiny_config()
        )


def test_calibration_on_one_panel_keeps_parent_thresholds(dataset, tmp_path):
    thresholds = {"threshold": 0.68, "min_confidence": 0.9}
    build_stub_model(postprocess=thresholds | {"confidence_model": {}}).save(tmp_path / "parent")
    pixels = paint_panels((64, 64), [(20, 30, 36, 50)])
    image_path = write_raster(tmp_path / "one.tif", pixels, top=4096)
    labels_path = tmp_path / "one.geojson"
    build_panel_frame([(4116, 30, 4132, 50)]).to_file(labels_path)
    solarscale.train(
        *dataset,
        out=tmp_path / "model",
        start_from=tmp_path / "parent",
        val_images=image_path,
        val_labels=labels_path,
        epochs=0,
        config={"int8": False},
    )
    spec = load_model(tmp_path / "model").spec
    assert spec.postprocess.model_dump(include=set(thresholds)) == thresholds
    assert spec.scores["validation"]["objects"] == 1
    assert spec.screen_threshold < 0.05

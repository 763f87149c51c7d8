"""Tests of the `sweep` command: its tables, resuming, and its checks of the test data."""

import csv
import json
import shutil
from pathlib import Path

import cv2
import pytest
import yaml

import solarscale
from solarscale import IncompleteError, InputError
from solarscale.core.ray_session import open_ray_session
from solarscale.evaluation.sweeps.config import read_sweep_config
from solarscale.evaluation.sweeps.planning import plan_rows
from tests.helpers.labels import draw_mask, write_chip, write_polygons
from tests.helpers.models import build_tiny_config, generate_panel_boxes, write_labeled_image
from tests.helpers.synthetic import paint_panels

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

RESOLUTION_TABLE_ONLY = {"matrix": [], "motion": {}}


def write_datasets(directory, seeds, *, show_panels=True):
    """Write one labeled chip per seed, and return the config's list of datasets."""
    for seed in seeds:
        panels = generate_panel_boxes(128, seed=seed)
        pixels = paint_panels((128, 128), panels if show_panels else [])
        write_chip(directory, seed, pixels, draw_mask((128, 128), panels, value=1))
    return [{"images": str(directory / "images"), "labels": str(directory / "masks"), "gsd": 0.3}]


def assert_rejected_before_writing(config, tmp_path, message):
    with pytest.raises(InputError, match=message):
        solarscale.sweep(config, out=tmp_path / "out", ray="off")
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    seeds_by_split = {"train": range(4), "validation": (4, 5), "test": range(6, 11)}
    fast_frames = write_datasets(directory / "fast", [11], show_panels=False)
    slow_frames = write_datasets(directory / "slow", [11])
    frames = [
        {"gsd": 0.3, "speed_m_s": 14, "test": fast_frames},
        {"gsd": 0.3, "speed_m_s": 8, "test": slow_frames},
    ]
    return {
        **{
            split: write_datasets(directory / split, seeds)
            for split, seeds in seeds_by_split.items()
        },
        "resolutions": [0.6, 0.3],
        "motion": {"speeds_m_s": [270], "exposure_s": 0.1, "frames": frames},
        "recipe": build_tiny_config(epochs=1, steps=80) | {"screen": None},
    }


@pytest.fixture(scope="module")
def initial_result(config, tmp_path_factory):
    return solarscale.sweep(config, out=tmp_path_factory.mktemp("sweep"), ray="off")


@pytest.fixture
def sweep_directory(initial_result, tmp_path):
    """A copy of the finished sweep."""
    return shutil.copytree(initial_result.out, tmp_path / "sweep")


def test_resolution_table_matches_evaluate(initial_result, config):
    directory = Path(initial_result.out)
    rows = list(csv.DictReader((directory / "resolution.csv").read_text().splitlines()))
    assert [row["gsd_m"] for row in rows] == ["0.3", "0.6"]
    assert float(rows[0]["ap"]) > 0.9
    for row in rows:
        scores = solarscale.evaluate(model=directory / row["model"], **config["test"][0]).object
        for name in ("ap", "f1_max", "recall_max", "recall", "precision", "area_error", "truths"):
            assert float(row[name]) == pytest.approx(scores[name])


@pytest.mark.parametrize("table_name", ["resolution", "matrix", "motion"])
def test_sweep_plots_table(initial_result, table_name):
    assert cv2.imread(f"{initial_result.out}/{table_name}.png").std() > 0


def test_matrix_scores_every_model_at_every_resolution(initial_result):
    ious = {
        (row["feed"], row["train_gsd_m"], row["test_gsd_m"]): row["pixel_iou"]
        for row in initial_result.matrix
    }
    for row in initial_result.resolution:
        gsd = row["gsd_m"]
        assert ious["as_is", gsd, gsd] == ious["resampled", gsd, gsd] == row["pixel_iou"]
    assert ious["resampled", 0.6, 0.3] == ious["resampled", 0.6, 0.6]
    assert len(ious) == 8
    assert len(set(ious.values())) == 5


def test_sweep_runs_identical_trials_once(initial_result):
    # Trainings, distinct matrix cells, simulated blurs and real flights.
    assert initial_result.trials_run == 2 + 5 + 2 + 2


def test_motion_table_reports_change_from_slowest_speed(initial_result):
    rows = {(row["blur"], row["gsd_m"], row["speed_m_s"]): row for row in initial_result.motion}
    stationary = rows["simulated", 0.3, 0]
    fast = rows["simulated", 0.3, 270]
    assert fast["blur_px"] == pytest.approx(90)
    assert stationary["ap"] == initial_result.resolution[0]["ap"]
    assert fast["ap_change"] == fast["ap"] - stationary["ap"] < -0.5
    assert rows["real", 0.3, 8]["ap_change"] == 0
    assert rows["real", 0.3, 14]["ap_change"] == -1


def test_sweep_reruns_only_missing_trials(
    initial_result, config, sweep_directory, run_cli, tmp_path
):
    next((sweep_directory / "trials").iterdir()).unlink()
    config_path = tmp_path / "sweep.yaml"
    config_path.write_text(yaml.safe_dump(config))
    arguments = ["sweep", "--config", config_path, "--out", sweep_directory, "--ray", "off"]
    result = json.loads(run_cli(*arguments, "--json").stdout)
    assert (result["trials_run"], result["trials_skipped"]) == (1, 10)
    assert result["matrix"] == initial_result.matrix
    assert result["motion"] == initial_result.motion
    assert "0 trials run, 11 reused" in run_cli(*arguments).stdout


def test_sweep_rescores_changed_test_data_without_training(config, sweep_directory, tmp_path):
    config = config | RESOLUTION_TABLE_ONLY | {"test": write_datasets(tmp_path, [20])}
    result = solarscale.sweep(config, out=sweep_directory, ray="off")
    assert (result.trials_run, result.trials_skipped) == (2, 2)
    assert result.resolution[0]["truths"] == 4
    assert not (sweep_directory / "matrix.csv").exists()
    write_datasets(tmp_path, [21])
    assert solarscale.sweep(config, out=sweep_directory, ray="off").resolution[0]["truths"] == 8


def test_sweep_keeps_other_trials_when_one_fails(config, sweep_directory, tmp_path):
    write_chip(tmp_path / "blank", "a", paint_panels((64, 64)))
    failing_resolution = {"gsd": 1.2, "validation": [{"images": str(tmp_path / "blank/images")}]}
    config = config | RESOLUTION_TABLE_ONLY | {"resolutions": [0.3, failing_resolution]}
    with pytest.raises(
        IncompleteError, match=r"training at 1\.2 m: .*for validation"
    ) as error_info:
        solarscale.sweep(config, out=sweep_directory, ray="off")
    result = error_info.value.result
    assert result.trials_failed == 2
    assert [row["gsd_m"] for row in result.resolution] == [0.3]


@pytest.mark.ray
def test_sweep_runs_trials_on_ray(initial_result, config, sweep_directory):
    shutil.rmtree(sweep_directory / "trials")
    with open_ray_session("local", cpu_count=1):
        result = solarscale.sweep(config | RESOLUTION_TABLE_ONLY, out=sweep_directory, ray="local")
    assert result.trials_run == 2
    assert result.resolution[0] == pytest.approx(initial_result.resolution[0], abs=0.01)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"resolutions": [0.3, 0.1], "motion": {}}, "too coarse for 0.1 m"),
        ({"test": []}, "'test' needs images"),
        ({"recipe": {"gsd": 0.3}}, "the sweep sets 'gsd'"),
        ({"recipe": {"ensemble_training": {"epoch": 1}}}, "Did you mean 'epochs'"),
        ({"resolutions": [0.6]}, "none of the resolutions"),
    ],
)
def test_sweep_rejects_invalid_config(config, tmp_path, overrides, message):
    assert_rejected_before_writing(config | overrides, tmp_path, message)


def test_sweep_rejects_test_data_without_gsd(config, tmp_path):
    overrides = {"test": [config["test"][0] | {"gsd": None}]}
    assert_rejected_before_writing(config | overrides, tmp_path, "such as 'gsd: 0.1'")


def test_sweep_rejects_validation_images_as_test_data(config, tmp_path):
    overrides = {"test": config["validation"]}
    assert_rejected_before_writing(config | overrides, tmp_path, "4.png is test imagery")


def test_sweep_rejects_test_area_overlapping_training_area(config, tmp_path):
    image_path, labels_path = write_labeled_image(tmp_path)
    dataset = {"images": str(image_path), "labels": str(labels_path)}
    north_path = write_polygons(tmp_path / "north.geojson", [(0, 0, 300, 512)])
    south_path = write_polygons(tmp_path / "south.geojson", [(256, 0, 512, 512)])
    overrides = {
        "train": [dataset | {"labelled_area": str(north_path)}],
        "test": [dataset | {"labelled_area": str(south_path)}],
    }
    assert_rejected_before_writing(config | overrides, tmp_path, "ground.tif is test imagery")


def test_sweep_rejects_directory_with_unrelated_files(config, tmp_path):
    (tmp_path / "notes.txt").write_text("unrelated")
    with pytest.raises(InputError, match="already contains other files"):
        solarscale.sweep(config, out=tmp_path)


@pytest.mark.parametrize(
    ("recipe", "expected"), [({}, "imagenet"), ({"init": "starter"}, "starter")]
)
def test_trials_start_from_starter_only_on_request(config, recipe, expected):
    values = config | RESOLUTION_TABLE_ONLY | {"recipe": recipe, "resolutions": [0.3]}
    (row,) = plan_rows(read_sweep_config(values, None))
    assert row.trial.training.config["init"] == expected

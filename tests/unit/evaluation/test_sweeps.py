"""Tests of a sweep's configs, degradations and trial keys."""

from types import SimpleNamespace

import numpy as np
import pytest

from solarscale.evaluation.sweeps.config import read_sweep_config
from solarscale.evaluation.sweeps.degradation import Downsampling, MotionBlur
from solarscale.evaluation.sweeps.inputs import DatasetInspector, NativeChips
from solarscale.evaluation.sweeps.planning import plan_rows
from solarscale.training.config import TrainingConfig
from tests.helpers.paths import REPOSITORY_ROOT


class StubInspector(DatasetInspector):
    """Reads no files, whose versions would enter the trial keys."""

    def open_dataset(self, dataset):
        return NativeChips(0.3, [SimpleNamespace(identity=dataset.images)])

    def check_disjoint(self, fit_datasets, test_datasets):
        pass


@pytest.mark.parametrize("length_px", [0.5, 4.0, 9.3])
def test_motion_blur_spreads_point_over_length(length_px):
    impulse = np.zeros((3, 41, 1), np.float32)
    impulse[1, 20] = 1
    response = MotionBlur(length_px)(impulse)[1, :, 0]
    offsets = np.arange(-20, 21)
    assert response.sum() == pytest.approx(1)
    assert response @ offsets == pytest.approx(0, abs=1e-6)
    assert response @ offsets**2 == pytest.approx(length_px**2 / 12 + 1 / 6, abs=0.07)


def test_downsampling_averages_detail():
    stripes = np.tile(np.array([0, 200], np.uint8)[None, :, None], (6, 4, 5))
    assert np.array_equal(Downsampling(2)(stripes), np.full((6, 8, 5), 100))


@pytest.mark.parametrize("path", sorted(REPOSITORY_ROOT.glob("configs/sweep*.yaml")))
def test_packaged_sweep_is_valid_and_starts_from_imagenet(path):
    assert TrainingConfig.model_validate(read_sweep_config(path, None).recipe).init == "imagenet"


@pytest.mark.parametrize(("recipe", "expected_gsd"), [({}, 0.6), ({"min_gsd": 0.15}, 0.3)])
def test_resampled_input_has_gsd_of_scan(recipe, expected_gsd):
    values = {
        "train": [{"images": "/data/train", "labels": "/data/train.gpkg"}],
        "test": [{"images": "/data/test", "labels": "/data/test.gpkg"}],
        "resolutions": [0.3, 0.6],
        "matrix": ["resampled"],
        "recipe": recipe,
    }
    rows = plan_rows(read_sweep_config(values, None), StubInspector)
    trials = {
        (row.conditions["train_gsd_m"], row.conditions["test_gsd_m"]): row.trial
        for row in rows
        if row.table_name == "matrix"
    }
    assert (trials[0.6, 0.3].gsd, trials[0.6, 0.6].gsd) == (expected_gsd, 0.6)
    # The key overrides the `min_gsd` of a parent model.
    assert trials[0.6, 0.6].training.config["min_gsd"] == recipe.get("min_gsd")


def test_trial_keys_are_stable():
    values = {
        "train": [{"images": "/data/train", "labels": "/data/train.gpkg"}],
        "test": [{"images": "/data/test", "labels": "/data/test.gpkg"}],
        "resolutions": [0.3, 0.6],
        "matrix": ["resampled"],
        "motion": {"speeds_m_s": [8]},
        "recipe": {"init": "random"},
    }
    rows = plan_rows(read_sweep_config(values, None), StubInspector)
    assert {row.trial.training.key for row in rows} == {
        "models/0.3m-8dc6387e23bc90f3/model.json",
        "models/0.6m-9e40bdfda9f454f8/model.json",
    }
    assert {row.trial.key for row in rows} == {
        "trials/ad59b793e544d389.json",  # 0.3 m
        "trials/f0d7751ac0457368.json",  # 0.6 m
        "trials/2ee5ce274fd099a7.json",  # 0.3 m, downsampled
        "trials/b52db501f573d466.json",  # 0.3 m, blurred
        "trials/14bf8c67e7db3e0b.json",  # 0.6 m, blurred
    }

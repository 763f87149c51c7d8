"""The training loop's checkpoints."""

from dataclasses import replace

import pytest
import torch

from solarscale.core.progress import ignore_progress
from solarscale.core.storage import StoragePrefix
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig
from solarscale.training.job import TrainingJob
from solarscale.training.trainer import run_training
from solarscale.training.workers.local import LocalWorker
from tests.helpers.chips import paint_chip
from tests.helpers.models import build_stub_model, build_tiny_config


def build_job():
    pool = ChipPool([paint_chip((64, 64), [(9, 9, 30, 30)])], [1])
    config = TrainingConfig.model_validate(build_tiny_config(epochs=2, steps=1))
    return TrainingJob(config, build_stub_model(), pool, pool)


def create_worker(directory, progress=ignore_progress):
    return LocalWorker(torch.device("cpu"), StoragePrefix.from_location(directory), progress)


def test_run_training_writes_stable_checkpoint_keys(tmp_path):
    def interrupt_second_epoch(event):
        if event.done == 2:
            raise KeyboardInterrupt

    worker = create_worker(tmp_path, interrupt_second_epoch)
    with pytest.raises(KeyboardInterrupt):
        run_training(build_job(), worker)
    state = torch.load(tmp_path / "state.pt")
    assert list(state) == ["weights", "history", "finished", "optimiser", "best", "false_alarms"]
    assert list(state["history"][0]) == ["stage", "epoch", "training", "validation"]
    assert {"peak", "muon"} <= state["optimiser"]["param_groups"][0].keys()


def test_run_training_loads_no_chips_when_checkpoint_is_final(tmp_path):
    job = build_job()
    expected = run_training(job, create_worker(tmp_path))
    chip = paint_chip((64, 64), [(9, 9, 30, 30)])
    pool = ChipPool([chip], [1])
    actual = run_training(replace(job, training=pool, validation=pool), create_worker(tmp_path))
    assert chip.load_count == 0
    assert actual["history"] == expected["history"]
    assert actual["finished"] == ["screen", "ensemble"]

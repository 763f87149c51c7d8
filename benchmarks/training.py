"""The throughput of the training loop, relative to that of the optimization step in isolation.

python -m benchmarks.training [DEVICE]
"""

import sys
import tempfile
import time

import torch

from benchmarks.mosaics import DATA_DIRECTORY
from solarscale.core.storage import StoragePrefix
from solarscale.models.device import resolve_device, resolve_dtype
from solarscale.models.networks.container import Networks
from solarscale.training.chip_cache import load_chip_cache
from solarscale.training.config import TrainingConfig
from solarscale.training.job import TrainingJob, prepare_job
from solarscale.training.losses import EnsembleLoss
from solarscale.training.sampler import CropSampler
from solarscale.training.train_step import TrainStep
from solarscale.training.trainer import run_training
from solarscale.training.workers.local import LocalWorker

STEP_COUNT = 80
WARMUP_STEP_COUNT = 20


class _StepTimer:
    """Times the steps that follow the warm-up."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._timestamps: list[float] = []

    def record_step(self, step_number: int) -> None:
        if step_number in (WARMUP_STEP_COUNT, STEP_COUNT):
            torch.zeros((), device=self._device).item()  # Synchronizes the device.
            self._timestamps.append(time.perf_counter())

    @property
    def steps_per_second(self) -> float:
        start_time, end_time = self._timestamps
        return (STEP_COUNT - WARMUP_STEP_COUNT) / (end_time - start_time)


def _prepare_benchmark_job(device: torch.device) -> TrainingJob:
    directory = DATA_DIRECTORY / "bradbury-ca" / "train"
    stage = {"epochs": 1, "steps_per_epoch": STEP_COUNT, "suspect_share": 0}
    if device.type == "cuda":
        stage["batch"] = 128
    config = TrainingConfig(
        data=[{"images": f"{directory}/images", "labels": f"{directory}/masks", "gsd": 0.3}],
        screen_training={"epochs": 0},
        ensemble_training=stage,
    )
    return prepare_job(config)


def _measure_loop_rate(job: TrainingJob, device: torch.device) -> float:
    timer = _StepTimer(device)
    with tempfile.TemporaryDirectory() as directory:
        checkpoint_directory = StoragePrefix.from_location(directory)
        worker = LocalWorker(
            device, checkpoint_directory, lambda event: timer.record_step(event.done)
        )
        run_training(job, worker)
    return timer.steps_per_second


def _measure_step_rate(job: TrainingJob, device: torch.device) -> float:
    stage = job.config.ensemble_training
    ensemble = Networks.from_model(job.initial_model).ensemble
    ensemble.to(device, memory_format=torch.channels_last).train()
    train_step = TrainStep(EnsembleLoss(ensemble, stage), stage, device, resolve_dtype(device))
    sampler = CropSampler(stage, job.config.augmentation, device)
    batch = sampler.sample_batch(load_chip_cache(job.training, device), 0)
    timer = _StepTimer(device)
    for step_number in range(1, STEP_COUNT + 1):
        train_step.update_weights(batch.pixels, batch.labels, stage_fraction=0.5)
        timer.record_step(step_number)
    return timer.steps_per_second


def main(device_name: str = "auto") -> None:
    """Print both rates in steps per second, and their ratio."""
    device = resolve_device(device_name)
    job = _prepare_benchmark_job(device)
    loop_rate = _measure_loop_rate(job, device)
    step_rate = _measure_step_rate(job, device)
    ratio = loop_rate / step_rate
    print(f"loop {loop_rate:.2f} steps/s, isolated step {step_rate:.2f} steps/s: {ratio:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])

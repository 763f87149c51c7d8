"""The training loop that every worker runs: first the screen's stage, then the ensemble's."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from solarscale.core.errors import InputError
from solarscale.core.progress import ProgressEvent
from solarscale.core.system import retain_freed_memory
from solarscale.models.device import resolve_dtype
from solarscale.models.networks.architectures import Screen
from solarscale.models.networks.container import Networks
from solarscale.training.augmentation.transforms import NO_AUGMENTATION
from solarscale.training.chip_cache import ChipCache, load_chip_cache
from solarscale.training.config import StageConfig, TrainingConfig
from solarscale.training.job import TrainingJob
from solarscale.training.losses import EnsembleLoss, ScreenLoss
from solarscale.training.sampler import HARD_NEGATIVE_CAPACITY, CropSampler, HardNegativeBuffer
from solarscale.training.train_step import TrainStep
from solarscale.training.workers.base import (
    BestEpoch,
    EpochRecord,
    OutputMetrics,
    TrainingState,
    Worker,
)

_MINING_BATCHES_PER_STEP = 0.25
"""Batches in which the screen's false positives are mined, per training step of the ensemble."""
_MINING_CROP_PX = 160
"""Each crop contributes one cell, so larger crops yield harder negatives."""
_MAX_VALIDATION_BATCHES = 16
_MIN_DEFAULT_STEPS = 20
_MAX_DEFAULT_STEPS = 2000

type _LossModule = EnsembleLoss | ScreenLoss


def run_training(job: TrainingJob, worker: Worker) -> TrainingState:
    """Train from the worker's last checkpoint to the end, saving one after each epoch.

    Args:
        job: The config, initial model and chips.
        worker: This process's rank, device and checkpoint storage.

    Returns:
        The final state.

    Raises:
        InputError: The validation loss is not finite.
    """
    retain_freed_memory()
    networks = Networks.from_model(job.initial_model)
    networks.to(worker.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    state = worker.load_checkpoint()
    if state is None:
        state = TrainingState(weights=networks.state_dict(), history=[], finished=[])
    networks.load_state_dict(state["weights"])

    pending_stages = {
        name: loss_module
        for name, loss_module in _build_loss_modules(networks, job.config).items()
        if loss_module.stage.epochs and name not in state["finished"]
    }
    if not pending_stages:
        return state
    context = _RunContext(
        job=job,
        worker=worker,
        networks=networks,
        training_caches=_TrainingCacheLoader(job, worker.device),
        validation_cache=load_chip_cache(job.validation, worker.device, job.config.seed),
    )
    for name, loss_module in pending_stages.items():
        state = _StageTrainer(name, loss_module, context).run_epochs(state)
    return state


def _build_loss_modules(networks: Networks, config: TrainingConfig) -> dict[str, _LossModule]:
    """Return the loss module of each stage, in training order."""
    loss_modules: dict[str, _LossModule] = {}
    if networks.screen is not None:
        loss_modules["screen"] = ScreenLoss(networks.screen, config.screen_training)
    stage = config.ensemble_training
    ensemble = networks.ensemble.select_member(stage.only) if stage.only else networks.ensemble
    loss_modules["ensemble"] = EnsembleLoss(ensemble, stage)
    return loss_modules


class _TrainingCacheLoader:
    """Loads a different subset of the training chips for each seed, or all of them once."""

    def __init__(self, job: TrainingJob, device: torch.device) -> None:
        self._pool = job.training
        self._device = device
        self._complete_cache: ChipCache | None = None

    def load_cache(self, *seed: int) -> ChipCache:
        if self._complete_cache is not None:
            return self._complete_cache
        cache = load_chip_cache(self._pool, self._device, *seed)
        if cache.is_complete:
            self._complete_cache = cache
        return cache


class _RunContext(NamedTuple):
    """The objects that all stages use."""

    job: TrainingJob
    worker: Worker
    networks: Networks
    training_caches: _TrainingCacheLoader
    validation_cache: ChipCache


class _StageTrainer:
    """Trains one network. `name` is the stage's name and that of the output it is judged by."""

    def __init__(self, name: str, loss_module: _LossModule, context: _RunContext) -> None:
        config = context.job.config
        worker = context.worker
        stage = loss_module.stage
        dtype = resolve_dtype(worker.device, config.precision)
        self._name = name
        self._loss_module = loss_module
        self._context = context
        self._stage = stage
        self._train_step = TrainStep(worker.wrap_module(loss_module), stage, worker.device, dtype)
        self._sampler = CropSampler(stage, config.augmentation, worker.device)
        self._steps_per_epoch = stage.steps_per_epoch or _compute_default_steps(
            len(context.job.training.chips), stage.batch * worker.world_size
        )
        self._best_epoch: BestEpoch | None = None
        self._progress_note = ""

    def run_epochs(self, state: TrainingState) -> TrainingState:
        """Run the epochs that `state` lacks, and return the state after the last one."""
        self._restore_state(state)
        completed_epochs = sum(record["stage"] == self._name for record in state["history"])
        for epoch in range(completed_epochs, self._stage.epochs):
            record = EpochRecord(
                stage=self._name,
                epoch=epoch + 1,
                training=self._train_epoch(epoch),
                validation=self._validate_epoch(),
            )
            self._track_validation(epoch, record["validation"][self._name])
            is_last_epoch = self._is_last_epoch(epoch)
            if is_last_epoch and self._best_epoch:
                self._context.networks.load_state_dict(self._best_epoch["weights"])
            state = self._build_state(state, record, is_finished=is_last_epoch)
            self._context.worker.save_checkpoint(state)
            if is_last_epoch:
                break
        return state

    def _restore_state(self, state: TrainingState) -> None:
        self._best_epoch = state.get("best")
        if "optimiser" in state:
            self._train_step.optimizer.load_state_dict(state["optimiser"])
            device = self._context.worker.device
            self._sampler.hard_negatives.entries = state["false_alarms"].to(device)

    def _build_state(
        self, previous: TrainingState, record: EpochRecord, *, is_finished: bool
    ) -> TrainingState:
        state = TrainingState(
            weights=self._context.networks.state_dict(),
            history=[*previous["history"], record],
            finished=list(previous["finished"]),
        )
        if is_finished:
            state["finished"].append(self._name)
        else:
            state["optimiser"] = self._train_step.optimizer.state_dict()
            state["best"] = self._best_epoch
            state["false_alarms"] = self._sampler.hard_negatives.entries
        return state

    def _train_epoch(self, epoch: int) -> dict[str, OutputMetrics]:
        config = self._context.job.config
        worker = self._context.worker
        screen = self._context.networks.screen
        seed = (config.seed, worker.rank, epoch)
        torch.manual_seed(hash(seed) % 2**32)
        cache = self._context.training_caches.load_cache(*seed)
        if self._name == "ensemble" and screen is not None and self._stage.suspect_share:
            batch_count = math.ceil(self._steps_per_epoch * _MINING_BATCHES_PER_STEP)
            self._sampler.screen_false_positives = _mine_screen_false_positives(
                screen, cache, config, batch_count, seed
            )

        self._loss_module.train()
        task = f"Training the {self._name}"
        total_steps = self._stage.epochs * self._steps_per_epoch
        statistics = []
        for step in range(self._steps_per_epoch):
            completed_steps = epoch * self._steps_per_epoch + step
            batch = self._sampler.sample_batch(cache, *seed, step)
            output = self._train_step.update_weights(
                batch.pixels, batch.labels, completed_steps / total_steps
            )
            self._sampler.hard_negatives.add_batch(batch, output.false_positive_scores)
            statistics.append(output.statistics)
            event = ProgressEvent(task, completed_steps + 1, total_steps, self._progress_note)
            worker.report_progress(event)
        return _aggregate_metrics(statistics, worker)

    @torch.no_grad()
    def _validate_epoch(self) -> dict[str, OutputMetrics]:
        """Evaluate the same crops in every epoch, divided among the workers."""
        worker = self._context.worker
        self._loss_module.eval()
        sampler = CropSampler(self._stage, NO_AUGMENTATION, worker.device)
        batch_count = max(min(_MAX_VALIDATION_BATCHES, self._steps_per_epoch), worker.world_size)
        statistics = []
        for batch_index in range(worker.rank, batch_count, worker.world_size):
            batch = sampler.sample_batch(self._context.validation_cache, batch_index)
            statistics.append(self._train_step.compute_loss(batch.pixels, batch.labels).statistics)
        return _aggregate_metrics(statistics, worker)

    def _track_validation(self, epoch: int, metrics: OutputMetrics) -> None:
        """Check for divergence, and keep the best weights if early stopping is enabled."""
        loss = metrics["loss"]
        if not math.isfinite(loss):
            raise InputError(f"Training diverged. Lower {self._name}_training.learning_rate.")
        self._progress_note = f"validation loss {loss:.3f}, IoU {metrics['iou']:.3f}"
        is_best = self._best_epoch is None or loss < self._best_epoch["loss"]
        if self._stage.patience and is_best:
            weights = copy.deepcopy(self._context.networks.state_dict())
            self._best_epoch = BestEpoch(loss=loss, epoch=epoch, weights=weights)

    def _is_last_epoch(self, epoch: int) -> bool:
        if self._best_epoch and epoch - self._best_epoch["epoch"] == self._stage.patience:
            return True
        return epoch + 1 == self._stage.epochs


def _compute_default_steps(chip_count: int, crops_per_step: int) -> int:
    steps = math.ceil(2 * chip_count / crops_per_step)
    return min(max(steps, _MIN_DEFAULT_STEPS), _MAX_DEFAULT_STEPS)


@torch.no_grad()
def _mine_screen_false_positives(
    screen: Screen,
    cache: ChipCache,
    config: TrainingConfig,
    batch_count: int,
    seed: tuple[int, ...],
) -> HardNegativeBuffer:
    """Run the screen on uniformly sampled crops, and collect its false positives."""
    stage = StageConfig(
        batch=config.ensemble_training.batch,
        crop_px=_MINING_CROP_PX,
        positive_share=0,
        hard_share=0,
        suspect_share=0,
    )
    screen_loss = ScreenLoss(screen, config.screen_training).eval()
    sampler = CropSampler(stage, NO_AUGMENTATION, cache.sizes.device)
    false_positives = sampler.screen_false_positives
    for batch_index in range(min(batch_count, HARD_NEGATIVE_CAPACITY // stage.batch)):
        # The trailing 1 distinguishes these seeds from those of the training batches.
        batch = sampler.sample_batch(cache, *seed, batch_index, 1)
        output = screen_loss(batch.pixels, batch.labels)
        false_positives.add_batch(batch, output.false_positive_scores)
    return false_positives


def _aggregate_metrics(
    step_statistics: Iterable[dict[str, Tensor]], worker: Worker
) -> dict[str, OutputMetrics]:
    """Reduce `LossOutput.statistics` over all steps and workers."""
    rows_by_output = defaultdict(list)
    for statistics in step_statistics:
        for name, values in statistics.items():
            rows_by_output[name].append(functional.pad(values, (0, 1), value=1))  # Counts steps.
    metrics = {}
    for name, rows in rows_by_output.items():
        totals = worker.sum_across_workers(torch.stack(rows).sum(0))
        loss_sum, correct_count, valid_count, intersection, union, step_count = totals.tolist()
        metrics[name] = OutputMetrics(
            loss=loss_sum / step_count,
            accuracy=correct_count / max(valid_count, 1),
            iou=intersection / max(union, 1),
        )
    return metrics

"""Distillation: the teacher or the parent labels a job's weak chips for the networks."""

import logging
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

import torch

from solarscale.core.errors import InputError
from solarscale.core.progress import ProgressCallback
from solarscale.core.storage import StoragePrefix
from solarscale.datasets.weak_labels import WeakChip
from solarscale.models.artifact import Model, load_model
from solarscale.models.runner import Runner, load_runner
from solarscale.models.spec import ModelSpec
from solarscale.training.data import WeightedChip, extend_pool
from solarscale.training.job import TrainingJob
from solarscale.training.model_labels import label_with_model
from solarscale.training.pseudo_labels import (
    attach_labels,
    deserialize_labels,
    label_chips,
    serialize_labels,
)
from solarscale.training.teacher import fit_teacher

_LABELS_FILE = "pseudo-labels.zip"

type ModelFitter = Callable[[TrainingJob, StoragePrefix], Model]
"""Trains a job with checkpoints in a directory, and returns the uncalibrated model."""

_logger = logging.getLogger(__name__)


def prepare_student_job(
    job: TrainingJob,
    fit_model: ModelFitter,
    checkpoint_directory: StoragePrefix,
    device: torch.device,
    progress: ProgressCallback,
    parent: Model | None = None,
) -> TrainingJob:
    """Label the weak chips. For the teacher, the ensemble first warms up on outlines.

    Args:
        job: A job with weak chips.
        fit_model: Runs the warm-up.
        checkpoint_directory: Holds the warm-up's checkpoints and the labels, for resuming.
        device: Where the teacher runs.
        progress: Called after each batch.
        parent: The model for `supervision: background`. The default is the starter.

    Returns:
        A job that starts from the warmed-up weights, and trains on the weak chips too.

    Raises:
        InputError: The teacher's encoder cannot be loaded, or `parent` takes other input.
    """
    parent_entries = [entry for entry in job.weak_chips if entry.is_labeled_by_parent]
    teacher_entries = [entry for entry in job.weak_chips if not entry.is_labeled_by_parent]
    if parent_entries:
        parent = parent or load_model()
        _check_parent_input(parent, job.initial_model.spec)
    model = job.initial_model
    if teacher_entries:
        model = fit_model(_build_warmup_job(job), checkpoint_directory / "warmup")
    if not checkpoint_directory.exists(_LABELS_FILE):
        encoded_labels = []
        if teacher_entries:
            teacher = fit_teacher(model, job.training, job.config, device, progress)
            weak_chips = [entry.chip for entry in teacher_entries]
            encoded_labels += label_chips(weak_chips, teacher.predict_images, progress)
        if parent and parent_entries:
            encoded_labels += _label_with_parent(parent_entries, parent, device, progress)
        checkpoint_directory.write(_LABELS_FILE, serialize_labels(encoded_labels))

    encoded_labels = deserialize_labels(checkpoint_directory.read(_LABELS_FILE))
    entries = [
        WeightedChip(chip, entry.weight, entry.scale)
        for entry, labels in zip(teacher_entries + parent_entries, encoded_labels, strict=True)
        if (chip := attach_labels(entry.chip, labels))
    ]
    _logger.info(
        "Labeled %d of %d weak chips, and found panels in %d.",
        len(entries),
        len(job.weak_chips),
        sum(entry.chip.has_panels for entry in entries),
    )
    training = extend_pool(job.training, entries)
    return replace(job, initial_model=model, training=training, weak_chips=())


def _check_parent_input(parent: Model, spec: ModelSpec) -> None:
    if (parent.spec.gsd, parent.spec.bands) != (spec.gsd, spec.bands):
        raise InputError(
            f"supervision: background needs the bands and the gsd ({parent.spec.gsd:g} m) of "
            f"{parent.origin}. Use those, or 'supervision: unlabelled'."
        )


def _label_with_parent(
    entries: list[WeightedChip[WeakChip]],
    parent: Model,
    device: torch.device,
    progress: ProgressCallback,
) -> list[bytes]:
    backend = load_runner(parent, str(device)).backend
    encoded_labels = []
    for scale, group in groupby(entries, lambda entry: entry.scale):
        runner = Runner(parent.replace_spec(gsd=parent.spec.gsd * scale).spec, backend)
        chips = [entry.chip for entry in group]
        encoded_labels += label_with_model(chips, runner, progress, label_panels=False)
    backend.close()
    return encoded_labels


def _build_warmup_job(job: TrainingJob) -> TrainingJob:
    config = job.config
    epochs = min(config.teacher.warmup_epochs, config.ensemble_training.epochs)
    # The screen trains later, so its false positives cannot be mined yet.
    ensemble_stage = config.ensemble_training.model_copy(
        update={"epochs": epochs, "suspect_share": 0}
    )
    screen_stage = config.screen_training.model_copy(update={"epochs": 0})
    stages = {"ensemble_training": ensemble_stage, "screen_training": screen_stage}
    return replace(job, config=config.model_copy(update=stages), weak_chips=())

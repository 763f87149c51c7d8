"""Training a screen and a verifier to pass what an imported network detects."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import safetensors.torch
import torch

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.core.progress import ProgressCallback
from solarscale.core.storage import StoragePrefix
from solarscale.datasets.chips import Chip, ChipSpec, Dataset
from solarscale.datasets.splitting import split_by_area
from solarscale.datasets.weak_labels import open_weak_chips
from solarscale.models.artifact import Model, load_model
from solarscale.models.device import resolve_device
from solarscale.models.networks.container import Networks
from solarscale.models.runner import load_runner
from solarscale.models.spec import EnsembleSpec, ModelSpec, VerifierSpec
from solarscale.training.cascade_calibration import apply_thresholds
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig
from solarscale.training.importing.screen_threshold import fit_screen
from solarscale.training.job import TrainingJob
from solarscale.training.model_labels import label_with_model
from solarscale.training.pseudo_labels import attach_labels
from solarscale.training.trainer import run_training
from solarscale.training.workers.local import LocalWorker

MAX_CHIPS = 1000
"""Larger imagery is sampled. That is up to 260 Mpx, on all of which the network runs."""
_VALIDATION_FRACTION = 0.25
_SCREEN_STAGE = {
    "epochs": 2,
    "crop_px": 80,
    "batch": 32,
    "learning_rate": 1e-3,
    "positive_share": 0.35,
    "positive_weight": 0.5,
    "best_cell_weight": 2,
}
_VERIFIER_STAGE = {
    "epochs": 2,
    "crop_px": 48,
    "batch": 24,
    "learning_rate": 6e-4,
    "positive_share": 0.35,
    "suspect_share": 0.3,
}
_VERIFIER = "cnn"
_VERIFIER_PREFIX = f"ensemble.members.{_VERIFIER}."
_STEPS_PER_CHIP = 10
_MAX_STEPS_PER_EPOCH = 750

_logger = logging.getLogger(__name__)


def distill_screen(
    model: Model, dataset: Dataset, recall: float, device: str, progress: ProgressCallback
) -> Model:
    """Label imagery with `model`, and train and calibrate a screen and a verifier on it.

    Args:
        model: A model without a screen. Its network and post-processing stay unchanged.
        dataset: Unlabeled imagery with some panels.
        recall: The fraction of the network's detections that the screen must pass.
        device: Where to run the networks.
        progress: Called after each batch.

    Returns:
        The model with a screen, and with the other fields of `ScreenFit` in `scores["screen"]`.
        If the screen would save no work, `model` itself, with a warning.

    Raises:
        InputError: The imagery cannot be read, or the model detects nothing in it.
    """
    chips = _label_imagery(model, dataset, device, progress)
    training, validation = split_by_area(chips, _VALIDATION_FRACTION, seed=0)
    if not any(chip.has_panels for chip in validation):
        _logger.warning("All detections are in one area, so the screen is validated on them too.")
        training = validation = chips

    classifiers = _train_classifiers(model.spec, training, validation, device, progress)
    screened_model = _attach_classifiers(model, classifiers)
    fit = fit_screen(screened_model, validation, recall, device)
    if fit.work_fraction >= 1:
        _logger.warning(
            "A screen that passes %.1f%% of the detections would save no work on this imagery, so "
            "the model has none. A higher minimum confidence or a lower screen recall may allow "
            "one.",
            100 * recall,
        )
        return model
    scores = fit._asdict()
    thresholds = scores.pop("thresholds")
    return apply_thresholds(screened_model, thresholds).replace_spec(scores={"screen": scores})


def _label_imagery(
    model: Model, dataset: Dataset, device: str, progress: ProgressCallback
) -> list[Chip]:
    spec = model.spec
    chips = open_weak_chips(dataset, ChipSpec(spec.gsd, spec.bands, spec.classes), has_panels=False)
    indices = sorted(np.random.default_rng(0).permutation(len(chips))[:MAX_CHIPS])
    chips = [chips[index] for index in indices]
    runner = load_runner(model, device)
    encoded_labels = label_with_model(chips, runner, progress, label_panels=True)
    labeled_chips = map(attach_labels, chips, encoded_labels, strict=True)
    usable_chips: list[Chip] = [chip for chip in labeled_chips if chip]
    if not any(chip.has_panels for chip in usable_chips):
        raise InputError(
            f"The network detects no panel in {redact_url(dataset.images)}. Use imagery with "
            "panels, and check ",
            Parameter("mean"),
            ", ",
            Parameter("std"),
            " and ",
            Parameter("gsd"),
            ".",
        )
    return usable_chips


def _build_pool(chips: Sequence[Chip]) -> ChipPool:
    return ChipPool(list(chips), [1.0] * len(chips))


def _train_classifiers(
    spec: ModelSpec,
    training: Sequence[Chip],
    validation: Sequence[Chip],
    device: str,
    progress: ProgressCallback,
) -> Model:
    """Train a model that has only a screen and the verifier's CNN, with the scaling of `spec`."""
    initial_model = _initialize_classifiers(spec)
    steps = {"steps_per_epoch": min(_STEPS_PER_CHIP * len(training), _MAX_STEPS_PER_EPOCH)}
    config = TrainingConfig.model_validate(
        {
            "bands": spec.bands,
            "ensemble": initial_model.spec.ensemble,
            "ensemble_training": _VERIFIER_STAGE | steps,
            "screen_training": _SCREEN_STAGE | steps,
        }
    )
    job = TrainingJob(config, initial_model, _build_pool(training), _build_pool(validation))
    with tempfile.TemporaryDirectory() as directory:
        worker = LocalWorker(
            resolve_device(device), StoragePrefix.from_location(directory), progress
        )
        return _replace_weights(initial_model, run_training(job, worker)["weights"])


def _initialize_classifiers(spec: ModelSpec) -> Model:
    """Start from the starter's networks, with their first kernels adapted to `spec.std`."""
    starter = load_model()
    ensemble = EnsembleSpec(members={_VERIFIER: starter.spec.ensemble.members[_VERIFIER]})
    spec = spec.model_copy(update={"screen": starter.spec.screen, "ensemble": ensemble})
    torch.manual_seed(0)
    networks = Networks(spec)
    if spec.bands == starter.spec.bands:
        networks.transfer_weights(starter, ("screen.", _VERIFIER_PREFIX))
        scale = torch.tensor(spec.std) / torch.tensor(starter.spec.std)
        for name in ("screen.stem", f"{_VERIFIER_PREFIX}blocks.0.0.0"):
            networks.get_parameter(f"{name}.weight").data *= scale.view(1, -1, 1, 1)
    return _replace_weights(Model(spec, b""), networks.state_dict())


def _attach_classifiers(model: Model, classifiers: Model) -> Model:
    """Return `model` with the screen of `classifiers`, and its CNN as a separate verifier."""
    weights = safetensors.torch.load(model.weights)
    for name, tensor in safetensors.torch.load(classifiers.weights).items():
        weights[name.replace(_VERIFIER_PREFIX, "verifier.")] = tensor
    member = classifiers.spec.ensemble.members[_VERIFIER]
    verifier = VerifierSpec.model_validate({"member": member, "threshold": 0})
    model = model.replace_spec(screen=classifiers.spec.screen, verifier=verifier)
    return _replace_weights(model, weights)


def _replace_weights(model: Model, weights: dict[str, torch.Tensor]) -> Model:
    """Keep float32, so that the imported network's probabilities do not change."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    return replace(model, weights=safetensors.torch.save(tensors))

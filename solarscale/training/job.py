"""Preparation of a training job: the training and validation chips, and the initial weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from solarscale.core.config import validate_config
from solarscale.core.errors import InputError, Parameter
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.datasets.chips import ChipSpec, Dataset
from solarscale.datasets.loading import open_sources
from solarscale.datasets.weak_labels import WeakChip
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.models.artifact import Model, load_model
from solarscale.models.networks.container import Networks
from solarscale.models.spec import EnsembleSpec, ModelSpec, SmpSpec
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import CALIBRATED_FIELDS, TrainingConfig
from solarscale.training.data import WeightedChip, open_training_data

_IMAGENET_MEAN_STD = {"red": (123.675, 58.395), "green": (116.28, 57.12), "blue": (103.53, 57.375)}
_DEFAULT_MEAN_STD = (114.5, 57.6)
"""For any other band: the average of the ImageNet statistics."""
_DEFAULT_LEARNING_RATE = 2e-3
_FINE_TUNING_LEARNING_RATE = 6e-4


@dataclass(frozen=True)
class TrainingJob:
    """Everything that a worker needs. It is picklable, and holds no pixels.

    Attributes:
        config: The config, with its learning rates resolved.
        initial_model: The spec and the weights that training starts from.
        training: The training chips.
        validation: The validation chips.
        weak_chips: The chips that the teacher has yet to label.
    """

    config: TrainingConfig
    initial_model: Model
    training: ChipPool
    validation: ChipPool
    weak_chips: Sequence[WeightedChip[WeakChip]] = ()

    @property
    def fingerprint(self) -> str:
        """The name of the job's checkpoint directory. Only an identical job resumes from it."""
        chip_identities = [chip.identity for chip in self.training.chips]
        chip_identities += [entry.chip.identity for entry in self.weak_chips]
        return compute_fingerprint(self.config, self.initial_model.id, chip_identities)


def prepare_job(config: TrainingConfig, parent: Model | None = None) -> TrainingJob:
    """Open and split the datasets, and initialize the weights.

    Args:
        config: The config, with absolute dataset paths.
        parent: The model to fine-tune. If None, `config.init` selects the initial weights.

    Returns:
        The job.

    Raises:
        InputError: The data cannot be read, either split has no panels, an image has two roles,
            `parent` has none of the configured members, or `initial_share` is set although some
            initial weights are untrained.
    """
    if all(not entry.labels or entry.has_weak_labels(config.classes) for entry in config.data):
        raise InputError(
            "There is no labeled training data with masks or polygons, which boxes cannot "
            "replace. Set ",
            Parameter("images"),
            " and ",
            Parameter("labels"),
            ", or 'data' in a config.",
        )
    chip_spec = ChipSpec(config.gsd or _infer_gsd(config.data[0]), config.bands, config.classes)
    data = open_training_data(config, chip_spec)

    has_default_members = config.ensemble.members == EnsembleSpec().members
    uses_starter = config.init == "starter" or (config.init == "auto" and has_default_members)
    if parent is None and uses_starter:
        parent = load_model()
    if parent:
        config = _adopt_pruned_members(config, parent)
    learning_rate = _FINE_TUNING_LEARNING_RATE if parent else _DEFAULT_LEARNING_RATE
    return TrainingJob(
        config=_apply_default_learning_rate(config, learning_rate),
        initial_model=_initialize_model(config, chip_spec, parent),
        training=data.training,
        validation=data.validation,
        weak_chips=data.weak_chips,
    )


def _adopt_pruned_members(config: TrainingConfig, parent: Model) -> TrainingConfig:
    """Replace each configured member by the parent's pruned version, to keep its weights."""
    members = dict(config.ensemble.members)
    for name, member in parent.spec.ensemble.members.items():
        if isinstance(member, SmpSpec):
            unpruned_member = member.model_copy(update={"inner_width_fraction": 1.0})
            if members.get(name) == unpruned_member:
                members[name] = member
    ensemble = config.ensemble.model_copy(update={"members": members})
    return config.model_copy(update={"ensemble": ensemble})


def _infer_gsd(dataset: Dataset) -> float:
    """Return the pixel size of the first image in meters; if measured, to 2 significant digits."""
    source = open_sources(dataset)[0]
    if source.crs and source.transform:
        return float(f"{compute_source_gsds([source])[0]:.2g}")
    if dataset.gsd is None:
        raise InputError(
            f"{source} is not georeferenced. Set its pixel size with ", Parameter("gsd"), "."
        )
    return dataset.gsd


def _apply_default_learning_rate(config: TrainingConfig, learning_rate: float) -> TrainingConfig:
    stages = {}
    for key in ("ensemble_training", "screen_training"):
        stage = getattr(config, key)
        if stage.learning_rate is None:
            stages[key] = stage.model_copy(update={"learning_rate": learning_rate})
    return config.model_copy(update=stages)


def _initialize_model(config: TrainingConfig, chip_spec: ChipSpec, parent: Model | None) -> Model:
    members = config.ensemble.members
    parent_members = parent.spec.ensemble.members if parent else {}
    inherited_names = [name for name in members if parent_members.get(name) == members[name]]
    if parent and not inherited_names:
        raise InputError(
            f"{parent.origin} has none of the networks in the config. Omit ",
            Parameter("start_from"),
            ", or the config's 'ensemble'.",
        )
    inherits_all_members = len(inherited_names) == len(members)
    has_parent_classes = parent and len(parent.spec.classes) == len(config.classes)
    if config.ensemble_training.initial_share and not (inherits_all_members and has_parent_classes):
        raise InputError(
            "ensemble_training.initial_share would average the result with untrained weights. "
            "Remove it, or set ",
            Parameter("start_from"),
            " to a model that has every member and the same number of classes.",
        )
    pretrained = config.init != "random" and not inherits_all_members
    spec = _build_spec(config, chip_spec, parent, pretrained=pretrained)

    torch.manual_seed(config.seed)
    networks = Networks(spec, pretrained=pretrained)
    if parent:
        prefixes = [f"ensemble.members.{name}." for name in inherited_names]
        if inherits_all_members:
            prefixes.append("ensemble.attention.")
        if config.screen == parent.spec.screen:
            prefixes.append("screen.")
        networks.transfer_weights(parent, (*prefixes, "verifier."))
    return Model(spec, networks.serialize_weights())


def _build_spec(
    config: TrainingConfig, chip_spec: ChipSpec, parent: Model | None, *, pretrained: bool
) -> ModelSpec:
    statistics_by_band = dict(_IMAGENET_MEAN_STD)
    if parent:
        parent_statistics = zip(parent.spec.mean, parent.spec.std, strict=True)
        statistics_by_band.update(zip(parent.spec.bands, parent_statistics, strict=True))
    statistics = [statistics_by_band.get(band, _DEFAULT_MEAN_STD) for band in chip_spec.bands]
    mean, std = np.transpose(statistics).tolist()
    postprocess = config.postprocess
    if parent and config.calibrate:
        # Calibration starts from these values, and changes them only for a significant gain.
        parent_values = {name: getattr(parent.spec.postprocess, name) for name in CALIBRATED_FIELDS}
        postprocess = postprocess.model_copy(update=parent_values)
    provenance: dict[str, Any]
    if parent:
        provenance = {"started_from": parent.id, "earlier": parent.spec.training}
    else:
        provenance = {"started_from": "imagenet" if pretrained else "random"}
    values = {
        **chip_spec._asdict(),
        "min_gsd": config.min_gsd,
        "ensemble": config.ensemble,
        "screen": config.screen,
        "refinement": config.refinement,
        "postprocess": postprocess,
        "mean": mean,
        "std": std,
        "training": provenance,
    }
    # A separate verifier is not trained further, but calibration fits its threshold again.
    has_verifier = parent and parent.spec.separate_verifier and config.screen
    if parent and has_verifier and (parent.spec.gsd, parent.spec.bands) == chip_spec[:2]:
        values["verifier"] = parent.spec.verifier
    return validate_config(ModelSpec, values, "config")

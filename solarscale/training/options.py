"""The arguments of `train`, and their merging with a config file and a parent model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solarscale.core.config import drop_none, merge_config, validate_config
from solarscale.core.config_files import get_config_directory, read_yaml
from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import ExecutionMode, check_worker_count
from solarscale.core.locations import Location, make_absolute, resolve_path
from solarscale.datasets.chips import MAX_GSD
from solarscale.models.artifact import Model
from solarscale.models.runner import check_device
from solarscale.training.config import CALIBRATED_FIELDS, DATASET_PATH_FIELDS, TrainingConfig

_INHERITED_SPEC_FIELDS = {"gsd", "min_gsd", "bands", "classes", "ensemble", "screen", "refinement"}
_INHERITED_STAGE_FIELDS = {
    "ensemble_training": (
        "crop_px",
        "other_crops_px",
        "encoder_rate_scale",
        "positive_weight",
        "member_weight",
        "dice_weight",
        "crop_dice_weight",
        "consistency_weight",
    ),
    "screen_training": ("positive_weight", "best_cell_weight"),
}
"""The crop sizes and loss weights. With others, fine-tuning would first shift all probabilities."""
_FINE_TUNING_STAGE = {"epochs": 4, "steps_per_epoch": 100, "learning_rate": 2e-4}
"""The defaults of each stage with a parent: short for CPUs, at a low rate to limit forgetting."""
_MAX_INHERITED_BATCH_PIXELS = 16 * 96**2
"""A parent that was trained on a GPU has batches that are far too large for a CPU."""


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """The keywords of `train`, which documents them. `mode` is its parsed `ray`."""

    images: Location | None
    labels: Location | None
    out: Location
    val_images: Location | None
    val_labels: Location | None
    categories: str | Sequence[str]
    negatives: Sequence[Location]
    positives: Sequence[Location]
    unlabelled: Sequence[Location]
    labelled_area: Location | None
    gsd: float | None
    model_gsd: float | None
    start_from: Location | None
    epochs: int | None
    crs: str | None
    dates: str | None
    date_pattern: str | None
    config: Location | Mapping[str, Any] | None
    data_root: Location | None
    checkpoints: Location | None
    overwrite: bool
    mode: ExecutionMode
    device: str
    workers: int | None


def check_train_options(options: TrainOptions) -> None:
    """Raise InputError if an option is out of range, or conflicts with another."""
    for name, gsd in drop_none(gsd=options.gsd, model_gsd=options.model_gsd).items():
        if not 0 < gsd <= MAX_GSD:
            raise InputError(
                Parameter(name, gsd),
                f" must be a pixel size in meters, above 0 and at most {MAX_GSD}, such as 0.3.",
            )
    for images_name, labels_name in (("images", "labels"), ("val_images", "val_labels")):
        if (getattr(options, images_name) is None) != (getattr(options, labels_name) is None):
            raise InputError(
                Parameter(images_name), " and ", Parameter(labels_name), " must be set together."
            )
    check_device(options.device, options.mode)
    check_worker_count(options.workers)


def build_training_config(options: TrainOptions, parent: Model | None) -> TrainingConfig:
    """Merge the parent's settings, the config and the options, in rising precedence.

    Args:
        options: The arguments of `train`.
        parent: The model that `options.start_from` names, or None.

    Returns:
        The config, with absolute dataset paths. Datasets from the options come first.

    Raises:
        InputError: The config cannot be read, or a key or value is invalid.
    """
    if isinstance(options.config, str | Path):
        origin = str(options.config)
        values = read_yaml(options.config)
        data_root = options.data_root or get_config_directory(options.config)
    else:
        origin = "train"
        values = dict(options.config or {})
        data_root = options.data_root or "."

    values |= drop_none(gsd=options.model_gsd or values.get("gsd", options.gsd))
    if parent:
        values = _inherit_settings(parent, values)
    stage = drop_none(epochs=options.epochs)
    values = merge_config(values, {"ensemble_training": stage, "screen_training": stage})
    values = validate_config(TrainingConfig, values, origin).model_dump()

    for key, option_datasets in _build_option_datasets(options).items():
        config_datasets = [
            _resolve_dataset(dataset, make_absolute(data_root), options.gsd)
            for dataset in values[key]
        ]
        values[key] = [*option_datasets, *config_datasets]
    return validate_config(TrainingConfig, values, origin)


def _inherit_settings(parent: Model, values: Mapping[str, Any]) -> dict[str, Any]:
    """Spec fields in `values` replace the parent's entirely; the other settings are merged."""
    spec = parent.spec
    recipe = spec.training.get("recipe", {})
    defaults = {"postprocess": spec.postprocess.model_dump(exclude=CALIBRATED_FIELDS)}
    for name, fields in _INHERITED_STAGE_FIELDS.items():
        inherited = {key: value for key, value in recipe.get(name, {}).items() if key in fields}
        defaults[name] = _FINE_TUNING_STAGE | inherited
    parent_stage = recipe.get("ensemble_training", {})
    if "batch" in parent_stage:
        max_batch = max(2, _MAX_INHERITED_BATCH_PIXELS // parent_stage["crop_px"] ** 2)
        defaults["ensemble_training"]["batch"] = min(parent_stage["batch"], max_batch)
    spec_values = spec.model_dump(include=_INHERITED_SPEC_FIELDS)
    if values.get("gsd", spec.gsd) != spec.gsd:
        spec_values.pop("min_gsd", None)
    return spec_values | merge_config(defaults, values)


def _build_option_datasets(options: TrainOptions) -> dict[str, list[dict[str, Any]]]:
    """Return the datasets that the options define, under the config keys that they extend."""

    def build_dataset(**paths: Location | None) -> dict[str, Any]:
        absolute_paths = {key: make_absolute(path) for key, path in drop_none(**paths).items()}
        categories = options.categories if "labels" in paths else None
        absolute_paths |= drop_none(categories=categories or None)
        return absolute_paths | drop_none(
            gsd=options.gsd, crs=options.crs, dates=options.dates, date_pattern=options.date_pattern
        )

    training = []
    if options.images:
        training.append(
            build_dataset(
                images=options.images, labels=options.labels, labelled_area=options.labelled_area
            )
        )
    training += [build_dataset(images=path) for path in options.negatives]
    for supervision, paths in (("presence", options.positives), ("unlabelled", options.unlabelled)):
        training += [build_dataset(images=path) | {"supervision": supervision} for path in paths]
    validation = []
    if options.val_images:
        validation.append(build_dataset(images=options.val_images, labels=options.val_labels))
    return {"data": training, "validation": validation}


def _resolve_dataset(
    dataset: dict[str, Any], data_root: str, default_gsd: float | None
) -> dict[str, Any]:
    paths = {
        key: resolve_path(dataset[key], data_root) for key in DATASET_PATH_FIELDS if dataset[key]
    }
    return {**dataset, **paths, "gsd": dataset["gsd"] or default_gsd}

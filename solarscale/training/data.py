"""Opening a config's datasets as training, validation and weakly labeled chips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.datasets.annotations.reading import has_vector_labels
from solarscale.datasets.chips import Chip, ChipSample, ChipSpec, ChipWrapper, Dataset
from solarscale.datasets.loading import list_images, open_chips, open_sources
from solarscale.datasets.masks import resize_sample
from solarscale.datasets.splitting import exclude_validation_area, split_by_area
from solarscale.datasets.weak_labels import WeakChip, open_weak_chips
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.inference.resolution import compute_median_gsd
from solarscale.models.spec import select_gsd
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig, TrainingDataset


@dataclass(frozen=True)
class WeightedChip[C]:
    """A chip at the resolution of its dataset.

    Attributes:
        chip: The chip.
        weight: Its relative sampling weight.
        scale: Pixels of the model's `gsd` per pixel of the chip: 1, or less for a finer chip.
        is_labeled_by_parent: Whether the parent model labels a weak chip, instead of the teacher.
    """

    chip: C
    weight: float
    scale: float
    is_labeled_by_parent: bool = False


class TrainingData(NamedTuple):
    """The chips of a job. Validation chips have the model's `gsd`."""

    training: ChipPool
    validation: ChipPool
    weak_chips: Sequence[WeightedChip[WeakChip]]


@dataclass(frozen=True)
class _ResizedChip(ChipWrapper):
    """A coarser copy of a chip. It implements `Chip`."""

    scale: float

    @property
    def has_panels(self) -> bool:
        return self.chip.has_panels

    @property
    def identity(self) -> str:
        return f"{self.chip.identity}, {self.scale}"

    def load(self) -> ChipSample:
        return resize_sample(self.chip.load(), self.scale)


def open_training_data(config: TrainingConfig, model_spec: ChipSpec) -> TrainingData:
    """Open and split the datasets of `config`.

    Args:
        config: The config, with absolute dataset paths.
        model_spec: The model's resolution, bands and classes.

    Returns:
        The chips. Weak chips never validate, and overlap no polygon-labeled chip.

    Raises:
        InputError: The data cannot be read, either split has no panels, or an image has two roles.
    """
    _check_image_roles(config)
    training, validation = _split_labeled_chips(config, model_spec)
    labeled_chips = [entry.chip for entry in (*training, *validation)]
    weak_chips = [
        entry
        for dataset in config.data
        if dataset.has_weak_labels(config.classes)
        for entry in _open_weak_dataset(dataset, config, model_spec, labeled_chips)
    ]
    data = TrainingData(
        training=extend_pool(ChipPool([], []), training),
        validation=ChipPool(
            [_resize_to_model(entry) for entry in validation],
            [entry.weight for entry in validation],
        ),
        weak_chips=weak_chips,
    )
    _check_splits_have_panels(config, data)
    return data


def extend_pool(pool: ChipPool, entries: Iterable[WeightedChip]) -> ChipPool:
    """Return `pool` plus `entries`. A fine chip splits its weight with a coarser copy."""
    chips = list(pool.chips)
    weights = list(pool.weights)
    for entry in entries:
        copies = [entry.chip] if entry.scale == 1 else [entry.chip, _resize_to_model(entry)]
        chips += copies
        weights += [entry.weight / len(copies)] * len(copies)
    return ChipPool(chips, weights)


def get_original_chip(chip: Chip) -> tuple[Chip, float]:
    """Return a pool's chip at the resolution of a scan, and its pixel size over the model's."""
    return (chip.chip, chip.scale) if isinstance(chip, _ResizedChip) else (chip, 1)


def _resize_to_model(entry: WeightedChip[Chip]) -> Chip:
    return entry.chip if entry.scale == 1 else _ResizedChip(entry.chip, entry.scale)


def _select_chip_spec(dataset: Dataset, config: TrainingConfig, model_spec: ChipSpec) -> ChipSpec:
    """Choose the resolution at which a scan would segment the dataset."""
    if config.min_gsd is None:
        return model_spec
    sources = open_sources(dataset)
    source_gsd = dataset.gsd or model_spec.gsd
    if all(source.is_georeferenced for source in sources):
        source_gsd = compute_median_gsd(sources, compute_source_gsds(sources))
    gsd = select_gsd(source_gsd, config.min_gsd, model_spec.gsd)
    return model_spec._replace(gsd=gsd)


def _split_labeled_chips(
    config: TrainingConfig, model_spec: ChipSpec
) -> tuple[list[WeightedChip[Chip]], list[WeightedChip[Chip]]]:
    training: list[WeightedChip[Chip]] = []
    validation: list[WeightedChip[Chip]] = []
    for validation_dataset in config.validation:
        spec = _select_chip_spec(validation_dataset, config, model_spec)
        validation += [
            WeightedChip(chip, validation_dataset.weight, spec.gsd / model_spec.gsd)
            for chip in open_chips(validation_dataset, spec)
        ]
    for dataset in config.data:
        if dataset.has_weak_labels(config.classes):
            continue
        spec = _select_chip_spec(dataset, config, model_spec)
        scale = spec.gsd / model_spec.gsd
        chips = list(open_chips(dataset, spec))
        if dataset.labels and not any(chip.has_panels for chip in chips):
            raise InputError(
                f"{dataset.labels} marks no panel on {dataset.images}. Check that they belong "
                "together, and pass imagery without panels as ",
                Parameter("negatives"),
                ".",
            )
        if not dataset.training_only and not (config.validation and dataset.labels):
            chips, held_out_chips = split_by_area(chips, config.validation_share, config.seed)
            validation += [WeightedChip(chip, dataset.weight, scale) for chip in held_out_chips]
        training += [WeightedChip(chip, dataset.weight, scale) for chip in chips]

    trimmed_chips = exclude_validation_area(
        [entry.chip for entry in training], [entry.chip for entry in validation]
    )
    training = [
        replace(entry, chip=chip)
        for entry, chip in zip(training, trimmed_chips, strict=True)
        if chip
    ]
    return training, validation


def _open_weak_dataset(
    dataset: TrainingDataset,
    config: TrainingConfig,
    model_spec: ChipSpec,
    labeled_chips: Sequence[Chip],
) -> list[WeightedChip[WeakChip]]:
    if dataset.labelled_area or not config.supports_teacher:
        raise InputError(
            f"{redact_url(dataset.labels)} has boxes, which need red, green and blue bands, one "
            "panel class and no ",
            Parameter("labelled_area"),
            ". Change those, or use polygons.",
        )
    spec = _select_chip_spec(dataset, config, model_spec)
    chips = open_weak_chips(dataset, spec, has_panels=dataset.supervision == "presence")
    trimmed_chips = exclude_validation_area([chip.chip for chip in chips], labeled_chips)
    scale = spec.gsd / model_spec.gsd
    is_labeled_by_parent = dataset.supervision == "background"
    return [
        WeightedChip(replace(chip, chip=trimmed), dataset.weight, scale, is_labeled_by_parent)
        for chip, trimmed in zip(chips, trimmed_chips, strict=True)
        if trimmed
    ]


def _check_image_roles(config: TrainingConfig) -> None:
    """An image may have one role. Vector labels are one role, as their areas are separated."""
    roles = [(dataset, _get_role(dataset)) for dataset in config.data]
    roles_by_path: dict[str, str] = {}
    for dataset, role in (*roles, *((dataset, "validation") for dataset in config.validation)):
        if dataset.labelled_area or role == "background":
            continue
        if has_vector_labels(dataset):
            role = "labeled"
        for raster_file in list_images(dataset):
            first_role = roles_by_path.setdefault(raster_file.path, role)
            if first_role != role:
                raise InputError(
                    f"{redact_url(raster_file.path)} is used as {first_role} and as {role} "
                    "imagery. Remove it from one of the datasets."
                )


def _get_role(dataset: TrainingDataset) -> str:
    if dataset.supervision != "complete":
        return dataset.supervision
    return "training" if dataset.labels else "panel-free"


def _check_splits_have_panels(config: TrainingConfig, data: TrainingData) -> None:
    labeled_datasets = [
        entry for entry in config.data if entry.labels and not entry.has_weak_labels(config.classes)
    ]
    if not any(chip.has_panels for chip in data.training.chips):
        raise InputError(
            f"{(*labeled_datasets, *config.data)[0].images}: all of its panels are in the "
            "validation area. Validate on another area, or label more."
        )
    if any(chip.has_panels for chip in data.validation.chips):
        return
    validation_datasets = [
        *config.validation,
        *(entry for entry in labeled_datasets if not entry.training_only),
    ]
    if validation_datasets:
        problem = (
            f"{validation_datasets[0].images}: no labeled panels remain for validation. "
            "Label a second area"
        )
    else:
        problem = (
            "Every dataset with masks or polygons has training_only, so no labeled panels remain "
            "for validation. Remove it from one of them"
        )
    raise InputError(
        f"{problem}, or set ", Parameter("val_images"), " and ", Parameter("val_labels"), "."
    )

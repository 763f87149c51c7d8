"""Expanding a sweep's config into trials, and into the table rows that they fill."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from solarscale.core.config import merge_config, validate_config
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.evaluation.sweeps.config import MotionConfig, ResolutionConfig, SweepConfig
from solarscale.evaluation.sweeps.degradation import Downsampling, MotionBlur
from solarscale.evaluation.sweeps.inputs import DatasetInspector
from solarscale.evaluation.sweeps.trials import ScoringTrial, TrainingTrial
from solarscale.models.artifact import Model, load_model
from solarscale.models.spec import select_gsd
from solarscale.training.config import TrainingConfig


class PlannedRow(NamedTuple):
    """A row of a result table.

    Attributes:
        table_name: `resolution`, `matrix` or `motion`.
        conditions: The leading columns, which identify the row.
        trial: The trial that gives its scores. Rows with the same inputs share a trial key.
    """

    table_name: str
    conditions: dict[str, Any]
    trial: ScoringTrial


def plan_rows(
    config: SweepConfig, create_inspector: Callable[..., DatasetInspector] = DatasetInspector
) -> list[PlannedRow]:
    """Validate a sweep's datasets and plan its tables.

    Args:
        config: The sweep, with absolute paths.
        create_inspector: Takes the bands and the classes, and gives access to the datasets.

    Returns:
        The rows of all tables, in table order.

    Raises:
        InputError: The training settings or a dataset are invalid, or test data is not disjoint
            from the training data.
    """
    resolutions = sorted(config.resolutions, key=lambda resolution: resolution.gsd)
    parent = load_model(config.start_from) if config.start_from else None
    training_config = _validate_training_configs(config, resolutions, parent)
    # Raises InputError if the scoring options are out of range.
    config.scoring.build_rules(training_config.classes, training_config.postprocess)

    inspector = create_inspector(training_config.bands, training_config.classes)
    sections = (config, *resolutions)
    fit_datasets = [
        dataset for section in sections for dataset in (*section.train, *section.validation)
    ]
    test_datasets = [dataset for section in sections for dataset in section.test]
    test_datasets += [dataset for frames in config.motion.frames for dataset in frames.test]
    inspector.check_disjoint(fit_datasets, test_datasets)

    baselines = {
        resolution.gsd: _plan_baseline(config, resolution, parent, inspector)
        for resolution in resolutions
    }
    return [
        *(PlannedRow("resolution", {"gsd_m": gsd}, trial) for gsd, trial in baselines.items()),
        *_plan_matrix(config, resolutions, baselines),
        *_plan_simulated_motion(config.motion, baselines),
        *_plan_real_motion(config.motion, baselines, inspector),
    ]


def _validate_training_configs(
    config: SweepConfig, resolutions: Sequence[ResolutionConfig], parent: Model | None
) -> TrainingConfig:
    """Validate the training settings of every resolution, and return those of the first."""
    inherited_values = parent.spec.model_dump(include={"bands", "classes"}) if parent else {}
    training_configs = []
    for resolution in resolutions:
        values = inherited_values | merge_config(config.recipe, resolution.recipe)
        training_configs.append(validate_config(TrainingConfig, values, "the sweep's recipe"))
    if len({(training.bands, training.classes) for training in training_configs}) > 1:
        raise InputError("resolutions: all need the same bands and classes. Set them in 'recipe'.")
    return training_configs[0]


def _plan_baseline(
    config: SweepConfig,
    resolution: ResolutionConfig,
    parent: Model | None,
    inspector: DatasetInspector,
) -> ScoringTrial:
    """Plan a model that is trained and tested at the same resolution."""
    gsd = resolution.gsd
    section = resolution if resolution.train else config
    datasets_by_key = {
        "data": section.train,
        "validation": resolution.validation or section.validation,
    }
    values = merge_config(config.recipe, resolution.recipe)
    if not parent and values.get("init", "auto") == "auto":
        values["init"] = "imagenet"  # The starter may have been trained on the test data.
    data_fingerprints = [
        inspector.compute_fingerprint(datasets) for datasets in datasets_by_key.values()
    ]
    fingerprint = compute_fingerprint(gsd, values, data_fingerprints, parent.id if parent else None)
    for key, datasets in datasets_by_key.items():
        values[key] = [dataset.model_dump() for dataset in datasets]
    # An inherited `min_gsd` would train the model on finer pixels than those of its resolution.
    values.setdefault("min_gsd", None)
    training = TrainingTrial(gsd, values | {"gsd": gsd}, config.start_from, fingerprint)

    test_datasets = resolution.test or config.test
    inspector.check_resolution(test_datasets, gsd)
    test_fingerprint = inspector.compute_fingerprint(test_datasets)
    return ScoringTrial(training, gsd, test_datasets, test_fingerprint, config.scoring)


def _plan_matrix(
    config: SweepConfig,
    resolutions: Sequence[ResolutionConfig],
    baselines: Mapping[float, ScoringTrial],
) -> Iterator[PlannedRow]:
    if len(baselines) == 1:
        return
    input_modes = dict.fromkeys(config.matrix)
    for input_mode, train_gsd, resolution in product(input_modes, baselines, resolutions):
        test_gsd = resolution.gsd
        trial = replace(baselines[test_gsd], training=baselines[train_gsd].training)
        if input_mode == "resampled":
            # Reading downsamples finer imagery anyway, so only coarser imagery is simulated.
            is_simulated = test_gsd > train_gsd and not resolution.test
            degradation = Downsampling(test_gsd / train_gsd) if is_simulated else None
            gsd = select_gsd(test_gsd, trial.training.min_gsd, train_gsd)
            trial = replace(trial, gsd=gsd, degradation=degradation)
        conditions = {"feed": input_mode, "train_gsd_m": train_gsd, "test_gsd_m": test_gsd}
        yield PlannedRow("matrix", conditions, trial)


def _plan_simulated_motion(
    motion: MotionConfig, baselines: Mapping[float, ScoringTrial]
) -> Iterator[PlannedRow]:
    speeds = sorted({0.0, *motion.speeds_m_s}) if motion.speeds_m_s else []
    for (gsd, baseline), speed in product(baselines.items(), speeds):
        blur_px = speed * motion.exposure_s / gsd
        conditions = {"blur": "simulated", "gsd_m": gsd, "speed_m_s": speed, "blur_px": blur_px}
        trial = replace(baseline, degradation=MotionBlur(blur_px) if speed else None)
        yield PlannedRow("motion", conditions, trial)


def _plan_real_motion(
    motion: MotionConfig, baselines: Mapping[float, ScoringTrial], inspector: DatasetInspector
) -> Iterator[PlannedRow]:
    for frames in sorted(motion.frames, key=lambda frames: (frames.gsd, frames.speed_m_s)):
        conditions = {
            "blur": "real",
            "gsd_m": frames.gsd,
            "speed_m_s": frames.speed_m_s,
            "blur_px": None,
        }
        trial = replace(
            baselines[frames.gsd],
            test_datasets=frames.test,
            test_fingerprint=inspector.compute_fingerprint(frames.test),
        )
        yield PlannedRow("motion", conditions, trial)

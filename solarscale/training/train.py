"""The `train` command: from labeled imagery to a model directory."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import torch

from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.core.locations import Location, redact_url
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.core.ray_session import open_ray_session
from solarscale.core.storage import StoragePrefix
from solarscale.core.system import get_cpu_count
from solarscale.geo.staged_frames import VectorInput
from solarscale.models.artifact import Model, load_model
from solarscale.models.device import resolve_device
from solarscale.models.networks.container import Networks
from solarscale.training.calibration import calibrate_model
from solarscale.training.cascade_calibration import add_verifier
from solarscale.training.config import DATASET_PATH_FIELDS
from solarscale.training.curves import write_curves
from solarscale.training.distillation import prepare_student_job
from solarscale.training.job import TrainingJob, prepare_job
from solarscale.training.model_directory import check_model_directory
from solarscale.training.options import TrainOptions, build_training_config, check_train_options
from solarscale.training.pruning import check_pruning, prune_model
from solarscale.training.quantization import add_int8_networks
from solarscale.training.sampler import sample_image_batches
from solarscale.training.trainer import run_training
from solarscale.training.workers.base import TrainingState
from solarscale.training.workers.local import LocalWorker

_RECORDED_PATH_COMPONENTS = 3

_logger = logging.getLogger(__name__)


@dataclass
class TrainResult:
    """The result of `train`.

    Attributes:
        model: The location of the model directory.
        seconds: The wall-clock time.
        validation: `objects`, `precision`, `recall`, `f1` and `area_error` on the validation
            data, which also chose the thresholds, and `is_reliable`: whether it has 30 objects.
    """

    model: str
    seconds: float
    validation: dict[str, float]


def train(
    images: Location | None = None,
    labels: VectorInput | None = None,
    *,
    out: Location,
    val_images: Location | None = None,
    val_labels: VectorInput | None = None,
    categories: str | Sequence[str] = (),
    negatives: Sequence[Location] = (),
    positives: Sequence[Location] = (),
    unlabelled: Sequence[Location] = (),
    labelled_area: VectorInput | None = None,
    gsd: float | None = None,
    model_gsd: float | None = None,
    start_from: Location | None = None,
    epochs: int | None = None,
    crs: str | None = None,
    dates: str | None = None,
    date_pattern: str | None = None,
    config: Location | Mapping[str, Any] | None = None,
    data_root: Location | None = None,
    checkpoints: Location | None = None,
    overwrite: bool = False,
    ray: str | None = None,
    device: str = "auto",
    workers: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> TrainResult:
    """Train and calibrate a model. Repeating an interrupted call resumes it.

    Args:
        images: The training imagery.
        labels: Masks, a vector file, COCO, YOLO or LabelMe annotations, or a CSV file of boxes.
        out: The model directory to write.
        val_images: The validation imagery. By default it is split from the training data.
        val_labels: The labels of `val_images`.
        categories: The annotation categories that are panels, each as `NAME` or `NAME=CLASS`.
        negatives: Imagery that contains no panels.
        positives: Images that each contain a panel somewhere. The teacher outlines the panels.
        unlabelled: Imagery without labels. The teacher labels it.
        labelled_area: Polygons outside which `images` is ignored.
        gsd: The pixel size in meters of non-georeferenced images, and the default of `model_gsd`.
        model_gsd: The model's pixel size in meters.
        start_from: A model to fine-tune.
        epochs: The epochs of each stage. 0 only calibrates.
        crs: Replaces a missing, local or incomplete CRS of imagery and labels.
        dates: Excludes imagery dated outside this period, as in `scan`.
        date_pattern: The format of dates in file names.
        config: A `TrainingConfig` as a YAML file, the name of a packaged config, or a mapping.
        data_root: The base of relative paths in `config`. The default is the file's directory.
        checkpoints: The checkpoint directory. The default is `out` with the suffix `.checkpoints`.
        overwrite: Whether to replace a model in `out`.
        ray: `off`, `local` or a cluster address. By default, several workers use a local Ray.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        workers: The number of data-parallel workers. The default is one per GPU, or per node.
        progress: Called after each training step and each calibration chip.

    Returns:
        The model's location and validation scores.

    Raises:
        InputError: An argument or the data is invalid, or training diverged.
        IncompleteError: Ray workers failed repeatedly. The checkpoints remain.
    """
    options = TrainOptions(
        images=images,
        labels=labels,
        out=out,
        val_images=val_images,
        val_labels=val_labels,
        categories=categories,
        negatives=negatives,
        positives=positives,
        unlabelled=unlabelled,
        labelled_area=labelled_area,
        gsd=gsd,
        model_gsd=model_gsd,
        start_from=start_from,
        epochs=epochs,
        crs=crs,
        dates=dates,
        date_pattern=date_pattern,
        config=config,
        data_root=data_root,
        checkpoints=checkpoints,
        overwrite=overwrite,
        mode=ExecutionMode(ray),
        device=device,
        workers=workers,
    )
    return _train_model(options, progress)


def _train_model(options: TrainOptions, progress: ProgressCallback) -> TrainResult:
    start_time = time.perf_counter()
    output_directory = StoragePrefix.from_location(options.out)
    checkpoint_root = StoragePrefix.from_location(
        options.checkpoints or f"{output_directory.location}.checkpoints"
    )
    is_resuming = not checkpoint_root.is_empty()
    check_model_directory(output_directory, overwrite=options.overwrite, is_resuming=is_resuming)
    check_train_options(options)

    parent = load_model(options.start_from) if options.start_from else None
    if parent and parent.spec.ensemble.has_onnx:
        raise InputError(
            Parameter("start_from", parent.origin),
            " is from ONNX, which cannot be trained. Import the network's safetensors instead.",
        )
    job = prepare_job(build_training_config(options, parent), parent)
    check_pruning(job.initial_model, job.config)
    _logger.info(
        "Training a model for %g m pixels on %d chips, with %d validation chips.",
        job.initial_model.spec.gsd,
        len(job.training.chips),
        len(job.validation.chips),
    )
    checkpoint_directory = checkpoint_root / job.fingerprint
    # The teacher and calibration run on this machine, which may lack the cluster's GPUs.
    local_device = "auto" if options.mode.is_cluster else options.device

    def fit_model(warmup_job: TrainingJob, directory: StoragePrefix) -> Model:
        return _build_model(warmup_job, _fit_weights(warmup_job, directory, options, progress))

    initial_model = job.initial_model  # The teacher's warm-up replaces that of `job`.
    student_directory = checkpoint_directory
    if job.weak_chips and _has_epochs(job):
        device = resolve_device(local_device)
        job = prepare_student_job(job, fit_model, checkpoint_directory, device, progress, parent)
        student_directory = checkpoint_directory / "student"
    if job.config.prune_to < 1:
        batches = sample_image_batches(job.training, job.config)
        initial_model = prune_model(job.initial_model, job.config.prune_to, batches)
        job = replace(job, initial_model=initial_model)
    state = _fit_weights(job, student_directory, options, progress)
    job = replace(job, initial_model=initial_model)
    model = _finalize_model(
        job, state, local_device, progress, parent if _has_epochs(job) else None
    )
    write_curves(output_directory, state["history"])
    model.save(output_directory.location)
    checkpoint_directory.delete_tree()
    if not options.checkpoints:
        checkpoint_root.delete_if_empty()
    scores = load_model(output_directory.location).spec.scores["validation"]
    return TrainResult(str(output_directory), time.perf_counter() - start_time, scores)


def _has_epochs(job: TrainingJob) -> bool:
    return bool(job.config.ensemble_training.epochs or job.config.screen_training.epochs)


def _fit_weights(
    job: TrainingJob,
    checkpoint_directory: StoragePrefix,
    options: TrainOptions,
    progress: ProgressCallback,
) -> TrainingState:
    if not _has_epochs(job):
        weights = Networks.from_model(job.initial_model).state_dict()
        return TrainingState(weights=weights, history=[], finished=[])

    gpu_count = torch.cuda.device_count() if options.device in ("auto", "cuda") else 0
    mode = options.mode.resolve_default(prefer_ray=(options.workers or gpu_count) > 1)
    requested_workers = options.workers or 1
    if not mode.uses_ray:
        if requested_workers > 1:
            raise InputError(
                Parameter("workers", options.workers),
                " needs Ray. Omit ",
                Parameter("ray", "off"),
                ".",
            )
        worker = LocalWorker(resolve_device(options.device), checkpoint_directory, progress)
        return run_training(job, worker)

    with open_ray_session(str(mode.ray), max(get_cpu_count(), requested_workers)):
        from solarscale.training.workers.ray_train import run_on_ray_workers

        return run_on_ray_workers(
            partial(run_training, job),
            checkpoint_directory,
            mode=mode,
            device=options.device,
            worker_count=options.workers,
            progress=progress,
        )


def _build_model(job: TrainingJob, state: TrainingState) -> Model:
    networks = Networks(job.initial_model.spec)
    networks.load_state_dict(state["weights"])
    return replace(job.initial_model, weights=networks.serialize_weights())


def _finalize_model(
    job: TrainingJob,
    state: TrainingState,
    device: str,
    progress: ProgressCallback,
    parent: Model | None = None,
) -> Model:
    """Add provenance, int8 networks and calibrated thresholds to the trained weights."""
    model = _build_model(job, state)
    if initial_share := job.config.ensemble_training.initial_share:
        networks = Networks.from_model(model)
        networks.interpolate_ensemble(Networks.from_model(job.initial_model), initial_share)
        model = replace(model, weights=networks.serialize_weights())
    model = model.replace_spec(training={**model.spec.training, **_build_provenance(job)})
    model = add_verifier(model)
    if job.config.int8:
        _logger.info("Quantizing the networks to int8 for CPUs.")
        model = add_int8_networks(model, job, device)
    return calibrate_model(model, job.validation, job.config, device, progress, parent)


def _build_provenance(job: TrainingJob) -> dict[str, Any]:
    config = job.config.model_dump(mode="json", exclude={"ensemble", "screen"}, exclude_none=True)
    # Models get published, and full paths may be private.
    for dataset in (*config["data"], *config["validation"]):
        for key in dataset.keys() & DATASET_PATH_FIELDS:
            components = PurePosixPath(redact_url(dataset[key])).parts
            dataset[key] = "/".join(components[-_RECORDED_PATH_COMPONENTS:])
    chip_counts = {"training": len(job.training.chips), "validation": len(job.validation.chips)}
    return {"chips": chip_counts, "recipe": config}

"""The `model import` command."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Self

import safetensors.torch
import torch
from pydantic import Field, field_validator, model_validator

from solarscale.core.config import Settings, validate_keywords
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.core.executor import ExecutionMode
from solarscale.core.locations import Location, make_absolute, redact_url
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.core.storage import StoragePrefix
from solarscale.datasets.chips import Dataset, GsdMeters
from solarscale.models.artifact import Model
from solarscale.models.backends.graphs import create_example_batch
from solarscale.models.networks.container import Networks
from solarscale.models.runner import check_device
from solarscale.models.spec import CELL_PX, EnsembleSpec, ModelSpec, Postprocess, UnitInterval
from solarscale.training.importing.network import ImportedNetwork
from solarscale.training.importing.onnx_reader import read_onnx_network
from solarscale.training.importing.screen_distillation import distill_screen
from solarscale.training.importing.smp_reader import read_smp_network
from solarscale.training.importing.sources import locate_network
from solarscale.training.model_directory import check_model_directory

_MEMBER_NAME = "imported"
_HALOS_PX = (32, 48, 64, 96)
"""The first is used at which the network accepts the smallest crop."""


@dataclass
class ModelImportResult:
    """The result of `model_import`.

    Attributes:
        model: The location of the model directory.
        screen: With a screen, `objects`, the network's detections in held-out imagery;
            `recall`, the fraction of them that pass; and `work_fraction`, the network's input
            relative to a scan without the screen.
    """

    model: str
    screen: dict[str, float] | None


class _ImportSettings(Settings):
    gsd: GsdMeters
    bands: tuple[str, ...] = Field(min_length=1)
    mean: tuple[UnitInterval, ...]
    std: tuple[Annotated[float, Field(gt=0, le=1)], ...]
    threshold: float = Field(gt=0, le=1)
    min_confidence: UnitInterval
    screen_recall: float = Field(gt=0, le=1)

    @field_validator("mean", "std", mode="before")
    @classmethod
    def _check_scale(cls, values: Sequence[float]) -> Sequence[float]:
        if any(float(value) > 1 for value in values):
            raise ValueError("values apply to pixels from 0 to 1; divide them by 255")
        return values

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if not len(self.bands) == len(self.mean) == len(self.std):
            raise ValueError(f"mean and std need one value for each of {', '.join(self.bands)}")
        return self


def model_import(
    path: Location,
    *,
    gsd: float,
    mean: Sequence[float],
    std: Sequence[float],
    out: Location,
    architecture: str | None = None,
    encoder: str | None = None,
    panel_class: int | None = None,
    bands: Sequence[str] = RGB_BANDS,
    threshold: float = 0.5,
    min_confidence: float = 0,
    images: Location | None = None,
    images_gsd: float | None = None,
    screen_recall: float = 0.99,
    overwrite: bool = False,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
) -> ModelImportResult:
    """Make a model directory from a network that was trained elsewhere. No pickle is loaded.

    Args:
        path: A directory from segmentation-models-pytorch's `save_pretrained`, a safetensors or
            ONNX file, or `hf://OWNER/NAME[@REVISION][/FILE]`.
        gsd: The pixel size in meters at which the network was trained.
        mean: Subtracted from each band, whose values range from 0 to 1.
        std: Divides each band after that.
        out: The model directory to write.
        architecture: For bare safetensors, the class, such as `unet`.
        encoder: For bare safetensors, the encoder, such as `resnet34`.
        panel_class: The output channel of panels. It is required with more than two channels.
        bands: The network's input bands, in order.
        threshold: The probability from which a pixel is a panel.
        min_confidence: The mean probability from which an object is a detection.
        images: Unlabeled imagery with some panels, on which a screen is distilled.
        images_gsd: The pixel size of `images` without georeferencing. The default is `gsd`.
        screen_recall: The fraction of the network's detections that the screen must pass.
        overwrite: Whether to replace a model in `out`.
        device: Where to distill: `auto`, `cpu`, `cuda` or `cuda:N`.
        progress: Called after each batch of the distillation.

    Returns:
        The model's location, and the screen's scores.

    Raises:
        InputError: An argument is invalid, or the network cannot be read or run.
    """
    values = {"gsd": gsd, "bands": bands, "mean": mean, "std": std, "threshold": threshold}
    values |= {"min_confidence": min_confidence, "screen_recall": screen_recall}
    settings = validate_keywords(_ImportSettings, values, "model import")
    check_device(device, ExecutionMode("off"))
    output_directory = StoragePrefix.from_location(out)
    check_model_directory(output_directory, overwrite=overwrite)

    name = redact_url(str(path))
    with tempfile.TemporaryDirectory() as download_directory:
        file = locate_network(path, Path(download_directory))
        if file.suffix.lower() == ".onnx":
            network = read_onnx_network(file, name, len(bands), panel_class)
        else:
            network = read_smp_network(
                file,
                name,
                len(bands),
                architecture=architecture,
                encoder=encoder,
                panel_class=panel_class,
            )
    model = _build_model(network, settings, name)
    if images is not None:
        dataset_values = {"images": make_absolute(images), "gsd": images_gsd or gsd}
        dataset = validate_keywords(Dataset, dataset_values, "model import")
        model = distill_screen(model, dataset, screen_recall, device, progress)
    model.save(output_directory.location)
    return ModelImportResult(str(output_directory), model.spec.scores.get("screen"))


def _build_model(network: ImportedNetwork, settings: _ImportSettings, name: str) -> Model:
    weights = safetensors.torch.save(
        {
            f"ensemble.members.{_MEMBER_NAME}.{key}": tensor.contiguous()
            for key, tensor in network.weights.items()
        }
    )
    # Models get published, and a local path may be private.
    source = name if name.startswith("hf://") else PurePosixPath(name).name
    input_px = getattr(network.spec, "input_px", None)
    is_small = input_px is not None and input_px < 4 * _HALOS_PX[0]
    for halo_px in (CELL_PX,) if is_small else _HALOS_PX:
        spec = ModelSpec(
            gsd=settings.gsd,
            bands=settings.bands,
            mean=tuple(255 * value for value in settings.mean),
            std=tuple(255 * value for value in settings.std),
            ensemble=EnsembleSpec(members={_MEMBER_NAME: network.spec}, halo_px=halo_px),
            screen=None,
            postprocess=Postprocess(
                threshold=settings.threshold, min_confidence=settings.min_confidence
            ),
            training={"imported_from": source},
        )
        model = Model(spec, weights, origin=name)
        if _segments_smallest_crop(model):
            return model
    raise InputError(
        f"{name} does not return a mask of its input's size for small crops. Export it to ONNX "
        "with a fixed input size."
    )


@torch.inference_mode()
def _segments_smallest_crop(model: Model) -> bool:
    pixels = create_example_batch(model.spec).permute(0, 3, 1, 2).float()
    ensemble = Networks.from_model(model).ensemble
    try:
        return ensemble(pixels)[_MEMBER_NAME].shape[2:] == pixels.shape[2:]
    except AssertionError, RuntimeError, ValueError:
        return False

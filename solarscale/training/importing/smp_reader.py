"""Reading a segmentation-models-pytorch network from a safetensors file."""

import json
import re
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from solarscale.core.config import drop_none, validate_config
from solarscale.core.errors import InputError, Parameter
from solarscale.models.networks.architectures import build_member
from solarscale.models.spec import SmpSpec
from solarscale.training.importing.network import ImportedNetwork, select_panel_index
from solarscale.training.importing.sources import SMP_CONFIG_FILE

_HEAD_WEIGHT = re.compile(r"(?P<prefix>.*)segmentation_head\..*weight")
_NETWORK_PARTS = ("encoder.", "decoder.", "segmentation_head.")
_SPEC_FIELDS = {
    "_model_class": "architecture",
    "encoder_name": "encoder",
    "encoder_depth": "depth",
    "decoder_channels": "decoder_channels",
}
_UNUSED_KEYS = {"encoder_weights", "classes", "in_channels", "aux_params", "activation"}


def read_smp_network(
    path: Path,
    name: str,
    band_count: int,
    *,
    architecture: str | None,
    encoder: str | None,
    panel_class: int | None,
) -> ImportedNetwork:
    """Read weights, and the `config.json` that `save_pretrained` writes next to them.

    Args:
        path: The safetensors file. A wrapper's key prefix, such as `model.`, is removed.
        name: The location to name in errors.
        band_count: The expected number of input channels.
        architecture: The class name, if there is no `config.json`.
        encoder: The encoder's name, if there is no `config.json`.
        panel_class: The output channel of panels.

    Raises:
        InputError: A file is corrupt, the architecture is unknown, or the weights do not match it.
    """
    weights, channel_count = _read_weights(path, name)
    config = _read_config(path.with_name(SMP_CONFIG_FILE), name)
    config |= drop_none(_model_class=architecture, encoder_name=encoder)
    if not {"_model_class", "encoder_name"} <= config.keys():
        raise InputError(
            f"{name} has no {SMP_CONFIG_FILE} from save_pretrained. Set ",
            Parameter("architecture"),
            " and ",
            Parameter("encoder"),
            ", for example to unet and resnet34.",
        )
    values = {field: config[key] for key, field in _SPEC_FIELDS.items() if key in config}
    option_keys = config.keys() - _SPEC_FIELDS.keys() - _UNUSED_KEYS
    values["options"] = {key: config[key] for key in sorted(option_keys)}
    values["output"] = {
        "channel_count": channel_count,
        "panel_index": select_panel_index(name, channel_count, panel_class),
        "is_multilabel": config.get("activation") == "sigmoid",
    }
    spec = validate_config(SmpSpec, values, name)
    network = build_member(spec, band_count, 2, pretrained=False)
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        first_mismatch = str(error).splitlines()[1].strip()[:200]
        raise InputError(
            f"{name}: the weights do not match {spec.architecture} with {spec.encoder} on "
            f"{band_count} bands ({first_mismatch}). Check those names and ",
            Parameter("bands"),
            ", or save the network with save_pretrained, which records all of its options.",
        ) from None
    return ImportedNetwork(spec, network.state_dict())


def _read_weights(path: Path, name: str) -> tuple[dict[str, Tensor], int]:
    """Return the segmentation network's tensors, and its number of output channels."""
    try:
        tensors = safetensors.torch.load_file(path)
    except SafetensorError as error:
        raise InputError(f"{name} is not a safetensors file ({error}). Save it again.") from None
    matches = [match for key in sorted(tensors) if (match := _HEAD_WEIGHT.fullmatch(key))]
    if not matches:
        raise InputError(
            f"{name} has no segmentation_head, so it is not from segmentation-models-pytorch. "
            "Export the network to ONNX."
        )
    last_head = matches[-1]
    prefixes = tuple(last_head["prefix"] + part for part in _NETWORK_PARTS)
    weights = {
        key.removeprefix(last_head["prefix"]): tensor
        for key, tensor in tensors.items()
        if key.startswith(prefixes)
    }
    return weights, len(tensors[last_head.string])


def _read_config(path: Path, name: str) -> dict[str, Any]:
    """Return an empty config if `path` is absent or belongs to another library."""
    if not path.exists():
        return {}
    try:
        config = dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {path.name} is corrupt ({error}). Save it again.") from None
    return config if "encoder_name" in config else {}

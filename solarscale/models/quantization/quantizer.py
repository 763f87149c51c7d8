"""Quantization of a model's convolutions, calibrated on sample batches."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from solarscale.models.artifact import Model
from solarscale.models.backends.graphs import build_graphs
from solarscale.models.backends.openvino_int8 import compile_graph, import_openvino
from solarscale.models.quantization.conversion import convert_graph
from solarscale.models.quantization.nodes import find_convolutions, get_input, get_type_name
from solarscale.models.quantization.rewrites import rewrite_graph
from solarscale.models.quantization.rounding import quantize_weights

_CLIPPED_FRACTION = 1e-4
_ACTIVATION_LEVELS = 256
_INT8_POOLING_CHANNEL_MULTIPLE = 32
"""With other channel counts, pooling is slower in int8 than in float32."""
_PATCHES_PER_LAYER = 4096
"""The number of input patches that guide the rounding of each layer's weights."""


def quantize_model(model: Model, batches: Sequence[np.ndarray]) -> dict[str, bytes]:
    """Build the int8 networks of a model.

    Args:
        model: The float model.
        batches: Representative (crop, y, x, band) uint8 batches, of a valid crop size.

    Returns:
        The value for `Model.int8_files`: an `.xml` and a `.bin` file for each graph.

    Raises:
        Exception: torch or OpenVINO cannot convert a layer. They have no common error type.
    """
    with tempfile.TemporaryDirectory() as directory:
        for name, torch_graph in build_graphs(model).items():
            graph = convert_graph(torch_graph, model.spec)
            rewrite_graph(graph, batches[0])
            _quantize_graph(graph, batches)
            import_openvino().save_model(graph, f"{directory}/{name}.xml", compress_to_fp16=False)
        return {path.name: path.read_bytes() for path in sorted(Path(directory).iterdir())}


@dataclass
class _ActivationRange:
    """The observed range of one tensor. `upper_bound` excludes the `_CLIPPED_FRACTION` largest."""

    is_signed: bool = False
    upper_bound: float = 0.0

    def add_values(self, values: np.ndarray) -> None:
        rank = values.size - 1 - int(values.size * _CLIPPED_FRACTION)
        self.upper_bound = max(self.upper_bound, float(np.partition(values, rank, None)[rank]))
        self.is_signed |= bool(values.min() < 0)


def _quantize_graph(graph: Any, batches: Sequence[np.ndarray]) -> None:
    """Quantize, in place, the convolutions whose input is unsigned: bytes or ReLU outputs."""
    activations = {node: _find_activation(node) for node in find_convolutions(graph)}
    ranges, patches = _observe_inputs(graph, activations, batches)
    upper_bounds = {
        activation: 255 if _is_raw_pixels(activation) else value_range.upper_bound
        for activation, value_range in ranges.items()
        if not value_range.is_signed
    }
    for convolution, activation in activations.items():
        if upper_bounds.get(activation):
            _quantize_kernel(convolution, torch.cat(patches[convolution]))
    for activation, upper_bound in upper_bounds.items():
        if upper_bound:
            _quantize_activation(activation, upper_bound)
    graph.validate_nodes_and_infer_types()


def _find_activation(convolution: Any) -> Any:
    """Return the tensor to quantize for `convolution`: a ReLU's output, or else its own input."""
    tensor = convolution.input_value(0)
    while _is_int8_selection(tensor):
        tensor = get_input(tensor)
    return tensor if get_type_name(tensor) == "Relu" else convolution.input_value(0)


def _is_int8_selection(tensor: Any) -> bool:
    """Whether the producer of `tensor` only selects values, and does so faster on bytes."""
    if get_type_name(tensor) != "MaxPool":
        return get_type_name(tensor) in ("Slice", "DepthToSpace")
    channels = tensor.get_partial_shape()[1]
    return channels.is_static and channels.get_length() % _INT8_POOLING_CHANNEL_MULTIPLE == 0


def _is_raw_pixels(tensor: Any) -> bool:
    while get_type_name(tensor) in ("Convert", "Pad", "Reshape", "Transpose"):
        tensor = get_input(tensor)
    return get_type_name(tensor) == "Parameter"


def _observe_inputs(
    graph: Any, activations: dict[Any, Any], batches: Sequence[np.ndarray]
) -> tuple[dict[Any, _ActivationRange], dict[Any, list[Tensor]]]:
    """Return the range of each activation, and sample input patches of each convolution.

    Args:
        graph: The float graph.
        activations: The result of `_find_activation` for each convolution.
        batches: The inputs of `graph`.
    """
    inputs = [node.input_value(0) for node in activations]
    tensors = list(dict.fromkeys([*activations.values(), *inputs]))
    probe = compile_graph(import_openvino().Model(tensors, graph.get_parameters()), thread_count=1)
    ranges = {activation: _ActivationRange() for activation in activations.values()}
    patches: dict[Any, list[Tensor]] = {node: [] for node in activations}
    for batch in batches:
        values_by_tensor = dict(zip(tensors, probe(batch).to_tuple(), strict=True))
        for activation, value_range in ranges.items():
            value_range.add_values(values_by_tensor[activation])
        patch_count = max(_PATCHES_PER_LAYER // len(batches), 1)
        for node in activations:
            values = values_by_tensor[node.input_value(0)]
            patches[node].append(_sample_patches(node, values, patch_count))
    return ranges, patches


def _sample_patches(convolution: Any, values: np.ndarray, max_count: int) -> Tensor:
    """Return random (patch, kernel weight) rows of the unfolded (crop, channel, y, x) input."""
    _, _, kernel_height, kernel_width = convolution.input_value(1).get_shape()
    dilation_y, dilation_x = convolution.get_dilations()
    stride_y, stride_x = convolution.get_strides()
    padding = [(0, 0), (0, 0), *((pad, pad) for pad in convolution.get_pads_begin())]
    extent = ((kernel_height - 1) * dilation_y + 1, (kernel_width - 1) * dilation_x + 1)
    windows = sliding_window_view(np.pad(values, padding), extent, (2, 3))
    windows = windows[:, :, ::stride_y, ::stride_x, ::dilation_y, ::dilation_x]
    grid_shape = (len(windows), *windows.shape[2:4])
    indices = np.random.default_rng(0).permutation(math.prod(grid_shape))[:max_count]
    crops, rows, columns = np.unravel_index(indices, grid_shape)
    return torch.from_numpy(windows[crops, :, rows, columns]).flatten(1)


def _quantize_kernel(convolution: Any, patches: Tensor) -> None:
    """Replace the kernel by an int8 constant times a scale per output channel."""
    ops = import_openvino().opset13
    weights = torch.tensor(convolution.input_value(1).get_node().get_data())
    levels, scales = quantize_weights(weights.flatten(1), patches)
    constant = ops.constant(levels.reshape_as(weights).numpy().copy())
    dequantized = ops.multiply(ops.convert(constant, "f32"), scales.numpy()[:, None, None, None])
    convolution.input(1).replace_source_output(dequantized.output(0))


def _quantize_activation(activation: Any, upper_bound: float) -> None:
    """Insert a FakeQuantize node between `activation` and all of its consumers."""
    ops = import_openvino().opset13
    consumers = activation.get_target_inputs()
    bounds = (np.float32(0), np.float32(upper_bound))
    quantized = ops.fake_quantize(activation, *bounds, *bounds, _ACTIVATION_LEVELS).output(0)
    for consumer in consumers:
        consumer.replace_source_output(quantized)

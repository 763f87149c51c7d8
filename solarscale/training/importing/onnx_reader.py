"""Converting an ONNX file to an OpenVINO graph from one (band, y, x) crop to (channel, y, x)."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from solarscale.core.errors import InputError, Parameter
from solarscale.models.backends.openvino_int8 import RequestPool, import_openvino
from solarscale.models.spec import OnnxSpec, PanelOutput
from solarscale.training.importing.network import ImportedNetwork, select_panel_index

_PROBE_SHAPES = ((96, 96), (128, 160))
_MIN_INPUT_PX = 64
_REDUCED_OUTPUT_STRIDES = (4, 8)
"""Heads such as SegFormer's leave the upsampling to the caller. Half the size may be a crop."""
_LEARNED_OPERATIONS = {"Convolution", "ConvolutionBackpropData", "GroupConvolution", "MatMul"}
_BOUNDING_OPERATIONS = {
    *("Sigmoid", "HardSigmoid", "HSigmoid", "Softmax", "Exp", "Tanh", "Clamp", "Minimum"),
    *("Greater", "GreaterEqual", "Less", "LessEqual", "Equal", "TopK"),
}
_PROBE_AMPLITUDES = (0, 1, 100)
_PROBABILITY_TOLERANCE = 1e-3


def read_onnx_network(
    path: Path, name: str, band_count: int, panel_class: int | None
) -> ImportedNetwork:
    """Read a graph with one float input, channels first or last, and use its first output.

    A graph that was exported for one image size accepts other sizes if its layers do.

    Args:
        path: The ONNX file, with any external data next to it.
        name: The location to name in errors.
        band_count: The expected number of input channels.
        panel_class: The output channel of panels.

    Raises:
        InputError: The graph cannot be read, or does not segment images of `band_count` bands.
    """
    openvino = import_openvino()
    try:
        graph = openvino.Core().read_model(path)
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1][:200]
        raise InputError(
            f"{name} is not a readable ONNX model ({reason}). Export it again."
        ) from None
    _check_interface(graph, name)
    graph = _upsample_output(_normalize_layouts(graph, name, band_count), band_count)
    input_px = _relax_input_size(graph, name, band_count)
    side_px = input_px or _PROBE_SHAPES[0][0]
    channel_count = _run_graph(graph, band_count, (side_px, side_px)).shape[1]

    files = _serialize_graph(graph)
    output = PanelOutput(
        channel_count=channel_count,
        panel_index=select_panel_index(name, channel_count, panel_class),
        is_probability=_returns_probabilities(graph, name, band_count, side_px),
    )
    spec = OnnxSpec(
        output=output,
        input_px=input_px,
        topology_bytes=len(files["topology"]),
        constant_bytes=len(files["constants"]),
    )
    return ImportedNetwork(spec, files)


def _check_interface(graph: Any, name: str) -> None:
    ports = (*graph.inputs, graph.output(0))
    is_float = all(port.get_element_type().is_real() for port in ports)
    ranks = [len(port.get_partial_shape()) for port in ports]
    if not is_float or ranks not in ([4, 3], [4, 4]):
        raise InputError(
            f"{name} must take one batch of float images, and return logits or probabilities for "
            "each pixel. Export the network without its preprocessing, argmax or threshold."
        )


def _returns_probabilities(graph: Any, name: str, band_count: int, side_px: int) -> bool:
    """Distinguish probabilities from logits, whatever follows the activation.

    The values alone would not do, since a network's logits on noise may lie between 0 and 1.
    """
    if not _BOUNDING_OPERATIONS & _list_head_operations(graph):
        return False
    noise = np.random.default_rng(0).standard_normal((1, band_count, side_px, side_px), np.float32)
    pool = RequestPool(graph, thread_count=1)
    values = np.stack([pool.run_request(noise * amplitude) for amplitude in _PROBE_AMPLITUDES])
    if np.nanmin(values) < -_PROBABILITY_TOLERANCE:
        return False
    if np.nanmax(values) > 1 + _PROBABILITY_TOLERANCE:
        raise InputError(
            f"{name} returns values from 0 to {np.nanmax(values):.3g}, which are neither logits "
            "nor probabilities. Export the network without the scaling of its output."
        )
    return True


def _list_head_operations(graph: Any) -> set[str]:
    """Return the types of the operations between the last learned layers and the output."""
    types_by_name: dict[str, str] = {}
    pending_nodes = [graph.get_results()[0]]
    while pending_nodes:
        node = pending_nodes.pop()
        type_name = node.get_type_name()
        if node.get_name() in types_by_name or type_name in (*_LEARNED_OPERATIONS, "ShapeOf"):
            continue
        types_by_name[node.get_name()] = type_name
        pending_nodes += [value.get_node() for value in node.input_values()]
    return set(types_by_name.values())


def _normalize_layouts(graph: Any, name: str, band_count: int) -> Any:
    """Return a graph with one float32 input and one output, both with channels first."""
    openvino = import_openvino()
    opset = openvino.opset13
    (original_input,) = graph.get_parameters()
    _, *sizes = (
        size.get_length() if size.is_static else -1 for size in graph.input().partial_shape
    )
    is_channels_last = sizes[0] != band_count and sizes[2] == band_count
    if not is_channels_last and sizes[0] not in (band_count, -1):
        raise InputError(
            f"{name} has the input shape {graph.input().partial_shape}, without {band_count} "
            "channels. Check ",
            Parameter("bands"),
            ".",
        )
    height, width = sizes[:2] if is_channels_last else sizes[1:]
    parameter = opset.parameter([1, band_count, height, width], np.float32)
    pixels = opset.transpose(parameter, [0, 2, 3, 1]) if is_channels_last else parameter
    original_input.output(0).replace(opset.convert(pixels, original_input.element_type).output(0))

    values = opset.convert(graph.get_results()[0].input_value(0), np.float32)
    if len(values.get_output_partial_shape(0)) == 3:
        values = opset.unsqueeze(values, 1)
    elif is_channels_last:
        values = opset.transpose(values, [0, 3, 1, 2])
    return openvino.Model([values], [parameter])


def _upsample_output(graph: Any, band_count: int) -> Any:
    """Append bilinear upsampling if the output has one of `_REDUCED_OUTPUT_STRIDES`."""
    openvino = import_openvino()
    _, _, *sizes = graph.input().partial_shape
    height, width = (size.get_length() if size.is_static else _PROBE_SHAPES[1][0] for size in sizes)
    try:
        output_shape = _run_graph(graph, band_count, (height, width)).shape[2:]
    except RuntimeError:
        return graph  # `_relax_input_size` reports it.
    for stride in _REDUCED_OUTPUT_STRIDES:
        if output_shape == (height / stride, width / stride):
            values = openvino.opset13.interpolate(
                graph.get_results()[0].input_value(0),
                np.full(2, stride, np.float32),
                "linear_onnx",
                "scales",
                axes=np.array([2, 3]),
            )
            return openvino.Model([values], graph.get_parameters())
    return graph


def _relax_input_size(graph: Any, name: str, band_count: int) -> int | None:
    """Make the input size dynamic in place, or else return the side of its fixed square."""
    shape = graph.input().partial_shape
    if _accepts_any_size(graph.clone(), band_count):
        graph.reshape([1, band_count, -1, -1])
        return None
    if shape.is_static:
        _, _, height, width = shape.to_shape()
        is_supported = height == width >= _MIN_INPUT_PX and height % OnnxSpec.stride == 0
        if is_supported and _preserves_size(graph, band_count, (height, width)):
            return height
    raise InputError(
        f"{name} has the input shape {shape}. Export it with an output of the input's size, which "
        f"is dynamic or a square whose side is a multiple of {OnnxSpec.stride} px, from "
        f"{_MIN_INPUT_PX}."
    )


def _accepts_any_size(graph: Any, band_count: int) -> bool:
    try:
        graph.reshape([1, band_count, -1, -1])
    except RuntimeError:
        return False
    return all(_preserves_size(graph, band_count, shape) for shape in _PROBE_SHAPES)


def _preserves_size(graph: Any, band_count: int, shape: tuple[int, int]) -> bool:
    try:
        return _run_graph(graph, band_count, shape).shape[2:] == shape
    except RuntimeError:
        return False


def _run_graph(graph: Any, band_count: int, shape: tuple[int, int]) -> np.ndarray:
    pixels = np.zeros((1, band_count, *shape), np.float32)
    return RequestPool(graph, thread_count=1).run_request(pixels)


def _serialize_graph(graph: Any) -> dict[str, torch.Tensor]:
    """Return the state dict of an `OnnxNetwork`."""
    with tempfile.TemporaryDirectory() as directory:
        topology_path = Path(directory, "graph.xml")
        import_openvino().save_model(graph, topology_path, compress_to_fp16=False)
        paths = {"topology": topology_path, "constants": topology_path.with_suffix(".bin")}
        return {key: torch.from_numpy(np.fromfile(path, np.uint8)) for key, path in paths.items()}

"""Moving the removal of a border toward an OpenVINO graph's input, so that it is not computed.

`backends/trimming.py` does this between the blocks of a network. Within a block, a convolution
whose border is discarded loses its padding here.
"""

from typing import Any

from solarscale.models.backends.openvino_int8 import import_openvino
from solarscale.models.quantization.nodes import (
    find_consumers,
    get_input,
    get_type_name,
    read_constant_input,
    replace_tensor,
)

_SPATIAL_AXES = [2, 3]


def slice_border(tensor: Any, border_px: int) -> Any:
    """Return a (crop, channel, y, x) tensor without `border_px` on each side."""
    if not border_px:
        return tensor
    ops = import_openvino().opset13
    return ops.slice(tensor, [border_px] * 2, [-border_px] * 2, [1, 1], _SPATIAL_AXES).output(0)


def propagate_borders(graph: Any) -> None:
    """Move each slice that removes a border as far upstream as it preserves the result."""
    for node in reversed(graph.get_ordered_ops()):
        tensor = node.output(0)
        border_px = _get_slice_border(tensor)
        if border_px and find_consumers(graph, tensor):
            replace_tensor(tensor, _trim_tensor(graph, get_input(tensor), border_px))


def _get_slice_border(tensor: Any) -> int:
    """Return the border that the producer of `tensor` removes, or 0 if it is another operation."""
    if get_type_name(tensor) != "Slice" or tensor.get_node().get_input_size() != 5:
        return 0
    operands = [read_constant_input(tensor, index) for index in range(1, 5)]
    values = [None if operand is None else operand.tolist() for operand in operands]
    border_px = values[0][0] if values[0] else 0
    expected = [[border_px] * 2, [-border_px] * 2, [1, 1], _SPATIAL_AXES]
    is_4d = tensor.get_partial_shape().rank.get_length() == 4
    return border_px if is_4d and border_px > 0 and values == expected else 0


def _trim_tensor(graph: Any, tensor: Any, border_px: int) -> Any:
    """Return `tensor` without a border, built from copies of the nodes that only it needs."""
    if not border_px or len(find_consumers(graph, tensor)) > 1:
        return slice_border(tensor, border_px)
    ops = import_openvino().opset13
    node = tensor.get_node()

    def trim_input(index: int, input_border_px: int) -> Any:
        return _trim_tensor(graph, node.input_value(index), input_border_px)

    match node.get_type_name():
        case "Slice" if inner_border_px := _get_slice_border(tensor):
            return trim_input(0, border_px + inner_border_px)
        case "Relu":
            return ops.relu(trim_input(0, border_px)).output(0)
        case "Add" if _is_bias(node.input_value(1)):
            return ops.add(trim_input(0, border_px), node.input_value(1)).output(0)
        case "Add" if node.get_attributes()["auto_broadcast"] == "none":
            return ops.add(trim_input(0, border_px), trim_input(1, border_px), "none").output(0)
        case "DepthToSpace":
            attributes = node.get_attributes()
            block_px = attributes["block_size"]
            blocks = trim_input(0, border_px // block_px)
            pixels = ops.depth_to_space(blocks, attributes["mode"], block_px)
            return slice_border(pixels.output(0), border_px % block_px)
        case "Convolution" if (padding_px := _get_uniform_padding(node)) is not None:
            source = trim_input(0, max(border_px - padding_px, 0))
            padding = [max(padding_px - border_px, 0)] * 2
            kernel = node.input_value(1)
            dilations = node.get_dilations()
            return ops.convolution(source, kernel, [1, 1], padding, padding, dilations).output(0)
    return slice_border(tensor, border_px)


def _is_bias(tensor: Any) -> bool:
    return get_type_name(tensor) == "Constant" and set(list(tensor.get_shape())[-2:]) <= {1}


def _get_uniform_padding(convolution: Any) -> int | None:
    """Return the padding of a convolution with stride 1 and the same padding on all sides."""
    paddings = {*convolution.get_pads_begin(), *convolution.get_pads_end()}
    is_explicit = convolution.get_attributes()["auto_pad"] == "explicit"
    is_uniform = is_explicit and len(paddings) == 1 and set(convolution.get_strides()) == {1}
    return paddings.pop() if is_uniform else None

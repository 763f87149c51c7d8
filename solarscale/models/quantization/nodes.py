"""Queries on the nodes of an `openvino.Model`. A tensor is an `openvino.Output`."""

from typing import Any

import numpy as np


def get_type_name(tensor: Any) -> str:
    """Return the type of the operation that produces `tensor`."""
    return str(tensor.get_node().get_type_name())


def get_input(tensor: Any, index: int = 0) -> Any:
    """Return an input of the operation that produces `tensor`."""
    return tensor.get_node().input_value(index)


def read_constant_input(tensor: Any, index: int = 1) -> np.ndarray | None:
    """Return a copy of an input of the producer of `tensor`, or None if it is not constant."""
    operand = get_input(tensor, index)
    return np.array(operand.get_node().get_data()) if get_type_name(operand) == "Constant" else None


def find_convolutions(graph: Any) -> list[Any]:
    """Return the two-dimensional convolutions with constant weights, in topological order."""
    return [
        node
        for node in graph.get_ordered_ops()
        if node.get_type_name() == "Convolution"
        and get_type_name(node.input_value(1)) == "Constant"
        and len(node.get_strides()) == 2
    ]


def find_consumers(graph: Any, tensor: Any) -> list[Any]:
    """Return the nodes that read `tensor`, except those that a rewrite removed from `graph`."""
    live_ids = {node.get_instance_id() for node in graph.get_ops()}
    nodes = [target.get_node() for target in tensor.get_target_inputs()]
    return [node for node in nodes if node.get_instance_id() in live_ids]


def replace_tensor(tensor: Any, replacement: Any) -> None:
    """Make every consumer of `tensor` read `replacement`."""
    for target in tensor.get_target_inputs():
        target.replace_source_output(replacement)

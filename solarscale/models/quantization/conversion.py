"""Conversion of torch inference graphs to float OpenVINO models with dynamic shapes."""

from typing import Any, override

import torch
from torch import Tensor, nn
from torch.export import Dim, ExportedProgram, export

from solarscale.models.backends.graphs import ScreenGraph, create_example_batch
from solarscale.models.backends.openvino_int8 import import_openvino
from solarscale.models.spec import ModelSpec


class ConversionError(Exception):
    """A network has a layer that torch cannot export or that OpenVINO does not support."""


def convert_graph(graph: nn.Module, spec: ModelSpec) -> Any:
    """Convert one result of `build_graphs` to OpenVINO.

    Args:
        graph: The torch graph.
        spec: The spec of its model.

    Returns:
        An `openvino.Model` that takes (crop, y, x, band) uint8 batches.

    Raises:
        ConversionError: The graph cannot be converted.
    """
    openvino = import_openvino()
    from openvino.frontend import GeneralFailure, OpConversionFailure

    try:
        if isinstance(graph, ScreenGraph):
            program = _export_graph(_PackedScreen(graph.network), spec, has_dynamic_size=True)
        else:
            program = _export_graph(graph, spec, has_dynamic_size=not spec.ensemble.input_px)
        openvino_graph = load_exported_program(program)
    except (RuntimeError, GeneralFailure, OpConversionFailure) as error:
        raise ConversionError(str(error).strip().partition("\n")[0]) from error
    (pixels,) = openvino_graph.get_parameters()
    pixels.set_element_type(openvino.Type.u8)
    pixels.set_partial_shape(openvino.PartialShape([-1, -1, -1, len(spec.bands)]))
    openvino_graph.validate_nodes_and_infer_types()
    fold_constants(openvino_graph)
    return openvino_graph


def load_exported_program(program: ExportedProgram) -> Any:
    """Return `program` as an `openvino.Model`.

    Adapts OpenVINO's internal PyTorch frontend, because the public converter sends telemetry.
    """
    import_openvino()
    from openvino.frontend import FrontEndManager
    from openvino.frontend.pytorch.fx_decoder import TorchFXPythonDecoder

    decoder = TorchFXPythonDecoder.from_exported_program(program)
    frontend = FrontEndManager().load_by_framework("pytorch")
    return frontend.convert(frontend.load(decoder))


def fold_constants(openvino_graph: Any) -> None:
    """Apply the converter's optimizations, in place. Adapts a private OpenVINO API."""
    import_openvino()
    from openvino._offline_transformations import apply_moc_transformations

    apply_moc_transformations(openvino_graph, cf=True)


class _PackedScreen(nn.Module):
    """The screen graph with a stem that suits int8.

    Standardization is folded into the stem, so it reads raw bytes. The pixels of one kernel row
    are treated as channels.
    """

    @torch.no_grad()
    def __init__(self, screen: Any) -> None:
        super().__init__()
        gain = screen.standardise.gain
        offset = screen.standardise.offset
        weights = screen.stem.weight * gain
        out_channels, band_count, side, _ = weights.shape
        self.layers = screen.layers
        self.stem = nn.Conv2d(side * band_count, out_channels, (side, 1), (side, 1))
        self.stem.weight.copy_(weights.permute(0, 3, 1, 2).reshape_as(self.stem.weight))
        self.stem.bias = nn.Parameter(screen.stem.bias + (weights * offset / gain).sum((1, 2, 3)))

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        packed = pixels.reshape(pixels.shape[0], pixels.shape[1], -1, self.stem.in_channels)
        return self.layers(self.stem(packed.float().permute(0, 3, 1, 2)))[:, 0].sigmoid()


def _export_graph(graph: nn.Module, spec: ModelSpec, *, has_dynamic_size: bool) -> ExportedProgram:
    # torch.export specializes any size that is 1, so the example exceeds the smallest crop.
    example_batch = create_example_batch(spec, extra_strides=3)
    stride = spec.ensemble.stride
    min_strides = example_batch.shape[1] // stride - 1
    spatial_dims = [
        stride * Dim(axis, min=min_strides) if has_dynamic_size else Dim.STATIC for axis in "yx"
    ]
    return export(graph, (example_batch,), dynamic_shapes=[(Dim.AUTO, *spatial_dims, Dim.STATIC)])

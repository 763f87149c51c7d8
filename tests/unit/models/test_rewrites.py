"""Graph rewrites before quantization preserve the float result."""

import numpy as np
import pytest

from solarscale.models.artifact import load_model
from solarscale.models.backends.base import SCREEN_HALO_CELLS
from solarscale.models.backends.openvino_int8 import (
    OpenVinoBackend,
    compile_graph,
    import_openvino,
)
from solarscale.models.quantization.borders import slice_border
from solarscale.models.quantization.nodes import find_convolutions
from solarscale.models.quantization.rewrites import rewrite_graph
from solarscale.models.spec import CELL_PX


def build_unet(band_count, upsampling, border_px):
    """Return a graph with a 7 x 7 stem, and decoder blocks with and without a skip connection."""
    openvino = import_openvino()
    ops = openvino.opset13
    rng = np.random.default_rng(0)

    def build_convolution(tensor, channel_count, side=3, stride=1):
        weights = rng.normal(0, 1 / side, (4, channel_count, side, side)).astype(np.float32)
        padding = [side // 2] * 2
        result = ops.convolution(tensor, weights, [stride] * 2, padding, padding, [1, 1])
        return ops.relu(ops.add(result, rng.random((1, 4, 1, 1), np.float32))).output(0)

    def build_upsampling(tensor):
        return ops.interpolate(tensor, np.float32([2, 2]), upsampling, "scales", axes=[2, 3])

    parameter = ops.parameter([-1, -1, -1, band_count], np.uint8)
    planes = ops.transpose(ops.convert(parameter, "f32"), [0, 3, 1, 2])
    gain, offset = rng.random((2, 1, band_count, 1, 1), np.float32)
    stem = build_convolution(ops.add(ops.multiply(planes, gain / 100), -offset), band_count, 7, 2)
    features = build_convolution(
        ops.concat([build_upsampling(build_convolution(stem, 4, stride=2)), stem], 1), 8
    )
    features = build_convolution(build_convolution(build_upsampling(features), 4), 4)
    return openvino.Model([slice_border(features, border_px)], [parameter])


def generate_batch(*shape):
    return np.random.default_rng(1).integers(256, size=shape, dtype=np.uint8)


@pytest.mark.parametrize(
    ("band_count", "upsampling", "border_px"),
    [(3, "nearest", 0), (3, "nearest", 1), (1, "nearest", 6), (4, "nearest", 11), (3, "linear", 5)],
)
def test_rewrite_graph_preserves_result_at_another_shape(band_count, upsampling, border_px):
    graph = build_unet(band_count, upsampling, border_px)
    batch = generate_batch(2, 28, 40, band_count)
    expected = compile_graph(graph, thread_count=1)(batch)[0]
    rewrite_graph(graph, generate_batch(1, 32, 32, band_count))
    actual = compile_graph(graph, thread_count=1)(batch)[0]
    assert expected.std() > 0.1
    np.testing.assert_allclose(actual, expected, atol=1e-3)


def test_rewrite_graph_removes_upsampling_and_padding():
    graph = build_unet(3, "nearest", 6)
    rewrite_graph(graph, generate_batch(1, 32, 32, 3))
    stem, *_, head = find_convolutions(graph)
    assert not {"Interpolate", "Multiply"} & {node.get_type_name() for node in graph.get_ops()}
    assert list(stem.input_value(1).get_shape()) == [4, 4, 7, 7]
    assert list(head.get_pads_begin()) == [0, 0]


def test_screen_scores_of_full_tile_equal_those_of_smaller_window():
    backend = OpenVinoBackend(load_model(), thread_count=1)
    tile_px = backend.batching.screen_tile_px + 2 * SCREEN_HALO_CELLS * CELL_PX
    tile = generate_batch(1, tile_px, tile_px, 3)
    interior = np.s_[:, : 16 - SCREEN_HALO_CELLS, : 16 - SCREEN_HALO_CELLS]
    expected = backend.score_cells("screen", tile[:, : 16 * CELL_PX, : 16 * CELL_PX])[interior]
    np.testing.assert_allclose(backend.score_cells("screen", tile)[interior], expected, rtol=1e-5)

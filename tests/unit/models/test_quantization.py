"""Weight rounding, conversion to OpenVINO, and the accuracy of int8 networks."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
import torch

from examples.town import generate_town
from solarscale.geo.window import Window
from solarscale.models.artifact import Model, load_model
from solarscale.models.backends.openvino_int8 import compile_graph, import_openvino
from solarscale.models.cascade import Cascade
from solarscale.models.networks.container import Networks
from solarscale.models.quantization.conversion import fold_constants, load_exported_program
from solarscale.models.quantization.quantizer import quantize_model
from solarscale.models.quantization.rounding import quantize_weights
from solarscale.models.runner import load_runner
from solarscale.models.spec import ModelSpec


def test_quantize_weights_beats_round_to_nearest_on_smooth_inputs():
    generator = torch.Generator().manual_seed(0)
    weights = torch.randn(8, 150, generator=generator)
    smooth_inputs = torch.randn(2, 2000, 150, generator=generator).cumsum(dim=2) + 30
    calibration_inputs, test_inputs = smooth_inputs
    levels, scales = quantize_weights(weights, calibration_inputs)
    nearest_levels = (weights / scales[:, None]).round()

    def compute_rms_error(levels):
        return (test_inputs @ (levels * scales[:, None] - weights).T).square().mean().sqrt()

    assert levels.abs().max() <= 63
    assert compute_rms_error(levels) < compute_rms_error(nearest_levels) / 10


def test_quantize_weights_rounds_to_nearest_for_zero_inputs():
    weights = torch.randn(8, 150, generator=torch.Generator().manual_seed(0))
    levels, scales = quantize_weights(weights, torch.zeros(2000, 150))
    assert (levels == (weights / scales[:, None]).round()).all()


def test_load_exported_program_finds_internal_openvino_api():
    values = torch.tensor([-1.0, 2.0])
    graph = load_exported_program(torch.export.export(torch.nn.ReLU(), (values,)))
    assert compile_graph(graph, thread_count=1)(values.numpy())[0].tolist() == [0, 2]


def test_fold_constants_finds_private_openvino_api():
    openvino = import_openvino()
    ops = openvino.opset13
    parameter = ops.parameter([2], np.float32)
    constant_branch = ops.sqrt(ops.constant(np.float32([4, 9])))
    graph = openvino.Model([ops.add(parameter, constant_branch)], [parameter])
    fold_constants(graph)
    assert "Sqrt" not in {node.get_type_name() for node in graph.get_ops()}


@pytest.mark.parametrize("input_px", [None, 64])
def test_quantize_model_accepts_any_crop_and_batch_size(input_px):
    """The flattening head has 4,096 inputs, which is more than one rounding group."""
    cnn = {"kind": "cnn", "widths": [8, 8, 16, 16, 64], "dense_width": 16, "input_px": input_px}
    members = {"cnn": cnn, "unet": {"kind": "plain-unet", "widths": [8, 8, 8]}}
    spec = ModelSpec(gsd=1, mean=(99,) * 3, std=(50,) * 3, ensemble={"members": members})
    torch.manual_seed(0)
    model = Model(spec, Networks(spec).serialize_weights())
    pixels = np.random.default_rng(0).integers(256, size=(128, 128, 3), dtype=np.uint8)
    model = replace(model, int8_files=quantize_model(model, [pixels.reshape(4, 64, 64, 3)]))
    float_runner = load_runner(model, "cpu", "float32")
    int8_runner = load_runner(model, "cpu", "int8")

    def predict_probabilities(runner, crops):
        results = runner.segment_crops(runner.upload_image(pixels), crops, ["cnn", "unet"])
        return results[:, :, 0].swapaxes(0, 1).astype(int)

    for crop_count, height, width in ((1, 48, 48), (4, 128, 48)):
        crops = [Window(0, 0, input_px or height, input_px or width)] * crop_count
        float_outputs = predict_probabilities(float_runner, crops)
        int8_outputs = predict_probabilities(int8_runner, crops)
        for expected, actual in zip(float_outputs, int8_outputs, strict=True):
            assert np.abs(actual - expected).mean() < expected.std() / 5


@pytest.mark.parametrize("brightness", [0.6, 1.0, 1.3])
def test_starter_int8_screen_matches_float_at_any_brightness(brightness):
    pixels = generate_town(seed=1, side_px=768).pixels
    pixels = (pixels * brightness).clip(0, 255).astype(np.uint8)

    def compute_scores(precision):
        runner = load_runner(load_model(), "cpu", precision)
        return runner.screen_window(runner.upload_image(pixels), Window(0, 0, 768, 768))

    float_scores = compute_scores("float32")
    int8_scores = compute_scores("int8")
    is_near_threshold = (float_scores > 0.02) & (float_scores < 0.5)
    assert is_near_threshold.sum() > 10
    assert np.abs(np.log(int8_scores / float_scores))[is_near_threshold].mean() < 0.25


def test_starter_int8_keeps_low_contrast_panels_in_coarse_imagery(shared_directory):
    paths = sorted(shared_directory.glob("data/naip-3years/2020/*.tif"))
    images = [cv2.resize(tifffile.imread(path)[..., :3], None, fx=2, fy=2) for path in paths]

    def predict_mask(precision):
        cascade = Cascade(load_runner(load_model(), "cpu", precision))
        masks = [cascade.predict_image(image).classes["ensemble"].ravel() for image in images]
        return np.concatenate(masks)

    float_mask = predict_mask("float32")
    int8_mask = predict_mask("int8")
    assert float_mask.sum() > 3000
    assert (float_mask & int8_mask).sum() / (float_mask | int8_mask).sum() > 0.87

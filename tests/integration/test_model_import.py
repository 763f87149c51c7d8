"""`model import`, from networks as their frameworks save them."""

import json

import numpy as np
import pytest
import safetensors.torch
import segmentation_models_pytorch as smp
import torch
from torch import nn

import solarscale
from solarscale.core.errors import InputError
from solarscale.geo.window import Window
from solarscale.models.artifact import load_model
from solarscale.models.runner import load_runner
from solarscale.models.spec import PROBABILITY_STEPS
from tests.helpers.models import generate_panel_boxes, write_labeled_image
from tests.helpers.synthetic import build_panel_frame, paint_panels, write_raster

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")

SCALING = {"gsd": 0.3, "mean": (0.3, 0.5, 0.4), "std": (0.2, 0.25, 0.5)}
PIXELS = np.random.default_rng(0).integers(256, size=(128, 128, 3), dtype=np.uint8)
ENCODER = "tu-test_resnet"


def standardize_pixels(pixels):
    values = (pixels / 255 - SCALING["mean"]) / SCALING["std"]
    return torch.from_numpy(values).float().permute(2, 0, 1)[None]


@torch.no_grad()
def build_smp_network(architecture="unet", encoder=ENCODER, **options):
    """Return a random network whose probabilities vary widely."""
    torch.manual_seed(0)
    network = smp.create_model(architecture, encoder, None, **options)
    batch = torch.cat([standardize_pixels(PIXELS), standardize_pixels(PIXELS // 2)])
    for module in network.modules():
        module.momentum = 1  # One batch then fits the batch norm statistics.
    network(batch)
    return network.eval()


def assert_same_probabilities(model_path, expected):
    runner = load_runner(load_model(model_path))
    crops = [Window(0, 0, *PIXELS.shape[:2])]
    actual = runner.segment_crops(runner.upload_image(PIXELS), crops, ["ensemble"])[0, 0, 0]
    core = slice(runner.spec.ensemble.halo_px, -runner.spec.ensemble.halo_px)
    expected = expected.detach().numpy()[core, core]
    assert expected.std() > 0.02
    assert np.abs(actual / PROBABILITY_STEPS - expected).max() < 0.01


@pytest.mark.parametrize(
    ("options", "panel_class", "compute_probability"),
    [
        ({"decoder_attention_type": "scse"}, None, lambda values: values[0].sigmoid()),
        ({"architecture": "fpn", "classes": 2}, None, lambda values: values.softmax(0)[1]),
        (
            {"architecture": "pan", "encoder": "resnet18", "classes": 3},
            0,
            lambda values: values.softmax(0)[0],
        ),
        ({"classes": 3, "activation": "sigmoid"}, 2, lambda values: values[2]),
    ],
)
def test_saved_directory_keeps_probabilities(tmp_path, options, panel_class, compute_probability):
    network = build_smp_network(**options)
    network.save_pretrained(tmp_path / "saved")
    out = tmp_path / "model"
    solarscale.model_import(tmp_path / "saved", **SCALING, panel_class=panel_class, out=out)
    assert_same_probabilities(out, compute_probability(network(standardize_pixels(PIXELS))[0]))


def test_bare_safetensors_with_prefix_import_and_fine_tune(run_cli, tmp_path):
    network = build_smp_network()
    weights = {f"model.{key}": tensor for key, tensor in network.state_dict().items()}
    safetensors.torch.save_file(weights, tmp_path / "last.safetensors")
    arguments = ["model", "import", tmp_path / "last.safetensors", "--out", tmp_path / "model"]
    arguments += ["--gsd", 0.3, "--mean", "0.3,0.5,0.4", "--std", "0.2, 0.25, 0.5"]
    assert "--architecture and --encoder" in run_cli(*arguments).stderr
    assert "do not match" in run_cli(*arguments, "--architecture=fpn", "--encoder", ENCODER).stderr
    assert run_cli(*arguments, "--architecture=Unet", "--encoder", ENCODER).exit_code == 0
    expected = network(standardize_pixels(PIXELS))[0, 0].sigmoid()
    assert_same_probabilities(tmp_path / "model", expected)

    stage = {"epochs": 1, "steps_per_epoch": 1, "batch": 2, "crop_px": 32}
    config = {"ensemble_training": stage, "int8": False, "calibrate": False}
    dataset = write_labeled_image(tmp_path)
    solarscale.train(*dataset, out=tmp_path / "tuned", start_from=tmp_path / "model", config=config)
    parent, child = (load_model(tmp_path / name).spec for name in ("model", "tuned"))
    assert (child.mean, child.std, child.ensemble) == (parent.mean, parent.std, parent.ensemble)


class BlueDetector(nn.Module):
    """Classifies blue pixels as panels, in one of several export conventions."""

    def __init__(self, convention="logits"):
        super().__init__()
        self.convention = convention
        self.conv = nn.Conv2d(3, 1, 1)
        self.conv.weight.data = torch.tensor([-2.0, -2, 6]).view(1, 3, 1, 1)
        self.conv.bias.data.fill_(-3)

    def forward(self, pixels):
        match self.convention:
            case "channels last":
                return self.conv(pixels.permute(0, 3, 1, 2)).sigmoid().permute(0, 2, 3, 1)
            case "softmax":
                logits = self.conv(pixels) / 2
                return torch.cat([-logits, logits], dim=1).softmax(dim=1)
            case "flip average":
                flipped = self.conv(pixels.flip(3)).flip(3)
                return (self.conv(pixels).sigmoid() + flipped.sigmoid()) / 2
            case "complement":
                probabilities = self.conv(pixels).sigmoid().clamp(1e-4, 1 - 1e-4)
                return torch.cat([1 - probabilities, probabilities], dim=1)
            case "clamped logits":
                return self.conv(pixels).clamp(-9, 9)
            case "quarter size":
                return nn.functional.avg_pool2d(self.conv(pixels), 4)
            case "8-bit range":
                return self.conv(pixels).sigmoid() * 255
            case "fixed size":
                return self.conv(pixels).reshape(1, 128, 128)
            case "argmax":
                return self.conv(pixels).argmax(dim=1)
        return self.conv(pixels)


def export_detector(directory, convention="logits"):
    shape = (1, 128, 128, 3) if convention == "channels last" else (1, 3, 128, 128)
    path = directory / "network.onnx"
    torch.onnx.export(BlueDetector(convention), torch.zeros(shape), path, dynamo=False)
    return path


@pytest.mark.parametrize(
    "convention",
    [
        "logits",
        "channels last",
        "softmax",
        "flip average",
        "complement",
        "clamped logits",
        "fixed size",
    ],
)
def test_onnx_keeps_probabilities(tmp_path, convention):
    solarscale.model_import(export_detector(tmp_path, convention), **SCALING, out=tmp_path / "m")
    expected = BlueDetector()(standardize_pixels(PIXELS))[0, 0].sigmoid()
    assert_same_probabilities(tmp_path / "m", expected)
    input_px = load_model(tmp_path / "m").spec.ensemble.input_px
    assert input_px == (128 if convention == "fixed size" else None)


def test_distilled_screen_keeps_detections(run_scan, tmp_path):
    panels = generate_panel_boxes(step=128)
    image_path = write_raster(tmp_path / "a.tif", paint_panels((512, 512), panels))
    labels_path = tmp_path / "labels.geojson"
    build_panel_frame(panels).to_file(labels_path)
    out = tmp_path / "model"
    result = solarscale.model_import(
        export_detector(tmp_path), **SCALING, images=image_path, out=out
    )
    assert result.screen["recall"] > 0.98
    assert result.screen["work_fraction"] < 0.9
    assert load_model(out).spec.separate_verifier
    assert run_scan(image_path, model=out).installations == len(panels)
    assert solarscale.evaluate(labels_path, model=out, images=image_path).object["f1"] == 1
    with pytest.raises(InputError, match="cannot be trained"):
        solarscale.train(image_path, labels_path, start_from=out, out=tmp_path / "tuned")
    with pytest.raises(InputError, match="overwrite=True"):
        solarscale.model_import(tmp_path / "network.onnx", **SCALING, out=out)


@pytest.mark.parametrize(
    ("file_name", "options", "message"),
    [
        ("weights.pth", {}, "pickle"),
        ("weights.safetensors", {}, "not a safetensors file"),
        ("weights.onnx", {}, "not a readable ONNX model"),
        ("weights.txt", {}, "not a network"),
        ("weights.onnx", {"mean": (123.7, 116.3, 103.5)}, "divide them by 255"),
        ("weights.onnx", {"std": (0.2,)}, "one value for each"),
    ],
)
def test_invalid_input_is_refused(tmp_path, file_name, options, message):
    (tmp_path / file_name).write_bytes(b"not a network")
    with pytest.raises(InputError, match=message):
        solarscale.model_import(tmp_path / file_name, **SCALING | options, out=tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_onnx_with_reduced_output_is_upsampled(tmp_path):
    path = export_detector(tmp_path, "quarter size")
    solarscale.model_import(path, **SCALING, out=tmp_path / "m")
    logits = BlueDetector("quarter size")(standardize_pixels(PIXELS))
    expected = nn.functional.interpolate(logits, scale_factor=4, mode="bilinear")[0, 0].sigmoid()
    assert_same_probabilities(tmp_path / "m", expected)


@pytest.mark.parametrize(("convention", "message"), [("argmax", "argmax"), ("8-bit range", "255")])
def test_onnx_without_logits_or_probabilities_is_rejected(tmp_path, convention, message):
    with pytest.raises(InputError, match=message):
        solarscale.model_import(
            export_detector(tmp_path, convention), **SCALING, out=tmp_path / "m"
        )


def test_config_cannot_make_timm_load_a_checkpoint(tmp_path):
    smp.Unet(ENCODER, encoder_weights=None).save_pretrained(tmp_path / "saved")
    config_path = tmp_path / "saved/config.json"
    config = json.loads(config_path.read_text()) | {"checkpoint_path": "weights.pth"}
    config_path.write_text(json.dumps(config))
    with pytest.raises(InputError, match="checkpoint_path"):
        solarscale.model_import(tmp_path / "saved", **SCALING, out=tmp_path / "model")

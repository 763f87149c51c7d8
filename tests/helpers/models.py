"""Models for tests: a stub with known outputs, and networks and data that train in seconds."""

import numpy as np
import pytest
import torch

from solarscale.models.artifact import Model
from solarscale.models.networks.container import Networks
from solarscale.models.spec import ModelSpec
from tests.helpers.synthetic import build_panel_frame, paint_panels, write_raster

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

TINY_TEACHER = {"encoder": "test_vit", "pretrained": False, "crops": 16, "steps": 60, "batch": 4}
"""The values of a `TeacherConfig` that needs no download."""

_BLUE_MINUS_RED = torch.tensor([-1.0, 0, 1])


def build_stub_model(gsd=0.3, members=("unet",), **spec_fields):
    """Build a model with fixed weights that classifies blue pixels as panels.

    A pixel's probability is sigmoid((blue - red - 80) / 10), independent of its neighbors. The
    screen flags cells in or next to which a 4 x 4 square has a mean blue - red above 8.

    Args:
        gsd: The pixel size in meters.
        members: The names of the members, which are identical.
        **spec_fields: Further `ModelSpec` fields.
    """
    spec = ModelSpec(
        gsd=gsd,
        mean=(0, 0, 0),
        std=(1, 1, 1),
        ensemble={"members": {name: {"kind": "plain-unet", "widths": (1, 1)} for name in members}},
        screen={"widths": (1, 1, 1)},
        **spec_fields,
    )
    networks = Networks(spec)
    with torch.no_grad():
        _set_ensemble_weights(networks.ensemble)
        _set_screen_weights(networks.screen)
    return Model(spec, networks.serialize_weights())


def _set_ensemble_weights(ensemble):
    for parameter in ensemble.parameters():
        parameter.zero_()
    for unet in ensemble.members.values():
        unet.down[0][0].weight[0, :, 1, 1] = _BLUE_MINUS_RED
        unet.down[0][2].weight[0, 0, 1, 1] = 1
        unet.up[0][0].weight[0, 1, 1, 1] = 1
        unet.up[0][2].weight[0, 0, 1, 1] = 1
        unet.head.weight[1] = 0.1
        unet.head.bias[1] = -8


def _set_screen_weights(screen):
    screen.stem.weight[0] = _BLUE_MINUS_RED[:, None, None] / 16
    stem_norm, _, *blocks, head = screen.layers
    stem_norm.bias[0] = -8
    for conv, _, _ in blocks:
        # A strided convolution sums its window. The others are identities.
        conv.weight.fill_(1 if conv.stride == (2, 2) else 0)
        conv.weight[0, 0, 1, 1] = 1
    head.weight[0] = 10
    head.bias[0] = -5


def build_tiny_config(epochs=2, steps=30, **ensemble_fields):
    """Return the values of a `TrainingConfig`, with `steps` steps in each of `epochs` epochs."""
    stage = {"epochs": epochs, "steps_per_epoch": steps, "batch": 8, "learning_rate": 0.01}
    members = {
        "cnn": {"kind": "cnn", "widths": [8] * 5, "pools": 1, "dense_width": 16},
        "unet": {"kind": "plain-unet", "widths": [4, 8]},
    }
    return {
        "init": "random",
        "int8": False,
        "ensemble": {"members": members, **ensemble_fields},
        "screen": {"widths": [8, 8, 8]},
        "ensemble_training": {**stage, "crop_px": 32},
        "screen_training": {
            **stage,
            "crop_px": 64,
            "epochs": min(epochs, 2),
            "steps_per_epoch": min(steps, 25),
        },
        "augmentation": {"panel_tone": 0, "paste": 0},
    }


def generate_panel_boxes(side=512, step=64, seed=0):
    """Return one random [top, left, bottom, right] pixel box in each square of `step` pixels."""
    rng = np.random.default_rng(seed)
    square_corners = np.indices((side // step,) * 2).reshape(2, -1).T * step
    top_left = square_corners + rng.integers(4, step - 24, square_corners.shape)
    bottom_right = top_left + rng.integers(10, 20, top_left.shape)
    return np.hstack([top_left, bottom_right]).tolist()


def write_labeled_image(directory, seed=0):
    """Write a 512 px GeoTIFF and the GeoJSON of its panels, and return both paths."""
    panels = generate_panel_boxes(seed=seed)
    image_path = write_raster(directory / "ground.tif", paint_panels((512, 512), panels))
    labels_path = directory / "panels.geojson"
    build_panel_frame(panels).to_file(labels_path)
    return image_path, labels_path

"""Batch norm folding and halo trimming."""

import pytest
import torch

from solarscale.models.artifact import Model
from solarscale.models.backends.graphs import build_graphs
from solarscale.models.backends.trimming import FUSION_RADIUS_PX, trim_border
from solarscale.models.networks.container import Networks
from solarscale.models.spec import ModelSpec


def build_spec(architecture, depth, halo_px):
    unet = {"kind": "smp", "architecture": architecture, "depth": depth}
    if architecture == "unet":
        unet["decoder_channels"] = [8] * depth
    return ModelSpec(
        gsd=1,
        mean=(99,) * 3,
        std=(50,) * 3,
        ensemble={"members": {"cnn": {"kind": "cnn"}, "unet": unet}, "halo_px": halo_px},
        verifier={"member": "cnn", "threshold": 0},
    )


@pytest.mark.parametrize(
    ("architecture", "depth", "halo_px"),
    [("unet", 4, 16), ("unet", 5, 32), ("unet", 3, 48), ("fpn", 5, 16)],
)
def test_build_graphs_preserves_outputs(architecture, depth, halo_px):
    spec = build_spec(architecture, depth, halo_px)
    torch.manual_seed(0)
    networks = Networks(spec)
    pixels = torch.rand(2, 3, 2 * halo_px + 32, 2 * halo_px + 64) * 255
    torch.nn.init.normal_(networks.ensemble.attention.scores.weight)
    for _ in range(3):  # Moves the running statistics away from 0 and 1.
        networks.ensemble(pixels)
    model = Model(spec, networks.serialize_weights())

    graphs = build_graphs(model)
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in graphs.modules())
    with torch.no_grad():
        expected = Networks.from_model(model).ensemble(pixels)
        ensemble_outputs = graphs["ensemble"].network(pixels)
        verifier_output = graphs["verifier"].network(pixels).softmax(dim=1)
    assert torch.allclose(verifier_output, trim_border(expected["cnn"], 8), atol=1e-5)
    for name, output in ensemble_outputs.items():
        core = trim_border(output, FUSION_RADIUS_PX)
        assert torch.allclose(core, trim_border(expected[name], halo_px), atol=1e-5)

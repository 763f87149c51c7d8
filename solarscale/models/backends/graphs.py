"""Inference graphs: the networks with their pre- and post-processing, shared by all backends.

Every graph takes a (crop, y, x, band) uint8 batch.
"""

from collections.abc import Sequence
from typing import override

import torch
from torch import Tensor, nn

from solarscale.models.artifact import Model
from solarscale.models.backends.folding import fold_batch_norm
from solarscale.models.backends.trimming import (
    FUSION_RADIUS_PX,
    build_trimmed_member,
    trim_border,
)
from solarscale.models.networks.container import Networks
from solarscale.models.spec import PROBABILITY_STEPS, VERIFIER_HALO_PX, ModelSpec


class _Graph(nn.Module):
    def __init__(self, network: nn.Module, spec: ModelSpec) -> None:
        super().__init__()
        self.network = network
        self.spec = spec

    def _convert_input(self, pixels: Tensor) -> Tensor:
        """Return channels-last (crop, band, y, x) floats, with no intermediate copy."""
        return pixels.to(next(self.network.buffers()).dtype).permute(0, 3, 1, 2)


class ScreenGraph(_Graph):
    """Returns the (crop, row, column) panel probability of each cell."""

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        return self.network(self._convert_input(pixels)).sigmoid()


class VerifierGraph(_Graph):
    """Returns the (crop,) maximum panel probability in the cell at the center of each crop."""

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        logits = self.network(self._convert_input(pixels))
        return 1 - logits.float().softmax(dim=1)[:, 0].amin(dim=(1, 2))


class EnsembleGraph(_Graph):
    """Returns (crop, output, 2, y, x) uint8 without halos, by default for all outputs.

    The two planes are the quantized panel probability and the most probable panel class.
    """

    @override
    def forward(self, pixels: Tensor, outputs: Sequence[str] = ()) -> Tensor:
        probabilities = self.network(self._convert_input(pixels))
        names = outputs or self.spec.ensemble.outputs
        cores = torch.stack(
            [trim_border(probabilities[name], FUSION_RADIUS_PX) for name in names], dim=1
        )
        probability = ((1 - cores[:, :, 0]) * PROBABILITY_STEPS).round().to(torch.uint8)
        if len(self.spec.classes) > 2:
            classes = (cores[:, :, 1:].max(dim=2).indices + 1).to(torch.uint8)
        else:
            classes = torch.ones_like(probability)
        return torch.stack([probability, classes], dim=2)


def create_example_batch(spec: ModelSpec, extra_strides: int = 1) -> Tensor:
    """Return two black crops of a valid size: about the halos plus `extra_strides` strides."""
    ensemble = spec.ensemble
    stride_count = 2 * ensemble.halo_px // ensemble.stride + extra_strides
    side = ensemble.input_px or stride_count * ensemble.stride
    return torch.zeros(2, side, side, len(spec.bands), dtype=torch.uint8)


def build_graphs(model: Model) -> nn.ModuleDict:
    """Build the float32 CPU graphs of `model`, with halos trimmed and batch norm folded.

    Returns:
        The graph `ensemble`, and `screen` and `verifier` if the model has them.

    Raises:
        InputError: The weights do not match the spec.
    """
    spec = model.spec
    networks = Networks.from_model(model)
    members = networks.ensemble.members
    graphs = nn.ModuleDict({"ensemble": EnsembleGraph(networks.ensemble, spec)})
    if networks.screen is not None:
        graphs["screen"] = ScreenGraph(networks.screen, spec)
    if spec.verifier:
        name = spec.verifier.member
        if isinstance(name, str):
            network, network_spec = members[name], spec.ensemble.members[name]
        else:
            network, network_spec = networks.get_submodule("verifier"), name
        member = build_trimmed_member(network, network_spec, VERIFIER_HALO_PX)
        verifier = nn.Sequential(networks.ensemble.standardise, member)
        graphs["verifier"] = VerifierGraph(verifier, spec)
    border_px = spec.ensemble.halo_px - FUSION_RADIUS_PX
    for name, member_spec in spec.ensemble.members.items():
        members[name] = build_trimmed_member(members[name], member_spec, border_px)
    graphs.eval()
    for graph in graphs.values():
        fold_batch_norm(graph, create_example_batch(spec))
    return graphs

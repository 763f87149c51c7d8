"""The ensemble: members that segment the same pixels, and the fusion of their probabilities."""

import copy
from typing import override

import torch
from torch import Tensor, nn

from solarscale.models.networks.architectures import Standardize, build_member
from solarscale.models.spec import ENSEMBLE_OUTPUT, ModelSpec

_ATTENTION_WIDTH = 8


class AttentionFusion(nn.Module):
    """A per-pixel weighted mean of member probabilities, initialized to equal weights."""

    def __init__(self, member_count: int, class_count: int) -> None:
        super().__init__()
        self.hidden = nn.Conv2d(member_count * class_count, _ATTENTION_WIDTH, 3, padding=1)
        self.scores = nn.Conv2d(_ATTENTION_WIDTH, member_count, 3, padding=1)
        for parameter in self.scores.parameters():
            nn.init.zeros_(parameter)

    @override
    def forward(self, probabilities: list[Tensor]) -> Tensor:
        features = torch.cat(probabilities, dim=1).to(self.hidden.weight.dtype)
        weights = self.scores(self.hidden(features).relu()).float().softmax(dim=1)
        summands = [
            probability * weights[:, index : index + 1]
            for index, probability in enumerate(probabilities)
        ]
        return sum(summands[1:], summands[0])


class Ensemble(nn.Module):
    """Maps (batch, band, y, x) floats from 0 to 255 to class probabilities.

    The result is a dict of (batch, class, y, x) float32 tensors: one for each member, and their
    fusion under `ENSEMBLE_OUTPUT`.
    """

    def __init__(self, spec: ModelSpec, *, pretrained: bool = False) -> None:
        super().__init__()
        class_count = len(spec.classes)
        self.standardise = Standardize(spec.mean, spec.std)
        self.members = nn.ModuleDict(
            {
                name: build_member(member, len(spec.bands), class_count, pretrained=pretrained)
                for name, member in spec.ensemble.members.items()
            }
        )
        has_attention = spec.ensemble.fusion == "attention" and len(self.members) > 1
        self.attention = AttentionFusion(len(self.members), class_count) if has_attention else None

    def select_member(self, name: str) -> Ensemble:
        """Return an ensemble of the member `name` only, whose parameters are shared with this."""
        members = nn.ModuleDict({name: self.members[name]})
        # deepcopy substitutes the entries of its memo instead of copying them.
        return copy.deepcopy(self, memo={id(self.members): members, id(self.attention): None})

    def predict_members(self, pixels: Tensor) -> dict[str, Tensor]:
        """Return each member's (batch, class, y, x) float32 probabilities for `pixels`."""
        pixels = self.standardise(pixels)
        # A softmax over two or three classes is much faster in planar layout.
        logits = {
            name: member(pixels).to(torch.float32, memory_format=torch.contiguous_format)
            for name, member in self.members.items()
        }
        return {name: values.softmax(dim=1) for name, values in logits.items()}

    def fuse_probabilities(self, probabilities: list[Tensor]) -> Tensor:
        """Combine the (batch, class, y, x) probabilities of all members, in member order."""
        if self.attention is not None:
            return self.attention(probabilities)
        return sum(probabilities[1:], probabilities[0]) / len(probabilities)

    @override
    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        probabilities = self.predict_members(pixels)
        fused = self.fuse_probabilities(list(probabilities.values()))
        return {**probabilities, ENSEMBLE_OUTPUT: fused}

"""Skipping the computation in a crop's halo that no pixel of its core depends on."""

from typing import Any, override

from torch import Tensor, nn

from solarscale.models.spec import CnnSpec, MemberSpec, SmpSpec

FUSION_RADIUS_PX = 2
"""The receptive radius of attention fusion. Members must keep this much of the halo."""
_DEFAULT_UNET_OPTIONS = {
    "decoder_attention_type": None,
    "decoder_interpolation": "nearest",
    "decoder_use_norm": "batchnorm",
}


def trim_border(values: Tensor, border_px: int) -> Tensor:
    """Return a view of (..., y, x) `values` without `border_px` on each side."""
    return values[..., border_px:-border_px, border_px:-border_px] if border_px else values


def build_trimmed_member(member: nn.Module, spec: MemberSpec, border_px: int) -> nn.Module:
    """Wrap a member so that it discards a border as early as its receptive field allows.

    Args:
        member: The network. Its parameters are shared with the result.
        spec: Its architecture.
        border_px: The number of output pixels to discard on each side.

    Returns:
        A module whose output equals `trim_border(member(pixels), border_px)`.
    """
    if isinstance(spec, SmpSpec) and _is_local_unet(spec):
        return _TrimmedUnet(member, border_px)
    if isinstance(spec, CnnSpec) and not spec.input_px:  # The head's kernels are all 1 x 1.
        feature_border, remaining_px = divmod(border_px, spec.stride)
        return nn.Sequential(
            member.get_submodule("blocks"),
            _TrimBorder(feature_border),
            member.get_submodule("head"),
            _TrimBorder(remaining_px),
        )
    return nn.Sequential(member, _TrimBorder(border_px))


def _is_local_unet(spec: SmpSpec) -> bool:
    """Attention and other normalizations depend on the whole crop, so it cannot be trimmed."""
    is_default_decoder = spec.options.items() <= _DEFAULT_UNET_OPTIONS.items()
    return spec.architecture.lower() == "unet" and is_default_decoder


class _TrimBorder(nn.Module):
    def __init__(self, border_px: int) -> None:
        super().__init__()
        self._border_px = border_px

    @override
    def forward(self, values: Tensor) -> Tensor:
        return trim_border(values, self._border_px)


class _TrimmedUnet(nn.Module):
    def __init__(self, unet: Any, border_px: int) -> None:
        super().__init__()
        self.unet = unet
        self._border_px = border_px
        self._block_borders = _compute_block_borders(border_px, len(unet.decoder.blocks))

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        decoder = self.unet.decoder
        features, *skips = self.unet.encoder(pixels)[:0:-1]
        features = decoder.center(features)
        removed_px = 0
        for block, border_px, skip in zip(
            decoder.blocks, self._block_borders, [*skips, None], strict=True
        ):
            features = trim_border(features, border_px - removed_px)
            removed_px = 2 * border_px
            height = 2 * features.shape[2]
            width = 2 * features.shape[3]
            trimmed_skip = None if skip is None else trim_border(skip, removed_px)
            features = block(features, height, width, trimmed_skip)
        return trim_border(self.unet.segmentation_head(features), self._border_px - removed_px)


def _compute_block_borders(output_border_px: int, block_count: int) -> list[int]:
    """Return the border that each decoder block's input can lose, at that input's resolution.

    A block upsamples by 2 and then has a receptive radius of 2 px. That of the head is 1 px.
    """
    borders = []
    border_px = output_border_px - 1
    for _ in range(block_count):
        border_px = max(0, border_px // 2 - 1)
        borders.append(border_px)
    return borders[::-1]

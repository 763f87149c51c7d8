"""The individual networks: the screen, and the CNN and U-Net members of the ensemble.

Attribute names of these modules are keys in `weights.safetensors`, and must not change.
"""

from itertools import pairwise
from typing import Any, override

import torch
from torch import Tensor, nn

from solarscale.core.errors import InputError
from solarscale.models.networks.blocks import narrow_blocks
from solarscale.models.networks.imported import OnnxNetwork, attach_panel_output
from solarscale.models.spec import (
    CnnSpec,
    MemberSpec,
    ModelSpec,
    OnnxSpec,
    PlainUnetSpec,
    ScreenSpec,
    SmpSpec,
)

_SCREEN_STEM_PX = 4


class Standardize(nn.Module):
    """Centers and scales each band of (batch, band, y, x) values from 0 to 255."""

    gain: Tensor
    offset: Tensor

    def __init__(self, mean: tuple[float, ...], std: tuple[float, ...]) -> None:
        super().__init__()
        gain = 1 / torch.tensor(std).view(1, -1, 1, 1)
        offset = -torch.tensor(mean).view_as(gain) * gain
        self.register_buffer("gain", gain, persistent=False)
        self.register_buffer("offset", offset, persistent=False)

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        return pixels * self.gain + self.offset


class Screen(nn.Module):
    """A small classifier that selects the cells on which the ensemble runs.

    It maps (batch, band, y, x) floats from 0 to 255 to (batch, row, column) float32 cell logits.
    """

    def __init__(self, spec: ModelSpec, screen_spec: ScreenSpec) -> None:
        super().__init__()
        stem_width, hidden_width, cell_width = screen_spec.widths
        self.standardise = Standardize(spec.mean, spec.std)
        self.stem = nn.Conv2d(
            len(spec.bands), stem_width, _SCREEN_STEM_PX, stride=_SCREEN_STEM_PX, bias=False
        )
        self.layers = nn.Sequential(
            nn.BatchNorm2d(stem_width),
            nn.ReLU(inplace=True),
            _build_conv_norm_relu(stem_width, hidden_width, stride=2),
            _build_conv_norm_relu(hidden_width, hidden_width),
            _build_conv_norm_relu(hidden_width, cell_width, stride=2),
            _build_conv_norm_relu(cell_width, cell_width),
            nn.Conv2d(cell_width, 1, 1),
        )

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        return self.layers(self.stem(self.standardise(pixels)))[:, 0].float()


class Cnn(nn.Module):
    """Five convolution blocks and a dense head.

    The last dense layer emits the mask of one feature-map position, or with `input_px` that of
    the entire flattened patch.
    """

    def __init__(self, spec: CnnSpec, band_count: int, class_count: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential()
        for index, (in_channels, out_channels) in enumerate(pairwise((band_count, *spec.widths))):
            stride = spec.first_stride if index == 0 else 1
            block = nn.Sequential(
                _build_conv_norm_relu(in_channels, out_channels, stride),
                _build_conv_norm_relu(out_channels, out_channels),
            )
            if index < spec.pools:
                block.append(nn.MaxPool2d(2))
            self.blocks.append(block)

        # A kernel as large as the feature map is a dense layer on the flattened map.
        mask_px = spec.input_px or spec.stride
        self.head = nn.Sequential(
            nn.Conv2d(spec.widths[-1], spec.dense_width, mask_px // spec.stride),
            nn.ReLU(inplace=True),
            nn.Dropout(spec.dropout),
            nn.Conv2d(spec.dense_width, spec.dense_width, 1),
            nn.ReLU(inplace=True),
            nn.Dropout(spec.dropout),
            nn.Conv2d(spec.dense_width, class_count * mask_px**2, 1),
            nn.PixelShuffle(mask_px),
        )

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        return self.head(self.blocks(pixels))


class PlainUnet(nn.Module):
    """The original U-Net, with padded convolutions."""

    def __init__(self, spec: PlainUnetSpec, band_count: int, class_count: int) -> None:
        super().__init__()
        encoder_widths = pairwise((band_count, *spec.widths))
        decoder_widths = list(pairwise(reversed(spec.widths)))
        self.down = nn.ModuleList(_build_double_conv(*widths) for widths in encoder_widths)
        self.enlarge = nn.ModuleList(
            nn.ConvTranspose2d(in_channels, out_channels, 2, stride=2)
            for in_channels, out_channels in decoder_widths
        )
        self.up = nn.ModuleList(_build_double_conv(2 * width, width) for _, width in decoder_widths)
        self.head = nn.Conv2d(spec.widths[0], class_count, 1)

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for block in self.down:
            block_input = nn.functional.max_pool2d(skips[-1], 2) if skips else pixels
            skips.append(block(block_input))
        features = skips.pop()
        for upsample, block in zip(self.enlarge, self.up, strict=True):
            features = block(torch.cat([upsample(features), skips.pop()], dim=1))
        return self.head(features)


def build_member(
    spec: MemberSpec, band_count: int, class_count: int, *, pretrained: bool
) -> nn.Module:
    """Build one member of an ensemble.

    Args:
        spec: The architecture.
        band_count: The number of input channels.
        class_count: The number of output channels, including the background.
        pretrained: Whether to download ImageNet weights for the encoder of an `SmpSpec`.

    Returns:
        A module from standardized (batch, band, y, x) pixels to (batch, class, y, x) logits.

    Raises:
        InputError: The architecture or encoder is unknown, or the download failed.
    """
    if isinstance(spec, CnnSpec):
        return Cnn(spec, band_count, class_count)
    if isinstance(spec, PlainUnetSpec):
        return PlainUnet(spec, band_count, class_count)
    if isinstance(spec, OnnxSpec):
        return OnnxNetwork(spec)
    channel_count = spec.output.channel_count if spec.output else class_count
    network = _build_smp_network(spec, band_count, channel_count, pretrained=pretrained)
    if spec.output:
        attach_panel_output(network.get_submodule("segmentation_head"), spec.output)
    if spec.inner_width_fraction < 1:
        narrow_blocks(network, spec.inner_width_fraction)
    return network


def _build_smp_network(
    spec: SmpSpec, band_count: int, class_count: int, *, pretrained: bool
) -> nn.Module:
    import segmentation_models_pytorch as smp  # Takes seconds to import.

    options: dict[str, Any] = {**spec.options, "encoder_depth": spec.depth}
    if spec.decoder_channels:
        options["decoder_channels"] = spec.decoder_channels
    encoder_weights: bool | str | None = None
    if pretrained:
        # timm encoders take True, and select their pretrained weights themselves.
        encoder_weights = True if spec.encoder.startswith("tu-") else "imagenet"
    try:
        return smp.create_model(
            spec.architecture, spec.encoder, encoder_weights, band_count, class_count, **options
        )
    except (KeyError, ValueError, TypeError, RuntimeError, OSError) as error:
        offline_hint = (
            " Without access to huggingface.co, set 'init: random'." if pretrained else ""
        )
        raise InputError(
            f"Cannot build architecture '{spec.architecture}' with encoder '{spec.encoder}' "
            f"({str(error)[:200]}). Check these names.{offline_hint}"
        ) from error


def _build_conv_norm_relu(in_channels: int, out_channels: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(in_channels, out_channels, 3, stride, padding=1, bias=False),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(inplace=True),
    )


def _build_double_conv(in_channels: int, out_channels: int) -> nn.Sequential:
    first_conv = nn.Conv2d(in_channels, out_channels, 3, padding=1)
    second_conv = nn.Conv2d(out_channels, out_channels, 3, padding=1)
    # Without batch norm, activations vanish with depth under torch's default initialization.
    for conv in (first_conv, second_conv):
        nn.init.kaiming_normal_(conv.weight, nonlinearity="relu")
    return nn.Sequential(first_conv, nn.ReLU(inplace=True), second_conv, nn.ReLU(inplace=True))

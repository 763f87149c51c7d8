"""The two-convolution blocks of an smp network, whose inner channels can be pruned."""

from collections.abc import Iterator
from typing import NamedTuple

from torch import nn

_MIN_INNER_WIDTH = 16
_WIDTH_MULTIPLE = 8
"""CPU kernels process channels in groups of this size."""


class BlockLayers(NamedTuple):
    """The names of a convolution, of its batch norm, and of the only layer that reads them."""

    producer: str
    norm: str
    consumer: str


def iter_blocks(network: nn.Module) -> Iterator[BlockLayers]:
    """Yield the layers of each basic ResNet block and each U-Net decoder block in `network`."""
    from segmentation_models_pytorch.decoders.unet.decoder import UnetDecoderBlock
    from timm.models import resnet as timm_resnet
    from torchvision.models import resnet

    for name, module in network.named_modules():
        if isinstance(module, timm_resnet.BasicBlock | resnet.BasicBlock):
            layers = BlockLayers(f"{name}.conv1", f"{name}.bn1", f"{name}.conv2")
        elif isinstance(module, UnetDecoderBlock):
            layers = BlockLayers(f"{name}.conv1.0", f"{name}.conv1.1", f"{name}.conv2.0")
        else:
            continue
        has_antialiasing = not isinstance(getattr(module, "aa", None), nn.Identity | None)
        if type(network.get_submodule(layers.norm)) is nn.BatchNorm2d and not has_antialiasing:
            yield layers


def narrow_blocks(network: nn.Module, fraction: float) -> None:
    """Keep the first `fraction` of the inner channels of each block, in place."""
    for layers in iter_blocks(network):
        producer, norm, consumer = map(network.get_submodule, layers)
        assert isinstance(producer, nn.Conv2d)
        assert isinstance(consumer, nn.Conv2d)
        width = int(producer.out_channels * fraction) // _WIDTH_MULTIPLE * _WIDTH_MULTIPLE
        width = min(max(width, _MIN_INNER_WIDTH), producer.out_channels)
        producer.out_channels = consumer.in_channels = width
        producer.weight = nn.Parameter(producer.weight[:width].clone())
        consumer.weight = nn.Parameter(consumer.weight[:, :width].clone())
        narrow_norm = nn.BatchNorm2d(width)
        narrow_norm.load_state_dict(
            {
                key: value[:width] if value.ndim else value
                for key, value in norm.state_dict().items()
            }
        )
        network.set_submodule(layers.norm, narrow_norm)

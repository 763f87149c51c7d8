"""What the readers of foreign networks return, and the choice of their panel channel."""

from typing import NamedTuple

from torch import Tensor

from solarscale.core.errors import InputError, Parameter
from solarscale.models.spec import OnnxSpec, SmpSpec


class ImportedNetwork(NamedTuple):
    """An ensemble member's spec, with its state dict."""

    spec: SmpSpec | OnnxSpec
    weights: dict[str, Tensor]


def select_panel_index(name: str, channel_count: int, panel_class: int | None) -> int:
    """Return the output channel of panels, which by default is the last of one or two.

    Raises:
        InputError: `panel_class` is out of range, or is unset with more than two channels.
    """
    if panel_class is None and channel_count <= 2:
        return channel_count - 1
    if panel_class is None or not 0 <= panel_class < channel_count:
        raise InputError(
            f"{name} has {channel_count} output channels. Set ",
            Parameter("panel_class"),
            f" to the one for panels, from 0 to {channel_count - 1}.",
        )
    return panel_class

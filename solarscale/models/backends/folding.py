"""Folding batch norm into the preceding convolution, for any architecture.

`torch.fx.experimental.optimization.fuse` is not used because it needs a symbolic trace, which
fails on shape-dependent control flow such as that of segmentation-models-pytorch's FPN. This
module observes one real forward pass instead.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, override

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from torch.overrides import TorchFunctionMode


class _ReadCounter(TorchFunctionMode):
    """Counts the operations that read each tensor."""

    def __init__(self) -> None:
        super().__init__()
        self.read_counts: Counter[Tensor] = Counter()

    @override
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor):
            for argument in args:
                values = argument if isinstance(argument, list | tuple) else [argument]
                self.read_counts.update(value for value in values if isinstance(value, Tensor))
        return result


@torch.no_grad()
def fold_batch_norm(network: nn.Module, example_input: Tensor) -> None:
    """Fold, in place, each batch norm that is the only reader of a convolution's output.

    Args:
        network: A module in evaluation mode.
        example_input: Any valid input of `network`.
    """
    for conv, norm_name in _find_foldable_pairs(network, example_input):
        norm = network.get_submodule(norm_name)
        assert isinstance(norm, nn.BatchNorm2d)
        assert norm.running_mean is not None and norm.running_var is not None
        conv.weight, conv.bias = fuse_conv_bn_weights(
            conv.weight,
            conv.bias,
            norm.running_mean,
            norm.running_var,
            norm.eps,
            norm.weight,
            norm.bias,
        )
        network.set_submodule(norm_name, nn.Identity())


def _find_foldable_pairs(network: nn.Module, example_input: Tensor) -> list[tuple[nn.Conv2d, str]]:
    conv_by_output: dict[Tensor, nn.Conv2d] = {}
    input_by_norm_name: dict[str, Tensor] = {}

    def record_conv_output(conv: nn.Conv2d, inputs: object, output: Tensor) -> None:
        conv_by_output[output] = conv

    def record_norm_input(name: str, norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        input_by_norm_name[name] = inputs[0]

    hooks = []
    for name, module in network.named_modules():
        if type(module) is nn.Conv2d:
            hooks.append(module.register_forward_hook(record_conv_output))
        elif type(module) is nn.BatchNorm2d:
            hooks.append(module.register_forward_pre_hook(partial(record_norm_input, name)))
    with _ReadCounter() as counter:
        network(example_input)
    for hook in hooks:
        hook.remove()
    return [
        (conv_by_output[tensor], name)
        for name, tensor in input_by_norm_name.items()
        if tensor in conv_by_output and counter.read_counts[tensor] == 1
    ]

"""Weight rounding that minimizes a layer's output error: GPTQ (Frantar et al., 2022).

With round-to-nearest, the errors of adjacent weights add up on smooth imagery, and low-contrast
panels are missed.
"""

import torch
from torch import Tensor

_MAX_LEVEL = 63
"""Weights have seven bits. With eight, the accumulators overflow on CPUs without VNNI."""
_DAMPING = 0.01
_UPDATE_BLOCK_SIZE = 64
_MAX_GROUP_SIZE = 2304
"""Inputs that compensate one another's errors. Memory is quadratic in it, and time cubic."""


def quantize_weights(weights: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Round weights one input at a time, compensating each error in the remaining weights.

    Args:
        weights: (output, input) float32.
        inputs: (sample, input) float32: representative inputs of the layer. Their correlations
            determine the compensation.

    Returns:
        (output, input) int8 levels from -63 to 63, and the (output,) scale of one level.
    """
    scales = weights.abs().amax(dim=1) / _MAX_LEVEL + 1e-20
    weight_groups = (weights / scales[:, None]).split(_MAX_GROUP_SIZE, dim=1)
    input_groups = inputs.split(_MAX_GROUP_SIZE, dim=1)
    levels = list(map(_round_group, weight_groups, input_groups, strict=True))
    return torch.cat(levels, dim=1), scales


def _round_group(scaled_weights: Tensor, inputs: Tensor) -> Tensor:
    order, compensation = _compute_compensation(inputs)
    targets = scaled_weights.T[order]
    levels = torch.empty_like(targets)
    for start in range(0, len(order), _UPDATE_BLOCK_SIZE):
        stop = min(start + _UPDATE_BLOCK_SIZE, len(order))
        for index in range(start, stop):
            levels[index] = targets[index].round().clamp(-_MAX_LEVEL, _MAX_LEVEL)
            error = levels[index] - targets[index]
            targets[index + 1 : stop].addr_(compensation[index, index + 1 : stop], error)
        targets[stop:] += compensation[start:stop, stop:].T @ (levels - targets)[start:stop]
    return levels[order.argsort()].T.to(torch.int8)


def _compute_compensation(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the inputs by descending power, and the fraction of each error that later ones take.

    The fractions are the upper Cholesky factor of the inverse Hessian, with a unit diagonal.
    """
    hessian = inputs.T @ inputs
    power = hessian.diagonal().clone()
    order = power.argsort(descending=True, stable=True)
    hessian.diagonal().add_(_DAMPING * power.mean() + 1e-6)
    reversed_hessian = hessian[order.flip(0)][:, order.flip(0)]
    factor = torch.linalg.cholesky(reversed_hessian).flip(0, 1)
    compensation = torch.linalg.solve_triangular(factor, torch.eye(len(order)), upper=True)
    compensation /= compensation.diagonal().clone()[:, None]
    return order, compensation

"""Muon (Jordan et al., 2024) for convolution kernels, with AdamW for all other parameters.

`torch.optim.Muon` accepts only matrices, and computes in bfloat16, which many CPUs emulate.
"""

from functools import cache
from typing import Any, override

import torch
from torch import Tensor

from solarscale.training.augmentation.filters import build_dct_basis

_MOMENTUM = 0.9
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_STEPS = 5
_ADAMW_UPDATE_RMS = 0.2
"""Updates are scaled to about AdamW's magnitude, so that both use one learning rate."""


class Muon(torch.optim.AdamW):
    """Applies Muon to the parameter groups whose `muon` is true, and AdamW to the others.

    Kernels with `band_count` input channels are updated in a whitened basis.
    """

    def __init__(self, groups: list[dict[str, Any]], band_count: int) -> None:
        super().__init__(groups)
        self._band_count = band_count

    @override
    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            if not group["muon"]:
                continue
            for kernel in group["params"]:
                if kernel.grad is not None:
                    kernel.mul_(1 - group["lr"] * group["weight_decay"])
                    kernel.sub_(self._compute_update(kernel, kernel.grad), alpha=group["lr"])
                    kernel.grad = None  # Makes AdamW skip it.
        super().step()

    def _compute_update(self, kernel: Tensor, gradient: Tensor) -> Tensor:
        state = self.state[kernel]
        if not state:  # AdamW requires a `step` in every state that it loads.
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(kernel))
        momentum = state["momentum"].mul_(_MOMENTUM).add_(gradient)
        direction = gradient.add(momentum, alpha=_MOMENTUM).flatten(1)
        if kernel.shape[1] == self._band_count:
            basis = _build_whitening_basis(kernel.device, *kernel.shape[1:])
            return (_orthogonalize_matrix(direction @ basis.T) @ basis).view(kernel.shape)
        return _orthogonalize_matrix(direction).view(kernel.shape)


def _orthogonalize_matrix(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalize_matrix(matrix.T).T.contiguous()
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix * _ADAMW_UPDATE_RMS * matrix.shape[1] ** 0.5


@cache
def _build_whitening_basis(
    device: torch.device, band_count: int, height: int, width: int
) -> Tensor:
    """Return a DCT basis over bands and pixels, scaled to about equal variance in aerial imagery.

    In raw pixels, luminance dominates the color and texture that distinguish panels from shadows.
    """
    y_frequency = torch.arange(height) * 4 / height
    x_frequency = torch.arange(width) * 4 / width
    frequency = torch.hypot(y_frequency[:, None], x_frequency).flatten()
    luma_gains = torch.where(frequency > 0, 1.2 * frequency, 0.25)
    chroma_gains = torch.where(frequency > 0, 3 / frequency.clamp_min(1), 1.5)
    gains = torch.cat([luma_gains, chroma_gains.repeat(band_count - 1)])
    spatial_basis = torch.kron(build_dct_basis(height), build_dct_basis(width))
    basis = torch.kron(build_dct_basis(band_count), spatial_basis)
    return (gains[:, None] * basis).to(device)

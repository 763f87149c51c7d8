"""Blur, band mixing and simulated JPEG compression of (crop, band, y, x) batches."""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_DCT_BLOCK_PX = 8
_MACROBLOCK_PX = 16
_RGB_TO_YCBCR = ((0.299, 0.587, 0.114), (-0.1687, -0.3313, 0.5), (0.5, -0.4187, -0.0813))


class _JpegTables(NamedTuple):
    rgb_to_ycbcr: Tensor
    ycbcr_to_rgb: Tensor
    dct_basis: Tensor
    luma_steps: Tensor
    chroma_steps: Tensor


def build_dct_basis(size: int) -> Tensor:
    """Return the orthonormal (size, size) DCT-II matrix, with one basis vector per row."""
    positions = torch.arange(size)
    basis = torch.cos(torch.pi * (positions + 0.5) * positions[:, None] / size)
    return basis / basis.norm(dim=1, keepdim=True)


def apply_blur(values: Tensor) -> Tensor:
    """Return (crop, band, y, x) `values` convolved with the separable kernel (1, 2, 1) / 4."""
    padded = functional.pad(values, (1, 1, 1, 1), "replicate")
    vertical = (padded[:, :, :-2] + padded[:, :, 2:]).add_(padded[:, :, 1:-1], alpha=2)
    return (vertical[..., :-2] + vertical[..., 2:]).add_(vertical[..., 1:-1], alpha=2).div_(16)


def mix_bands(matrices: Tensor, pixels: Tensor) -> Tensor:
    """Multiply each pixel's bands by a (band, band) matrix, or by (crop, band, band) matrices."""
    columns = matrices[..., None, None].unbind(-3)
    result = columns[0] * pixels[:, :1]
    for band, column in enumerate(columns[1:], start=1):
        result.addcmul_(column, pixels[:, band : band + 1])
    return result


def simulate_jpeg(pixels: Tensor, step_scale: Tensor) -> Tensor:
    """Apply JPEG's chroma subsampling and DCT quantization.

    Args:
        pixels: (crop, 3, y, x) RGB floats from 0 to 255.
        step_scale: (crop, 1, 1, 1) factors on the quantization steps. 1 corresponds to about
            quality 50, and 0.2 to about quality 90.

    Returns:
        Pixels of the same shape, not clamped.
    """
    tables = _build_jpeg_tables(pixels.device)
    height, width = pixels.shape[2:]
    padding = (0, -width % _MACROBLOCK_PX, 0, -height % _MACROBLOCK_PX)
    planes = mix_bands(tables.rgb_to_ycbcr, functional.pad(pixels, padding, "replicate"))

    def quantize_blocks(values: Tensor, base_steps: Tensor) -> Tensor:
        steps = base_steps * step_scale[..., None]
        blocks = values.unfold(2, _DCT_BLOCK_PX, _DCT_BLOCK_PX)
        blocks = blocks.unfold(3, _DCT_BLOCK_PX, _DCT_BLOCK_PX)
        coefficients = (blocks.flatten(4) @ tables.dct_basis.T / steps).round_() * steps
        decoded = coefficients @ tables.dct_basis
        return decoded.view(blocks.shape).transpose(3, 4).reshape(values.shape)

    chroma = quantize_blocks(functional.avg_pool2d(planes[:, 1:], 2), tables.chroma_steps)
    planes[:, 1:] = functional.interpolate(chroma, scale_factor=2, mode="bilinear")
    planes[:, :1] = quantize_blocks(planes[:, :1], tables.luma_steps)
    return mix_bands(tables.ycbcr_to_rgb, planes)[:, :, :height, :width]


@cache
def _build_jpeg_tables(device: torch.device) -> _JpegTables:
    """The steps grow with frequency approximately as in the JPEG standard's tables."""
    rgb_to_ycbcr = torch.tensor(_RGB_TO_YCBCR)
    indices = torch.arange(_DCT_BLOCK_PX)
    frequency = (indices + indices[:, None]).flatten()
    basis = build_dct_basis(_DCT_BLOCK_PX)
    return _JpegTables(
        rgb_to_ycbcr=rgb_to_ycbcr.to(device),
        ycbcr_to_rgb=rgb_to_ycbcr.inverse().to(device),
        dct_basis=torch.kron(basis, basis).to(device),
        luma_steps=(11 + 1.1 * frequency**2).clamp_max(105).to(device),
        chroma_steps=(17 + 3 * frequency**2.0).clamp_max(99).to(device),
    )

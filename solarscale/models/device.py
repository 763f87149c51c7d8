"""Selection of the torch device, and of the floating-point type that is fastest on it."""

import torch

from solarscale.core.errors import InputError, Parameter
from solarscale.models.spec import Precision


def resolve_device(name: str = "auto") -> torch.device:
    """Return the torch device for a `device` option.

    Args:
        name: `cpu`, `cuda`, `cuda:N`, or `auto` for CUDA where it is available.

    Raises:
        InputError: The GPU does not exist on this machine.
    """
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device_type, _, index = name.partition(":")
    if device_type == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(
            Parameter("device", name),
            ": torch finds no such GPU on this machine. Use ",
            Parameter("device", "cpu"),
            ".",
        )
    return torch.device(name)


def resolve_dtype(device: torch.device, precision: Precision = "auto") -> torch.dtype:
    """Return the torch type for a floating-point `precision` on `device`.

    `auto` selects half precision only where the hardware supports it, since emulation is slower
    than float32.
    """
    if precision != "auto":
        return getattr(torch, precision)
    if device.type == "cuda":
        with torch.cuda.device(device):
            has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if has_bfloat16 else torch.float16
    return torch.bfloat16 if has_cpu_bfloat16() else torch.float32


def has_cpu_bfloat16() -> bool:
    """Return whether the CPU has AVX-512 bfloat16 instructions. Adapts a private torch API."""
    return torch.cpu._is_avx512_bf16_supported()

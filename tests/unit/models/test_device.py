"""Selection of the torch device and type."""

import pytest
import torch

from solarscale.core.errors import InputError
from solarscale.models.device import has_cpu_bfloat16, resolve_device, resolve_dtype


def test_has_cpu_bfloat16_finds_private_torch_api():
    assert isinstance(has_cpu_bfloat16(), bool)


def test_resolve_dtype_avoids_emulated_bfloat16():
    expected = torch.bfloat16 if has_cpu_bfloat16() else torch.float32
    assert resolve_dtype(torch.device("cpu")) == expected


def test_resolve_device_rejects_absent_gpu():
    with pytest.raises(InputError, match="device='cuda:99': torch finds no such GPU"):
        resolve_device("cuda:99")

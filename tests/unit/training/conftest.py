"""Fixtures for the tests of `solarscale.training`."""

import pytest
import torch

from tests.helpers.models import needs_cuda


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_cuda)])
def device(request):
    return torch.device(request.param)

"""Fixtures for the tests of `solarscale.models`."""

from dataclasses import replace

import pytest

from solarscale.models.quantization.quantizer import quantize_model
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import paint_panels


@pytest.fixture(scope="session")
def float_model():
    """The stub model with members `a` and `b`, and a verifier."""
    return build_stub_model(members=("a", "b"), verifier={"member": "a", "threshold": 0.3})


@pytest.fixture(scope="session")
def int8_model(float_model):
    """`float_model` with int8 networks."""
    batch = paint_panels((64, 64), [(9, 9, 40, 40)])[None]
    return replace(float_model, int8_files=quantize_model(float_model, [batch]))


@pytest.fixture
def two_panel_pixels():
    """A small panel, and one of 8 x 280 px that spans several crops."""
    return paint_panels((150, 300), [(20, 30, 32, 50), (100, 10, 108, 290)])

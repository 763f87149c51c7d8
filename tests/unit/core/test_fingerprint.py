"""Fingerprints name stored results, so they must not change between releases."""

from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

import numpy as np
import pytest

from solarscale.core.config import Settings
from solarscale.core.fingerprint import compute_fingerprint


class ExampleSettings(Settings):
    gsd: float = 0.3


def test_compute_fingerprint_matches_released_digest():
    values = {"b": (1, 2.5, None), "a": PurePosixPath("/x")}
    digest = compute_fingerprint(values, ExampleSettings(), date(2024, 6, 1), np.int64(7))
    assert digest == "ed2b0c5d33259fe5"


def test_compute_fingerprint_rejects_values_that_need_repr():
    @dataclass
    class Example:
        size: int

    with pytest.raises(TypeError, match="Example"):
        compute_fingerprint([Example(1)])

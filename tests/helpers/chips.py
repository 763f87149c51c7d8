"""In-memory training chips."""

from dataclasses import dataclass

import numpy as np

from solarscale.datasets.chips import ChipSample
from solarscale.training.chip_cache import ChipPool, load_chip_cache
from tests.helpers.synthetic import paint_panels


@dataclass
class InMemoryChip:
    """A chip that counts how often it is loaded."""

    sample: ChipSample
    load_count: int = 0

    @property
    def has_panels(self):
        return self.sample.labels.any()

    def load(self):
        self.load_count += 1
        return self.sample


def paint_chip(shape, panels=()):
    """Return a labeled chip with (top, left, bottom, right) `panels`."""
    pixels = paint_panels(shape, panels)
    return InMemoryChip(ChipSample(pixels, (pixels[..., 2] > 200).astype(np.uint8)))


def build_chip_cache(chips, device, seed=0, **limits):
    """Load `chips` with equal weights. `limits` are keywords of `load_chip_cache`."""
    return load_chip_cache(ChipPool(chips, [1] * len(chips)), device, seed, **limits)

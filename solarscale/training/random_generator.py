"""Seeded random numbers on a torch device."""

import numpy as np
import torch
from torch import Tensor


class RandomGenerator:
    """A device generator and a host generator with one seed. No draw synchronizes the device.

    Trained weights depend on the order of the draws, so callers must not reorder them.

    Attributes:
        host: The NumPy generator, for values that determine shapes or control flow.
    """

    def __init__(self, device: torch.device, *seed: int) -> None:
        self.host = np.random.default_rng(seed)
        self._generator = torch.Generator(device).manual_seed(int(self.host.integers(2**63)))

    def draw_uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """Return a float32 tensor of `shape`, uniform between `low` and `high`."""
        return self._allocate_tensor(shape).uniform_(low, high, generator=self._generator)

    def draw_per_crop(self, pixels: Tensor, low: float, high: float, band_count: int = 1) -> Tensor:
        """Return uniform (crop, `band_count`, 1, 1) values, which broadcast against `pixels`."""
        return self.draw_uniform(low, high, len(pixels), band_count, 1, 1)

    def draw_normal(self, *shape: int) -> Tensor:
        """Return a float32 tensor of `shape` from the standard normal distribution."""
        return self._allocate_tensor(shape).normal_(generator=self._generator)

    def draw_subset(self, count: int, probability: float) -> Tensor:
        """Select each index below `count` with `probability`, and return them in random order."""
        subset_size = int(self.host.binomial(count, probability))
        return self.draw_uniform(0, 1, count if subset_size else 0).argsort()[:subset_size]

    def draw_weighted_indices(self, weights: Tensor, count: int) -> Tensor:
        """Return `count` indices, drawn with replacement in proportion to `weights`."""
        cumulative_weights = weights.double().cumsum(0)
        quantiles = 1 - self.draw_uniform(0, 1, count).double()
        return torch.searchsorted(cumulative_weights, quantiles * cumulative_weights[-1])

    def _allocate_tensor(self, shape: tuple[int, ...]) -> Tensor:
        return torch.empty(shape, device=self._generator.device)

"""Simulating a coarser camera and a moving camera on (y, x, band) pixels."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

_BLUR_SAMPLE_COUNT = 1024


@dataclass(frozen=True)
class Downsampling:
    """Downsamples by `factor` with area averaging, then restores the size bilinearly."""

    factor: float

    @property
    def fingerprint_text(self) -> str:
        """Text that enters stored trial keys, so its format must not change."""
        return f"Coarsen(factor={self.factor!r})"

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Return degraded pixels of the same shape and dtype."""
        size = pixels.shape[1::-1]
        reduced_size = [max(1, round(side / self.factor)) for side in size]
        bands = []
        for band in cv2.split(pixels):
            reduced = cv2.resize(band, reduced_size, interpolation=cv2.INTER_AREA)
            bands.append(cv2.resize(reduced, size, interpolation=cv2.INTER_LINEAR))
        return np.dstack(bands)


@dataclass(frozen=True)
class MotionBlur:
    """A horizontal line blur of `length_px` pixels, which may be fractional."""

    length_px: float

    @property
    def fingerprint_text(self) -> str:
        """Text that enters stored trial keys, so its format must not change."""
        return f"Smear(length_px={self.length_px!r})"

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Return blurred pixels of the same shape and dtype."""
        radius = math.ceil(self.length_px / 2)
        shifts = ((np.arange(_BLUR_SAMPLE_COUNT) + 0.5) / _BLUR_SAMPLE_COUNT - 0.5) * self.length_px
        offsets = np.arange(-radius, radius + 1)[:, None]
        # The mean of the linear interpolation weights over all shifts.
        kernel = np.clip(1 - np.abs(offsets - shifts), 0, None).mean(axis=1)
        return cv2.filter2D(pixels, -1, kernel[None]).reshape(pixels.shape)


type Degradation = Downsampling | MotionBlur

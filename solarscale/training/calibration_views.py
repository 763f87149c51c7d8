"""The views of validation chips that calibration predicts: cropped, shifted and augmented."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from solarscale.core.constants import IGNORE_LABEL
from solarscale.datasets.chips import Chip, ChipSample, is_panel
from solarscale.geo.window import Window
from solarscale.models.spec import CELL_PX
from solarscale.training.augmentation.transforms import apply_photometric_augmentation
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig
from solarscale.training.data import get_original_chip

VIEWS_PER_CHIP = 5
MAX_LOADED_PIXELS = 64_000_000
_MIN_CROP_PX = 384


class CalibrationChip(NamedTuple):
    """A validation chip at the resolution at which a scan would segment it.

    Attributes:
        sample: Its pixels and labels, or a crop of them.
        weight: Its dataset's weight.
        scale: Its pixel size divided by the model's `gsd`.
    """

    sample: ChipSample
    weight: float
    scale: float


class ViewId(NamedTuple):
    """One view of a chip. View 0 has the original pixels; the others are augmented."""

    chip_index: int
    view_index: int


def load_calibration_chips(pool: ChipPool, seed: int, executor: Executor) -> list[CalibrationChip]:
    """Load validation chips until they have about `MAX_LOADED_PIXELS`.

    Args:
        pool: The validation chips. At least one must have panels.
        seed: Selects the order and the crops.
        executor: Loads the chips.

    Returns:
        Chips in random order, of which the first has panels. A chip that exceeds its share of
        the pixels is cropped.
    """
    indices = np.random.default_rng(seed).permutation(len(pool.chips)).tolist()
    first_positive = next(index for index in indices if pool.chips[index].has_panels)
    indices.remove(first_positive)
    indices.insert(0, first_positive)
    max_pixels = max(_MIN_CROP_PX**2, MAX_LOADED_PIXELS // len(indices))
    original_chips, scales = zip(*map(get_original_chip, pool.chips), strict=True)
    load_crop = partial(_load_crop, original_chips, max_pixels, seed)
    chips = []
    pixel_count = 0
    for index, sample in zip(indices, executor.map(load_crop, indices, buffersize=8), strict=True):
        chips.append(CalibrationChip(sample, pool.weights[index], scales[index]))
        pixel_count += sample.labels.size
        if pixel_count >= MAX_LOADED_PIXELS:
            break
    return chips


def create_view(
    sample: ChipSample, view_id: ViewId, margin_px: int, config: TrainingConfig
) -> ChipSample:
    """Augment a chip, and pad it at a random offset from the cell grid.

    Args:
        sample: The chip.
        view_id: With `config.seed`, determines the result.
        margin_px: The minimum padding on each side.
        config: Supplies the augmentation and the seed.

    Returns:
        A sample of whole cells. The padding has reflected pixels and `IGNORE_LABEL`.
    """
    if view_id.view_index:
        sample = apply_photometric_augmentation(sample, config.augmentation, config.seed, *view_id)
    rng = np.random.default_rng([config.seed, *view_id])
    leading_px = margin_px + rng.integers(CELL_PX, size=2)
    trailing_px = margin_px + -(leading_px + sample.labels.shape) % CELL_PX
    padding = np.column_stack([leading_px, trailing_px])
    return ChipSample(
        np.pad(sample.pixels, [*padding, (0, 0)], "reflect"),
        np.pad(sample.labels, padding, constant_values=IGNORE_LABEL),
    )


def _load_crop(chips: Sequence[Chip], max_pixels: int, seed: int, index: int) -> ChipSample:
    """Load a chip. One above `max_pixels` is cropped around a random panel or labeled pixel."""
    sample = chips[index].load()
    if sample.labels.size <= max_pixels:
        return sample
    candidates = np.flatnonzero(is_panel(sample.labels))
    if not len(candidates):
        candidates = np.flatnonzero(sample.labels != IGNORE_LABEL)
    center = np.random.default_rng([seed, index]).choice(candidates) if len(candidates) else 0
    row, column = divmod(int(center), sample.labels.shape[1])
    height, width = sample.labels.shape
    side = math.isqrt(max_pixels)
    top = max(0, min(row - side // 2, height - side))
    left = max(0, min(column - side // 2, width - side))
    slices = Window(top, left, top + side, left + side).slices
    return ChipSample(sample.pixels[slices].copy(), sample.labels[slices].copy())

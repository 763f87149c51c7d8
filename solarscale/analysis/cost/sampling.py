"""Selecting the blocks that a profiling run times, and their sampling weights."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.footprints import compute_grid_windows
from solarscale.imagery.source import Source
from solarscale.inference.layout import Block

# Rough costs of a pixel without imagery and of an empty block, relative to full ones. They only
# guide the sample: a poor value widens the forecast's range but adds little bias.
_EMPTY_PIXEL_COST = 0.1
_EMPTY_BLOCK_COST = 0.02
_SIZE_GROUP_RATIO = 3


def count_covered_pixels(blocks: Sequence[Block]) -> np.ndarray:
    """Return the (block,) counts of core pixels inside the bounds of each block's sources."""
    sources_by_grid: dict[Grid, dict[str, Source]] = defaultdict(dict)
    for block in blocks:
        sources_by_grid[block.grid].update((source.path, source) for source in block.sources)
    windows_by_grid = {
        grid: dict(zip(sources, compute_grid_windows(list(sources.values()), grid), strict=True))
        for grid, sources in sources_by_grid.items()
    }
    return np.array([_count_block_pixels(block, windows_by_grid[block.grid]) for block in blocks])


def _count_block_pixels(block: Block, windows_by_path: dict[str, Window]) -> int:
    overlaps = (windows_by_path[source.path] & block.core for source in block.sources)
    pixel_count = sum(math.prod(overlap.shape) for overlap in overlaps if not overlap.is_empty)
    return min(pixel_count, block.pixel_count)


def estimate_block_sizes(blocks: Sequence[Block], covered_pixels: np.ndarray) -> np.ndarray:
    """Estimate the work of each block.

    Args:
        blocks: The blocks to scan.
        covered_pixels: Their (block,) counts from `count_covered_pixels`.

    Returns:
        (block,) positive sizes, in units of one pixel with imagery.
    """
    core_pixels = np.array([block.pixel_count for block in blocks])
    empty_pixels = core_pixels - covered_pixels
    return covered_pixels + _EMPTY_PIXEL_COST * empty_pixels + _EMPTY_BLOCK_COST * core_pixels.max()


def draw_sample(sizes: np.ndarray, sample_size: int) -> dict[int, float]:
    """Draw a systematic sample with probability proportional to size.

    The sample lies at equal steps of cumulative size along the plan's spatial order, so it covers
    the entire area and rarely includes narrow edge blocks. A block larger than one step is always
    included, with weight 1.

    Args:
        sizes: (block,) positive sizes, in plan order.
        sample_size: The number of blocks to draw, if there are that many.

    Returns:
        The weight of each sampled block by its index: the number of blocks that it represents.
    """
    if sample_size >= len(sizes):
        return dict.fromkeys(range(len(sizes)), 1)
    probabilities = np.zeros(len(sizes))
    while True:
        is_uncertain = probabilities < 1
        remaining_draws = sample_size - np.count_nonzero(~is_uncertain)
        uncertain_sizes = sizes[is_uncertain]
        probabilities[is_uncertain] = uncertain_sizes / uncertain_sizes.sum() * remaining_draws
        if probabilities.max() <= 1:
            break
        probabilities = probabilities.clip(None, 1)
    indices = np.searchsorted(probabilities.cumsum(), np.arange(sample_size) + 0.5)
    return {index: 1 / probabilities[index] for index in indices.tolist()}


def group_by_size(sizes: np.ndarray, indices: Iterable[int]) -> list[list[int]]:
    """Group `indices` so that `sizes` in a group differ by at most a factor of 3, largest first."""
    groups = defaultdict(list)
    max_size = sizes.max()
    for index in indices:
        rank = int(math.log(max_size / sizes[index], _SIZE_GROUP_RATIO))
        groups[rank].append(index)
    return [groups[rank] for rank in sorted(groups)]

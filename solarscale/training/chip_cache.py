"""Chips packed into one tensor on the device, from which a batch of crops is sampled at once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.system import get_cpu_count
from solarscale.datasets.chips import Chip, ChipSample, is_panel
from solarscale.training.random_generator import RandomGenerator

MAX_CACHE_BYTES = 1 << 30
_GPU_MEMORY_FRACTION = 0.125
_PIXELS_PER_ANCHOR = 1500
_CANDIDATES_PER_POINT = 512
_MAX_LOADER_THREADS = 4


class ChipPool(NamedTuple):
    """The chips of one split, and their relative sampling weights."""

    chips: Sequence[Chip]
    weights: Sequence[float]


class LabeledCrops(NamedTuple):
    """Crops and their labels.

    Attributes:
        pixels: (crop, band, y, x) floats from 0 to 255.
        labels: (crop, 1, y, x) uint8.
    """

    pixels: Tensor
    labels: Tensor

    def select_crops(self, indices: Tensor) -> LabeledCrops:
        """Return a copy of the crops at `indices`."""
        return LabeledCrops(
            self.pixels.index_select(0, indices), self.labels.index_select(0, indices)
        )


class ChipPoints(NamedTuple):
    """Locations in a pool's chips.

    Attributes:
        chip_indices: (point,) int64.
        coordinates: (point, 2) float32: x and y in the chip's pixels.
    """

    chip_indices: Tensor
    coordinates: Tensor


def convert_to_images(pixels: Tensor) -> np.ndarray:
    """Convert (crop, band, y, x) floats from 0 to 255 to a (crop, y, x, band) uint8 array."""
    return pixels.round().byte().permute(0, 2, 3, 1).contiguous().cpu().numpy()


@dataclass(frozen=True)
class ChipCache:
    """All chips of a pool or a random subset, on one device. Create it with `load_chip_cache`.

    Attributes:
        planes: (band + 1, pixel) uint8: the flattened chips, with the labels in the last plane.
            A CPU gathers much faster from planar than from interleaved data.
        sizes: (chip, 2) width and height; 0 for a chip that is not cached.
        offsets: (chip,) the index of each chip's first pixel in `planes`.
        weights: (chip,) the weights for sampling anywhere; 0 outside the unbiased subset.
        anchors: (anchor, 4) points on panels: chip index, sampling weight, x and y.
        is_complete: Whether every chip of the pool is cached.
    """

    planes: Tensor
    sizes: Tensor
    offsets: Tensor
    weights: Tensor
    anchors: Tensor
    is_complete: bool

    @property
    def has_panels(self) -> bool:
        """Whether any cached chip contains a panel."""
        return len(self.anchors) > 0

    def draw_panel_points(self, count: int, generator: RandomGenerator) -> ChipPoints:
        """Draw `count` points on panels. Requires `has_panels`."""
        anchors = self.anchors[generator.draw_weighted_indices(self.anchors[:, 1], count)]
        return ChipPoints(anchors[:, 0].long(), anchors[:, 2:].float())

    def draw_uniform_points(self, count: int, generator: RandomGenerator) -> ChipPoints:
        """Draw `count` chips by weight, and a uniformly distributed labeled point in each.

        A chip of reviewed detections is labeled only around them, so ignored points are rejected.
        """
        chip_indices = generator.draw_weighted_indices(self.weights, count)
        sizes = self.sizes[chip_indices, None]
        candidates = generator.draw_uniform(0, 1, count, _CANDIDATES_PER_POINT, 2) * sizes
        x, y = candidates.long().minimum(sizes - 1).unbind(2)
        labels = self.planes[-1][self.offsets[chip_indices, None] + y * sizes[..., 0] + x]
        first_labeled = (labels != IGNORE_LABEL).byte().argmax(dim=1)
        coordinates = candidates.take_along_dim(first_labeled[:, None, None], dim=1)
        return ChipPoints(chip_indices, coordinates[:, 0])

    def extract_crops(self, chip_indices: Tensor, transforms: Tensor, side: int) -> LabeledCrops:
        """Resample square crops. Each chip is reflected at its edges.

        Args:
            chip_indices: (crop,) the cached chip of each crop.
            transforms: (crop, 2, 3) affine maps from a crop's (x, y, 1) to its chip's (x, y).
            side: The side of the crops in pixels.

        Returns:
            Bilinearly interpolated pixels, and nearest-neighbor labels.
        """
        x, y = self._compute_source_coordinates(chip_indices, transforms, side)
        x_fraction = x.frac()
        y_fraction = y.frac()
        width = self.sizes[chip_indices, :1, None, None]
        offsets = self.offsets[chip_indices, None, None, None]
        top_left = x.long().addcmul_(y.long(), width).add_(offsets)
        band_planes = self.planes[:-1]

        def interpolate_row(indices: Tensor) -> Tensor:
            left = _gather_planes(band_planes, indices).float()
            return left.lerp_(_gather_planes(band_planes[:, 1:], indices).float(), x_fraction)

        pixels = interpolate_row(top_left).lerp_(interpolate_row(top_left + width), y_fraction)
        nearest = top_left.addcmul_(y_fraction.round().long(), width)
        nearest.add_(x_fraction.round().long())
        return LabeledCrops(pixels, _gather_planes(self.planes[-1:], nearest))

    def _compute_source_coordinates(
        self, chip_indices: Tensor, transforms: Tensor, side: int
    ) -> tuple[Tensor, ...]:
        """Return (crop, 1, y, x) chip x and y of each crop pixel, reflected into the chip."""
        positions = torch.arange(side, device=chip_indices.device)
        x_axis, y_axis, origin = transforms[..., None, None].unbind(2)
        max_coordinate = (self.sizes[chip_indices] - 1)[..., None, None].float()
        coordinates = (origin + x_axis * positions) + y_axis * positions[:, None]
        period = (2 * max_coordinate).clamp_min(0.5)
        distance_to_max = coordinates.remainder_(period).sub_(max_coordinate).abs_()
        return (max_coordinate - distance_to_max).clamp_min_(0).split(1, dim=1)


def load_chip_cache(
    pool: ChipPool,
    device: torch.device,
    *seed: int,
    max_chips: int | None = None,
    max_bytes: int | None = None,
) -> ChipCache:
    """Load a pool, or a random subset if it exceeds the limits.

    Args:
        pool: At least one chip.
        device: Where to store the cache.
        *seed: Selects the subset. Every second chip of it is one with panels.
        max_chips: The maximum number of chips, or None for no limit.
        max_bytes: Loading stops once pixels and labels exceed this size. The default is 1 GiB,
            or an eighth of a GPU's memory.

    Returns:
        The cache.
    """
    if max_bytes is None:
        max_bytes = _get_default_max_bytes(device)
    chip_count = len(pool.chips)
    random_order = np.random.default_rng(seed).permutation(chip_count).tolist()
    samples = _load_samples(pool.chips, random_order, max_chips, max_bytes)
    is_complete = len(samples) == chip_count

    # Chips loaded only for their panels would bias sampling anywhere, so they get no weight.
    unbiased_indices = list(takewhile(lambda index: index in samples, random_order))
    weights = np.zeros(chip_count)
    weights[unbiased_indices] = np.asarray(pool.weights)[unbiased_indices]

    sizes = np.zeros((chip_count, 2), int)
    for index in samples:
        sizes[index] = samples[index].labels.shape[::-1]
    pixel_counts = sizes.prod(axis=1)
    offsets = pixel_counts.cumsum() - pixel_counts
    anchors = _build_anchor_table(samples, pool.weights)
    return ChipCache(
        planes=_pack_planes(samples, sizes, offsets, device),
        sizes=torch.from_numpy(sizes).to(device),
        offsets=torch.from_numpy(offsets).to(device),
        weights=torch.from_numpy(weights).to(device),
        anchors=torch.from_numpy(anchors).to(device),
        is_complete=is_complete,
    )


def _get_default_max_bytes(device: torch.device) -> int:
    if device.type != "cuda":
        return MAX_CACHE_BYTES
    return int(torch.cuda.get_device_properties(device).total_memory * _GPU_MEMORY_FRACTION)


def _load_samples(
    chips: Sequence[Chip], random_order: list[int], max_chips: int | None, max_bytes: int
) -> dict[int, ChipSample]:
    """Load chips by index, alternating between those with panels and `random_order`."""
    panel_indices = [index for index in reversed(random_order) if chips[index].has_panels]
    pairs = zip_longest(panel_indices, random_order)
    interleaved = (index for pair in pairs for index in pair if index is not None)
    load_order = list(dict.fromkeys(interleaved))[:max_chips]
    samples = {}
    loaded_bytes = 0
    with ThreadPoolExecutor(min(get_cpu_count(), _MAX_LOADER_THREADS)) as executor:
        results = executor.map(lambda index: chips[index].load(), load_order, buffersize=8)
        for index, sample in zip(load_order, results, strict=True):
            samples[index] = sample
            loaded_bytes += sample.pixels.nbytes + sample.labels.nbytes
            if loaded_bytes > max_bytes and random_order[0] in samples:
                break
    return samples


def _build_anchor_table(samples: dict[int, ChipSample], weights: Sequence[float]) -> np.ndarray:
    """Return `ChipCache.anchors`. A chip's weight is divided among its anchors."""
    rows = [np.zeros((0, 4))]
    for index in sorted(samples):
        points = _find_anchor_points(samples[index].labels)
        if len(points):
            index_and_weight = np.tile((index, weights[index] / len(points)), (len(points), 1))
            rows.append(np.hstack([index_and_weight, points]))
    return np.concatenate(rows)


def _find_anchor_points(labels: np.ndarray) -> np.ndarray:
    """Return (x, y) of each centroid, which oversamples small objects, and inside large ones."""
    panel_mask = is_panel(labels)
    if not panel_mask.any():
        return np.zeros((0, 2))
    _, _, _, centroids = cv2.connectedComponentsWithStats(panel_mask.view(np.uint8))
    interior_points = np.argwhere(panel_mask)[_PIXELS_PER_ANCHOR::_PIXELS_PER_ANCHOR, ::-1]
    return np.concatenate([centroids[1:], interior_points])


def _pack_planes(
    samples: dict[int, ChipSample], sizes: np.ndarray, offsets: np.ndarray, device: torch.device
) -> Tensor:
    """Return `ChipCache.planes`. `samples` is emptied on the way, to limit peak memory."""
    plane_count = next(iter(samples.values())).pixels.shape[2] + 1
    # Interpolation reads one row past the last chip, with a weight of 0.
    length = int(sizes.prod(axis=1).sum()) + int(sizes.max()) + 1
    planes = torch.empty((plane_count, length), dtype=torch.uint8, device=device)
    while samples:
        index, sample = samples.popitem()
        chip_planes = np.stack([*sample.pixels.transpose(2, 0, 1), sample.labels])
        start = offsets[index]
        planes[:, start : start + sample.labels.size] = torch.from_numpy(chip_planes).flatten(1)
    return planes


def _gather_planes(planes: Tensor, indices: Tensor) -> Tensor:
    """Return (crop, plane, y, x) values for (crop, 1, y, x) indices into each plane."""
    flat_indices = indices.flatten(2).expand(-1, len(planes), -1)
    values = planes.expand(len(indices), -1, -1).gather(2, flat_indices)
    return values.unflatten(2, indices.shape[2:])

"""Covering flagged cells with few crops of a few fixed shapes.

A core is a crop without its halo. All sizes in this module are in cells.
"""

from functools import lru_cache
from itertools import product

import cv2
import numpy as np

from solarscale.geo.window import Window
from solarscale.models.spec import CELL_PX, EnsembleSpec

type Shape = tuple[int, int]
"""Height and width."""

_ROOFTOP_SIDES = (1, 2, 3, 4)
_SOLAR_FARM_SIDES = (8, 16, 32)
_REFINEMENT_SHAPES = ((1, 1), (2, 2), (2, 4), (4, 2), (3, 3), (4, 4), (6, 6), (8, 8), (16, 16))
_MAX_CACHED_CELLS = 64


def compute_core_shapes(spec: EnsembleSpec) -> tuple[Shape, ...]:
    """Return the core shapes that, with their halo, are valid inputs of the ensemble.

    There are few, because a backend initializes its kernels once for each shape.
    """

    def fit_sides(sides: tuple[int, ...]) -> list[int]:
        return sorted({_fit_side(side, spec, spec.halo_px) for side in sides})

    rooftop_sides = fit_sides(_ROOFTOP_SIDES)
    squares = [(side, side) for side in fit_sides(_SOLAR_FARM_SIDES)]
    return tuple(dict.fromkeys([*product(rooftop_sides, rooftop_sides), *squares]))


def compute_refinement_shapes(spec: EnsembleSpec, context_px: int) -> tuple[Shape, ...]:
    """Return the core shapes of refinement, which are valid inputs with `context_px` around."""
    shapes = [
        (_fit_side(height, spec, context_px), _fit_side(width, spec, context_px))
        for height, width in _REFINEMENT_SHAPES
    ]
    return tuple(dict.fromkeys(shapes))


def _fit_side(side: int, spec: EnsembleSpec, context_px: int) -> int:
    """Return the only valid core side if `input_px` is set, otherwise `side` rounded up to one."""
    total_context = 2 * context_px // CELL_PX
    if spec.input_px:
        return spec.input_px // CELL_PX - total_context
    stride = spec.stride // CELL_PX
    return -(-(side + total_context) // stride) * stride - total_context


def plan_cores(flagged_cells: np.ndarray, shapes: tuple[Shape, ...], halo: float) -> list[Window]:
    """Cover each connected component of flagged cells with the shape that costs least.

    Args:
        flagged_cells: (row, column) bool.
        shapes: The valid core shapes.
        halo: The context on each side of a core, which counts toward its cost.

    Returns:
        Cores that cover every flagged cell. They may overlap, and extend past the array.
    """
    _, labels, stats, _ = cv2.connectedComponentsWithStats(flagged_cells.view(np.uint8))
    uncovered_cells = flagged_cells.copy()
    cores = []
    for label, (left, top, width, height, _) in enumerate(stats[1:].tolist(), start=1):
        slices = Window(top, left, top + height, left + width).slices
        mask = (labels[slices] == label) & uncovered_cells[slices]
        cover_mask = _cover_mask if mask.size > _MAX_CACHED_CELLS else _cover_mask_cached
        for relative_core in cover_mask(mask.tobytes(), mask.shape, shapes, halo):
            core = relative_core.translate(top, left)
            cores.append(core)
            uncovered_cells[core.slices] = False
    return cores


def _cover_mask(
    mask_bytes: bytes, mask_shape: Shape, shapes: tuple[Shape, ...], halo: float
) -> list[Window]:
    """Tile a boolean mask, which is passed as bytes so that it can be a cache key."""
    rows, columns = np.nonzero(np.frombuffer(mask_bytes, bool).reshape(mask_shape))
    if not len(rows):
        return []
    top = int(rows.min())
    left = int(columns.min())
    row_stride = mask_shape[1]
    tilings = []
    for height, width in shapes:
        tile_per_cell = (rows - top) // height * row_stride + (columns - left) // width
        tile_indices = np.flatnonzero(np.bincount(tile_per_cell))
        cost = len(tile_indices) * (height + 2 * halo) * (width + 2 * halo)
        tilings.append((cost, height, width, tile_indices))
    _, height, width, tile_indices = min(tilings, key=lambda tiling: tiling[0])
    tile_positions = (divmod(index, row_stride) for index in tile_indices.tolist())
    return [
        Window(0, 0, height, width).translate(top + row * height, left + column * width)
        for row, column in tile_positions
    ]


_cover_mask_cached = lru_cache(maxsize=8192)(_cover_mask)

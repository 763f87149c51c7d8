"""The cascade's output for one image."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from solarscale.geo.window import Window
from solarscale.models.spec import CELL_PX, SCREENED_OUT

type Patch = tuple[Window, np.ndarray]
"""A pixel window and its (output, y, x) uint8 values."""


def compute_cell_max(values: np.ndarray) -> np.ndarray:
    """Return the (row, column) maximum of each cell of a (y, x) array of whole cells."""
    row_max = values.reshape(len(values) // CELL_PX, CELL_PX, -1).max(axis=1)
    return row_max.reshape(len(row_max), -1, CELL_PX).max(axis=2)


@dataclass
class Prediction:
    """Probability and class rasters.

    The rasters are assembled from patches on first use, by when the input image can be freed.

    Attributes:
        window: The part of the input image that the rasters cover, in pixels.
        outputs: The names of the rasters.
        segmented_cells: (row, column) bool: the cells that the ensemble predicted.
        positive_cells: (row, column) bool: outside these cells, `classes` is 0.
        crop_pixels: The number of pixels sent to the ensemble, including halos.
        probability_patches: The parts of `probability`. Later patches overwrite earlier ones.
        class_patches: The parts of `classes`, likewise.
    """

    window: Window
    outputs: tuple[str, ...]
    segmented_cells: np.ndarray
    positive_cells: np.ndarray
    crop_pixels: int = 0
    probability_patches: list[Patch] = field(default_factory=list)
    class_patches: list[Patch] = field(default_factory=list)

    @cached_property
    def probability(self) -> dict[str, np.ndarray]:
        """Per output, (y, x) uint8: 0 to `PROBABILITY_STEPS`, or `SCREENED_OUT`."""
        return self._assemble_rasters(self.probability_patches, SCREENED_OUT)

    @cached_property
    def classes(self) -> dict[str, np.ndarray]:
        """Per output, (y, x) uint8: the class where the threshold is reached, otherwise 0."""
        return self._assemble_rasters(self.class_patches, 0)

    def _assemble_rasters(self, patches: list[Patch], fill_value: int) -> dict[str, np.ndarray]:
        """Write `patches` into full rasters, and empty the list to free its memory."""
        shape = (len(self.outputs), *self.window.shape)
        # np.zeros does not touch the pages that no patch covers.
        rasters = np.full(shape, fill_value, np.uint8) if fill_value else np.zeros(shape, np.uint8)
        for patch_window, values in patches:
            overlap = patch_window & self.window
            if not overlap.is_empty:
                source_slices = overlap.get_slices_in(patch_window)
                rasters[:, *overlap.get_slices_in(self.window)] = values[:, *source_slices]
        patches.clear()
        return dict(zip(self.outputs, rasters, strict=True))

"""Chips without outlines: with boxes, with presence labels, or unlabeled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from solarscale.core.constants import IGNORE_LABEL
from solarscale.datasets.annotations.masks import AnnotationMask
from solarscale.datasets.boxes import is_box_file, read_boxes
from solarscale.datasets.chips import Chip, ChipSpec, Dataset, is_panel
from solarscale.datasets.loading import CHIP_PX, open_ranked_sources, open_sources
from solarscale.datasets.masks import FileChip, build_file_chips
from solarscale.datasets.polygons import build_mosaic_chips
from solarscale.geo.window import Window


@dataclass(frozen=True)
class WeakChip:
    """A chip and what is known about its panels.

    Attributes:
        chip: The imagery. Its labels are 0, or `IGNORE_LABEL` at pixels that must not be used.
        boxes: Windows of the loaded chip that each contain a panel, and outside which there is
            none. None if the chip has no box labels.
        has_presence_label: Whether the chip is known to contain a panel somewhere.
    """

    chip: Chip
    boxes: tuple[Window, ...] | None = None
    has_presence_label: bool = False

    @property
    def identity(self) -> str:
        """Text that changes whenever the pixels or labels do."""
        boxes = None if self.boxes is None else [list(box) for box in self.boxes]
        return f"{self.chip.identity}, {boxes}, {self.has_presence_label}"

    def compute_unknown_mask(self, labels: np.ndarray) -> np.ndarray:
        """Return the (y, x) mask of pixels that may be panels, given the chip's loaded `labels`."""
        is_unknown = np.full(labels.shape, self.boxes is None)
        for box in self.boxes or ():
            is_unknown[box.slices] = True
        return is_unknown & (labels != IGNORE_LABEL)


def open_weak_chips(dataset: Dataset, spec: ChipSpec, *, has_panels: bool) -> list[WeakChip]:
    """Cut a dataset without outlines into chips.

    Args:
        dataset: Its `labels` are a box file or box annotations, or unset.
        spec: The resolution and bands of the samples.
        has_panels: Whether every image is known to contain a panel.

    Returns:
        The chips. Unlabeled georeferenced imagery gives mosaic chips.

    Raises:
        InputError: The images or boxes are invalid.
    """
    sources = open_sources(dataset)
    if dataset.labels and not is_box_file(dataset.labels):
        return list(map(_extract_boxes, build_file_chips(sources, dataset, spec, CHIP_PX)))
    imagery = dataset.model_copy(update={"labels": None})
    if not (dataset.labels or has_panels) and all(source.is_georeferenced for source in sources):
        sources = open_ranked_sources(imagery, spec.gsd, spec.bands)
        return [WeakChip(chip) for chip in build_mosaic_chips(sources, imagery, spec, CHIP_PX)]
    chips = build_file_chips(sources, imagery, spec, CHIP_PX)
    if dataset.labels:
        boxes_by_path = read_boxes(dataset.labels, sources)
        return [
            WeakChip(chip, _clip_boxes(boxes_by_path.get(chip.source.path, []), chip))
            for chip in chips
        ]
    # A presence label says nothing about one part of a large image.
    return [
        WeakChip(chip, has_presence_label=has_panels and chip.window == chip.source.window)
        for chip in chips
    ]


def _extract_boxes(chip: FileChip) -> WeakChip:
    """Move the filled boxes out of the chip's mask, which keeps only its ignored regions."""
    mask = chip.mask
    assert isinstance(mask, AnnotationMask)
    is_box = is_panel(mask.labels)
    # Rounding keeps the error of normalized coordinates from adding a row of pixels.
    bounds = shapely.bounds(mask.polygons[is_box]).round(2).tolist()
    boxes = _clip_boxes([Window.from_bounds(*edges) for edges in bounds], chip)
    ignored_regions = AnnotationMask(mask.polygons[~is_box], mask.labels[~is_box])
    return WeakChip(replace(chip, mask=ignored_regions, has_panels=False), boxes)


def _clip_boxes(boxes: Sequence[Window], chip: FileChip) -> tuple[Window, ...]:
    """Convert boxes from the image's pixels to those of the loaded chip."""
    parts = (box & chip.window for box in boxes)
    parts = (part.translate(-chip.window.top, -chip.window.left) for part in parts)
    return tuple(
        Window.from_bounds(*(edge * chip.scale for edge in part.bounds))
        for part in parts
        if not part.is_empty
    )

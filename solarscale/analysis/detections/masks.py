"""Reading a year's mask with its rejected installations cleared and its drawn outlines filled."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, override

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.detections.reader import DetectionsTable, open_detections
from solarscale.atlas.rasters import ChunkReader, ZoneRasters
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.atlas.shards import MIXED, UNOBSERVED
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import intersects_box, pad_lonlat_boxes
from solarscale.geo.rasterization import rasterize_shapes
from solarscale.geo.window import Window

_WINDOW_MARGIN_M = 10
"""Covers the curvature of a window's edges in longitude and latitude."""


@dataclass(frozen=True)
class MaskCorrections:
    """What is required to correct one year's mask. It is picklable.

    Attributes:
        detections: The year's detections.
        classes: The class names of its model, by mask value; empty if nothing is corrected.
    """

    detections: DetectionsTable
    classes: tuple[str, ...]

    @classmethod
    def open(cls, atlas: Atlas, year: int) -> Self:
        """Open the corrections of a published year."""
        detections = open_detections(atlas, year)
        if not len(_select_mask_changes(detections.corrections)):
            return cls(detections, ())
        return cls(detections, atlas.load_model(atlas.get_year(year).model).spec.classes)

    def create_reader(self, rasters: ZoneRasters) -> ChunkReader:
        """Return a reader of the corrected `mask` of one of the year's zones, for one thread."""
        return _CorrectedReader(rasters, self) if self.classes else ChunkReader(rasters, "mask")


class _CorrectedReader(ChunkReader):
    def __init__(self, rasters: ZoneRasters, corrections: MaskCorrections) -> None:
        super().__init__(rasters, "mask")
        self._corrections = corrections

    @override
    def read_constants(self, chunks: Window) -> np.ndarray:
        constants = super().read_constants(chunks)
        is_changed = np.zeros(chunks.shape, bool)
        outlines, _ = self._read_shapes(chunks.scale_up(self.chunk_px))
        for bounds in shapely.bounds(outlines):
            changed_chunks = Window.from_bounds(*bounds).scale_down(self.chunk_px) & chunks
            if not changed_chunks.is_empty:
                is_changed[changed_chunks.get_slices_in(chunks)] = True
        constants[is_changed & (constants != UNOBSERVED)] = MIXED
        return constants

    @override
    def read_window(self, window: Window) -> np.ndarray:
        values = super().read_window(window)
        outlines, labels = self._read_shapes(window)
        if not len(outlines):
            return values
        # 0 means unchanged here, so the labels are offset by 1. Drawn outlines are filled last.
        shapes = [(outlines[index], int(labels[index]) + 1) for index in np.argsort(labels)]
        changes = rasterize_shapes(shapes, window)
        return np.where((changes > 0) & (values != UNOBSERVED), changes - 1, values)

    @cached_property
    def _changes(self) -> tuple[pa.Table, np.ndarray]:
        rows = _select_mask_changes(self._corrections.detections.corrections)
        return rows, get_row_bounds(rows)

    def _read_shapes(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return the outlines near `window` in pixels, and the mask value of each."""
        all_rows, bounds = self._changes
        box = self.grid.compute_lonlat_bounds(np.array([window.bounds], float))[0]
        is_near = intersects_box(bounds, pad_lonlat_boxes(box, _WINDOW_MARGIN_M))
        if not is_near.any():
            return np.empty(0, object), np.empty(0, int)
        rows = all_rows.take(np.flatnonzero(is_near))
        labels = pc.index_in(rows["class"], pa.array(self._corrections.classes)).fill_null(1)
        is_drawn = pc.equal(rows["review_state"], "drawn").to_numpy()
        return self.grid.from_lonlat(decode_geometries(rows)), labels.to_numpy() * is_drawn


def _select_mask_changes(corrections: pa.Table) -> pa.Table:
    states = pa.array(["rejected", "drawn"])
    return corrections.filter(pc.is_in(corrections["review_state"], states))

"""Which pixels of a block are observed and owned by it, tracked per storage chunk."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import shapely

from solarscale.atlas.shards import UNOBSERVED, Shard, compute_chunk_px
from solarscale.geo.rasterization import rasterize_shapes
from solarscale.geo.window import Window
from solarscale.imagery.mosaic import MosaicImage
from solarscale.inference.layout import Block
from solarscale.models.prediction import Prediction, compute_cell_max
from solarscale.models.spec import CELL_PX, ENSEMBLE_OUTPUT, SCREENED_OUT
from solarscale.postprocessing.tracing import trace_outlines

_AOI_MASK_TILE_PX = 512


@dataclass(frozen=True)
class Observation:
    """The observed pixels of a block.

    A pixel is observed if it has imagery and is inside the AOI. It is owned if it is also in the
    block's core and in the block's zone.

    Attributes:
        block: The block that was read.
        padded_window: The core and its margin, in grid pixels.
        acquisition_index: (y, x) indices into `dates` over `padded_window`; 0 where unobserved.
        dates: The acquisition date of each index.
        gaps: The read errors that were accepted, sorted.
        cells: A boolean (y, x) array of the cells of `padded_window` with an observed pixel.
        chunk_masks: For each chunk with owned pixels, their boolean mask, or None if all are.
        empty_chunks: The chunks without owned pixels.
    """

    block: Block
    padded_window: Window
    acquisition_index: np.ndarray
    dates: list[date | None]
    gaps: list[str]
    cells: np.ndarray
    chunk_masks: dict[Window, np.ndarray | None]
    empty_chunks: list[Window]

    def crop_to_core(self, values: np.ndarray) -> np.ndarray:
        """Return a view of the core of a (y, x) array over `padded_window`."""
        return values[self.block.core.get_slices_in(self.padded_window)]

    def crop_cells(self, cells: np.ndarray, window: Window) -> np.ndarray:
        """Return a view of the cells of `window` in a cell array over `padded_window`."""
        padded_cells = self.padded_window.scale_down(CELL_PX)
        return cells[window.scale_down(CELL_PX).get_slices_in(padded_cells)]

    def clear_unowned(self, values: np.ndarray) -> None:
        """Set the pixels that are not owned to zero in a (y, x) array over the core."""
        core = self.block.core
        for chunk in self.empty_chunks:
            chunk_values = values[(chunk & core).get_slices_in(core)]
            if chunk_values.any():
                chunk_values[...] = 0
        for chunk, mask in self.chunk_masks.items():
            if mask is not None:
                window = chunk & core
                values[window.get_slices_in(core)] *= mask[window.get_slices_in(chunk)]

    def compute_coverage(self) -> shapely.Geometry:
        """Return the owned pixels as one polygonal geometry in grid pixels."""
        polygons = []
        for chunk, mask in self.chunk_masks.items():
            if mask is None:
                polygons.append(shapely.box(*chunk.bounds))
            else:
                polygons += _vectorize_mask(mask, chunk)
        return shapely.union_all(polygons).simplify(0) if polygons else shapely.Polygon()

    def build_shards(self, prediction: Prediction) -> dict[str, Shard]:
        """Encode the ensemble's output for storage.

        Args:
            prediction: The prediction over `padded_window`.

        Returns:
            The `probability` and `mask` shards, with `UNOBSERVED` in pixels that are not owned.
        """
        probability = prediction.probability[ENSEMBLE_OUTPUT]
        classes = prediction.classes[ENSEMBLE_OUTPUT]
        return {
            "probability": self._build_shard(probability, prediction.segmented_cells, SCREENED_OUT),
            "mask": self._build_shard(classes, prediction.positive_cells, 0),
        }

    def _build_shard(self, values: np.ndarray, active_cells: np.ndarray, fill_value: int) -> Shard:
        """`values` equals `fill_value` outside `active_cells`, so such chunks are not encoded."""
        shard = Shard(self.block.id.window)
        for chunk, mask in self.chunk_masks.items():
            window = chunk & self.block.core
            chunk_values = values[window.get_slices_in(self.padded_window)]
            if mask is None:
                is_active = self.crop_cells(active_cells, window).any()
                shard[chunk] = chunk_values if is_active else fill_value
            else:
                slices = window.get_slices_in(chunk)
                masked_values = np.full(chunk.shape, UNOBSERVED, np.uint8)
                np.copyto(masked_values[slices], chunk_values, where=mask[slices])
                shard[chunk] = masked_values
        return shard


def build_observation(image: MosaicImage, block: Block) -> Observation:
    """Determine the observed and owned pixels of a block.

    Args:
        image: The block's core and margin. Its `acquisition_index` is set to 0 outside the AOI.
        block: The block that `image` was read for.

    Returns:
        The observation, which holds no reference to the image's pixels.
    """
    if block.area is not None:
        _mask_outside_aoi(image, block.area)
    chunk_masks = {}
    empty_chunks = []
    chunk_px = compute_chunk_px(block.id.window.shape[0])
    for chunk in block.core.snap_outward(chunk_px).iter_tiles(chunk_px):
        mask = _compute_ownership_mask(image, block, chunk)
        if mask is None or mask.any():
            chunk_masks[chunk] = mask
        else:
            empty_chunks.append(chunk)
    return Observation(
        block=block,
        padded_window=image.window,
        acquisition_index=image.acquisition_index,
        dates=image.dates,
        gaps=sorted(image.errors),
        cells=compute_cell_max(image.acquisition_index) > 0,
        chunk_masks=chunk_masks,
        empty_chunks=empty_chunks,
    )


def _mask_outside_aoi(image: MosaicImage, aoi: shapely.Geometry) -> None:
    """Pixels outside the AOI still give the model context, but count as unobserved."""
    for tile in image.window.iter_tiles(_AOI_MASK_TILE_PX):
        acquisition_index = image.acquisition_index[tile.get_slices_in(image.window)]
        box = shapely.box(*tile.bounds)
        if not aoi.intersects(box):
            acquisition_index[...] = 0
        elif not aoi.covers(box):
            acquisition_index *= rasterize_shapes([aoi], tile)


def _compute_ownership_mask(image: MosaicImage, block: Block, chunk: Window) -> np.ndarray | None:
    window = chunk & block.core
    acquisition_index = image.acquisition_index[window.get_slices_in(image.window)]
    is_on_seam = block.foreign is not None and block.foreign.intersects(shapely.box(*chunk.bounds))
    if window == chunk and not is_on_seam and acquisition_index.min():
        return None
    mask = np.zeros(chunk.shape, bool)
    mask[window.get_slices_in(chunk)] = acquisition_index > 0
    if is_on_seam:
        mask &= rasterize_shapes([block.foreign], chunk) == 0
    return mask


def _vectorize_mask(mask: np.ndarray, window: Window) -> list[shapely.Geometry]:
    """Most partial chunks are rectangles, for which the slower tracing is skipped."""
    rows = np.flatnonzero(mask.any(axis=1))
    columns = np.flatnonzero(mask.any(axis=0))
    bounding_window = Window(rows[0], columns[0], rows[-1] + 1, columns[-1] + 1)
    if mask[bounding_window.slices].all():
        return [shapely.box(*bounding_window.translate(window.top, window.left).bounds)]
    return [polygon for _, polygon in trace_outlines(mask.view(np.uint8), window)]

"""Running a model on georeferenced imagery in the blocks of a scan, keeping only polygons."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.atlas.manifest import BLOCK_PX
from solarscale.evaluation.inputs import GroundTruth
from solarscale.evaluation.metrics import compute_histogram
from solarscale.evaluation.objects import convert_installations, create_objects
from solarscale.evaluation.predictor import Predictor
from solarscale.evaluation.zone_comparison import project_area
from solarscale.geo.antimeridian import separate_hemispheres, split_at_antimeridian
from solarscale.geo.grid import Grid
from solarscale.geo.rasterization import rasterize_shapes
from solarscale.geo.zones import Zone
from solarscale.imagery.source import Source
from solarscale.inference.block import extract_output, read_block
from solarscale.inference.layout import Block, plan_blocks
from solarscale.inference.stitching import stitch_components
from solarscale.inference.tables import transform_outlines_to_lonlat
from solarscale.models.cascade import compute_margin_px
from solarscale.models.spec import ModelSpec, Postprocess

_LABEL_MARGIN_PX = 256
_HISTOGRAM_STRIP_ROWS = 512


class LabeledBlock(NamedTuple):
    """A block with the nearby polygons of the ground truth, in the pixels of its grid."""

    block: Block
    panels: np.ndarray
    ignored_area: np.ndarray
    labeled_area: np.ndarray | None


class BlockDetections(NamedTuple):
    """What is kept of a block's prediction.

    Attributes:
        zone_name: The block's zone.
        coverage: The observed polygons, in longitude and latitude.
        components: For each output, `COMPONENT_DTYPE` records in the zone's pixels.
    """

    zone_name: str
    coverage: np.ndarray
    components: dict[str, np.ndarray]


def plan_labeled_blocks(
    sources: Sequence[Source], zones: dict[str, Zone], spec: ModelSpec, truth: GroundTruth
) -> Iterator[LabeledBlock]:
    """Lay out blocks as a scan does, and attach the labels.

    Args:
        sources: The ranked imagery.
        zones: The zones that cover `sources`.
        spec: The model's resolution and margin.
        truth: The labels.

    Yields:
        The blocks, except those far from the labeled area.
    """
    panel_tree = shapely.STRtree(truth.objects["geometry"])
    ignored_tree = shapely.STRtree(truth.ignored_area)
    labeled_tree = None if truth.labeled_area is None else shapely.STRtree(truth.labeled_area)
    for block in plan_blocks(sources, zones, spec.gsd, BLOCK_PX, compute_margin_px(spec), ""):
        padded_core = shapely.box(*block.core.pad(_LABEL_MARGIN_PX).bounds)
        (envelope,) = split_at_antimeridian(np.array([block.grid.to_lonlat(padded_core).envelope]))
        labeled_area = None
        if labeled_tree is not None:
            labeled_area = _project_nearby(labeled_tree, envelope, block.grid)
            if not len(labeled_area):
                continue
        panels = _project_nearby(panel_tree, envelope, block.grid)
        ignored_area = _project_nearby(ignored_tree, envelope, block.grid)
        yield LabeledBlock(block, panels, ignored_area, labeled_area)


def _project_nearby(tree: shapely.STRtree, envelope: shapely.Geometry, grid: Grid) -> np.ndarray:
    return project_area(tree.geometries[tree.query(envelope)], envelope, grid)


def predict_labeled_block(
    predictor: Predictor, labeled_block: LabeledBlock
) -> tuple[BlockDetections, dict[str, np.ndarray]]:
    """Predict one block with every output.

    Args:
        predictor: The model.
        labeled_block: The block and its labels.

    Returns:
        The block's detections, and each output's (2, 256) histogram.

    Raises:
        ReadError: The imagery cannot be read.
    """
    block = labeled_block.block
    pixels, observation = read_block(block, predictor.model.spec)
    if labeled_block.labeled_area is None:
        valid_mask = np.ones(block.core.shape, bool)
    else:
        valid_mask = rasterize_shapes(labeled_block.labeled_area, block.core).view(bool)
    valid_mask &= ~rasterize_shapes(labeled_block.ignored_area, block.core).view(bool)
    observation.clear_unowned(valid_mask)
    panel_mask = rasterize_shapes(labeled_block.panels, block.core).view(bool)

    components = {}
    histograms = {}
    for output, prediction in predictor.predict_outputs(pixels, observation):
        block_output = extract_output(prediction, observation, output)
        components[output] = block_output.components
        histograms[output] = _sum_strip_histograms(block_output.probability, panel_mask, valid_mask)
    coverage = shapely.get_parts(observation.compute_coverage())
    coverage = transform_outlines_to_lonlat(coverage[~shapely.is_empty(coverage)], block.grid)
    coverage, _, _ = separate_hemispheres(coverage)
    return BlockDetections(block.id.zone, coverage, components), histograms


def _sum_strip_histograms(
    probability: np.ndarray, panel_mask: np.ndarray, valid_mask: np.ndarray
) -> np.ndarray:
    """Working in strips bounds the size of the temporary arrays."""
    tops = range(0, len(panel_mask), _HISTOGRAM_STRIP_ROWS)
    strips = [slice(top, top + _HISTOGRAM_STRIP_ROWS) for top in tops]
    histograms = [
        compute_histogram(probability[rows], panel_mask[rows], valid_mask[rows]) for rows in strips
    ]
    return np.sum(histograms, axis=0)


def stitch_detections(
    blocks: Sequence[BlockDetections], output: str, grids: Mapping[str, Grid], settings: Postprocess
) -> np.ndarray:
    """Join one output's components across blocks and zones.

    Args:
        blocks: The detections of every block.
        output: The output to stitch.
        grids: The grid of each zone.
        settings: The joining rules.

    Returns:
        `OBJECT_DTYPE` records in longitude and latitude.
    """
    block_components = [(block.zone_name, block.components[output]) for block in blocks]
    detections = [create_objects([])]
    for zone_name, installations in stitch_components(block_components, grids, settings).items():
        objects = convert_installations(installations, settings, grids[zone_name].gsd)
        objects["geometry"] = transform_outlines_to_lonlat(objects["geometry"], grids[zone_name])
        detections.append(objects)
    return np.concatenate(detections)

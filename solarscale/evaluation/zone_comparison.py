"""Comparing georeferenced detections with labels, zone by zone.

Detections from a model, an atlas and a vector file all take this path, so their scores agree.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from solarscale.evaluation.comparison import (
    FrameComparison,
    PixelFrame,
    ScoringRules,
    compare_objects,
)
from solarscale.evaluation.inputs import GroundTruth
from solarscale.evaluation.objects import (
    clip_to_region,
    convert_to_boxes,
    count_pixel_centers,
    create_objects,
    filter_by_area,
    join_objects,
    subtract_region,
)
from solarscale.geo.antimeridian import split_at_antimeridian, unwrap_geometries
from solarscale.geo.boxes import compute_geometry_centers
from solarscale.geo.crs import get_utm_crs, get_utm_strip
from solarscale.geo.grid import Grid
from solarscale.geo.overlay import keep_polygonal
from solarscale.geo.window import Window
from solarscale.geo.zones import Zone
from solarscale.imagery.footprints import compute_grid_windows
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import Source
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.joining import label_connected_nodes

_ZONE_MARGIN_DEGREES = 0.1
"""How far an object may extend past its zone."""
_METERS_PER_DEGREE = 111_000
_TARGET_SCENE_COUNT = 30
_MAX_SCENE_COUNT = 10_000
_MIN_SCENE_SIDE_M = 50


@dataclass(frozen=True)
class PredictionDomain:
    """Where, and on which grids, predictions were made.

    Attributes:
        zones: The zones whose grids the objects are compared on.
        gsd: The pixel size of those grids, in meters.
        coverage: The observed polygons, in longitude and latitude. None for a vector file,
            whose polygons are neither aligned to a grid nor joined.
        sources: Ranked imagery on which errors are drawn, if any.
        bands: The bands of `sources` to draw.
    """

    zones: Sequence[Zone]
    gsd: float
    coverage: np.ndarray | None
    sources: Sequence[Source] = ()
    bands: tuple[str, ...] = ()


def create_utm_zones(geometry: np.ndarray) -> list[Zone]:
    """Create one zone for each UTM strip that contains the center of a polygon.

    Args:
        geometry: Polygons in longitude and latitude.

    Returns:
        At least one zone. All use the northern CRS, which is equally accurate in the south.
    """
    centers = compute_geometry_centers(unwrap_geometries(geometry))
    strips = np.unique(get_utm_strip(centers[:, 0])).tolist() or [0]
    return [
        Zone(
            crs=get_utm_crs(strip),
            origin=(0, 0),
            ownership=shapely.box(6 * strip - 180, -90, 6 * strip - 174, 90).wkt,
        )
        for strip in strips
    ]


def compare_by_zone(
    domain: PredictionDomain,
    detections_by_output: Mapping[str, np.ndarray],
    truth: GroundTruth,
    rules: ScoringRules,
) -> dict[str, list[FrameComparison]]:
    """Compare each output's detections with the labels.

    Args:
        domain: The zones and the observed area.
        detections_by_output: `OBJECT_DTYPE` records in longitude and latitude.
        truth: The labels.
        rules: The joining and matching rules.

    Returns:
        For each output, one comparison per zone, in that zone's pixels.
    """
    object_sets = [truth.objects, *detections_by_output.values()]
    geometry = np.concatenate(object_sets)["geometry"]
    zone_indices = _assign_zones(geometry, domain.zones, rules.postprocess.join_m)
    zone_indices_by_set = np.split(zone_indices, _compute_end_offsets(object_sets)[:-1])

    comparisons = defaultdict(list)
    for zone_index, zone in enumerate(domain.zones):
        grid = zone.create_grid(domain.gsd)
        zone_sets = [
            objects[indices == zone_index]
            for objects, indices in zip(object_sets, zone_indices_by_set, strict=True)
        ]
        zone_sets, evaluated_area = _prepare_zone(domain, zone, zone_sets, truth, rules.postprocess)
        if rules.matches_boxes:
            zone_sets = [
                convert_to_boxes(objects, rules.postprocess, grid.gsd) for objects in zone_sets
            ]
        frame = _divide_into_scenes(domain, grid, zone_sets, evaluated_area)
        truths, *detection_sets = zone_sets
        for output, detections in zip(detections_by_output, detection_sets, strict=True):
            comparisons[output].append(compare_objects(frame, detections, truths, rules))
    return comparisons


def project_area(polygons: np.ndarray, clip_region: shapely.Geometry, grid: Grid) -> np.ndarray:
    """Project polygons that may extend far beyond the valid range of a grid's CRS.

    Args:
        polygons: Polygons in longitude and latitude.
        clip_region: The part to keep, in longitude and latitude.
        grid: The target grid.

    Returns:
        The non-empty clipped polygons, in pixels.
    """
    clipped = clip_to_region(create_objects(polygons), np.array([clip_region]))["geometry"]
    return _project_to_grid(shapely.segmentize(clipped, 0.005), grid)


def _prepare_zone(
    domain: PredictionDomain,
    zone: Zone,
    object_sets: list[np.ndarray],
    truth: GroundTruth,
    settings: Postprocess,
) -> tuple[list[np.ndarray], np.ndarray | None]:
    """Project, join and clip the true objects (the first set) and each output's detections.

    Returns the sets, and the polygons of the evaluated area if it is known, both in pixels.
    """
    grid = zone.create_grid(domain.gsd)
    padded_zone = _pad_zone(zone, _ZONE_MARGIN_DEGREES)
    ignored_area = project_area(truth.ignored_area, padded_zone, grid)
    labeled_area = None
    if truth.labeled_area is not None:
        labeled_area = project_area(truth.labeled_area, padded_zone, grid)

    def clip_to_labeled_area(objects: np.ndarray) -> np.ndarray:
        if labeled_area is not None:
            objects = clip_to_region(objects, labeled_area)
        return subtract_region(objects, ignored_area)

    for objects in object_sets:
        objects["geometry"] = _project_to_grid(objects["geometry"], grid)
    evaluated_area = None
    if domain.coverage is not None:
        is_near = shapely.intersects(padded_zone, shapely.envelope(domain.coverage))
        coverage = domain.coverage[is_near]
        coverage_px = _project_to_grid(coverage, grid)
        truths = join_objects(clip_to_region(object_sets[0], coverage_px), settings, grid.gsd)
        object_sets = [truths, *object_sets[1:]]
        is_owned = shapely.intersects(zone.polygon, shapely.point_on_surface(coverage))
        evaluated_area = clip_to_labeled_area(create_objects(coverage_px[is_owned]))["geometry"]
    else:
        object_sets = [join_objects(objects, settings, grid.gsd) for objects in object_sets]
        if truth.labeled_area is not None:
            owned_area = create_objects(project_area(truth.labeled_area, zone.polygon, grid))
            evaluated_area = subtract_region(owned_area, ignored_area)["geometry"]
    object_sets = [
        filter_by_area(clip_to_labeled_area(objects), settings.min_area_m2, grid.gsd)
        for objects in object_sets
    ]
    return object_sets, evaluated_area


def _divide_into_scenes(
    domain: PredictionDomain,
    grid: Grid,
    object_sets: list[np.ndarray],
    evaluated_area: np.ndarray | None,
) -> PixelFrame:
    """Divide a zone into square scenes, and set `scene` and `area_m2` of every object in place."""
    centers_by_set = [compute_geometry_centers(objects["geometry"]) for objects in object_sets]
    side_px = _choose_scene_side_px(centers_by_set[0], evaluated_area, grid.gsd)
    polygons = np.empty(0, object) if evaluated_area is None else evaluated_area
    area_parts = _cut_into_squares(polygons, side_px)
    part_centers = compute_geometry_centers(area_parts)
    centers = np.concatenate([*centers_by_set, part_centers])
    squares, scene_indices = np.unique(centers // side_px, axis=0, return_inverse=True)
    *scenes_by_set, part_scenes = np.split(scene_indices, _compute_end_offsets(object_sets))
    for objects, scenes, set_centers in zip(
        object_sets, scenes_by_set, centers_by_set, strict=True
    ):
        objects["scene"] = scenes
        objects["area_m2"] = shapely.area(objects["geometry"]) * grid.compute_pixel_area(
            set_centers
        )

    count_pixels = shapely.area if domain.coverage is None else count_pixel_centers
    part_areas_m2 = shapely.area(area_parts) * grid.compute_pixel_area(part_centers)
    nan_if_unknown = np.nan if evaluated_area is None else 0
    scene_count = len(squares)
    return PixelFrame(
        name=grid.crs,
        scene_names=[f"{grid.crs}@{column:.0f},{row:.0f}" for column, row in squares],
        pixel_counts=np.bincount(part_scenes, count_pixels(area_parts), scene_count)
        + nan_if_unknown,
        ground_m2=np.bincount(part_scenes, part_areas_m2, scene_count) + nan_if_unknown,
        grid=grid,
        read_pixels=partial(_read_window, domain, grid) if domain.sources else None,
        count_pixels=count_pixels,
    )


def _choose_scene_side_px(
    truth_centers: np.ndarray, evaluated_area: np.ndarray | None, gsd: float
) -> int:
    """Find the largest squares of which enough contain true objects or, without any, imagery."""
    extent_px = (
        0 if evaluated_area is None else shapely.area(shapely.envelope(evaluated_area)).sum()
    )
    side_px = math.ceil(max(_MIN_SCENE_SIDE_M / gsd, math.sqrt(extent_px / _MAX_SCENE_COUNT)))
    points = truth_centers
    if not len(truth_centers) and evaluated_area is not None:
        points = compute_geometry_centers(_cut_into_squares(evaluated_area, side_px))
    squares = np.unique(points // side_px, axis=0)
    while True:
        squares = np.unique(squares // 2, axis=0)
        if len(squares) < _TARGET_SCENE_COUNT:
            return side_px
        side_px *= 2


def _cut_into_squares(polygons: np.ndarray, side_px: int) -> np.ndarray:
    tiles = [
        (index, *tile.bounds)
        for index, polygon_bounds in enumerate(shapely.bounds(polygons).tolist())
        for tile in Window.from_bounds(*polygon_bounds).iter_tiles(side_px)
    ]
    polygon_indices, *tile_bounds = np.array(tiles, int).reshape(-1, 5).T
    parts = shapely.intersection(polygons[polygon_indices], shapely.box(*tile_bounds))
    return keep_polygonal(parts[shapely.area(parts) > 0], repair=True)


def _assign_zones(geometry: np.ndarray, zones: Sequence[Zone], join_m: float) -> np.ndarray:
    """Return each polygon's zone index, or -1. Polygons that could join or match share a zone."""
    geometry = unwrap_geometries(geometry)
    centers = compute_geometry_centers(geometry)
    zone_indices = np.full(len(geometry), -1)
    for margin in (0, _ZONE_MARGIN_DEGREES):
        for zone_index, zone in enumerate(zones):
            unassigned = np.flatnonzero(zone_indices < 0)
            padded_zone = _pad_zone(zone, margin)
            is_inside = shapely.intersects_xy(padded_zone, *centers[unassigned].T)
            zone_indices[unassigned[is_inside]] = zone_index

    assigned = np.flatnonzero(zone_indices >= 0)
    if len(np.unique(zone_indices[assigned])) > 1:
        pad_y = np.full(len(assigned), (join_m + 1) / _METERS_PER_DEGREE)
        pad_x = pad_y / np.cos(np.radians(centers[assigned, 1]))
        padding = np.column_stack([-pad_x, -pad_y, pad_x, pad_y])
        boxes = shapely.box(*(shapely.bounds(geometry[assigned]) + padding).T)
        first_neighbors = label_connected_nodes(len(boxes), shapely.STRtree(boxes).query(boxes))
        zone_indices[assigned] = zone_indices[assigned][first_neighbors]
    return zone_indices


def _pad_zone(zone: Zone, margin_degrees: float) -> shapely.Geometry:
    padded_zone = zone.polygon.buffer(margin_degrees, join_style="mitre")
    return split_at_antimeridian(np.array([padded_zone]))[0]


def _project_to_grid(geometry: np.ndarray, grid: Grid) -> np.ndarray:
    """Rounding puts outlines that were traced on `grid` exactly back on its pixel edges."""
    rounded = shapely.transform(grid.from_lonlat(geometry), lambda points: points.round(4))
    return keep_polygonal(rounded, repair=True)


def _compute_end_offsets(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return np.cumsum([len(array) for array in arrays])


def _read_window(domain: PredictionDomain, grid: Grid, window: Window) -> np.ndarray:
    source_windows = compute_grid_windows(domain.sources, grid)
    sources = [
        source
        for source, source_window in zip(domain.sources, source_windows, strict=True)
        if not (source_window & window).is_empty
    ]
    return read_mosaic(sources, grid, window, domain.bands).pixels

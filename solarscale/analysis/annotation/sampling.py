"""Drawing a year's sample: detections to verify, and units of area to search for panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.annotation.design import (
    CELL_M,
    CELLS_PER_SUPERCELL_SIDE,
    MIN_UNITS_PER_STRATUM,
    SEARCH_STRATA,
    SizeTail,
    assign_detection_strata,
    compute_detection_allocation,
    compute_search_allocation,
    estimate_false_negative_area_m2,
    format_stratum_name,
    interleave_strata,
    select_random_units,
)
from solarscale.analysis.annotation.geometry import compute_areas_m2, read_intersecting_rows
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.reviews import SAMPLE_SCHEMA
from solarscale.atlas.schemas import (
    COVERAGE_SCHEMA,
    INSTALLATIONS_SCHEMA,
    build_geo_table,
    decode_geometries,
    get_row_bounds,
)
from solarscale.atlas.store import Atlas
from solarscale.core.config import Settings
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.geo.boxes import compute_box_centers, compute_total_bounds, pad_lonlat_boxes
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.overlay import find_overlaps, keep_polygonal, union_by_group

CONTEXT_RADIUS_M = 60
"""The detections within this distance of a sampled item are stored with the sample."""

# A detection has the random key of the cell of this size, about 4 m, that contains its center.
_DETECTION_CELL_DEGREES = 4e-5
_MIN_SEARCH_AREA_M2 = 1
_CELL_INDEX_BITS = 24
_CELL_INDEX_OFFSET = 1 << 23


class SamplingFrame(Settings):
    """The population that a sample was drawn from. It is stored, so the sample outlives its run.

    Attributes:
        run: The name of the scan's run.
        model: The ID of the scan's model.
        seed: The seed of the sample.
        installations: The number of detections.
        area_m2: The total area of the detections.
        large: The upper tail of their areas.
        observed_m2: The area of the coverage.
        bounds: West, south, east and north of the coverage, in degrees.
        join_m: The scan's distance for joining components into one installation.
    """

    run: str
    model: str
    seed: int
    installations: int
    area_m2: float
    large: SizeTail
    observed_m2: float
    bounds: tuple[float, float, float, float]
    join_m: float


def read_coverage(atlas: Atlas, year: int) -> tuple[float, np.ndarray]:
    """Read the extent of a year's coverage.

    Args:
        atlas: The atlas.
        year: A published year.

    Returns:
        The observed area in m², and the bounding boxes of its polygons in degrees, shape (n, 4).

    Raises:
        InputError: The coverage is empty.
    """
    coverage = atlas.get_scan_table("coverage", year).read(None, ["area_m2", "bbox"])
    if not len(coverage):
        raise InputError(f"{atlas.root}: the coverage of {year} is empty. Scan its imagery again.")
    return float(coverage["area_m2"].to_numpy().sum()), get_row_bounds(coverage)


def compute_sample_salt(seed: int, year: int, model_id: str) -> int:
    """Return a 64-bit seed that differs by model, since one may be trained on an earlier sample."""
    return int(compute_fingerprint(seed, year, model_id), 16)


def draw_sample(
    atlas: Atlas, year: int, detection_count: int, search_unit_count: int, seed: int
) -> tuple[pa.Table, SamplingFrame]:
    """Draw a stratified random sample of a year.

    Args:
        atlas: The atlas.
        year: A published year.
        detection_count: The number of detections to draw.
        search_unit_count: The number of non-empty search units to draw.
        seed: Selects the sample.

    Returns:
        The rows of `SAMPLE_SCHEMA` in order of review, and their sampling frame.

    Raises:
        InputError: `year` is not published, or its coverage is empty.
    """
    record = atlas.get_year(year)
    installations_file = atlas.get_scan_table("installations", year)
    observed_m2, coverage_boxes = read_coverage(atlas, year)
    detections = installations_file.read(None, ["id", "area_m2", "confidence", "bbox"])
    area_m2 = detections["area_m2"].to_numpy()
    salt = compute_sample_salt(seed, year, record.model)

    tables = []
    if len(detections):
        tables.append(_draw_detections(installations_file, detections, detection_count, salt))
    centers = compute_box_centers(get_row_bounds(detections))
    grid = _SearchGrid.from_coverage(coverage_boxes, centers)
    strata, geometries = _draw_search_units(atlas, year, grid, search_unit_count, salt)
    tables.append(_build_search_rows(grid, strata, geometries, area_m2))
    items = pa.concat_tables(tables)

    frame = SamplingFrame(
        run=record.run,
        model=record.model,
        seed=seed,
        installations=len(area_m2),
        area_m2=area_m2.sum(),
        large=SizeTail.from_areas(area_m2),
        observed_m2=observed_m2,
        bounds=compute_total_bounds(coverage_boxes).tolist(),
        join_m=record.settings.postprocess.join_m,
    )
    return pa.concat_tables([items, _read_context_rows(installations_file, items)]), frame


@dataclass(frozen=True)
class _SearchGrid:
    """A partition of the coverage into search units, on a grid in longitude and latitude.

    Attributes:
        cell_degrees: The width and height of a cell.
        cell_ids_by_stratum: For each of `SEARCH_STRATA`, the southwest cell of each unit.
    """

    cell_degrees: np.ndarray
    cell_ids_by_stratum: list[np.ndarray]

    @classmethod
    def from_coverage(cls, coverage_boxes: np.ndarray, detection_centers: np.ndarray) -> Self:
        side = CELLS_PER_SUPERCELL_SIDE
        latitude = 5 * round(float(np.median(coverage_boxes[:, 1])) / 5)
        cell_degrees = CELL_M / compute_meters_per_degree(min(abs(latitude), 80))

        detection_cells = (detection_centers // cell_degrees).astype(np.int64)
        occupied_cells = np.unique(_encode_cells(detection_cells))
        occupied_supercells = np.unique(_encode_cells(detection_cells // side * side))
        cell_offsets = np.indices((side, side)).reshape(2, -1).T
        id_offsets = _encode_cells(cell_offsets) - _encode_cells(np.zeros(2))
        nearby_cells = (occupied_supercells[:, None] + id_offsets).ravel()

        corners = (coverage_boxes.reshape(-1, 2, 2) // cell_degrees).astype(np.int64) // side
        supercells_by_box = [_encode_cells(_list_cells(*box) * side) for box in corners]
        supercells = np.unique(np.concatenate(supercells_by_box))
        cell_ids_by_stratum = [
            occupied_cells,
            nearby_cells[~np.isin(nearby_cells, occupied_cells)],
            supercells[~np.isin(supercells, occupied_supercells)],
        ]
        return cls(cell_degrees, cell_ids_by_stratum)

    @property
    def populations(self) -> np.ndarray:
        return np.array([len(cell_ids) for cell_ids in self.cell_ids_by_stratum])

    def compute_bounds(self, strata: np.ndarray, indices: np.ndarray) -> np.ndarray:
        """Return the (n, 4) boxes in degrees of units given by stratum and index within it."""
        corners = _decode_cells(_gather_by_stratum(self.cell_ids_by_stratum, strata, indices))
        is_supercell = strata == len(self.cell_ids_by_stratum) - 1
        sides = np.where(is_supercell, CELLS_PER_SUPERCELL_SIDE, 1)[:, None]
        return np.hstack([corners * self.cell_degrees, (corners + sides) * self.cell_degrees])


def _encode_cells(cells: np.ndarray) -> np.ndarray:
    """Pack (..., 2) columns and rows into integer IDs."""
    columns, rows = np.moveaxis(cells.astype(np.int64) + _CELL_INDEX_OFFSET, -1, 0)
    return rows << _CELL_INDEX_BITS | columns


def _decode_cells(cell_ids: np.ndarray) -> np.ndarray:
    columns = cell_ids & ((1 << _CELL_INDEX_BITS) - 1)
    rows = cell_ids >> _CELL_INDEX_BITS
    return np.stack([columns, rows], axis=-1) - _CELL_INDEX_OFFSET


def _list_cells(first_cell: np.ndarray, last_cell: np.ndarray) -> np.ndarray:
    """Return the (n, 2) cells of a rectangle, including both corners."""
    return np.indices(last_cell - first_cell + 1).reshape(2, -1).T + first_cell


def _gather_by_stratum(
    values_by_stratum: Sequence[np.ndarray], strata: np.ndarray, indices: np.ndarray
) -> np.ndarray:
    draws = zip(strata, indices, strict=True)
    return np.array([values_by_stratum[stratum][index] for stratum, index in draws])


def _draw_units(
    cell_ids_by_stratum: Sequence[np.ndarray], weights: np.ndarray, unit_count: int, salt: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the stratum of each drawn unit, and its index within that stratum."""
    populations = np.array([len(cell_ids) for cell_ids in cell_ids_by_stratum])
    strata = interleave_strata(populations, weights, unit_count)
    indices = np.empty(len(strata), int)
    for stratum, draw_count in zip(*np.unique(strata, return_counts=True), strict=True):
        cell_ids = cell_ids_by_stratum[stratum]
        indices[strata == stratum] = select_random_units(cell_ids, draw_count, salt)
    return strata, indices


def draw_objects(
    boxes: np.ndarray, area_m2: np.ndarray, confidence: np.ndarray, draw_count: int, salt: int
) -> tuple[np.ndarray, dict[str, Any]]:
    """Draw detections or additions, stratified by size and confidence.

    Args:
        boxes: The bounding boxes of the population in degrees, shape (n, 4) with n > 0.
        area_m2: Its areas, shape (n,).
        confidence: Its confidences, shape (n,).
        draw_count: The sample size.
        salt: The result of `compute_sample_salt`.

    Returns:
        The drawn indices in order of review, and their `stratum`, `population` and `unseen_m2`.
    """
    strata = assign_detection_strata(area_m2, confidence)
    populations = np.bincount(strata)
    cell_ids = _encode_cells(compute_box_centers(boxes) // _DETECTION_CELL_DEGREES)
    rows_by_stratum = [np.flatnonzero(strata == stratum) for stratum in range(len(populations))]
    drawn_strata, indices = _draw_units(
        [cell_ids[rows] for rows in rows_by_stratum],
        compute_detection_allocation(strata, area_m2),
        draw_count,
        salt,
    )
    return _gather_by_stratum(rows_by_stratum, drawn_strata, indices), {
        "stratum": [format_stratum_name(stratum) for stratum in drawn_strata.tolist()],
        "population": populations[drawn_strata],
        "unseen_m2": np.bincount(strata, area_m2)[drawn_strata] / populations[drawn_strata],
    }


def _draw_detections(
    installations_file: TableFile, detections: pa.Table, detection_count: int, salt: int
) -> pa.Table:
    boxes = get_row_bounds(detections)
    drawn_rows, design_columns = draw_objects(
        boxes,
        detections["area_m2"].to_numpy(),
        detections["confidence"].to_numpy(),
        detection_count,
        salt,
    )
    drawn_ids = detections["id"].take(drawn_rows).to_pylist()

    candidates = read_intersecting_rows(installations_file, boxes[drawn_rows], INSTALLATIONS_SCHEMA)
    index_by_id = {row_id: index for index, row_id in enumerate(candidates["id"].to_pylist())}
    rows = candidates.take([index_by_id[row_id] for row_id in drawn_ids])
    return _build_installation_rows("detection", rows, **design_columns)


def _draw_search_units(
    atlas: Atlas, year: int, grid: _SearchGrid, unit_count: int, salt: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the strata and geometries of the drawn units.

    A unit with no area to search stays in the sample as an empty geometry, and does not count
    toward `unit_count`.
    """
    populations = grid.populations
    weights = compute_search_allocation(populations)
    draw_count = 2 * unit_count
    while True:
        strata, indices = _draw_units(grid.cell_ids_by_stratum, weights, draw_count, salt)
        geometries = _clip_to_search_area(atlas, year, grid.compute_bounds(strata, indices))
        non_empty_indices = np.flatnonzero(~shapely.is_empty(geometries))
        if len(non_empty_indices) > unit_count:
            required_count = np.minimum(populations, MIN_UNITS_PER_STRATUM).sum()
            end = max(non_empty_indices[unit_count], required_count)
            return strata[:end], geometries[:end]
        if draw_count >= populations.sum():
            return strata, geometries
        draw_count *= 4


def _clip_to_search_area(atlas: Atlas, year: int, boxes: np.ndarray) -> np.ndarray:
    """Return the part of each box that was observed and that no detection covers."""
    squares = shapely.box(*boxes.T)

    def clip_table(table_name: str, schema: pa.Schema) -> np.ndarray:
        rows = read_intersecting_rows(atlas.get_scan_table(table_name, year), boxes, schema)
        overlaps = find_overlaps(squares, decode_geometries(rows))
        return union_by_group(overlaps.intersection, overlaps.shape_index, len(squares))

    observed = clip_table("coverage", COVERAGE_SCHEMA)
    detected = clip_table("installations", INSTALLATIONS_SCHEMA)
    geometries = keep_polygonal(shapely.difference(observed, detected))
    geometries[compute_areas_m2(geometries) < _MIN_SEARCH_AREA_M2] = shapely.Polygon()
    return geometries


def _build_search_rows(
    grid: _SearchGrid, strata: np.ndarray, geometries: np.ndarray, detection_area_m2: np.ndarray
) -> pa.Table:
    return _build_sample_rows(
        "ground",
        geometries,
        stratum=np.array(SEARCH_STRATA)[strata],
        population=grid.populations[strata],
        unseen_m2=np.full(len(strata), estimate_false_negative_area_m2(detection_area_m2)),
        area_m2=compute_areas_m2(geometries),
    )


def _read_context_rows(installations_file: TableFile, items: pa.Table) -> pa.Table:
    boxes = get_row_bounds(items)
    is_empty = np.isnan(boxes[:, 0])
    boxes = pad_lonlat_boxes(boxes[~is_empty], CONTEXT_RADIUS_M)
    installations = read_intersecting_rows(installations_file, boxes, INSTALLATIONS_SCHEMA)
    return _build_installation_rows("context", installations)


def _build_installation_rows(kind: str, installations: pa.Table, **columns: Any) -> pa.Table:
    attributes = {name: installations[name] for name in ("id", "class", "area_m2", "confidence")}
    return _build_sample_rows(kind, decode_geometries(installations), **attributes, **columns)


def _build_sample_rows(kind: str, geometries: np.ndarray, **columns: Any) -> pa.Table:
    row_count = len(geometries)
    null_columns = {name: [None] * row_count for name in SAMPLE_SCHEMA.names}
    all_columns = {**null_columns, "kind": [kind] * row_count, **columns}
    return build_geo_table(SAMPLE_SCHEMA, geometries, all_columns)

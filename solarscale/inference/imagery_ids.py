"""IDs for the imagery of a scan, which tell whether a later scan shows the same pixels.

A file's version also changes when it is copied or uploaded again. So a file whose version is new
inherits the ID of the file that it replaces, if the results show that its pixels are the same.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import shapely

from solarscale.atlas.layout import get_staged_key
from solarscale.atlas.manifest import YearRecord
from solarscale.atlas.parquet import TableFile, write_temporary_table
from solarscale.atlas.schemas import (
    build_geo_schema,
    build_geo_table,
    decode_geometries,
    get_row_bounds,
)
from solarscale.atlas.store import Atlas
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.geo.boxes import compute_box_centers
from solarscale.geo.crs import LONLAT
from solarscale.imagery.footprints import compute_footprints
from solarscale.imagery.source import Source

UNRECORDED_ID = "unrecorded"
"""The ID of the imagery of a run that has no table of IDs."""

_TABLE_NAME = "imagery"
_SCHEMA = build_geo_schema(("id", pa.string()), ("version", pa.string()))
_FOOTPRINT_DECIMALS = 7


def build_unrecorded_ids() -> pa.Table:
    """Return a table that assigns `UNRECORDED_ID` to the entire globe."""
    globe = np.array([shapely.box(-360, -90, 360, 90)])
    return build_geo_table(_SCHEMA, globe, {"id": [UNRECORDED_ID], "version": [""]})


def read_imagery_ids(atlas: Atlas, run_name: str) -> pa.Table:
    """Return the `id`, `version` and footprint of each source file of a run."""
    table_file = atlas.get_staged_table(run_name, _TABLE_NAME)
    return table_file.read() if table_file.is_intact() else build_unrecorded_ids()


def stage_imagery_ids(
    atlas: Atlas, year: int, record: YearRecord, sources: Sequence[Source]
) -> None:
    """Write the table of IDs into a run's directory. A published run only gets a lost one back.

    Args:
        atlas: The atlas. Its published scan of `year`, if any, provides the IDs to inherit.
        year: The scanned year.
        record: The run's record, with totals. Its tables are staged.
        sources: The run's georeferenced sources.
    """
    if atlas.manifest.scans.get(year) == record.run:
        is_intact = atlas.get_staged_table(record.run, _TABLE_NAME).is_intact()
        if is_intact or _predates_ids(record):
            return
    footprints = compute_footprints(sources, LONLAT)
    extents = _format_extents(shapely.bounds(footprints))
    versions = [
        compute_fingerprint(source.version, extent)
        for source, extent in zip(sources, extents, strict=True)
    ]
    ids = versions
    if year in atlas.manifest.years:
        ids = _inherit_ids(atlas, year, record, footprints, versions)
    rows = build_geo_table(_SCHEMA, footprints, {"id": ids, "version": versions})
    with write_temporary_table(_SCHEMA, [rows]) as (path, _):
        atlas.root.write(get_staged_key(record.run, _TABLE_NAME), path)


def _predates_ids(record: YearRecord) -> bool:
    """Scans began to sample brightness and to record IDs in the same release."""
    return not record.totals.brightness_samples


def _format_extents(boxes: np.ndarray) -> list[str]:
    return [str(box) for box in boxes.round(_FOOTPRINT_DECIMALS).tolist()]


def _inherit_ids(
    atlas: Atlas,
    year: int,
    record: YearRecord,
    footprints: np.ndarray,
    versions: list[str],
) -> list[str]:
    previous = atlas.get_year(year)
    previous_rows = read_imagery_ids(atlas, previous.run)
    previous_ids = previous_rows["id"].to_pylist()
    id_by_version = dict(zip(previous_rows["version"].to_pylist(), previous_ids, strict=True))
    if id_by_version.keys() >= set(versions):
        return [id_by_version[version] for version in versions]

    previous_extents = _format_extents(shapely.bounds(decode_geometries(previous_rows)))
    id_by_extent = dict(zip(previous_extents, previous_ids, strict=True))
    default_id = UNRECORDED_ID if "" in id_by_version and _predates_ids(previous) else None
    extents = _format_extents(shapely.bounds(footprints))
    unchanged_mask = _find_unchanged_sources(atlas, year, record, footprints)
    ids = []
    for version, extent, is_unchanged in zip(versions, extents, unchanged_mask, strict=True):
        replaced_id = id_by_extent.get(extent, default_id) if is_unchanged else None
        ids.append(id_by_version.get(version) or replaced_id or version)
    return ids


def _find_unchanged_sources(
    atlas: Atlas, year: int, record: YearRecord, footprints: np.ndarray
) -> np.ndarray:
    """Return a mask of the `footprints` in which both scans evidently saw the same pixels."""
    previous = atlas.get_year(year)
    has_same_input = _has_same_input(previous, record)
    previous_table = atlas.find_published_table("installations", year)
    if previous_table is None or previous.list_differences(record):
        return np.full(len(footprints), has_same_input)
    new_table = atlas.get_staged_table(record.run, "installations")
    detections = np.vstack([_read_detections(previous_table), _read_detections(new_table)])
    _, inverse, counts = np.unique(detections, axis=0, return_inverse=True, return_counts=True)
    is_repeated = counts[inverse] > 1
    if has_same_input and is_repeated.all():
        return np.ones(len(footprints), bool)
    points = shapely.points(detections[:, :2])
    point_indices, source_indices = shapely.STRtree(footprints).query(points, "intersects")
    is_unchanged = np.zeros(len(footprints), bool)
    is_unchanged[source_indices] = True
    is_unchanged[source_indices[~is_repeated[point_indices]]] = False
    return is_unchanged


def _has_same_input(previous: YearRecord, record: YearRecord) -> bool:
    """Compare the sums of sampled pixels or, if `previous` has none, the source locations."""
    if not _predates_ids(previous):
        fields = {"brightness_sum", "brightness_samples"}
        return previous.totals.model_dump(include=fields) == record.totals.model_dump(
            include=fields
        )
    fields = {"locations", "files"}
    return previous.sources.model_dump(include=fields) == record.sources.model_dump(include=fields)


def _read_detections(table_file: TableFile) -> np.ndarray:
    """Return the longitude, latitude, pixel count and confidence of each, shape (n, 4)."""
    rows = table_file.read(columns=["pixels", "confidence", "bbox"])
    centers = compute_box_centers(get_row_bounds(rows))
    return np.column_stack([centers, rows["pixels"].to_numpy(), rows["confidence"].to_numpy()])

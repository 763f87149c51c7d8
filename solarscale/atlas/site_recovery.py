"""Restoring the lost tables that carry site IDs from one `change` run to the next."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from solarscale.atlas.derived import DerivedRun
from solarscale.atlas.integrity import report_missing_data
from solarscale.atlas.layout import get_partition_name, get_public_key
from solarscale.atlas.manifest import DerivedRecord
from solarscale.atlas.parquet import TableFile, open_atlas_file
from solarscale.atlas.schemas import (
    SITE_OBSERVATIONS_SCHEMA,
    SITE_OBSERVATIONS_TABLE,
    build_bbox_column,
    get_row_bounds,
)
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import compute_group_bounds, compute_hilbert_keys


def restore_site_tables(atlas: Atlas) -> None:
    """Restore the last `change` run's lost site tables from the public ones, where those exist.

    Args:
        atlas: The atlas. Nothing is written if the tables are intact or cannot be restored.
    """
    record = atlas.manifest.derived.get("change")
    if record is None:
        return
    run = DerivedRun(atlas.root, record.run)
    sites, links = map(run.get_table, ("sites", "site_links"))
    for name, table in (("sites", sites), ("site_links", links)):
        public_table = TableFile(atlas.root, get_public_key(name))
        if record.exposed and not table.is_intact() and public_table.is_intact():
            atlas.root.copy(public_table.key, table.key)
    if run.get_table(SITE_OBSERVATIONS_TABLE).is_intact():
        return
    scans = [_select_detections(atlas, record, year) for year in record.scans]
    if all(table.is_intact() for table in (sites, links, *scans)):
        rows = _build_site_observations(record, sites, links, scans)
        run.stage_table(SITE_OBSERVATIONS_TABLE, SITE_OBSERVATIONS_SCHEMA, [rows])


def _select_detections(atlas: Atlas, record: DerivedRecord, year: int) -> TableFile:
    """Return a table with the ID and the box of every row that `site_links` has for `year`."""
    partition = get_partition_name("detections", year)
    if partition in record.tables:
        table = atlas.get_staged_table(record.run, partition)
        if not table.is_intact() and record.exposed:
            table = TableFile(atlas.root, get_public_key(partition))
        if table.is_intact() or record.verdicts:  # Installations lack the drawn outlines.
            return table
    run_name = record.scans[year]
    table = atlas.get_staged_table(run_name, "installations")
    if atlas.manifest.scans.get(year) == run_name:
        return atlas.find_published_table("installations", year) or table
    return table


def _build_site_observations(
    record: DerivedRecord, sites: TableFile, links: TableFile, scans: list[TableFile]
) -> pa.Table:
    """A site without installations gets one row, with the box of its outline."""
    with report_missing_data(links.root, links.key):
        link_rows = pq.ParquetFile(open_atlas_file(links.root, links.key)).read()
    installations = pa.concat_tables(scan.read(None, ["id", "bbox"]) for scan in scans)
    linked_boxes = installations["bbox"].take(pc.index_in(link_rows["id"], installations["id"]))
    site_rows = sites.read(None, ["site_id", "last_year", "bbox"])
    orphans = site_rows.filter(pc.invert(pc.is_in(site_rows["site_id"], link_rows["site_id"])))
    names = ["site_id", "year", "box"]
    orphan_years = orphans["last_year"].fill_null(max(record.scans))
    rows = pa.concat_tables(
        [
            pa.table([link_rows["site_id"], link_rows["year"], linked_boxes], names),
            pa.table([orphans["site_id"], orphan_years, orphans["bbox"]], names),
        ]
    )
    site_ids, site_indices = np.unique(rows["site_id"].to_numpy(), return_inverse=True)
    site_bounds = compute_group_bounds(get_row_bounds(rows, "box"), site_indices, len(site_ids))
    bounds = site_bounds[site_indices]
    rows = pa.table([*rows.columns, build_bbox_column(bounds)], schema=SITE_OBSERVATIONS_SCHEMA)
    return rows.take(np.argsort(compute_hilbert_keys(bounds), stable=True))

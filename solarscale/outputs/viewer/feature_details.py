"""The details of one feature: its installation, change, site and system, joined by their IDs."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely
from shapely.geometry import mapping

from solarscale.analysis.detections.reader import DetectionsTable
from solarscale.atlas.integrity import report_missing_data
from solarscale.atlas.layout import get_partition_name
from solarscale.atlas.parquet import TableFile, open_atlas_file
from solarscale.atlas.store import Atlas
from solarscale.outputs.statuses import compute_display_statuses
from solarscale.outputs.viewer.stored_rows import (
    Row,
    convert_row,
    describe_staleness,
    find_nearest_row,
    find_row,
    find_stored_table,
    pad_bounds,
)

type Details = dict[str, Any]
"""The `installations`, `changes`, `site` and `system` rows as JSON values or None, and a `note`."""

# Exceeds the offset between a site's outlines in different years.
_SITE_MARGIN_M = 50
_MAX_MERGE_DEPTH = 16


class FeatureFinder:
    """Looks up the features of one year."""

    def __init__(
        self, atlas: Atlas, year: int, detections: DetectionsTable, installations: TableFile
    ) -> None:
        """`installations` has the rows of `detections`, with the capacity that the map shows."""
        self._atlas = atlas
        self._year = year
        self._detections = detections
        self._installations = installations
        self._changes = find_stored_table(atlas, "change", get_partition_name("changes", year))
        self._linked_detections = find_stored_table(
            atlas, "change", get_partition_name("detections", year)
        )
        self._site_links = find_stored_table(atlas, "change", "site_links")
        self._sites = find_stored_table(atlas, "change", "sites")
        self._systems = find_stored_table(atlas, "register", "register")
        self._system_links = find_stored_table(atlas, "register", "system_links")

    def find_nearest(
        self, point: shapely.Point, radius_m: float, layer: str | None, hidden: Collection[str]
    ) -> Details:
        """Describe the feature nearest to a point.

        Args:
            point: A longitude and latitude.
            radius_m: The search radius.
            layer: `installations` or `changes`, or None for both.
            hidden: The statuses of the changes to ignore.
        """
        box = pad_bounds(point, radius_m)
        installation = None
        if layer != "changes":
            installation = find_nearest_row(self._read_installations(box), point, radius_m)
        change = None
        if layer != "installations" and self._changes:
            rows = self._changes.read(box)
            is_hidden = pc.is_in(compute_display_statuses(rows), pa.array(hidden, pa.string()))
            change = find_nearest_row(rows.filter(pc.invert(is_hidden)), point, radius_m)
        if installation and change:
            distances = shapely.distance([installation["geometry"], change["geometry"]], point)
            installation = installation if distances[0] <= distances[1] else None
        if installation:
            return self._describe_installation(installation)
        if change:
            return self._describe_site(change["site_id"], change["geometry"].bounds, point=point)
        return self._build_details()

    def find_by_id(self, kind: str, feature_id: str, near: Sequence[float] | None) -> Details:
        """Describe an `installation`, a `site` or a `system`. A box `near` it saves time."""
        if kind == "installation":
            row = find_row(self._installations, "id", feature_id, near)
            row = row or self._find_rejected(feature_id)
            return self._describe_installation(row) if row else self._build_details()
        if not (feature_id.isdecimal() and len(feature_id) < 19):
            return self._build_details()
        if kind == "site":
            return self._describe_site(int(feature_id), near)
        system = find_row(self._systems, "system_id", int(feature_id), near)
        if system is None:
            link = find_row(self._system_links, "former_system_id", int(feature_id), near)
            system = find_row(self._systems, "system_id", link and link["system_id"], near)
        return self._build_details(system=system)

    def _read_installations(self, box: np.ndarray) -> pa.Table:
        tables = [self._installations.read(box), self._detections.read_rejected_rows(box)]
        return pa.concat_tables(tables, promote_options="default")

    def _find_rejected(self, installation_id: str) -> Row | None:
        rows = self._detections.corrections.filter(pc.field("review_state") == "rejected")
        index = pc.index(rows["id"], installation_id).as_py()
        return convert_row(rows, index) if index >= 0 else None

    def _describe_installation(self, installation: Row) -> Details:
        box = pad_bounds(installation["geometry"], _SITE_MARGIN_M)
        site_ids = self._read_links(box, pc.field("id") == installation["id"])["site_id"]
        if not len(site_ids):
            return self._build_details(installations=installation)
        site_id = site_ids[0].as_py()
        change = self._find_change(site_id, box)
        site = self._find_site(site_id, box.tolist())
        system = self._find_system(site_id, box.tolist())
        return self._build_details(installation, change, site, system)

    def _describe_site(
        self, site_id: int, near: Sequence[float] | None, point: shapely.Point | None = None
    ) -> Details:
        site = self._find_site(site_id, near)
        if site is None:
            return self._build_details()
        # A merged site's rows of this year have the old ID if the merge came later.
        box = pad_bounds(site["geometry"], _SITE_MARGIN_M)
        change = self._find_change(site_id, box) or self._find_change(site["site_id"], box)
        is_linked = pc.field("site_id").isin([(change or site)["site_id"], site_id])
        member_ids = self._read_links(box, is_linked)["id"].combine_chunks()
        rows = self._read_installations(box)
        members = rows.filter(pc.is_in(rows["id"], member_ids))
        point = point or (change or site)["geometry"].representative_point()
        installation = find_nearest_row(members, point, math.inf)
        system = self._find_system(site_id, box.tolist())
        return self._build_details(installation, change, site, system)

    def _read_links(self, box: np.ndarray, condition: pc.Expression) -> pa.Table:
        """Return the `id` and `site_id` of the installations in `box` that meet `condition`."""
        if self._linked_detections:
            return self._linked_detections.read(box, ["id", "site_id", "bbox"]).filter(condition)
        if self._site_links is None:
            return pa.schema([("id", pa.string()), ("site_id", pa.int64())]).empty_table()
        # Without `detections`, the links are only in this table, which has no spatial index.
        root = self._site_links.root
        key = self._site_links.key
        with report_missing_data(root, key):
            filters = condition & (pc.field("year") == self._year)
            return pq.read_table(open_atlas_file(root, key), filters=filters, use_threads=False)

    def _find_change(self, site_id: int, box: np.ndarray) -> Row | None:
        if self._changes is None:
            return None
        rows = self._changes.read(box)
        index = pc.index(rows["site_id"], site_id).as_py()
        return convert_row(rows, index) if index >= 0 else None

    def _find_site(self, site_id: int, near: Sequence[float] | None) -> Row | None:
        """Return the site, or the one that it was merged into."""
        site = find_row(self._sites, "site_id", site_id, near)
        for _ in range(_MAX_MERGE_DEPTH):
            if site is None or site["merged_into"] is None:
                break
            site = find_row(self._sites, "site_id", site["merged_into"], near)
        return site

    def _find_system(self, site_id: int, near: Sequence[float]) -> Row | None:
        link = find_row(self._system_links, "site_id", site_id, near)
        if link is None or link["state"] is None:
            return None
        return find_row(self._systems, "system_id", link["system_id"], near)

    def _build_details(
        self,
        installations: Row | None = None,
        changes: Row | None = None,
        site: Row | None = None,
        system: Row | None = None,
    ) -> Details:
        rows = {"installations": installations, "changes": changes, "site": site, "system": system}
        details: Details = {name: row and _convert_to_json(row) for name, row in rows.items()}
        command = "register" if system else "change"
        details["note"] = describe_staleness(self._atlas, command) if site or system else None
        return details


def _convert_to_json(row: Row) -> dict[str, Any]:
    return {**row, "geometry": mapping(row["geometry"]), "bounds": row["geometry"].bounds}

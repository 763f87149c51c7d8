"""The layers and totals of one year that depend on the verdicts."""

from functools import cached_property
from typing import Any

import numpy as np

from solarscale.analysis.capacity.stored_settings import get_year_capacity
from solarscale.analysis.detections.reader import find_valued_detections, open_detections
from solarscale.atlas.layout import get_partition_name
from solarscale.atlas.manifest import Manifest
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.store import Atlas
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.geo.boxes import compute_total_bounds
from solarscale.outputs.viewer.feature_details import FeatureFinder
from solarscale.outputs.viewer.feature_tiles import FeatureTiler
from solarscale.outputs.viewer.places import build_place_list
from solarscale.outputs.viewer.region_layers import RegionLayers
from solarscale.outputs.viewer.row_lists import RowList
from solarscale.outputs.viewer.stored_rows import describe_staleness, find_stored_table


def compute_manifest_version(manifest: Manifest) -> str:
    """Return a digest that changes whenever a scan or a derived result is published."""
    runs = {command: record.run for command, record in manifest.derived.items()}
    return compute_fingerprint(list(manifest.scans.values()), runs, manifest.capacity.digest)


def compute_layer_version(atlas: Atlas) -> str:
    """Return a digest that changes whenever the features of a scanned year may have."""
    return compute_fingerprint(atlas.verdicts_digest, compute_manifest_version(atlas.manifest))


class FeatureLayers:
    """One version of a year's features.

    Attributes:
        version: The result of `compute_layer_version`.
        tilers: The tiler of `installations`, and of `changes` if the year has any, even outdated.
        finder: Looks up single features.
    """

    def __init__(self, atlas: Atlas, year: int) -> None:
        self._atlas = atlas
        self._year = year
        self._detections = open_detections(atlas, year, write_cache=False)
        self._valued_table = find_valued_detections(atlas, year)
        self.version = compute_layer_version(atlas)
        table = self._valued_table or self._detections
        self.tilers = {"installations": FeatureTiler(table, detections=self._detections)}
        self.finder = FeatureFinder(atlas, year, self._detections, table)
        self._coverage = atlas.get_scan_table("coverage", year)
        self._changes = find_stored_table(atlas, "change", get_partition_name("changes", year))
        self._place_list: RowList | None = None
        if self._changes:
            self.tilers["changes"] = FeatureTiler(self._changes, by_status=True)

    def get_place_list(self, region_layers: RegionLayers) -> RowList:
        """Return the places, named after the regions of `region_layers`."""
        if self._place_list is None:
            regions = region_layers.select_finest_named_set()
            self._place_list = build_place_list(self._coverage, self._detections, regions)
        return self._place_list

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The year's totals, change counts and bounds, as JSON values.

        `feature_bounds` exceeds `bounds`, those of the coverage, where sites are unobserved.
        """
        count, area_m2 = self._detections.compute_totals()
        if self._valued_table:
            kwp = self._valued_table.read(None, ["kwp"])["kwp"].to_numpy().sum()
        else:
            kwp = get_year_capacity(self._atlas, self._year).estimate_kwp(np.array(area_m2))
        scan_totals = self._atlas.get_year(self._year).totals.model_dump()
        return {
            "version": self.version,
            "totals": {**scan_totals, "installations": count, "area_m2": area_m2},
            "bounds": _read_bounds(self._coverage),
            "feature_bounds": _read_bounds(self._coverage, self._detections, self._changes),
            "kwp": float(kwp),
            "changes": self._get_change_counts(),
            "changes_note": describe_staleness(self._atlas, "change"),
        }

    def _get_change_counts(self) -> dict[str, Any] | None:
        if self._changes is None:
            return None
        yearly_counts = self._atlas.manifest.derived["change"].summary.years
        return next((row.model_dump() for row in yearly_counts if row.year == self._year), None)


def _read_bounds(*tables: TableFile | None) -> list[float] | None:
    boxes = np.vstack([table.read_group_bounds() for table in tables if table])
    boxes = boxes[np.isfinite(boxes).all(axis=1)]
    return compute_total_bounds(boxes).tolist() if len(boxes) else None

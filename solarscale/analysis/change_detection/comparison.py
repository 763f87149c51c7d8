"""The per-tile task of `change`: load, classify, and write the tile's part of each table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from solarscale.analysis.alignment.settings import ChangeSettings, Partitioning
from solarscale.analysis.capacity.model import CapacityModel
from solarscale.analysis.change_detection.classification import (
    ChangeHistory,
    ClassificationInputs,
    classify_changes,
    find_confirmed_rows,
)
from solarscale.analysis.change_detection.coregistration import Coregistration, SearchRadiusError
from solarscale.analysis.change_detection.installations import load_tile_installations
from solarscale.analysis.change_detection.lineages import trace_lineages
from solarscale.analysis.change_detection.lookups import (
    CoverageLookup,
    ProbabilityLookup,
    ScannedYear,
)
from solarscale.analysis.change_detection.reinference import Reinference
from solarscale.analysis.change_detection.site_history import (
    SITE_HISTORY_TABLE,
    build_site_history_table,
)
from solarscale.analysis.change_detection.site_ids import restore_site_ids
from solarscale.analysis.change_detection.tables import (
    build_changes_table,
    build_detections_table,
    build_site_links_table,
    build_site_observations_table,
    build_sites_table,
)
from solarscale.analysis.change_detection.tiles import HilbertTile
from solarscale.atlas.derived import DerivedRun
from solarscale.atlas.layout import get_partition_name
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import CHANGE_STATUSES, REINFERENCE_SCHEMA, SITE_OBSERVATIONS_TABLE
from solarscale.geo.boxes import compute_total_bounds, pad_lonlat_boxes
from solarscale.geo.zones import Zone

REINFERENCE_TABLE = "second_looks"
"""The stored name of a table that only the next run reads."""


@dataclass(frozen=True)
class ImageryRequest:
    """The result of a tile that must be compared again once the imagery of `year` is open."""

    year: int


@dataclass(frozen=True)
class SearchRadiusRequest:
    """The result of a tile with a large shift. All tiles must be compared with the new radius."""

    search_radius_m: float


@dataclass(frozen=True)
class TileSummary:
    """The result of a tile whose table parts have been written.

    Attributes:
        site_count: The number of `sites` rows.
        new_site_count: The number of sites with a tile-local ID.
        row_counts: By year, the number of confirmed rows of each status, and of `inferred`,
            `unconfirmed` and `unaligned` rows.
        shift_histograms: By year, the number of rows for each shift length, rounded to 0.1 m.
        unconfirmed_counts: Unconfirmed rows, by the year in which reinference was impossible.
    """

    site_count: int
    new_site_count: int
    row_counts: dict[int, Counter[str]]
    shift_histograms: dict[int, Counter[float]]
    unconfirmed_counts: Counter[int]


@dataclass(frozen=True)
class TileComparator:
    """The inputs that all tiles have in common. It is pickled for Ray tasks.

    Attributes:
        run: The run that receives the table parts.
        previous_run: The last published run, or None.
        years: The scans, in ascending order of year.
        zones: The atlas's zones by name.
        settings: The tolerances.
        capacity: The conversion to kWp.
        partitioning: The cell sizes of shift estimates, and the read margin.
        search_radius_m: The distance beyond which two installations cannot match. All tiles need
            the same value, because it determines which tile owns an installation.
    """

    run: DerivedRun
    previous_run: DerivedRun | None
    years: dict[int, ScannedYear]
    zones: dict[str, Zone]
    settings: ChangeSettings
    capacity: CapacityModel
    partitioning: Partitioning
    search_radius_m: float

    def compare_tile(
        self, tile: HilbertTile, reinference: Mapping[int, Reinference]
    ) -> TileSummary | ImageryRequest | SearchRadiusRequest:
        """Compare all years in `tile`, and write its part of each table.

        Args:
            tile: The tile.
            reinference: One entry for each year whose imagery is open.

        Returns:
            The tile's summary, or a request, in which case nothing is written.
        """
        inputs = self._load_inputs(tile, reinference)
        installations = inputs.installations
        site_ids = restore_site_ids(installations)
        try:
            history = classify_changes(inputs, site_ids)
        except SearchRadiusError as error:
            return SearchRadiusRequest(error.search_radius_m)
        if history is None:
            assert inputs.probability.missing_imagery_year is not None
            return ImageryRequest(inputs.probability.missing_imagery_year)

        new_site_count = site_ids.finalize_ids(self.settings.tolerance_m)
        previous_sites = self.get_previous_table("sites")
        lineages = trace_lineages(installations, site_ids, history, self.capacity, self.settings)
        tables = {
            SITE_HISTORY_TABLE: build_site_history_table(
                installations, site_ids, history, lineages
            ),
            "sites": build_sites_table(installations, site_ids, history, previous_sites),
            "site_links": build_site_links_table(installations, site_ids),
            SITE_OBSERVATIONS_TABLE: build_site_observations_table(installations, site_ids),
            REINFERENCE_TABLE: inputs.probability.build_reinference_table(),
        }
        for year, changes in history.changes.items():
            name = get_partition_name("changes", year)
            tables[name] = build_changes_table(installations, site_ids, changes, lineages)
        for year in self.years:
            name = get_partition_name("detections", year)
            tables[name] = build_detections_table(installations, site_ids, lineages, year)
        for name, table in tables.items():
            self.run.parts.write_part(name, tile.number, table)
        return _summarize_tile(history, len(tables["sites"]), new_site_count)

    def get_previous_table(self, name: str) -> TableFile | None:
        """Return a table of the previous run, or None if there is no such run."""
        return None if self.previous_run is None else self.previous_run.get_table(name)

    def _load_inputs(
        self, tile: HilbertTile, reinference: Mapping[int, Reinference]
    ) -> ClassificationInputs:
        search_radius_m = self.search_radius_m
        installations = load_tile_installations(
            tile,
            {year: scan.installations for year, scan in self.years.items()},
            self.get_previous_table(SITE_OBSERVATIONS_TABLE),
            search_radius_m,
            self.partitioning.read_margin_m,
        )
        total_bounds = compute_total_bounds(np.vstack([tile.bounds, installations.bounds]))
        bounds = pad_lonlat_boxes(total_bounds, 2 * search_radius_m)
        cache = self.get_previous_table(REINFERENCE_TABLE)
        cached_results = REINFERENCE_SCHEMA.empty_table()
        if cache is not None and cache.is_intact():
            cached_results = cache.read(bounds)
        coverage = CoverageLookup(self.years, bounds)
        return ClassificationInputs(
            years=list(self.years),
            installations=installations,
            coregistration=Coregistration(
                installations, coverage, self.settings, self.partitioning, search_radius_m
            ),
            coverage=coverage,
            probability=ProbabilityLookup(self.years, self.zones, reinference, cached_results),
            settings=self.settings,
        )


def _summarize_tile(history: ChangeHistory, site_count: int, new_site_count: int) -> TileSummary:
    row_counts = {}
    shift_histograms = {}
    unconfirmed_counts = Counter[int]()
    for year, changes in history.changes.items():
        unconfirmed_years = changes["unconfirmed_year"][changes["unconfirmed_year"] > 0].tolist()
        unconfirmed_counts.update(unconfirmed_years)
        is_confirmed = find_confirmed_rows(changes)
        statuses = changes["status"][is_confirmed]
        status_counts = np.bincount(statuses, minlength=len(CHANGE_STATUSES)).tolist()
        counts = Counter(dict(zip(CHANGE_STATUSES, status_counts, strict=True)))
        counts["inferred"] = int(changes["inferred"].sum())
        counts["unconfirmed"] = int((~is_confirmed).sum())
        counts["unaligned"] = int(changes["unaligned"].sum())
        row_counts[year] = counts
        distances_m = np.hypot(*changes["shift_m"].T)
        shift_histograms[year] = Counter(distances_m[np.isfinite(distances_m)].round(1).tolist())
    return TileSummary(site_count, new_site_count, row_counts, shift_histograms, unconfirmed_counts)

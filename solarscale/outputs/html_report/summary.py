"""The numbers and notes of the report, from the results in an atlas that are still valid."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

from solarscale.analysis.aggregation.region_sets import get_set_name
from solarscale.analysis.aggregation.schemas import LATEST_TOTALS_TABLE, STATS_SCHEMA, TOTALS_TABLE
from solarscale.analysis.capacity.stored_settings import get_year_capacity
from solarscale.analysis.cost.forecast import ClusterOptions, compute_actual_cost, select_machine
from solarscale.analysis.cost.prices import Prices
from solarscale.analysis.detections.reader import open_valued_detections
from solarscale.atlas.derived import get_change_counts, get_freshness, get_valid_derived
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import read_forecast, read_usage
from solarscale.geo.regions import ALL_REGIONS, OUTSIDE_REGION

type Row = dict[str, Any]

_NULL_ROW: Row = dict.fromkeys(STATS_SCHEMA.names)
_ADDITIVE_COLUMNS = ("observed_km2", "installations", "area_m2", "kwp")
_MAX_SLIVER_FRACTION = 1e-3
_MIN_COMPLETE_FRACTION = 0.98
"""A year that observed less than this fraction of all years' area is marked as partial."""
_SECTION_BY_COMMAND = {"stats": "Additions, growth and regions", "change": "Changes"}


@dataclass(frozen=True)
class ReportStatistics:
    """The totals of an atlas by year and by region. The lists are empty unless they are valid.

    Attributes:
        atlas: The atlas.
        stats_rows: The `stats` table.
        latest_rows: The `latest` table.
        total_rows: The `stats` rows of the whole atlas.
        latest_total_rows: The `latest` row of the whole atlas.
    """

    atlas: Atlas
    stats_rows: list[Row]
    latest_rows: list[Row]
    total_rows: list[Row]
    latest_total_rows: list[Row]

    @classmethod
    def from_atlas(cls, atlas: Atlas) -> Self:
        """Read the results of the last `stats`, as far as they are valid."""
        record = get_valid_derived(atlas, "stats")
        if record is None:
            return cls(atlas, [], [], [], [])

        def read_rows(table: str) -> list[Row]:
            return atlas.get_staged_table(record.run, table).read_records()

        is_current = get_freshness(atlas, "stats") == "current"
        stats_rows = read_rows("stats")
        latest_rows = read_rows("latest") if is_current else []
        if "region_set" not in stats_rows[0]:  # The first release stored one set, and no totals.
            return cls(atlas, stats_rows, latest_rows, _sum_years(stats_rows), latest_rows)
        latest_total_rows = read_rows(LATEST_TOTALS_TABLE) if is_current else []
        return cls(atlas, stats_rows, latest_rows, read_rows(TOTALS_TABLE), latest_total_rows)

    @cached_property
    def year_totals(self) -> list[Row]:
        """The totals of each published year, oldest first."""
        rows_by_year = {row["year"]: row for row in self.total_rows}
        years = self.atlas.get_published_years()
        return [rows_by_year.get(year) or _sum_detections(self.atlas, year) for year in years]

    @cached_property
    def year_rows(self) -> list[Row]:
        """`year_totals` with each year's `capacity`, `changes`, and `partial_fraction` of area."""
        all_years_km2 = max(
            _sum_column(self.latest_total_rows, "observed_km2"),
            *(row["observed_km2"] for row in self.year_totals),
        )
        rows = []
        for totals in self.year_totals:
            fraction = totals["observed_km2"] / all_years_km2 if all_years_km2 else 1
            details = {
                "capacity": get_year_capacity(self.atlas, totals["year"]),
                "changes": get_change_counts(self.atlas, totals["year"]),
                "partial_fraction": fraction if fraction < _MIN_COMPLETE_FRACTION else None,
            }
            rows.append(_NULL_ROW | totals | details)
        return rows

    def build_headline(self) -> Row:
        """Return the totals of each location's latest observation, or else of the newest year."""
        headline = dict(self.year_rows[-1])
        rows = [row for row in self.latest_total_rows if not self._is_sliver(row)]
        if len(rows) == 1:
            headline |= rows[0]
        elif rows:
            headline |= {column: _sum_column(rows, column) for column in _ADDITIVE_COLUMNS}
        first_years = filter(None, (row["first_year"] for row in rows))
        headline["first_year"] = min(first_years, default=headline["year"])
        return headline

    def build_addition_tables(self) -> list[Row]:
        """Return the `total` row and the `rows_by_set` of each compared year, newest first.

        The rows of a set are in descending order of added capacity, with the unknown ones last.
        """
        tables = []
        for total in reversed(self.year_rows):
            rows_by_set = {
                set_name: sorted(
                    (row for row in rows if row["year"] == total["year"]), key=_get_addition_rank
                )
                for set_name, rows in self._rows_by_set.items()
            }
            all_rows = chain([total], *rows_by_set.values())
            if any(row["added_kwp"] is not None for row in all_rows):
                tables.append({"total": total, "rows_by_set": rows_by_set})
        return tables

    def build_region_tables(self) -> dict[str, list[Row]]:
        """Return each set's regions as last observed, with their `history`, by descending area."""
        latest_by_key = {(get_set_name(row), row["region"]): row for row in self.latest_rows}
        tables = {}
        for set_name, rows in self._rows_by_set.items():
            history_by_region = defaultdict(list)
            for row in rows:
                history_by_region[row["region"]].append(row)
            region_rows: list[Row] = []
            for region, history in history_by_region.items():
                observed_rows = [row for row in history if row["observed_km2"]]
                last_row = observed_rows[-1] if observed_rows else history[-1]
                latest_row = latest_by_key.get((set_name, region), {})
                region_rows.append(last_row | latest_row | {"history": history})
            region_rows.sort(key=lambda row: (-(row["area_m2"] or 0), row["region"]))
            tables[set_name] = region_rows
        return tables

    @cached_property
    def _rows_by_set(self) -> dict[str, list[Row]]:
        """The `stats` rows of each region set, without an outside area that is only a sliver."""
        rows_by_set = defaultdict(list)
        for row in self.stats_rows:
            rows_by_set[get_set_name(row)].append(_NULL_ROW | row)
        rows_by_set.pop(ALL_REGIONS, None)
        for rows in rows_by_set.values():
            if all(self._is_sliver(row) for row in rows if row["region"] == OUTSIDE_REGION):
                rows[:] = [row for row in rows if row["region"] != OUTSIDE_REGION]
        return rows_by_set

    def _is_sliver(self, row: Row) -> bool:
        """Return whether `row` is only the gaps between regions whose borders do not coincide."""
        is_small = row["observed_km2"] < _MAX_SLIVER_FRACTION * self.year_totals[-1]["observed_km2"]
        return row["region"] == OUTSIDE_REGION and is_small and not row["area_m2"]


def iter_cost_rows(atlas: Atlas, prices: Prices) -> Iterator[Row]:
    """Price the recorded usage of the scans.

    Args:
        atlas: The atlas.
        prices: The prices of machines and storage.

    Yields:
        The `year`, `actual` cost, `forecast_usd` and price `citations` of each year with usage.
    """
    cluster = ClusterOptions()
    for year in atlas.get_published_years():
        attempts = read_usage(atlas.root, year)
        if not attempts:
            continue
        forecast = read_forecast(atlas.root, year) or {}
        actual_cost = compute_actual_cost(attempts, cluster, prices)
        machines = [select_machine(prices, cluster, needs_gpu=usage.gpus > 0) for usage in attempts]
        yield {
            "year": year,
            "actual": actual_cost,
            "forecast_usd": forecast.get("total_usd"),
            "citations": [price.citation for price in (*machines, prices.storage)],
        }


def iter_notes(atlas: Atlas) -> Iterator[str]:
    """Yield a sentence for each result that is missing, stale or needs a caveat."""
    manifest = atlas.manifest
    has_several_years = len(atlas.get_published_years()) > 1
    for command, section in _SECTION_BY_COMMAND.items():
        is_expected = command == "stats" or has_several_years
        if is_expected and get_freshness(atlas, command) != "current":
            is_partial = get_valid_derived(atlas, command) is not None
            state = "lack the newest year or verdicts" if is_partial else "are left out"
            yield f"{section} {state}: run 'solarscale {command}', then this report again."
    if inconsistent_years := manifest.find_inconsistent_years():
        yield (
            f"The model, settings or imagery of {', '.join(map(str, inconsistent_years))} differ "
            "from those of a later year, so change between them is left out."
        )
    for year in sorted(manifest.pending):
        yield f"A scan of {year} has not been published, and is not shown."
    if record := get_valid_derived(atlas, "change"):
        yield from record.summary.warnings


def _get_addition_rank(row: Row) -> tuple[bool, float, bool, str]:
    is_outside = row["region"] == OUTSIDE_REGION
    return row["added_kwp"] is None, -(row["added_kwp"] or 0), is_outside, row["region"]


def _sum_detections(atlas: Atlas, year: int) -> Row:
    """Return the totals of a year that `stats` has not aggregated."""
    rows = open_valued_detections(atlas, year).read(None, ["area_m2", "kwp"])
    return {
        "year": year,
        "observed_km2": atlas.get_year(year).totals.observed_m2 / 1e6,
        "installations": len(rows),
        **{column: float(rows[column].to_numpy().sum()) for column in rows.column_names},
    }


def _sum_years(stats_rows: list[Row]) -> list[Row]:
    """Sum the rows of one region set by year."""
    totals = []
    for year in sorted({row["year"] for row in stats_rows}):
        rows = [row for row in stats_rows if row["year"] == year]
        sums = {column: _sum_column(rows, column) for column in (*_ADDITIVE_COLUMNS, "common_km2")}
        totals.append({"year": year, **sums, "common_growth": _compute_common_growth(rows)})
    return totals


def _compute_common_growth(rows: list[Row]) -> float | None:
    """Return None if no area had panels before, or if `stats` found the years not comparable."""
    growths = [row["common_growth"] for row in rows if row["common_area_before_m2"]]
    if not growths or None in growths:
        return None
    return _sum_column(rows, "common_area_m2") / _sum_column(rows, "common_area_before_m2") - 1


def _sum_column(rows: list[Row], column: str) -> float:
    return sum(row[column] or 0 for row in rows)

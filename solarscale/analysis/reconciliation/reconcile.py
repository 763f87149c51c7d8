"""The `reconcile` command: compare an atlas's register with an official one."""

import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from solarscale.analysis.capacity.planning import open_capacity
from solarscale.analysis.reconciliation.comparison import Comparison, Status, compare_entries
from solarscale.analysis.reconciliation.entries import read_entries
from solarscale.analysis.reconciliation.observation import ObservationHistory
from solarscale.analysis.reconciliation.options import RegisterLayout
from solarscale.analysis.reconciliation.rows import ROWS_SCHEMA, RowBuilder, iter_system_rows
from solarscale.analysis.reconciliation.totals import (
    TOTALS_SCHEMA,
    RegionalComparison,
    compare_regions,
    select_region_set,
)
from solarscale.analysis.review.queue import MAX_QUEUE_SIZE, store_queue
from solarscale.analysis.sql.writers import QueryOutput, prepare_output
from solarscale.analysis.system_register.register import update_register
from solarscale.atlas.derived import get_derived_table
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.column_values import DateOrder, DecimalSeparator
from solarscale.core.config import validate_keywords
from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.core.locations import is_url, make_absolute, redact_url
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.core.system import release_freed_memory
from solarscale.geo.staged_frames import VectorInput

_MAX_POSITION_ERROR_M = 100
_MAX_ESTIMATED_ERROR_M = 9
"""A larger estimate is limited by the default search radius."""
_MAX_CAPACITY_RATIO = 100
_FIT_DECIMALS = 3

_logger = logging.getLogger(__name__)


@dataclass
class ReconcileResult:
    """The result of `reconcile`.

    Attributes:
        atlas: The atlas's redacted location.
        counts: The number of output rows with each status.
        regions: The totals of each region, and then those of `all`.
        position_error_m: The error of each official coordinate that the matching assumed.
        module_m2_per_kwp: The setting with which the matched rooftop systems add up to their
            official capacity, or None if there are too few.
        fitted_systems: The number of systems in that fit.
        queued: The number of detections queued for review, by year.
        out: The file of rows that was written, or None.
        regions_out: The file of totals that was written, or None.
        seconds: The elapsed time.
    """

    atlas: str
    counts: dict[str, int]
    regions: list[dict[str, Any]]
    position_error_m: float
    module_m2_per_kwp: float | None
    fitted_systems: int
    queued: dict[int, int]
    out: str | None
    regions_out: str | None
    seconds: float


def reconcile(
    atlas: str | Path,
    file: VectorInput,
    *,
    id_column: str,
    lon_column: str | None = None,
    lat_column: str | None = None,
    crs: str | None = None,
    region_column: str | None = None,
    region_set: str | None = None,
    kwp_column: str | None = None,
    kwp_unit: Literal["W", "kW", "MW"] = "kW",
    date_column: str | None = None,
    decimal: DecimalSeparator | None = None,
    date_order: DateOrder | None = None,
    encoding: str = "utf-8",
    position_error_m: float | None = None,
    out: str | Path | None = None,
    regions_out: str | Path | None = None,
    overwrite: bool = False,
    review: bool = False,
    ray: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ReconcileResult:
    """Update the atlas's register, and match the entries of an official register with it.

    Args:
        atlas: The atlas's directory or URL.
        file: The official register: a CSV file, or a vector file of points or polygons.
        id_column: The column that identifies an entry.
        lon_column: The column of longitudes, or of eastings in `crs`.
        lat_column: The column of latitudes, or of northings in `crs`.
        crs: The CRS of those columns, or of a vector file that lacks one.
        region_column: The column of region ids or names, for entries without coordinates.
        region_set: The region set of `stats` to total by.
        kwp_column: The column of peak power.
        kwp_unit: The unit of `kwp_column`.
        date_column: The column of commissioning dates or years.
        decimal: The decimal separator of numbers such as `1.234`, if no other value implies it.
        date_order: The order in dates such as `01/02/2024`, if no other value implies it.
        encoding: The encoding of a CSV file.
        position_error_m: The standard error of each coordinate. By default it is estimated.
        out: A .csv, .geojson, .gpkg, .parquet or .geoparquet file that receives one row per entry
            and one per unregistered system.
        regions_out: A .csv or .parquet file that receives the totals by region.
        overwrite: Whether to replace files that `reconcile` did not write, or that were modified.
        review: Whether to make the unregistered systems the review queue of the map.
        ray: Where to update the register: `off`, `local` or a cluster's address.
        progress: Receives progress events.

    Returns:
        The counts, the totals by region and the fitted module area.

    Raises:
        InputError: An argument or a value in `file` is invalid or ambiguous, an output must not be
            replaced, or the register cannot be updated.
    """
    start_time = time.perf_counter()
    layout_values = {
        "id_column": id_column,
        "lon_column": lon_column,
        "lat_column": lat_column,
        "crs": crs,
        "region_column": region_column,
        "kwp_column": kwp_column,
        "kwp_unit": kwp_unit,
        "date_column": date_column,
        "decimal": decimal,
        "date_order": date_order,
        "encoding": encoding,
    }
    layout = validate_keywords(RegisterLayout, layout_values, "reconcile")
    if position_error_m is not None and not 0 < position_error_m <= _MAX_POSITION_ERROR_M:
        raise InputError(
            Parameter("position_error_m", position_error_m),
            f" must be above 0 and at most {_MAX_POSITION_ERROR_M}.",
        )
    mode = ExecutionMode(ray)
    store = Atlas.open(atlas)
    outputs = _prepare_outputs(store, file, {"out": out, "regions_out": regions_out}, overwrite)
    history = ObservationHistory.from_atlas(store)
    entries = read_entries(file, layout, history.read_boxes())
    regions = select_region_set(store, region_set, entries)
    release_freed_memory()

    update_register(atlas, mode=mode, progress=progress)
    store = Atlas.open(atlas)
    register = get_derived_table(store, "register", "register")
    assert register is not None
    footprints = open_capacity(store).footprints
    comparison = compare_entries(
        entries,
        register,
        footprints.table if footprints else None,
        history,
        position_error_m,
        progress,
    )
    _check_capacity_unit(comparison, layout)
    if position_error_m is None:
        _warn_about_position_error(comparison.position_error_m)
    result = compare_regions(comparison, regions, history)
    totals = result.compute_totals()
    if "out" in outputs:
        outputs["out"].write_rows(ROWS_SCHEMA, RowBuilder(result).iter_rows(register))
    if "regions_out" in outputs:
        table = pa.Table.from_pylist(totals, TOTALS_SCHEMA)
        outputs["regions_out"].write_rows(TOTALS_SCHEMA, [table])

    counts = np.bincount(result.statuses, minlength=len(Status))
    counts[Status.UNREGISTERED] = result.is_unregistered.sum()
    module_m2_per_kwp, fitted_count = comparison.fit_module_area()
    output_names = {keyword: output.name for keyword, output in outputs.items()}
    return ReconcileResult(
        atlas=str(store.root),
        counts={status.name.lower(): int(counts[status]) for status in Status},
        regions=totals,
        position_error_m=comparison.position_error_m,
        module_m2_per_kwp=module_m2_per_kwp and round(module_m2_per_kwp, _FIT_DECIMALS),
        fitted_systems=fitted_count,
        queued=_queue_unregistered(store, register, result) if review else {},
        out=output_names.get("out"),
        regions_out=output_names.get("regions_out"),
        seconds=time.perf_counter() - start_time,
    )


def _prepare_outputs(
    atlas: Atlas, file: str | Path, locations: dict[str, str | Path | None], overwrite: bool
) -> dict[str, QueryOutput]:
    used_paths = {_resolve_location(str(file).partition("::")[0])}
    outputs = {}
    for keyword, location in locations.items():
        if not location:
            continue
        parameter = Parameter(keyword, location)
        if _resolve_location(location) in used_paths:
            raise InputError(
                parameter, " would replace the official register or an output. Use another file."
            )
        used_paths.add(_resolve_location(location))
        atlas.validate_output_location(location, keyword)
        outputs[keyword] = prepare_output(
            location, overwrite=overwrite, command="reconcile", keyword=keyword
        )
        if keyword == "regions_out" and outputs[keyword].suffix not in (".csv", ".parquet"):
            raise InputError(parameter, " must end with .csv or .parquet.")
    return outputs


def _resolve_location(location: str | Path) -> str:
    absolute_location = make_absolute(location)
    return (
        redact_url(absolute_location) if is_url(location) else os.path.realpath(absolute_location)
    )


def _check_capacity_unit(comparison: Comparison, layout: RegisterLayout) -> None:
    ratio = comparison.compute_capacity_ratio()
    if ratio is None or 1 / _MAX_CAPACITY_RATIO < ratio < _MAX_CAPACITY_RATIO:
        return
    units = ["W", "kW", "MW"]
    unit_index = units.index(layout.kwp_unit) + (-1 if ratio > 1 else 1)
    raise InputError(
        Parameter("kwp_column", layout.kwp_column),
        f" is typically {ratio:.3g} times the mapped capacity. Select the peak power, or set ",
        Parameter("kwp_unit", units[unit_index] if unit_index in range(len(units)) else None),
        ".",
    )


def _warn_about_position_error(estimate_m: float) -> None:
    if estimate_m > _MAX_ESTIMATED_ERROR_M:
        _logger.warning(
            Message(
                f"The entries lie far from the systems: the position error is {estimate_m:.0f} m "
                "or more. Check the file's CRS, or widen the search with ",
                Parameter("position_error_m"),
                ".",
            )
        )


def _queue_unregistered(
    atlas: Atlas, register: TableFile, result: RegionalComparison
) -> dict[int, int]:
    """Queue the largest unregistered systems, each in the last year that detected it."""
    systems = result.comparison.systems
    indices = np.flatnonzero(result.is_unregistered)
    mask = np.zeros(len(systems), bool)
    mask[indices[np.argsort(-systems.kwp[indices], stable=True)[:MAX_QUEUE_SIZE]]] = True
    parts = list(iter_system_rows(register, systems.ids, mask))
    if not parts:
        return {}
    kwp = systems.kwp[np.concatenate([part_indices for part_indices, _ in parts])]
    rows = pa.concat_tables(part_rows for _, part_rows in parts)
    outlines = decode_geometries(rows)
    years = rows["last_year"].to_numpy()
    return {
        year: store_queue(atlas, year, "unregistered", outlines[years == year], kwp[years == year])
        for year in np.unique(years).tolist()
    }

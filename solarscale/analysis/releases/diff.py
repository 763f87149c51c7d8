"""The `release diff` command: the revisions between two releases, and their causes."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from solarscale.analysis.releases.differences import compare_inputs
from solarscale.analysis.releases.systems import build_revisions_schema, iter_revised_systems
from solarscale.analysis.releases.totals import REVISED_TOTALS_SCHEMA, iter_revised_totals
from solarscale.analysis.sql.writers import QueryOutput, convert_to_records, prepare_output
from solarscale.atlas.releases import open_release
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, make_absolute

_DEFAULT_MAX_ROWS = 10_000
_TABLE_SUFFIXES = (".csv", ".parquet")

_logger = logging.getLogger(__name__)


@dataclass
class ReleaseDiffResult:
    """The result of `release_diff`.

    Attributes:
        atlas: The atlas's location.
        before: The name of the first release.
        after: The name of the second release.
        system_count: The number of new, revised and withdrawn systems.
        total_count: The number of revised totals.
        causes: The number of systems for each value of `cause`.
        systems: The first revised systems, without geometry.
        totals: The first revised totals, one for each region, year and column.
        out: The file with all revised systems, or None.
        totals_out: The file with all revised totals, or None.
    """

    atlas: str
    before: str
    after: str
    system_count: int = 0
    total_count: int = 0
    causes: dict[str, int] = field(default_factory=dict)
    systems: list[dict[str, Any]] = field(default_factory=list)
    totals: list[dict[str, Any]] = field(default_factory=list)
    out: str | None = None
    totals_out: str | None = None


def release_diff(
    atlas: Location,
    before: str,
    after: str,
    *,
    out: Location | None = None,
    totals_out: Location | None = None,
    overwrite: bool = False,
    show: int = _DEFAULT_MAX_ROWS,
) -> ReleaseDiffResult:
    """List each system and total that differs between two releases, with its cause.

    A `cause` is `imagery`, `model`, `verdict`, `settings` or `software`, or a comma-separated list
    of them if several inputs differ at that location.

    Args:
        atlas: The atlas's directory or URL.
        before: The name of the first release.
        after: The name of the second release.
        out: A .csv, .geojson, .gpkg or .parquet file that receives all revised systems.
        totals_out: A .csv or .parquet file that receives all revised totals.
        overwrite: Whether to replace a file that is not this command's unmodified output.
        show: The maximum number of systems, and of totals, to return.

    Returns:
        The counts, and the first `show` revisions.

    Raises:
        InputError: A release does not exist or has lost a file, or an output must not be written.
    """
    opened_atlas = Atlas.open(atlas)
    first = open_release(opened_atlas, before, "before")
    second = open_release(opened_atlas, after, "after")
    systems_output = _prepare_file(opened_atlas, out, "out", overwrite)
    totals_output = _prepare_file(opened_atlas, totals_out, "totals_out", overwrite)
    if totals_output and totals_output.suffix not in _TABLE_SUFFIXES:
        raise InputError(Parameter("totals_out", totals_out), " must end with .csv or .parquet.")
    if out and totals_out and make_absolute(out) == make_absolute(totals_out):
        raise InputError(Parameter("out"), " and ", Parameter("totals_out"), " must differ.")

    result = ReleaseDiffResult(str(opened_atlas.root), before, after)
    differences = compare_inputs(first, second)
    first_register = first.find_table("register")
    second_register = second.find_table("register")
    if first_register and second_register:
        parts = iter_revised_systems(first_register, second_register, differences)
        schema = build_revisions_schema(second_register)
        cause_counts, result.systems = _consume_rows(schema, parts, systems_output, show)
        result.causes = dict(cause_counts.most_common())
        result.system_count = cause_counts.total()
        result.out = systems_output.name if systems_output else None
    else:
        message = f"Release '{after if first_register else before}' has no register to compare."
        if out:
            raise InputError(f"{message} Omit ", Parameter("out"), ".")
        _logger.warning("warning: %s", message)

    parts = iter_revised_totals(first, second, differences)
    cause_counts, result.totals = _consume_rows(REVISED_TOTALS_SCHEMA, parts, totals_output, show)
    result.total_count = cause_counts.total()
    result.totals_out = totals_output.name if totals_output else None
    return result


def _prepare_file(
    atlas: Atlas, location: Location | None, keyword: str, overwrite: bool
) -> QueryOutput | None:
    if not location:
        return None
    atlas.validate_output_location(location, keyword)
    return prepare_output(location, overwrite=overwrite, command="release diff", keyword=keyword)


def _consume_rows(
    schema: pa.Schema, parts: Iterable[pa.Table], output: QueryOutput | None, max_rows: int
) -> tuple[Counter[str], list[dict[str, Any]]]:
    """Write all rows to `output`, and return their count by cause and the first `max_rows`."""
    cause_counts: Counter[str] = Counter()
    records: list[dict[str, Any]] = []
    attribute_names = [name for name in schema.names if name != "geometry"]

    def iter_counted_parts() -> Iterator[pa.Table]:
        for part in filter(len, parts):
            for item in part["cause"].value_counts().to_pylist():
                cause_counts[item["values"]] += item["counts"]
            first_rows = part[: max(max_rows - len(records), 0)]
            records.extend(convert_to_records(first_rows.select(attribute_names)))
            yield part

    if output:
        output.write_rows(schema, iter_counted_parts())
    else:
        for _ in iter_counted_parts():
            pass
    return cause_counts, records

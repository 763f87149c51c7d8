"""The `detections` view, which applies the verdicts itself where `change` is not up to date."""

import logging
from collections.abc import Callable, Mapping
from functools import reduce

import duckdb
import numpy as np
import pyarrow.compute as pc

from solarscale.analysis.detections.reader import find_valued_detections, open_detections
from solarscale.atlas.layout import get_public_key
from solarscale.atlas.schemas import PUBLIC_DETECTIONS_SCHEMA
from solarscale.atlas.store import Atlas

type FileReader = Callable[[Mapping[str, str]], duckdb.DuckDBPyRelation]
"""Returns the rows of stored keys, given by their public keys."""

_COLUMNS = [*PUBLIC_DETECTIONS_SCHEMA.names, "year"]
_NULL_SITE_COLUMNS = {
    "site_id": "NULL::BIGINT",
    "mounting": "NULL::VARCHAR",
    "building_id": "NULL::VARCHAR",
    "kwp_error": "NULL::DOUBLE",
    "specific_yield": "NULL::DOUBLE",
}
_logger = logging.getLogger(__name__)


def build_detections_relation(
    atlas: Atlas, years: list[int], connection: duckdb.DuckDBPyConnection, read_files: FileReader
) -> duckdb.DuckDBPyRelation:
    """Combine the detections of published years, without writing to the atlas.

    Args:
        atlas: The atlas.
        years: At least one year.
        connection: The connection that `read_files` uses.
        read_files: Reads Parquet files, and adds their `year`.

    Returns:
        The columns of PUBLIC_DETECTIONS_SCHEMA, and `year`.
    """
    relations = []
    for year in years:
        if table := find_valued_detections(atlas, year):
            relation = read_files({get_public_key("detections", year): table.key})
            relations.append(_select_columns(relation))
        else:
            relations.append(_correct_installations(atlas, year, connection, read_files))
    return reduce(duckdb.DuckDBPyRelation.union, relations)


def _correct_installations(
    atlas: Atlas, year: int, connection: duckdb.DuckDBPyConnection, read_files: FileReader
) -> duckdb.DuckDBPyRelation:
    if atlas.manifest.capacity.buildings or atlas.manifest.capacity.dsm:
        _logger.warning(
            "warning: kwp of %d ignores mounting and tilt until 'solarscale register' has run.",
            year,
        )
    detections = open_detections(atlas, year, write_cache=False)
    relation = read_files({get_public_key("installations", year): detections.key})
    expressions = {**_NULL_SITE_COLUMNS, "year": f"{year}::BIGINT"}
    scanned_expressions = {**expressions, "review_state": "'unreviewed'"}
    if detections.capacity:
        kwp_per_m2 = detections.capacity.estimate_kwp(np.ones(1)).item()
        scanned_expressions["kwp"] = f"area_m2 * {kwp_per_m2!r}::DOUBLE"
    relation = _select_columns(relation, **scanned_expressions)
    corrections = detections.corrections
    if not len(corrections):
        return relation
    corrected_ids = connection.from_arrow(corrections.select(["id"]))
    added_rows = corrections.filter(pc.field("review_state").isin(["accepted", "drawn"]))
    added_relation = connection.from_arrow(added_rows.replace_schema_metadata())
    retained_relation = relation.join(corrected_ids, "id", "anti")
    return retained_relation.union(_select_columns(added_relation, **expressions))


def _select_columns(
    relation: duckdb.DuckDBPyRelation, **expressions: str
) -> duckdb.DuckDBPyRelation:
    """Select `_COLUMNS` in order, replacing those that have a SQL expression."""
    return relation.select(
        ", ".join(f'{expressions.get(name, f'"{name}"')} AS "{name}"' for name in _COLUMNS)
    )

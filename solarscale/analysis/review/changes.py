"""The sample of a year's additions, and what a verdict on one means for both years.

Verdicts remove rows from `changes`, so a sample stores its whole population. A larger sample is
drawn from that copy: in the corrected table, the items reviewed so far would all be true.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.annotation.annotations import (
    CLEARED,
    UNANNOTATED,
    Annotation,
    AnnotationsByKind,
    YearReview,
    convert_to_dataframe,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.design import MIN_UNITS_PER_STRATUM
from solarscale.analysis.annotation.geometry import (
    compute_areas_m2,
    find_intersections,
    find_last_matches,
)
from solarscale.analysis.annotation.sampling import compute_sample_salt, draw_objects
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.reviews import CHANGE_SAMPLE_SCHEMA
from solarscale.atlas.schemas import build_geo_table, decode_geometries, get_row_bounds
from solarscale.geo.boxes import compute_box_centers
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.overlay import translate_and_scale

MAX_CHANGES = 20_000
"""The largest sample. Rows after it keep only their bounding box."""

_MIN_OBSERVED_FRACTION = 0.9
_SHIFT_COLUMNS = ["shift_east_m", "shift_north_m"]
_ITEM_COLUMNS = ["area_m2", "previous_year", *_SHIFT_COLUMNS, "geometry"]


@dataclass(frozen=True)
class ChangeSample:
    """A stored sample of additions.

    Attributes:
        key: Its file's key.
        seed: Its seed.
        population: Rows of `CHANGE_SAMPLE_SCHEMA`.
        items: The sampled rows, with Shapely geometries.
    """

    key: str
    seed: int
    population: pa.Table
    items: pd.DataFrame


def read_change_sample(review: YearReview, key: str) -> ChangeSample:
    """Read the sample of additions with this file key."""
    table, frame, _ = review.files.read_sample(key)
    items = convert_to_dataframe(table.filter(pc.equal(table["kind"], "change")))
    return ChangeSample(key, frame["seed"], table, items)


def find_change_sample(review: YearReview) -> ChangeSample | None:
    """Return the newest sample of the additions between the published scans, or None."""
    for key in reversed(review.files.list_samples("changes")):
        if review.files.read_sample(key)[1]["scans"] == _list_compared_runs(review):
            return read_change_sample(review, key)
    return None


def _list_compared_runs(review: YearReview) -> list[str]:
    scans = review.atlas.manifest.scans
    return [scans[year] for year in sorted(scans) if year <= review.year]


def read_additions(changes_file: TableFile, columns: Sequence[str]) -> pa.Table:
    """Read `columns` of the added and expanded rows of `changes`, with their `gained_m2`."""
    names = ["status", "area_before_m2", "area_after_m2", "bbox", *columns]
    is_addition = pc.field("status").isin(["added", "expanded"])
    parts = [rows.filter(is_addition) for rows in changes_file.iter_row_groups(None, names)]
    rows = pa.concat_tables(parts) if parts else changes_file.read(None, names)
    gained_m2 = pc.subtract(rows["area_after_m2"], rows["area_before_m2"].fill_null(0))
    return rows.append_column("gained_m2", gained_m2)


def draw_change_population(review: YearReview, changes_file: TableFile, seed: int) -> pa.Table:
    """Put a year's additions in order of review.

    Drawn additions are omitted, because the search units account for them.

    Args:
        review: The year's review.
        changes_file: The year's current `changes`.
        seed: Selects the order.

    Returns:
        Rows of `CHANGE_SAMPLE_SCHEMA`, none of them sampled yet.
    """
    rows = read_additions(
        changes_file, ["previous_year", "confidence", *_SHIFT_COLUMNS, "geometry"]
    )
    rows = rows.filter(~_find_drawn_rows(review, rows))
    if not len(rows):
        return CHANGE_SAMPLE_SCHEMA.empty_table()
    order, design_columns = draw_objects(
        get_row_bounds(rows),
        rows["gained_m2"].to_numpy(),
        rows["confidence"].fill_null(0).to_numpy(),
        len(rows),
        compute_sample_salt(seed, review.year, f"{review.record.model} changes"),
    )
    rows = rows.take(order)
    geometries = shapely.box(*get_row_bounds(rows).T)
    geometries[:MAX_CHANGES] = decode_geometries(rows[:MAX_CHANGES])
    columns = {
        "kind": ["reserve"] * len(rows),
        "area_m2": rows["gained_m2"],
        **{name: rows[name] for name in ("previous_year", *_SHIFT_COLUMNS)},
    }
    return build_geo_table(CHANGE_SAMPLE_SCHEMA, geometries, columns | design_columns)


def _find_drawn_rows(review: YearReview, rows: pa.Table) -> np.ndarray:
    """Return a mask of the rows that overlap an outline and no scanned installation."""
    outlines = get_geometries(review.read_current_annotations()["outline"])
    boxes = shapely.box(*get_row_bounds(rows).T)
    indices = np.unique(shapely.STRtree(outlines).query(boxes)[0])
    geometries = decode_geometries(rows.take(indices))
    installations = get_geometries(review.read_scan_rows("installations", geometries))
    is_drawn = np.zeros(len(rows), bool)
    is_drawn[indices] = True
    is_drawn[indices[find_intersections(geometries, installations)[0]]] = False
    return is_drawn


def store_change_sample(review: YearReview, population: pa.Table, size: int, seed: int) -> None:
    """Store `population` with its first `size` rows sampled, and at least two of each stratum."""
    strata = population["stratum"].to_pandas()
    is_required = strata.groupby(strata).cumcount() < MIN_UNITS_PER_STRATUM
    is_sampled = is_required | (np.arange(len(population)) < size)
    kinds = pa.array(np.where(is_sampled, "change", "reserve"), pa.string())
    rows = population.set_column(0, "kind", kinds)
    frame = {"seed": seed, "scans": _list_compared_runs(review)}
    review.files.add_sample(rows, frame, review.imagery.save_ids(), "changes")


def list_missed_additions(
    review: YearReview, false_negatives: np.ndarray, search_units: pd.DataFrame
) -> pd.DataFrame:
    """List the false negatives in `search_units` that an earlier year could show.

    Each needs a verdict on whether it is new, like a sampled addition.
    """
    indices = find_intersections(false_negatives, get_geometries(search_units))[0]
    geometries = false_negatives[np.unique(indices)]
    previous_years = np.zeros(len(geometries), int)
    for year in sorted(review.atlas.manifest.years):
        if year < review.year:
            fractions = YearReview.open(review.atlas, year).compute_observed_fractions(geometries)
            previous_years[fractions >= _MIN_OBSERVED_FRACTION] = year
    rows = pd.DataFrame(
        {
            "area_m2": compute_areas_m2(geometries),
            "previous_year": previous_years,
            **dict.fromkeys(_SHIFT_COLUMNS, np.nan),
            "geometry": pd.Series(geometries, dtype=object),
        }
    )
    return rows[previous_years > 0].reset_index(drop=True)


def list_change_items(sample: ChangeSample, missed_additions: pd.DataFrame) -> pd.DataFrame:
    """Return what a reviewer compares between two years: the sample, then the false negatives."""
    return pd.concat([sample.items[_ITEM_COLUMNS], missed_additions], ignore_index=True)


def add_change_annotations(
    review: YearReview, items: pd.DataFrame, values: Sequence[str], origin: str
) -> None:
    """Store verdicts on additions, with the annotations that bring them into the tables.

    `reject` rejects the detections of an item, and `accept` and `existing` accept those that have
    no verdict. `existing` also draws them in the previous year. Another verdict undoes this.

    Args:
        review: The review of the later year.
        items: Rows of `list_change_items`.
        values: The verdict on each.
        origin: As for `YearReview.add_annotations`.
    """
    annotations = review.read_current_annotations()
    geometries = get_geometries(items)
    old_values = match_annotations(items, "change", annotations)
    detections = review.read_scan_rows("installations", geometries)
    detections["annotation"] = match_annotations(detections, "detection", annotations)
    item_indices, row_indices, _ = find_intersections(geometries, get_geometries(detections))
    default_class = review.load_class_names()[0]

    annotations_by_year: dict[int, list[Annotation]] = defaultdict(list)
    for index, (value, old_value) in enumerate(zip(values, old_values, strict=True)):
        item = items.iloc[index]
        rows = detections.iloc[row_indices[item_indices == index]]
        year_annotations = annotations_by_year[review.year]
        year_annotations.append(Annotation("change", value, item["geometry"]))
        year_annotations += _derive_detection_annotations(rows, value, old_value)
        if value == "reject":
            year_annotations += _clear_outlines(item["geometry"], annotations)
        if (value == "existing") != (old_value == "existing"):
            outline = Annotation(
                "outline",
                "added" if value == "existing" else CLEARED,
                _shift_to_previous_year(item),
                rows["class"].iloc[0] if len(rows) else default_class,
            )
            annotations_by_year[int(item["previous_year"])].append(outline)
    # The later year is written last, so that repeating an interrupted call completes it.
    for year in sorted(annotations_by_year):
        year_review = review if year == review.year else YearReview.open(review.atlas, year)
        year_review.add_annotations(annotations_by_year[year], origin)


def _derive_detection_annotations(
    rows: pd.DataFrame, value: str, old_value: str
) -> list[Annotation]:
    if value == "reject":
        detection_value = "reject"
    elif value in ("accept", "existing"):
        detection_value = "accept"
        if old_value != "reject":
            rows = rows[rows["annotation"] == UNANNOTATED]
    elif old_value == "reject":
        detection_value = CLEARED
    else:
        return []
    pairs = zip(rows["geometry"], rows["class"], strict=True)
    return [Annotation("detection", detection_value, *pair) for pair in pairs]


def _clear_outlines(geometry: shapely.Geometry, annotations: AnnotationsByKind) -> list[Annotation]:
    outlines = get_geometries(annotations["outline"])
    is_match = find_last_matches(outlines, np.array([geometry])) == 0
    is_part = shapely.covers(geometry, outlines)
    return [Annotation("outline", CLEARED, outline) for outline in outlines[is_match | is_part]]


def _shift_to_previous_year(item: pd.Series) -> shapely.Geometry:
    geometries = np.array([item["geometry"]])
    latitudes = compute_box_centers(shapely.bounds(geometries))[:, 1]
    shift_m = np.nan_to_num(item[_SHIFT_COLUMNS].to_numpy(float))
    return translate_and_scale(geometries, -shift_m / compute_meters_per_degree(latitudes))[0]

"""Exporting the items to review as a GeoPackage to edit in QGIS, and importing the edits.

Only values that differ from the export are imported, so an old file reverts no newer annotation.
"""

import secrets
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyogrio
import shapely
from geopandas import GeoDataFrame

from solarscale.analysis.annotation.annotations import (
    CLEARED,
    UNANNOTATED,
    VALUES_BY_KIND,
    Annotation,
    AnnotationsByKind,
    ReviewSample,
    YearReview,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.geometry import compute_geometry_keys
from solarscale.analysis.review.additions import read_change_items
from solarscale.analysis.review.queue import find_current_queue, read_queue
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix
from solarscale.geo.vectors import find_column, read_polygons

_ITEM_KIND_BY_LAYER = {
    "detections": "detection",
    "queue": "detection",
    "ground": "ground",
    "changes": "change",
}
_ATTRIBUTES_BY_LAYER = {
    "detections": ["area_m2", "confidence"],
    "queue": ["kwp", "area_m2", "confidence"],
    "ground": ["area_m2"],
    "changes": ["area_m2", "previous_year"],
}
_OUTLINE_LAYER = "added"
_CONTEXT_LAYER = "mapped"
_METADATA_TABLE = "about"
_EXPORTED_OUTLINES_TABLE = "exported_outlines"
_TEXT_COLUMNS = ("verdict", "exported", "key", "class")
# A smaller change in area may be rounding by the program that saved the file.
_MIN_RESHAPED_FRACTION = 0.01
_SYNONYMS_BY_KIND = {
    "detection": {
        **dict.fromkeys(("a", "y", "yes", "true", "1", "accepted"), "accept"),
        **dict.fromkeys(("r", "n", "no", "false", "0", "rejected"), "reject"),
        **dict.fromkeys(("u", "?"), "unsure"),
    },
    "ground": dict.fromkeys(("c", "y", "yes", "true", "1", "done"), "checked"),
    "change": {
        **dict.fromkeys(("a", "new", "accepted"), "accept"),
        **dict.fromkeys(("e", "existed"), "existing"),
        **dict.fromkeys(("r", "rejected"), "reject"),
        **dict.fromkeys(("u", "?"), "unsure"),
    },
}


class Edits(NamedTuple):
    """What changed in a GeoPackage.

    Attributes:
        annotations: The new annotations of detections, squares and outlines.
        changes: The additions with a new `verdict`, as rows of `list_change_items`.
        origin: The origin to store them with.
        imagery_digest: That of the imagery that was reviewed.
    """

    annotations: list[Annotation]
    changes: pd.DataFrame
    origin: str
    imagery_digest: str


def write_geopackage(review: YearReview, path: Path) -> dict[str, int]:
    """Write the newest samples, the queue and the current annotations.

    Args:
        review: The year's review.
        path: The file to create, or to replace atomically.

    Returns:
        The number of rows in each layer.

    Raises:
        InputError: The year has neither a sample nor a queue.
    """
    queue = find_current_queue(review)
    source_key = review.find_current_sample()
    items_by_layer = {}
    context = None
    if queue and not source_key:
        source_key = queue.key
    else:
        sample = review.load_sample()
        items_by_layer = _list_sample_items(sample)
        context = sample.select_rows("context")
    if queue:
        items_by_layer["queue"] = queue.rows
    if (change_items := read_change_items(review)) is not None:
        items_by_layer["changes"] = change_items

    annotations = review.read_current_annotations()
    layers = {
        layer: _build_item_layer(items, layer, annotations)
        for layer, items in items_by_layer.items()
    }
    layers[_OUTLINE_LAYER] = annotations["outline"][["class", "geometry"]]
    if context is not None:
        layers[_CONTEXT_LAYER] = context[["id", "area_m2", "confidence", "geometry"]]
    metadata = {
        "year": review.year,
        "sample": str(source_key).rpartition("/")[2],
        "export": f"geopackage {secrets.token_hex(4)}",
    }
    outline_keys = compute_geometry_keys(get_geometries(layers[_OUTLINE_LAYER]))
    exported_outlines = pd.DataFrame({"key": pd.Series(outline_keys, dtype="str")})

    # pyogrio would cut the user's path at a "!", as if it named an archive.
    with tempfile.TemporaryDirectory() as temporary_directory:
        temporary_path = Path(temporary_directory, "review.gpkg")
        for layer, rows in layers.items():
            _write_layer(rows, temporary_path, layer)
        pyogrio.write_dataframe(pd.DataFrame([metadata]), temporary_path, layer=_METADATA_TABLE)
        pyogrio.write_dataframe(exported_outlines, temporary_path, layer=_EXPORTED_OUTLINES_TABLE)
        StoragePrefix.from_location(path.parent).write(path.name, temporary_path)
    return {layer: len(rows) for layer, rows in layers.items()}


def _list_sample_items(sample: ReviewSample) -> dict[str, pd.DataFrame]:
    return {
        "detections": sample.select_reviewable_rows("detection"),
        "ground": sample.select_reviewable_rows("ground"),
    }


def _build_item_layer(
    items: pd.DataFrame, layer: str, annotations: AnnotationsByKind
) -> pd.DataFrame:
    values = match_annotations(items, _ITEM_KIND_BY_LAYER[layer], annotations)
    rows = items.assign(
        item=np.arange(len(items)) + 1,
        verdict=values,
        exported=values,
        key=compute_geometry_keys(get_geometries(items)),
    )
    return rows[["item", "verdict", *_ATTRIBUTES_BY_LAYER[layer], "exported", "key", "geometry"]]


def _write_layer(rows: pd.DataFrame, path: Path, layer: str) -> None:
    dtypes = {column: "str" for column in _TEXT_COLUMNS if column in rows}
    attributes = rows.drop(columns="geometry").astype(dtypes)
    frame = GeoDataFrame(attributes, geometry=get_geometries(rows), crs="EPSG:4326")
    # Older releases of GDAL and QGIS warn that they support the default version only partially.
    frame.to_file(
        path, layer=layer, geometry_type="MultiPolygon", promote_to_multi=True, VERSION="1.2"
    )


def read_exported_year(path: Path) -> int:
    """Read the year that a GeoPackage was exported from.

    Args:
        path: A file written by `write_geopackage`.

    Returns:
        The year.

    Raises:
        InputError: The file is missing, or its metadata table was removed or edited.
    """
    years = _read_table(path, _METADATA_TABLE, ["year"])["year"]
    if len(years) != 1:
        raise InputError(
            f"{path}: the table '{_METADATA_TABLE}' has {len(years)} rows. Restore its single row."
        )
    return int(years.iloc[0])


def read_edits(review: YearReview, path: Path) -> Edits:
    """Read what changed in a GeoPackage since its export, or since its last import.

    Args:
        review: The review of the file's year.
        path: A file written by `write_geopackage`.

    Returns:
        The edits.

    Raises:
        InputError: The file belongs to another atlas, lacks a table, or has an invalid value or an
            outline outside the imagery.
    """
    sample_name, origin = _read_table(path, _METADATA_TABLE, ["sample", "export"]).iloc[0]
    items_by_layer, imagery_digest = _read_exported_items(review, path, sample_name)
    history = review.read_annotation_history()
    history["key"] = compute_geometry_keys(get_geometries(history))
    is_imported = history["origin"] == origin
    is_imported |= (history["origin"] == f"{origin} changes") & (history["kind"] == "change")
    reader = _EditReader(
        path,
        items_by_layer,
        review.load_class_names(),
        stored_geometries=dict(zip(history["key"], history["geometry"], strict=True)),
        imported_values={
            (row.kind, row.key): row.verdict for row in history[is_imported].itertuples()
        },
    )
    annotations = reader.read_annotations()
    outlines = [annotation.geometry for annotation in annotations if annotation.value == "added"]
    if imagery_digest == review.imagery.digest:
        review.validate_outlines(np.array(outlines, object), f"{path}: an outline")
    return Edits(annotations, reader.read_changes(review), origin, imagery_digest)


def _read_exported_items(
    review: YearReview, path: Path, file_name: str
) -> tuple[dict[str, pd.DataFrame], str]:
    """Return the stored items that each layer of a file may hold, and their imagery digest."""
    suffix = f"/{file_name}"
    sample_keys = [key for key in review.files.list_samples() if key.endswith(suffix)]
    queues = [read_queue(review, key) for key in review.files.list_samples("queues")]
    digests = [queue.imagery_digest for queue in queues if queue.key.endswith(suffix)]
    items_by_layer = {}
    if sample_keys:
        sample = review.load_sample(sample_keys[0])
        items_by_layer = _list_sample_items(sample)
        digests = [sample.imagery_digest]
    if not digests:
        raise InputError(f"{path} was exported from another atlas. Import it into that atlas.")
    if queues and _has_layer(path, "queue"):
        items_by_layer["queue"] = pd.concat([queue.rows for queue in queues])
    return items_by_layer, digests[0]


class _ItemRow(NamedTuple):
    key: str
    number: object
    annotation: Annotation
    exported_value: str

    @property
    def is_edited(self) -> bool:
        return self.annotation.value != self.exported_value


@dataclass(frozen=True)
class _EditReader:
    """Compares an edited file with its export and with earlier imports of it.

    Attributes:
        path: The GeoPackage.
        items_by_layer: The stored items of its layers of detections and squares.
        class_names: The valid classes of an outline.
        stored_geometries: Every annotated geometry of the year, by geometry key.
        imported_values: The latest value imported from this file, by kind and geometry key.
    """

    path: Path
    items_by_layer: dict[str, pd.DataFrame]
    class_names: tuple[str, ...]
    stored_geometries: dict[str, shapely.Geometry]
    imported_values: dict[tuple[str, str], str]

    def read_annotations(self) -> list[Annotation]:
        outline_rows = self._read_layer(_OUTLINE_LAYER)
        outlines = [self._parse_outline(row) for _, row in outline_rows.iterrows()]
        item_rows = []
        for layer in self.items_by_layer:
            layer_rows, layer_outlines = self._read_item_layer(layer)
            item_rows += layer_rows
            outlines += layer_outlines
        return [*self._select_edits(item_rows), *self._iter_outline_changes(outlines)]

    def read_changes(self, review: YearReview) -> pd.DataFrame:
        """Return the additions whose verdict was edited, with that `verdict`."""
        value_by_key = {}
        if _has_layer(self.path, "changes"):
            value_by_key = {
                key: value
                for _, key, value, exported_value in self._iter_rows("changes")
                if value and value != self.imported_values.get(("change", key), exported_value)
            }
        if not value_by_key:
            return pd.DataFrame({"verdict": []})
        items = read_change_items(review)
        keys = [] if items is None else compute_geometry_keys(get_geometries(items))
        if items is None or value_by_key.keys() - keys:
            raise InputError(
                f"{self.path}: 'changes' has verdicts on items that are no longer sampled. "
                "Clear those verdicts, or export the review again."
            )
        return items.assign(verdict=list(map(value_by_key.get, keys))).dropna(subset="verdict")

    def _read_layer(self, layer: str) -> GeoDataFrame:
        return read_polygons(f"{self.path}::{layer}")

    def _iter_rows(self, layer: str) -> Iterator[tuple[pd.Series, str, str, str]]:
        """Yield each row of an item layer with its key, its value and its exported value."""
        rows = self._read_layer(layer)
        key_column = find_column(rows, "key", self.path)
        value_column = find_column(rows, "verdict", self.path)
        exported_column = find_column(rows, "exported", self.path)
        for _, row in rows.iterrows():
            value = self._parse_value(row, value_column, layer)
            yield (
                row,
                _normalize_text(row[key_column]),
                value,
                _normalize_text(row[exported_column]),
            )

    def _read_item_layer(self, layer: str) -> tuple[list[_ItemRow], list[Annotation]]:
        """Return the items that have a value, and the outlines drawn or reshaped here."""
        kind = _ITEM_KIND_BY_LAYER[layer]
        items = self.items_by_layer[layer]
        item_keys = compute_geometry_keys(get_geometries(items))
        item_by_key = dict(zip(item_keys, items.to_dict("records"), strict=True))

        item_rows = []
        outlines = []
        for row, key, value, exported_value in self._iter_rows(layer):
            item = item_by_key.get(key)
            if item is None:
                outlines.append(self._parse_outline(row))
                continue
            class_name = item["class"] if kind == "detection" else None
            annotation = Annotation(kind, value, item["geometry"], class_name)
            is_reshaped = _is_reshaped(item["geometry"], row["geometry"])
            if kind == "detection" and is_reshaped and value in (UNANNOTATED, "accept"):
                outlines.append(Annotation("outline", "added", row["geometry"], class_name))
                annotation = annotation._replace(value="reject")
            if annotation.value:
                item_rows.append(_ItemRow(key, row.get("item"), annotation, exported_value))
        return item_rows, outlines

    def _select_edits(self, item_rows: list[_ItemRow]) -> Iterator[Annotation]:
        """Yield the new annotations. A detection may be in both the sample and the queue."""
        row_by_item: dict[tuple[str, str], _ItemRow] = {}
        for row in sorted(item_rows, key=lambda row: not row.is_edited):
            first_row = row_by_item.setdefault((row.annotation.kind, row.key), row)
            if row.is_edited and row.annotation.value != first_row.annotation.value:
                raise InputError(
                    f"{self.path}: items {first_row.number} and {row.number} are one detection, "
                    "and their verdicts in 'detections' and 'queue' differ. Clear one of them."
                )
        for item, row in row_by_item.items():
            if row.annotation.value != self.imported_values.get(item, row.exported_value):
                yield row.annotation

    def _parse_value(self, row: pd.Series, column: str, layer: str) -> str:
        kind = _ITEM_KIND_BY_LAYER[layer]
        text = _normalize_text(row[column])
        value = _SYNONYMS_BY_KIND[kind].get(text, text)
        if value not in (UNANNOTATED, *VALUES_BY_KIND[kind]):
            raise InputError(
                f"{self.path}: item {row.get('item')} of '{layer}' has the verdict '{value}'. "
                f"Use one of {', '.join(VALUES_BY_KIND[kind])}, or leave it empty."
            )
        return value

    def _parse_outline(self, row: pd.Series) -> Annotation:
        text = _normalize_text(row.get("class"))
        class_by_text = {name.casefold(): name for name in self.class_names}
        has_default_class = not text and len(class_by_text) == 1
        if text not in class_by_text and not has_default_class:
            raise InputError(
                f"{self.path}: an outline has the class '{text}'. "
                f"Use one of {', '.join(self.class_names)}."
            )
        class_name = class_by_text.get(text, self.class_names[0])
        return Annotation("outline", "added", row["geometry"], class_name)

    def _iter_outline_changes(self, outlines: list[Annotation]) -> Iterator[Annotation]:
        """Yield an annotation for each deleted outline, then for each new one."""
        exported_keys = _read_table(self.path, _EXPORTED_OUTLINES_TABLE, ["key"])["key"]
        previous_values = dict.fromkeys(exported_keys, "added")
        for (kind, key), value in self.imported_values.items():
            if kind == "outline":
                previous_values[key] = value
        geometries = np.array([outline.geometry for outline in outlines], object)
        outline_by_key = dict(zip(compute_geometry_keys(geometries), outlines, strict=True))

        for key, value in previous_values.items():
            if value == "added" and key not in outline_by_key and key in self.stored_geometries:
                yield Annotation("outline", CLEARED, self.stored_geometries[key])
        for key, outline in outline_by_key.items():
            if previous_values.get(key) != "added":
                yield outline


def _has_layer(path: Path, layer: str) -> bool:
    return layer in _read_table(path, "gpkg_contents", ["table_name"])["table_name"].tolist()


def _read_table(path: Path, table_name: str, columns: list[str]) -> pd.DataFrame:
    """Read a table without geometry through SQLite, which accepts any character in `path`."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            rows = connection.execute(f"SELECT {', '.join(columns)} FROM {table_name}").fetchall()
        return pd.DataFrame(rows, columns=columns)
    except sqlite3.Error:
        raise InputError(
            f"{path} is missing, or lacks the table '{table_name}' that 'solarscale review export' "
            "wrote. Edit the exported GeoPackage in place, and import that file."
        ) from None


def _is_reshaped(original: shapely.Geometry, edited: shapely.Geometry) -> bool:
    return edited.symmetric_difference(original).area > _MIN_RESHAPED_FRACTION * original.area


def _normalize_text(value: object) -> str:
    return "" if pd.isna(value) else str(value).strip().casefold()

"""A year's sample and annotations, and matching the two.

An annotation describes a geometry, and refers to no run or installation ID. Its stored `verdict`
depends on its `kind`:

- `detection`: `accept` if all of it is panel, `reject` if not, or `unsure`.
- `ground`, a search unit: `checked` once every panel in it has an outline.
- `outline`, a drawn polygon: `added`, meaning that it is a panel.
- `change`, an addition: `accept` if it is new, `existing` if the previous year's imagery shows it,
  `reject` if it is no panel, or `unsure`.

A later annotation of the same kind on a matching geometry replaces an earlier one. An annotation
applies only while the year has the same imagery at its geometry.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from solarscale.analysis.annotation.geometry import find_last_matches, read_intersecting_rows
from solarscale.analysis.annotation.imagery import ReviewedImagery
from solarscale.analysis.annotation.sampling import SamplingFrame
from solarscale.atlas.manifest import YearRecord
from solarscale.atlas.reviews import ANNOTATIONS_SCHEMA, ReviewFiles
from solarscale.atlas.schemas import SCAN_TABLES, build_geo_table, decode_geometries, get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.core.config import validate_config
from solarscale.core.errors import InputError
from solarscale.geo.overlay import compute_fraction_inside

CLEARED = "withdrawn"
"""The stored value that removes an earlier annotation."""

UNANNOTATED = ""
"""The value of a sample item that has no annotation."""

VALUES_BY_KIND = {
    "detection": ("accept", "reject", "unsure", CLEARED),
    "ground": ("checked", CLEARED),
    "outline": ("added", CLEARED),
    "change": ("accept", "existing", "reject", "unsure", CLEARED),
}

type AnnotationsByKind = dict[str, pd.DataFrame]
"""Rows of `ANNOTATIONS_SCHEMA` for each key of `VALUES_BY_KIND`."""


class Annotation(NamedTuple):
    """A reviewer's decision about a geometry.

    Attributes:
        kind: A key of `VALUES_BY_KIND`.
        value: One of `VALUES_BY_KIND[kind]`.
        geometry: A polygon in longitude and latitude.
        class_name: The class of a detection or an outline.
    """

    kind: str
    value: str
    geometry: shapely.Geometry
    class_name: str | None = None


@dataclass
class ReviewSample:
    """A stored sample: rows of `SAMPLE_SCHEMA` with Shapely geometries, and their origin."""

    rows: pd.DataFrame
    frame: SamplingFrame
    imagery_digest: str

    def select_rows(self, kind: str) -> pd.DataFrame:
        """Return a copy of the `detection`, `ground` or `context` rows, indexed from 0."""
        return self.rows[self.rows["kind"] == kind].reset_index(drop=True)

    def select_reviewable_rows(self, kind: str) -> pd.DataFrame:
        """Return the rows of `kind` that are shown to a reviewer: those that are not empty."""
        rows = self.select_rows(kind)
        return rows[~shapely.is_empty(get_geometries(rows))]


@dataclass
class YearReview:
    """Reads and writes the samples and annotations of one published year."""

    atlas: Atlas
    year: int
    record: YearRecord
    files: ReviewFiles
    _sample_cache: dict[str, ReviewSample] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def open(cls, atlas: Atlas, year: int | None = None) -> Self:
        """Open the review of a year.

        Args:
            atlas: The atlas.
            year: A published year. The default is the newest.

        Returns:
            The review, which may have no sample yet.

        Raises:
            InputError: `year` is not published.
        """
        year = year or atlas.get_published_years()[-1]
        return cls(atlas, year, atlas.get_year(year), ReviewFiles(atlas.root, year))

    @cached_property
    def imagery(self) -> ReviewedImagery:
        """The imagery of the published scan."""
        return ReviewedImagery.from_run(self.atlas, self.record.run, self.files)

    def find_current_sample(self) -> str | None:
        """Return the key of the newest sample of the year's current imagery, or None."""
        keys = reversed(self.files.list_samples())
        return next((key for key in keys if self._is_current(self.load_sample(key))), None)

    def _is_current(self, sample: ReviewSample) -> bool:
        frame = sample.frame
        if frame.run == self.record.run:
            return True
        if sample.imagery_digest != self.imagery.digest:
            return False
        if not self.imagery.is_unrecorded or frame.model != self.record.model:
            return True
        # Without recorded IDs, another result of the same model may be due to other imagery.
        return frame.installations == self.record.totals.installations

    def load_class_names(self) -> tuple[str, ...]:
        """Return the classes of the year's model, without the background."""
        return self.atlas.load_model(self.record.model).spec.classes[1:]

    def load_sample(self, key: str | None = None) -> ReviewSample:
        """Read a sample, or return it from the cache.

        Args:
            key: One of `files.list_samples()`. The default is `find_current_sample()`.

        Returns:
            The sample.

        Raises:
            InputError: The year's imagery has no sample, or its file is corrupt.
        """
        key = key or self.find_current_sample()
        if not key:
            raise InputError(
                f"{self.atlas.root} has no sample of the current imagery of {self.year}. "
                "Draw one with 'solarscale review sample'."
            )
        if key not in self._sample_cache:
            table, frame_values, imagery_digest = self.files.read_sample(key)
            frame = validate_config(SamplingFrame, frame_values, key)
            rows = convert_to_dataframe(table)
            self._sample_cache[key] = ReviewSample(rows, frame, imagery_digest)
        return self._sample_cache[key]

    def read_scan_rows(self, table: str, geometries: np.ndarray) -> pd.DataFrame:
        """Read the `installations` or `coverage` rows in the bounding boxes of `geometries`."""
        table_file = self.atlas.get_scan_table(table, self.year)
        boxes = shapely.bounds(geometries)
        return convert_to_dataframe(read_intersecting_rows(table_file, boxes, SCAN_TABLES[table]))

    def compute_observed_fractions(self, geometries: np.ndarray) -> np.ndarray:
        """Return the fraction of each polygon that lies within the year's coverage."""
        coverage = get_geometries(self.read_scan_rows("coverage", geometries))
        return compute_fraction_inside(geometries, coverage)

    def validate_outlines(self, outlines: np.ndarray, subject: str) -> None:
        """Raise InputError, which starts with `subject`, if an outline has no observed area."""
        for outline in outlines[self.compute_observed_fractions(outlines) == 0][:1]:
            point = outline.point_on_surface()
            raise InputError(
                f"{subject} at longitude {point.x:.6f}, latitude {point.y:.6f} is outside the "
                f"scanned imagery of {self.year}. Move or delete it."
            )

    def read_annotation_history(self) -> pd.DataFrame:
        """Read every annotation of the year, oldest first."""
        return convert_to_dataframe(self.files.read_annotations())

    def read_current_annotations(self) -> AnnotationsByKind:
        """Read the annotations of the current imagery that are neither replaced nor cleared."""
        return self.select_current_annotations(self.files.read_annotations())

    def select_current_annotations(
        self, history_table: pa.Table, near: np.ndarray | None = None
    ) -> AnnotationsByKind:
        """Select the annotations of the current imagery that are neither replaced nor cleared.

        Args:
            history_table: The result of `files.read_annotations`.
            near: Polygons. If given, the result is valid only for annotations that intersect
                them, and no distant geometry is decoded.

        Returns:
            The rows of each kind, oldest first.
        """
        if near is not None:
            boxes = shapely.box(*get_row_bounds(history_table).T)
            tree = shapely.STRtree(boxes)
            # The second query adds the annotations that may replace those of the first.
            indices = np.unique(tree.query(near)[1])
            history_table = history_table.take(np.unique(tree.query(boxes[indices])[1]))
        history = convert_to_dataframe(history_table)
        digests = history["imagery"].to_numpy()
        history = history[self.imagery.find_unchanged(get_geometries(history), digests)]
        annotations = {}
        for kind in VALUES_BY_KIND:
            rows = history[history["kind"] == kind]
            geometries = get_geometries(rows)
            is_latest = find_last_matches(geometries, geometries) == np.arange(len(rows))
            is_current = is_latest & (rows["verdict"] != CLEARED)
            annotations[kind] = rows[is_current].reset_index(drop=True)
        return annotations

    def add_annotations(
        self, annotations: Sequence[Annotation], origin: str, imagery_digest: str | None = None
    ) -> None:
        """Store annotations in a new file.

        Args:
            annotations: At least one annotation.
            origin: Identifies where they were made: the viewer, or one GeoPackage export.
            imagery_digest: That of the imagery that was reviewed. The default is the current one.
        """
        kinds, values, geometries, class_names = zip(*annotations, strict=True)
        columns = {
            "kind": kinds,
            "verdict": values,
            "class": class_names,
            "origin": [origin] * len(annotations),
            "time": [datetime.now(UTC)] * len(annotations),
        }
        table = build_geo_table(ANNOTATIONS_SCHEMA, np.array(geometries, object), columns)
        if imagery_digest is None:
            imagery_digest = self.imagery.save_ids()
        self.files.add_annotations(table, imagery_digest)


def get_geometries(rows: pd.DataFrame) -> np.ndarray:
    """Return the geometries of sample or annotation rows as an object array."""
    return np.array(rows["geometry"], object)


def match_annotations(items: pd.DataFrame, kind: str, annotations: AnnotationsByKind) -> np.ndarray:
    """Look up the annotation of each item.

    A detection or a change takes that of the latest matching geometry. A search unit is checked
    if it is empty or lies entirely within checked geometries.

    Args:
        items: Rows with a `geometry` column.
        kind: `detection`, `change` or `ground`.
        annotations: The current annotations.

    Returns:
        An object array with the value of each item, or `UNANNOTATED`.
    """
    geometries = get_geometries(items)
    annotated_geometries = get_geometries(annotations[kind])
    if kind != "ground":
        # An item without a match has the index -1.
        values = np.array([*annotations[kind]["verdict"], UNANNOTATED], object)
        return values[find_last_matches(geometries, annotated_geometries)]
    is_covered = compute_fraction_inside(geometries, annotated_geometries) == 1
    is_checked = shapely.is_empty(geometries) | is_covered
    return np.where(is_checked, "checked", UNANNOTATED).astype(object)


def convert_to_dataframe(table: pa.Table) -> pd.DataFrame:
    """Return the rows of a GeoParquet table with Shapely geometries, and without `bbox`."""
    rows = table.drop_columns(["geometry", "bbox"]).to_pandas()
    return rows.assign(geometry=pd.Series(decode_geometries(table), dtype=object))

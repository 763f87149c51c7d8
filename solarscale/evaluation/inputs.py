"""Reading labels and stored predictions as objects in longitude and latitude."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import shapely

from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.datasets.annotations.reading import has_vector_labels
from solarscale.datasets.chips import ChipSpec, Dataset
from solarscale.datasets.masks import build_file_chips
from solarscale.datasets.polygons import parse_class_names, read_labeled_area, read_labels
from solarscale.evaluation.objects import create_objects, subtract_region
from solarscale.geo.antimeridian import unwrap_geometries
from solarscale.geo.crs import georeference_geometry
from solarscale.geo.vectors import find_column, read_polygons
from solarscale.imagery.source import Source
from solarscale.postprocessing.tracing import trace_outlines

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_CONFIDENCE_COLUMNS = ("confidence", "score", "conf", "probability")
_MAX_CLASS_COUNT = 63
_MASK_CHIP_PX = 1024
_MAX_SEGMENT_PX = 256


@dataclass(frozen=True)
class GroundTruth:
    """The labels of a dataset, in longitude and latitude.

    Attributes:
        objects: `OBJECT_DTYPE` records of the panels.
        ignored_area: Polygons inside which nothing is scored.
        labeled_area: Polygons outside which nothing is scored, or None for no restriction.
    """

    objects: np.ndarray
    ignored_area: np.ndarray
    labeled_area: np.ndarray | None

    @property
    def polygons(self) -> np.ndarray:
        """The polygons of the panels and of the ignored area."""
        return np.concatenate([self.objects["geometry"], self.ignored_area])


def read_ground_truth(
    dataset: Dataset, spec: ChipSpec, sources: Sequence[Source] = ()
) -> GroundTruth:
    """Read polygon labels, or vectorize the masks or annotations of georeferenced images.

    Args:
        dataset: The labels and the labeled area.
        spec: The model's resolution, bands and classes.
        sources: The ranked images. Only masks and annotations require them.

    Returns:
        The labels, not yet joined or clipped.

    Raises:
        InputError: The labels are invalid.
    """
    if dataset.labels and not has_vector_labels(dataset):
        objects = _vectorize_masks(sources, dataset, spec)
    else:
        objects = create_objects(*read_labels(dataset, spec.classes))
    labeled_area = read_labeled_area(dataset)
    is_ignored = objects["label"] == IGNORE_LABEL
    return GroundTruth(
        objects=objects[~is_ignored & (objects["label"] > 0)],
        ignored_area=objects["geometry"][is_ignored],
        labeled_area=None if labeled_area is None else shapely.get_parts(labeled_area),
    )


def _vectorize_masks(sources: Sequence[Source], dataset: Dataset, spec: ChipSpec) -> np.ndarray:
    """Where images overlap, only the mask of the best-ranked one counts, as in the mosaic."""
    objects_by_source: dict[Source, list[np.ndarray]] = {source: [] for source in sources}
    for chip in build_file_chips(sources, dataset, spec, _MASK_CHIP_PX):
        labels = replace(chip, scale=1).load().labels
        for label, polygon in trace_outlines(labels, chip.window):
            outline = _transform_to_lonlat(polygon, chip.source)
            objects_by_source[chip.source].append(create_objects([outline], label))

    footprints = np.array(
        [_transform_to_lonlat(shapely.box(*source.window.bounds), source) for source in sources]
    )
    tree = shapely.STRtree(footprints)
    visible_objects = [create_objects([])]
    for rank, source_objects in enumerate(objects_by_source.values()):
        if source_objects:
            overlapping_ranks = tree.query(footprints[rank])
            hidden_area = footprints[overlapping_ranks[overlapping_ranks < rank]]
            visible_objects.append(subtract_region(np.concatenate(source_objects), hidden_area))
    return np.concatenate(visible_objects)


def restrict_to_images(truth: GroundTruth, sources: Sequence[Source]) -> GroundTruth:
    """Limit the labeled area to the footprints of `sources`, which masks and annotations cover."""
    area = shapely.union_all(
        [_transform_to_lonlat(shapely.box(*source.window.bounds), source) for source in sources]
    )
    if truth.labeled_area is not None:
        area &= shapely.union_all(truth.labeled_area)
    return replace(truth, labeled_area=shapely.get_parts(area))


def _transform_to_lonlat(polygon: shapely.Geometry, source: Source) -> shapely.Geometry:
    assert source.crs and source.transform
    outline = georeference_geometry(
        polygon, source.transform, source.crs, max_segment_px=_MAX_SEGMENT_PX
    )
    return unwrap_geometries(np.array([outline]))[0]


def read_atlas_predictions(
    atlas: Atlas, year: int, classes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Read a scanned year.

    Args:
        atlas: The atlas.
        year: A published year.
        classes: The class names of the year's model, by label.

    Returns:
        The installations as `OBJECT_DTYPE` records, and the coverage polygons.
    """

    def read_table(name: str, *columns: str) -> pa.Table:
        return atlas.get_scan_table(name, year).read(None, ["geometry", *columns])

    installations = read_table("installations", "class", "confidence")
    names, name_indices = np.unique(installations["class"].to_numpy(), return_inverse=True)
    labels = np.array([classes.index(name) for name in names], int)[name_indices]
    confidences = installations["confidence"].to_numpy()
    detections = create_objects(decode_geometries(installations), labels, confidences)
    return detections, decode_geometries(read_table("coverage"))


def read_vector_predictions(
    location: str, dataset: Dataset, confidence_column: str | None
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Read predictions from a vector file.

    Args:
        location: The vector file.
        dataset: The labels, with their `crs` and `class_column`.
        confidence_column: The column with the confidence. By default a column with a common
            name is used, and without one every confidence is 1.

    Returns:
        The detections as `OBJECT_DTYPE` records, and the classes that either file names.

    Raises:
        InputError: A column is missing, a confidence is invalid, or there are too many classes.
    """
    frame = read_polygons(location, dataset.crs)
    classes: tuple[str, ...] = ("background", "panel")
    labels = np.ones(len(frame), int)
    if dataset.class_column and dataset.labels:
        truth_frame = read_polygons(dataset.labels, dataset.crs)
        column = dataset.class_column
        if column not in frame and "class" in frame:
            column = "class"
        names = _read_class_names(frame, column, location)
        true_names = _read_class_names(truth_frame, dataset.class_column, dataset.labels)
        classes = _list_classes({*names, *true_names}, dataset.class_column)
        labels_by_name = {name: label for label, name in enumerate(classes)}
        labels = np.array([labels_by_name.get(name, 0) for name in names], int)
    confidences = _read_confidences(frame, confidence_column, location)
    detections = create_objects(frame.geometry.to_numpy(), labels, confidences)
    return detections[labels > 0], classes


def _read_class_names(frame: GeoDataFrame, column: str, location: str) -> list[str]:
    """An empty file may have no columns at all."""
    return parse_class_names(frame, column, location) if len(frame) else []


def _list_classes(names: set[str], class_column: str) -> tuple[str, ...]:
    foreground_names = sorted(names - {"ignore", "background", "0"})
    if len(foreground_names) > _MAX_CLASS_COUNT:
        raise InputError(
            Parameter("class_column", class_column),
            f" has {len(foreground_names)} distinct values, but at most {_MAX_CLASS_COUNT} "
            "classes can be scored. Use the column with the class.",
        )
    return ("background", *(foreground_names or ["panel"]))


def _read_confidences(frame: GeoDataFrame, column: str | None, location: str) -> np.ndarray:
    import pandas

    column_names = {name.strip().casefold() for name in frame.columns}
    column = column or next((name for name in _CONFIDENCE_COLUMNS if name in column_names), None)
    if column is None or frame.empty:
        return np.ones(len(frame))
    values = frame[find_column(frame, column, location)]
    confidences = pandas.to_numeric(values, errors="coerce").to_numpy(float, na_value=math.nan)
    invalid_rows = np.flatnonzero(~np.isfinite(confidences) | (confidences < 0))
    if len(invalid_rows):
        raise InputError(
            f"{redact_url(location)}: '{values.iloc[invalid_rows[0]]}' in the column {values.name} "
            "is not a confidence. Use non-negative numbers, or remove the column."
        )
    return confidences

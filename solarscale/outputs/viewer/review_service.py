"""The server side of the viewer's review mode."""

import threading
from collections.abc import Iterator
from functools import cached_property
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from shapely.geometry import mapping

from solarscale.analysis.annotation.annotations import (
    CLEARED,
    UNANNOTATED,
    VALUES_BY_KIND,
    Annotation,
    YearReview,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.geometry import (
    DEGREES_PER_METER,
    compute_geometry_keys,
    find_last_matches,
)
from solarscale.analysis.annotation.sampling import CONTEXT_RADIUS_M
from solarscale.analysis.review.additions import read_change_items
from solarscale.analysis.review.changes import add_change_annotations
from solarscale.analysis.review.conflicts import StaleAnnotationError, list_overwritten
from solarscale.analysis.review.estimates import estimate_year
from solarscale.analysis.review.queue import find_current_queue
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.review_leases import ReviewLeases
from solarscale.atlas.store import Atlas
from solarscale.core.config import validate_config
from solarscale.core.errors import InputError
from solarscale.geo.boxes import pad_lonlat_boxes
from solarscale.geo.overlay import keep_polygonal
from solarscale.outputs.viewer.review_requests import (
    AnnotationRequest,
    LeaseRequest,
    ReleaseRequest,
)

_SAMPLE_KINDS = ("detection", "ground")
_ANNOTATION_ORIGIN = "map"
_INVALID_POLYGON_MESSAGE = "Draw a polygon that has an area and lies within the scanned imagery."
_STALE_LIST_MESSAGE = "The item is no longer in the sample."
_LEASE_BATCH_SIZE = 32
_WRITE_LOCK_TIMEOUT_S = 2


class _ItemList(NamedTuple):
    """Items, the kind of their annotations, and their values as last read."""

    rows: pd.DataFrame
    kind: str
    values: np.ndarray


class ReviewService:
    """Thread-safe access to one year's review, in JSON values.

    Only `read_state` computes an estimate, and no other method waits for it.
    """

    def __init__(self, review: YearReview) -> None:
        self._review = review
        self._leases = ReviewLeases(review.atlas.root, review.year)
        self._state_lock = threading.Lock()
        self._write_lock = threading.Lock()
        self._lease_lock = threading.Lock()
        self._lists: dict[str, _ItemList] | None = None
        self._version = ""

    @cached_property
    def _class_names(self) -> tuple[str, ...]:
        return self._review.load_class_names()

    def read_state(self) -> dict[str, Any]:
        """Read the state of the review.

        Returns:
            The drawn `outlines`, the `classes`, the `metrics` and their `notes`, and the
            `annotations` of the items of each list: `detection`, `ground`, `change` and `queue`.
            `sample` is the key of the newest sample or None, `queue` the name of the queue or
            None, `imagery` the digest of the imagery, and `version` changes when a list is
            replaced.
        """
        with self._state_lock:
            review = self._reopen_review()
            annotations = review.read_current_annotations()
            sample_key = review.find_current_sample()
            queue = find_current_queue(review)
            estimate = estimate_year(review) if sample_key else None
            items_by_list = {}
            if sample_key:
                sample = review.load_sample()
                items_by_list = {
                    kind: sample.select_reviewable_rows(kind) for kind in _SAMPLE_KINDS
                }
            if (change_items := read_change_items(review)) is not None:
                items_by_list["change"] = change_items
            if queue:
                items_by_list["queue"] = queue.rows
            lists = {}
            for name, items in items_by_list.items():
                kind = "detection" if name == "queue" else name
                lists[name] = _ItemList(items, kind, match_annotations(items, kind, annotations))
            self._lists = lists
            version = f"{sample_key} {queue.key if queue else None}"
            self._version = version

        outlines = annotations["outline"]
        outline_texts = shapely.to_geojson(get_geometries(outlines))
        return {
            "outlines": [
                {"geojson": geojson, "class": class_name}
                for geojson, class_name in zip(
                    outline_texts, outlines["class"].fillna(""), strict=True
                )
            ],
            "imagery": review.imagery.digest,
            "classes": self._class_names,
            "sample": sample_key,
            "queue": queue.name if queue else None,
            "version": version,
            "metrics": list(estimate.format_metrics().items()) if estimate else [],
            "notes": estimate.notes if estimate else [],
            "annotations": {name: items.values.tolist() for name, items in lists.items()},
        }

    def _reopen_review(self) -> YearReview:
        """Take a new snapshot of the verdicts and derived tables, but not of later scans."""
        old_atlas = self._review.atlas
        atlas = Atlas.open(old_atlas.root.location)
        if atlas.manifest.scans != old_atlas.manifest.scans:
            atlas = Atlas(old_atlas.root, old_atlas.manifest)
        self._review.atlas = atlas
        return self._review

    def _get_lists(self) -> dict[str, _ItemList]:
        """Return the lists as of the last `read_state`, so that a slow estimate delays no item."""
        if self._lists is None:
            self.read_state()
        return self._lists or {}

    def _get_items(self, list_name: str) -> pd.DataFrame:
        if list_name not in self._get_lists():
            self.read_state()
        if list_name not in self._get_lists():
            raise InputError(_STALE_LIST_MESSAGE)
        return self._get_lists()[list_name].rows

    def lease_item(self, request_body: object) -> dict[str, Any]:
        """Choose an item that no other reviewer is working on, and lease it.

        Args:
            request_body: The parsed JSON of a `LeaseRequest`.

        Returns:
            The `item` of `read_item`, with its `list_name`, `index`, current `annotation` and
            the lists' `version`. Without such an item, `item` is None.

        Raises:
            InputError: A field is invalid.
        """
        request = validate_config(LeaseRequest, request_body, "lease")
        lists = self._get_lists()
        with self._lease_lock:
            choice = self._choose_item(request, lists)
        if choice is None:
            return {"item": None}
        list_name, index = choice
        return {
            "item": self.read_item(list_name, index),
            "list_name": list_name,
            "index": index,
            "annotation": lists[list_name].values[index],
            "version": self._version,
        }

    def _choose_item(
        self, request: LeaseRequest, lists: dict[str, _ItemList]
    ) -> tuple[str, int] | None:
        # Leases are read first: a reviewer stores a verdict before releasing its lease.
        leased_keys = self._leases.list_leased_items(request.reviewer_id)
        history = self._review.files.read_annotations()
        for list_name, indices in _iter_candidates(request, lists):
            items = lists[list_name]
            rows = items.rows.iloc[indices]
            annotations = self._review.select_current_annotations(history, get_geometries(rows))
            items.values[indices] = match_annotations(rows, items.kind, annotations)
            item_keys = compute_geometry_keys(get_geometries(rows))
            for index, item_key in zip(indices, item_keys, strict=True):
                is_annotated = items.values[index] != UNANNOTATED
                if is_annotated and request.index is None:
                    continue
                is_shareable = is_annotated or request.take_over
                if item_key in leased_keys and not is_shareable:
                    continue
                if self._leases.lease_item(request.reviewer_id, item_key) or is_shareable:
                    return list_name, index
        if request.index is None:
            self._leases.release_lease(request.reviewer_id)
        return None

    def release_lease(self, request_body: object) -> None:
        """Release the item of the reviewer in the parsed JSON of a `ReleaseRequest`."""
        request = validate_config(ReleaseRequest, request_body, "release")
        self._leases.release_lease(request.reviewer_id)

    def read_item(self, list_name: str, index: int) -> dict[str, Any]:
        """Read one item to review.

        Args:
            list_name: `detection`, `ground`, `change` or `queue`.
            index: The item's position in that list.

        Returns:
            The item's columns, with its `geometry` and the `context` detections as GeoJSON.

        Raises:
            InputError: There is no such list, or `index` is out of range.
        """
        items = self._get_items(list_name)
        if index >= len(items):
            raise InputError(_STALE_LIST_MESSAGE)
        item = items.iloc[index].dropna()
        geometry = item["geometry"]
        if list_name in _SAMPLE_KINDS:
            rows = self._review.load_sample().select_rows("context")
        else:
            box = pad_lonlat_boxes(np.array(geometry.bounds), CONTEXT_RADIUS_M)
            rows = self._review.read_scan_rows("installations", np.array([shapely.box(*box)]))
        context = get_geometries(rows)
        is_near = shapely.dwithin(context, geometry, CONTEXT_RADIUS_M * DEGREES_PER_METER)
        neighbors = [neighbor for neighbor in context[is_near] if not neighbor.equals(geometry)]
        return {
            **item.to_dict(),
            "geometry": mapping(geometry),
            "context": [mapping(neighbor) for neighbor in neighbors],
        }

    def find_annotation(self, geometry: dict[str, Any]) -> str:
        """Return the annotation of the detection with this GeoJSON geometry, or an empty string."""
        geometries = np.array([shapely.geometry.shape(geometry)])
        history = self._review.files.read_annotations()
        annotations = self._review.select_current_annotations(history, geometries)
        items = pd.DataFrame({"geometry": geometries})
        return match_annotations(items, "detection", annotations)[0]

    def add_annotation(self, request_body: object) -> list[str]:
        """Validate one annotation, and store it unless it is stale or a repetition.

        Args:
            request_body: The parsed JSON of an `AnnotationRequest`.

        Returns:
            What it overwrote; see `list_overwritten`.

        Raises:
            InputError: A field is invalid, or the geometry is empty or outside the coverage.
            StaleAnnotationError: It would overwrite an annotation that is not in `seen`.
            TimeoutError: An earlier write is still in progress.
        """
        request = validate_config(AnnotationRequest, request_body, "annotation")
        annotation = self._build_annotation(request)
        # The timeout keeps retries from occupying every thread of the server.
        if not self._write_lock.acquire(timeout=_WRITE_LOCK_TIMEOUT_S):
            raise TimeoutError("An earlier annotation is still being written.")
        try:
            with acquire_lock(self._review.atlas.root, f"review {self._review.year}", wait=True):
                return self._store_annotation(annotation, request)
        finally:
            self._write_lock.release()

    def _store_annotation(self, annotation: Annotation, request: AnnotationRequest) -> list[str]:
        review = self._review
        history = review.files.read_annotations()
        origin = _ANNOTATION_ORIGIN
        if request.request_id:
            origin += f" {request.request_id}"
            if pc.index(history["origin"], pa.scalar(origin)).as_py() >= 0:
                return []
        if request.imagery not in (None, review.imagery.digest):
            raise InputError(f"The imagery of {review.year} has changed. Review the item again.")
        annotations = review.select_current_annotations(history, np.array([annotation.geometry]))
        overwritten = list_overwritten(review, annotation, annotations)
        if request.seen is not None:
            _check_overwritten(annotation.kind, overwritten, request.seen)
        if annotation.kind == "change":
            self._annotate_change(annotation, origin)
        else:
            review.add_annotations([annotation], origin)
        if annotation.value == CLEARED:
            self._mark_cleared(annotation)
        return overwritten

    def _mark_cleared(self, annotation: Annotation) -> None:
        """Make a cleared item a candidate of `lease_item` before the next `read_state`."""
        for items in (self._lists or {}).values():
            if items.kind == annotation.kind:
                is_near = shapely.intersects(get_geometries(items.rows), annotation.geometry)
                items.values[is_near] = UNANNOTATED

    def _build_annotation(self, request: AnnotationRequest) -> Annotation:
        valid_values = VALUES_BY_KIND[request.kind]
        if request.value not in valid_values:
            raise InputError(
                f"value '{request.value}' is invalid. Use one of {', '.join(valid_values)}."
            )
        if request.class_name not in (None, *self._class_names):
            raise InputError(
                f"class_name '{request.class_name}' is invalid. "
                f"Use one of {', '.join(self._class_names)}."
            )
        geometry = _parse_polygon(request.geometry)
        if not geometry.area > 0:
            raise InputError(_INVALID_POLYGON_MESSAGE)
        if request.kind == "change":
            return Annotation(request.kind, request.value, geometry)
        is_observed = self._review.compute_observed_fractions(np.array([geometry]))[0] > 0
        if not is_observed and request.value != CLEARED:
            raise InputError(_INVALID_POLYGON_MESSAGE)
        class_name = None
        if request.kind != "ground":
            class_name = request.class_name or self._class_names[0]
        return Annotation(request.kind, request.value, geometry, class_name)

    def _annotate_change(self, annotation: Annotation, origin: str) -> None:
        items = self._get_items("change")
        index = find_last_matches(np.array([annotation.geometry]), get_geometries(items))[0]
        if index < 0:
            raise InputError(_STALE_LIST_MESSAGE)
        add_change_annotations(self._review, items.iloc[[index]], [annotation.value], origin)


def _iter_candidates(
    request: LeaseRequest, lists: dict[str, _ItemList]
) -> Iterator[tuple[str, list[int]]]:
    """Yield list names with batches of indices, in order of preference."""
    list_names = sorted(lists, key=lambda name: name != request.list_name)
    for list_name in list_names:
        if list_name != request.list_name and (request.is_single_list or request.index is not None):
            return
        values = lists[list_name].values
        if request.index is None:
            # The estimate uses a stratum only up to its first gap, so gaps are filled first.
            indices = np.flatnonzero(values == UNANNOTATED)
            if list_name == request.list_name:
                indices = indices[np.argsort(np.isin(indices, request.skipped), stable=True)]
        elif request.index < len(values):
            indices = np.arange(len(values))[request.index :: request.step]
        else:
            continue
        for batch in batched(indices.tolist(), _LEASE_BATCH_SIZE, strict=False):
            yield list_name, list(batch)


def _check_overwritten(kind: str, overwritten: list[str], seen: list[str]) -> None:
    """Raise StaleAnnotationError unless all of `overwritten` is in `seen`."""

    def compute_key(text: str) -> str:
        if kind != "outline":
            return text
        return compute_geometry_keys(np.array([_parse_polygon(text)]))[0]

    seen_keys = set(map(compute_key, seen))
    if conflicts := [text for text in overwritten if compute_key(text) not in seen_keys]:
        raise StaleAnnotationError(kind, conflicts)


def _parse_polygon(geojson: str) -> shapely.Geometry:
    """Return a valid polygon, which is empty if `geojson` has no area."""
    geometry = shapely.from_geojson(geojson, on_invalid="ignore") or shapely.Polygon()
    return keep_polygonal(shapely.make_valid(shapely.force_2d(np.array([geometry]))))[0]

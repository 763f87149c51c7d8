"""The `review` commands: sample, queue, estimate, export, import and labels."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from solarscale.analysis.annotation.annotations import (
    UNANNOTATED,
    ReviewSample,
    YearReview,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.geometry import compute_areas_m2
from solarscale.analysis.annotation.sampling import draw_sample
from solarscale.analysis.detections.reader import find_valued_detections
from solarscale.analysis.review.changes import (
    MAX_CHANGES,
    add_change_annotations,
    draw_change_population,
    find_change_sample,
    store_change_sample,
)
from solarscale.analysis.review.estimates import Estimate, estimate_year
from solarscale.analysis.review.geopackage import read_edits, read_exported_year, write_geopackage
from solarscale.analysis.review.queue import MAX_QUEUE_SIZE, find_current_queue, store_largest_queue
from solarscale.analysis.review.training_labels import build_training_labels
from solarscale.analysis.verdict_updates import apply_new_verdicts
from solarscale.atlas.derived import get_changes_table
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, is_url
from solarscale.core.output_files import OutputFile
from solarscale.core.storage import StoragePrefix

MAX_DETECTIONS = 100_000
MAX_SEARCH_UNITS = 20_000
DEFAULT_DETECTIONS = 400
DEFAULT_SEARCH_UNITS = 200


@dataclass
class ReviewQueueResult:
    """The result of `review_queue`.

    Attributes:
        year: The queue's year.
        reviewed: The number of its detections that have a verdict.
        kwp: The capacity of the others.
        items: The others, with `id`, `kwp`, `area_m2`, `confidence`, `lon` and `lat`.
    """

    year: int
    reviewed: int
    kwp: float
    items: list[dict[str, Any]]


@dataclass
class ReviewExportResult:
    """The result of `review_export`.

    Attributes:
        file: The absolute path of the GeoPackage.
        year: The exported year.
        rows: The number of rows in each layer.
    """

    file: str
    year: int
    rows: dict[str, int]


@dataclass
class ReviewImportResult:
    """The result of `review_import`.

    Attributes:
        year: The year of the GeoPackage.
        verdicts: The number of new annotations with each value.
    """

    year: int
    verdicts: dict[str, int]


@dataclass
class ReviewLabelsResult:
    """The result of `review_labels`, with the arguments that `train` needs.

    Attributes:
        labels: The GeoJSON file of panels.
        labelled_area: The GeoJSON file of the area in which the labels are complete.
        images: The sources that the year was scanned from.
        model: The location of the model that scanned them.
        panels: The number of panels.
        panel_m2: Their total area.
    """

    labels: str
    labelled_area: str
    images: list[str]
    model: str
    panels: int
    panel_m2: float


def review_sample(
    atlas: Location,
    *,
    year: int | None = None,
    detections: int | None = None,
    ground: int | None = None,
    changes: int | None = None,
    seed: int | None = None,
) -> Estimate:
    """Draw and store a stratified random sample. A larger sample extends a smaller one.

    An omitted size or seed is that of the year's current sample, if it has one.

    Args:
        atlas: The directory or URL of the atlas.
        year: The year to sample. The default is the newest.
        detections: The number of detections to accept or reject; at first 400.
        ground: The number of squares to search for false negatives; at first 200.
        changes: The number of additions to compare with their previous year; at first none.
            The first sample of them brings `change` and `register` up to date.
        seed: Another value gives an independent sample; at first 0.

    Returns:
        The estimate from the existing annotations that apply to the new sample.

    Raises:
        InputError: A count is out of range, the year is unpublished or has no coverage, or
            `changes` is set and the year has no comparable earlier year.
    """
    _check_sample_size("detections", detections, MAX_DETECTIONS)
    _check_sample_size("ground", ground, MAX_SEARCH_UNITS)
    _check_sample_size("changes", changes, MAX_CHANGES)
    review = YearReview.open(Atlas.open(atlas), year)
    sample = review.load_sample() if review.find_current_sample() else None
    detections = detections or _inherit_size(sample, "detection", DEFAULT_DETECTIONS)
    ground = ground or _inherit_size(sample, "ground", DEFAULT_SEARCH_UNITS)
    if seed is None:
        seed = sample.frame.seed if sample else 0
    rows, frame = draw_sample(review.atlas, review.year, detections, ground, seed)
    if changes:
        _sample_changes(review, changes, seed)
    review.files.add_sample(rows, frame.model_dump(), review.imagery.save_ids())
    return estimate_year(YearReview.open(Atlas.open(atlas), review.year))


def _inherit_size(sample: ReviewSample | None, kind: str, default_size: int) -> int:
    if sample is None:
        return default_size
    rows = sample.select_rows(kind)
    size = len(sample.select_reviewable_rows(kind))
    is_census = len(rows) == rows.groupby("stratum")["population"].first().sum()
    # The size of a census is that of the population, and not the one that was requested.
    return max(size, default_size) if is_census else max(size, 1)


def _sample_changes(review: YearReview, size: int, seed: int) -> None:
    if review.year == review.atlas.get_published_years()[0]:
        raise InputError(
            f"{review.year} is the first year of {review.atlas.root}, so it has no changes. Omit ",
            Parameter("changes", size),
            ", or sample a later year.",
        )
    sample = find_change_sample(review)
    if sample and sample.seed == seed:
        population = sample.population
    else:
        _update_changes(review.atlas, is_required=True)
        changes_file = get_changes_table(Atlas.open(review.atlas.root.location), review.year)
        if changes_file is None:
            raise InputError(
                f"{review.atlas.root} changed while its changes were sampled. Run this again."
            )
        population = draw_change_population(review, changes_file, seed)
    store_change_sample(review, population, size, seed)


def review_queue(atlas: Location, *, year: int | None = None, size: int = 100) -> ReviewQueueResult:
    """Queue the largest detections for review, by kWp at stake and apart from the random sample.

    Args:
        atlas: The directory or URL of the atlas.
        year: The year to review. The default is the newest.
        size: The number of detections without a verdict to queue.

    Returns:
        The queue's detections that have no verdict.

    Raises:
        InputError: `size` is out of range, or the year is unpublished.
    """
    _check_sample_size("size", size, MAX_QUEUE_SIZE)
    review = _open_with_current_capacity(atlas, year)
    store_largest_queue(review, size)
    queue = find_current_queue(review)
    if queue is None:
        return ReviewQueueResult(review.year, reviewed=0, kwp=0, items=[])
    values = match_annotations(queue.rows, "detection", review.read_current_annotations())
    rows = queue.rows[values == UNANNOTATED]
    points = shapely.get_coordinates(shapely.point_on_surface(get_geometries(rows)))
    items = rows[["id", "kwp", "area_m2", "confidence"]].assign(lon=points[:, 0], lat=points[:, 1])
    return ReviewQueueResult(
        review.year,
        reviewed=len(queue.rows) - len(rows),
        kwp=float(rows["kwp"].sum()),
        items=items.to_dict("records"),
    )


def _open_with_current_capacity(atlas: Location, year: int | None) -> YearReview:
    """Bring `change` up to date if kWp depends on it, unless the atlas is read-only."""
    review = YearReview.open(Atlas.open(atlas), year)
    manifest = review.atlas.manifest
    has_site_capacity = len(manifest.years) > 1 or manifest.capacity.digest
    if not has_site_capacity or find_valued_detections(review.atlas, review.year):
        return review
    try:
        review.atlas.root.check_writable()
    except InputError:
        return review
    _update_changes(review.atlas, is_required=False)
    return YearReview.open(Atlas.open(atlas), review.year)


def _update_changes(atlas: Atlas, *, is_required: bool) -> None:
    """Years that are not comparable raise InputError if `is_required`, and are otherwise left."""
    # This imports all of change detection, which most review commands do not need.
    from solarscale.analysis.system_register.register import can_update_register, update_register

    apply_new_verdicts(atlas)
    if is_required or can_update_register(atlas):
        update_register(atlas.root.location)


def _check_sample_size(name: str, size: int | None, max_size: int) -> None:
    if size is not None and not 1 <= size <= max_size:
        raise InputError(
            Parameter(name, size), f" is out of range. Use a number from 1 to {max_size:,}."
        )


def review_estimate(atlas: Location, *, year: int | None = None) -> Estimate:
    """Estimate corrected totals, precision and recall from the annotations so far.

    Where kWp depends on the sites, this first brings `change` and `register` up to date.

    Args:
        atlas: The directory or URL of the atlas.
        year: The reviewed year. The default is the newest.

    Returns:
        The metrics, with 95% intervals.

    Raises:
        InputError: The year is unpublished or has no sample.
    """
    review = YearReview.open(Atlas.open(atlas), year)
    if review.find_current_sample():
        review = _open_with_current_capacity(atlas, year)
    return estimate_year(review)


def review_export(
    atlas: Location, *, out: Location, year: int | None = None, overwrite: bool = False
) -> ReviewExportResult:
    """Write the samples, the queue and their annotations as a GeoPackage to edit.

    Args:
        atlas: The directory or URL of the atlas.
        out: A local `.gpkg` file in an existing directory.
        year: The year to export. The default is the newest.
        overwrite: Whether to replace an existing file.

    Returns:
        The file and its row counts.

    Raises:
        InputError: `out` is invalid or exists, or the year has neither a sample nor a queue.
    """
    review = YearReview.open(Atlas.open(atlas), year)
    path = Path(out).absolute()
    if is_url(out) or path.suffix.lower() != ".gpkg" or not path.parent.is_dir() or path.is_dir():
        raise InputError(
            Parameter("out", out), " must be a .gpkg file in a local directory that exists."
        )
    if path.exists() and not overwrite:
        raise InputError(
            f"{path} exists and may contain verdicts. Import it, then pass ",
            Parameter("overwrite", True),
            ".",
        )
    review.atlas.validate_output_location(path)
    StoragePrefix.from_location(path.parent).check_writable()
    return ReviewExportResult(str(path), review.year, write_geopackage(review, path))


def review_import(atlas: Location, file: Location) -> ReviewImportResult:
    """Store the edits made to an exported GeoPackage. Importing it again adds nothing.

    Args:
        atlas: The directory or URL of the atlas that the file was exported from.
        file: The edited GeoPackage.

    Returns:
        The number of new annotations.

    Raises:
        InputError: The file is missing, invalid or from another atlas. Nothing is stored.
    """
    store = Atlas.open(atlas)
    path = Path(file).absolute()
    review = YearReview.open(store, read_exported_year(path))
    edits = read_edits(review, path)
    if edits.annotations:
        review.add_annotations(edits.annotations, edits.origin, edits.imagery_digest)
    change_values = edits.changes["verdict"].tolist()
    if change_values:
        # With an origin of their own, the annotations that they imply do not count as edits.
        add_change_annotations(review, edits.changes, change_values, f"{edits.origin} changes")
    value_counts = Counter([annotation.value for annotation in edits.annotations] + change_values)
    return ReviewImportResult(review.year, dict(value_counts))


def review_labels(
    atlas: Location, *, out: Location, year: int | None = None, overwrite: bool = False
) -> ReviewLabelsResult:
    """Write a year's annotations as the `labels` and `labelled_area` of `train`.

    Args:
        atlas: The directory or URL of the atlas.
        out: The directory for the two GeoJSON files.
        year: The reviewed year. The default is the newest.
        overwrite: Whether to replace files that were edited, or that this command did not write.

    Returns:
        The two files, with the year's imagery and model.

    Raises:
        InputError: `out` cannot be used, or the year is unpublished or has no annotations.
    """
    review = YearReview.open(Atlas.open(atlas), year)
    output_directory = StoragePrefix.from_location(out)
    review.atlas.validate_output_location(out)
    labels_file, area_file = (
        OutputFile.prepare(
            output_directory.get_location(f"reviewed-{review.year}-{name}.geojson"),
            "review labels",
            overwrite=overwrite,
        )
        for name in ("labels", "area")
    )
    labels, labeled_area = build_training_labels(review)
    if labeled_area.empty:
        raise InputError(
            f"{review.atlas.root} has no verdicts on the current imagery of {review.year}. "
            "Review it first."
        )

    for output_file, frame in ((labels_file, labels), (area_file, labeled_area)):
        output_file.write(frame.to_json(drop_id=True, to_wgs84=True).encode())
    return ReviewLabelsResult(
        labels=str(labels_file),
        labelled_area=str(area_file),
        images=review.record.sources.locations,
        model=review.atlas.get_model_location(review.record.model),
        panels=len(labels),
        panel_m2=float(compute_areas_m2(labels.geometry.to_numpy()).sum()),
    )

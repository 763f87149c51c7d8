"""Annotations as masks in the stored pixels of their images."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import shapely
from affine import Affine

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_url
from solarscale.datasets.annotations.categories import map_categories
from solarscale.datasets.annotations.embedded_images import resolve_image_locations
from solarscale.datasets.annotations.pairing import check_yolo_directories, pair_images
from solarscale.datasets.annotations.reading import read_annotations
from solarscale.datasets.annotations.records import AnnotatedImage, AnnotationSet, LabeledShape
from solarscale.datasets.chips import Dataset
from solarscale.datasets.orientation import compute_display_size, read_display_transform
from solarscale.geo.crs import apply_affine
from solarscale.geo.overlay import keep_polygonal
from solarscale.geo.rasterization import rasterize_shapes
from solarscale.geo.window import Window
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.source import Source

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class AnnotationMask:
    """The shapes of one image, which are rasterized on demand.

    Attributes:
        polygons: Valid polygons in the image's stored pixels, in drawing order.
        labels: The label of each polygon, possibly 0 or `IGNORE_LABEL`.
    """

    polygons: np.ndarray
    labels: np.ndarray

    @cached_property
    def version(self) -> str:
        """A digest of the shapes and their labels."""
        encoded_polygons = shapely.to_wkb(self.polygons, hex=True).tolist()
        return compute_fingerprint(encoded_polygons, self.labels.tolist())

    def read_values(self, window: Window) -> np.ndarray:
        """Return the (y, x) labels of `window`, sampled at the pixel centers."""
        is_visible = shapely.intersects(shapely.box(*window.bounds), self.polygons)
        shapes = zip(self.polygons[is_visible], self.labels[is_visible].tolist(), strict=True)
        return rasterize_shapes(list(shapes), window)


class _LabelRules(NamedTuple):
    """How the annotations of one dataset are drawn."""

    format_name: str
    labels_by_category: Mapping[str, int]
    has_boxes: bool

    def get_label(self, annotation: LabeledShape) -> int:
        """The pixels of a box among outlines, and the objects in a crowd's box, are unknown."""
        is_unknown = annotation.is_crowd
        if not self.has_boxes:
            is_unknown = annotation.is_box and self.format_name != "LabelMe"
        label = self.labels_by_category[annotation.category]
        return IGNORE_LABEL if label and is_unknown else label


def has_box_annotations(dataset: Dataset, classes: Sequence[str]) -> bool:
    """Return whether `dataset.labels` are annotations that mark panels with bounding boxes.

    Raises:
        InputError: The annotations are malformed, or their panel categories are ambiguous.
    """
    annotations = read_annotations(dataset)
    return annotations is not None and _build_rules(annotations, dataset, classes).has_boxes


def find_annotated_paths(dataset: Dataset) -> set[str] | None:
    """Return the image paths that COCO or LabelMe labels cover, or None for other labels.

    Raises:
        InputError: The annotations are malformed, or do not match the images.
    """
    annotations = read_annotations(dataset)
    if annotations is None or annotations.format_name == "YOLO":
        return None
    return set(pair_images(annotations, _list_image_paths(dataset)))


def open_annotation_masks(
    annotations: AnnotationSet, sources: Sequence[Source], dataset: Dataset, classes: Sequence[str]
) -> list[AnnotationMask]:
    """Convert annotations to one mask per image. Boxes are filled.

    Args:
        annotations: The parsed `dataset.labels`.
        sources: The dataset's selected images.
        dataset: The location of the images, and the `categories`.
        classes: Class names by label.

    Returns:
        The masks, in the order of `sources`.

    Raises:
        InputError: The annotations do not match the images, or their categories are ambiguous.
    """
    rules = _build_rules(annotations, dataset, classes)
    paths = _list_image_paths(dataset)
    images_by_path = pair_images(annotations, paths)
    if annotations.format_name == "YOLO":
        check_yolo_directories([source.path for source in sources], list(images_by_path))
    elif skipped_paths := [path for path in paths if path not in images_by_path]:
        _logger.warning(
            "Skipping images that %s does not mention: %d, such as %s.",
            redact_url(dataset.labels),
            len(skipped_paths),
            redact_url(skipped_paths[0]),
        )
    _log_unused_annotations(annotations, rules, dataset)
    empty_mask = AnnotationMask(np.empty(0, object), np.empty(0, np.uint8))
    return [
        _build_mask(images_by_path[source.path], source, rules)
        if source.path in images_by_path
        else empty_mask
        for source in sources
    ]


def _list_image_paths(dataset: Dataset) -> list[str]:
    options = dataset.model_copy(update={"exclude": ()})
    return [file.path for file in find_rasters(resolve_image_locations(dataset), options)]


def _build_rules(
    annotations: AnnotationSet, dataset: Dataset, classes: Sequence[str]
) -> _LabelRules:
    origin = redact_url(dataset.labels)
    labels = map_categories(annotations.categories, dataset.categories, classes, origin)
    is_box = [
        annotation.is_box
        for image in annotations.images
        for annotation in image.annotations
        if labels.get(annotation.category, 0) not in (0, IGNORE_LABEL)
    ]
    # Next to other LabelMe shapes, a rectangle is an outline, as in LabelMe's own masks.
    max_outline_count = 0 if annotations.format_name == "LabelMe" else sum(is_box) - 1
    has_boxes = any(is_box) and is_box.count(False) <= max_outline_count
    return _LabelRules(annotations.format_name, labels, has_boxes)


def _log_unused_annotations(
    annotations: AnnotationSet, rules: _LabelRules, dataset: Dataset
) -> None:
    origin = redact_url(dataset.labels)
    shapes = [annotation for image in annotations.images for annotation in image.annotations]
    labels = rules.labels_by_category
    other_categories = sorted({shape.category for shape in shapes} - set(labels))
    if other_categories and not dataset.categories:
        _logger.warning(
            "%s: categories that are no class of the model count as background: %s.",
            origin,
            ", ".join(other_categories),
        )
    ignored_count = sum(
        rules.get_label(shape) != labels[shape.category]
        for shape in shapes
        if shape.category in labels
    )
    if ignored_count:
        kind = "crowd regions" if rules.has_boxes else "boxes among outlines"
        _logger.warning("%s: ignoring the pixels of %s: %d.", origin, kind, ignored_count)


def _build_mask(image: AnnotatedImage, source: Source, rules: _LabelRules) -> AnnotationMask:
    transform = _compute_pixel_transform(image, source, rules.format_name)
    shapes = [shape for shape in image.annotations if shape.category in rules.labels_by_category]
    # A panel's outline takes precedence over the ignored box of its neighbor.
    shapes.sort(key=lambda shape: rules.get_label(shape) != IGNORE_LABEL)
    for shape in shapes:
        if shape.geometry is None:
            raise InputError(
                f"{image.origin} marks '{shape.category}' with a line or a point, which has no "
                "area. Redraw it as a polygon, or delete it."
            )
    polygons = np.array([shape.geometry for shape in shapes], object)
    polygons = shapely.transform(polygons, partial(apply_affine, transform))
    polygons = keep_polygonal(polygons, repair=True)
    labels = np.array([rules.get_label(shape) for shape in shapes], np.uint8)
    has_area = shapely.area(polygons) > 0
    polygons = polygons[has_area]
    if len(polygons) and not shapely.intersects(shapely.box(*source.window.bounds), polygons).any():
        raise InputError(
            f"{image.origin}: every shape of {source} lies outside it. Check that they belong "
            "together, and that the coordinates are pixels."
        )
    if rules.has_boxes:
        polygons = shapely.envelope(polygons)
    return AnnotationMask(polygons, labels[has_area])


def _compute_pixel_transform(image: AnnotatedImage, source: Source, format_name: str) -> Affine:
    """Return the transform from the annotations' coordinates to the stored pixels."""
    shape = source.window.shape
    display = read_display_transform(source.path, shape, has_transform=bool(source.transform))
    width, height = compute_display_size(display, shape)
    if format_name == "YOLO":
        return ~display @ Affine.scale(width, height)
    if image.size is None or image.size == (width, height):
        return ~display
    if image.size == shape[::-1]:
        return Affine.identity()  # The tool ignored the EXIF orientation.
    raise InputError(
        f"{image.origin} declares {image.size[0]} x {image.size[1]} px for {source}, which is "
        f"{width} x {height}. Use the images that were annotated, or export the labels again."
    )

"""Parsing COCO instance annotations: polygons, run-length encoded masks and boxes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
import shapely.affinity

from solarscale.datasets.annotations.records import (
    AnnotatedImage,
    AnnotationSet,
    LabeledShape,
    create_box,
    parse_points,
    parse_size,
    report_invalid_record,
    vectorize_mask,
)

_MAX_DECODED_PIXELS = 1 << 30
_MAX_COUNT_BITS = 60


def parse_coco(document: Mapping[str, Any], origin: str) -> AnnotationSet:
    """Parse one COCO file.

    Args:
        document: The decoded JSON.
        origin: The file to name in errors.

    Returns:
        Every entry of `images`, with or without annotations.

    Raises:
        InputError: A record is malformed, or refers to an id that the file does not define.
    """
    with report_invalid_record(origin, "COCO"):
        images_by_id = _index_by_id(document["images"], "images")
        categories_by_id = _index_by_id(document.get("categories") or [], "categories")
        names_by_id = {key: str(entry["name"]) for key, entry in categories_by_id.items()}
        sizes_by_id = {
            key: parse_size(image.get("width"), image.get("height"))
            for key, image in images_by_id.items()
        }
        records = list(document["annotations"])

    annotations_by_id: dict[str, list[LabeledShape]] = {key: [] for key in images_by_id}
    for index, record in enumerate(records):
        with report_invalid_record(f"{origin}, annotations[{index}]", "COCO"):
            image_id = str(record["image_id"])
            category_id = str(record["category_id"])
            if image_id not in images_by_id:
                raise ValueError(f"image_id {image_id} is not in 'images'")
            if names_by_id and category_id not in names_by_id:
                raise ValueError(f"category_id {category_id} is not in 'categories'")
            segmentation = record.get("segmentation")
            if isinstance(segmentation, dict):
                size = parse_size(*segmentation["size"][::-1])
                sizes_by_id[image_id] = sizes_by_id[image_id] or size
                if size != sizes_by_id[image_id]:
                    raise ValueError(f"the RLE size {segmentation['size']} is not its image's")
            category = names_by_id.get(category_id, category_id)
            annotations_by_id[image_id].append(_parse_annotation(record, category))

    with report_invalid_record(origin, "COCO"):
        images = tuple(
            AnnotatedImage(
                name=image["file_name"].replace("\\", "/"),
                origin=origin,
                size=sizes_by_id[key],
                annotations=tuple(annotations_by_id[key]),
            )
            for key, image in images_by_id.items()
        )
    # Roboflow declares the parent of all categories as a category without annotations.
    parent_names = {
        str(entry.get("supercategory"))
        for entry in categories_by_id.values()
        if entry.get("supercategory") != entry["name"]
    }
    used_names = {annotation.category for image in images for annotation in image.annotations}
    categories = used_names | (set(names_by_id.values()) - parent_names)
    return AnnotationSet("COCO", tuple(sorted(categories)), images)


def _index_by_id(entries: list[dict[str, Any]], key: str) -> dict[str, dict[str, Any]]:
    entries_by_id: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if entries_by_id.setdefault(str(entry["id"]), entry) != entry:
            raise ValueError(f"the id {entry['id']} occurs twice in '{key}'")
    return entries_by_id


def _parse_annotation(record: Mapping[str, Any], category: str) -> LabeledShape:
    is_crowd = bool(int(record.get("iscrowd") or 0))
    segmentation = record.get("segmentation") or []
    if isinstance(segmentation, dict):
        return LabeledShape(category, _decode_rle(segmentation), is_crowd=is_crowd)
    if segmentation and not isinstance(segmentation[0], list):
        segmentation = [segmentation]
    rings = [ring for ring in map(parse_points, segmentation) if len(ring) >= 3]
    if rings:
        parts = shapely.make_valid([shapely.Polygon(ring) for ring in rings])
        return LabeledShape(category, shapely.union_all(parts), is_crowd=is_crowd)
    corner, size = parse_points(record["bbox"])
    box = create_box(np.array([corner, corner + size]))
    # CVAT exports a rotated rectangle as its unrotated box, with clockwise degrees.
    attributes = record.get("attributes")
    degrees = float(attributes.get("rotation") or 0) if isinstance(attributes, dict) else 0
    if degrees % 360:
        return LabeledShape(category, shapely.affinity.rotate(box, degrees), is_crowd=is_crowd)
    return LabeledShape(category, box, is_box=True, is_crowd=is_crowd)


def _decode_rle(segmentation: Mapping[str, Any]) -> shapely.Geometry:
    """Runs alternate between background and mask, in column-major order."""
    height, width = map(int, segmentation["size"])
    counts = segmentation["counts"]
    counts = np.array(_decompress_counts(counts) if isinstance(counts, str) else counts, np.int64)
    if (counts < 0).any() or counts.sum() != height * width:
        raise ValueError(f"the RLE counts do not add up to {width} x {height} px")
    run_ends = np.cumsum(counts)
    mask_runs = 2 * np.flatnonzero(counts[1::2]) + 1
    if not len(mask_runs):
        return shapely.Polygon()
    # Only the columns that contain the mask are decoded.
    left = int(run_ends[mask_runs[0] - 1] // height)
    right = int((run_ends[mask_runs[-1]] - 1) // height + 1)
    if (right - left) * height > _MAX_DECODED_PIXELS:
        raise ValueError(f"the RLE mask spans more than {_MAX_DECODED_PIXELS:,} px")
    lengths = np.diff(np.clip(run_ends, left * height, right * height), prepend=left * height)
    mask = np.repeat(np.arange(len(counts)) % 2 == 1, lengths).reshape(-1, height).T
    rows = np.flatnonzero(mask.any(axis=1))
    return vectorize_mask(mask[rows[0] : rows[-1] + 1], int(rows[0]), left)


def _decompress_counts(text: str) -> list[int]:
    """Decode signed integers of 5 bits per character, in which the sixth bit continues a value.

    From the fourth on, a value is the difference from the count two positions earlier.
    """
    counts: list[int] = []
    value = 0
    bit_count = 0
    for character in text:
        code = ord(character) - ord("0")
        value |= (code & 0x1F) << bit_count
        bit_count += 5
        if not 0 <= code < 0x40 or bit_count > _MAX_COUNT_BITS:
            raise ValueError("the compressed RLE counts are corrupt")
        if code & 0x20:
            continue
        if code & 0x10:
            value -= 1 << bit_count
        counts.append(value + counts[-2] if len(counts) > 2 else value)
        value = 0
        bit_count = 0
    return counts

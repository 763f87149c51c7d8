"""Finding a dataset's annotation files, and detecting their format from their content."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from solarscale.core.errors import AccessDeniedError, InputError, Parameter
from solarscale.core.locations import HTTP_SCHEMES, is_url, make_absolute, redact_url
from solarscale.core.storage import StoragePrefix, split_location
from solarscale.datasets.annotations import yolo
from solarscale.datasets.annotations.coco import parse_coco
from solarscale.datasets.annotations.documents import (
    build_empty_error,
    build_format_error,
    check_vector_document,
    decode_json,
)
from solarscale.datasets.annotations.labelme import parse_labelme
from solarscale.datasets.annotations.records import AnnotatedImage, AnnotationSet
from solarscale.datasets.chips import Dataset
from solarscale.geo.vector_files import is_vector_file
from solarscale.imagery.discovery.files import RASTER_SUFFIXES, FileVersion, get_suffix

_MAX_FILE_BYTES = 1 << 30
_CLASS_FILE_PARENT_COUNT = 2
"""`data.yaml` is two levels above `labels/train` and `train/labels`."""
_XML_ANNOTATION_TAG = b"<annotation"


class LabelFiles(NamedTuple):
    """The files of `labels`. It is a cache key, which changes when one of them does."""

    root: StoragePrefix
    files: tuple[tuple[str, FileVersion], ...]
    class_file: str | None = None

    @property
    def keys(self) -> list[str]:
        """The paths relative to `root`."""
        return [key for key, _ in self.files]

    def read_files(self, keys: Sequence[str]) -> Iterable[tuple[str, bytes]]:
        """Read `keys` in order. Raises InputError if a file is too large."""
        selected_keys = set(keys)
        for key, version in self.files:
            if key in selected_keys and version.size > _MAX_FILE_BYTES:
                raise InputError(f"{self.format_origin(key)} exceeds 1 GiB. Split the labels.")
        return zip(keys, self.root.map_concurrently(self.root.read, keys), strict=True)

    def format_origin(self, key: str) -> str:
        """Return the redacted location of `key`."""
        return redact_url(self.root.get_location(key))


def read_annotations(dataset: Dataset) -> AnnotationSet | None:
    """Read a dataset's COCO, YOLO or LabelMe labels. Unchanged files are parsed only once.

    Args:
        dataset: Its `labels` may be an annotation file, a YOLO dataset file or a directory.

    Returns:
        The annotations, or None for no labels, masks, a vector file or a CSV file.

    Raises:
        InputError: An annotation file is empty, malformed or in an unsupported format, or a
            directory has both COCO and LabelMe.
    """
    listing = list_label_files(dataset)
    if listing is None:
        return None
    if annotations := _read_json_files(listing):
        return annotations
    label_files = _read_label_texts(listing)
    if not label_files:
        if listing.class_file:
            raise InputError(
                f"{redact_url(listing.class_file)} has no YOLO label files beside it. Set ",
                Parameter("labels"),
                " to their directory.",
            )
        _reject_unsupported_files(listing)
        return None
    class_file = listing.class_file or _find_class_file(listing, label_files[0][0])
    class_names = yolo.read_class_names(class_file) if class_file else {}
    return _read_yolo_files(listing, tuple(class_names.items()))


def has_vector_labels(dataset: Dataset) -> bool:
    """Return whether `dataset.labels` are polygons in a CRS. A `.json` file may be annotations."""
    return is_vector_file(dataset.labels or "") and read_annotations(dataset) is None


def list_label_files(dataset: Dataset) -> LabelFiles | None:
    """List the files of `dataset.labels`, or return None if they cannot be annotations."""
    if not dataset.labels:
        return None
    location = make_absolute(dataset.labels)
    suffix = get_suffix(location)
    if suffix in (".json", ".txt", ".xml"):
        root, key = split_location(location)
        with suppress(FileNotFoundError, AccessDeniedError):  # The other readers report it.
            version = FileVersion.from_metadata(root.read_metadata(key))
            return LabelFiles(root, ((key, version),)) if version.size <= _MAX_FILE_BYTES else None
        return None
    if location.startswith(HTTP_SCHEMES):
        return None
    if suffix in yolo.YAML_SUFFIXES:
        return _list_directory(posixpath.dirname(location))._replace(class_file=location)
    if not (os.path.isdir(location) or (is_url(location) and _is_prefix(location))):
        return None
    listing = _list_directory(location)
    has_rasters = any(get_suffix(key) in RASTER_SUFFIXES for key in listing.keys)
    contains_images = f"{resolve_links(dataset.images)}/".startswith(f"{resolve_links(location)}/")
    has_masks = has_rasters and not contains_images
    return None if has_masks else listing


def _is_prefix(url: str) -> bool:
    is_file = is_vector_file(url) or get_suffix(url) in (".csv", *RASTER_SUFFIXES)
    return not is_file and not any(character in url for character in "*?[")


def resolve_links(location: str) -> str:
    """Return a URL as it is, and a path with its symbolic links resolved."""
    return make_absolute(location) if is_url(location) else os.path.realpath(location)


def _list_directory(location: str) -> LabelFiles:
    root = StoragePrefix(location)
    files = tuple(
        (metadata["path"], FileVersion.from_metadata(metadata))
        for metadata in root.list_objects()
        if not any(part.startswith((".", "__MACOSX")) for part in metadata["path"].split("/"))
    )
    return LabelFiles(root, files)


def _find_class_file(listing: LabelFiles, first_key: str) -> str | None:
    """Search from the first label file's directory upward, to above the listed directory."""
    directory = listing.root.get_location(first_key)
    for _ in range(first_key.count("/") + 1 + _CLASS_FILE_PARENT_COUNT):
        directory = posixpath.dirname(directory)
        if directory.endswith(":"):  # Above the bucket.
            break
        for name in yolo.CLASS_FILE_NAMES:
            location = posixpath.join(directory, name)
            prefix, key = split_location(location)
            with suppress(AccessDeniedError):
                if prefix.exists(key):
                    return location
    return None


@lru_cache(maxsize=4)
def _read_json_files(listing: LabelFiles) -> AnnotationSet | None:
    categories: set[str] = set()
    images: list[AnnotatedImage] = []
    image_keys = []
    origins_by_format = {}
    empty_origins = []
    for key, data in listing.read_files([k for k in listing.keys if get_suffix(k) == ".json"]):
        origin = listing.format_origin(key)
        if not data.strip():
            empty_origins.append(origin)
        match document := decode_json(data, origin):
            case {"features": _} | {"geometry": _}:
                continue
            case {"annotations": _}:
                coco = parse_coco(document, origin)
                file_images = coco.images
                categories.update(coco.categories)
                origins_by_format["COCO"] = origin
            case {"shapes": _}:
                file_images = (parse_labelme(document, origin),)
                categories.update(shape.category for shape in file_images[0].annotations)
                origins_by_format["LabelMe"] = origin
            case _:
                continue
        images += file_images
        image_keys += [
            posixpath.normpath(posixpath.join(posixpath.dirname(key), image.name))
            for image in file_images
        ]
    if len(origins_by_format) > 1:
        raise InputError(
            f"{listing.root} has both COCO and LabelMe files. Set ",
            Parameter("labels"),
            f" to {origins_by_format['COCO']}, or move that file.",
        )
    if not origins_by_format:
        return None
    if empty_origins:
        raise build_empty_error(empty_origins[0])
    ((format_name, origin),) = origins_by_format.items()
    if not images:
        raise InputError(f"{origin} lists no images. Export the labels again.")
    keys = set(listing.keys)
    paths = tuple(listing.root.get_location(key) if key in keys else None for key in image_keys)
    return AnnotationSet(format_name, tuple(sorted(categories)), tuple(images), paths)


@lru_cache(maxsize=4)
def _reject_unsupported_files(listing: LabelFiles) -> None:
    """Raise InputError if there are only JSON and XML files, and they have no polygons in a CRS."""
    if not listing.keys or any(get_suffix(key) not in (".json", ".xml") for key in listing.keys):
        return
    ((key, data),) = listing.read_files(listing.keys[:1])
    origin = listing.format_origin(key)
    if get_suffix(key) == ".json":
        check_vector_document(data, origin)
    elif _XML_ANNOTATION_TAG in data:
        raise build_format_error(origin, "XML, as from CVAT or Pascal VOC")


@lru_cache(maxsize=4)
def _read_label_texts(listing: LabelFiles) -> tuple[tuple[str, bytes], ...]:
    files = listing.read_files([key for key in listing.keys if get_suffix(key) == ".txt"])
    return tuple((key, data) for key, data in files if yolo.is_label_file(key, data))


@lru_cache(maxsize=4)
def _read_yolo_files(
    listing: LabelFiles, class_names: tuple[tuple[int, str], ...]
) -> AnnotationSet | None:
    files = _read_label_texts(listing)
    image_keys_by_stem = {
        posixpath.splitext(key)[0]: key
        for key in listing.keys
        if get_suffix(key) in RASTER_SUFFIXES
    }
    if image_keys_by_stem and not any(yolo.has_label_rows(data) for _, data in files):
        return None  # Masks with unrelated text files.
    names_by_index = dict(class_names)
    images = []
    paths = []
    for key, data in files:
        origin = listing.format_origin(key)
        images.append(
            AnnotatedImage(origin, origin, None, yolo.parse_yolo(data, origin, names_by_index))
        )
        stem = posixpath.splitext(key)[0]
        tree_stem = "/images/".join(f"/{stem}".rsplit("/labels/", 1))[1:]
        image_key = image_keys_by_stem.get(stem) or image_keys_by_stem.get(tree_stem)
        paths.append(listing.root.get_location(image_key) if image_key else None)
    categories = {shape.category for image in images for shape in image.annotations}
    categories.update(names_by_index.values())
    return AnnotationSet("YOLO", tuple(sorted(categories)), tuple(images), tuple(paths))

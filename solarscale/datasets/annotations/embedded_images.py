"""Extracting the images that exist only as the `imageData` of LabelMe files."""

import base64
import json
import posixpath
from functools import lru_cache

from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.storage import StoragePrefix
from solarscale.core.system import get_cache_directory
from solarscale.datasets.annotations.reading import (
    LabelFiles,
    list_label_files,
    read_annotations,
    resolve_links,
)
from solarscale.datasets.annotations.records import get_stem, report_invalid_record
from solarscale.datasets.chips import Dataset
from solarscale.imagery.discovery.files import RASTER_SUFFIXES, get_suffix

_SUFFIXES_BY_SIGNATURE = {b"\xff\xd8": ".jpg", b"II": ".tif", b"MM": ".tif"}


def resolve_image_locations(dataset: Dataset) -> list[str]:
    """Return the locations of a dataset's images, extracting embedded ones to the user's cache.

    Embedded images are used only if `dataset.images` equals `dataset.labels`. Otherwise the
    labels of another split would add their images to this one.

    Raises:
        InputError: An annotation file or its `imageData` is malformed.
    """
    if not dataset.labels or resolve_links(dataset.labels) != resolve_links(dataset.images):
        return [dataset.images]
    annotations = read_annotations(dataset)
    listing = list_label_files(dataset)
    if not (annotations and listing and annotations.format_name == "LabelMe"):
        return [dataset.images]
    stems = {get_stem(key) for key in listing.keys if get_suffix(key) in RASTER_SUFFIXES}
    origins = {image.origin for image in annotations.images if get_stem(image.name) not in stems}
    keys = tuple(key for key in listing.keys if listing.format_origin(key) in origins)
    directory = get_cache_directory() / "labelme" / compute_fingerprint(str(listing.root))
    paths = _extract_images(listing, keys, StoragePrefix.from_location(directory))
    return [dataset.images, *paths] if stems or not paths else list(paths)


@lru_cache(maxsize=4)
def _extract_images(
    listing: LabelFiles, keys: tuple[str, ...], directory: StoragePrefix
) -> tuple[str, ...]:
    paths = []
    for key, data in listing.read_files(keys):
        document = json.loads(data, strict=False)
        if not document.get("imageData"):
            continue
        with report_invalid_record(f"{listing.format_origin(key)}, imageData", "LabelMe"):
            image = base64.b64decode(document["imageData"])
        # LabelMe may encode the image in another format than `imagePath` has.
        suffix = _SUFFIXES_BY_SIGNATURE.get(image[:2], ".png")
        stem = get_stem(document["imagePath"].replace("\\", "/"))
        image_key = posixpath.join(posixpath.dirname(key), stem + suffix)
        # An unchanged file keeps its version, on which training checkpoints depend.
        if not directory.exists(image_key) or directory.read(image_key) != image:
            directory.write(image_key, image)
        paths.append(directory.get_location(image_key))
    return tuple(paths)

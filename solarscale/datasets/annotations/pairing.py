"""Pairing annotated images with the image files of a dataset."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import unquote

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import get_file_name, redact_url
from solarscale.datasets.annotations.reading import resolve_links
from solarscale.datasets.annotations.records import AnnotatedImage, AnnotationSet, get_stem
from solarscale.datasets.boxes import normalize_name

_TREE_DIRECTORIES = ("images", "labels")
_LABEL_STUDIO_PREFIX = re.compile(r"^([0-9a-f]{8}(-|__)|\?d=)")
"""Of an uploaded or exported file, or of the URL of a local one."""


def pair_images(annotations: AnnotationSet, paths: Sequence[str]) -> dict[str, AnnotatedImage]:
    """Find the image file of each annotated image.

    Args:
        annotations: The parsed labels.
        paths: Every file of the dataset's `images`, before any selection.

    Returns:
        The annotations by image path. Images that the labels do not mention have no entry.

    Raises:
        InputError: Annotations match no image or several, or an image has two records.
    """
    paths_by_target = {resolve_links(path): path for path in paths}
    adjacent_matches = [
        paths_by_target.get(resolve_links(path)) if path else None
        for path in annotations.adjacent_paths
    ]
    uses_adjacent_paths = any(adjacent_matches)
    paths_by_stem = defaultdict(list)
    paths_by_sanitized_stem = defaultdict(list)
    for path in paths:
        stem = get_stem(get_file_name(path))
        paths_by_stem[stem].append(path)
        paths_by_sanitized_stem[_sanitize_stem(stem)].append(path)

    images_by_path: dict[str, AnnotatedImage] = {}
    unmatched_images = []
    for image, adjacent_path, match in zip(
        annotations.images, annotations.adjacent_paths, adjacent_matches, strict=True
    ):
        if uses_adjacent_paths and adjacent_path:
            if match is None:
                continue  # The image exists, in a split outside `paths`.
        else:
            candidates = paths_by_stem[get_stem(image.name)]
            if not candidates and annotations.format_name == "LabelMe":
                # Renaming an image together with its JSON file leaves `imagePath` stale.
                candidates = paths_by_stem[get_stem(image.origin)]
            elif not candidates:
                candidates = paths_by_sanitized_stem[_get_label_studio_stem(image.name)]
            match = _select_path(image, candidates)
        if match is None:
            unmatched_images += [image] if image.annotations else []
        elif (first := images_by_path.setdefault(match, image)) is not image:
            raise InputError(
                f"{_describe_image(first)} and {_describe_image(image)} both match "
                f"{redact_url(match)}. Remove one, or set ",
                Parameter("labels"),
                " to the annotations of one split.",
            )
    if unmatched_images or not images_by_path:
        raise _create_unmatched_error(annotations, unmatched_images, paths[0])
    return images_by_path


def check_yolo_directories(paths: Sequence[str], labeled_paths: Sequence[str]) -> None:
    """Raise InputError if a directory of `paths` has no label file, as in another split."""
    labeled_directories = set(map(posixpath.dirname, labeled_paths))
    for directory in map(posixpath.dirname, paths):
        if directory not in labeled_directories:
            raise InputError(
                f"No image in {redact_url(directory)} has a YOLO label file, so all would count "
                "as background. Narrow ",
                Parameter("images"),
                ", and pass panel-free images as ",
                Parameter("negatives"),
                ".",
            )


def _get_label_studio_stem(name: str) -> str:
    """Return the sanitized stem of the file that Label Studio imported as `name`."""
    file_name = posixpath.basename(unquote(name).replace("\\", "/"))
    return _sanitize_stem(get_stem(_LABEL_STUDIO_PREFIX.sub("", file_name)))


def _sanitize_stem(stem: str) -> str:
    """Return `stem` as Label Studio stores an upload: with underscores, without punctuation."""
    return re.sub(r"[^-\w.]", "", stem.replace(" ", "_"))


def _select_path(image: AnnotatedImage, candidates: Sequence[str]) -> str | None:
    """Prefer the most trailing directories in common, then an equal file suffix."""
    if len(candidates) < 2:
        return next(iter(candidates), None)
    scores = [_score_match(image.name, redact_url(path)) for path in candidates]
    best_score = max(scores)
    best = [path for path, score in zip(candidates, scores, strict=True) if score == best_score]
    if len(best) > 1:
        raise InputError(
            f"{_describe_image(image)} matches both {redact_url(best[0])} and "
            f"{redact_url(best[1])}. Rename one, or narrow ",
            Parameter("images"),
            ".",
        )
    return best[0]


def _score_match(name: str, path: str) -> tuple[int, bool, bool]:
    name_parts, path_parts = (normalize_name(text).split("/")[::-1] for text in (name, path))
    directory_pairs = zip(
        (part for part in name_parts[1:] if part not in _TREE_DIRECTORIES),
        (part for part in path_parts[1:] if part not in _TREE_DIRECTORIES),
        strict=False,
    )
    common_count = len(list(takewhile(lambda pair: pair[0] == pair[1], directory_pairs)))
    is_in_image_tree = path_parts[1:2] == ["images"]
    return common_count, name_parts[0] == path_parts[0], is_in_image_tree


def _describe_image(image: AnnotatedImage) -> str:
    if image.name == image.origin:
        return image.origin
    return f"'{redact_url(image.name)}' in {image.origin}"


def _create_unmatched_error(
    annotations: AnnotationSet, unmatched_images: Sequence[AnnotatedImage], example_path: str
) -> InputError:
    images = unmatched_images or annotations.images
    detail = f": {len(images):,}, such as {_describe_image(images[0])}" if images else ""
    return InputError(
        f"{annotations.format_name} annotations match no image file{detail}. The images are "
        f"named like {redact_url(example_path)}. Add the missing files to ",
        Parameter("images"),
        ", or remove their annotations.",
    )

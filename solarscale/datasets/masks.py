"""Chips cut from individual image files, with raster masks, annotations or no labels."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import cv2
import numpy as np

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.datasets.annotations.masks import AnnotationMask, open_annotation_masks
from solarscale.datasets.annotations.reading import read_annotations
from solarscale.datasets.chips import ChipSample, ChipSpec, Dataset
from solarscale.datasets.mask_files import MaskFile, open_mask
from solarscale.datasets.mask_values import infer_label_mapping, parse_mask_value
from solarscale.geo.window import Window
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.imagery.readers.pixels import read_window_into
from solarscale.imagery.source import Source

_MASK_SUFFIX_PATTERN = re.compile(r"[_\-. ](mask|label|labels|gt|seg)$")
_MIN_SCENE_COUNT = 5
_MAX_IMAGES_PER_RUN = 8
_AREA_SIDE_CHIPS = 4


@dataclass(frozen=True)
class FileChip:
    """A window of one image file and of its mask. It implements `Chip`.

    Attributes:
        source: The image.
        window: The chip, in the image's pixels.
        bands: The bands to read.
        scale: Output pixels per image pixel.
        mask: The mask, or None for a panel-free image.
        label_mapping: (mask value, label) pairs.
        area: The split group.
        has_panels: Whether the mask marks a panel in `window`.
    """

    source: Source
    window: Window
    bands: tuple[str, ...]
    scale: float
    mask: MaskFile | AnnotationMask | None
    label_mapping: tuple[tuple[int, int], ...]
    area: str
    has_panels: bool

    @property
    def name(self) -> str:
        """The file name, with the window's corner if the chip is part of the image."""
        file_name = PurePosixPath(str(self.source)).name
        if self.window == self.source.window:
            return file_name
        return f"{file_name}@{self.window.top},{self.window.left}"

    @property
    def identity(self) -> str:
        """Text that enters checkpoint and trial keys, so its format must not change."""
        top, left, bottom, right = self.window
        window_text = f"Window({top=}, {left=}, {bottom=}, {right=})"
        mask_version = self.mask.version if self.mask else None
        return (
            f"({self.source.identity!r}, {window_text}, {self.scale!r}, "
            f"{mask_version!r}, {self.label_mapping!r})"
        )

    def load(self) -> ChipSample:
        """Read the chip and resize it by `scale`. Nodata pixels are black and ignored."""
        pixels = np.empty((*self.window.shape, len(self.bands)), np.uint8)
        nodata_mask = read_window_into(pixels, self.source, self.window, self.bands)
        labels = np.zeros(self.window.shape, np.uint8)
        if self.mask:
            values = self.mask.read_values(self.window)
            for value, label in self.label_mapping:
                labels[values == value] = label
        if nodata_mask is not None:
            pixels[nodata_mask] = 0
            labels[nodata_mask] = IGNORE_LABEL
        return resize_sample(ChipSample(pixels, labels), self.scale)


def resize_sample(sample: ChipSample, scale: float) -> ChipSample:
    """Resize a sample by `scale`. Each new pixel gets the label that covers most of it."""
    height, width = (max(1, round(side * scale)) for side in sample.labels.shape)
    if (height, width) == sample.labels.shape:
        return sample
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR

    def resize_plane(plane: np.ndarray) -> np.ndarray:
        return cv2.resize(plane, (width, height), interpolation=interpolation)

    pixels = np.dstack([resize_plane(band) for band in np.moveaxis(sample.pixels, 2, 0)])
    labels = np.unique(sample.labels)
    fractions = [resize_plane((sample.labels == label).astype(np.float32)) for label in labels]
    return ChipSample(pixels, labels[np.argmax(fractions, axis=0)])


def build_file_chips(
    sources: Sequence[Source], dataset: Dataset, spec: ChipSpec, chip_px: int
) -> list[FileChip]:
    """Pair images with their masks, and cut large images into chips.

    Args:
        sources: The dataset's images.
        dataset: Its `labels` are masks or annotations, or unset for panel-free images.
        spec: The resolution, bands and classes of the samples.
        chip_px: The side of a chip in pixels of `spec.gsd`. Images of up to twice this side
            are not cut.

    Returns:
        The chips, in the order of `sources`.

    Raises:
        InputError: An image lacks a mask, a band or a pixel size, or a mask is invalid.
    """
    masks = _open_masks(sources, dataset, spec)
    chips_with_values = []
    values_by_mask: dict[str, set[int]] = defaultdict(set)
    for source, mask, area in zip(sources, masks, _assign_areas(sources), strict=True):
        source.get_band_indices(spec.bands)  # Raises InputError if a band is missing.
        image_chip = FileChip(
            source=source,
            window=source.window,
            bands=spec.bands,
            scale=_get_source_gsd(source, dataset, spec) / spec.gsd,
            mask=mask,
            label_mapping=(),
            area=area,
            has_panels=False,
        )
        for chip in _cut_image(image_chip, chip_px, split_area=len(sources) < _MIN_SCENE_COUNT):
            values = []
            if mask:
                values = np.unique(mask.read_values(chip.window)).tolist()
            if isinstance(mask, MaskFile):
                values_by_mask[redact_url(mask.file.path)].update(values)
            chips_with_values.append((chip, values))

    if isinstance(masks[0], AnnotationMask):
        mapping = {label: label for label in (*range(len(spec.classes)), IGNORE_LABEL)}
    else:
        mapping = infer_label_mapping(values_by_mask, dataset.mask_values, spec.classes)
    panel_values = {value for value, label in mapping.items() if label not in (0, IGNORE_LABEL)}
    label_mapping = tuple(mapping.items())
    return [
        replace(chip, label_mapping=label_mapping, has_panels=not panel_values.isdisjoint(values))
        for chip, values in chips_with_values
    ]


def _cut_image(image_chip: FileChip, chip_px: int, *, split_area: bool) -> Iterator[FileChip]:
    """Cut a large image into chips, and with `split_area` into areas of several chips each."""
    side = math.ceil(chip_px / image_chip.scale)
    if max(image_chip.window.shape) <= 2 * side:
        yield image_chip
        return
    area_px = _AREA_SIDE_CHIPS * side
    for window in image_chip.window.iter_tiles(side):
        suffix = f"@{window.top // area_px},{window.left // area_px}" if split_area else ""
        yield replace(image_chip, window=window, area=image_chip.area + suffix)


def _open_masks(
    sources: Sequence[Source], dataset: Dataset, spec: ChipSpec
) -> Sequence[MaskFile | AnnotationMask | None]:
    if not dataset.labels:
        return [None] * len(sources)
    if annotations := read_annotations(dataset):
        if dataset.mask_values:
            raise InputError(
                Parameter("mask_values"),
                f" does not apply to {annotations.format_name} labels. Use ",
                Parameter("categories"),
                ".",
            )
        return open_annotation_masks(annotations, sources, dataset, spec.classes)
    mask_files = _find_mask_files(dataset.labels)
    mapped_values = set(map(parse_mask_value, dataset.mask_values or ()))
    mask_paths = _pair_masks(sources, list(mask_files), dataset.labels)
    return [
        open_mask(mask_files[path], source, mapped_values)
        for source, path in zip(sources, mask_paths, strict=True)
    ]


def _find_mask_files(location: str) -> dict[str, RasterFile]:
    try:
        return {file.path: file for file in find_rasters([location])}
    except InputError as error:
        raise InputError(
            error, " For polygons, set ", Parameter("labels"), " to the vector file itself."
        ) from None


def _get_source_gsd(source: Source, dataset: Dataset, spec: ChipSpec) -> float:
    if source.is_georeferenced:
        source_gsd = float(compute_source_gsds([source])[0])
        return spec.gsd if abs(source_gsd / spec.gsd - 1) < 0.01 else source_gsd
    if dataset.gsd is None:
        raise InputError(
            f"{source} is not georeferenced, so its pixel size is unknown. Set it in meters with ",
            Parameter("gsd"),
            ", or with 'gsd' in the dataset's config entry.",
        )
    return dataset.gsd


def _pair_masks(sources: Sequence[Source], mask_paths: list[str], location: str) -> list[str]:
    """Match masks to images by file stem, and by directory name where that is ambiguous."""
    if len(sources) == len(mask_paths) == 1:
        return mask_paths
    masks_by_stem = defaultdict(list)
    for mask_path in mask_paths:
        stem = PurePosixPath(mask_path).stem.lower()
        for key in {stem, _MASK_SUFFIX_PATTERN.sub("", stem)}:
            masks_by_stem[key].append(mask_path)

    paired_paths = []
    for source in sources:
        image_path = PurePosixPath(source.path)
        matches = [path for path in masks_by_stem[image_path.stem.lower()] if path != source.path]
        if len(matches) > 1:
            directory_matches = [
                path
                for path in matches
                if PurePosixPath(path).parent.name == image_path.parent.name
            ]
            matches = directory_matches or matches
        if len(matches) != 1:
            raise InputError(
                f"{source} has {len(matches) or 'no'} masks named '{image_path.stem}' in "
                f"{redact_url(location)}. Each image needs one mask with its name; pass "
                "panel-free images as ",
                Parameter("negatives"),
                ".",
            )
        paired_paths.append(matches[0])
    return paired_paths


def _assign_areas(sources: Sequence[Source]) -> list[str]:
    """Group images by directory, else by name prefix, else into runs of consecutive names."""
    paths = [PurePosixPath(source.path) for source in sources]
    directories = [str(path.parent) for path in paths]
    prefixes = [re.split(r"[-_]", path.stem)[0] for path in paths]
    for scenes in (directories, prefixes):
        if _MIN_SCENE_COUNT <= len(set(scenes)) < len(paths):
            return scenes

    natural_sort_keys = [
        re.sub(r"\d+", lambda match: match[0].zfill(12), str(path)) for path in paths
    ]
    ranks = np.argsort(sorted(range(len(paths)), key=natural_sort_keys.__getitem__))
    run_length = min(_MAX_IMAGES_PER_RUN, max(1, len(paths) // 10))
    return [f"run{rank // run_length}" for rank in ranks]

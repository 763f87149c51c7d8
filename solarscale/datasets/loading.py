"""Opening a dataset as image sources or as chips."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatch

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.datasets.annotations.embedded_images import resolve_image_locations
from solarscale.datasets.annotations.masks import find_annotated_paths, has_box_annotations
from solarscale.datasets.annotations.reading import has_vector_labels, read_annotations
from solarscale.datasets.chips import Chip, ChipSpec, Dataset
from solarscale.datasets.masks import build_file_chips
from solarscale.datasets.polygons import build_mosaic_chips
from solarscale.imagery.catalog import ImageryRequirements, build_catalog
from solarscale.imagery.discovery.files import RasterFile, get_suffix
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.source import Source

CHIP_PX = 512


def open_sources(dataset: Dataset) -> list[Source]:
    """Build the catalog of a dataset's images.

    Args:
        dataset: Its `include`, `exclude`, `dates` and `asset` select the images.

    Returns:
        The sources in path order. They need not be georeferenced.

    Raises:
        InputError: No image is selected, or a header cannot be read without `accept_gaps`.
    """
    return _load_sources(dataset, None)


def open_ranked_sources(dataset: Dataset, gsd: float, bands: tuple[str, ...]) -> list[Source]:
    """Build the catalog of a georeferenced dataset as a scan does, but accept any resolution.

    Args:
        dataset: The images and their imagery options.
        gsd: The model's pixel size in meters.
        bands: The model's bands.

    Returns:
        The sources, best first.

    Raises:
        InputError: A scan would reject the imagery, for example because it has several years.
    """
    try:
        options = dataset.model_copy(update={"allow_coarse": True})
        return _load_sources(options, ImageryRequirements(gsd, bands))
    except InputError:
        if has_vector_labels(dataset):
            _check_transforms(dataset)
        raise


def _check_transforms(dataset: Dataset) -> None:
    """Polygons on images without georeferencing are usually annotations in pixels."""
    sources = open_sources(dataset)
    if not any(source.transform for source in sources):
        is_archive = get_suffix(dataset.labels or "") == ".zip"
        raise InputError(
            f"{sources[0]} has no georeferencing, which the polygons in "
            f"{redact_url(dataset.labels)} require. Georeference the images, or set ",
            Parameter("labels"),
            " to masks or to COCO, YOLO or LabelMe annotations.",
            " Extract annotations from their ZIP archive first." if is_archive else "",
        ) from None


def _load_sources(dataset: Dataset, requirements: ImageryRequirements | None) -> list[Source]:
    path_filter = _create_path_filter(dataset)
    catalog = build_catalog(
        resolve_image_locations(dataset),
        _clear_exclude(dataset),
        requirements,
        path_filter=path_filter,
    )
    if not (catalog.sources or catalog.problems or catalog.mixed_years):
        raise _create_empty_selection_error(dataset)
    catalog.validate(allow_corrupt=dataset.accept_gaps)
    if catalog.mixed_years:
        raise InputError(catalog.mixed_years.message)
    if dataset.accept_gaps:
        return [replace(source, skip_errors=True) for source in catalog.sources]
    return catalog.sources


def list_images(dataset: Dataset) -> list[RasterFile]:
    """List the files of `open_sources`, reading headers only if `dataset.dates` is set.

    Raises:
        InputError: No image is selected.
    """
    files = find_rasters(resolve_image_locations(dataset), _clear_exclude(dataset))
    is_selected = _create_path_filter(dataset)
    files = [file for file in files if is_selected(file.path)]
    if not files:
        raise _create_empty_selection_error(dataset)
    if not dataset.dates:
        return files
    paths_in_range = {source.path for source in open_sources(dataset)}
    return [file for file in files if file.path in paths_in_range]


def open_chips(dataset: Dataset, spec: ChipSpec, chip_px: int = CHIP_PX) -> Sequence[Chip]:
    """Cut a dataset into chips, without loading their pixels.

    Args:
        dataset: The images and labels.
        spec: The resolution, bands and classes of the samples.
        chip_px: The nominal side of a chip, in pixels of `spec.gsd`.

    Returns:
        Mosaic chips for polygon labels, and file chips for all others.

    Raises:
        InputError: The images or labels are invalid, or do not belong together.
    """
    if has_box_annotations(dataset, spec.classes):
        raise InputError(
            f"{redact_url(dataset.labels)} has bounding boxes, which cannot validate a model or "
            "test a sweep. Use polygons or masks there."
        )
    uses_polygons = has_vector_labels(dataset) if dataset.labels else dataset.labelled_area
    if uses_polygons:
        sources = open_ranked_sources(dataset, spec.gsd, spec.bands)
        return build_mosaic_chips(sources, dataset, spec, chip_px)
    if dataset.labelled_area:
        raise InputError(
            Parameter("labelled_area", dataset.labelled_area),
            " requires polygon labels. In masks, mark unlabeled pixels with a value that ",
            Parameter("mask_values"),
            " maps to 'ignore'.",
        )
    return build_file_chips(open_sources(dataset), dataset, spec, chip_px)


def _clear_exclude(dataset: Dataset) -> Dataset:
    """A dataset's `exclude` has the syntax of its `include`, so the path filter applies both."""
    return dataset.model_copy(update={"exclude": ()})


def _create_path_filter(dataset: Dataset) -> Callable[[str], bool]:
    """An image that COCO or LabelMe labels do not mention is unlabeled, not panel-free."""
    if dataset.categories and read_annotations(dataset) is None:
        raise InputError(
            Parameter("categories"), " applies only to COCO, YOLO and LabelMe labels. Remove it."
        )
    annotated_paths = find_annotated_paths(dataset)

    def is_selected(path: str) -> bool:
        if annotated_paths is not None and path not in annotated_paths:
            return False
        return _matches_any(path, dataset.include) and not _matches_any(path, dataset.exclude)

    return is_selected


def _matches_any(path: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(path, f"*/{pattern}") for pattern in patterns)


def _create_empty_selection_error(dataset: Dataset) -> InputError:
    return InputError(
        f"{redact_url(dataset.images)}: no image matches ",
        Parameter("include"),
        ", ",
        Parameter("exclude"),
        " and ",
        Parameter("dates"),
        ". Widen the selection.",
    )

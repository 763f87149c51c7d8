"""Chips cut from georeferenced imagery with polygon labels, on the grid that a scan uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import shapely

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.datasets.chips import ChipSample, ChipSpec, Dataset
from solarscale.geo.crs import LONLAT, compute_meters_per_degree
from solarscale.geo.grid import Grid
from solarscale.geo.rasterization import rasterize_shapes
from solarscale.geo.vectors import find_column, read_polygons
from solarscale.geo.window import Window
from solarscale.imagery.catalog import extend_zones
from solarscale.imagery.footprints import compute_footprints, compute_grid_windows
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import Source

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_MIN_AREA_COUNT = 8
_MIN_CHIP_PX = 128
_MAX_AREA_SIDE_M = 2500
_LABEL_MARGIN_M = 50
_MIN_LABELED_FRACTION = 0.1
_MIN_LABEL_COUNT = 5
_MAX_SPARSE_AREA_M2 = 1e6
"""Up to this area, fewer than `_MIN_LABEL_COUNT` labels may plausibly be all the panels."""


@dataclass(frozen=True, eq=False)
class MosaicChip:
    """A window of a zone's mosaic with its polygons. It implements `Chip`.

    Attributes:
        name: The zone and the window's corner.
        sources: The images that touch the window, best first.
        grid: The zone's grid. The window and all geometry are in its pixel coordinates.
        window: The extent of the chip.
        bands: The bands to read.
        shapes: (polygon, label) pairs that intersect the window.
        valid_region: The part of the window that is labeled and that the zone owns.
        area: The split group.
    """

    name: str
    sources: tuple[Source, ...]
    grid: Grid
    window: Window
    bands: tuple[str, ...]
    shapes: tuple[tuple[shapely.Geometry, int], ...]
    valid_region: shapely.Geometry
    area: str = ""

    @property
    def has_panels(self) -> bool:
        """Whether a non-background polygon intersects `valid_region`."""
        return any(self.valid_region.intersects(shape) for shape, label in self.shapes if label)

    @property
    def identity(self) -> str:
        """Text that enters checkpoint and trial keys, so its format must not change."""
        shapes = [(shape.wkb_hex, label) for shape, label in self.shapes]
        sources = [source.identity for source in self.sources]
        return repr((self.name, sources, shapes, self.valid_region.wkb_hex))

    def load(self) -> ChipSample:
        """Read the chip. Pixels that are unobserved or outside `valid_region` are ignored."""
        image = read_mosaic(self.sources, self.grid, self.window, self.bands)
        shapes = list(self.shapes)
        invalid_region = shapely.box(*self.window.bounds) - self.valid_region
        if not invalid_region.is_empty:
            shapes.append((invalid_region, IGNORE_LABEL))
        labels = rasterize_shapes(shapes, self.window)
        labels[image.acquisition_index == 0] = IGNORE_LABEL
        return ChipSample(image.pixels, labels)


def build_mosaic_chips(
    sources: Sequence[Source], dataset: Dataset, spec: ChipSpec, chip_px: int
) -> list[MosaicChip]:
    """Cut the mosaic of georeferenced images into chips.

    Args:
        sources: The result of `open_ranked_sources`.
        dataset: Its `labels` are polygons, or unset for panel-free images.
        spec: The resolution, bands and classes of the samples.
        chip_px: The side of a chip. It is halved until enough chips have panels for a split.

    Returns:
        The chips that overlap the labeled area.

    Raises:
        InputError: A source or label is invalid, or no polygon overlaps the images.
    """
    polygons, labels = read_labels(dataset, spec.classes)
    cut_chips = partial(_cut_chips, sources, polygons, labels, read_labeled_area(dataset), spec)

    chips = list(cut_chips(chip_px))
    if len(polygons) and not any(chip.shapes for chip in chips):
        restriction = f" within {dataset.labelled_area}" if dataset.labelled_area else ""
        raise create_no_overlap_error(dataset.labels, dataset.images + restriction)
    check_label_extent(polygons, compute_footprints(sources, LONLAT), dataset)
    while 0 < sum(chip.has_panels for chip in chips) < _MIN_AREA_COUNT and chip_px > _MIN_CHIP_PX:
        chip_px //= 2
        chips = list(cut_chips(chip_px))
    return _assign_areas(chips, chip_px, spec.gsd)


def create_no_overlap_error(polygons_location: str | None, images_location: str) -> InputError:
    """Return the error for polygons that all lie outside the imagery."""
    return InputError(
        f"No polygon of {redact_url(polygons_location)} overlaps {redact_url(images_location)}. "
        "Check that they belong together, and that both declare the correct CRS."
    )


def check_label_extent(polygons: np.ndarray, footprints: np.ndarray, dataset: Dataset) -> None:
    """Require `labelled_area` if the labels span only a small part of the imagery.

    Args:
        polygons: The labels, in longitude and latitude.
        footprints: The polygons of the area to train or evaluate on, in longitude and latitude.
        dataset: The dataset of the labels.

    Raises:
        InputError: The labels' convex hull, with a margin, covers under a tenth of `footprints`.
    """
    if dataset.labelled_area or not len(polygons) or not shapely.area(footprints).any():
        return
    hull = shapely.geometrycollections(polygons).convex_hull
    meters_per_degree = compute_meters_per_degree(hull.centroid.y)
    total_area = shapely.area(footprints).sum()
    is_small = total_area * meters_per_degree.prod() <= _MAX_SPARSE_AREA_M2
    if is_small and len(polygons) < _MIN_LABEL_COUNT:
        return
    extent = hull.buffer(_LABEL_MARGIN_M / meters_per_degree[0])
    nearby_footprints = footprints[shapely.STRtree(footprints).query(extent)]
    fraction = shapely.area(shapely.intersection(nearby_footprints, extent)).sum() / total_area
    if fraction < _MIN_LABELED_FRACTION:
        raise InputError(
            f"The labels in {redact_url(dataset.labels)} span only {fraction:.1%} of "
            f"{redact_url(dataset.images)}, and unlabeled panels would count as background. Set ",
            Parameter("labelled_area"),
            " to a polygon around the area that was searched for panels, even if that is all.",
        )


def read_labeled_area(dataset: Dataset) -> shapely.Geometry | None:
    """Read the union of `dataset.labelled_area` in longitude and latitude, or None if unset."""
    if not dataset.labelled_area:
        return None
    return read_polygons(dataset.labelled_area, dataset.crs).union_all()


def read_labels(dataset: Dataset, classes: Sequence[str]) -> tuple[np.ndarray, list[int]]:
    """Read a dataset's polygon labels.

    Args:
        dataset: Its `labels` are a vector file, or unset.
        classes: Class names by label.

    Returns:
        The polygons in longitude and latitude, and the label of each, possibly `IGNORE_LABEL`.

    Raises:
        InputError: The file is invalid, or a polygon's class is missing or unknown.
    """
    if dataset.labels is None:
        return np.empty(0, object), []
    frame = read_polygons(dataset.labels, dataset.crs)
    if dataset.class_column is None:
        if len(classes) > 2:
            raise InputError(
                f"{dataset.labels}: the model has several classes. Set ",
                Parameter("class_column"),
                " to the column with the class.",
            )
        return frame.geometry.to_numpy(), [1] * len(frame)

    labels_by_name = {str(label): label for label in range(len(classes))} | {"ignore": IGNORE_LABEL}
    labels_by_name |= {name.casefold(): label for label, name in enumerate(classes)}
    names = parse_class_names(frame, dataset.class_column, dataset.labels)
    if unknown_names := set(names) - set(labels_by_name):
        raise InputError(
            f"{dataset.labels}: '{min(unknown_names)}' in the column {dataset.class_column} is "
            f"not a class. Use {', '.join(classes)} or ignore, or add it to 'classes'."
        )
    return frame.geometry.to_numpy(), [labels_by_name[name] for name in names]


def parse_class_names(frame: GeoDataFrame, column: str, location: str) -> list[str]:
    """Normalize a column of class names or class indices.

    Args:
        frame: The rows of a vector file.
        column: The class column.
        location: The file to name in an error.

    Returns:
        One stripped, case-folded name per row. An index stored as a float, such as 1.0, gives "1".

    Raises:
        InputError: The column does not exist.
    """
    values = frame[find_column(frame, column, location)]
    return [str(value).strip().casefold().removesuffix(".0") for value in values]


def _cut_chips(
    sources: Sequence[Source],
    polygons: np.ndarray,
    labels: Sequence[int],
    labeled_area: shapely.Geometry | None,
    spec: ChipSpec,
    chip_px: int,
) -> Iterator[MosaicChip]:
    for zone_name, zone in extend_zones(sources, {}).items():
        grid = zone.create_grid(spec.gsd)
        zone_region = zone.polygon.segmentize(0.001)
        if labeled_area is not None:
            zone_region &= labeled_area
        zone_region_px = grid.from_lonlat(zone_region)
        shapely.prepare(zone_region_px)
        polygons_px = grid.from_lonlat(polygons)
        tree = shapely.STRtree(polygons_px)
        for window, window_sources in _plan_windows(sources, grid, chip_px):
            box = shapely.box(*window.bounds)
            valid_region = box if zone_region_px.contains(box) else box & zone_region_px
            if not valid_region.area:
                continue
            indices = np.sort(tree.query(box, "intersects")).tolist()
            shapes = tuple((polygons_px[index], labels[index]) for index in indices)
            name = f"{zone_name}@{window.top},{window.left}"
            yield MosaicChip(name, window_sources, grid, window, spec.bands, shapes, valid_region)


def _plan_windows(
    sources: Sequence[Source], grid: Grid, chip_px: int
) -> Iterator[tuple[Window, tuple[Source, ...]]]:
    """Yield each tile of the grid that has imagery, shrunk to that imagery, with its sources."""
    parts_by_tile: dict[Window, list[tuple[Source, Window]]] = defaultdict(list)
    for source, window in zip(sources, compute_grid_windows(sources, grid), strict=True):
        for part in window.iter_tiles(chip_px):
            parts_by_tile[part.snap_outward(chip_px)].append((source, part))
    for tile in sorted(parts_by_tile):
        tile_sources, parts = zip(*parts_by_tile[tile], strict=True)
        yield Window.from_windows(parts), tile_sources


def _assign_areas(chips: list[MosaicChip], chip_px: int, gsd: float) -> list[MosaicChip]:
    """Use as areas the largest squares of which enough remain for a split."""
    counted_chips = [chip for chip in chips if chip.has_panels] or chips
    area_px = chip_px
    while area_px * gsd < _MAX_AREA_SIDE_M:
        if len({_format_area(chip, 2 * area_px) for chip in counted_chips}) < _MIN_AREA_COUNT:
            break
        area_px *= 2
    return [replace(chip, area=_format_area(chip, area_px)) for chip in chips]


def _format_area(chip: MosaicChip, area_px: int) -> str:
    return f"{chip.grid.crs}@{chip.window.top // area_px},{chip.window.left // area_px}"

"""The report's maps, as PNG images. Labels and legends are left to the HTML page."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
import pyarrow.compute as pc
import shapely

from solarscale.analysis.aggregation.region_sets import get_region_sources, read_region_sets
from solarscale.atlas.derived import get_valid_derived
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.core.plotting import PALETTE
from solarscale.geo.boxes import compute_box_centers, compute_total_bounds
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.regions import Regions
from solarscale.outputs.coverage import CoverageRenderer
from solarscale.outputs.statuses import STATUS_COLUMNS, compute_display_statuses

_UNOBSERVED_BGR = (31, 23, 18)
_OBSERVED_BGR = (74, 60, 50)
# For maps without dots, which would need a dark background.
_BRIGHT_OBSERVED_BGR = (214, 170, 120)
_BORDER_BGR = (125, 108, 92)
_BACKGROUND_STATUSES = ("unobserved", "unchanged")
_MAX_INDIVIDUAL_DOTS = 4000
_DOT_CELL_PX = 8
_MAX_BORDERS = 3000
_MAX_LABELS = 40
# The estimated size of a label's character, as a fraction of the map's width.
_CHARACTER_WIDTH = 0.014
_CHARACTER_HEIGHT = 0.032
# The fractional bits of OpenCV's fixed-point coordinates.
_SUBPIXEL_BITS = 4


class ScaleBar(NamedTuple):
    """A round distance in meters, and its fraction of the map's width."""

    length_m: float
    width_fraction: float


class MapLabel(NamedTuple):
    """A region's name, centered at fractions of the map's width and height."""

    text: str
    x_fraction: float
    y_fraction: float


@dataclass(frozen=True)
class MapCanvas:
    """An equirectangular view of the coverage of all years, true to scale at its center.

    Attributes:
        coverage_by_year: The coverage of each year.
        regions: The regions whose borders are drawn.
        bounds: West, south, east and north of the coverage, in degrees.
        meters_per_px: The scale at the center.
        pixels_per_degree: The scale along x and y. It is negative along y.
        size_px: The width and height of the image.
    """

    coverage_by_year: dict[int, CoverageRenderer]
    regions: Regions
    bounds: np.ndarray
    meters_per_px: float
    pixels_per_degree: np.ndarray
    size_px: np.ndarray

    @classmethod
    def from_atlas(cls, atlas: Atlas, width_px: int) -> Self:
        """Fit a canvas that is `width_px` wide to the coverage of `atlas`, with a 4% margin."""
        coverage_by_year = {
            year: CoverageRenderer.from_table(atlas.get_scan_table("coverage", year))
            for year in atlas.manifest.years
        }
        boxes = np.vstack([coverage.boxes for coverage in coverage_by_year.values()])
        bounds = compute_total_bounds(boxes) if len(boxes) else np.array([0, 0, 1, 1])
        meters_per_degree = compute_meters_per_degree(compute_box_centers(bounds)[1])
        extent_m = (bounds[2:] - bounds[:2]) * meters_per_degree
        meters_per_px = extent_m.max() / (0.92 * width_px)
        height_px = max(int(extent_m[1] / meters_per_px + 0.08 * width_px), width_px // 3)
        return cls(
            coverage_by_year,
            regions=_select_regions(atlas),
            bounds=bounds,
            meters_per_px=meters_per_px,
            pixels_per_degree=meters_per_degree * (1, -1) / meters_per_px,
            size_px=np.array([width_px, height_px]),
        )

    def compute_scale_bar(self) -> ScaleBar:
        """Return the longest round distance that spans at most a fifth of the width."""
        width_m = self.size_px[0] * self.meters_per_px
        max_length_m = width_m / 5
        magnitude = 10 ** np.floor(np.log10(max_length_m))
        length_m = max(step * magnitude for step in (1, 2, 5) if step * magnitude <= max_length_m)
        return ScaleBar(length_m, length_m / width_m)

    def place_labels(self) -> list[MapLabel]:
        """Label the regions in descending order of visible area, skipping labels that collide."""
        if len(self.regions) > _MAX_BORDERS:
            return []
        width, height = self.size_px.tolist()
        visible_parts = shapely.clip_by_rect(self._project_regions(), 0, 0, width, height)
        areas_px = shapely.area(visible_parts)
        labels: list[MapLabel] = []
        label_boxes: list[shapely.Geometry] = []
        for index in np.argsort(-areas_px, stable=True)[: np.count_nonzero(areas_px)].tolist():
            name = self.regions.names[index]
            half_size = np.array([len(name) * _CHARACTER_WIDTH, _CHARACTER_HEIGHT]) * width / 2
            center = shapely.get_coordinates(visible_parts[index].point_on_surface())[0]
            center[1] -= 1.5 * half_size[1]  # Keeps the dots of a tiny region visible.
            center = center.clip(half_size, self.size_px - half_size)
            box = shapely.box(*(center - half_size), *(center + half_size))
            if not shapely.intersects(box, label_boxes).any():
                label_boxes.append(box)
                labels.append(MapLabel(name, *(center / self.size_px).tolist()))
        return labels[:_MAX_LABELS]

    def render_map(
        self, year: int, table_file: TableFile | None = None, *, by_status: bool = False
    ) -> str:
        """Render a year's coverage and the region borders.

        Args:
            year: A published year.
            table_file: Installations or changes to draw as dots.
            by_status: Whether to color the dots by `compute_display_statuses`.

        Returns:
            A PNG image as a data URL.
        """
        width, height = self.size_px.tolist()
        coverage = self.coverage_by_year[year]
        mask = coverage.render_mask(self.bounds, self._lonlat_to_pixels, (height, width))
        observed_bgr = _OBSERVED_BGR if table_file else _BRIGHT_OBSERVED_BGR
        image = np.array([_UNOBSERVED_BGR, observed_bgr], np.uint8)[mask.view(np.uint8)]
        if 0 < len(self.regions) <= _MAX_BORDERS:
            self._draw_borders(image)
        if table_file:
            _draw_dots(image, self._read_points(table_file, by_status))
        png = cv2.imencode(".png", image, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1].tobytes()
        return "data:image/png;base64," + base64.b64encode(png).decode()

    def _lonlat_to_pixels(self, lonlat: np.ndarray) -> np.ndarray:
        center = compute_box_centers(self.bounds)
        return (lonlat - center) * self.pixels_per_degree + self.size_px / 2

    def _project_regions(self) -> np.ndarray:
        return shapely.transform(self.regions.polygons, self._lonlat_to_pixels)

    def _draw_borders(self, image: np.ndarray) -> None:
        height, width = image.shape[:2]
        outlines = shapely.boundary(self._project_regions())
        lines = shapely.get_parts(shapely.clip_by_rect(outlines, -9, -9, width + 9, height + 9))
        lines = shapely.simplify(lines, 0.4, preserve_topology=False)
        polylines = [_to_fixed_point(shapely.get_coordinates(line)) for line in lines if line]
        cv2.polylines(image, polylines, False, _BORDER_BGR, 1, cv2.LINE_AA, _SUBPIXEL_BITS)

    def _read_points(self, table_file: TableFile, by_status: bool) -> dict[str, np.ndarray]:
        """Return the (n, 2) centers of the rows in pixels, for each key of `PALETTE`."""
        rows = table_file.read(None, ["bbox", *STATUS_COLUMNS] if by_status else ["bbox"])
        centers = self._lonlat_to_pixels(compute_box_centers(get_row_bounds(rows)))
        if not by_status:
            return {"installation": centers}
        statuses = compute_display_statuses(rows)
        return {status: centers[pc.equal(statuses, status).to_numpy()] for status in PALETTE}


def _select_regions(atlas: Atlas) -> Regions:
    """Return the stored set with the fewest regions. A file's set takes precedence over a grid."""
    region_sets = read_region_sets(atlas) if get_valid_derived(atlas, "stats") else {}
    if not region_sets:
        return Regions.create_empty()
    sources = get_region_sources(atlas)
    name = min(region_sets, key=lambda name: (not sources[name].regions, len(region_sets[name])))
    return region_sets[name]


def _to_fixed_point(points: np.ndarray) -> np.ndarray:
    return np.round((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)


def _bin_points(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the center and the point count of each occupied grid cell, and each point's cell."""
    cell_ids = (points // _DOT_CELL_PX).astype(int) @ (1, 1 << 16)
    cell_ids, point_cells, counts = np.unique(cell_ids, return_inverse=True, return_counts=True)
    cells = np.column_stack([cell_ids & 0xFFFF, cell_ids >> 16])
    return (cells + 0.5) * _DOT_CELL_PX, counts, point_cells


def _draw_dots(image: np.ndarray, points_by_group: Mapping[str, np.ndarray]) -> None:
    """Draw a dot per point or, if there are many, a dot per cell that grows with its count.

    Changes are drawn over the background statuses, with the most frequent one of a cell on top.
    """
    bins = {group: _bin_points(points) for group, points in points_by_group.items() if len(points)}
    point_count = sum(map(len, points_by_group.values()))
    max_count = max((np.quantile(counts, 0.99) for _, counts, _ in bins.values()), default=1)
    dots = []
    for group, (centers, counts, point_cells) in bins.items():
        if point_count > _MAX_INDIVIDUAL_DOTS:
            radii = _DOT_CELL_PX / 2 * (0.2 + 0.8 * np.sqrt(counts / max_count).clip(0, 1))
        else:
            centers, counts = points_by_group[group], counts[point_cells]
            radii = np.full(len(centers), np.clip(160 / np.sqrt(point_count + 1), 3, 8))
        is_foreground = group not in _BACKGROUND_STATUSES
        fixed_radii = np.round(radii * (1 if is_foreground else 0.6) * 2**_SUBPIXEL_BITS)
        columns = (counts.tolist(), _to_fixed_point(centers).tolist(), fixed_radii.tolist())
        dots += [(is_foreground, *values, group) for values in zip(*columns, strict=True)]
    for _, _, center, radius, group in sorted(dots):
        bgr = tuple(bytes.fromhex(PALETTE[group].removeprefix("#")))[::-1]
        cv2.circle(image, center, int(radius), bgr, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)

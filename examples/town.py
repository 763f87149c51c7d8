"""Generate synthetic imagery of a town for the demo and the tests. It is no accuracy benchmark."""

import json
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import rasterio
import shapely

from solarscale.geo.grid import Grid

LOT_PX = 96
_ROOF_COLORS = [(168, 92, 70), (150, 140, 130), (190, 180, 165), (120, 100, 90), (200, 200, 200)]
_GRASS_COLOR = (104, 122, 82)
_ROAD_COLOR = (112, 112, 114)
_TREE_COLOR = (52, 76, 48)
_SHADOW_COLOR = (58, 66, 58)
_PANEL_FRAME_COLOR = (150, 160, 175)
_PANEL_COLOR = (48, 58, 92)


@dataclass
class Town:
    """Synthetic imagery and its ground truth.

    Attributes:
        grid: Georeferencing of `pixels`.
        pixels: (y, x, 3) uint8 RGB.
        panels: Panel outlines in pixel coordinates.
        buildings: Building footprints in pixel coordinates.
    """

    grid: Grid
    pixels: np.ndarray
    panels: list[shapely.Polygon]
    buildings: list[shapely.Polygon] = field(default_factory=list)

    def write_files(self, image_path: Path, labels_path: Path | None = None) -> None:
        """Write the imagery as a COG and, if `labels_path` is set, the panels as GeoJSON."""
        image_path.parent.mkdir(parents=True, exist_ok=True)
        height, width, band_count = self.pixels.shape
        with rasterio.open(
            image_path,
            "w",
            driver="COG",
            width=width,
            height=height,
            count=band_count,
            crs=self.grid.crs,
            transform=self.grid.transform,
            dtype="uint8",
            compress="jpeg",
            quality=90,
            overviews="none",
        ) as raster:
            raster.write(self.pixels.transpose(2, 0, 1))
        if labels_path:
            self.write_polygons(self.panels, labels_path)

    def write_polygons(self, polygons: list[shapely.Polygon], path: Path) -> None:
        """Write `polygons`, which are in pixel coordinates, as GeoJSON."""
        features = [
            {"type": "Feature", "properties": {}, "geometry": shapely.geometry.mapping(polygon)}
            for polygon in self.grid.to_lonlat(np.array(polygons))
        ]
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def generate_town(
    seed: int, side_px: int = 1536, panel_fraction: float = 0.3, removed_fraction: float = 0
) -> Town:
    """Generate a square town at 0.3 m per pixel.

    Args:
        seed: Determines the houses and the town's location.
        side_px: Side of the image.
        panel_fraction: Fraction of houses with panels. For one seed, a larger fraction keeps the
            panels of a smaller one.
        removed_fraction: Fraction of houses whose panels, present in any other town of this seed,
            are left out.

    Returns:
        The imagery and its panel outlines.
    """
    rng = np.random.default_rng(seed)
    texture = rng.normal(0, 14, (side_px // 24, side_px // 24, 1))
    texture = cv2.resize(texture, (side_px, side_px))[..., None]
    pixels = (texture + np.array(_GRASS_COLOR)).clip(0, 255).astype(np.uint8)
    for offset in range(0, side_px, 2 * LOT_PX):
        pixels[offset : offset + 16] = _ROAD_COLOR
        pixels[:, 2 * offset : 2 * offset + 16] = _ROAD_COLOR

    panels = []
    buildings = []
    for lot in np.ndindex(side_px // LOT_PX, side_px // LOT_PX):
        center = (np.array(lot) + 0.58) * LOT_PX + rng.uniform(-5, 5, 2)
        house_size = (rng.uniform(40, 54), rng.uniform(28, 36))
        angle = rng.uniform(-25, 25)
        roof_color = _ROOF_COLORS[rng.integers(len(_ROOF_COLORS))]
        panel_size = (rng.uniform(16, 32), rng.uniform(8, 13))
        tree_center = (center + rng.choice([-32, 32], 2)).astype(int)
        cv2.circle(pixels, tree_center, int(rng.integers(5, 11)), _TREE_COLOR, -1, cv2.LINE_AA)
        panel_center = _draw_house(pixels, center, house_size, angle, roof_color)
        buildings.append(shapely.Polygon(cv2.boxPoints((tuple(center), house_size, angle))))
        if removed_fraction <= rng.random() < panel_fraction:
            panels.append(_draw_panel(pixels, panel_center, panel_size, angle))
    noise = rng.normal(0, 4, pixels.shape)
    grid = Grid("EPSG:32632", 0.3, (600_000.0 + 3000 * seed, 5_400_000.0))
    return Town(grid, (pixels + noise).clip(0, 255).astype(np.uint8), panels, buildings)


def _draw_house(
    pixels: np.ndarray, center: np.ndarray, size: tuple[float, float], angle: float, color: tuple
) -> np.ndarray:
    """Draw a gable roof with its shadow, and return the (x, y) center of the sunlit side."""
    offset = np.array([-np.sin(np.radians(angle)), np.cos(np.radians(angle))]) * size[1] / 4
    shaded_color = tuple(0.82 * value for value in color)
    _draw_rectangle(pixels, center + 3, size, angle, _SHADOW_COLOR)
    _draw_rectangle(pixels, center, size, angle, color)
    _draw_rectangle(pixels, center - offset, (size[0], size[1] / 2), angle, shaded_color)
    return center + offset


def _draw_panel(
    pixels: np.ndarray, center: np.ndarray, size: tuple[float, float], angle: float
) -> shapely.Polygon:
    """Draw a framed panel, and return its outline."""
    width, height = size
    _draw_rectangle(pixels, center, size, angle, _PANEL_FRAME_COLOR)
    _draw_rectangle(pixels, center, (width - 1.5, height - 1.5), angle, _PANEL_COLOR)
    return shapely.Polygon(cv2.boxPoints((tuple(center), (width + 1, height + 1), angle)))


def _draw_rectangle(
    pixels: np.ndarray, center: np.ndarray, size: tuple[float, float], angle: float, color: tuple
) -> None:
    corners = cv2.boxPoints((tuple(center), size, angle))
    fixed_point_corners = np.round((corners - 0.5) * 16).astype(np.int32)
    cv2.fillConvexPoly(pixels, fixed_point_corners, color, cv2.LINE_AA, shift=4)


def simulate_reacquisition(town: Town, missing_px: int) -> Town:
    """Return the town offset by 1.5 m, brighter, and without its eastern `missing_px` columns."""
    x, y = town.grid.origin
    pixels = cv2.convertScaleAbs(town.pixels[:, :-missing_px], alpha=1.06, beta=4)
    panels = [panel for panel in town.panels if panel.centroid.x < pixels.shape[1]]
    return Town(replace(town.grid, origin=(x + 1.2, y - 0.9)), pixels, panels)


def main(output_directory: Path) -> None:
    """Write a labeled town for training, and two years of another with its footprints."""
    training_town = generate_town(seed=1)
    training_town.write_files(
        output_directory / "labelled.tif", output_directory / "labelled.geojson"
    )
    earlier = generate_town(seed=2, side_px=3072, panel_fraction=0.22)
    later = generate_town(seed=2, side_px=3072, removed_fraction=0.01)
    later = simulate_reacquisition(later, missing_px=4 * LOT_PX)
    for year, town in ((2022, earlier), (2024, later)):
        image_path = output_directory / str(year) / "town.tif"
        town.write_files(image_path, output_directory / f"{year}.geojson")
    earlier.write_polygons(earlier.buildings, output_directory / "buildings.geojson")
    print(f"Generated a labeled town, and two years of another, in {output_directory}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Counting the changes between repeated scans of real orthophotos, for `benchmarks.accuracy`."""

import math
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import geopandas
import numpy as np
import pyproj
import rasterio
import shapely
from affine import Affine
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

import solarscale
from benchmarks.mosaics import JPEG_OPTIONS, write_geotiff
from solarscale.atlas.schemas import CHANGE_STATUSES
from solarscale.geo.crs import LONLAT

SHIFT_M = (0.64, 0.48)
"""The copy's displacement to the east and to the south: 0.8 m."""
GAMMA = 0.9
NAIP_YEARS = (2016, 2018, 2020)

_NAIP_CRS = "EPSG:26911"
_NAIP_AREAS = {
    "palm_springs_*_95": shapely.box(556_112, 3_734_504, 556_265, 3_734_658),
    "Its southern roof": shapely.box(556_154, 3_734_516, 556_193, 3_734_538),
}
"""In `_NAIP_CRS`. The roof has no arrays in 2016, and the same four in 2018 and 2020."""
_PAIRS_PER_ROW = 4
_MIN_THUMBNAIL_SIDE_M = 36


def write_perturbed_copy(path: Path, output_path: Path) -> None:
    """Write a north-up RGB image as a JPEG GeoTIFF, displaced by `SHIFT_M` and with `GAMMA`.

    The fractional part of the shift resamples the pixels. The integer part moves the geotransform,
    so that adjacent copies still join without a strip of padding.
    """
    with rasterio.open(path) as dataset:
        pixels = dataset.read().transpose(1, 2, 0)
        transform = dataset.transform
        crs = dataset.crs
    fractional_px, integer_px = np.modf(SHIFT_M / _measure_pixel_size_m(transform, crs))
    shifted = cv2.warpAffine(
        pixels,
        np.column_stack([np.eye(2), fractional_px]),
        pixels.shape[1::-1],
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    gamma_table = np.round(255 * np.linspace(0, 1, 256) ** GAMMA).astype(np.uint8)
    shifted_transform = transform @ Affine.translation(*integer_px)
    write_geotiff(output_path, gamma_table[shifted], shifted_transform, crs=crs, **JPEG_OPTIONS)


def _measure_pixel_size_m(transform: Affine, crs: rasterio.CRS) -> np.ndarray:
    """Return the geodesic width and height of the first pixel."""
    corners = np.array([transform @ corner for corner in ((1, 0), (0, 0), (0, 1))])
    longitudes, latitudes = pyproj.Transformer.from_crs(crs, LONLAT, always_xy=True).transform(
        *corners.T
    )
    return np.array(pyproj.Geod(ellps="WGS84").line_lengths(longitudes, latitudes))


def count_repeat_changes(paths: Sequence[Path], model: str) -> Counter[str]:
    """Scan images and their perturbed copies as two years, and run `change`.

    Args:
        paths: Georeferenced RGB images.
        model: The model's name or directory.

    Returns:
        The number of rows of each status, the number that are `inferred`, and the `installations`
        and `area_m2` of each scan, with the prefixes `first_` and `second_`.
    """
    with tempfile.TemporaryDirectory() as directory:
        copy_paths = [Path(directory, f"copy-{index:04}.tif") for index in range(len(paths))]
        for path, copy_path in zip(paths, copy_paths, strict=True):
            write_perturbed_copy(path, copy_path)
        atlas = Path(directory, "atlas")
        first = solarscale.scan(paths, year=2023, out=atlas, model=model, ray="off")
        second = solarscale.scan(copy_paths, year=2024, out=atlas, model=model, ray="off")
        (summary,) = solarscale.change(atlas).years
    return Counter(
        {key: summary[key] for key in (*CHANGE_STATUSES, "inferred")},
        first_installations=first.installations,
        second_installations=second.installations,
        first_area_m2=first.area_m2,
        second_area_m2=second.area_m2,
    )


def compute_naip_changes(naip_directory: Path, model: str) -> geopandas.GeoDataFrame:
    """Scan the subdirectory of each of `NAIP_YEARS`, and return the change rows in their CRS."""
    with tempfile.TemporaryDirectory() as atlas:
        for year in NAIP_YEARS:
            images = naip_directory / str(year)
            solarscale.scan(images, year=year, out=atlas, model=model, ray="off")
        solarscale.change(atlas)
        return geopandas.read_parquet(Path(atlas, "changes")).to_crs(_NAIP_CRS)


def count_naip_statuses(changes: geopandas.GeoDataFrame) -> list[dict[str, Any]]:
    """Count the rows of each status by year, in all imagery and in each of `_NAIP_AREAS`."""
    changes_by_area = {"All": changes}
    changes_by_area |= {name: changes[changes.intersects(box)] for name, box in _NAIP_AREAS.items()}
    rows = []
    for name, area_changes in changes_by_area.items():
        for year in NAIP_YEARS[1:]:
            year_changes = area_changes[area_changes["year"] == year]
            counts = Counter(year_changes["status"])
            rows.append(
                {"Area": name, "Year": year}
                | {status: counts[status] for status in CHANGE_STATUSES}
                | {"inferred": int(year_changes["inferred"].sum())}
            )
    return rows


def plot_removals(changes: geopandas.GeoDataFrame, naip_directory: Path) -> Figure:
    """Draw a contact sheet with each removed site in its previous year and in its year."""
    removals = changes[changes["status"] == "removed"]
    row_count = max(1, math.ceil(len(removals) / _PAIRS_PER_ROW))
    figure = Figure(figsize=(4 * _PAIRS_PER_ROW, 2.3 * row_count + 0.3), layout="constrained")
    figure.suptitle(f"{len(removals)} removals, before and after")
    cells = figure.add_gridspec(row_count, 2 * _PAIRS_PER_ROW)
    for index, removal in enumerate(removals.itertuples()):
        for offset, year in enumerate((int(removal.previous_year), removal.year)):
            axes = figure.add_subplot(cells[2 * index + offset])
            path = _find_nearest_image(naip_directory / str(year), removal.geometry)
            _draw_site(axes, path, removal.geometry)
            axes.set_title(f"{index + 1}: {path.stem}", fontsize=8)
    return figure


def _find_nearest_image(image_directory: Path, outline: shapely.Geometry) -> Path:
    def measure_distance(path: Path) -> float:
        with rasterio.open(path) as dataset:
            return shapely.box(*dataset.bounds).distance(outline.centroid)

    return min(image_directory.glob("*.tif"), key=measure_distance)


def _draw_site(axes: Axes, path: Path, outline: shapely.Geometry) -> None:
    with rasterio.open(path) as dataset:
        left, bottom, right, top = dataset.bounds
        axes.imshow(dataset.read([1, 2, 3]).transpose(1, 2, 0), extent=(left, right, bottom, top))
    # The outline is drawn 1.5 m outside the site, so that it hides no pixel of a small array.
    rings = shapely.get_rings(shapely.get_parts(outline.buffer(1.5)))
    lines = [shapely.get_coordinates(ring) for ring in rings]
    axes.add_collection(LineCollection(lines, colors="#ff9100", linewidths=0.8))
    half_side_m = max(_MIN_THUMBNAIL_SIDE_M / 2, 1.3 * shapely.minimum_bounding_radius(outline))
    x, y = outline.envelope.centroid.coords[0]
    axes.set(xlim=(x - half_side_m, x + half_side_m), ylim=(y - half_side_m, y + half_side_m))
    axes.set(xticks=[], yticks=[])

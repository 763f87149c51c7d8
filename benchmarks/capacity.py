"""Measure plane fits on generated roofs, and outline regularization on real shapes.

python -m benchmarks.capacity POLYGONS [--rasterize]

POLYGONS is a vector file of detections, or with `--rasterize` of labels to trace at 0.2 m.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import rasterio.features
import shapely
from affine import Affine

from solarscale.analysis.capacity.raster_indexing import index_rasters
from solarscale.analysis.capacity.rasters import RasterSet, get_index_key
from solarscale.analysis.capacity.regularization import regularize_outlines
from solarscale.analysis.capacity.surface import measure_orientations
from solarscale.atlas.parquet import serialize_table
from solarscale.core.storage import StoragePrefix
from solarscale.geo.vectors import read_polygons
from tests.helpers.roofs import Village, compute_angle_errors, write_band

GSD = 0.2
TIMED_OUTLINE_COUNT = 100_000


def trace_polygon(polygon: shapely.Geometry) -> shapely.Geometry:
    """Return the union of the pixels whose centers are in a polygon in meters."""
    west, south, east, north = np.array(polygon.bounds) // GSD
    transform = Affine(GSD, 0, west * GSD, 0, -GSD, (north + 1) * GSD)
    shape = (int(north - south) + 1, int(east - west) + 1)
    mask = rasterio.features.rasterize([polygon], shape, transform=transform, dtype="uint8")
    shapes = rasterio.features.shapes(mask, mask, transform=transform)
    return shapely.union_all([shapely.geometry.shape(geometry) for geometry, _ in shapes])


def measure_regularization(path: str, *, rasterize: bool) -> dict[str, float]:
    """Return vertex counts, the agreement with the input, and the CPU time."""
    polygons = read_polygons(path, None).geometry
    if rasterize:
        projected = polygons.to_crs(polygons.estimate_utm_crs())
        polygons = projected.map(trace_polygon).set_crs(projected.crs).to_crs(polygons.crs)
    outlines = polygons[~polygons.is_empty].to_numpy()
    results = regularize_outlines(outlines)
    ious = shapely.area(shapely.intersection(outlines, results))
    ious /= shapely.area(shapely.union(outlines, results))
    start_time = time.process_time()
    regularize_outlines(np.resize(outlines, TIMED_OUTLINE_COUNT))
    cpu_seconds = time.process_time() - start_time
    return {
        "outlines": len(outlines),
        "median_vertices_before": np.median(shapely.get_num_coordinates(outlines)),
        "median_vertices": np.median(shapely.get_num_coordinates(results)),
        "mean_vertices": np.mean(shapely.get_num_coordinates(results)),
        "median_iou": np.median(ious),
        "iou_5th_percentile": np.percentile(ious, 5),
        "min_iou": ious.min(),
        "max_area_error": np.abs(shapely.area(results) / shapely.area(outlines) - 1).max(),
        "valid_fraction": shapely.is_valid(results).mean(),
        "cpu_microseconds": cpu_seconds / TIMED_OUTLINE_COUNT * 1e6,
    }


def measure_plane_fits(gsd: float, noise_m: float, *, has_obstacles: bool) -> dict[str, float]:
    """Return the errors on 400 roofs. Obstacles are a tree, and an outline 1 m over the ridge."""
    village = Village.generate((11.2, 46.6), side_count=20)
    heights, transform = village.render_heights("EPSG:25832", gsd, noise_m, has_obstacles)
    outlines = village.build_outlines(-1.25 if has_obstacles else 0)
    with tempfile.TemporaryDirectory() as directory:
        path = write_band(Path(directory, "dsm.tif"), heights, transform, "EPSG:25832")
        rows = [raster._asdict() for raster in index_rasters(str(path), "dsm", None, None)[0]]
        root = StoragePrefix(directory)
        root.write(get_index_key("index"), serialize_table(pa.Table.from_pylist(rows)))
        start_time = time.process_time()
        tilts, azimuths = measure_orientations(RasterSet(root, "index", "dsm"), outlines)
        cpu_seconds = time.process_time() - start_time
    tilt_errors = np.abs(tilts - village.tilts)
    azimuth_errors = compute_angle_errors(azimuths, village.azimuths)
    return {
        "gsd": gsd,
        "noise_m": noise_m,
        "has_obstacles": has_obstacles,
        "measured_fraction": np.isfinite(tilts).mean(),
        "within_3_and_5_degrees": ((tilt_errors <= 3) & (azimuth_errors <= 5)).mean(),
        "tilt_error_95th_percentile": np.nanpercentile(tilt_errors, 95),
        "azimuth_error_95th_percentile": np.nanpercentile(azimuth_errors, 95),
        "cpu_microseconds": cpu_seconds / len(outlines) * 1e6,
    }


def main(path: str, *flags: str) -> None:
    """Print one JSON object per measurement."""
    reports = [measure_regularization(path, rasterize="--rasterize" in flags)]
    for gsd, noise_m in ((0.5, 0.05), (0.5, 0.15), (1, 0.05), (1, 0.15)):
        reports += [measure_plane_fits(gsd, noise_m, has_obstacles=flag) for flag in (False, True)]
    for report in reports:
        print(json.dumps({name: round(float(value), 4) for name, value in report.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])

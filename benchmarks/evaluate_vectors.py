"""Measure the time and memory of `evaluate --predictions` on rectangles in two UTM zones.

python -m benchmarks.evaluate_vectors [POLYGONS]
"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import geopandas
import numpy as np
import shapely

import solarscale


def write_rectangles(labels_path: Path, predictions_path: Path, polygon_count: int) -> None:
    """Write labels and as many predictions: nine in ten slightly offset, the rest far away."""
    rng = np.random.default_rng(0)
    corners = rng.uniform((9, 48), (15, 52), (polygon_count, 2))
    sizes = rng.uniform(4e-5, 1e-4, (polygon_count, 2))
    is_false_positive = np.arange(polygon_count) % 10 == 0
    offsets = rng.normal(0, 5e-6, (polygon_count, 2)) + 0.01 * is_false_positive[:, None]
    for path, minima in ((labels_path, corners), (predictions_path, corners + offsets)):
        boxes = shapely.box(*minima.T, *(minima + sizes).T)
        columns = {"score": rng.random(polygon_count)}
        geopandas.GeoDataFrame(columns, geometry=boxes, crs=4326).to_parquet(path)


def main(polygon_count: int = 1_000_000) -> None:
    """Print the F1 score, the CPU time and the peak memory as JSON."""
    with tempfile.TemporaryDirectory() as directory:
        labels_path = Path(directory, "labels.parquet")
        predictions_path = Path(directory, "predictions.parquet")
        write_rectangles(labels_path, predictions_path, polygon_count)
        start_time = time.process_time()
        result = solarscale.evaluate(labels_path, predictions=predictions_path)
    cpu_seconds = time.process_time() - start_time
    peak_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    report = {
        "polygons": polygon_count,
        "f1": result.object["f1"],
        "cpu_seconds": round(cpu_seconds, 1),
        "peak_mib": peak_kib // 1024,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

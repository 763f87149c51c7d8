"""Each hand-written fast path against its library alternative, on a synthetic sparse block.

python -m benchmarks.fast_paths [--block-px 8192] [--repeats 5]

Both sides of a comparison run alternately in one process, and their results are checked
against each other. The ratio is the library's fastest time divided by that of solarscale.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import geopandas
import numpy as np
import pyarrow as pa
import rasterio
import rasterio.features
import shapely
import zarr
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from zarr.codecs import ZstdCodec

from benchmarks.processes import format_table
from solarscale.analysis.sql.ogr import write_vector_file
from solarscale.atlas.parquet import TableFile, write_table
from solarscale.atlas.rasters import SCAN_VARIABLES, RasterStore, ZoneRasters
from solarscale.atlas.schemas import build_geo_schema, build_geo_table
from solarscale.atlas.shards import MIXED, UNOBSERVED, Shard, compute_chunk_px
from solarscale.core.executor import SerialExecutor
from solarscale.core.progress import ignore_progress
from solarscale.core.storage import StoragePrefix
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.outputs.exporters.cogs import CogWriter
from solarscale.outputs.exporters.tile_archives import write_tile_archive
from solarscale.outputs.exporters.tiling import ZOOMS
from solarscale.postprocessing.joining import label_connected_nodes
from solarscale.postprocessing.tracing import trace_outlines

_GRID = Grid("EPSG:32632", 0.3, (614_400.0, 5_376_000.0))
_COLORMAP = {0: (0, 0, 0), 1: (255, 200, 0)}
_SETTLEMENT_PX = 1024
_PANEL_COUNT = 400
_POINT_COUNT = 120_000
_ROOF_COUNT = 2000


class _Timing(NamedTuple):
    seconds: float
    result: Any


def _time_alternately(repeat_count: int, *functions: Callable[[], Any]) -> list[_Timing]:
    """Return the fastest time of each function after a warm-up, and its result."""
    results = [function() for function in functions]
    seconds = np.empty((repeat_count, len(functions)))
    for repeat_index, function_index in np.ndindex(seconds.shape):
        start_time = time.perf_counter()
        functions[function_index]()
        seconds[repeat_index, function_index] = time.perf_counter() - start_time
    return list(map(_Timing, seconds.min(axis=0).tolist(), results, strict=True))


def _build_row(
    task: str, library_name: str, fast_path: _Timing, library: _Timing, note: str = ""
) -> dict[str, str]:
    return {
        "Task": task,
        "Library": library_name,
        "solarscale ms": f"{1000 * fast_path.seconds:.1f}",
        "Library ms": f"{1000 * library.seconds:.1f}",
        "Ratio": f"{library.seconds / fast_path.seconds:.1f}",
        "Note": note,
    }


def _generate_mask(block_px: int) -> np.ndarray:
    """Return a block whose panels are all in its top-left corner, like a village among fields."""
    rng = np.random.default_rng(0)
    mask = np.zeros((block_px, block_px), np.uint8)
    corners = rng.integers(min(block_px, _SETTLEMENT_PX) - 24, size=(_PANEL_COUNT, 2))
    shapes = rng.integers(4, 24, size=(_PANEL_COUNT, 2))
    for (top, left), (height, width) in zip(corners, shapes, strict=True):
        mask[top : top + height, left : left + width] = 1
    return mask


def _find_chunk_constants(mask: np.ndarray) -> np.ndarray:
    chunk_px = compute_chunk_px(len(mask))
    chunks = mask.reshape(-1, chunk_px, len(mask) // chunk_px, chunk_px)
    return np.where(chunks.any(axis=(1, 3)), MIXED, 0)


def _build_shard(mask: np.ndarray, constants: np.ndarray) -> Shard:
    shard = Shard(Window(0, 0, *mask.shape))
    shard.fill_constants(constants)
    for row, column in np.argwhere(constants == MIXED).tolist():
        chunk = Window(row, column, row + 1, column + 1).scale_up(shard.chunk_px)
        shard[chunk] = mask[chunk.slices]
    return shard


def compare_shard_encoding(mask: np.ndarray, repeat_count: int) -> dict[str, str]:
    """Encode a block as a Zarr shard. As in a scan, the empty chunks are known in advance."""
    constants = _find_chunk_constants(mask)
    files: dict = {}
    array = zarr.create_array(
        zarr.storage.MemoryStore(files),
        shape=mask.shape,
        dtype="uint8",
        chunks=(compute_chunk_px(len(mask)),) * 2,
        shards=mask.shape,
        compressors=ZstdCodec(level=1),
        fill_value=UNOBSERVED,
    )

    def encode_with_zarr() -> None:
        array[:] = mask

    fast_path, library = _time_alternately(
        repeat_count, lambda: _build_shard(mask, constants).to_bytes(), encode_with_zarr
    )
    files["c/0/0"] = type(files["c/0/0"]).from_bytes(fast_path.result)
    assert np.array_equal(array[:], mask)
    return _build_row("Encode a shard", "zarr", fast_path, library)


def compare_cog_writing(mask: np.ndarray, repeat_count: int, directory: Path) -> dict[str, str]:
    """Write a block as a COG. solarscale also reads the block; GDAL gets it from memory."""
    root = StoragePrefix.from_location(directory)
    block = Window(0, 0, *mask.shape)
    store = RasterStore("store.zarr", block, len(mask))
    store.write_metadata(root, _GRID, SCAN_VARIABLES)
    store.write_shard(root, "mask", _build_shard(mask, _find_chunk_constants(mask)))
    writer = CogWriter(
        ZoneRasters.from_blocks(root, store, _GRID, [block]), "mask", root, "mask", _COLORMAP
    )
    profile = {
        "driver": "COG",
        "height": len(mask),
        "width": len(mask),
        "count": 1,
        "dtype": "uint8",
        "crs": _GRID.crs,
        "transform": _GRID.transform,
        "nodata": UNOBSERVED,
        "blocksize": 512,
        "compress": "deflate",
        "resampling": "nearest",
    }

    def write_with_gdal() -> None:
        with rasterio.open(directory / "gdal.tif", "w", **profile) as file:
            file.write(mask, 1)
            file.write_colormap(1, _COLORMAP)

    fast_path, library = _time_alternately(
        repeat_count, lambda: writer.write_blocks([block]), write_with_gdal
    )
    for name in ("mask_0_0.tif", "gdal.tif"):
        with rasterio.open(directory / name) as file:
            assert np.array_equal(file.read(1), mask)
    return _build_row("Write a COG", "GDAL's COG driver", fast_path, library)


def compare_tracing(mask: np.ndarray, repeat_count: int) -> dict[str, str]:
    """Convert the part of the block that has panels to shapely polygons."""
    values = np.ascontiguousarray(mask[:_SETTLEMENT_PX, :_SETTLEMENT_PX])
    window = Window(0, 0, *values.shape)

    def trace_with_opencv() -> list[shapely.Geometry]:
        return [polygon for _, polygon in trace_outlines(values, window)]

    def trace_with_gdal() -> list[shapely.Geometry]:
        shapes = rasterio.features.shapes(values, values > 0, connectivity=4)
        return [shapely.geometry.shape(shape) for shape, _ in shapes]

    fast_path, library = _time_alternately(repeat_count, trace_with_opencv, trace_with_gdal)
    assert set(shapely.normalize(fast_path.result)) == set(shapely.normalize(library.result))
    return _build_row("Trace polygons", "rasterio.features.shapes", fast_path, library)


def _write_roof_table(directory: Path) -> TableFile:
    """Store a town of rotated arrays with traced outlines, some with a second part or a hole."""
    rng = np.random.default_rng(0)
    outlines = []
    for top, left in rng.integers(20_000, size=(_ROOF_COUNT, 2)).tolist():
        roof = np.zeros((64, 64), np.uint8)
        corners = cv2.boxPoints(((32, 32), rng.uniform((15, 6), (45, 20)), rng.uniform(0, 180)))
        cv2.fillConvexPoly(roof, corners.astype(np.int32), 1)
        row, column = rng.integers(22, 38, 2)
        roof[row : row + 4, column : column + 12] = 0
        polygons = trace_outlines(roof, Window(0, 0, 64, 64).translate(top, left))
        outlines.append(shapely.union_all([polygon for _, polygon in polygons]))
    schema = build_geo_schema(("id", pa.string()), ("area_m2", pa.float64()))
    columns = {"id": list(map(str, range(_ROOF_COUNT))), "area_m2": shapely.area(outlines) * 0.09}
    rows = build_geo_table(schema, _GRID.to_lonlat(np.array(outlines)), columns)
    write_table(directory / "roofs.parquet", schema, [rows])
    return TableFile(StoragePrefix.from_location(directory), "roofs.parquet")


def compare_tile_archives(repeat_count: int, directory: Path) -> dict[str, str]:
    """Write a table as PMTiles, on one thread. GDAL uses every core."""
    table = _write_roof_table(directory)
    paths = directory / "arrays.pmtiles", directory / "gdal.pmtiles"

    def write_with_arrays() -> None:
        write_tile_archive(
            paths[0], table, "roofs", executor=SerialExecutor(), label="", progress=ignore_progress
        )

    def write_with_gdal() -> None:
        paths[1].unlink(missing_ok=True)
        rows = table.read().drop_columns("bbox")
        zooms = {"MINZOOM": ZOOMS[0], "MAXZOOM": ZOOMS[-1]}
        options = {"driver": "PMTiles", "geometry_type": "MultiPolygon", "dataset_options": zooms}
        write_vector_file(paths[1], rows.schema, [rows], layer="roofs", **options)

    fast_path, library = _time_alternately(repeat_count, write_with_arrays, write_with_gdal)
    frames = (geopandas.read_file(path) for path in paths)
    actual, expected = (frame.set_geometry(frame.make_valid()).dissolve("id") for frame in frames)
    assert actual["area_m2"].equals(expected["area_m2"])
    assert actual.hausdorff_distance(expected).max() < 0.3
    return _build_row("Write PMTiles", "GDAL's PMTiles driver", fast_path, library)


def compare_hilbert_keys(repeat_count: int) -> dict[str, str]:
    """Order the installations of a city. The keys differ: GeoPandas has 16 levels, not 26."""
    corners = np.random.default_rng(0).uniform((10.5, 48.5), (10.7, 48.7), (_POINT_COUNT, 2))
    bounds = np.hstack([corners, corners + 1e-4])
    boxes = geopandas.GeoSeries(shapely.box(*bounds.T))
    fast_path, library = _time_alternately(
        repeat_count,
        lambda: compute_hilbert_keys(bounds),
        lambda: boxes.hilbert_distance(total_bounds=(-180, -180, 180, 180), level=16),
    )
    note = (
        f"{len(np.unique(fast_path.result)):,} against {library.result.nunique():,} distinct keys "
        f"for {_POINT_COUNT:,} boxes"
    )
    return _build_row("Compute Hilbert keys", "GeoPandas", fast_path, library, note)


def compare_connected_components(repeat_count: int) -> dict[str, str]:
    """Group random points by distance. SciPy's labels are mapped to each group's first index."""
    points = shapely.points(np.random.default_rng(0).random((_POINT_COUNT, 2)))
    edges = shapely.STRtree(points).query(points, "dwithin", 0.5 / _POINT_COUNT**0.5)

    def label_with_scipy() -> np.ndarray:
        graph = coo_array((np.ones(edges.shape[1], bool), edges), (_POINT_COUNT, _POINT_COUNT))
        _, labels = connected_components(graph, directed=False)
        _, first_indices = np.unique(labels, return_index=True)
        return first_indices[labels]

    fast_path, library = _time_alternately(
        repeat_count, lambda: label_connected_nodes(_POINT_COUNT, edges), label_with_scipy
    )
    assert np.array_equal(fast_path.result, library.result)
    import_seconds = min(_measure_scipy_import() for _ in range(repeat_count))
    note = f"Importing SciPy adds {1000 * import_seconds:.0f} ms to each process of a scan"
    return _build_row("Label a graph", "scipy.sparse.csgraph", fast_path, library, note)


def _measure_scipy_import() -> float:
    code = (
        "import time, solarscale; solarscale.scan; start_time = time.process_time(); "
        "import scipy.sparse.csgraph; print(time.process_time() - start_time)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code]))


def main() -> None:
    """Run every comparison, and print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--block-px", type=int, default=8192, help="A multiple of 512.")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    mask = _generate_mask(arguments.block_px)
    with tempfile.TemporaryDirectory() as directory:
        rows = [
            compare_shard_encoding(mask, arguments.repeats),
            compare_cog_writing(mask, arguments.repeats, Path(directory)),
            compare_tile_archives(arguments.repeats, Path(directory)),
            compare_tracing(mask, arguments.repeats),
            compare_hilbert_keys(arguments.repeats),
            compare_connected_components(arguments.repeats),
        ]
    print(format_table(rows))


if __name__ == "__main__":
    main()

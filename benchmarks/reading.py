"""The CPU cost of reading imagery, and of planning a national catalog.

    python -m benchmarks.reading formats [--across 18]
    python -m benchmarks.reading rasterio [--across 18]
    python -m benchmarks.reading planning [--files 400000]

`formats` reads one mosaic of real chips from each format. `rasterio` compares the direct TIFF
reader with `DatasetReader.read`, and `read_mosaic` with `rasterio.merge` and `WarpedVRT`.
`planning` lists empty files whose generated headers are already cached.
"""

import argparse
import math
import os
import resource
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import rasterio
import rasterio.merge
from affine import Affine
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT

from benchmarks.mosaics import GRID, JPEG_OPTIONS, load_panel_chips, write_geotiff
from benchmarks.processes import format_table
from solarscale.core.constants import RGB_BANDS
from solarscale.core.system import retain_freed_memory
from solarscale.geo.gdal_env import create_gdal_env
from solarscale.geo.window import Window
from solarscale.imagery.catalog import ImageryRequirements, extend_zones, load_sources
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.footprints import compute_grid_windows
from solarscale.imagery.header_cache import HeaderCache
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.readers.pixels import read_window_into
from solarscale.imagery.source import ImageryOptions, Source
from solarscale.inference.layout import plan_blocks

type TableRow = dict[str, object]
type ReadFunction = Callable[[], np.ndarray]
"""Returns (y, x, band) uint8 pixels."""

REQUIREMENTS = ImageryRequirements(GRID.gsd, RGB_BANDS)
REPEAT_COUNT = 4
DEFLATE_OPTIONS = {"compress": "deflate", "zlevel": 4}
TIFF_ENCODINGS = {
    "JPEG tiles": JPEG_OPTIONS,
    "Deflate tiles": DEFLATE_OPTIONS,
    "Deflate tiles, predictor": DEFLATE_OPTIONS | {"predictor": 2},
    "Deflate strips": DEFLATE_OPTIONS | {"tiled": False, "blockysize": 1},
    "Zstandard tiles": {"compress": "zstd", "zstd_level": 1},
    "Uncompressed, nodata": {"nodata": 0},
}
RESAMPLED_TRANSFORMS = {
    "JPEG, 0.2 m": GRID.transform @ Affine.scale(2 / 3),
    "JPEG, 0.1 m": GRID.transform @ Affine.scale(1 / 3),
    "JPEG, rotated by 3°": GRID.transform @ Affine.rotation(3),
}
ZARR_LAYOUTS = ((3, (1, 512, 512)), (3, (3, 1024, 1024)), (2, (1, 512, 512)))


def build_chip_mosaic(chips_per_side: int) -> np.ndarray:
    """Tile real chips into a square (y, x, 3) image."""
    chips = [image for image, _ in load_panel_chips()]
    layout = np.resize(np.arange(len(chips)), (chips_per_side, chips_per_side))
    return np.vstack([np.hstack([chips[index] for index in row]) for row in layout])


def write_encoded_tiffs(directory: Path, pixels: np.ndarray) -> Iterator[tuple[str, Path]]:
    """Write `pixels` on the grid in every encoding, yielding each name and path."""
    for index, (name, options) in enumerate(TIFF_ENCODINGS.items()):
        path = directory / f"encoded-{index}.tif"
        write_geotiff(path, pixels, GRID.transform, **options)
        yield name, path


def write_unaligned_tiffs(directory: Path, pixels: np.ndarray) -> Iterator[tuple[str, Path]]:
    """Write `pixels` with transforms that need resampling, yielding each name and path."""
    for index, (name, transform) in enumerate(RESAMPLED_TRANSFORMS.items()):
        path = directory / f"unaligned-{index}.tif"
        write_geotiff(path, pixels, transform, **JPEG_OPTIONS)
        yield name, path


def write_zarr_stores(directory: Path, pixels: np.ndarray) -> Iterator[tuple[str, Path]]:
    """Write `pixels` in every Zarr layout, yielding each name and path."""
    import rioxarray

    tiff_path = directory / "zarr-input.tif"
    write_geotiff(tiff_path, pixels, GRID.transform, nodata=0)
    for zarr_format, chunks in ZARR_LAYOUTS:
        path = directory / f"{zarr_format}-{chunks[1]}.zarr"
        with warnings.catch_warnings(action="ignore"):
            dataset = rioxarray.open_rasterio(tiff_path).to_dataset(name="image")
            dataset.to_zarr(path, zarr_format=zarr_format, encoding={"image": {"chunks": chunks}})
        yield f"Zarr {zarr_format}, chunks of {chunks}", path


def write_adjacent_tiffs(directory: Path, pixels: np.ndarray) -> Path:
    """Split `pixels` into 2 x 2 JPEG files on the grid, and return their directory."""
    directory.mkdir()
    extent = Window(0, 0, *pixels.shape[:2])
    for tile in extent.iter_tiles(math.ceil(len(pixels) / 2)):
        path = directory / f"{tile.top}-{tile.left}.tif"
        transform = GRID.transform @ Affine.translation(tile.left, tile.top)
        write_geotiff(path, pixels[tile.slices], transform, **JPEG_OPTIONS)
    return directory


def measure_rate(read_pixels: ReadFunction, source_pixel_count: int) -> float:
    """Return the best of several runs, in source megapixels per CPU second."""
    durations = []
    for _ in range(REPEAT_COUNT):
        start_time = time.process_time()
        read_pixels()
        durations.append(time.process_time() - start_time)
    return source_pixel_count / min(durations) / 1e6


def load_sources_and_window(location: Path) -> tuple[list[Source], Window]:
    """Return the sources at `location`, and their extent on the grid."""
    sources = load_sources([location], ImageryOptions(), REQUIREMENTS)
    return sources, Window.from_windows(compute_grid_windows(sources, GRID))


def read_with_mosaic_reader(sources: list[Source], window: Window) -> np.ndarray:
    """Read sources onto the grid as a scan does."""
    return read_mosaic(sources, GRID, window, RGB_BANDS).pixels


def read_with_tiff_reader(source: Source) -> np.ndarray:
    """Read an entire file with the direct reader, including its mask of missing pixels."""
    pixels = np.empty((*source.window.shape, 3), np.uint8)
    read_window_into(pixels, source, source.window, RGB_BANDS)
    return pixels


def read_with_rasterio(source: Source) -> np.ndarray:
    """Read an entire file with `DatasetReader.read`, without a mask."""
    with create_gdal_env(), rasterio.open(source.path) as dataset:
        return interleave_bands(dataset.read())


def read_with_rasterio_merge(sources: list[Source]) -> np.ndarray:
    """Join files on one grid with `rasterio.merge`."""
    with create_gdal_env():
        bands, _ = rasterio.merge.merge([source.path for source in sources])
    return interleave_bands(bands)


def read_with_warped_vrt(source: Source, window: Window) -> np.ndarray:
    """Resample a file onto `window` of the grid with GDAL's bilinear warper."""
    rows, columns = window.shape
    transform = GRID.transform @ Affine.translation(window.left, window.top)
    with (
        create_gdal_env(),
        rasterio.open(source.path) as dataset,
        WarpedVRT(
            dataset,
            crs=GRID.crs,
            transform=transform,
            width=columns,
            height=rows,
            resampling=Resampling.bilinear,
        ) as warped,
    ):
        return interleave_bands(warped.read())


def interleave_bands(bands: np.ndarray) -> np.ndarray:
    """Convert (band, y, x) to the contiguous (y, x, band) layout that inference needs."""
    return cv2.merge(list(bands))


def benchmark_formats(directory: Path, pixels: np.ndarray) -> list[TableRow]:
    """Measure `read_mosaic` on each format."""
    rates = {}
    for write_files in (write_encoded_tiffs, write_unaligned_tiffs, write_zarr_stores):
        for name, path in write_files(directory, pixels):
            read_pixels = partial(read_with_mosaic_reader, *load_sources_and_window(path))
            rates[name] = measure_rate(read_pixels, math.prod(pixels.shape[:2]))
    return [
        {
            "Format": name,
            "Source Mpx per CPU second": round(rate),
            "Relative to JPEG tiles": f"{rate / rates['JPEG tiles']:.0%}",
        }
        for name, rate in rates.items()
    ]


def iter_reader_pairs(
    directory: Path, pixels: np.ndarray
) -> Iterator[tuple[str, str, ReadFunction, ReadFunction]]:
    """Yield the input's name, the readers' names, the package's reader and rasterio's."""
    for name, path in write_encoded_tiffs(directory, pixels):
        (source,), _ = load_sources_and_window(path)
        read_baseline = partial(read_with_rasterio, source)
        yield name, "TIFF reader / read", partial(read_with_tiff_reader, source), read_baseline

    sources, window = load_sources_and_window(write_adjacent_tiffs(directory / "tiles", pixels))
    read_pixels = partial(read_with_mosaic_reader, sources, window)
    read_baseline = partial(read_with_rasterio_merge, sources)
    yield "JPEG, 4 files", "read_mosaic / merge", read_pixels, read_baseline

    for name, path in write_unaligned_tiffs(directory, pixels):
        sources, window = load_sources_and_window(path)
        read_pixels = partial(read_with_mosaic_reader, sources, window)
        read_baseline = partial(read_with_warped_vrt, sources[0], window)
        yield name, "read_mosaic / WarpedVRT", read_pixels, read_baseline


def benchmark_against_rasterio(directory: Path, pixels: np.ndarray) -> list[TableRow]:
    """Measure the package's readers and their rasterio equivalents on the same files."""
    pixel_count = math.prod(pixels.shape[:2])
    rows: list[TableRow] = []
    for name, reader_names, read_pixels, read_baseline in iter_reader_pairs(directory, pixels):
        rate = measure_rate(read_pixels, pixel_count)
        baseline_rate = measure_rate(read_baseline, pixel_count)
        mean_difference = cv2.absdiff(read_pixels(), read_baseline()).mean()
        rows.append(
            {
                "Input": name,
                "Readers": reader_names,
                "solarscale (Mpx per CPU s)": round(rate),
                "rasterio (Mpx per CPU s)": round(baseline_rate),
                "Speedup": f"{rate / baseline_rate:.1f}",
                "Mean difference (of 255)": f"{mean_difference:.2f}",
            }
        )
    return rows


def write_cached_tiles(directory: Path, tiles_per_side: int) -> None:
    """Create a square of empty files, cached as tiles of 1 km² at 0.2 m."""
    template = Source("", "", "tiff", 5000, 5000, "EPSG:25832", None, RGB_BANDS)
    with closing(HeaderCache.open(ImageryOptions())) as cache:
        for row in range(tiles_per_side):
            row_directory = directory / str(row)
            row_directory.mkdir(parents=True)
            sources = []
            for column in range(tiles_per_side):
                (row_directory / f"{column}.tif").touch()
                transform = Affine(0.2, 0, 2e5 + 1000 * column, 0, -0.2, 6e6 - 1000 * row)
                sources.append(replace(template, transform=transform))
            cache.write_sources(find_rasters([row_directory]), sources)


def benchmark_planning(directory: Path, file_count: int) -> list[TableRow]:
    """Measure the path from a directory of cached tiles to a list of blocks."""
    os.environ["SOLARSCALE_CACHE"] = str(directory / "cache")
    write_cached_tiles(directory / "tiles", math.isqrt(file_count))

    start_time = time.process_time()
    sources = load_sources([directory / "tiles"], ImageryOptions(), REQUIREMENTS)
    blocks = plan_blocks(sources, extend_zones(sources, {}), REQUIREMENTS.gsd, 8192, 48, "")
    cpu_seconds = time.process_time() - start_time
    peak_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [
        {
            "Files": len(sources),
            "Blocks": len(blocks),
            "CPU s": round(cpu_seconds, 1),
            "Peak MiB": peak_kib >> 10,
        }
    ]


def main() -> None:
    """Run the selected benchmark and print its table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["formats", "rasterio", "planning"])
    parser.add_argument("--across", type=int, default=18, help="Chips along the mosaic's side.")
    parser.add_argument("--files", type=int, default=400_000, help="Files to plan.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if arguments.benchmark == "planning":
            rows = benchmark_planning(Path(directory), arguments.files)
        else:
            cv2.setNumThreads(1)
            retain_freed_memory()
            benchmarks = {"formats": benchmark_formats, "rasterio": benchmark_against_rasterio}
            pixels = build_chip_mosaic(arguments.across)
            rows = benchmarks[arguments.benchmark](Path(directory), pixels)
    print(format_table(rows))


if __name__ == "__main__":
    main()

"""Georeferenced mosaics of real chips that no shipped model was trained on."""

import json
import math
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

import cv2
import numpy as np
import rasterio
import rioxarray
import shapely
from affine import Affine

from solarscale.core.system import get_cpu_count
from solarscale.geo.grid import Grid
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.components import allocate_components, find_components
from solarscale.postprocessing.joining import assemble_installations

DATA_DIRECTORY = Path(__file__).parents[2] / "shared" / "data"
WORK_DIRECTORY = Path(__file__).parent / "work"
CHIP_PX = 224
GRID = Grid("EPSG:32611", 0.3, (300_000.0, 4_080_000.0))
JPEG_OPTIONS = {"compress": "jpeg", "jpeg_quality": 90, "photometric": "ycbcr"}
HELD_OUT = {
    "uc-merced": (("*6[4-9].jpg", "*7[0-9].jpg"), 0.85),
    "inria-negatives": (("*1_4*",), 0.08),
    "duke-ca-chips/no-panels": (("*[05].jpg",), 0.07),
}
"""Per negative set: the globs of its test fifth, and its fraction of a mosaic's negative chips."""

LabeledChip = tuple[np.ndarray, np.ndarray | None]
"""A (y, x, 3) uint8 image, and its (y, x) boolean mask or None if it has no panels."""


def _read_rgb(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def load_panel_chips(data_directory: Path = DATA_DIRECTORY) -> list[LabeledChip]:
    """Load every chip of bradbury-ca/val with its mask."""
    directory = data_directory / "bradbury-ca" / "val"
    return [
        (_read_rgb(path), _read_rgb(directory / "masks" / f"{path.stem}.png")[..., 0] > 0)
        for path in sorted((directory / "images").iterdir())
    ]


def list_held_out_paths(name: str, data_directory: Path = DATA_DIRECTORY) -> list[Path]:
    """List the test chips of the negative set `name`."""
    patterns, _ = HELD_OUT[name]
    paths = sorted((data_directory / name).iterdir())
    return [path for path in paths if any(fnmatch(path.name, pattern) for pattern in patterns)]


def load_negative_chips(name: str, data_directory: Path = DATA_DIRECTORY) -> list[LabeledChip]:
    """Load the test chips of a negative set, cropped or reflect-padded to `CHIP_PX`."""
    chips = []
    for path in list_held_out_paths(name, data_directory):
        image = _read_rgb(path)[:CHIP_PX, :CHIP_PX]
        height, width, _ = image.shape
        padding = (0, CHIP_PX - height), (0, CHIP_PX - width), (0, 0)
        chips.append((np.pad(image, padding, "reflect"), None))
    return chips


def write_geotiff(path: Path, pixels: np.ndarray, transform: Affine, **options: object) -> None:
    """Write (y, x, band) uint8 `pixels` as a tiled GeoTIFF with GDAL creation `options`."""
    height, width, band_count = pixels.shape
    profile = {"tiled": True, "blockxsize": 512, "blockysize": 512, "crs": GRID.crs, **options}
    with rasterio.open(
        path, "w", "GTiff", width, height, band_count, transform=transform, dtype="uint8", **profile
    ) as dataset:
        dataset.write(pixels.transpose(2, 0, 1))


def write_mosaic(
    directory: Path, chips_by_file: Sequence[Sequence[LabeledChip]], chips_per_side: int
) -> Path:
    """Write square files to `directory/images` and their labels to `directory/truth.geojson`."""
    (directory / "images").mkdir(parents=True, exist_ok=True)
    side_px = chips_per_side * CHIP_PX
    files_per_row = math.ceil(math.sqrt(len(chips_by_file)))

    def write_file(file_index: int) -> np.ndarray:
        top, left = (side_px * index for index in divmod(file_index, files_per_row))
        pixels = np.zeros((side_px, side_px, 3), np.uint8)
        components = [allocate_components(0)]
        for chip_index, (image, mask) in enumerate(chips_by_file[file_index]):
            y, x = (CHIP_PX * index for index in divmod(chip_index, chips_per_side))
            pixels[y : y + CHIP_PX, x : x + CHIP_PX] = image
            if mask is not None:
                labels = mask.view(np.uint8)
                components.append(find_components(labels, labels, origin=(top + y, left + x)))
        path = directory / "images" / f"tile-{file_index:03}.tif"
        write_geotiff(path, pixels, GRID.transform @ Affine.translation(left, top), **JPEG_OPTIONS)
        return np.concatenate(components)

    with ThreadPoolExecutor(get_cpu_count()) as pool:
        components = np.concatenate(list(pool.map(write_file, range(len(chips_by_file)))))
    truth = assemble_installations(components, Postprocess(), GRID.gsd).installations
    features = [
        {"type": "Feature", "properties": {}, "geometry": shapely.geometry.mapping(polygon)}
        for polygon in GRID.to_lonlat(truth["geometry"])
    ]
    collection = {"type": "FeatureCollection", "features": features}
    (directory / "truth.geojson").write_text(json.dumps(collection))
    return directory


def write_validation_mosaic(directory: Path, data_directory: Path = DATA_DIRECTORY) -> Path:
    """Write every chip of bradbury-ca/val once, in one file."""
    chips = load_panel_chips(data_directory)
    return write_mosaic(directory, [chips], math.ceil(math.sqrt(len(chips))))


def build_standard_mosaic(
    file_count: int = 22, chips_per_side: int = 37, panel_fraction: float = 0.05, seed: int = 0
) -> Path:
    """Return a cached mosaic of random chips. The defaults give the 1.5 Gpx standard mosaic."""
    directory = WORK_DIRECTORY / f"mosaic-{file_count}x{chips_per_side}-{panel_fraction}-{seed}"
    if (directory / "truth.geojson").exists():
        return directory
    rng = np.random.default_rng(seed)
    chip_sets = [load_panel_chips(), *map(load_negative_chips, HELD_OUT)]
    fractions = [panel_fraction]
    fractions += [(1 - panel_fraction) * fraction for _, fraction in HELD_OUT.values()]
    set_indices = rng.choice(len(chip_sets), (file_count, chips_per_side**2), p=fractions)
    chips_by_file = [
        [chip_sets[index][rng.integers(len(chip_sets[index]))] for index in file_set_indices]
        for file_set_indices in set_indices
    ]
    return write_mosaic(directory, chips_by_file, chips_per_side)


def _build_variant(
    mosaic: Path, name: str, write_files: Callable[[list[Path], Path], None]
) -> Path:
    """Return the cached directory `name`. `write_files` fills it, and it appears atomically."""
    directory = mosaic / name
    if not directory.exists():
        staging_directory = mosaic / f"{name}.staging"
        shutil.rmtree(staging_directory, ignore_errors=True)
        staging_directory.mkdir()
        write_files(sorted((mosaic / "images").iterdir()), staging_directory)
        staging_directory.rename(directory)
    return directory


def replicate_mosaic(mosaic: Path, file_count: int) -> Path:
    """Return a directory of `file_count` adjacent copies of a mosaic's files, to saturate a GPU."""
    files_per_row = math.ceil(math.sqrt(file_count))

    def write_files(originals: list[Path], directory: Path) -> None:
        def copy_file(index: int) -> None:
            path = shutil.copy(
                originals[index % len(originals)], directory / f"tile-{index:04}.tif"
            )
            row, column = divmod(index, files_per_row)
            with rasterio.open(path, "r+") as dataset:
                offset = Affine.translation(column * dataset.width, row * dataset.height)
                dataset.transform = GRID.transform @ offset

        with ThreadPoolExecutor(get_cpu_count()) as pool:
            list(pool.map(copy_file, range(file_count)))

    return _build_variant(mosaic, f"replicated-{file_count}", write_files)


def convert_mosaic(mosaic: Path, variant: str) -> Path:
    """Return the same pixels as `deflate`, `zarr`, `resampled` (declared 0.2 m) or `shifted`."""
    adjustment = Affine.translation(7, 5) if variant == "shifted" else Affine.scale(2 / 3)
    world_adjustment = GRID.transform @ adjustment @ ~GRID.transform

    def write_files(originals: list[Path], directory: Path) -> None:
        for path in originals:
            if variant == "zarr":
                chunks = {"band": 3, "y": 1024, "x": 1024}
                with rioxarray.open_rasterio(path, chunks=chunks) as array:
                    array.to_dataset(name="image").to_zarr(directory / f"{path.stem}.zarr")
            elif variant == "deflate":
                with rasterio.open(path) as dataset:
                    pixels = dataset.read().transpose(1, 2, 0)
                    target = directory / path.name
                    write_geotiff(
                        target, pixels, dataset.transform, compress="deflate", predictor=2
                    )
            else:
                with rasterio.open(shutil.copy(path, directory), "r+") as dataset:
                    dataset.transform = world_adjustment @ dataset.transform

    return _build_variant(mosaic, variant, write_files)

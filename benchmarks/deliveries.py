"""Ground scanned per hour, for contiguous orthophotos in the forms that agencies deliver.

python -m benchmarks.deliveries --data DIRECTORY [--scenes NAME...] [--forms NAME...]

Each scene is 1.56 km². It is written once in each form, cached, and scanned as adjacent copies.
"""

import argparse
import json
import shutil
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import rasterio
import rasterio.shutil
from affine import Affine

from benchmarks.mosaics import DATA_DIRECTORY, WORK_DIRECTORY, build_standard_mosaic
from benchmarks.processes import ProcessMeasurement, format_table, measure_process
from solarscale.core.constants import RGB_BANDS
from solarscale.core.system import get_cpu_count
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.catalog import load_sources
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import ImageryOptions

Row = dict[str, Any]

_HEIGHT_M = 1440
_WIDTH_M = 1080
_COPIES_PER_ROW = 3
_FINEST_GSD = 0.1
_STARTUP_RUN_COUNT = 2


class Scene(NamedTuple):
    """A rectangle of the dataset `ortho-NAME`.

    Attributes:
        title: Its name in tables.
        gsd: The dataset's pixel size in meters.
        crs: The CRS of the deliveries.
        origin: Its top left corner in `crs`.
        copy_count: The files of a delivery. Sparse scenes need more, to outlast the startup.
    """

    title: str
    gsd: float
    crs: str
    origin: tuple[float, float]
    copy_count: int


class Form(NamedTuple):
    """A delivery's pixel size, band count, GDAL driver and creation options."""

    title: str
    gsd: float
    band_count: int
    driver: str
    options: dict[str, object]


SCENES = {
    "ghent": Scene("Ghent, urban", 0.125, "EPSG:32631", (550_398, 5_655_600), 2),
    "laerz": Scene("Lärz, rural", 0.6, "EPSG:25833", (348_600, 5_908_500), 8),
    "alicante": Scene("Alicante, urban", 0.49, "EPSG:32630", (718_800, 4_248_000), 4),
    "okayama": Scene("Okayama, rural", 0.5, "EPSG:32653", (397_500, 3_840_600), 4),
}
_JPEG_OPTIONS: dict[str, object] = {"compress": "jpeg", "quality": 85}
_LOSSLESS_OPTIONS = {"tiled": True, "compress": "deflate", "predictor": 2, "alpha": "unspecified"}
REFERENCE_FORM = "jpeg-30"
FORMS = {
    REFERENCE_FORM: Form("JPEG COG", 0.3, 3, "COG", _JPEG_OPTIONS),
    "jpeg-10": Form("JPEG COG", 0.1, 3, "COG", _JPEG_OPTIONS),
    "webp-15": Form("WebP COG", 0.15, 3, "COG", {"compress": "webp", "quality": 85}),
    "jp2-20": Form("JPEG 2000 at 10:1", 0.2, 3, "JP2OpenJPEG", {"quality": 10}),
    "rgbn-20": Form("Four-band Deflate", 0.2, 4, "GTiff", _LOSSLESS_OPTIONS),
}


@lru_cache(maxsize=1)
def read_scene(scene_name: str, data_directory: Path) -> np.ndarray:
    """Return the (y, x, 3) uint8 pixels of a scene at `_FINEST_GSD`."""
    scene = SCENES[scene_name]
    location = str(data_directory / f"ortho-{scene_name}" / "images")
    sources = load_sources([location], ImageryOptions())
    window = Window(0, 0, round(_HEIGHT_M / _FINEST_GSD), round(_WIDTH_M / _FINEST_GSD))
    image = read_mosaic(sources, Grid(scene.crs, _FINEST_GSD, scene.origin), window, RGB_BANDS)
    if not image.is_fully_observed(window):
        raise ValueError(f"{location} does not cover the scene '{scene.title}'")
    return image.pixels


def write_form(path: Path, pixels: np.ndarray, scene: Scene, form: Form) -> None:
    """Average the result of `read_scene` to `form.gsd`, and write it as one file."""
    size = round(_WIDTH_M / form.gsd), round(_HEIGHT_M / form.gsd)
    bands = list(cv2.split(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)))
    if form.band_count == 4:  # The datasets have no near-infrared band, so it is simulated.
        bands.append(255 - bands[0] // 2)
    transform = Grid(scene.crs, form.gsd, scene.origin).transform
    with rasterio.open("", "w+", "MEM", *size, len(bands), scene.crs, transform, "uint8") as memory:
        for number, band in enumerate(bands, start=1):
            memory.write(band, number)
        rasterio.shutil.copy(memory, path, form.driver, **form.options)


def build_delivery(scene_name: str, form_name: str, data_directory: Path) -> Path:
    """Return the cached directory of a scene's copies in one form. It appears atomically."""
    directory = WORK_DIRECTORY / "deliveries" / scene_name / form_name
    if directory.exists():
        return directory
    scene = SCENES[scene_name]
    form = FORMS[form_name]
    staging_directory = directory.with_suffix(".staging")
    shutil.rmtree(staging_directory, ignore_errors=True)
    staging_directory.mkdir(parents=True)
    original = staging_directory / ("0-0.jp2" if form.driver == "JP2OpenJPEG" else "0-0.tif")
    write_form(original, read_scene(scene_name, data_directory), scene, form)
    for index in range(1, scene.copy_count):
        row, column = divmod(index, _COPIES_PER_ROW)
        path = shutil.copy(original, original.with_stem(f"{row}-{column}"))
        offset = Affine.translation(column * _WIDTH_M, -row * _HEIGHT_M)
        transform = offset @ Grid(scene.crs, form.gsd, scene.origin).transform
        # A sidecar overrides the file's transform, whereas an update would break the COG layout.
        coefficients = ", ".join(map(str, transform.to_gdal()))
        sidecar = f"<PAMDataset><GeoTransform>{coefficients}</GeoTransform></PAMDataset>"
        Path(f"{path}.aux.xml").write_text(sidecar)
    return staging_directory.rename(directory)


@dataclass
class DeliveryBenchmark:
    """Times whole `solarscale scan` processes."""

    model: str
    device: str
    data_directory: Path
    temp_directory: Path

    def measure_startup_seconds(self) -> float:
        """Return the shortest time to scan 0.45 Mpx with panels."""
        images = _build_warm_up_file()
        return min(self._run_scan(images).seconds for _ in range(_STARTUP_RUN_COUNT))

    def measure_forms(
        self, scene_name: str, form_names: list[str], startup_seconds: float
    ) -> list[Row]:
        """Return one row for the reference form, and one for each other of `form_names`."""
        scene = SCENES[scene_name]
        area_km2 = _HEIGHT_M * _WIDTH_M * scene.copy_count / 1e6
        scans = {
            name: self._run_scan(build_delivery(scene_name, name, self.data_directory))
            for name in dict.fromkeys([REFERENCE_FORM, *form_names])
        }
        reference_seconds = scans[REFERENCE_FORM].seconds - startup_seconds
        return [
            {
                "Scene": scene.title,
                "Delivery": f"{FORMS[name].title}, {FORMS[name].gsd:g} m",
                "Upsampled from": f"{scene.gsd:g} m" if scene.gsd > FORMS[name].gsd else "",
                "km²/h": round(area_km2 * 3600 / scan.seconds),
                "km²/h after startup": round(area_km2 * 3600 / (scan.seconds - startup_seconds)),
                "Ratio": round(reference_seconds / (scan.seconds - startup_seconds), 2),
                "Installations": scan.output["installations"],
                "m²": round(scan.output["area_m2"]),
                "Peak MiB": round(scan.peak_mib),
            }
            for name, scan in scans.items()
        ]

    def measure_sliding_window(self, scene_name: str, reference_row: Row) -> list[Row]:
        """Compare `reference_row` of `measure_forms` with the sliding window on one copy."""
        path = build_delivery(scene_name, REFERENCE_FORM, self.data_directory) / "0-0.tif"
        arguments = _build_warm_up_file(), path, self.temp_directory / "peer.parquet", self.device
        peer = measure_process("-m", "benchmarks.peers", "sliding window", self.model, *arguments)
        peer_rate = _HEIGHT_M * _WIDTH_M / 1e6 * 3600 / peer.output["seconds"]
        rates = {
            "Sliding window, after startup": peer_rate,
            "solarscale, after startup": reference_row["km²/h after startup"],
            "solarscale, whole process": reference_row["km²/h"],
        }
        return [
            {
                f"{SCENES[scene_name].title}, {FORMS[REFERENCE_FORM].gsd:g} m": name,
                "km²/h": round(rate),
                "x window": round(rate / peer_rate, 1),
            }
            for name, rate in rates.items()
        ]

    def _run_scan(self, images: Path) -> ProcessMeasurement:
        atlas = self.temp_directory / "atlas"
        shutil.rmtree(atlas, ignore_errors=True)
        command = ("-m", "solarscale", "scan", images, "--year", 2024, "--out", atlas, "--json")
        return measure_process(*command, "--model", self.model, "--device", self.device)


def _build_warm_up_file() -> Path:
    mosaic = build_standard_mosaic(file_count=1, chips_per_side=3, panel_fraction=1)
    (path,) = (mosaic / "images").iterdir()
    return path


def main() -> None:
    """Print one table of all deliveries, and one of the first scene against the sliding window."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="starter")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument(
        "--data",
        type=Path,
        default=DATA_DIRECTORY,
        metavar="DIRECTORY",
        help="Contains the ortho-* datasets. It is read only for deliveries that are not cached.",
    )
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=["ghent", "laerz"])
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--no-peer", action="store_true", help="Omit the sliding window.")
    options = parser.parse_args()
    for scene_name, form_name in product(options.scenes, [REFERENCE_FORM, *options.forms]):
        build_delivery(scene_name, form_name, options.data)
    read_scene.cache_clear()

    with tempfile.TemporaryDirectory() as directory:
        benchmark = DeliveryBenchmark(options.model, options.device, options.data, Path(directory))
        startup_seconds = benchmark.measure_startup_seconds()
        print(f"{get_cpu_count()} cores, device {options.device}, startup {startup_seconds:.1f} s")
        print("Upsampled imagery has less detail than a real delivery, and may decode faster.\n")
        rows = [
            row
            for scene_name in options.scenes
            for row in benchmark.measure_forms(scene_name, options.forms, startup_seconds)
        ]
        print(format_table(rows), end="\n\n", flush=True)
        (WORK_DIRECTORY / "deliveries.json").write_text(json.dumps(rows, indent=2))
        if not options.no_peer:
            print(format_table(benchmark.measure_sliding_window(options.scenes[0], rows[0])))


if __name__ == "__main__":
    main()

"""Throughput from files to GeoParquet: solarscale and its peers, side by side in one run.

python -m benchmarks.speed [--device cuda] [--only SECTION...]

Rows named `corner` are on the same file. "Recall" and "Precision" are with the model's threshold
and post-processing, for the peers too.
"""

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas
import numpy as np

import solarscale
from benchmarks.mosaics import (
    GRID,
    WORK_DIRECTORY,
    build_standard_mosaic,
    convert_mosaic,
    replicate_mosaic,
)
from benchmarks.processes import ProcessMeasurement, format_table, measure_process
from solarscale.atlas.runs import BlockResult
from solarscale.core.system import get_cpu_count
from solarscale.models.artifact import load_model
from solarscale.models.spec import PROBABILITY_STEPS, Postprocess
from solarscale.postprocessing.components import find_components
from solarscale.postprocessing.joining import assemble_installations

GEOAI_PYTHON = WORK_DIRECTORY / "geoai" / "bin" / "python"
Row = dict[str, Any]

_PEER_THRESHOLD_SUFFIX = " at 0.5"
"""Marks the scores at the peers' threshold, with no minimum confidence."""
_API_SCAN_SCRIPT = """
import solarscale, sys
_, images, out, model = sys.argv
solarscale.scan(images, year=2024, out=out, model=model)
"""


@dataclass
class SpeedBenchmark:
    """Each `measure_*` method returns the rows of one table."""

    model: str
    device: str
    file_count: int
    temp_directory: Path

    @property
    def atlas(self) -> Path:
        return self.temp_directory / "atlas"

    def measure_peers(self) -> list[Row]:
        dense = build_standard_mosaic(file_count=1, chips_per_side=20, panel_fraction=1)
        unscreened = build_standard_mosaic(2 if self.device == "cpu" else self.file_count)
        rows = [
            self._score_scan("solarscale", build_standard_mosaic(self.file_count)),
            self._score_scan("solarscale --no-screen", unscreened, "--no-screen"),
            self._score_scan("solarscale, every chip has panels", dense),
            self._score_corner_scan("solarscale, corner"),
            self._score_corner_scan("solarscale --no-screen, corner", "--no-screen"),
            *self._score_peers("sliding window", "geoai, overlap 64"),
        ]
        rates = {row["Run"]: row["Mpx/s"] for row in rows}
        baselines = {"x window": "sliding window, corner", "x geoai": "geoai, overlap 64, corner"}
        for row in rows:
            row |= {
                column: round(row["Mpx/s"] / rates[name], 1)
                for column, name in baselines.items()
                if name in rates
            }
        return rows

    def measure_slower_peers(self) -> list[Row]:
        return self._score_peers("textbook Ray Data", "geoai, defaults")

    def measure_cpu_limit(self) -> list[Row]:
        images = build_standard_mosaic(file_count=2) / "images"
        output = measure_process("-m", "benchmarks.replay", self.model, images).output
        return [
            {
                "Scan without networks, CPU ms per Mpx": round(output["cpu_ms_per_mpx"], 1),
                "Mpx/s per core": round(1000 / output["cpu_ms_per_mpx"], 1),
            }
        ]

    def measure_steps(self) -> list[Row]:
        images = build_standard_mosaic(file_count=2) / "images"
        rates = measure_process("-m", "benchmarks.steps", self.model, images, self.device).output
        return [
            {"Stage in isolation": name, "Mpx/s": round(rate, 2)} for name, rate in rates.items()
        ]

    def measure_formats(self) -> list[Row]:
        mosaic = build_standard_mosaic(file_count=2)
        baseline = self._run_scan(mosaic / "images")
        scans = {"jpeg": baseline}
        for variant in ("deflate", "zarr", "resampled", "shifted"):
            scans[variant] = self._run_scan(convert_mosaic(mosaic, variant))
        return [
            {
                "Source": variant,
                "Source Mpx/s": round(baseline.output["pixels"] / scan.seconds / 1e6, 1),
                "Of the JPEG rate": f"{baseline.seconds / scan.seconds:.0%}",
                "Installations": scan.output["installations"],
                "m²": round(scan.output["area_m2"]),
                "Peak MiB": round(scan.peak_mib),
            }
            for variant, scan in scans.items()
        ]

    def measure_ray(self) -> list[Row]:
        mosaic = build_standard_mosaic(self.file_count)
        if self.device == "cpu":
            inputs = build_standard_mosaic(file_count=2) / "images", mosaic / "images"
            cases = [(images, mode) for mode in ("off", "local") for images in inputs]
        else:
            small = replicate_mosaic(mosaic, 100)
            large = replicate_mosaic(mosaic, 400)
            cases = [(small, "off"), (large, "local"), (small, "local", "--no-screen")]
        return [self._measure_steady_state(*case) for case in cases]

    def measure_start(self) -> list[Row]:
        images = build_standard_mosaic(file_count=1, chips_per_side=9) / "images"
        api_arguments = images, self.temp_directory / "api", self.model
        processes = {
            "import torch": measure_process("-c", "import torch"),
            "solarscale --help": measure_process("-m", "solarscale", "--help"),
            "scan of 4 Mpx, command": self._run_scan(images),
            "scan of 4 Mpx, Python": measure_process("-c", _API_SCAN_SCRIPT, *api_arguments),
        }
        return [
            {"Whole process": name, "s": round(process.seconds, 2)}
            for name, process in processes.items()
        ]

    def _run_scan(self, images: Path, *options: object) -> ProcessMeasurement:
        """Time a whole process, from before its imports to the published year."""
        shutil.rmtree(self.atlas, ignore_errors=True)
        command = ("-m", "solarscale", "scan", images, "--year", 2024, "--out", self.atlas)
        return measure_process(
            *command, "--json", "--model", self.model, "--device", self.device, *options
        )

    def _score_scan(self, name: str, mosaic: Path, *options: object) -> Row:
        scan = self._run_scan(mosaic / "images", *options)
        return {
            **_build_row(name, scan, scan.seconds),
            **_compute_scores(mosaic, self.atlas),
            "Segmented": f"{scan.output['segmented_share']:.1%}",
            "Time by stage": _format_stage_times(scan),
        }

    def _score_corner_scan(self, name: str, *options: object) -> Row:
        """Score the peers' ground with the model's post-processing, and with the peers'."""
        corner = _build_corner()
        row = self._score_scan(name, corner, *options)
        config = self.temp_directory / "peer-threshold.yaml"
        config.write_text("postprocess: {threshold: 0.5, min_confidence: 0}")
        self._run_scan(corner / "images", "--config", config, *options)
        return row | _compute_scores(corner, self.atlas, _PEER_THRESHOLD_SUFFIX)

    def _score_peers(self, *names: str) -> list[Row]:
        return [
            self._score_peer(name)
            for name in names
            if GEOAI_PYTHON.exists() or not name.startswith("geoai")
        ]

    def _score_peer(self, name: str) -> Row:
        """Score a peer's own polygons, and its probabilities with the model's post-processing."""
        corner = _build_corner()
        warm_up = build_standard_mosaic(file_count=1, chips_per_side=3, panel_fraction=1)
        (warm_up_path,) = (warm_up / "images").iterdir()
        (image_path,) = (corner / "images").iterdir()
        predictions = self.temp_directory / "peer.parquet"
        arguments = name, self.model, warm_up_path, image_path, predictions, self.device
        python = GEOAI_PYTHON if name.startswith("geoai") else sys.executable
        process = measure_process("-m", "benchmarks.peers", *arguments, python=python)
        postprocessed = self.temp_directory / "postprocessed.parquet"
        probability = np.load(predictions.with_suffix(".npy"))
        _write_installations(probability, load_model(self.model).spec.postprocess, postprocessed)
        return {
            **_build_row(f"{name}, corner", process, process.output["seconds"]),
            **_compute_scores(corner, postprocessed),
            **_compute_scores(corner, predictions, _PEER_THRESHOLD_SUFFIX),
        }

    def _measure_steady_state(self, images: Path, *ray_options: str) -> Row:
        scan = self._run_scan(images, "--ray", *ray_options)
        megapixels = scan.output["pixels"] / 1e6
        return {
            "--ray": " ".join(ray_options),
            "Mpx": round(megapixels),
            "Whole process, Mpx/s": round(megapixels / scan.seconds, 1),
            "Steady Mpx/s": _compute_steady_rate(self.atlas),
            "Peak MiB": round(scan.peak_mib),
            "Time by stage": _format_stage_times(scan),
        }


def _format_stage_times(scan: ProcessMeasurement) -> str:
    stage_seconds = scan.output["stage_seconds"]
    total = sum(stage_seconds.values())
    return ", ".join(f"{name} {seconds / total:.0%}" for name, seconds in stage_seconds.items())


def _compute_steady_rate(atlas: Path) -> float | str:
    """Return the Mpx/s between 25% and 90% of the blocks, from their files' modification times."""
    paths = sorted(atlas.glob("runs/*/blocks/*"), key=lambda path: path.stat().st_mtime)
    if len(paths) < 20:
        return ""
    paths = paths[len(paths) // 4 : len(paths) * 9 // 10]
    pixel_counts = [BlockResult.from_bytes(path.read_bytes()).counts["pixels"] for path in paths]
    seconds = [path.stat().st_mtime - paths[0].stat().st_mtime for path in paths]
    slope, _ = np.polyfit(seconds, np.cumsum(pixel_counts), 1)
    return round(slope / 1e6, 1)


def _build_corner() -> Path:
    """Return the mosaic of one small file that the peers run on."""
    return build_standard_mosaic(file_count=1, chips_per_side=20)


def _write_installations(probability: np.ndarray, settings: Postprocess, path: Path) -> None:
    """Post-process a (y, x) probability at the origin of `GRID` as a scan does, into GeoParquet."""
    steps = (probability * PROBABILITY_STEPS).round().astype(np.uint8)
    components = find_components((steps >= settings.threshold_steps).view(np.uint8), steps)
    installations = assemble_installations(components, settings, GRID.gsd).installations
    outlines = GRID.to_lonlat(installations["geometry"])
    geopandas.GeoDataFrame(geometry=outlines, crs="EPSG:4326").to_parquet(path)


def _compute_scores(mosaic: Path, predictions: Path, column_suffix: str = "") -> Row:
    scores = solarscale.evaluate(mosaic / "truth.geojson", predictions=predictions).object
    return {
        f"Recall{column_suffix}": round(scores["recall"], 3),
        f"Precision{column_suffix}": round(scores["precision"], 3),
    }


def _build_row(name: str, process: ProcessMeasurement, seconds: float) -> Row:
    megapixels = process.output["pixels"] / 1e6
    return {
        "Run": name,
        "Mpx": round(megapixels),
        "Mpx/s": round(megapixels / seconds, 3),
        "Peak MiB": round(process.peak_mib),
    }


SECTIONS = {
    "peers": SpeedBenchmark.measure_peers,
    "slower-peers": SpeedBenchmark.measure_slower_peers,
    "steps": SpeedBenchmark.measure_steps,
    "cpu-limit": SpeedBenchmark.measure_cpu_limit,
    "formats": SpeedBenchmark.measure_formats,
    "ray": SpeedBenchmark.measure_ray,
    "start": SpeedBenchmark.measure_start,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--files", type=int, default=22, help="of 69 Mpx, in the standard mosaic")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    options = parser.parse_args()
    print(f"{get_cpu_count()} cores, device {options.device}\n")
    with tempfile.TemporaryDirectory() as directory:
        benchmark = SpeedBenchmark(options.model, options.device, options.files, Path(directory))
        for name in options.only:
            rows = SECTIONS[name](benchmark)
            print(format_table(rows), end="\n\n", flush=True)
            (WORK_DIRECTORY / f"{name}.json").write_text(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main()

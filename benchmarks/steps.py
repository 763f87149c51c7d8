"""The throughput of each stage of a scan in isolation, which bounds that of a whole scan.

python -m benchmarks.steps MODEL IMAGES DEVICE
"""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.core.system import get_cpu_count, retain_freed_memory
from solarscale.geo.window import Window
from solarscale.imagery.catalog import ImageryRequirements, extend_zones, load_sources
from solarscale.imagery.footprints import compute_grid_windows
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import ImageryOptions
from solarscale.models.artifact import load_model
from solarscale.models.runner import Runner, load_runner

_MIN_DURATION_S = 2
_SCREEN_SIDE_PX = 4096


def _measure_rate(function: Callable[[], object], pixel_count: int) -> float:
    """Return the Mpx/s of `function`, which processes `pixel_count` pixels, after a warm-up."""
    function()
    start_time = time.perf_counter()
    call_count = 0
    while time.perf_counter() < start_time + _MIN_DURATION_S:
        function()
        call_count += 1
    return call_count * pixel_count / (time.perf_counter() - start_time) / 1e6


def _measure_networks(runner: Runner, pixels: np.ndarray, pool: Executor) -> dict[str, float]:
    executor = pool if runner.backend.is_cpu else SERIAL_EXECUTOR
    image = runner.upload_image(pixels)
    screen_window = Window(0, 0, _SCREEN_SIDE_PX, _SCREEN_SIDE_PX)
    tiles = list(screen_window.iter_tiles(runner.batching.screen_tile_px))
    crop_px = 512 + 2 * runner.spec.ensemble.halo_px
    batch_size = max(1, runner.batching.max_batch_pixels // crop_px**2)
    batches = [[Window(0, 0, crop_px, crop_px)] * batch_size] * get_cpu_count()

    def run_screen() -> None:
        list(executor.map(lambda tile: runner.screen_window(image, tile), tiles))

    def run_ensemble() -> None:
        list(executor.map(lambda crops: runner.segment_crops(image, crops, ["ensemble"]), batches))

    precision = runner.backend.precision
    ensemble_pixels = len(batches) * batch_size * crop_px**2
    return {
        f"screen, {precision}": _measure_rate(run_screen, _SCREEN_SIDE_PX**2),
        f"ensemble, {precision}": _measure_rate(run_ensemble, ensemble_pixels),
    }


def main(model_location: str, images: str, device: str) -> None:
    """Print the Mpx/s of decoding and of each network, as JSON."""
    retain_freed_memory()
    model = load_model(model_location)
    requirements = ImageryRequirements(model.spec.gsd, model.spec.bands)
    sources = load_sources([images], ImageryOptions(), requirements)[:1]
    (zone,) = extend_zones(sources, {}).values()
    grid = zone.create_grid(model.spec.gsd)
    (window,) = compute_grid_windows(sources, grid)
    with ThreadPoolExecutor(get_cpu_count()) as pool:

        def decode_image() -> np.ndarray:
            return read_mosaic(sources, grid, window, model.spec.bands, pool).pixels

        pixels = decode_image()
        rates = {"decode": _measure_rate(decode_image, pixels[..., 0].size)}
        for precision in ("auto", "float32"):
            runner = load_runner(model, device, precision, thread_count=1)
            rates |= _measure_networks(runner, pixels, pool)
    print(json.dumps(rates))


if __name__ == "__main__":
    main(*sys.argv[1:])

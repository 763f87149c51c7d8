"""Time `change`, `stats` and `query` on a synthetic country. This says nothing about accuracy.

    python -m benchmarks.years 500000 5000000

For each installation count, two years are written directly into an atlas, without imagery or
inference. Each command then runs in a separate process.
"""

import argparse
import json
import resource
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from itertools import batched
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
import shapely

from solarscale.atlas.manifest import BLOCK_PX, RunSettings, YearRecord
from solarscale.atlas.parquet import deserialize_table, serialize_table
from solarscale.atlas.publishing import publish_year
from solarscale.atlas.rasters import SCAN_VARIABLES, RasterStore
from solarscale.atlas.records import YearSources, YearTotals
from solarscale.atlas.schemas import get_row_bounds
from solarscale.atlas.shards import Shard
from solarscale.atlas.store import Atlas
from solarscale.core.storage import StoragePrefix
from solarscale.core.system import get_cpu_count
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.crs import LONLAT
from solarscale.geo.window import Window
from solarscale.geo.zones import Zone
from solarscale.inference.tables import build_coverage_table, build_installation_table
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.attributes import Capacity
from solarscale.postprocessing.components import allocate_components

WORK_DIRECTORY = Path(__file__).parent / "work"
YEARS = (2023, 2024)
ZONE = Zone(crs="EPSG:32632", origin=(0, 0), ownership=shapely.box(0, 40, 20, 60).wkt)
GRID = ZONE.create_grid(0.3)
FIRST_BLOCK = Window(-2400, 80, -2399, 81).scale_up(BLOCK_PX)
INSTALLATIONS_PER_BLOCK = 85
"""14 per km², so five million installations cover 355,000 km²."""
CHUNK_PX = 512
LOT_PX = 64
INSTALLATIONS_PER_CHUNK = 10
"""A built-up chunk has 8 x 8 lots, of which this many have an installation."""
SHIFT_PX = (3, 4)
STATUS_PROBABILITIES = {"unchanged": 0.87, "added": 0.1, "removed": 0.01, "expanded": 0.02}
_STEP_HEIGHT_PX = 3
_STEP_WIDTH_PX = 20
_PANEL_PROBABILITY = 225
_BLOCKS_PER_PART = 64
_POLL_INTERVAL_S = 0.1


def make_staircase_ring(step_count: int) -> np.ndarray:
    """Return the (n, 2) x, y vertices of a slanted array. Each step starts 1 px further east."""
    west_edge = [
        (step, _STEP_HEIGHT_PX * step + offset)
        for step in range(step_count)
        for offset in (0, _STEP_HEIGHT_PX)
    ]
    east_edge = [(x + _STEP_WIDTH_PX, y) for x, y in reversed(west_edge)]
    return np.array([*west_edge, *east_edge], float)


@cache
def rasterize_staircase(step_count: int) -> np.ndarray:
    """Return the boolean mask of `make_staircase_ring`."""
    rows, columns = np.ogrid[: _STEP_HEIGHT_PX * step_count, : _STEP_WIDTH_PX + step_count]
    polygon = shapely.Polygon(make_staircase_ring(step_count))
    return shapely.contains_xy(polygon, columns + 0.5, rows + 0.5)


def get_block_window(block_index: int, blocks_per_row: int) -> Window:
    """Return the window of a block, counting in row-major order."""
    row, column = divmod(block_index, blocks_per_row)
    return FIRST_BLOCK.translate(row * BLOCK_PX, column * BLOCK_PX)


def sample_installations(
    block_index: int, count: int, blocks_per_row: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the (n, 2) top left pixels, step counts and statuses of one block's installations."""
    rng = np.random.default_rng(block_index)
    chunk_count = -(-count // INSTALLATIONS_PER_CHUNK)
    shuffled_lots = rng.permuted(np.tile(np.arange(64), (chunk_count, 1)), axis=1)
    lots = shuffled_lots[:, :INSTALLATIONS_PER_CHUNK].ravel()[:count]
    chunks = np.column_stack(np.divmod(np.arange(count) // INSTALLATIONS_PER_CHUNK, 3))
    chunks += rng.integers(0, 13, 2)
    origins = chunks * CHUNK_PX + np.column_stack(np.divmod(lots, 8)) * LOT_PX
    origins += rng.integers(0, 20, (count, 2)) + get_block_window(block_index, blocks_per_row)[:2]
    step_counts = rng.integers(3, 7, count)
    statuses = rng.choice(list(STATUS_PROBABILITIES), count, p=list(STATUS_PROBABILITIES.values()))
    return origins, step_counts, statuses


def build_components(origins: np.ndarray, step_counts: np.ndarray) -> np.ndarray:
    """Return the components that a scan would find for staircases at `origins`."""
    components = allocate_components(len(origins))
    components["row"], components["column"] = origins.T
    components["label"] = 1
    components["pixels"] = _STEP_HEIGHT_PX * _STEP_WIDTH_PX * step_counts
    components["score"] = components["pixels"] * _PANEL_PROBABILITY
    for step_count in np.unique(step_counts).tolist():
        has_size = step_counts == step_count
        rings = make_staircase_ring(step_count) + origins[has_size, None, ::-1]
        components["geometry"][has_size] = shapely.polygons(rings)
    return components


def write_shards(
    root: StoragePrefix,
    store: RasterStore,
    block: Window,
    origins: np.ndarray,
    step_counts: np.ndarray,
) -> None:
    """Write a block as if scanned without the screen, so that `change` needs no imagery."""
    masks: dict[Window, np.ndarray] = {}
    for (top, left), step_count in zip(origins.tolist(), step_counts.tolist(), strict=True):
        staircase = rasterize_staircase(step_count)
        window = Window(0, 0, *staircase.shape).translate(top, left)
        chunk = window.snap_outward(CHUNK_PX)
        if chunk not in masks:
            masks[chunk] = np.zeros(chunk.shape, np.uint8)
        masks[chunk][window.get_slices_in(chunk)] = staircase
    for variable, panel_value in (("mask", 1), ("probability", _PANEL_PROBABILITY)):
        shard = Shard(block)
        shard.fill_constants(np.zeros(block.scale_down(CHUNK_PX).shape, int))
        for chunk, mask in masks.items():
            shard[chunk] = mask * np.uint8(panel_value)
        store.write_shard(root, variable, shard)


def write_part(
    location: str, year: int, store: RasterStore, blocks_per_row: int, counts: dict[int, int]
) -> tuple[bytes, bytes, Counter]:
    """Write the rasters of the blocks in `counts`, which maps block indices to installation counts.

    Returns:
        The serialized installation and coverage tables, and the count of each status.
    """
    root = StoragePrefix(location)
    components = []
    status_counts = Counter()
    for block_index, count in counts.items():
        origins, step_counts, statuses = sample_installations(block_index, count, blocks_per_row)
        status_counts.update(statuses.tolist())
        if year == YEARS[0]:
            is_present = statuses != "added"
        else:
            is_present = statuses != "removed"
            origins += SHIFT_PX
            step_counts[statuses == "expanded"] *= 2
        origins = origins[is_present]
        step_counts = step_counts[is_present]
        components.append(build_components(origins, step_counts))
        block = get_block_window(block_index, blocks_per_row)
        write_shards(root, store, block, origins, step_counts)

    block_boxes = [shapely.box(*get_block_window(index, blocks_per_row).bounds) for index in counts]
    installations = build_installation_table(
        np.concatenate(components), "zone", GRID, year, ("", "panel"), Capacity()
    )
    sorted_tables = (
        table.take(np.argsort(compute_hilbert_keys(get_row_bounds(table))))
        for table in (installations, build_coverage_table(block_boxes, GRID))
    )
    return *map(serialize_table, sorted_tables), status_counts


def generate_year(
    atlas: Atlas,
    year: int,
    model_id: str,
    extent: Window,
    blocks_per_row: int,
    parts: list[dict[int, int]],
) -> Counter:
    """Write and publish one year, and return the count of each status."""
    run_name = f"{year}-{0:016x}"
    store = RasterStore(f"runs/{run_name}/zone.zarr", extent, BLOCK_PX)
    store.write_metadata(atlas.root, GRID, SCAN_VARIABLES)
    with ProcessPoolExecutor(get_cpu_count(), get_context("spawn")) as pool:
        task = partial(write_part, atlas.root.location, year, store, blocks_per_row)
        installations, coverage, status_counts = zip(*pool.map(task, parts), strict=True)
    row_count = atlas.stage_table(run_name, "installations", map(deserialize_table, installations))
    atlas.stage_table(run_name, "coverage", map(deserialize_table, coverage))

    def sum_areas(table: str) -> float:
        rows = atlas.get_staged_table(run_name, table).read(None, ["area_m2"])
        return rows["area_m2"].to_numpy().sum()

    record = YearRecord(
        state="published",
        run=run_name,
        model=model_id,
        sources=YearSources(locations=[], options={}, files=0),
        settings=RunSettings(
            gsd=GRID.gsd, screen=False, precision="auto", postprocess=Postprocess()
        ),
        rasters={"zone": store.key},
        totals=YearTotals(
            installations=row_count,
            area_m2=sum_areas("installations"),
            observed_m2=sum_areas("coverage"),
        ),
    )
    publish_year(atlas, year, record)
    return sum(status_counts, Counter())


def generate_atlas(root: Path, installation_count: int, years: tuple[int, ...] = YEARS) -> Counter:
    """Write an atlas with one or both of YEARS, and return the true count of each status."""
    block_count = -(-installation_count // INSTALLATIONS_PER_BLOCK)
    blocks_per_row = int(np.ceil(np.sqrt(block_count)))
    blocks = [get_block_window(index, blocks_per_row) for index in range(block_count)]
    centers = GRID.pixels_to_crs(LONLAT, np.array(blocks)[:, 1::-1] + BLOCK_PX / 2)
    hilbert_order = np.argsort(compute_hilbert_keys(np.tile(centers, 2))).tolist()
    counts = {
        index: min(INSTALLATIONS_PER_BLOCK, installation_count - index * INSTALLATIONS_PER_BLOCK)
        for index in hilbert_order
    }
    parts = [dict(items) for items in batched(counts.items(), _BLOCKS_PER_PART, strict=False)]

    atlas = Atlas.open_or_initialize(root)
    atlas.update_manifest(lambda manifest: manifest.replace_fields(zones={"zone": ZONE}))
    model = atlas.load_model()
    atlas.save_model(model)  # The STAC catalog describes it.
    extent = Window.from_windows(blocks)
    for year in years:
        status_counts = generate_year(atlas, year, model.id, extent, blocks_per_row, parts)
    return status_counts


def measure_python(*arguments: object) -> tuple[bytes, dict]:
    """Run this interpreter with `arguments`, and return its output and its cost.

    The cost includes start-up. Memory and CPU time are summed over all child processes.
    """
    start_time = time.perf_counter()
    start_cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    peak_bytes = 0
    cpu_seconds_by_pid = {}
    command = [sys.executable, *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.PIPE) as process, ThreadPoolExecutor(1) as pool:
        output = pool.submit(process.stdout.read)
        while not wait([output], _POLL_INTERVAL_S).done:
            with suppress(psutil.Error):
                processes = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in processes))
                cpu_seconds_by_pid |= {
                    member.pid: sum(member.cpu_times()[:2]) for member in processes
                }
    if process.wait():
        sys.exit(f"{shlex.join(command)} failed")
    # The exact figure omits processes that were not waited for, such as Ray's workers.
    exact_cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_cpu_seconds
    cost = {
        "seconds": time.perf_counter() - start_time,
        "cpu_seconds": max(exact_cpu_seconds, sum(cpu_seconds_by_pid.values())),
        "peak_gib": peak_bytes / 2**30,
    }
    return output.result(), {name: round(value, 2) for name, value in cost.items()}


def measure_command(*arguments: object) -> tuple[dict, dict]:
    """Run a CLI command, and return its JSON result and the cost from `measure_python`."""
    output, cost = measure_python("-m", "solarscale", *arguments, "--json")
    return json.loads(output), cost


def get_town_bbox(installation_count: int) -> str:
    """Return the `bbox` of a 5 km square at the center of the synthetic country."""
    half_side_px = np.sqrt(installation_count / INSTALLATIONS_PER_BLOCK) / 2 * BLOCK_PX
    center = np.add(FIRST_BLOCK[1::-1], half_side_px)
    corners = GRID.pixels_to_crs(LONLAT, center + np.array([(-1, 1), (1, -1)]) * 2500 / GRID.gsd)
    return ",".join(map(str, corners.ravel().tolist()))


def run_benchmark(
    installation_count: int, work_directory: Path, keep_atlas: bool, ray: str | None
) -> dict:
    """Generate an atlas, and measure the three commands on it."""
    atlas = work_directory / f"years-{installation_count}"
    shutil.rmtree(atlas, ignore_errors=True)
    true_counts = generate_atlas(atlas, installation_count)
    ray_arguments = ["--ray", ray] if ray else []
    change_result, change_cost = measure_command("change", atlas, *ray_arguments)
    stats_result, stats_cost = measure_command("stats", atlas)
    bbox = get_town_bbox(installation_count)
    query_result, query_cost = measure_command("query", atlas, "--year", YEARS[1], f"--bbox={bbox}")
    table_bytes = next(atlas.glob(f"installations/year={YEARS[1]}/*")).stat().st_size
    if not keep_atlas:
        shutil.rmtree(atlas)
    return {
        "installations": installation_count,
        "cores": get_cpu_count(),
        "change": {**change_cost, "detected": change_result["years"][0], "true": true_counts},
        "stats": {**stats_cost, "observed_km2": round(stats_result["rows"][0]["observed_km2"])},
        "query": {
            **query_cost,
            "rows": query_result["count"],
            "seconds_after_start": round(query_result["seconds"], 3),
            "bytes_read": query_result["bytes_read"],
            "fraction_of_table": round(query_result["bytes_read"] / table_bytes, 4),
        },
    }


def main() -> None:
    """Print one line of JSON for each installation count."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("installations", type=int, nargs="+")
    parser.add_argument("--work", type=Path, default=WORK_DIRECTORY)
    parser.add_argument("--keep", action="store_true", help="Do not delete the atlases.")
    parser.add_argument("--ray", choices=["off", "local"], help="The --ray option of change.")
    arguments = parser.parse_args()
    for installation_count in arguments.installations:
        result = run_benchmark(installation_count, arguments.work, arguments.keep, arguments.ray)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()

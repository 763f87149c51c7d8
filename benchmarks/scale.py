"""Measure the driver's work at national scale, on generated metadata and block results.

python -m benchmarks.scale [TILES INSTALLATIONS]
"""

import json
import math
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import shapely
from affine import Affine

from benchmarks.processes import format_table, measure_process
from benchmarks.years import GRID, ZONE, get_block_window, make_staircase_ring
from solarscale.atlas.manifest import BLOCK_PX, RunSettings, YearRecord
from solarscale.atlas.publishing import publish_year
from solarscale.atlas.runs import BlockId, BlockResult, Run
from solarscale.atlas.shards import Shard
from solarscale.atlas.store import Atlas
from solarscale.core.constants import RGB_BANDS
from solarscale.core.system import get_cpu_count
from solarscale.geo.window import Window
from solarscale.imagery.catalog import ImageryRequirements, extend_zones, rank_sources
from solarscale.imagery.source import ImageryOptions, Source
from solarscale.inference.layout import plan_blocks
from solarscale.inference.stitching import Stitcher
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.components import allocate_components

INSTALLATIONS_PER_BLOCK = 85
_SETTINGS = RunSettings(gsd=GRID.gsd, screen=True, precision="auto", postprocess=Postprocess())
_FRAGMENT_WINDOWS = (Window(100, 0, 110, 10), Window(100, BLOCK_PX - 10, 110, BLOCK_PX))
"""The halves of the installations that cross a block's western and eastern borders."""


def plan_tiles(tile_count: str) -> dict[str, object]:
    """Rank sources and lay out their blocks. A tile is 1 km square at 0.2 m: 25 Mpx."""
    tiles_per_row = math.isqrt(int(tile_count))
    sources = []
    for index in range(int(tile_count)):
        row, column = divmod(index, tiles_per_row)
        transform = Affine(0.2, 0, 280_000 + 1000 * column, 0, -0.2, 6_000_000 - 1000 * row)
        path = f"s3://imagery/2024/{row}_{column}.tif"
        version = f"{index:016}"
        sources.append(
            Source(path, version, "tiff", 5000, 5000, "EPSG:25832", transform, RGB_BANDS)
        )
    sources = rank_sources(sources, ImageryRequirements(GRID.gsd, RGB_BANDS), ImageryOptions())
    blocks = plan_blocks(sources, extend_zones(sources, {}), GRID.gsd, BLOCK_PX, 48, "salt")
    return {"Output": f"{len(blocks):,} blocks"}


def _open_run(root: str, installation_count: str) -> tuple[Atlas, Run, list[BlockId]]:
    atlas = Atlas.open_or_initialize(root)
    block_count = int(installation_count) // INSTALLATIONS_PER_BLOCK
    block_ids = [
        BlockId("zone", get_block_window(index, math.isqrt(block_count)), "0")
        for index in range(block_count)
    ]
    extents = {"zone": Window.from_windows(block_id.window for block_id in block_ids)}
    return atlas, Run(atlas.root, "2024-generated", BLOCK_PX, extents), block_ids


def write_block_results(root: str, installation_count: str) -> dict[str, object]:
    """Write blocks in each of which one installation crosses the eastern border."""
    _, run, block_ids = _open_run(root, installation_count)
    rng = np.random.default_rng(0)
    mask = Shard(Window(0, 0, BLOCK_PX, BLOCK_PX))
    for window in _FRAGMENT_WINDOWS:
        mask[window.snap_outward(mask.chunk_px)] = 1
    for block_id in block_ids:
        run.write_block(block_id, {"mask": mask}, _generate_block_result(block_id.window, rng))
    return {}


def _generate_block_result(block_window: Window, rng: np.random.Generator) -> BlockResult:
    """The first two components are the fragments."""
    origin = (block_window.top, block_window.left)
    fragment_windows = [window.translate(*origin) for window in _FRAGMENT_WINDOWS]
    components = allocate_components(INSTALLATIONS_PER_BLOCK + 1)
    corners = rng.integers(200, BLOCK_PX - 200, (len(components), 2)) + origin
    corners[:2] = [(window.top, window.left) for window in fragment_windows]
    components["geometry"] = shapely.polygons(make_staircase_ring(5) + corners[:, None, ::-1])
    components["geometry"][:2] = [shapely.box(*window.bounds) for window in fragment_windows]
    components["row"] = corners[:, 0]
    components["column"] = corners[:, 1]
    components["label"] = 1
    components["pixels"] = shapely.area(components["geometry"])
    components["score"] = 225 * components["pixels"]
    coverage = shapely.box(*block_window.bounds)
    return BlockResult(components[2:], components[:2], coverage, {"pixels": 1})


def stitch_blocks(root: str, installation_count: str) -> dict[str, object]:
    """Stitch the blocks of `write_block_results`, and publish the year."""
    atlas, run, block_ids = _open_run(root, installation_count)
    atlas.update_manifest(lambda manifest: manifest.replace_fields(zones={"zone": ZONE}))
    stitcher = Stitcher(run, {"zone": GRID}, 2024, ("background", "panel"), _SETTINGS)
    with ThreadPoolExecutor(get_cpu_count()) as executor:
        totals = stitcher.stage_tables(atlas, block_ids, executor)
    model = atlas.load_model()
    atlas.save_model(model)
    record = YearRecord(
        state="publishing",
        run=run.name,
        model=model.id,
        sources={},
        settings=_SETTINGS,
        rasters={},
        totals=totals,
    )
    publish_year(atlas, 2024, record)
    return {"Output": f"{totals.installations:,.0f} rows"}


STEPS = {"plan": plan_tiles, "write": write_block_results, "stitch": stitch_blocks}
"""Each runs in its own process, so that its peak memory is measured separately."""


def _measure_step(step: str, *arguments: object) -> dict[str, object]:
    measurement = measure_process("-m", __spec__.name, step, *arguments)
    return {
        "Step": step,
        "Size": f"{arguments[-1]:,}",
        **measurement.output,
        "s": round(measurement.seconds, 1),
        "Peak MiB": round(measurement.peak_mib),
    }


def main(tile_count: str = "400000", installation_count: str = "5000000") -> None:
    """Measure at a tenth of the size and at full size, to show how time and memory grow."""
    rows = []
    for divisor in (10, 1):
        with tempfile.TemporaryDirectory() as root:
            _measure_step("write", root, int(installation_count) // divisor)
            rows.append(_measure_step("plan", int(tile_count) // divisor))
            rows.append(_measure_step("stitch", root, int(installation_count) // divisor))
    print(format_table(rows))


if __name__ == "__main__":
    if len(sys.argv) > 1 and sys.argv[1] in STEPS:
        print(json.dumps(STEPS[sys.argv[1]](*sys.argv[2:])))
    else:
        main(*sys.argv[1:])

"""Scan runs."""

import pyarrow as pa
import pytest
import shapely

from solarscale.atlas.layout import list_runs
from solarscale.atlas.rasters import SCAN_VARIABLES
from solarscale.atlas.runs import BlockId, BlockResult, Run
from solarscale.atlas.shards import Shard
from solarscale.core.storage import StoragePrefix
from solarscale.geo.window import Window
from solarscale.postprocessing.components import allocate_components
from tests.helpers.synthetic import GRID

BLOCKS = [BlockId("zone", window, "digest") for window in Window(0, 0, 128, 256).iter_tiles(128)]


@pytest.fixture
def create_run(tmp_path):
    def create_run(year, digest, finished_blocks=()):
        root = StoragePrefix.from_location(tmp_path)
        run = Run.from_inputs(root, year, digest, 128, {"zone": Window(0, 0, 128, 256)})
        run.create_stores({"zone": GRID})
        for block in finished_blocks:
            shards = {variable: Shard(block.window) for variable in SCAN_VARIABLES}
            coverage = shapely.box(*block.window.bounds)
            no_components = allocate_components(0)
            run.write_block(block, shards, BlockResult(no_components, no_components, coverage, {}))
        return run

    return create_run


@pytest.fixture
def new_run(create_run):
    """An empty run. Another run of its year has the first block; another year, the second."""
    create_run(2024, "old", BLOCKS[:1])
    create_run(2023, "old", BLOCKS[1:])
    return create_run(2024, "new")


def test_list_runs_filters_by_year(new_run):
    assert list_runs(new_run.root, 2024) == ["2024-new", "2024-old"]


def test_find_blocks_finished_by_any_run_searches_only_its_year(new_run):
    assert new_run.find_blocks_finished_by_any_run(BLOCKS) == {BLOCKS[0]}
    assert not new_run.find_finished_blocks(BLOCKS)


def test_reuse_blocks_copies_only_from_its_year(new_run):
    assert new_run.reuse_blocks(BLOCKS) == {BLOCKS[0]}
    assert new_run.find_finished_blocks(BLOCKS) == {BLOCKS[0]}
    assert new_run.read_block_result(BLOCKS[0]).coverage.area == 128 * 128


def test_table_parts_are_read_in_requested_order_and_deleted(create_run):
    run = create_run(2024, "new")
    keys_before = run.root.list_keys()
    for index in range(2):
        run.parts.write_part("coverage", index, pa.table({"value": [index]}))
    rows = pa.concat_tables(run.parts.read_parts("coverage", [1, 0]))
    assert rows["value"].to_pylist() == [1, 0]
    run.parts.delete_all()
    assert run.root.list_keys() == keys_before

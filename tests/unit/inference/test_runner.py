"""Running a scan plan."""

import pytest

from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.core.executor import IN_PROCESS
from solarscale.inference.planning import plan_scan
from solarscale.inference.runner import ScanRunner
from tests.helpers.faults import PANELS, write_tiles


@pytest.fixture
def tiles(tmp_path):
    return write_tiles(tmp_path / "tiles")


@pytest.fixture
def build_plan(stub_model_path, tmp_path):
    return lambda sources: plan_scan(
        sources,
        year=2024,
        out=tmp_path / "atlas",
        model=stub_model_path,
        block_px=256,
        mode=IN_PROCESS,
    )


@pytest.mark.parametrize("is_approved", [True, False])
def test_publish_check_decides_between_published_and_staged(
    build_plan, tiles, tmp_path, is_approved
):
    checked_records = []

    def check_record(record):
        checked_records.append(record)
        return is_approved

    runner = ScanRunner(build_plan(tiles), publish_check=check_record)

    result = runner.run(IN_PROCESS, workers=None)

    (record,) = checked_records
    assert record.state == "staged"
    assert record.totals.installations == result.installations == len(PANELS)
    assert runner.is_staged != is_approved
    assert (2024 in Atlas.open(tmp_path / "atlas").manifest.years) == is_approved
    next_plan = build_plan(tiles)
    assert next_plan.is_current == is_approved
    assert next_plan.staged_record == (None if is_approved else record)
    assert next_plan.find_remaining_blocks() == []


def test_runner_rejects_plan_outdated_by_another_scan(build_plan, run_scan, tiles):
    plan = build_plan(tiles / "0-2.tif")
    run_scan(tiles / "0-0.tif")

    with pytest.raises(InputError, match="another scan changed the atlas"):
        ScanRunner(plan).run(IN_PROCESS, workers=None)

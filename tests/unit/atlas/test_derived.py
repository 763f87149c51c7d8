"""Derived runs."""

from solarscale.atlas.derived import DerivedRun
from solarscale.atlas.store import Atlas


def test_derived_run_name_is_pinned(tmp_path):
    atlas = Atlas.open_or_initialize(tmp_path)
    scans = {2023: "2023-a", 2024: "2024-b"}
    run = DerivedRun.from_inputs(atlas, "stats", scans, {"grid_km": 1.0}, "digest", None)
    assert run.name == "stats-750dee950d7d5e04"

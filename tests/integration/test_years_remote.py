"""`change`, `stats` and `query` give the same results on Ray and in a bucket as they do locally."""

import pytest

import solarscale
from solarscale.core.errors import InputError
from solarscale.core.ray_session import open_ray_session
from solarscale.core.storage import StoragePrefix
from tests.helpers.s3 import run_s3_server
from tests.helpers.synthetic import build_panel_frame, read_table
from tests.helpers.years import make_panel, scan_panels


@pytest.fixture
def analyze_two_years(run_scan, tmp_path):
    """Scans two years into an atlas, and returns the rows of the three commands."""

    def run_commands(atlas, **options):
        for year, plots in ((2020, (0, 1, 3)), (2021, (0, 3, 4))):
            panels = list(map(make_panel, plots))
            scan_panels(run_scan, tmp_path, year, panels, out=atlas, screen=False)
        regions = tmp_path / "west.geojson"
        build_panel_frame([(0, 0, 300, 256)], name=["west"]).to_file(regions)
        return {
            "change": solarscale.change(atlas, **options).years,
            "stats": solarscale.stats(atlas, regions=regions, **options).rows,
            "query": solarscale.query(atlas, table="changes", region="west").rows,
        }

    return run_commands


@pytest.mark.ray
def test_commands_on_ray_match_threads(analyze_two_years, tmp_path):
    expected = analyze_two_years(tmp_path / "threads")
    assert len(expected["query"]) == 3
    with open_ray_session("local", cpu_count=1):
        assert analyze_two_years(tmp_path / "ray", ray="local") == expected
    assert read_table(tmp_path / "ray", "sites").equals(read_table(tmp_path / "threads", "sites"))


def test_commands_in_bucket_match_disk(analyze_two_years, tmp_path):
    expected = analyze_two_years(tmp_path / "local")
    with run_s3_server() as server:
        atlas = f"{server.create_bucket('years')}/atlas"
        assert analyze_two_years(atlas) == expected
        assert solarscale.query(atlas, out=f"{atlas}/exports/all.gpkg").count == 6

        solarscale.stats(atlas, grid_km=1)
        (pruned_run,) = solarscale.prune(atlas).runs
        root = StoragePrefix.from_location(atlas)
        assert root.exists("exports/all.gpkg")
        assert pruned_run not in root.list_directories("runs")

        server.inject_faults({"kind": "expired", "match": "GET .*detections"})
        with pytest.raises(InputError, match=r"^s3://\S+ access denied"):
            solarscale.query(atlas)

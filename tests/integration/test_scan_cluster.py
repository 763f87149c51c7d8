"""Scanning on Ray clusters that each need a session of their own."""

import pytest
import torch

from solarscale.core.ray_session import open_ray_session
from solarscale.inference.ray_actors import query_actor_shape
from tests.helpers.faults import PANELS, assert_same_year, write_tiles
from tests.helpers.ray_cluster import start_two_node_cluster
from tests.helpers.synthetic import paint_panels, read_table, write_raster

pytestmark = pytest.mark.ray


def test_actors_sharing_gpu_match_in_process_scan(run_scan, tmp_path, monkeypatch):
    if not torch.cuda.is_available():
        monkeypatch.setenv("RAY_OVERRIDE_RESOURCES", '{"GPU": 1}')
    path = write_raster(tmp_path / "a.tif", paint_panels((300, 760), [(200, 100, 280, 700)]))
    run_scan(path, out=tmp_path / "in_process", device="cpu")

    with open_ray_session("local", cpu_count=2):
        assert query_actor_shape("auto", 2, is_local=True).gpus > 0
        result = run_scan(path, out=tmp_path / "ray", ray="local", workers=2)

    assert (result.installations, result.blocks_run) == (1, 6)
    columns = ["id", "pixels", "geometry"]
    expected_rows = read_table(tmp_path / "in_process")[columns]
    assert read_table(tmp_path / "ray")[columns].equals(expected_rows)


def test_node_loss_during_scan_does_not_change_result(run_scan, tmp_path):
    tiles = write_tiles(tmp_path / "tiles", [*PANELS, (240, 300, 290, 2000)], (512, 2048))
    run_scan(tiles, out=tmp_path / "expected")
    with start_two_node_cluster() as (s3, nodes):
        sources = s3.upload(tiles, "cluster/tiles")
        kill_events = []

        def kill_node_once(event):
            if event.done and not kill_events:
                nodes.kill_newest_node("MapWorker")
                kill_events.append(event)
                s3.inject_faults()

        s3.inject_faults({"kind": "slow", "match": "PUT .*/runs/2024"})

        result = run_scan(sources, out="s3://cluster/atlas", ray="local", progress=kill_node_once)

        assert kill_events
        assert result.blocks_run + result.blocks_skipped == 16
        assert_same_year("s3://cluster/atlas", tmp_path / "expected")

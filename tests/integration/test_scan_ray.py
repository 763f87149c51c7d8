"""Scanning on a private Ray, which must listen only on loopback."""

import ipaddress
import os
from pathlib import Path

import psutil
import pytest

from solarscale.core.errors import IncompleteError, InputError
from solarscale.core.executor import RayExecutor
from solarscale.core.ray_session import open_ray_session
from solarscale.geo.grid import Grid
from solarscale.inference.ray_actors import ActorShape, query_actor_shape
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import GRID, paint_panels, read_table, write_raster

pytestmark = pytest.mark.ray


@pytest.fixture(scope="module")
def local_ray():
    with open_ray_session("local", cpu_count=2):
        yield


@pytest.fixture
def image_path(tmp_path):
    return write_raster(tmp_path / "a.tif", paint_panels((64, 64)))


def is_loopback(host):
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def list_live_processes():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return [process for process in processes if process.status() != psutil.STATUS_ZOMBIE]


def test_ray_scan_matches_in_process_scan(local_ray, run_scan, tmp_path, monkeypatch):
    monkeypatch.setattr("solarscale.inference.stitching.BLOCKS_PER_PART", 3)
    panels = [(20, 30, 32, 50), (250, 248, 264, 262), (400, 100, 420, 700)]
    path = write_raster(tmp_path / "a.tif", paint_panels((600, 760), panels))

    expected = run_scan(path, out=tmp_path / "in_process")
    result = run_scan(path, out=tmp_path / "ray", ray="local", workers=2)

    assert (result.installations, result.blocks_run, result.pixels) == (3, 9, expected.pixels)
    assert read_table(tmp_path / "ray").equals(read_table(tmp_path / "in_process"))


def test_ray_scan_segments_fine_imagery_at_its_gsd(local_ray, run_scan, tmp_path):
    """The first panel has 0.81 m², which is below `min_area_m2` only at the correct pixel size."""
    model_path = tmp_path / "model"
    build_stub_model(min_gsd=0.15).save(model_path)
    pixels = paint_panels((256, 512), [(20, 20, 26, 26), (100, 246, 120, 266)])
    path = write_raster(tmp_path / "a.tif", pixels, grid=Grid(GRID.crs, 0.15, GRID.origin))

    result = run_scan(path, model=model_path, ray="local", workers=1)

    assert (result.gsd, result.pixels, result.installations) == (0.15, 256 * 512, 1)
    assert result.area_m2 == pytest.approx(9, rel=0.01)


def test_ray_scan_with_refinement_matches_in_process_scan(local_ray, run_scan, tmp_path):
    model_path = tmp_path / "model"
    build_stub_model(refinement={"doubtful_range": (0, 1)}).save(model_path)
    panels = [(20, 30, 32, 50), (100, 200, 120, 400)]
    path = write_raster(tmp_path / "a.tif", paint_panels((256, 512), panels))

    run_scan(path, model=model_path, out=tmp_path / "in_process")
    run_scan(path, model=model_path, out=tmp_path / "ray", ray="local", workers=1)

    assert read_table(tmp_path / "ray").equals(read_table(tmp_path / "in_process"))


def test_ray_workers_inherit_driver_priority(local_ray):
    assert list(RayExecutor().map(lambda _: os.nice(0), [0])) == [os.nice(0)]


def test_ray_scan_finishes_when_actors_reserve_every_cpu(local_ray, run_scan, tmp_path):
    assert query_actor_shape("cpu", 1, is_local=True) == ActorShape(1, 2, 0)
    path = write_raster(tmp_path / "a.tif", paint_panels((256, 768), [(20, 250, 32, 270)]))

    result = run_scan(path, ray="local", workers=1)

    assert (result.blocks_run, result.installations) == (3, 1)


def test_ray_scan_is_incomplete_if_no_node_fits_actor(local_ray, run_scan, image_path, monkeypatch):
    from ray.data import DataContext

    monkeypatch.setattr(DataContext.get_current(), "execution_no_progress_timeout_s", 1)
    monkeypatch.setattr(
        "solarscale.inference.ray_actors.query_actor_shape", lambda *_, **__: ActorShape(1, 64, 0)
    )

    with pytest.raises(IncompleteError, match="needs a node with 64 free CPUs"):
        run_scan(image_path, ray="local")


@pytest.mark.parametrize(("device", "hint"), [("gpu", "use auto"), ("cuda:3", "CUDA_VISIBLE")])
def test_ray_scan_rejects_unsupported_device(run_scan, image_path, device, hint):
    with pytest.raises(InputError, match=hint):
        run_scan(image_path, ray="local", device=device)


@pytest.mark.parametrize("workers", [0, 999])
def test_ray_scan_rejects_invalid_workers_before_writing(run_scan, image_path, tmp_path, workers):
    with pytest.raises(InputError, match=f"workers={workers}"):
        run_scan(image_path, ray="local", workers=workers)
    assert not (tmp_path / "atlas").exists()


def test_local_ray_listens_only_on_loopback(local_ray):
    hosts = [
        connection.laddr.ip
        for process in list_live_processes()
        for connection in process.net_connections()
        if connection.status == "LISTEN"
    ]
    assert hosts
    assert all(map(is_loopback, hosts))


def test_local_ray_skips_cloud_metadata_probe(local_ray):
    (dashboard,) = [
        process
        for process in list_live_processes()
        if any(argument.endswith("/dashboard.py") for argument in process.cmdline())
    ]
    assert Path(dashboard.environ()["HOME"], "ray_bootstrap_config.yaml").exists()

"""Choosing whether a scan uses Ray, and the size of its actors."""

import pytest

from solarscale.core.errors import InputError
from solarscale.core.executor import IN_PROCESS, LOCAL_RAY, ExecutionMode
from solarscale.inference.ray_actors import ActorShape, compute_actor_shape, resolve_scan_mode


@pytest.mark.parametrize(
    ("nodes", "device", "expected_shape"),
    [
        ([{"CPU": 2}], "auto", ActorShape(1, 2, 0)),
        ([{"CPU": 16}] * 3, "auto", ActorShape(12, 4, 0)),
        ([{"CPU": 2}, {"CPU": 16, "GPU": 1}], "auto", ActorShape(4, 4, 0.25)),
        ([{"CPU": 64, "GPU": 1}], "auto", ActorShape(4, 16, 0.25)),
        ([{"CPU": 16, "GPU": 1}], "cpu", ActorShape(4, 4, 0)),
    ],
)
def test_compute_actor_shape_fits_nodes(nodes, device, expected_shape):
    assert compute_actor_shape(nodes, device, None) == expected_shape


@pytest.mark.parametrize(
    ("mode", "block_count", "device", "expected_mode"),
    [
        (ExecutionMode(), 32, "auto", LOCAL_RAY),
        (ExecutionMode(), 31, "auto", IN_PROCESS),
        (ExecutionMode(), 32, "cuda:1", IN_PROCESS),
        (IN_PROCESS, 32, "auto", IN_PROCESS),
        (LOCAL_RAY, 1, "auto", LOCAL_RAY),
    ],
)
def test_resolve_scan_mode_uses_ray_for_large_scans(
    monkeypatch, mode, block_count, device, expected_mode
):
    monkeypatch.setattr("solarscale.inference.ray_actors.get_cpu_count", lambda: 16)
    assert resolve_scan_mode(mode, block_count, None, device) == expected_mode


def test_resolve_scan_mode_rejects_workers_that_would_ignore_gpu_index(monkeypatch):
    monkeypatch.setattr("solarscale.inference.ray_actors.get_cpu_count", lambda: 16)
    with pytest.raises(InputError, match=r"cuda:1.*CUDA_VISIBLE_DEVICES"):
        resolve_scan_mode(ExecutionMode(), 32, 4, "cuda:1")

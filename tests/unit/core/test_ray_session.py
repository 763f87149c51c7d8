"""The private Ray API that keeps a local instance on loopback."""

import inspect


def test_patched_ray_internals_exist():
    from ray._private import ray_constants, services

    parameters = list(inspect.signature(services.start_ray_process).parameters)
    assert parameters[:2] == ["command", "process_type"]
    assert "env_updates" in parameters
    assert ray_constants.PROCESS_TYPE_DASHBOARD == "dashboard"
    assert isinstance(ray_constants.ENABLE_RAY_CLUSTER, bool)

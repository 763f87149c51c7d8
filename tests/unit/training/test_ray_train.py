"""The adapter for Ray Train's private API. These tests do not start Ray."""

import inspect

from ray.train.torch import TorchConfig

from solarscale.training.workers.ray_train import start_process_group


class SignatureCheckingWorkerGroup:
    """Binds each call to its function's signature instead of executing it."""

    def __len__(self):
        return 2

    def execute_single_async(self, rank, function, **kwargs):
        return inspect.signature(function).bind(**kwargs).arguments


def test_start_process_group_matches_private_ray_signature():
    worker_group = SignatureCheckingWorkerGroup()
    calls = start_process_group(worker_group, TorchConfig(backend="gloo"), "file:///rendezvous")
    assert [call["world_rank"] for call in calls] == [0, 1]
    assert {call["init_method"] for call in calls} == {"file:///rendezvous"}

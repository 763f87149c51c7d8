"""Data-parallel training on a local Ray."""

import ipaddress
import os

import psutil
import pytest
import torch

import solarscale
from solarscale.core.executor import LOCAL_RAY
from solarscale.core.progress import ignore_progress
from solarscale.core.ray_session import open_ray_session
from solarscale.core.storage import StoragePrefix
from solarscale.models.networks.container import Networks
from solarscale.training.config import TrainingConfig
from solarscale.training.job import prepare_job
from solarscale.training.trainer import run_training
from tests.helpers.models import build_tiny_config, write_labeled_image

pytestmark = pytest.mark.ray


@pytest.fixture(scope="module", autouse=True)
def local_ray():
    with open_ray_session("local", cpu_count=2):
        yield


@pytest.fixture(scope="module")
def log_directory(tmp_path_factory):
    """Where each worker records its batches, final state and listening addresses."""
    return tmp_path_factory.mktemp("workers")


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    image_path, labels_path = write_labeled_image(tmp_path_factory.mktemp("dataset"))
    data = [{"images": str(image_path), "labels": str(labels_path)}]
    config = build_tiny_config(epochs=2, steps=3) | {"data": data}
    return prepare_job(TrainingConfig.model_validate(config))


@pytest.fixture(scope="module")
def final_state(job, log_directory):
    """Train on two workers, of which rank 1 crashes once, at its second checkpoint."""
    import ray.train

    from solarscale.training.workers.ray_train import run_on_ray_workers

    crash_flag_path = log_directory / "crashed"

    # Defined locally, so that it is pickled by value.
    class CrashingWorker:
        def __init__(self, worker):
            self._worker = worker

        def __getattr__(self, name):
            return getattr(self._worker, name)

        def wrap_module(self, module):
            module.register_forward_pre_hook(self._log_batch)
            return self._worker.wrap_module(module)

        def save_checkpoint(self, state):
            if len(state["history"]) == 2 and self.rank == 1 and not crash_flag_path.exists():
                ray.train.get_all_reported_checkpoints()  # Waits until the first is committed.
                crash_flag_path.touch()
                os._exit(1)
            self._worker.save_checkpoint(state)

        def _log_batch(self, module, inputs):
            if module.training:
                pixels, _ = inputs
                with open(log_directory / f"batches-{self.rank}", "a") as log:
                    print(hash(tuple(pixels.sum(axis=(1, 2, 3)).tolist())), file=log)

    def train_and_log(worker):
        state = run_training(job, CrashingWorker(worker))
        connections = psutil.Process().net_connections()
        hosts = [connection.laddr.ip for connection in connections if connection.status == "LISTEN"]
        torch.save({**state, "listening_hosts": hosts}, log_directory / f"state-{worker.rank}")

    return run_on_ray_workers(
        train_and_log,
        StoragePrefix.from_location(log_directory / "checkpoints" / "run"),
        mode=LOCAL_RAY,
        device="cpu",
        worker_count=2,
        progress=ignore_progress,
    )


@pytest.fixture(scope="module")
def worker_states(final_state, log_directory):
    return [torch.load(log_directory / f"state-{rank}") for rank in (0, 1)]


@pytest.fixture(scope="module")
def batch_hashes(final_state, log_directory):
    return [(log_directory / f"batches-{rank}").read_text().split() for rank in (0, 1)]


def test_ray_workers_repeat_only_lost_epoch_after_crash(final_state, batch_hashes, log_directory):
    assert (log_directory / "crashed").exists()
    assert len(final_state["history"]) == 4
    assert [len(hashes) for hashes in batch_hashes] == [5 * 3, 5 * 3]


def test_ray_workers_sample_different_batches(batch_hashes):
    first_hashes, second_hashes = batch_hashes
    assert not set(first_hashes) & set(second_hashes)


def test_ray_workers_end_with_identical_trained_weights(job, final_state, worker_states):
    first_weights, second_weights = (state["weights"] for state in worker_states)
    initial_stem = Networks.from_model(job.initial_model).screen.stem.weight
    assert not torch.equal(first_weights["screen.stem.weight"], initial_stem)
    for name, tensor in first_weights.items():
        assert torch.equal(tensor, second_weights[name]), name
        assert torch.equal(tensor, final_state["weights"][name]), name


def test_ray_workers_listen_on_loopback_only(worker_states):
    for state in worker_states:
        for host in state["listening_hosts"]:
            address = ipaddress.ip_address(host)
            assert (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_train_on_local_ray_reports_progress_and_removes_checkpoints(tmp_path):
    events = []
    solarscale.train(
        *write_labeled_image(tmp_path),
        out=tmp_path / "model",
        config=build_tiny_config(epochs=1, steps=2),
        ray="local",
        progress=events.append,
    )
    assert ("Training the ensemble", 2, 2) in [event[:3] for event in events]
    assert (tmp_path / "model" / "model.json").exists()
    assert not (tmp_path / "model.checkpoints").exists()

"""Kill one of two local Ray Train nodes, with the checkpoints and the model in a local S3 server.

    python -m benchmarks.lost_worker

Tiny networks train on synthetic imagery. After the first checkpoint a node is killed, and another
is started, as an autoscaler would do. The run must resume from a checkpoint and finish.
"""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import solarscale
from solarscale.core.progress import ProgressEvent
from solarscale.core.storage import StoragePrefix
from solarscale.models.artifact import load_model
from tests.helpers.models import build_tiny_config, write_labeled_image
from tests.helpers.ray_cluster import start_two_node_cluster

type RequestLog = list[dict[str, Any]]

_SCREEN_EPOCH_COUNT = 2
_ENSEMBLE_EPOCH_COUNT = 4
_SNAPSHOT_FILE = "checkpoint_manager_snapshot.json"
_MODEL_URL = "s3://models/tiny"


def main() -> None:
    """Train through the loss of a node, and print the checkpoint counts as JSON."""
    with tempfile.TemporaryDirectory() as directory, start_two_node_cluster() as (s3, nodes):
        image_path, labels_path = write_labeled_image(Path(directory))
        s3.create_bucket("models")
        checkpoints = StoragePrefix(f"{_MODEL_URL}.checkpoints")
        requests_before: RequestLog | None = None

        def replace_node_once(event: ProgressEvent) -> None:
            nonlocal requests_before
            is_epoch_end = event.done == event.total and event.task.startswith("Training")
            if is_epoch_end and requests_before is None:
                _wait_for_snapshot(checkpoints)
                nodes.kill_newest_node("RayTrainWorker")
                requests_before = s3.inject_faults()
                nodes.add_node()

        solarscale.train(
            s3.upload(image_path, "models/ground.tif"),
            s3.upload(labels_path, "models/panels.geojson"),
            out=_MODEL_URL,
            config=build_tiny_config(epochs=_ENSEMBLE_EPOCH_COUNT, steps=3),
            ray="local",
            device="cpu",
            progress=replace_node_once,
        )
        assert requests_before is not None, "no node was killed"
        _assert_resumed(requests_before, s3.inject_faults())
        assert load_model(_MODEL_URL).spec.scores["validation"]
        assert not any(entry["size"] for entry in checkpoints.list_objects()), "checkpoints remain"


def _wait_for_snapshot(checkpoints: StoragePrefix) -> None:
    """Ray can resume from a checkpoint once it has recorded it, one poll after the upload."""
    while not any(entry["path"].endswith(_SNAPSHOT_FILE) for entry in checkpoints.list_objects()):
        time.sleep(0.05)


def _assert_resumed(requests_before: RequestLog, requests_after: RequestLog) -> None:
    written_before = _find_checkpoint_paths(requests_before, "PUT")
    written_after = _find_checkpoint_paths(requests_after, "PUT")
    restored = _find_checkpoint_paths(requests_after, "GET") & written_before
    counts = {
        "checkpoints before the loss": len(written_before),
        "checkpoints after it": len(written_after),
        "old checkpoints read": len(restored),
    }
    print(json.dumps(counts))
    epoch_count = _SCREEN_EPOCH_COUNT + _ENSEMBLE_EPOCH_COUNT
    assert 0 < len(written_after) < epoch_count, "training had already finished, or restarted"
    assert len(restored) == 1


def _find_checkpoint_paths(requests: RequestLog, method: str) -> set[str]:
    paths = (
        request["path"].partition("?")[0] for request in requests if request["method"] == method
    )
    return {path for path in paths if path.endswith("/state.pt")}


if __name__ == "__main__":
    main()

"""The int8 backend's imports, and its behavior with threads and forks."""

import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from solarscale.models.artifact import load_model
from solarscale.models.backends.openvino_int8 import OpenVinoBackend
from solarscale.models.cascade import Cascade
from solarscale.models.runner import load_runner
from tests.helpers.synthetic import write_raster

THREAD_COUNT = 4

SCAN_SCRIPT = """
import json, sys, solarscale

result = solarscale.scan("a.tif", year=2024, out="atlas", model="model", precision="int8")
packages = [name.split(".")[0] for name in sys.modules]
print(json.dumps({"installations": result.installations, "packages": packages}))
"""

# The bindings initialize once per process, so each race needs a new interpreter.
SCRIPT_HEADER = f"""
import json, threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from solarscale.models.artifact import load_model
from solarscale.models.backends.openvino_int8 import OpenVinoBackend, import_openvino

THREAD_COUNT = {THREAD_COUNT}
model = load_model()
batches = [np.full((1, 64, 64, 3), 60 * index, np.uint8) for index in range(THREAD_COUNT)]
request_type = import_openvino().InferRequest
original_infer = request_type.infer

def synchronize_inference(timeout_s):
    barrier = threading.Barrier(THREAD_COUNT, timeout=timeout_s)

    def infer_after_barrier(*args, **kwargs):
        with suppress(threading.BrokenBarrierError):
            barrier.wait()
        return original_infer(*args, **kwargs)

    request_type.infer = infer_after_barrier

def compute_scores(backend, batch):
    return backend.score_cells("screen", batch).tolist()
"""

CONCURRENT_INFERENCE_SCRIPT = """
backend = OpenVinoBackend(model, thread_count=1)
synchronize_inference(timeout_s=None)
with ThreadPoolExecutor(THREAD_COUNT) as executor:
    print(json.dumps(list(executor.map(compute_scores, [backend] * THREAD_COUNT, batches))))
"""

CONCURRENT_CONSTRUCTION_SCRIPT = """
synchronize_inference(timeout_s=0.5)
with ThreadPoolExecutor(THREAD_COUNT) as executor:
    backends = list(executor.map(lambda _: OpenVinoBackend(model, thread_count=1), batches))
print(json.dumps(list(map(compute_scores, backends, batches))))
"""


def run_script(script, **options):
    """Run `script` in a new interpreter, and parse what it prints as JSON."""
    return json.loads(subprocess.check_output([sys.executable, "-c", script], **options))


def test_int8_scan_imports_neither_torch_nor_telemetry(int8_model, two_panel_pixels, tmp_path):
    int8_model.save(tmp_path / "model")
    write_raster(tmp_path / "a.tif", two_panel_pixels)
    output = run_script(SCAN_SCRIPT, cwd=tmp_path)
    assert output["installations"] == 2
    assert "openvino" in output["packages"]
    assert not {"torch", "ray", "openvino_telemetry"} & set(output["packages"])


def test_backend_allows_fork_after_use_by_another_thread(int8_model, two_panel_pixels):
    """Ray forks in this state when it starts."""
    cascade = Cascade(load_runner(int8_model, precision="int8", thread_count=1))
    with ThreadPoolExecutor(1) as executor:
        executor.submit(cascade.predict_image, two_panel_pixels).result()
        child = multiprocessing.get_context("fork").Process(target=int, daemon=True)
        child.start()
        child.join(60)
        child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "script",
    [CONCURRENT_INFERENCE_SCRIPT, CONCURRENT_CONSTRUCTION_SCRIPT],
    ids=["inference", "construction"],
)
def test_backend_matches_serial_scores_on_concurrent_first_use(script):
    backend = OpenVinoBackend(load_model(), thread_count=1)
    expected = [
        backend.score_cells("screen", np.full((1, 64, 64, 3), 60 * index, np.uint8)).tolist()
        for index in range(THREAD_COUNT)
    ]
    for _ in range(4):  # Without the initialization lock, half of all processes deadlock.
        assert run_script(SCRIPT_HEADER + script, timeout=60) == expected

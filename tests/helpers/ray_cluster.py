"""Ray clusters on this machine that use only loopback and contact no other host."""

import os
import secrets
import site
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from solarscale.core.object_stores import clear_credential_cache
from solarscale.core.ray_session import open_ray_session
from tests.helpers.s3 import run_s3_server

# `ray start` sends a usage report even if reports are disabled, whereas `ray.init` does not.
_HEAD_SCRIPT = """
import pathlib, sys, ray
head = ray.init("local", num_cpus=2, include_dashboard=True, dashboard_host="127.0.0.1",
                dashboard_port=int(sys.argv[1]), object_store_memory=200 << 20,
                log_to_driver=False, _temp_dir=sys.argv[2])
# `ray start` writes this file too. Without it, a job may go to any Ray on this machine.
pathlib.Path(sys.argv[2], "ray_current_cluster").write_text(head.address_info["gcs_address"])
print("ready", flush=True)
sys.stdin.read()
ray.shutdown()
"""
_POLL_INTERVAL_S = 0.1
_MAX_POLLS = 600


@dataclass
class RayHead:
    """A head node whose dashboard accepts jobs."""

    process: subprocess.Popen
    address: str
    environment: dict[str, str]

    def submit_job(self, *command, **environment):
        """Run `ray job submit` to completion, with stderr merged into stdout."""
        ray_executable = Path(sys.executable).with_name("ray")
        return subprocess.run(
            [ray_executable, "job", "submit", "--address", self.address, "--", *map(str, command)],
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )


@contextmanager
def start_ray_head():
    """Yield a `RayHead` in a subprocess, protected by a token."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home_directory:
        # With this file present, the dashboard does not probe cloud metadata servers.
        Path(home_directory, "ray_bootstrap_config.yaml").write_text("{}")
        environment = _build_head_environment(home_directory)
        command = [sys.executable, "-c", _HEAD_SCRIPT, str(port), home_directory]
        # The head exits when its stdin is closed.
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            assert "ready\n" in iter(process.stdout.readline, "")
            yield RayHead(process, f"http://127.0.0.1:{port}", environment)


def _build_head_environment(home_directory):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    return inherited | {
        "HOME": home_directory,
        "PYTHONUSERBASE": site.getuserbase(),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Makes the node's address loopback.
        "RAY_USAGE_STATS_ENABLED": "0",
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "RES_OPTIONS": "attempts:0",  # torch makes a reverse DNS query for 127.0.0.1.
        "NO_PROXY": "127.0.0.1,localhost",
        "no_proxy": "127.0.0.1,localhost",
    }


class WorkerNodes:
    """The nodes added to the current Ray session. Each has one CPU."""

    def __init__(self):
        self._nodes = []

    def add_node(self):
        """Start a node, and wait until it has joined."""
        import ray
        from ray._private.node import Node
        from ray._private.parameter import RayParams

        parameters = RayParams(
            gcs_address=ray._private.worker._global_node.gcs_address,
            node_ip_address="127.0.0.1",
            num_cpus=1,
            object_store_memory=100 << 20,
            dashboard_agent_listen_port=0,
        )
        self._nodes.append(Node(parameters, head=False, shutdown_at_exit=False, spawn_reaper=False))
        while len(ray.nodes()) <= len(self._nodes):
            time.sleep(_POLL_INTERVAL_S)

    def kill_newest_node(self, process_title):
        """Kill all processes of the newest node, once one has `process_title` in its title."""
        raylet = self._nodes[-1].all_processes["raylet"][0].process
        for process in _wait_for_process(psutil.Process(raylet.pid), process_title):
            with suppress(psutil.Error):  # Idle workers can exit at any time.
                process.kill()
        raylet.wait(30)

    def close(self):
        """Stop all nodes."""
        for node in self._nodes:
            node.kill_all_processes(check_alive=False)


def _wait_for_process(parent, title):
    """Return `parent` and its descendants as soon as one of them has `title`."""
    for _ in range(_MAX_POLLS):
        processes = [parent, *parent.children(recursive=True)]
        with suppress(psutil.Error):
            if any(title in " ".join(process.cmdline()) for process in processes):
                return processes
        time.sleep(_POLL_INTERVAL_S)
    raise AssertionError(f"The node did not start a process with the title {title}.")


@contextmanager
def start_two_node_cluster():
    """Start a private head and one more node, and yield their S3 server and the `WorkerNodes`."""
    with run_s3_server() as s3, open_ray_session("local", cpu_count=1):
        clear_credential_cache()
        nodes = WorkerNodes()
        try:
            nodes.add_node()
            yield s3, nodes
        finally:
            nodes.close()
            clear_credential_cache()

"""Starting and joining Ray. No other module calls `ray.init`."""

import logging
import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from solarscale.core.errors import InputError, Parameter
from solarscale.core.system import get_cpu_count

# Ray caches the first token that a process reads, so later local sessions must reuse it.
_AUTH_TOKEN = secrets.token_hex(32)
_OBJECT_STORE_BYTES = 512 << 20
"""The object store carries block descriptors and models, never pixels."""


def is_ray_initialized() -> bool:
    """Return whether this process is connected to Ray, without importing it."""
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


@contextmanager
def open_ray_session(address: str, cpu_count: int | None = None) -> Iterator[None]:
    """Connect to Ray for the duration of the context. An existing connection is reused.

    Args:
        address: `local` starts a private instance on loopback; any other value is a cluster's.
        cpu_count: The CPUs of a private instance. The default is all available CPUs.

    Raises:
        InputError: The cluster cannot be joined.
    """
    if is_ray_initialized():
        yield
        return
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, RAY_ENABLE_UV_RUN_RUNTIME_ENV="0"))
        if address == "local":
            _start_local_ray(stack, cpu_count or get_cpu_count())
        else:
            _join_cluster(address)
        stack.callback(sys.modules["ray"].shutdown)
        yield


def _join_cluster(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(
            Parameter("ray", address),
            ": cannot join a Ray cluster there (",
            error,
            "). Use off, local, or the head node's HOST:PORT.",
        ) from None


def _start_local_ray(stack: ExitStack, cpu_count: int) -> None:
    """By default Ray listens on every interface, and probes cloud metadata addresses."""
    os.environ.update(
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Makes the node's address loopback.
        RAY_AUTH_TOKEN=_AUTH_TOKEN,
        RAY_USAGE_STATS_ENABLED="0",
        RAY_worker_niceness="0",  # At Ray's default, any other process starves the workers.
        GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo",
        NCCL_SOCKET_IFNAME="lo",
    )
    import ray

    stack.enter_context(_patch_ray_for_loopback())
    ray.init(
        "local",
        num_cpus=cpu_count,
        include_dashboard=False,
        object_store_memory=_OBJECT_STORE_BYTES,
        logging_level=logging.ERROR,
        log_to_driver=False,
    )


@contextmanager
def _patch_ray_for_loopback() -> Iterator[None]:
    """Adapter for Ray's private API, which has no public switch for the metadata probe."""
    from ray._private import ray_constants, services

    start_ray_process = services.start_ray_process
    with tempfile.TemporaryDirectory() as home_directory:
        # The dashboard skips its probe if this file is in its home directory.
        Path(home_directory, "ray_bootstrap_config.yaml").write_text("{}")
        dashboard_environment = {
            "HOME": home_directory,
            "USERPROFILE": home_directory,
            "PYTHONUSERBASE": site.getuserbase(),
        }

        def start_process(command: list[str], process_type: str, *args: Any, **kwargs: Any) -> Any:
            if process_type == ray_constants.PROCESS_TYPE_DASHBOARD:
                kwargs["env_updates"] = (kwargs.get("env_updates") or {}) | dashboard_environment
            return start_ray_process(command, process_type, *args, **kwargs)

        with (
            # Ray reads the environment variable on import, which the caller may have done first.
            mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
            mock.patch.object(services, "start_ray_process", start_process),
        ):
            yield

"""The models that `predict` keeps in memory between calls."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from solarscale.core.locations import Location, make_absolute
from solarscale.core.storage import StoragePrefix
from solarscale.core.system import get_cpu_count
from solarscale.models.artifact import SPEC_FILE, Model, load_model
from solarscale.models.backends.base import Backend
from solarscale.models.runner import load_runner
from solarscale.models.spec import Precision

_MAX_LOADED_MODELS = 2


class LoadedModel:
    """A model, and its networks on the device that was last requested."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.load_backend = lru_cache(maxsize=1)(self._load_backend)

    def _load_backend(self, device: str, precision: Precision) -> Backend:
        return load_runner(self.model, device, precision, thread_count=1).backend


@contextmanager
def open_thread_pool() -> Iterator[Executor]:
    """Yield a thread per CPU, for the single-threaded calls of a `LoadedModel`'s backend.

    As in a scan, concurrent batches scale better than a library's threads within a small crop. The
    caller's torch thread count, which a loaded backend changes, is restored on exit.
    """
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
        pool = ThreadPoolExecutor(get_cpu_count(), "predict")
        stack.callback(pool.shutdown, cancel_futures=True)
        yield pool


def get_loaded_model(location: Location | None) -> LoadedModel:
    """Return the model at `location`, reading it again only if its directory has changed."""
    if location is None or location == "starter":
        return _load_model_version(None, b"")
    try:
        # This file has the checksum of every other file.
        version = StoragePrefix.from_location(location).read(SPEC_FILE)
    except FileNotFoundError:
        return LoadedModel(load_model(location))  # Raises the InputError of a missing model.
    return _load_model_version(make_absolute(location), version)


@lru_cache(maxsize=_MAX_LOADED_MODELS)
def _load_model_version(location: str | None, version: bytes) -> LoadedModel:
    """`version` is used only as a part of the cache key."""
    return LoadedModel(load_model(location))

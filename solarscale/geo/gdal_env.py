"""The GDAL environment in which rasterio calls run."""

import ctypes
import logging
import os
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import rasterio
from rasterio.env import set_gdal_config
from rasterio.errors import NotGeoreferencedWarning
from rasterio.session import DummySession

from solarscale.core.locations import redact_log_record

CACHE_BYTES = 128 << 20
"""The size of GDAL's block cache, unless the GDAL_CACHEMAX environment variable is set."""

_DEFAULT_OPTIONS = {
    # Otherwise a truncated JPEG or PNG is padded without an error.
    "GDAL_ERROR_ON_LIBJPEG_WARNING": "TRUE",
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",
    # Listing a directory of 400,000 tiles on every open is slow. Sidecars are probed by name.
    "GDAL_DISABLE_READDIR_ON_OPEN": "TRUE",
}

_CE_FAILURE = 3
_ERROR_HANDLER_TYPE = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_int, ctypes.c_char_p)

_options_by_path: dict[str, dict[str, str]] = {}
_path_options_lock = threading.Lock()

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


def create_gdal_env(**options: Any) -> rasterio.Env:
    """Create a GDAL environment that never searches for AWS credentials.

    Args:
        **options: GDAL configuration options, which override the defaults.

    Returns:
        A context manager that applies to the calling thread.
    """
    _configure_process()
    # By default rasterio starts a boto3 session, even for a local file.
    return rasterio.Env(session=DummySession(), **_DEFAULT_OPTIONS | options)


def set_path_options(path_prefix: str, options: Mapping[str, str]) -> None:
    """Set GDAL options for the paths under `path_prefix` only, in all threads.

    The options of an environment apply to every path, and those of the main thread also to other
    threads, so one bucket's token would be sent to other servers. rasterio does not wrap the GDAL
    function for this.
    """
    with _path_options_lock:
        current_options = _options_by_path.setdefault(path_prefix, {})
        for name, value in options.items() - current_options.items():
            load_gdal_library().VSISetPathSpecificOption(
                path_prefix.encode(), name.encode(), value.encode()
            )
        current_options.update(options)


@contextmanager
def collect_gdal_errors() -> Iterator[list[str]]:
    """Yield a list that receives the errors that GDAL signals in the calling thread."""
    messages: list[str] = []

    def handle_error(error_class: int, _: int, message: bytes) -> None:
        if error_class >= _CE_FAILURE:
            messages.append(message.decode(errors="replace"))

    handler = _ERROR_HANDLER_TYPE(handle_error)
    load_gdal_library().CPLPushErrorHandler(handler)
    try:
        yield messages
    finally:
        load_gdal_library().CPLPopErrorHandler()


@cache
def load_gdal_library() -> ctypes.CDLL:
    """Return a handle that resolves the symbols of the GDAL library that rasterio links to."""
    return ctypes.CDLL(rasterio._env.__file__)


@cache
def _configure_process() -> None:
    if "GDAL_CACHEMAX" not in os.environ:
        set_gdal_config("GDAL_CACHEMAX", CACHE_BYTES)
    for logger_name in ("rasterio._env", "rasterio._err", "rasterio._base", "rasterio._io"):
        logging.getLogger(logger_name).addFilter(redact_log_record)

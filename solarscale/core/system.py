"""The host's CPU count and cache directory, and tuning of its memory allocator."""

import ctypes
import os
import platform
from functools import cache
from pathlib import Path

# Parameter numbers of mallopt, from glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


@cache
def get_cpu_count() -> int:
    """Return the number of CPUs available to this process, within its affinity and cgroup quota."""
    from dask.system import cpu_count

    return int(cpu_count())


def get_cache_directory() -> Path:
    """Return `SOLARSCALE_CACHE` if it is set, otherwise the platform's user cache directory."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SOLARSCALE_CACHE") or user_cache_path("solarscale"))


@cache
def _load_glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def retain_freed_memory() -> None:
    """Make glibc reuse freed tensors instead of unmapping them and page-faulting them back in."""
    if libc := _load_glibc():
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 128 << 20)


def release_freed_memory() -> None:
    """Return glibc's free heap pages to the kernel."""
    if libc := _load_glibc():
        libc.malloc_trim(0)

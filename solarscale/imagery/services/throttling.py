"""The rate limit of a host, which all threads and processes of a machine share."""

import threading
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.system import get_cache_directory

_LOCK_POLL_INTERVAL_S = 0.005


class HostThrottle:
    """Spaces the requests to one host. Without a writable cache, it applies per process."""

    def __init__(self, host: str) -> None:
        self._name = compute_fingerprint(host)
        self._lock = threading.Lock()
        self._resume_time = 0.0

    def wait_for_turn(self, request_rate: float) -> None:
        """Hold the host's lock for one interval and any pause, so that requests start apart."""
        from filelock import FileLock

        with self._lock, ExitStack() as stack:
            with suppress(OSError):
                lock = FileLock(self._get_path(".lock"))
                stack.enter_context(lock.acquire(poll_interval=_LOCK_POLL_INTERVAL_S))
            time.sleep(1 / request_rate)
            while (delay_s := self._read_resume_time() - time.time()) > 0:
                time.sleep(delay_s)

    def pause_requests(self, delay_s: float) -> None:
        """Let no request start for `delay_s` seconds."""
        self._resume_time = max(self._read_resume_time(), time.time() + delay_s)
        with suppress(OSError):
            self._get_path(".pause").write_text(str(self._resume_time))

    def _read_resume_time(self) -> float:
        try:
            return max(self._resume_time, float(self._get_path(".pause").read_text()))
        except OSError, ValueError:
            return self._resume_time

    def _get_path(self, suffix: str) -> Path:
        return get_cache_directory() / "services" / f"{self._name}{suffix}"


_create_throttle = cache(HostThrottle)


def get_host_throttle(url: str) -> HostThrottle:
    """Return this process's throttle for the host and port of `url`."""
    return _create_throttle(urlsplit(url).netloc.rpartition("@")[2])

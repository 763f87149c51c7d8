"""Named locks that give one process at a time write access to part of an atlas.

On disk, a lock is an operating system file lock, which is released when its holder dies. In an
object store it is a lease: a file that its holder rewrites periodically, and that another process
may take over once it has stopped changing. A lease's holder also locks a local file, the host lock,
so that other processes on its host detect its death immediately.
"""

import json
import logging
import secrets
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from solarscale.atlas.layout import RUNS_DIRECTORY
from solarscale.core.errors import IncompleteError, InputError, StorageError
from solarscale.core.storage import StoragePrefix
from solarscale.core.write_errors import convert_write_error

if TYPE_CHECKING:
    from obstore import ObjectMeta

LEASE_SECONDS = 60.0

_HEARTBEATS_PER_LEASE = 12
_MAX_POLL_SECONDS = 0.25
_LOCK_TIMEOUT_SECONDS = 0.2
"""Not zero, because `is_locked` briefly acquires a free lock, which must not reject a writer."""

_logger = logging.getLogger(__name__)


@contextmanager
def acquire_lock(
    root: StoragePrefix,
    name: str,
    *,
    wait: bool = False,
    lease_seconds: float = LEASE_SECONDS,
    host_lock_directory: Path | None = None,
) -> Iterator[Callable[[], None]]:
    """Hold a lock for the duration of a `with` block.

    Args:
        root: The atlas's directory.
        name: The lock's name, such as `change` or `year 2024`.
        wait: Whether to wait for a live holder instead of raising.
        lease_seconds: How long a lease must be unchanged before it is taken over.
        host_lock_directory: The directory of host locks; by default the temporary directory.

    Yields:
        A function that raises IncompleteError if the lease has been taken over. Call it before
        every step that needs exclusive access.

    Raises:
        InputError: A live process holds the lock, and `wait` is false, or `root` is read-only.
    """
    if root.is_remote:
        with _Lease(root, name, lease_seconds, host_lock_directory).hold_lease(wait) as check_lock:
            yield check_lock
        return
    path = Path(root.get_location(_get_lock_key(name)))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path).acquire(timeout=-1 if wait else _LOCK_TIMEOUT_SECONDS)
    except Timeout:
        raise InputError(f"{root}: another process is writing {name}. Wait for it.") from None
    except OSError as error:
        raise convert_write_error(error, str(root)) or error from None
    with lock:
        yield lambda: None


def is_locked(
    root: StoragePrefix,
    name: str,
    *,
    lease_seconds: float = LEASE_SECONDS,
    host_lock_directory: Path | None = None,
) -> bool | None:
    """Check whether a live process holds a lock.

    Args:
        root: The atlas's directory.
        name: The lock's name.
        lease_seconds: The age at which a lease from another host counts as expired.
        host_lock_directory: The directory of host locks; by default the temporary directory.

    Returns:
        The lock's state, or None if this user has no permission to test it.
    """
    key = _get_lock_key(name)
    if not root.is_remote:
        path = Path(root.get_location(key))
        return _probe_file_lock(path) if path.exists() else False
    holder, metadata = _read_lease(root, key)
    if not holder or metadata is None:
        return False
    is_alive = _probe_file_lock(get_host_lock_path(holder["token"], host_lock_directory))
    if is_alive is None:
        return time.time() - metadata["last_modified"].timestamp() < lease_seconds
    return is_alive


def get_year_lock_name(year: int) -> str:
    """Return the name of the lock that a scan of `year` holds."""
    return f"year {year}"


def get_host_lock_path(token: str, directory: Path | None = None) -> Path:
    """Return the local file that the holder of the lease with `token` locks."""
    return Path(directory or tempfile.gettempdir(), f"solarscale-{token}.lock")


def _get_lock_key(name: str) -> str:
    return f"{RUNS_DIRECTORY}/locks/{name}"


def _probe_file_lock(path: Path) -> bool | None:
    """Return whether `path` is locked, or None if it is absent or inaccessible."""
    try:
        path.stat()
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:
        return None


def _read_lease(root: StoragePrefix, key: str) -> tuple[dict[str, str], ObjectMeta | None]:
    """Return the holder's record, which is empty for a free lease, and the file's metadata."""
    try:
        data, metadata = root.read_with_metadata(key)
    except FileNotFoundError:
        return {}, None
    return json.loads(data or b"{}"), metadata  # An atlas copied from disk has empty lock files.


class _Lease:
    def __init__(
        self, root: StoragePrefix, name: str, seconds: float, host_lock_directory: Path | None
    ) -> None:
        self._root = root
        self._name = name
        self._key = _get_lock_key(name)
        self._seconds = seconds
        self._heartbeat_seconds = seconds / _HEARTBEATS_PER_LEASE
        self._host_lock_directory = host_lock_directory
        self._token = secrets.token_hex(16)
        self._renewal_lock = threading.Lock()

    @contextmanager
    def hold_lease(self, wait: bool) -> Iterator[Callable[[], None]]:
        stop_event = threading.Event()
        heartbeat = threading.Thread(target=self._send_heartbeats, args=[stop_event], daemon=True)
        with FileLock(self._get_host_lock_path(self._token)):
            try:
                self._acquire_lease(wait)
                heartbeat.start()
                yield self._renew_lease
            finally:
                stop_event.set()
                self._release_lease()

    def _get_host_lock_path(self, token: str) -> Path:
        return get_host_lock_path(token, self._host_lock_directory)

    def _try_write(self, expected: ObjectMeta | None) -> bool:
        # The random `beat` gives every renewal a new ETag.
        holder = {"token": self._token, "host": socket.gethostname(), "beat": secrets.token_hex(8)}
        return self._root.compare_and_swap(self._key, json.dumps(holder).encode(), expected)

    def _acquire_lease(self, wait: bool) -> None:
        """A lease from another host is polled for changes, so that clocks need not agree."""
        last_holder = None
        last_change_time = 0.0
        has_logged = False
        while True:
            holder, metadata = _read_lease(self._root, self._key)
            if holder.get("token") == self._token:  # The response to this lease's write was lost.
                return
            is_alive = self._probe_holder(holder)
            if is_alive is None and holder != last_holder:
                if last_holder is not None:
                    is_alive = True
                last_holder = holder
                last_change_time = time.monotonic()
            is_expired = is_alive is None and time.monotonic() - last_change_time > self._seconds
            if is_alive is False or is_expired:
                if self._try_take_over(holder, metadata):
                    return
                continue
            if is_alive and not wait:
                raise InputError(
                    f"{self._root}: a process on {holder['host']} is writing {self._name}. "
                    "Wait for it."
                )
            if not (has_logged or wait):
                has_logged = True
                _logger.info(
                    "%s locked %s. Waiting for its lease to expire.", holder["host"], self._name
                )
            time.sleep(min(_MAX_POLL_SECONDS, self._heartbeat_seconds))

    def _probe_holder(self, holder: dict[str, str]) -> bool | None:
        """Return whether the holder is alive, or None if it is on another host."""
        return _probe_file_lock(self._get_host_lock_path(holder["token"])) if holder else False

    def _try_take_over(self, holder: dict[str, str], metadata: ObjectMeta | None) -> bool:
        if not self._try_write(metadata):
            return False
        if holder:
            with suppress(OSError):
                self._get_host_lock_path(holder["token"]).unlink()
        return True

    def _send_heartbeats(self, stop_event: threading.Event) -> None:
        while not stop_event.wait(self._heartbeat_seconds):
            with suppress(StorageError, IncompleteError):
                self._renew_lease()

    def _renew_lease(self) -> None:
        with self._renewal_lock:
            while True:
                holder, metadata = _read_lease(self._root, self._key)
                if holder.get("token") != self._token:
                    raise IncompleteError(
                        f"{self._root}: another process took over {self._name} while this one "
                        "could not renew its lease. Finished work is kept."
                    )
                if self._try_write(metadata):
                    return

    def _release_lease(self) -> None:
        # If the store is unreachable, the lease expires instead.
        with self._renewal_lock, suppress(StorageError):
            holder, _ = _read_lease(self._root, self._key)
            if holder.get("token") == self._token:
                self._root.delete([self._key])
            self._get_host_lock_path(self._token).unlink(missing_ok=True)

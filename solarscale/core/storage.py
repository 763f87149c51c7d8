"""One interface to directories on disk and prefixes in object stores."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

import obstore
from obstore.exceptions import AlreadyExistsError, PreconditionError
from obstore.store import LocalStore, ObjectStore

from solarscale.core import object_stores
from solarscale.core.errors import (
    AccessDeniedError,
    InputError,
    Parameter,
    RequestRejectedError,
    StorageError,
)
from solarscale.core.http_session import get_max_retries
from solarscale.core.locations import (
    HTTP_SCHEMES,
    Location,
    is_url,
    make_absolute,
    redact_url,
    split_query,
)
from solarscale.core.storage_errors import convert_error, is_unretried_disconnect

if TYPE_CHECKING:
    from obstore import ObjectMeta

type ByteRange = tuple[int, int]
"""Start offset and exclusive end offset."""

_MAX_CONCURRENT_TRANSFERS = 32
_MAX_COPY_BYTES = 5 * 10**9
"""S3 may reject a server-side copy of a larger object."""
_DOWNLOAD_PART_BYTES = 64 << 20
_DEFINITIVE_ERRORS = (FileNotFoundError, StorageError)
"""The errors that are neither retried nor wrapped."""


@dataclass(frozen=True)
class StoragePrefix:
    """A local directory or an object store prefix.

    Keys are relative and use '/'. Every write is atomic. Methods raise `StorageError` when the
    store fails, and `FileNotFoundError` when they need a key that does not exist.

    Attributes:
        location: An absolute path or a URL. It may hold credentials; `str()` redacts them.
    """

    location: str

    @classmethod
    def from_location(cls, location: Location) -> StoragePrefix:
        """Create a prefix from a URL or a path, which may be relative."""
        return cls(make_absolute(location))

    def __str__(self) -> str:
        return redact_url(self.location)

    def __truediv__(self, key: str) -> StoragePrefix:
        return StoragePrefix(self.get_location(key))

    @property
    def is_remote(self) -> bool:
        """Whether the prefix is in an object store or on a web server."""
        return is_url(self.location)

    def get_location(self, key: str) -> str:
        """Return the unredacted path or URL of `key`."""
        base, query = split_query(self.location)
        return f"{base}/{key}{query}"

    def check_writable(self) -> None:
        """Raise InputError if the prefix is a local directory that cannot be created or written."""
        if self.is_remote:
            return
        path = Path(self.location)
        ancestor = next(candidate for candidate in (path, *path.parents) if candidate.exists())
        if not (ancestor.is_dir() and os.access(ancestor, os.W_OK)):
            raise InputError(
                f"{ancestor} is not a writable directory. Use another ", Parameter("out"), "."
            )

    def get_store(self) -> ObjectStore:
        """Return an obstore client for a library that sends its own reads."""
        if not self.is_remote:
            return self._get_local_store(create=False)
        object_stores.verify_bucket(self.location, obstore.list_with_delimiter)
        return object_stores.get_client(self.location)

    def _get_local_store(self, *, create: bool) -> LocalStore:
        if not create and not os.path.isdir(self.location):
            raise FileNotFoundError(self.location)
        return LocalStore(self.location, mkdir=create)

    def send_request[T](
        self,
        operation: Callable[[ObjectStore], T],
        key: str = "",
        *,
        is_write: bool = False,
        create: bool = False,
    ) -> T:
        """Run an obstore operation with retries and typed errors.

        Args:
            operation: An idempotent function of the client.
            key: The key to name in an error.
            is_write: Whether `operation` modifies the store.
            create: Whether to create a missing local directory.

        Returns:
            The result of `operation`.

        Raises:
            StorageError: The last attempt failed.
        """

        def run_attempt() -> T:
            if self.is_remote:
                return object_stores.call_with_client(self.location, operation, is_write=is_write)
            return operation(self._get_local_store(create=create))

        def get_retry_limit(error: Exception) -> int:
            if not self.is_remote or isinstance(error, _DEFINITIVE_ERRORS):
                return 0
            # Any other error gets one attempt with fresh credentials.
            return get_max_retries() if is_unretried_disconnect(error) else 1

        try:
            return object_stores.call_with_retries(run_attempt, get_retry_limit)
        except FileNotFoundError:
            if not self.is_remote:
                raise
            # obstore's message contains the signed URL.
            raise FileNotFoundError(redact_url(self.get_location(key))) from None
        except StorageError:
            raise
        except Exception as error:  # obstore's and botocore's errors have no common base class.
            location = redact_url(self.get_location(key))
            get_hint = partial(object_stores.get_denial_hint, self.location)
            raise convert_error(error, location, get_hint) from None

    def map_concurrently[T, R](self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Map an I/O-bound `function` in order: on threads if the prefix is remote."""
        if not self.is_remote:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(_MAX_CONCURRENT_TRANSFERS) as pool:
            yield from pool.map(function, items, buffersize=2 * _MAX_CONCURRENT_TRANSFERS)

    def read(self, key: str) -> bytes:
        """Return the contents of `key`."""
        return self.read_with_metadata(key)[0]

    def read_with_metadata(
        self, key: str, byte_range: ByteRange | None = None
    ) -> tuple[bytes, ObjectMeta]:
        """Read an object or a part of it.

        Args:
            key: The object's key.
            byte_range: The part to read, or None for all of it.

        Returns:
            The bytes, and the size, modification time and ETag of the entire object.
        """

        def get_object(store: ObjectStore) -> tuple[bytes, ObjectMeta]:
            response = obstore.get(
                store, key, options={"range": byte_range} if byte_range else None
            )
            metadata = response.meta  # Unavailable once the body is consumed.
            return bytes(response.bytes()), metadata

        return self.send_request(get_object, key)

    def read_metadata(self, key: str) -> ObjectMeta:
        """Return the size, modification time and ETag of `key`."""
        return self.send_request(lambda store: obstore.head(store, key), key)

    def write(self, key: str, data: bytes | Path) -> None:
        """Create or replace `key` with bytes, or with the contents of a local file."""
        self.send_request(
            lambda store: obstore.put(store, key, data), key, is_write=True, create=True
        )

    def compare_and_swap(self, key: str, data: bytes, expected: ObjectMeta | None) -> bool:
        """Write `key` in an object store only if it is unchanged.

        Args:
            key: The object's key.
            data: The new contents.
            expected: Metadata from the previous read, or None if the object must not exist.

        Returns:
            Whether the object was written.
        """
        mode: Any = "create"
        if expected:
            conditions = {"e_tag": expected["e_tag"], "version": expected["version"]}
            mode = {name: value for name, value in conditions.items() if value}

        def put_object(store: ObjectStore) -> bool:
            try:
                obstore.put(store, key, data, mode=mode)
            except FileNotFoundError, AlreadyExistsError, PreconditionError:
                return False
            return True

        return self.send_request(put_object, key, is_write=True)

    def exists(self, key: str) -> bool:
        """Return whether an object exists at `key`."""
        try:
            self.read_metadata(key)
        except FileNotFoundError:
            return False
        return True

    def is_empty(self) -> bool:
        """Return whether the prefix is absent or contains nothing but directory markers."""

        def has_data(store: ObjectStore) -> bool:
            pages = obstore.list(store, chunk_size=1)
            return any(metadata["size"] for page in pages for metadata in page)

        if self.is_remote:
            return not self.send_request(has_data) and not self.list_objects()
        if not os.path.lexists(self.location):
            return True
        return os.path.isdir(self.location) and not os.listdir(self.location)

    def list_objects(self, prefix: str = "") -> list[ObjectMeta]:
        """Return the metadata of every object under `prefix`, sorted by key (`path`)."""
        try:
            objects = self.send_request(
                lambda store: obstore.list(store, prefix or None).collect(), prefix
            )
        except FileNotFoundError:
            return []
        if self.is_remote:
            objects = self._remove_directory_markers(objects)
        return sorted(objects, key=lambda metadata: metadata["path"])

    def _remove_directory_markers(self, objects: Sequence[ObjectMeta]) -> Sequence[ObjectMeta]:
        """Remove the empty `name/` objects of consoles, which obstore lists without the slash."""
        empty_keys = {metadata["path"] for metadata in objects if not metadata["size"]}
        if not empty_keys:
            return objects
        parent_keys = {metadata["path"].rpartition("/")[0] for metadata in objects}
        # An empty file is told from the marker of an empty directory by requesting it.
        leaf_keys = sorted(empty_keys - parent_keys - {""})
        file_keys = set(compress(leaf_keys, self.map_concurrently(self._may_exist, leaf_keys)))
        return [
            metadata for metadata in objects if metadata["size"] or metadata["path"] in file_keys
        ]

    def _may_exist(self, key: str) -> bool:
        try:
            return self.exists(key)
        except AccessDeniedError:
            return True

    def list_keys(self, prefix: str = "") -> list[str]:
        """Return the sorted keys of all objects under `prefix`."""
        return [metadata["path"] for metadata in self.list_objects(prefix)]

    def list_directories(self, prefix: str = "") -> list[str]:
        """Return the sorted names of the directories directly under `prefix`."""
        try:
            listing = self.send_request(
                lambda store: obstore.list_with_delimiter(store, prefix or None), prefix
            )
        except FileNotFoundError:
            return []
        return sorted(path.rpartition("/")[2] for path in listing["common_prefixes"])

    def copy(self, source_key: str, target_key: str) -> None:
        """Copy an object: as a hard link on disk, server-side in an object store."""
        try:
            self.send_request(
                lambda store: obstore.copy(store, source_key, target_key), target_key, is_write=True
            )
        except RequestRejectedError:
            size = self.read_metadata(source_key)["size"]
            if size <= _MAX_COPY_BYTES:
                raise
            self._copy_through_disk(source_key, target_key, size)

    def _copy_through_disk(self, source_key: str, target_key: str, size: int) -> None:
        with tempfile.NamedTemporaryFile() as file:
            for start in range(0, size, _DOWNLOAD_PART_BYTES):
                stop = min(start + _DOWNLOAD_PART_BYTES, size)
                file.write(self.read_with_metadata(source_key, (start, stop))[0])
            file.flush()
            self.write(target_key, Path(file.name))

    def move(self, source_key: str, target_key: str) -> None:
        """Move an object, replacing `target_key` atomically."""
        if self.is_remote:
            self.copy(source_key, target_key)
            self.delete([source_key])
            return
        self.send_request(
            lambda store: obstore.rename(store, source_key, target_key), target_key, is_write=True
        )

    def delete(self, keys: list[str]) -> None:
        """Delete the objects at `keys`, ignoring those that do not exist."""
        if not keys:
            return
        try:
            self.send_request(lambda store: obstore.delete(store, keys), keys[0], is_write=True)
        except FileNotFoundError:  # Except on S3, a missing key ends the batch.
            if len(keys) > 1:
                list(self.map_concurrently(lambda key: self.delete([key]), keys))

    def delete_tree(self) -> None:
        """Delete everything under the prefix."""
        if self.is_remote:
            self.delete(self.list_keys())
            return
        shutil.rmtree(self.location, ignore_errors=True)

    def delete_if_empty(self) -> None:
        """Delete a local directory that contains nothing."""
        if not self.is_remote:
            with suppress(OSError):
                os.rmdir(self.location)


def split_location(location: str) -> tuple[StoragePrefix, str]:
    """Split a file's location into a prefix and a key.

    Args:
        location: An absolute path or a URL.

    Returns:
        The parent directory, bucket or web server, and the key within it. Files in one bucket
        get equal prefixes, and therefore use the same connection pool.
    """
    if not is_url(location):
        return StoragePrefix(os.path.dirname(location)), os.path.basename(location)
    if location.startswith(HTTP_SCHEMES):
        url = urlsplit(location)
        server_url = url._replace(path="", fragment="").geturl()
        return StoragePrefix(server_url), unquote(url.path).strip("/")
    scheme, _, path = location.partition("://")
    bucket, _, key = path.partition("/")
    return StoragePrefix(f"{scheme}://{bucket}"), key


def check_output_directory(
    directory: StoragePrefix,
    is_previous_output: Callable[[], bool],
    file_names: Iterable[str] | None = None,
) -> None:
    """Check that a command can write to `directory` without overwriting unrelated files.

    Args:
        directory: The command's `out`.
        is_previous_output: Returns whether the same command wrote the existing files. It is
            called only if there are any.
        file_names: The files that the command writes, or None if it needs the entire directory.

    Raises:
        InputError: `directory` is not writable, or unrelated files are in the way.
    """
    directory.check_writable()
    if file_names is None:
        conflict = None if directory.is_empty() else "other files"
    else:
        conflict = next(filter(directory.exists, file_names), None)
    if conflict and not is_previous_output():
        raise InputError(
            Parameter("out", directory.location),
            f" already contains {conflict}. Use a new directory.",
        )

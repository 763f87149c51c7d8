"""A pyarrow file system over a `StoragePrefix`, for libraries that accept nothing else."""

import io
from typing import Any

import pyarrow as pa
from pyarrow.fs import FileInfo, FileSelector, FileSystemHandler, FileType, PyFileSystem

from solarscale.core.storage import StoragePrefix


def create_arrow_file_system(root: StoragePrefix) -> PyFileSystem:
    """Return a file system whose paths are keys under `root`. It holds open files in memory."""
    return PyFileSystem(_StorageHandler(root))


class _UploadBuffer(io.BytesIO):
    """Writes its contents to the store when it is closed."""

    def __init__(self, root: StoragePrefix, key: str) -> None:
        super().__init__()
        self._root = root
        self._key = key

    def close(self) -> None:
        if self.closed:
            return
        data = self.getvalue()
        super().close()
        self._root.write(self._key, data)


class _StorageHandler(FileSystemHandler):
    """Directories are implicit, so no marker objects are written."""

    def __init__(self, root: StoragePrefix) -> None:
        self._root = root

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _StorageHandler) and self._root == other._root

    def get_type_name(self) -> str:
        return "solarscale"

    def normalize_path(self, path: str) -> str:
        return path

    def get_file_info(self, paths: list[str]) -> list[FileInfo]:
        return [self._describe_path(path) for path in paths]

    def _describe_path(self, path: str) -> FileInfo:
        try:
            return FileInfo(path, FileType.File, size=self._root.read_metadata(path)["size"])
        except FileNotFoundError:
            is_empty = (self._root / path).is_empty()
            return FileInfo(path, FileType.NotFound if is_empty else FileType.Directory)

    def get_file_info_selector(self, selector: FileSelector) -> list[FileInfo]:
        base_key = selector.base_dir.rstrip("/")
        entries = {}
        for metadata in self._root.list_objects(base_key):
            key = metadata["path"]
            entries[key] = FileInfo(key, FileType.File, size=metadata["size"])
            while len(key := key.rpartition("/")[0]) > len(base_key):
                entries[key] = FileInfo(key, FileType.Directory)
        return [
            entries[key]
            for key in sorted(entries)
            if selector.recursive or key.rpartition("/")[0] == base_key
        ]

    def create_dir(self, path: str, recursive: bool) -> None:
        pass

    def delete_dir(self, path: str) -> None:
        (self._root / path).delete_tree()

    def delete_dir_contents(self, path: str, missing_dir_ok: bool = False) -> None:
        self.delete_dir(path)

    def delete_root_dir_contents(self) -> None:
        raise io.UnsupportedOperation("delete_root_dir_contents")

    def delete_file(self, path: str) -> None:
        self._root.delete([path])

    def move(self, source: str, target: str) -> None:
        self._root.move(source, target)

    def copy_file(self, source: str, target: str) -> None:
        self._root.copy(source, target)

    def open_input_file(self, path: str) -> pa.NativeFile:
        return pa.BufferReader(self._root.read(path))

    def open_input_stream(self, path: str) -> pa.NativeFile:
        return self.open_input_file(path)

    def open_output_stream(self, path: str, metadata: Any) -> pa.NativeFile:
        return pa.PythonFile(_UploadBuffer(self._root, path), mode="w")

    def open_append_stream(self, path: str, metadata: Any) -> pa.NativeFile:
        raise io.UnsupportedOperation("open_append_stream")

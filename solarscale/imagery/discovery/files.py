"""Raster files, their versions and their sidecars: on disk, in a bucket or on a web server."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, urljoin

import obstore

from solarscale.core.errors import (
    AccessDeniedError,
    InputError,
    InvalidRangeError,
    RequestRejectedError,
    StorageError,
)
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import HTTP_SCHEMES, is_url, make_absolute, redact_url, split_query
from solarscale.core.range_reads import map_requests
from solarscale.core.service_urls import detect_protocol
from solarscale.core.storage import split_location
from solarscale.imagery.discovery.archives import (
    ArchiveMember,
    convert_vsizip_path,
    list_zip_entries,
    read_zip_member,
    split_archive_path,
)
from solarscale.imagery.discovery.formats import RASTER_SUFFIXES as RASTER_SUFFIXES
from solarscale.imagery.discovery.formats import SELF_CONTAINED_SUFFIXES as SELF_CONTAINED_SUFFIXES
from solarscale.imagery.discovery.formats import get_suffix as get_suffix
from solarscale.imagery.discovery.formats import (
    list_companion_candidates,
    list_companions,
    list_sidecar_candidates,
)
from solarscale.imagery.limits import MAX_DOCUMENT_BYTES

if TYPE_CHECKING:
    from obstore import ObjectMeta

GDAL_PREFIXES = {"s3://": "/vsis3/", "gs://": "/vsigs/", "az://": "/vsiaz/", "": "/vsicurl/"}

_MAX_PROBED_FILES = 16
_HTML_PREFIXES = (b"<!doctype html", b"<html")
_PROBED_BYTES = 32


class FileVersion(NamedTuple):
    """A file's size in bytes, and a tag that changes with its contents."""

    size: int
    tag: str

    @classmethod
    def from_metadata(cls, metadata: ObjectMeta) -> FileVersion:
        """Use an object's ETag, or its modification time if it has none."""
        tag = metadata["e_tag"] or str(metadata["last_modified"])
        return cls(metadata["size"], tag.strip('"'))


class RasterHints(NamedTuple):
    """What a STAC item or a VRT declares about a file.

    Attributes:
        crs: Any CRS definition.
        transform: The six affine coefficients from pixels to `crs`.
        nodata: The nodata value.
        bands: The name of each band, or None where it is unknown.
        acquisition_date: The day of acquisition.
        precedence: The one-based position in a VRT, whose georeferencing overrides the file's.
            0 for other files.
        mosaic: The path of the VRT that `precedence` refers to.
    """

    crs: str | None = None
    transform: tuple[float, ...] | None = None
    nodata: float | None = None
    bands: tuple[str | None, ...] = ()
    acquisition_date: date | None = None
    precedence: int = 0
    mosaic: str | None = None


class RasterFile(NamedTuple):
    """A raster that is listed but not yet opened.

    Attributes:
        path: An absolute path or a URL.
        version: A digest that changes when the file or one of its sidecars does.
        is_zarr: Whether it is a Zarr store.
        size: The size in bytes. 0 for a missing file or a Zarr store.
        remote_dependencies: The remote files that GDAL opens along with this one.
        hints: What the document that lists the file declares about it.
        band_files: One file per band, if the bands are stored separately.
        dependencies: Its sidecars and data files, and the local members of a VRT.
        companion_version: A digest of the versions of the dependencies that `version` omits.
        error: Why it cannot be read, if the listing shows that.
    """

    path: str
    version: str
    is_zarr: bool = False
    size: int = 0
    remote_dependencies: tuple[str, ...] = ()
    hints: RasterHints = RasterHints()
    band_files: tuple[RasterFile, ...] = ()
    dependencies: tuple[str, ...] = ()
    companion_version: str = ""
    error: InputError | None = None

    @property
    def prj_path(self) -> str | None:
        """The path of its .prj sidecar, or None."""
        return self.find_sidecar(".prj")

    def find_sidecar(self, suffix: str) -> str | None:
        """Return the dependency that has its stem and the extension `suffix`, or None."""
        base, query = split_query(self.path)
        candidates = (path + query for path in list_companions(base, (suffix,)))
        return next((path for path in candidates if path in self.dependencies), None)

    @property
    def local_paths(self) -> list[str]:
        """The files on disk that hold its pixels and metadata, except archives and Zarr chunks."""
        if self.band_files:
            return [path for file in self.band_files for path in file.local_paths]
        paths = () if self.is_zarr else (self.path, *self.dependencies)
        return [path for path in paths if not is_url(path) and not split_archive_path(path)]

    def read_change_times(self) -> list[int]:
        """Return the ctime of each of `local_paths`. Unlike mtime, no program can restore it."""
        return [_read_change_time(path) for path in self.local_paths]


def normalize_location(location: object) -> str:
    """Return an absolute path or a URL. GDAL virtual paths such as `/vsis3/...` become URLs."""
    if detect_protocol(location):  # A trailing slash may be significant.
        return str(location)
    text = convert_vsizip_path(str(location))
    for scheme, prefix in GDAL_PREFIXES.items():
        if text.startswith(prefix):
            text = scheme + text.removeprefix(prefix)
    return make_absolute(text)


def resolve_reference(document_path: str, reference: str, *, is_url_encoded: bool = False) -> str:
    """Resolve a path that is written in a VRT or STAC document.

    Args:
        document_path: The document's absolute path or URL.
        reference: A relative path, an absolute path or a URL.
        is_url_encoded: Whether `reference` is already percent-encoded, as STAC links are.

    Returns:
        An absolute path or a URL.

    Raises:
        InputError: A remote document refers to a local file.
    """
    if is_url(reference) or reference.startswith("/vsi"):
        path = normalize_location(reference)
    elif document_path.startswith(HTTP_SCHEMES):
        path = urljoin(document_path, reference if is_url_encoded else quote(reference))
    else:
        scheme, separator, base_path = document_path.rpartition("://")
        joined_path = os.path.join(os.path.dirname(base_path), reference)
        path = scheme + separator + os.path.normpath(joined_path)
    if is_url(document_path) and not is_url(path):
        raise InputError(
            f"{redact_url(document_path)} is remote but names the local file {path}. "
            "Use a local copy of the document."
        )
    return path


def read_document(path: str) -> bytes:
    """Return the contents of a VRT, STAC or sidecar file.

    Raises:
        InputError: The file does not exist, or exceeds `MAX_DOCUMENT_BYTES`.
    """
    version = read_file_version(path)
    if version is None:
        raise InputError(
            f"{redact_url(path)}: no such file. Restore it, or correct the reference to it."
        )
    if version.size > MAX_DOCUMENT_BYTES:
        raise InputError(f"{redact_url(path)} is over {MAX_DOCUMENT_BYTES >> 20} MiB. Split it.")
    if split_archive_path(path):
        return read_file_start(path, MAX_DOCUMENT_BYTES)
    prefix, key = split_location(path)
    return prefix.read(key)


def read_file_start(path: str, byte_count: int) -> bytes:
    """Return the first `byte_count` bytes of a file or an archive member that exists."""
    if member := split_archive_path(path):
        return read_zip_member(member, read_archive_version(member.archive), byte_count)
    prefix, key = split_location(path)
    return prefix.read_with_metadata(key, (0, byte_count))[0]


def read_archive_version(archive: str) -> tuple[FileVersion, int] | None:
    """Return the `version` argument of `list_zip_entries`, or None if `archive` does not exist."""
    version = read_file_version(archive)
    return (version, _read_change_time(archive)) if version else None


def read_member_versions(archive: str) -> dict[str, FileVersion]:
    """Return the size and CRC of each member of a ZIP archive by path, if the archive exists."""
    version = read_archive_version(archive)
    entries = list_zip_entries(archive, version) if version else {}
    return {
        ArchiveMember(archive, name).path: FileVersion(entry.file_size, str(entry.CRC))
        for name, entry in entries.items()
    }


def read_file_version(path: str) -> FileVersion | None:
    """Return the version of a local or remote file, or None if it does not exist.

    Raises:
        StorageError: The request for a remote file failed.
    """
    if member := split_archive_path(path):
        return read_member_versions(member.archive).get(path)
    if not is_url(path):
        try:
            status = os.stat(path)
        except OSError:
            return None
        return FileVersion(status.st_size, str(status.st_mtime_ns))
    prefix, key = split_location(path)
    try:
        _, metadata = prefix.read_with_metadata(key, (0, 1))  # A signed URL allows only GET.
    except FileNotFoundError:
        return None
    return FileVersion.from_metadata(metadata)


def build_raster_file(path: str, versions: Mapping[str, FileVersion | None]) -> RasterFile:
    """Describe a raster from a listing, without any I/O.

    Args:
        path: The raster's absolute path or URL.
        versions: The version of each known path, including any sidecars.

    Returns:
        The file. A missing one has size 0, and is reported as corrupt when its header is read.
    """
    base, query = split_query(path)

    def select_existing(candidates: Iterable[str]) -> list[str]:
        return sorted(name + query for name in candidates if versions.get(name + query))

    sidecars = select_existing(list_sidecar_candidates(base))
    companions = select_existing(list_companion_candidates(base))
    companion_versions = [versions[companion] for companion in companions]
    dependencies = (*sidecars, *companions)
    member = split_archive_path(path)
    # `apply_tab_sidecar` reads a remote .tab file. GDAL would request it with the GIL held.
    opened_paths = [dependency for dependency in dependencies if get_suffix(dependency) != ".tab"]
    if member:
        opened_paths.append(member.archive)
    file_version = versions.get(path) or FileVersion(0, "")
    return RasterFile(
        path,
        compute_fingerprint(file_version, [versions[sidecar] for sidecar in sidecars]),
        size=file_version.size,
        remote_dependencies=tuple(filter(is_url, opened_paths)),
        dependencies=dependencies,
        companion_version=compute_fingerprint(companion_versions) if companions else "",
    )


def probe_raster_files(paths: Sequence[str]) -> list[RasterFile]:
    """Look up rasters and their sidecars by path.

    A few remote files are requested individually. For many files in a bucket, listing their
    directories is faster.

    Args:
        paths: Absolute paths or URLs.

    Returns:
        One file per path, whether or not it exists. If access is denied, it has an `error`.

    Raises:
        StorageError: A request failed for another reason than a missing file.
    """
    versions: dict[str, FileVersion | None] = {}
    sidecar_urls: list[str] = []
    directories = set()
    archives = set()
    is_large = len(paths) > _MAX_PROBED_FILES
    for path in paths:
        if member := split_archive_path(path):
            archives.add(member.archive)
            versions[path] = None
        elif not is_url(path):
            for candidate in (path, *_list_dependency_candidates(path)):
                versions[candidate] = read_file_version(candidate)
        elif is_large and not path.startswith(HTTP_SCHEMES):
            directories.add(path.rpartition("/")[0])
        elif "?" not in path and not (is_large and get_suffix(path) in SELF_CONTAINED_SUFFIXES):
            sidecar_urls += _list_dependency_candidates(path)
    for listing in map_requests(_list_directory, sorted(directories)):
        versions |= listing
    for listing in map_requests(read_member_versions, sorted(archives)):
        versions |= listing
    raster_urls = [path for path in paths if path not in versions]
    raster_results = map_requests(_probe_raster, raster_urls)
    versions |= zip(sidecar_urls, map_requests(_probe_sidecar, sidecar_urls), strict=True)
    errors = {}
    for url, result in zip(raster_urls, raster_results, strict=True):
        if isinstance(result, AccessDeniedError):
            errors[url] = result
        else:
            versions[url] = result
    return [build_raster_file(path, versions)._replace(error=errors.get(path)) for path in paths]


def _read_change_time(path: str) -> int:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return 0


def _list_dependency_candidates(path: str) -> list[str]:
    return [*list_sidecar_candidates(path), *list_companion_candidates(path)]


def _probe_raster(url: str) -> FileVersion | AccessDeniedError | None:
    try:
        return read_file_version(url)
    except AccessDeniedError as error:
        return error
    except InvalidRangeError:  # The file is empty.
        return None


def _probe_sidecar(url: str) -> FileVersion | None:
    """Servers report a missing file as any client error, or with an HTML page."""
    prefix, key = split_location(url)
    try:
        data, metadata = prefix.read_with_metadata(key, (0, _PROBED_BYTES))
    except FileNotFoundError, RequestRejectedError:
        return None
    is_html = data.lstrip().lower().startswith(_HTML_PREFIXES)
    return None if is_html else FileVersion.from_metadata(metadata)


def _list_directory(url: str) -> dict[str, FileVersion]:
    bucket, key = split_location(url)
    try:
        listing = bucket.send_request(lambda store: obstore.list_with_delimiter(store, key or None))
    except StorageError:  # The caller then requests each file individually.
        return {}
    return {
        bucket.get_location(metadata["path"]): FileVersion.from_metadata(metadata)
        for metadata in listing["objects"]
    }

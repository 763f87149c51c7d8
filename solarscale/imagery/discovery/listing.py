"""Expanding files, directories, globs and URLs into raster files with their versions."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import shapely

from solarscale.core.errors import InputError, SourceNotFoundError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import HTTP_SCHEMES, Location, is_url, redact_url, split_query
from solarscale.core.range_reads import map_requests
from solarscale.core.service_urls import mask_path
from solarscale.core.storage import StoragePrefix
from solarscale.imagery.discovery.archives import (
    MEMBER_SEPARATOR,
    ArchiveMember,
    is_readable_by_gdal,
    iter_tar_names,
    list_nested_names,
    list_zip_entries,
    split_archive_path,
)
from solarscale.imagery.discovery.files import (
    FileVersion,
    RasterFile,
    RasterHints,
    build_raster_file,
    normalize_location,
    probe_raster_files,
    read_archive_version,
    read_file_version,
    read_member_versions,
)
from solarscale.imagery.discovery.formats import (
    create_archive_error,
    get_suffix,
    is_imagery_candidate,
    is_tar_archive,
)
from solarscale.imagery.discovery.outputs import is_output_plot
from solarscale.imagery.discovery.stac import find_stac_rasters, is_stac_location
from solarscale.imagery.discovery.vrt import expand_vrt
from solarscale.imagery.limits import check_file_count
from solarscale.imagery.source import CorruptFileError, ImageryOptions

_ATLAS_MANIFEST_NAME = "atlas.json"
_ZARR_METADATA_NAMES = ("zarr.json", ".zmetadata", ".zgroup")
_HIDDEN_COMPONENT = re.compile(r"/(\.|__MACOSX/)")
_STAC_PATH = re.compile(r"stac|/(?:collections|search|items)\b", re.IGNORECASE)
_SERVICE_SUFFIXES = ("", ".cgi", ".fcgi", ".php", ".aspx", ".ashx")
_LEADING_DOTS = re.compile(r"^(\.\.?/)+")
_GLOB_TOKEN = re.compile(r"(\*\*/?|[*?]|\[\w[\w-]*\])")
_WILDCARD_REGEXES = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class _Listing(NamedTuple):
    """Rasters, and the paths of all files that were seen, whether or not they are imagery."""

    rasters: list[RasterFile]
    paths: Collection[str] = ()


class _LocalFiles:
    """The container of all paths that exist on disk."""

    def __contains__(self, path: object) -> bool:
        return os.path.isfile(str(path))


def find_rasters(
    locations: Iterable[Location],
    options: ImageryOptions | None = None,
    aoi: shapely.Geometry | None = None,
) -> list[RasterFile]:
    """Return the rasters of `list_rasters`, which documents the arguments."""
    return list_rasters(locations, options or ImageryOptions(), aoi)[0]


def list_rasters(
    locations: Iterable[Location], options: ImageryOptions, aoi: shapely.Geometry | None
) -> tuple[list[RasterFile], set[str]]:
    """List rasters without opening them. ZIP archives and simple VRT mosaics yield their members.

    Args:
        locations: Files, directories, globs, URLs, Zarr stores and STAC catalogs.
        options: Provides `exclude`, and for STAC items `asset` and `dates`.
        aoi: A geometry in CRS84 that STAC items must intersect, or None.

    Returns:
        Each raster once, sorted by path, and the patterns in `exclude` that match nothing.

    Raises:
        SourceNotFoundError: A location does not exist or contains no imagery.
        InputError: A location cannot be listed, or a STAC document is invalid.
    """
    rasters_by_path: dict[str, RasterFile] = {}
    unused_patterns = set(options.exclude)

    def is_included(raster: RasterFile) -> bool:
        matching_patterns = [
            pattern for pattern in options.exclude if _matches_exclusion(raster.path, pattern)
        ]
        unused_patterns.difference_update(matching_patterns)
        return not matching_patterns

    for location in map(normalize_location, locations):
        with _report_possible_service(location):
            listing = _list_location(location, options, aoi)
        for pattern in list(unused_patterns):
            if any(_matches_exclusion(path, pattern) for path in listing.paths):
                unused_patterns.remove(pattern)
        included_rasters = list(filter(is_included, listing.rasters))
        rasters = list(_expand_archives(included_rasters))
        if included_rasters and not rasters:
            raise _create_no_imagery_error(location)
        for raster in filter(is_included, rasters):
            is_vrt = get_suffix(raster.path) == ".vrt" and not (raster.band_files or raster.error)
            members = expand_vrt(raster) if is_vrt else [raster]
            for member in filter(is_included, members):
                # A file that is listed twice keeps the entry that has hints.
                if member.path not in rasters_by_path or member.hints != RasterHints():
                    rasters_by_path[member.path] = member
        check_file_count(redact_url(location), len(rasters_by_path))
    return [rasters_by_path[path] for path in sorted(rasters_by_path)], unused_patterns


@contextmanager
def _report_possible_service(location: str) -> Iterator[None]:
    """Mask the path in an error about a URL that may be a service without a `SERVICE` parameter."""
    try:
        yield
    except InputError as error:
        base = split_query(redact_url(location))[0]
        is_endpoint = base.startswith(HTTP_SCHEMES) and get_suffix(base) in _SERVICE_SUFFIXES
        if not is_endpoint or _STAC_PATH.search(base):
            raise
        parts = (
            part.replace(base, mask_path(base)) if isinstance(part, str) else part
            for part in error.message.parts
        )
        hint = " If it is a service, add SERVICE=WMS or SERVICE=WMTS to its query."
        raise type(error)(*parts, hint) from None


def _matches_exclusion(path: str, pattern: str) -> bool:
    """Return whether `pattern` names the file or an ancestor, literally or as a glob."""
    pattern = _LEADING_DOTS.sub("", pattern).strip("/").replace(MEMBER_SEPARATOR, "/")
    if not pattern:
        return False
    path = redact_url(path).replace(MEMBER_SEPARATOR, "/")
    return f"/{pattern}/" in f"/{path}/" or fnmatch(f"/{path}/", f"*/{pattern}/*")


def _list_location(
    location: str, options: ImageryOptions, aoi: shapely.Geometry | None
) -> _Listing:
    if member := split_archive_path(location):
        regex = _compile_glob(split_query(location)[0])
        rasters = _list_zip(member.archive)
        listing = _Listing([file for file in rasters if regex.match(split_query(file.path)[0])])
    elif not _is_archive(location) and is_stac_location(location):
        return _Listing(find_stac_rasters(location, options, aoi))
    else:
        listing = _list_remote(location) if is_url(location) else _list_local(location)
    if not listing.rasters:
        raise _create_no_imagery_error(location)
    return listing


def _create_no_imagery_error(location: str) -> SourceNotFoundError:
    return SourceNotFoundError(
        f"{redact_url(location)}: no imagery found. Use a raster file such as a GeoTIFF, a ZIP "
        "archive, a Zarr store, a STAC catalog's JSON file, or a directory or glob with rasters."
    )


def _is_archive(path: str) -> bool:
    return get_suffix(path) == ".zip" or is_tar_archive(path)


def _expand_archives(rasters: list[RasterFile]) -> Iterator[RasterFile]:
    """Replace each archive by its rasters, or by one with an `error` if they cannot be read."""
    archives = []
    for raster in rasters:
        if _is_archive(raster.path) and not raster.error:
            archives.append(raster)
        else:
            yield raster
    for members in map_requests(_list_archive, archives):
        yield from members


def _list_archive(archive: RasterFile) -> list[RasterFile]:
    try:
        if not archive.size:
            raise CorruptFileError(f"{redact_url(archive.path)} is empty or missing. Replace it.")
        if not is_tar_archive(archive.path):
            members = _list_zip(archive.path)
            return [member._replace(hints=archive.hints) for member in members]
        if not any(map(is_imagery_candidate, iter_tar_names(archive.path))):
            return []
        error = create_archive_error(archive.path, "is a tar archive")
        return [archive._replace(error=error)]
    except CorruptFileError as error:
        return [archive._replace(error=error)]


def _list_zip(archive: str) -> list[RasterFile]:
    versions = read_member_versions(archive)
    if not versions:
        return []
    archive_version = read_archive_version(archive)
    entries = list_zip_entries(archive, archive_version)
    base, query = split_query(archive)
    unsigned_versions = {path.removesuffix(query): version for path, version in versions.items()}
    root = ArchiveMember(base, "").path
    rasters = []
    for unsigned_raster in _select_rasters(base, unsigned_versions):
        name = unsigned_raster.path.removeprefix(root)
        raster = build_raster_file(unsigned_raster.path + query, versions)
        if not unsigned_raster.is_zarr and get_suffix(name) == ".zip":
            names = list_nested_names(ArchiveMember(archive, name), archive_version)
            if names is not None and not any(is_imagery_candidate(path, names) for path in names):
                continue
        if unsigned_raster.is_zarr or _is_archive(name):
            cause = "contains a Zarr store or another archive"
        elif "//" in f"/{name}":
            cause = "has a member whose path is absolute or has an empty segment"
        elif not is_readable_by_gdal(entries[name]):
            cause = "is encrypted, or compressed with a method other than Deflate"
        else:
            cause = None
        if cause:
            raster = raster._replace(error=create_archive_error(archive, cause))
        rasters.append(raster)
    return rasters


def _list_local(path: str) -> _Listing:
    if os.path.isdir(path):
        versions = _walk_directory(path)
        return _Listing(list(_select_rasters(path, versions)), versions)
    if os.path.isfile(path):
        return _Listing(probe_raster_files([path]))
    if not glob.has_magic(path):
        raise SourceNotFoundError(f"{path}: no such file or directory. Check the path.")
    paths = glob.glob(path, recursive=True)
    directories = {match.rstrip("/") for match in paths if os.path.isdir(match)}
    local_files = _LocalFiles()
    files = [
        match
        for match in paths
        if match not in directories
        and is_imagery_candidate(match, local_files)
        and not is_output_plot(match, local_files)
    ]
    rasters = probe_raster_files(files)
    for directory in directories:
        if os.path.dirname(directory) not in directories and not _is_inside_atlas(directory):
            listing = _list_local(directory)
            rasters += listing.rasters
            paths += listing.paths
    return _Listing(rasters, paths)


def _is_inside_atlas(directory: str) -> bool:
    return any((parent / _ATLAS_MANIFEST_NAME).exists() for parent in Path(directory).parents)


def _walk_directory(root: str) -> dict[str, FileVersion | None]:
    """List files recursively, following links but skipping atlases and hidden directories."""

    def raise_error(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Make it readable.")

    versions: dict[str, FileVersion | None] = {}
    visited_directories = set()
    for directory, subdirectories, names in os.walk(root, onerror=raise_error, followlinks=True):
        if _ATLAS_MANIFEST_NAME in names:
            versions[f"{directory}/{_ATLAS_MANIFEST_NAME}"] = None
            subdirectories.clear()
            continue
        visited_directories.add(os.path.realpath(directory))
        subdirectories[:] = [
            name
            for name in sorted(subdirectories)
            if not _HIDDEN_COMPONENT.match(f"/{name}/")
            and os.path.realpath(f"{directory}/{name}") not in visited_directories
        ]
        for name in names:
            path = f"{directory}/{name}"
            versions[path] = read_file_version(path)
    return versions


def _list_remote(url: str) -> _Listing:
    is_http = url.startswith(HTTP_SCHEMES)  # A web server cannot be listed.
    if is_http and get_suffix(url) == ".zarr":
        metadata_versions = [read_file_version(f"{url}/{name}") for name in _ZARR_METADATA_NAMES]
        if not any(metadata_versions):
            return _Listing([])
        return _Listing([RasterFile(url, compute_fingerprint(metadata_versions), is_zarr=True)])
    is_glob = glob.has_magic(url)
    if is_http or (is_imagery_candidate(url) and not is_glob):
        return _Listing(probe_raster_files([url]) if read_file_version(url) else [])
    prefix = StoragePrefix(re.split(r"[*?\[]", url)[0].rpartition("/")[0] if is_glob else url)
    versions = {
        prefix.get_location(metadata["path"]): FileVersion.from_metadata(metadata)
        for metadata in prefix.list_objects()
    }
    regex = _compile_glob(url)
    rasters = _select_rasters(prefix.location, versions)
    return _Listing([raster for raster in rasters if regex.match(raster.path)], versions)


def _compile_glob(pattern: str) -> re.Pattern[str]:
    """Build a regex for the paths that match `pattern` or have an ancestor that does."""
    tokens = _GLOB_TOKEN.split(pattern)
    tokens[::2] = map(re.escape, tokens[::2])  # Literals alternate with wildcards.
    return re.compile("".join(_WILDCARD_REGEXES.get(token, token) for token in tokens) + "(/|$)")


def _select_rasters(root: str, versions: Mapping[str, FileVersion | None]) -> Iterator[RasterFile]:
    """Yield the rasters and Zarr stores in a listing, except hidden files and command outputs."""
    is_zarr_by_container = {
        directory: name != _ATLAS_MANIFEST_NAME
        for directory, _, name in (path.rpartition("/") for path in versions)
        if name in (*_ZARR_METADATA_NAMES, _ATLAS_MANIFEST_NAME)
    }
    contents_by_container = defaultdict(list)
    for path in sorted(versions):
        if container := _find_outermost_ancestor(path, is_zarr_by_container):
            contents_by_container[container].append((path.removeprefix(container), versions[path]))
        elif (
            is_imagery_candidate(path, versions)
            and not _HIDDEN_COMPONENT.search(path, len(root))
            and not is_output_plot(path, versions)
        ):
            yield build_raster_file(path, versions)
    for container, contents in contents_by_container.items():
        if is_zarr_by_container[container]:
            yield RasterFile(container, compute_fingerprint(contents), is_zarr=True)


def _find_outermost_ancestor(path: str, directories: Mapping[str, object]) -> str | None:
    if not directories:
        return None
    ancestors = (path[: separator.start()] for separator in re.finditer("/", path))
    return next((ancestor for ancestor in ancestors if ancestor in directories), None)

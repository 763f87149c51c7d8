"""Vector file formats: reading the rows of a local or remote file as they are stored."""

import glob
import json
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile

from solarscale.core.errors import AccessDeniedError, InputError
from solarscale.core.locations import Location, is_url, make_absolute, redact_url, split_query
from solarscale.core.storage import StoragePrefix, split_location

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_GEOJSON_SUFFIXES = {".geojson", ".json"}
_ANNOTATION_KEYS = ("annotations", "shapes")
_PARQUET_SUFFIXES = {".parquet", ".geoparquet"}
VECTOR_SUFFIXES = {
    *_GEOJSON_SUFFIXES,
    *_PARQUET_SUFFIXES,
    *(".gpkg", ".shp", ".zip", ".fgb", ".kml", ".gml"),
}

_SHAPEFILE_SIDECARS = (".shx", ".dbf", ".prj", ".cpg")
_LAYER_SEPARATOR = "::"
_URI_DELIMITERS = re.compile(r"[!;?]")
"""Characters at which pyogrio splits a path."""


def is_vector_file(location: Location) -> bool:
    """Return whether `location` has a supported suffix, ignoring a `::LAYER` part."""
    return _get_suffix(location) in VECTOR_SUFFIXES


def read_frame(location: str) -> GeoDataFrame:
    """Read the rows of a vector file in its own CRS.

    Args:
        location: A path or URL. `FILE::LAYER` selects one of several layers.

    Returns:
        The rows, with geometries of any type.

    Raises:
        InputError: The file is missing or unreadable, or has several layers and none is selected.
    """
    import geopandas
    from pyogrio.errors import DataLayerError, DataSourceError

    path, _, layer = location.partition(_LAYER_SEPARATOR)
    name = redact_url(path)
    suffix = _get_suffix(path)
    path = make_absolute(path)
    if not is_url(path) and not Path(path).exists():
        raise InputError(f"{name}: no such file. Check the path.")
    try:
        with _stage_file(path, suffix) as local_path:
            if suffix in _PARQUET_SUFFIXES:
                return geopandas.read_parquet(local_path)
            is_geojson = suffix in _GEOJSON_SUFFIXES
            feature_count = _count_geojson_features(local_path, name) if is_geojson else 0
            frame = _read_layer(_get_gdal_path(local_path, suffix), layer, name)
    except (DataSourceError, DataLayerError, BadZipFile, OSError, ValueError) as error:
        cause = redact_url(error).split(";")[0].rstrip(".")
        raise _build_format_error(name, cause) from None
    # GDAL silently skips a feature with an incorrect type.
    if (skipped_count := feature_count - len(frame)) > 0:
        raise _build_format_error(name, f"{skipped_count} of its features are not valid GeoJSON")
    return frame


def _get_suffix(location: Location) -> str:
    path, _ = split_query(str(location).partition(_LAYER_SEPARATOR)[0])
    return PurePosixPath(path).suffix.lower()


@contextmanager
def _stage_file(path: str, suffix: str) -> Iterator[str]:
    """Yield a local path that pyogrio can open.

    Its GDAL has none of the storage settings, and it splits paths at `_URI_DELIMITERS`.
    """
    if not is_url(path) and not _URI_DELIMITERS.search(path):
        yield path
        return
    prefix, key = split_location(path)
    with TemporaryDirectory() as directory:
        staged_path = Path(directory, _URI_DELIMITERS.sub("_", PurePosixPath(key).name))
        if is_url(path):
            staged_path.write_bytes(prefix.read(key))
            if suffix == ".shp":
                _download_sidecars(prefix, key, staged_path)
        else:
            file = Path(path)
            for part in file.parent.glob(f"{glob.escape(file.stem)}*"):
                staged_name = staged_path.stem + part.name.removeprefix(file.stem)
                staged_path.with_name(staged_name).symlink_to(part)
        yield str(staged_path)


def _download_sidecars(prefix: StoragePrefix, key: str, staged_path: Path) -> None:
    for suffix in _SHAPEFILE_SIDECARS:
        # Without permission to list a bucket, a missing object is reported as access denied.
        for spelling in (suffix, suffix.upper()):
            with suppress(FileNotFoundError, AccessDeniedError):
                data = prefix.read(os.path.splitext(key)[0] + spelling)
                staged_path.with_suffix(spelling).write_bytes(data)
                break


def _build_format_error(name: str, cause: str) -> InputError:
    return InputError(
        f"{name}: not a readable vector file ({cause}). Save it as GeoJSON (UTF-8), "
        "GeoPackage, Shapefile or GeoParquet."
    )


def _get_gdal_path(path: str, suffix: str) -> str:
    if suffix == ".zip":  # GDAL searches only the top level of an archive.
        with ZipFile(path) as archive:
            members = [
                member
                for member in archive.namelist()
                if is_vector_file(member) and "__MACOSX" not in member
            ]
        return f"/vsizip/{path}/{members[0]}" if len(members) == 1 else f"/vsizip/{path}"
    return path


def _read_layer(source: str, layer: str, name: str) -> GeoDataFrame:
    import geopandas

    layers = geopandas.list_layers(source).dropna()["name"].tolist()
    if len(layers) > 1 and not layer:
        raise InputError(
            f"{name} has the layers {', '.join(layers)}. "
            f"Select one: {name}{_LAYER_SEPARATOR}{layers[0]}"
        )
    if not layers:
        raise _build_format_error(name, "it has no geometry")
    # Everything that GDAL warns about here is repaired or rejected afterward.
    with warnings.catch_warnings(action="ignore"):
        return geopandas.read_file(source, layer=layer or layers[0], on_invalid="fix")


def _count_geojson_features(path: str, name: str) -> int:
    """Count the members of `features` that have a geometry; 0 for JSON that only GDAL parses."""

    def keep_structure(members: dict[str, Any]) -> dict[str, Any]:
        """Discard coordinates and properties during parsing, to bound memory."""
        return {
            key: members[key]
            for key in ("features", "geometry", *_ANNOTATION_KEYS)
            if key in members
        }

    try:
        document = json.loads(Path(path).read_bytes(), object_hook=keep_structure, strict=False)
    except ValueError, RecursionError:
        return 0
    match document:
        case {"features": list(features)}:
            return sum(
                isinstance(feature, dict) and isinstance(feature.get("geometry"), dict)
                for feature in features
            )
        case dict() if "geometry" not in document and any(
            key in document for key in _ANNOTATION_KEYS
        ):
            raise InputError(
                f"{name} has annotations in pixels (COCO or LabelMe), not GeoJSON. They can only "
                "be the labels of images. Use polygons in a CRS here."
            )
        case _:
            return 0

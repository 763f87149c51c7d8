"""Which files are imagery, which of those cannot be read, and which files accompany them."""

import os
from collections.abc import Container
from functools import cache

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url, split_query
from solarscale.geo.gdal_env import create_gdal_env
from solarscale.imagery.source import CorruptFileError

SELF_CONTAINED_SUFFIXES = {".tif", ".tiff", ".jp2", ".j2k"}
TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")

_PROPRIETARY_DRIVERS = {".ecw": "ECW", ".sid": "MrSID"}
"""Few GDAL builds have these, but ignoring such files would leave an unreported gap."""
RASTER_SUFFIXES = {
    *SELF_CONTAINED_SUFFIXES,
    *_PROPRIETARY_DRIVERS,
    *(".jpg", ".jpeg", ".png", ".webp", ".bmp", ".vrt", ".img", ".ntf", ".nitf", ".mrf", ".pix"),
    *(".gtif", ".gtiff", ".geotiff", ".btf", ".tf8", ".jpx", ".jpf", ".j2c", ".jxl", ".avif"),
    *(".bil", ".bip", ".bsq", ".gpkg", ".mbtiles", ".cog"),
}
_OPAQUE_ARCHIVE_SUFFIXES = {".7z", ".rar", ".zipx"}
_COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
_PARTIAL_SUFFIXES = {".part", ".partial", ".filepart", ".crdownload", ".download"}
"""What transfer programs append to a file's name until it is complete."""
_RAW_SUFFIXES = {"", ".dat", ".raw", ".bin"}
_GENERIC_SUFFIXES = {".gif", ".ppm", ".pgm", ".pnm", ".tga"}
"""Formats that are rarely imagery, unless they have a world file."""
_COMPANION_SUFFIXES = {
    ".mrf": (".idx", ".ppg", ".pjg", ".pjp", ".pzp", ".pzs", ".ptf", ".til", ".lrc", ".pq3"),
    ".img": (".ige", ".hdr"),
    **dict.fromkeys((*_RAW_SUFFIXES, ".bil", ".bip", ".bsq"), (".hdr",)),
}


def get_suffix(path: str) -> str:
    """Return the lowercase extension of `path`, ignoring the query of an HTTP URL."""
    return os.path.splitext(split_query(path)[0])[1].lower()


def is_tar_archive(path: str) -> bool:
    """Return whether `path` has one of `TAR_SUFFIXES`."""
    return split_query(path)[0].lower().endswith(TAR_SUFFIXES)


def is_imagery_candidate(path: str, listing: Container[str] = ()) -> bool:
    """Return whether a file may be or contain imagery, judging by its name and its siblings.

    Args:
        path: A file in a directory, a bucket or an archive.
        listing: The paths of its siblings.
    """
    suffix = get_suffix(path)
    if suffix in RASTER_SUFFIXES or suffix == ".zip":
        return True
    if suffix in _RAW_SUFFIXES:
        return any(companion in listing for companion in list_companions(path, (".hdr",)))
    if suffix in _GENERIC_SUFFIXES:
        return any(sidecar in listing for sidecar in list_sidecar_candidates(path))
    if _is_partial_transfer(path):
        return os.path.splitext(path)[0] not in listing
    if suffix == ".ers":  # It may also be the mere sidecar of an ECW or TIFF file.
        return os.path.splitext(path)[0] in listing
    return is_tar_archive(path) or _is_opaque_archive(path)


def list_sidecar_candidates(path: str) -> set[str]:
    """Return the possible world, .prj, .aux.xml and .msk files, which enter a file's version."""
    stem, suffix = os.path.splitext(path)
    world_file_suffixes = (f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld")
    suffixes_by_base = ((path, (".aux.xml", ".msk")), (stem, (*world_file_suffixes, ".prj")))
    return {
        base + convert_case(sidecar_suffix)
        for base, sidecar_suffixes in suffixes_by_base
        for sidecar_suffix in sidecar_suffixes
        for convert_case in (str.lower, str.upper)
    }


def list_companion_candidates(path: str) -> list[str]:
    """Return the other files that GDAL may open: MapInfo .tab, raw headers and data files."""
    stem, suffix = os.path.splitext(path)
    if suffix.lower() == ".ers":
        return [stem]
    return list_companions(path, _COMPANION_SUFFIXES.get(suffix.lower(), (".tab",)))


def list_companions(path: str, suffixes: tuple[str, ...]) -> list[str]:
    """Return `path` with its extension replaced by each of `suffixes`, in both cases."""
    stem = os.path.splitext(path)[0]
    return [stem + variant for suffix in suffixes for variant in (suffix, suffix.upper())]


def find_format_error(path: str) -> InputError | None:
    """Return an error if `path` is incomplete, compressed, or unreadable by this GDAL."""
    if _is_partial_transfer(path):
        return CorruptFileError(
            f"{redact_url(path)} is an incomplete transfer. Finish it, or omit it with ",
            Parameter("exclude"),
            ".",
        )
    if _is_opaque_archive(path):
        return create_archive_error(path, "is compressed in a format other than ZIP")
    driver = _PROPRIETARY_DRIVERS.get(get_suffix(path))
    if not driver or driver in _list_drivers():
        return None
    return InputError(
        f"{redact_url(path)}: the installed GDAL has no {driver} driver, which is proprietary. "
        "Convert the file to GeoTIFF with a tool that has one, or omit it with ",
        Parameter("exclude"),
        ".",
    )


def create_archive_error(path: str, cause: str) -> InputError:
    """Return the error for an archive that must be extracted. `cause` follows its name."""
    return InputError(
        f"{redact_url(path)} {cause}, so it cannot be read in place. Extract it, and remove it or "
        "omit it with ",
        Parameter("exclude"),
        ".",
    )


def _is_partial_transfer(path: str) -> bool:
    stem, suffix = os.path.splitext(split_query(path)[0])
    return suffix.lower() in _PARTIAL_SUFFIXES and get_suffix(stem) in {*RASTER_SUFFIXES, ".zip"}


def _is_opaque_archive(path: str) -> bool:
    suffix = get_suffix(path)
    if suffix in _COMPRESSION_SUFFIXES or suffix == ".001":  # The first part of a split archive.
        inner_suffix = get_suffix(split_query(path)[0][: -len(suffix)])
        return inner_suffix in {*RASTER_SUFFIXES, *_OPAQUE_ARCHIVE_SUFFIXES, ".zip"}
    return suffix in _OPAQUE_ARCHIVE_SUFFIXES


@cache
def _list_drivers() -> set[str]:
    with create_gdal_env() as env:
        return set(env.drivers())

"""Expanding a VRT into its members, which decode faster and are versioned individually."""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from affine import Affine

from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import is_url, redact_url
from solarscale.imagery.discovery.files import (
    RasterFile,
    RasterHints,
    probe_raster_files,
    read_document,
    resolve_reference,
)
from solarscale.imagery.discovery.formats import get_suffix
from solarscale.imagery.limits import MAX_VRT_DEPTH, check_file_count, check_pixel_density
from solarscale.imagery.radiometry import parse_band_name

_VALUE_PRESERVING_TAGS = {
    "SourceFilename",
    "SourceBand",
    "SourceProperties",
    "SrcRect",
    "DstRect",
    "NODATA",
    "UseMaskBand",
}


class _Expansion(NamedTuple):
    """The result of `expand_vrt`, and totals over the VRT and those nested in it.

    Attributes:
        rasters: The rasters to read.
        source_count: The sources that GDAL opens for one band, counting each repetition.
        byte_count: The size of the files.
        depth: The number of levels of VRTs.
    """

    rasters: list[RasterFile]
    source_count: int = 1
    byte_count: int = 0
    depth: int = 1


class _VrtLimitError(InputError):
    """A VRT exceeds a limit."""


def expand_vrt(vrt: RasterFile) -> list[RasterFile]:
    """List the rasters to read for a VRT.

    Args:
        vrt: The VRT file.

    Returns:
        The members with hints, if the VRT is a simple mosaic. Otherwise the VRT itself, for GDAL
        to read, with a version that includes those of its members. It has an `error` if it has
        no sources, includes itself or exceeds a limit.

    Raises:
        InputError: The VRT cannot be read, or it is remote and names a local file.
    """
    try:
        return _expand_nested(vrt, (), {}).rasters
    except _VrtLimitError as error:
        return [vrt._replace(error=error)]


def _expand_nested(
    vrt: RasterFile, ancestors: tuple[str, ...], cache: dict[str, _Expansion]
) -> _Expansion:
    """Expand `vrt` once, however many VRTs include it. `ancestors` lists those that enclose it."""
    if vrt.path in ancestors:
        raise _VrtLimitError(
            f"{redact_url(vrt.path)} includes itself through {redact_url(ancestors[-1])}. "
            "Rebuild it from the image files only."
        )
    depth = cache[vrt.path].depth if vrt.path in cache else 1
    if len(ancestors) + depth > MAX_VRT_DEPTH:
        raise _VrtLimitError(
            f"{redact_url(ancestors[0])} has over {MAX_VRT_DEPTH} levels of nested VRTs. "
            "Rebuild it from the image files."
        )
    if vrt.path not in cache:
        cache[vrt.path] = _expand_document(vrt, (*ancestors, vrt.path), cache)
    return cache[vrt.path]


def _expand_document(
    vrt: RasterFile, ancestors: tuple[str, ...], cache: dict[str, _Expansion]
) -> _Expansion:
    try:
        root = fromstring(read_document(vrt.path))
    except ParseError:
        return _Expansion([vrt])  # GDAL reports the error when the header is read.
    references = [*root.iter("SourceFilename"), *root.iter("SourceDataset")]
    reference_counts = Counter(_resolve_member_path(vrt, reference) for reference in references)
    files = probe_raster_files(list(reference_counts))
    try:
        hints = _parse_simple_mosaic(vrt, root)
    except ValueError, KeyError, TypeError, AttributeError, ZeroDivisionError:
        hints = {}  # An element or attribute is missing or malformed.
    byte_count = vrt.size + sum(file.size for file in files)
    if hints and not any(get_suffix(path) == ".vrt" or path.startswith("/vsi") for path in hints):
        members = [file._replace(hints=hints[file.path]) for file in files if file.path in hints]
        return _Expansion(members, len(members), byte_count)

    nested = {
        file.path: _expand_nested(file, ancestors, cache)
        for file in files
        if get_suffix(file.path) == ".vrt" and file.size
    }
    reference_count = sum(
        count * (nested[path].source_count if path in nested else 1)
        for path, count in reference_counts.items()
    )
    source_count = math.ceil(reference_count / max(1, len(root.findall("VRTRasterBand"))))
    byte_count += sum(expansion.byte_count for expansion in nested.values())
    _check_limits(vrt, root, source_count, byte_count)
    files += [member for expansion in nested.values() for member in expansion.rasters]
    # One URL per scheme is enough to select GDAL's HTTP options and credentials.
    urls_by_scheme = {file.path[:2]: file.path for file in files if is_url(file.path)}
    member_paths = dict.fromkeys(path for file in files for path in file.local_paths)
    raster = vrt._replace(
        version=compute_fingerprint(vrt.version, [file.version for file in files]),
        remote_dependencies=tuple(urls_by_scheme.values()),
        dependencies=(*vrt.dependencies, *member_paths),
    )
    depth = 1 + max((expansion.depth for expansion in nested.values()), default=0)
    return _Expansion([raster], source_count, byte_count, depth)


def _check_limits(vrt: RasterFile, root: Element, source_count: int, byte_count: int) -> None:
    name = redact_url(vrt.path)
    if not source_count:
        raise _VrtLimitError(f"{name} has no sources. Rebuild it from the image files.")
    try:
        check_file_count(name, source_count)
        with suppress(ValueError):  # GDAL reports a malformed size.
            shape = (int(root.get("rasterYSize", "")), int(root.get("rasterXSize", "")))
            check_pixel_density(name, shape, byte_count)
    except InputError as error:
        raise _VrtLimitError(error) from None


def _parse_simple_mosaic(vrt: RasterFile, root: Element) -> dict[str, RasterHints]:
    """Return hints by member path, or nothing unless entire files are copied band for band."""
    bands = root.findall("VRTRasterBand")
    if _alters_pixels(root, bands):
        return {}
    member_transforms = defaultdict(list)
    nodata_texts = {}
    for band_number, band in enumerate(bands, start=1):
        for source in (child for child in band if child.tag.endswith("Source")):
            member_to_vrt = _parse_member_transform(root, band, band_number, source)
            if member_to_vrt is None:
                return {}
            path = _resolve_member_path(vrt, _get_child(source, "SourceFilename"))
            member_transforms[path].append(member_to_vrt)
            nodata_texts[path] = source.findtext("NODATA") or band.findtext("NoDataValue")
    # Every member must appear once in each band, always at the same position.
    if any(transforms != transforms[:1] * len(bands) for transforms in member_transforms.values()):
        return {}

    vrt_to_crs = Affine.from_gdal(*map(float, root.findtext("GeoTransform", "").split(",")))
    band_names = tuple(
        parse_band_name(band.findtext("Description"), band.findtext("ColorInterp"))
        for band in bands
    )
    crs = root.findtext("SRS") or vrt.hints.crs
    common_hints = vrt.hints._replace(crs=crs, bands=band_names, mosaic=vrt.path)
    hints = {}
    for precedence, (path, transforms) in enumerate(member_transforms.items(), start=1):
        nodata_text = nodata_texts[path]
        hints[path] = common_hints._replace(
            transform=tuple((vrt_to_crs @ transforms[0])[:6]),
            nodata=float(nodata_text) if nodata_text else None,
            precedence=precedence,
        )
    return hints


def _alters_pixels(root: Element, bands: list[Element]) -> bool:
    """Detect warping, pixel functions, palettes, and masks other than those of the members."""
    if any(
        element.get("subClass") or element.find("ColorTable") is not None
        for element in (root, *bands)
    ):
        return True
    dataset_masks = root.findall("MaskBand")
    if any(mask not in dataset_masks for mask in root.iter("MaskBand")):
        return True
    mask_sources = root.findall("MaskBand//SourceBand")
    return any(not (source.text or "").startswith("mask") for source in mask_sources)


def _parse_member_transform(
    root: Element, band: Element, band_number: int, source: Element
) -> Affine | None:
    """Return the transform from member to VRT pixels, or None if it is cropped or converted."""
    vrt_width = float(root.attrib["rasterXSize"])
    vrt_height = float(root.attrib["rasterYSize"])
    properties = _get_child(source, "SourceProperties").attrib
    width = float(properties["RasterXSize"])
    height = float(properties["RasterYSize"])
    x, y, columns, rows = _parse_rectangle(source, "DstRect")
    if (
        {child.tag for child in source} - _VALUE_PRESERVING_TAGS
        or source.tag not in ("SimpleSource", "ComplexSource")
        or source.findtext("SourceBand", "1") != str(band_number)
        or properties["DataType"] != band.get("dataType")
        or _parse_rectangle(source, "SrcRect") != (0, 0, width, height)
        or min(x, y, vrt_width - x - columns, vrt_height - y - rows) < -1
    ):
        return None
    return Affine(columns / width, 0, x, 0, rows / height, y)


def _parse_rectangle(source: Element, tag: str) -> tuple[float, ...]:
    attributes = _get_child(source, tag).attrib
    return tuple(float(attributes[name]) for name in ("xOff", "yOff", "xSize", "ySize"))


def _get_child(element: Element, tag: str) -> Element:
    child = element.find(tag)
    if child is None:
        raise KeyError(tag)
    return child


def _resolve_member_path(vrt: RasterFile, reference: Element) -> str:
    return resolve_reference(vrt.path, (reference.text or "").strip())

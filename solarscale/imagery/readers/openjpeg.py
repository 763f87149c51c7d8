"""Decoding windows of a single-tile JPEG 2000 file, with the OpenJPEG library that GDAL links to.

GDAL 3.12 reads the entire codestream of such a file again for each 1,024 px block, and decodes a
reduced level whole for any window. This module reuses one codec for all windows. imagecodecs,
Pillow and OpenCV cannot decode a window, and glymur needs a system library.
"""

import ctypes
import os
import weakref
from contextlib import ExitStack, closing
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from typing import Any

import numpy as np

from solarscale.geo.gdal_env import load_gdal_library
from solarscale.geo.window import Window

_CODEC_JP2 = 2
_IGNORE_PALETTE_AND_CHANNEL_ORDER = 1
"""A decoder flag. GDAL's bands are the codestream's components, in their stored order."""
_STREAM_BUFFER_BYTES = 16 << 10
_END_OF_STREAM = -1
_MISSING_END_WARNING = b"Stream does not end with EOC"
"""OpenJPEG's only report of a tail of zeros, which a preallocated download leaves if it fails.

A valid file also causes it if its last tile-part has no length, and a box follows the codestream.
"""
_MIN_ZERO_TAIL_BYTES = 256

_READ_CALLBACK = ctypes.CFUNCTYPE(c_size_t, c_void_p, c_size_t, c_void_p)
_SKIP_CALLBACK = ctypes.CFUNCTYPE(c_int64, c_int64, c_void_p)
_SEEK_CALLBACK = ctypes.CFUNCTYPE(c_int, c_int64, c_void_p)
_MESSAGE_CALLBACK = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)


def _define_uint32_fields(names: str) -> list[tuple[str, Any]]:
    return [(name, c_uint32) for name in names.split()]


class _Parameters(ctypes.Structure):
    """`opj_dparameters_t`."""

    _fields_ = (
        *_define_uint32_fields("cp_reduce cp_layer"),
        ("unused_paths", ctypes.c_char * 8192),
        ("unused_options", c_uint32 * 12),
        ("flags", c_uint32),
    )


class _Component(ctypes.Structure):
    """`opj_image_comp_t`."""

    _fields_ = (
        *_define_uint32_fields("dx dy w h x0 y0 prec bpp sgnd resno_decoded factor"),
        ("data", POINTER(ctypes.c_int32)),
        ("alpha", ctypes.c_uint16),
    )


class _Image(ctypes.Structure):
    """The leading fields of `opj_image_t`."""

    _fields_ = (
        *_define_uint32_fields("x0 y0 x1 y1 numcomps color_space"),
        ("comps", POINTER(_Component)),
    )


class _CodestreamInfo(ctypes.Structure):
    """The leading fields of `opj_codestream_info_v2_t`."""

    _fields_ = _define_uint32_fields("tx0 ty0 tdx tdy tw th")


_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "VSIFOpenL": (c_void_p, c_char_p, c_char_p),
    "VSIFCloseL": (c_int, c_void_p),
    "VSIFReadL": (c_size_t, c_void_p, c_size_t, c_size_t, c_void_p),
    "VSIFSeekL": (c_int, c_void_p, c_uint64, c_int),
    "VSIFTellL": (c_uint64, c_void_p),
    "opj_create_decompress": (c_void_p, c_int),
    "opj_decode": (c_int, c_void_p, c_void_p, c_void_p),
    "opj_destroy_codec": (None, c_void_p),
    "opj_destroy_cstr_info": (None, c_void_p),
    "opj_get_cstr_info": (POINTER(_CodestreamInfo), c_void_p),
    "opj_image_destroy": (None, c_void_p),
    "opj_read_header": (c_int, c_void_p, c_void_p, c_void_p),
    "opj_set_decode_area": (c_int, c_void_p, c_void_p, c_int, c_int, c_int, c_int),
    "opj_set_default_decoder_parameters": (None, c_void_p),
    "opj_set_error_handler": (c_int, c_void_p, _MESSAGE_CALLBACK, c_void_p),
    "opj_set_warning_handler": (c_int, c_void_p, _MESSAGE_CALLBACK, c_void_p),
    "opj_setup_decoder": (c_int, c_void_p, c_void_p),
    "opj_stream_create": (c_void_p, c_size_t, c_int),
    "opj_stream_destroy": (None, c_void_p),
    "opj_stream_set_read_function": (None, c_void_p, _READ_CALLBACK),
    "opj_stream_set_seek_function": (None, c_void_p, _SEEK_CALLBACK),
    "opj_stream_set_skip_function": (None, c_void_p, _SKIP_CALLBACK),
    "opj_stream_set_user_data": (None, c_void_p, c_void_p, c_void_p),
    "opj_stream_set_user_data_length": (None, c_void_p, c_uint64),
}
"""The result type and the argument types of each function."""


@cache
def _load_library() -> ctypes.CDLL:
    """Raises OSError if a function is not visible through rasterio's module, as on Windows."""
    library = load_gdal_library()
    for name, (result_type, *argument_types) in _SIGNATURES.items():
        if not hasattr(library, name):
            raise OSError(f"GDAL does not link to {name}")
        function = getattr(library, name)
        function.restype = result_type
        function.argtypes = argument_types
    return library


@_READ_CALLBACK
def _read_bytes(buffer: int, size: int, file: int) -> int:
    return int(_load_library().VSIFReadL(buffer, 1, size, file)) or _END_OF_STREAM


@_SKIP_CALLBACK
def _skip_bytes(size: int, file: int) -> int:
    library = _load_library()
    has_failed = library.VSIFSeekL(file, library.VSIFTellL(file) + size, os.SEEK_SET)
    return _END_OF_STREAM if has_failed else size


@_SEEK_CALLBACK
def _seek_offset(offset: int, file: int) -> bool:
    return not _load_library().VSIFSeekL(file, offset, os.SEEK_SET)


def _open_file(gdal_path: str, resources: ExitStack) -> tuple[int, int]:
    """Return a handle of GDAL's virtual file system, and the file's size in bytes."""
    library = _load_library()
    file = library.VSIFOpenL(os.fsencode(gdal_path), b"rb")
    if not file:
        raise OSError("it cannot be opened")
    resources.callback(library.VSIFCloseL, file)
    library.VSIFSeekL(file, 0, os.SEEK_END)
    file_size = library.VSIFTellL(file)
    library.VSIFSeekL(file, 0, os.SEEK_SET)
    return file, file_size


def _has_zero_tail(gdal_path: str) -> bool:
    library = _load_library()
    tail = ctypes.create_string_buffer(_MIN_ZERO_TAIL_BYTES)
    with ExitStack() as resources:
        file, file_size = _open_file(gdal_path, resources)
        library.VSIFSeekL(file, max(0, file_size - len(tail)), os.SEEK_SET)
        library.VSIFReadL(tail, 1, len(tail), file)
    return not any(tail.raw)


def _open_stream(gdal_path: str, resources: ExitStack) -> int:
    """Return an `opj_stream_t` over a file of GDAL's virtual file system."""
    library = _load_library()
    file, file_size = _open_file(gdal_path, resources)
    stream: int = library.opj_stream_create(_STREAM_BUFFER_BYTES, True)
    if not stream:
        raise MemoryError
    resources.callback(library.opj_stream_destroy, stream)
    library.opj_stream_set_user_data(stream, file, None)
    library.opj_stream_set_user_data_length(stream, file_size)
    library.opj_stream_set_read_function(stream, _read_bytes)
    library.opj_stream_set_skip_function(stream, _skip_bytes)
    library.opj_stream_set_seek_function(stream, _seek_offset)
    return stream


class WindowDecoder:
    """Decodes windows of one JP2 file. It is not thread-safe, and must be closed after an error.

    Its methods must be called in the file's GDAL environment.
    """

    def __init__(self, gdal_path: str) -> None:
        """The file is opened on first use."""
        self._gdal_path = gdal_path
        self._library = _load_library()
        self._reduction: int | None = None
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close).atexit = False
        errors: list[bytes] = []
        self._errors = errors
        self._error_callback = _MESSAGE_CALLBACK(lambda message, _: errors.append(message))
        warnings: set[bytes] = set()
        self._warnings = warnings
        self._warning_callback = _MESSAGE_CALLBACK(lambda message, _: warnings.add(message.strip()))

    def close(self) -> None:
        """Release the codec and the file."""
        self._reduction = None
        self._resources.close()

    def is_supported(self) -> bool:
        """Return whether the file has one tile, and components that GDAL would not convert."""
        self._open_codec(reduction=1)
        info = self._library.opj_get_cstr_info(self._codec)
        if not info:
            return False
        tile_count = info.contents.tw * info.contents.th
        self._library.opj_destroy_cstr_info(byref(info))
        image = self._image.contents
        components = image.comps[: image.numcomps]
        return (
            tile_count == 1
            and image.x0 == image.y0 == 0
            and all(component.dx == component.dy == 1 for component in components)
            and len({(component.prec, component.sgnd) for component in components}) == 1
        )

    def decode_window(self, window: Window, dtype: str, reduction: int = 1) -> np.ndarray:
        """Decode a window of a file for which `is_supported` is true.

        Args:
            window: In full-resolution pixels. Its edges are multiples of `reduction`.
            dtype: The data type of the result.
            reduction: A power of two that selects one of the file's wavelet levels.

        Returns:
            The (y, x, band) values.

        Raises:
            OSError: The file is unreadable or corrupt.
        """
        self._open_codec(reduction)
        library = self._library
        self._check_status(library.opj_set_decode_area(self._codec, self._image, *window.bounds))
        self._check_status(library.opj_decode(self._codec, self._stream, self._image))
        if _MISSING_END_WARNING in self._warnings and _has_zero_tail(self._gdal_path):
            raise OSError("its codestream ends in zeros, as after an incomplete download")
        self._warnings.clear()
        image = self._image.contents
        shape = window.scale_down(reduction).shape
        pixels = np.empty((image.numcomps, *shape), dtype)
        for band, component in zip(pixels, image.comps[: image.numcomps], strict=True):
            self._check_status(component.data and (component.h, component.w) == shape)
            band[...] = np.ctypeslib.as_array(component.data, shape)
        return pixels.transpose(1, 2, 0)

    def _open_codec(self, reduction: int) -> None:
        """A codec decodes only the wavelet level with which it was set up."""
        if reduction == self._reduction:
            return
        self.close()
        self._errors.clear()
        library = self._library
        self._stream = _open_stream(self._gdal_path, self._resources)
        self._codec = library.opj_create_decompress(_CODEC_JP2)
        self._check_status(self._codec)
        self._resources.callback(library.opj_destroy_codec, self._codec)
        library.opj_set_error_handler(self._codec, self._error_callback, None)
        library.opj_set_warning_handler(self._codec, self._warning_callback, None)
        parameters = _Parameters()
        library.opj_set_default_decoder_parameters(byref(parameters))
        parameters.cp_reduce = reduction.bit_length() - 1
        parameters.flags |= _IGNORE_PALETTE_AND_CHANNEL_ORDER
        self._check_status(library.opj_setup_decoder(self._codec, byref(parameters)))
        self._image = POINTER(_Image)()
        self._resources.callback(library.opj_image_destroy, self._image)
        self._check_status(library.opj_read_header(self._stream, self._codec, byref(self._image)))
        self._reduction = reduction

    def _check_status(self, is_success: object) -> None:
        if not is_success:
            message = self._errors[0] if self._errors else b"invalid JPEG 2000 codestream"
            raise OSError(message.decode(errors="replace").strip())


def can_decode_windows(gdal_path: str) -> bool:
    """Return whether OpenJPEG is available, and `WindowDecoder` supports the file."""
    try:
        with closing(WindowDecoder(gdal_path)) as decoder:
            return decoder.is_supported()
    except OSError:  # GDAL also reads raw codestreams and malformed boxes.
        return False

"""Caching the tile size that probe requests found, so that a resumed scan sends none."""

from collections.abc import Callable
from contextlib import suppress

from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.system import get_cache_directory


def find_cached_size(key: object, probe_size: Callable[[], int]) -> int:
    """Return the size that is cached for the JSON value `key`, or else that of `probe_size`."""
    cache_path = get_cache_directory() / "services" / f"{compute_fingerprint(key)}.txt"
    with suppress(OSError, ValueError):
        return int(cache_path.read_text())
    tile_px = probe_size()
    with suppress(OSError):
        cache_path.write_text(str(tile_px))
    return tile_px

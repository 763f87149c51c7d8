"""A published year's rasters as xarray Datasets.

This is separate from `rasters` because a scan must not import xarray, which imports pandas.
"""

from collections.abc import Collection
from pathlib import Path
from typing import override

import rioxarray  # noqa: F401  (registers the .rio accessor)
import xarray as xr
from zarr.abc.buffer import Buffer, BufferPrototype
from zarr.abc.store import ByteRequest
from zarr.storage import ObjectStore

from solarscale.atlas.derived import open_change_rasters
from solarscale.atlas.integrity import build_missing_data_error
from solarscale.atlas.rasters import (
    CHANGE_VARIABLES,
    SCAN_VARIABLES,
    ZoneRasters,
    open_year_rasters,
)
from solarscale.atlas.store import Atlas


def open_rasters(atlas: str | Path, year: int) -> dict[str, xr.Dataset]:
    """Open a published year's rasters lazily.

    Args:
        atlas: The atlas's path or URL.
        year: A published year.

    Returns:
        A dask-backed Dataset for each zone, with its CRS and the uint8 variables `probability`
        and `mask`. It also has `change` if a result of `change` for this year is up to date.

    Raises:
        InputError: `atlas` is not an atlas, or `year` is not published.
        MissingDataError: A file of the rasters is missing or corrupt. Computing a Dataset also
            raises it, if a file has been deleted since this call.
    """
    opened_atlas = Atlas.open(atlas)
    zone_rasters = open_year_rasters(opened_atlas, year)
    datasets = {zone: _open_dataset(zone_rasters[zone], SCAN_VARIABLES) for zone in zone_rasters}
    for zone, rasters in open_change_rasters(opened_atlas, year).items():
        datasets[zone]["change"] = _open_dataset(rasters, CHANGE_VARIABLES)["change"].variable
    return datasets


class _VerifiedStore(ObjectStore):
    """A read-only store that raises where zarr would replace a deleted shard by the fill value."""

    def __init__(self, rasters: ZoneRasters, variables: Collection[str]) -> None:
        super().__init__((rasters.root / rasters.store.key).get_store(), read_only=True)
        self._root = rasters.root
        self._store_key = rasters.store.key
        self._required_keys = set(
            rasters.store.list_required_keys(variables, rasters.list_blocks())
        )

    @override
    async def get(
        self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        data = await super().get(key, prototype, byte_range)
        atlas_key = f"{self._store_key}/{key}"
        if data is None and atlas_key in self._required_keys:
            raise build_missing_data_error(self._root, atlas_key)
        return data


def _open_dataset(rasters: ZoneRasters, variables: Collection[str]) -> xr.Dataset:
    """Open a store as an undecoded Dataset."""
    # Dask chunks of 512 px would give a country millions of tasks, so each is a shard.
    chunks = dict.fromkeys("yx", rasters.store.block_px)
    return xr.open_zarr(_VerifiedStore(rasters, variables), chunks=chunks, mask_and_scale=False)

"""Reading the tiles of a source whose `reduction` is over 1."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import override

from solarscale.geo.window import Window
from solarscale.imagery.readers.base import RawTile, TileReader
from solarscale.imagery.source import Source


class ReducedReader(TileReader):
    """Converts the tiles of a reduced source to those of its file's reader."""

    def __init__(self, source: Source, open_reader: Callable[[Source], TileReader]) -> None:
        """`open_reader` receives a source with the file's size, and without georeferencing."""
        super().__init__(source)
        reduction = source.reduction
        height, width = source.window.scale_up(reduction).shape
        self._reader = open_reader(
            replace(source, width=width, height=height, transform=None, aoi_px=None, reduction=1)
        )
        file_tile_shape = self._reader.get_tile_shape_for_reduction()
        rows, columns = (math.lcm(side, reduction) for side in file_tile_shape)
        self.tile_shape = (rows // reduction, columns // reduction)

    @override
    def has_tile(self, tile: Window) -> bool:
        return self._reader.has_tile(tile.scale_up(self.source.reduction))

    @override
    def prepare_tiles(self, tiles: Sequence[Window]) -> None:
        self._reader.prepare_tiles([tile.scale_up(self.source.reduction) for tile in tiles])

    @override
    def read_tile(self, tile: Window) -> RawTile:
        reduction = self.source.reduction
        return self._reader.read_reduced_tile(tile.scale_up(reduction), reduction)

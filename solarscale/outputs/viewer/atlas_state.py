"""The server's snapshot of an atlas, which is replaced when the atlas changes."""

import threading
from collections.abc import Mapping, Sequence

from werkzeug.exceptions import NotFound

from solarscale.atlas.store import Atlas
from solarscale.outputs.viewer.feature_layers import compute_manifest_version
from solarscale.outputs.viewer.region_layers import RegionLayers
from solarscale.outputs.viewer.year_layers import YearLayers


class AtlasState:
    """The atlas and its layers as of the last `reload_atlas`.

    Attributes:
        atlas: The snapshot.
        layers_by_year: The layers of each published year, oldest first.
        region_layers: The region sets.
    """

    def __init__(self, atlas: Atlas, imagery_by_year: Mapping[int, Sequence[str]] | None) -> None:
        """`imagery_by_year` replaces the sources of some years. None disables all imagery."""
        self._imagery_by_year = imagery_by_year
        self._lock = threading.Lock()
        self.layers_by_year: dict[int, YearLayers] = {}
        self.atlas = atlas
        self.region_layers = RegionLayers(atlas)
        self._load_snapshot(atlas)

    def reload_atlas(self) -> None:
        """Open the atlas again, and replace the layers whose data has changed."""
        with self._lock:
            self._load_snapshot(Atlas.open(self.atlas.root.location))

    def get_layers(self, year: int) -> YearLayers:
        """Return the layers of `year`, or raise HTTP 404 if it is not published."""
        layers = self.layers_by_year.get(year)
        if layers is None:
            raise NotFound
        return layers

    def _load_snapshot(self, atlas: Atlas) -> None:
        layers_by_year = {}
        for year in atlas.get_published_years():
            layers = self.layers_by_year.get(year)
            if layers and layers.scan_run == atlas.get_year(year).run:
                layers.update_atlas(atlas)
            else:
                locations = [] if self._imagery_by_year is None else self._imagery_by_year.get(year)
                layers = YearLayers(atlas, year, locations)
            layers_by_year[year] = layers
        version = compute_manifest_version(atlas.manifest)
        if version != compute_manifest_version(self.atlas.manifest):
            self.region_layers = RegionLayers(atlas)
        self.atlas = atlas
        self.layers_by_year = layers_by_year

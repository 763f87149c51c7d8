"""The tile grid of a service, and the choices that all protocols share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS
from pyproj.exceptions import CRSError

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.geo.crs import LONLAT, convert_steps_to_meters, is_metric_crs, reproject_points
from solarscale.geo.window import Window
from solarscale.imagery.services.client import ServiceClient
from solarscale.imagery.services.urls import fill_placeholders
from solarscale.imagery.source import ImageryOptions

WEB_MERCATOR = "EPSG:3857"

_WEB_MERCATOR_ALIASES = ("900913", "102100", "102113", "3785")
_EPSG_CODE = re.compile(r"(?:EPSG|ESRI|OSGEO)\b.*?(\d+)$", re.IGNORECASE)
_MAX_SCALE_ERROR = 0.01
_MAX_LISTED_CHOICES = 40


class ServiceRequest(NamedTuple):
    """What a command needs of a service.

    Attributes:
        client: Sends the requests.
        options: Provides `layer` and `zoom`.
        aoi: The area of interest in CRS84.
        gsd: The preferred pixel size in meters.
    """

    client: ServiceClient
    options: ImageryOptions
    aoi: shapely.Geometry
    gsd: float

    @property
    def name(self) -> str:
        """The redacted URL."""
        return redact_url(self.client.url)

    @property
    def center(self) -> np.ndarray:
        """The longitude and latitude of a point in `aoi`."""
        return shapely.get_coordinates(self.aoi.representative_point())[0]


@dataclass(frozen=True)
class TileGrid:
    """The tiles of one layer at one resolution.

    Attributes:
        template: The URL of a tile, with placeholders for its row and column, or `{bbox}`.
        crs: The CRS of `transform`.
        transform: From pixels to `crs`, with the origin at the corner of tile (0, 0).
        tile_shape: The rows and columns of each tile.
        limits: The rows and columns of tiles that exist. None for a WMS, which renders any.
        layer: The name of the layer, unless only `template` identifies it.
        is_northing_first: The axis order of `{bbox}`.
    """

    template: str = field(repr=False)
    crs: str
    transform: Affine
    tile_shape: tuple[int, int]
    limits: Window | None = None
    layer: str = ""
    is_northing_first: bool = False

    @property
    def tile_transform(self) -> Affine:
        """From tile indices to `crs`."""
        return self.transform @ Affine.scale(self.tile_shape[1], self.tile_shape[0])

    def format_url(self, row: int, column: int) -> str:
        """Return the URL of a tile."""
        if self.limits is not None:
            values = {"x": column, "y": row, "-y": self.limits.bottom - 1 - row}
            return fill_placeholders(self.template, {**values, "tilecol": column, "tilerow": row})
        corners = [self.tile_transform @ (column, row + 1), self.tile_transform @ (column + 1, row)]
        step = -1 if self.is_northing_first else 1
        bbox = ",".join(f"{value:.15g}" for corner in corners for value in corner[::step])
        return fill_placeholders(self.template, {"bbox": bbox})


class ServiceCrs(NamedTuple):
    """A CRS that a service offers.

    Attributes:
        definition: An EPSG code.
        is_northing_first: Whether its authority puts the northing or latitude first.
    """

    definition: str
    is_northing_first: bool

    def measure_unit_m(self, lonlat: np.ndarray) -> np.ndarray:
        """Return the lengths in meters of one unit along x and along y, at `lonlat`."""
        step = 1e-4
        point = reproject_points(lonlat, LONLAT, self.definition)
        steps_m = convert_steps_to_meters(self.definition, [point, point], step * np.eye(2))
        return np.linalg.norm(steps_m, axis=-1) / step

    def is_true_to_scale(self, lonlat: np.ndarray) -> bool:
        """Return whether it is metric, is meant for `lonlat`, and has little distortion there."""
        area = CRS(self.definition).area_of_use
        if not is_metric_crs(self.definition) or self.definition == WEB_MERCATOR or not area:
            return False
        # Agencies use one UTM zone for a whole country.
        if not shapely.box(*area.bounds).dwithin(shapely.Point(lonlat), 4):
            return False
        return bool(np.abs(self.measure_unit_m(lonlat) - 1).max() < _MAX_SCALE_ERROR)


@cache
def parse_service_crs(name: str) -> ServiceCrs | None:
    """Parse a code, URN or URL from a capabilities document. Return None if it is unknown."""
    name = name.strip()
    if name.upper().endswith(("CRS84", "CRS:84")):
        return ServiceCrs("EPSG:4326", False)
    match = _EPSG_CODE.search(name)
    if not match:
        return None
    definition = WEB_MERCATOR if match[1] in _WEB_MERCATOR_ALIASES else f"EPSG:{match[1]}"
    try:
        first_axis, *_ = CRS(definition).axis_info
    except CRSError:
        return None
    return ServiceCrs(definition, first_axis.name.lower().endswith(("northing", "latitude")))


def select_layer(request: ServiceRequest, names: Sequence[str], url_layer: str | None) -> str:
    """Return the layer that the option or else the URL names, or the only one of `names`.

    Raises:
        InputError: The choice is ambiguous or unknown. The message lists `names`.
    """
    layer = request.options.layer or url_layer
    if layer in names:
        return str(layer)
    if not layer and len(names) == 1:
        return names[0]
    cause = f"has no layer {layer!r}" if layer else f"has {len(names):,} layers"
    raise InputError(
        f"{request.name} {cause}. Set ", Parameter("layer"), f" to one of: {format_choices(names)}."
    )


def format_choices(names: Sequence[str]) -> str:
    """Join the first `names` for a message."""
    omitted_count = len(names) - _MAX_LISTED_CHOICES
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(names[:_MAX_LISTED_CHOICES]) + suffix

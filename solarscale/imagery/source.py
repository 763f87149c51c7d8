"""The description of one raster, and the options that supplement its header."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal, Self, TypedDict

import shapely
from affine import Affine
from pydantic import Field, PositiveFloat, field_validator
from pydantic.json_schema import SkipJsonSchema

from solarscale.core.config import Settings, define_optional_field
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.geo.crs import get_affine_coefficients
from solarscale.geo.window import Window
from solarscale.imagery.dates import compile_date_pattern, parse_date_range

KNOWN_BANDS = ("red", "green", "blue", "nir", "alpha")


class CorruptFileError(InputError):
    """A file's header cannot be read, so its footprint is unknown."""


class ImageryKeywords(TypedDict, total=False):
    """The fields of `ImageryOptions` as keywords, except `exclude`, which each command defines."""

    crs: str | None
    bands: Sequence[str] | None
    white_level: float | None
    nodata: float | None
    allow_coarse: bool | None
    date_pattern: str | None
    dates: str | int | None
    latest_year: int | None
    asset: str | None
    accept_gaps: bool | None
    layer: str | None
    zoom: int | None
    service_gsd: float | None
    request_rate: float | None


class ImageryOptions(Settings):
    """Options that select imagery, and that supply what its headers omit."""

    crs: str | None = Field(None, description="For files that name no CRS.")
    bands: tuple[str, ...] | None = Field(None, description="The files' bands, in their order.")
    white_level: PositiveFloat | None = Field(None, description="The value of full brightness.")
    nodata: float | None = Field(None, description="Marks no imagery where every band has it.")
    allow_coarse: bool = False
    date_pattern: str | None = Field(None, description="Dates in file names, such as %Y%m%d.")
    dates: str | None = Field(None, description="Leave out imagery dated outside FIRST/LAST.")
    latest_year: int | None = Field(None, description="Later imagery is omitted unless in dates.")
    asset: str | None = Field(None, description="Which asset of each STAC item to read.")
    exclude: tuple[str, ...] = Field((), description="Globs of file names or paths to leave out.")
    accept_gaps: bool = Field(False, description="What cannot be read counts as unobserved.")
    layer: str | None = define_optional_field(None, "The layer of a WMS or WMTS.")
    zoom: Annotated[int, Field(ge=0, le=30)] | None = define_optional_field(
        None, "The level of an XYZ or WMTS service."
    )
    service_gsd: Annotated[float, Field(ge=0.005, le=1000)] | None = define_optional_field(
        None, "The pixel size in meters to request from a WMS or WMTS."
    )
    request_rate: Annotated[float, Field(ge=0.01)] | None = define_optional_field(
        None, "The maximum requests per second to a service. The default is 10."
    )
    inherited_white_level: SkipJsonSchema[PositiveFloat | None] = Field(None, exclude=True)

    def inherit_white_level(self, file_counts: Mapping[str, int]) -> Self:
        """Return a copy in which another scan's white level replaces an estimate, where it fits.

        Args:
            file_counts: The number of files at each white level, as an atlas records it. 255 is
                ignored, because it is the level of every 8-bit file.
        """
        counts = {float(level): count for level, count in file_counts.items() if level != "255"}
        level = max(counts, key=counts.__getitem__, default=None)
        return self.model_copy(update={"inherited_white_level": level})

    @field_validator("dates", mode="before")
    @classmethod
    def _validate_dates(cls, value: object) -> str | None:
        if value is None:
            return None
        text = str(value)  # YAML parses a year as an integer.
        parse_date_range(text)
        return text

    @field_validator("date_pattern")
    @classmethod
    def _validate_date_pattern(cls, value: str | None) -> str | None:
        if value is not None:
            compile_date_pattern(value)
        return value


@dataclass(frozen=True, slots=True)
class Source:
    """Everything needed to plan for one raster and to read it. It holds no open file.

    Attributes:
        path: An absolute path or a URL. It may hold a signature; `str()` redacts it.
        version: A digest that changes when the file or one of its sidecars does.
        reader: The decoder to use.
        width: The number of columns.
        height: The number of rows.
        crs: An EPSG code or WKT, or None if unknown.
        transform: From (column, row) to `crs`, or None if unknown.
        bands: One name per stored band. 'alpha' is a mask. A palette is expanded to RGBA.
        white_level: The stored value of full brightness.
        is_white_level_estimated: Whether `white_level` comes from the brightest pixels, which
            underestimate the bit depth of a dark file.
        brightness: The median and the 99.9th percentile of a sample of the valid stored values.
            None for a blank file, and for uint8, which is not sampled.
        opaque_alpha: The stored value of full opacity in the 'alpha' band.
        nodata: The value that marks a pixel as unobserved if every band has it.
        has_mask_band: Whether the file has a per-dataset GDAL mask.
        is_lossy: Whether the compression is lossy.
        acquisition_date: The day of acquisition, or None if unknown.
        tile_shape: The rows and columns that are best decoded together.
        is_truncated: Whether the last tile ends past the end of the file.
        remote_dependencies: The remote files that GDAL opens along with this one.
        precedence: Among otherwise equal sources the highest wins, as later VRT members do.
        band_sources: One source per band, if each band is a separate file.
        aoi_px: The area of interest in this raster's pixels. Tiles outside it are not read.
        skip_errors: Whether unreadable tiles count as unobserved instead of raising.
        detect_fill: Whether large patches of a nearly constant color count as unobserved.
        reduction: The side of one pixel, in pixels of the file; see `reduce_sources`.
        overview_factor: If over 1, the raster is this overview of the file; see `select_overview`.
    """

    path: str
    version: str
    reader: Literal["array", "gdal", "service", "tiff", "zarr"]
    width: int
    height: int
    crs: str | None
    transform: Affine | None
    bands: tuple[str, ...]
    white_level: float = 255
    is_white_level_estimated: bool = False
    brightness: tuple[float, float] | None = None
    opaque_alpha: float = 255
    nodata: float | None = None
    has_mask_band: bool = False
    is_lossy: bool = False
    acquisition_date: date | None = None
    tile_shape: tuple[int, int] = (512, 512)
    is_truncated: bool = False
    remote_dependencies: tuple[str, ...] = ()
    precedence: int = 0
    band_sources: tuple[Source, ...] = ()
    aoi_px: shapely.Geometry | None = None
    skip_errors: bool = False
    detect_fill: bool = True
    reduction: int = 1
    overview_factor: int = 1

    def __str__(self) -> str:
        return redact_url(self.path)

    @property
    def identity(self) -> str:
        """Everything that determines the pixels, as text for fingerprints.

        It omits a URL's signature, which is secret and changes between runs. Stored block
        fingerprints depend on the exact text, so it must contain only built-in types.
        """
        coefficients = get_affine_coefficients(self.transform) if self.transform else None
        geometry = (self.crs, coefficients, self.width, self.height)
        radiometry = (self.bands, self.white_level, self.nodata)
        return repr((str(self), self.version, geometry, radiometry, self.acquisition_date))

    @property
    def is_georeferenced(self) -> bool:
        """Whether both the CRS and the transform are known."""
        return bool(self.crs and self.transform)

    @property
    def window(self) -> Window:
        """The entire raster, in its own pixels."""
        return Window(0, 0, self.height, self.width)

    def get_band_indices(self, bands: tuple[str, ...]) -> list[int]:
        """Look up stored bands by name.

        If the file has as many color bands as requested, as with two stacked dates, bands that
        match no name are assigned by position.

        Args:
            bands: The requested names. 'band4' always matches the fourth band.

        Returns:
            The zero-based index of each requested band.

        Raises:
            InputError: The file lacks a requested band.
        """
        indices = self._match_bands_by_name(bands)
        color_indices = [index for index, name in enumerate(self.bands) if name != "alpha"]
        if len(color_indices) == len(bands):
            for position, (name, index) in enumerate(zip(bands, color_indices, strict=True)):
                is_conflict = name in KNOWN_BANDS and self.bands[index] in KNOWN_BANDS
                if indices[position] is None and index not in indices and not is_conflict:
                    indices[position] = index
        missing_bands = [name for name, index in zip(bands, indices, strict=True) if index is None]
        if missing_bands:
            raise InputError(
                f"{self}: the model needs the bands {', '.join(bands)}, but the file has "
                f"{', '.join(self.bands)} and lacks {', '.join(missing_bands)}. Use imagery with "
                "those bands, or name the file's bands in order with ",
                Parameter("bands"),
                ".",
            )
        return [index for index in indices if index is not None]

    def _match_bands_by_name(self, bands: tuple[str, ...]) -> list[int | None]:
        numbered_bands = {f"band{index + 1}": index for index in range(len(self.bands))}
        indices: list[int | None] = []
        for name in bands:
            unused_matches = (
                index
                for index, stored_name in enumerate(self.bands)
                if stored_name == name and index not in indices
            )
            indices.append(next(unused_matches, numbered_bands.get(name)))
        return indices

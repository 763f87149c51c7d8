"""The options of `scan` and `inspect`, which are also the keys of their config file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat

from solarscale.atlas.manifest import Manifest, RunSettings
from solarscale.core.config import validate_config
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location
from solarscale.geo.staged_frames import VectorInput
from solarscale.imagery.source import ImageryKeywords, ImageryOptions
from solarscale.inference.resolution import check_segment_gsd
from solarscale.models.artifact import Model
from solarscale.models.runner import check_precision
from solarscale.models.spec import Precision


class ScanOptions(ImageryOptions):
    """How to read the imagery, and how to run the model on it."""

    aoi: Annotated[str, BeforeValidator(str), Field(min_length=1)] | None = Field(
        None, description="Polygons to scan within."
    )
    screen: bool = True
    precision: Precision = "auto"
    segment_gsd: PositiveFloat | None = Field(
        None,
        description="The pixel size in meters to segment at, within the model's range. The default "
        "is that of the atlas's years, or else of the imagery.",
    )
    postprocess: dict[str, Any] = Field(
        {}, description="Overrides the post-processing settings of the atlas's years or the model."
    )
    capacity: dict[str, Any] = Field(
        {}, description="Overrides the capacity settings of the atlas's newest year."
    )
    member_counts: bool = Field(
        False, description="Also count the panel pixels of each ensemble member."
    )
    block_px: int | None = Field(
        None, description="The block size in pixels. It is fixed when the atlas is created."
    )

    def build_run_settings(self, model: Model, manifest: Manifest | None = None) -> RunSettings:
        """Apply these options to the defaults of the model and the atlas.

        Args:
            model: Provides the resolution and the default post-processing settings.
            manifest: Its newest year provides the default capacity settings.

        Returns:
            The settings to record for the run. Without `segment_gsd` their `gsd` is the model's,
            which planning replaces once the imagery is known.

        Raises:
            InputError: `model` does not support `precision` or `segment_gsd`, or an override is
                invalid.
        """
        check_precision(model, "auto", self.precision)
        check_segment_gsd(self.segment_gsd, model.spec)
        default_capacity = {}
        if manifest and manifest.years:
            default_capacity = manifest.years[max(manifest.years)].settings.capacity.model_dump()
        values = {
            "gsd": self.segment_gsd or model.spec.gsd,
            "screen": self.screen and model.spec.screen is not None,
            "precision": self.precision,
            "postprocess": model.spec.postprocess.model_dump() | self.postprocess,
            "capacity": default_capacity | self.capacity,
        }
        return validate_config(RunSettings, values, "scan settings")


class ScanKeywords(ImageryKeywords, total=False):
    """The fields of `ScanOptions` as keyword arguments. None is the same as omitting one."""

    exclude: Sequence[str] | None
    aoi: VectorInput | None
    screen: bool | None
    precision: Precision | None
    segment_gsd: float | None
    postprocess: Mapping[str, Any] | None
    capacity: Mapping[str, Any] | None
    member_counts: bool | None
    block_px: int | None


def list_locations(sources: Location | Sequence[Location]) -> list[Location]:
    """Return the `sources` argument as a list. Raises InputError if it is empty."""
    if not sources:
        raise InputError(
            Parameter("sources"),
            " is empty. Specify a raster, a directory, a Zarr store or a STAC catalog.",
        )
    return [sources] if isinstance(sources, str | Path) else list(sources)

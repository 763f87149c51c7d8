"""Typed views of the open-ended mappings in the manifest."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

MEMBER_PIXELS_PREFIX = "member_pixels_"
PRECISION_PIXELS_PREFIX = "pixels_in_"


class OpenRecord(BaseModel):
    """An immutable record that serializes to the mapping that it was built from.

    Unknown keys and the key order are preserved, and absent keys stay absent, so rewriting a
    manifest does not alter entries that another release wrote.
    """

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False)

    _key_order: tuple[str, ...] = PrivateAttr(())

    @model_validator(mode="wrap")
    @classmethod
    def _record_key_order(cls, values: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        record = handler(values)
        if isinstance(values, Mapping):
            record._key_order = tuple(values)
        return record

    @model_serializer(mode="wrap")
    def _serialize_in_order(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values = handler(self)
        present_keys = self.model_fields_set & values.keys()
        return {key: values[key] for key in (*self._key_order, *values) if key in present_keys}

    def __eq__(self, other: object) -> bool:
        """Compare as mappings do: by keys and values, in any order."""
        if not isinstance(other, type(self)):
            return NotImplemented
        return self.model_dump() == other.model_dump()


class YearSources(OpenRecord):
    """The provenance of a year's imagery, sufficient to read it again in the same way.

    Attributes:
        locations: The redacted source locations passed to `scan`.
        aoi: The redacted location of the area of interest.
        files: The number of georeferenced source files.
        options: The `ImageryOptions` of the scan, as JSON values.
        white_levels: The number of files at each white level.
        gaps: The read errors that were accepted, up to a limit.
        gsds: The pixel sizes in meters that half and 90% of the imagery's area reach. Older
            records lack this key and the following ones.
        acquisition_years: The years of the dated files.
        first_acquired: The earliest date of the files, if all are dated.
        band_layouts: The number of files with each comma-separated list of band names.
        digest: A fingerprint of the files' paths, versions and interpretation.
    """

    locations: list[str] = []
    aoi: str | None = None
    files: int = 0
    options: dict[str, Any] = {}
    white_levels: dict[str, int] = {}
    gaps: list[str] = []
    gsds: list[float] = []
    acquisition_years: list[int] = []
    first_acquired: date | None = None
    band_layouts: dict[str, int] = {}
    digest: str | None = None


class YearTotals(OpenRecord):
    """Aggregates over a year's blocks. All numbers, counts included, are stored as floats.

    The additional keys `pixels_in_<precision>` and `member_pixels_<member>` depend on the scan.

    Attributes:
        pixels: The number of observed pixels.
        crop_pixels: The number of pixels that the ensemble processed.
        installations: The number of installations.
        area_m2: The area of the installations.
        observed_m2: The area that was observed.
        brightness_sum: The sum of a regular sample of the observed 8-bit values.
        brightness_samples: The size of that sample, or 0 in older records.
        imagery_sample: The argument of `compare_samples`, which is empty in older records.
    """

    __pydantic_extra__: dict[str, float] = Field(init=False)

    pixels: float = 0.0
    crop_pixels: float = 0.0
    installations: float = 0.0
    area_m2: float = 0.0
    observed_m2: float = 0.0
    brightness_sum: float = 0.0
    brightness_samples: float = 0.0
    imagery_sample: str = ""

    @property
    def brightness(self) -> float | None:
        """The mean value, from 0 to 255, of the model's input; None if it was not sampled."""
        return self.brightness_sum / self.brightness_samples if self.brightness_samples else None

    @property
    def precision(self) -> str | None:
        """The resolved precision of most pixels, such as `int8`; None if there are none."""
        counts = self._get_prefixed_counts(PRECISION_PIXELS_PREFIX)
        return max(counts, key=counts.__getitem__, default=None)

    @property
    def member_pixels(self) -> dict[str, int]:
        """The panel pixel count of each ensemble output; empty unless the scan counted them."""
        return self._get_prefixed_counts(MEMBER_PIXELS_PREFIX)

    def _get_prefixed_counts(self, prefix: str) -> dict[str, int]:
        return {
            key.removeprefix(prefix): int(value)
            for key, value in self.__pydantic_extra__.items()
            if key.startswith(prefix)
        }


class YearChangeCounts(OpenRecord):
    """The number of confirmed changes of each status in one year.

    Attributes:
        inferred: The number of changes whose `inferred` column is true.
        unconfirmed: The number of changes whose `confirmed` column is false.
        shift_m: The median offset from the earlier imagery, or None if none was measured.
    """

    year: int
    unchanged: int = 0
    added: int = 0
    removed: int = 0
    expanded: int = 0
    reduced: int = 0
    unobserved: int = 0
    inferred: int = 0
    unconfirmed: int = 0
    shift_m: float | None = None


class StateTotals(OpenRecord):
    """The number of systems in one state of the register, and their sums."""

    systems: int = 0
    area_m2: float = 0.0
    kwp: float = 0.0


class ChangeSummary(OpenRecord):
    """The summary of a `change` or `register` run. It is empty for `stats`.

    Attributes:
        years: The counts of every year but the first.
        sites: The number of sites.
        unusable: Each year whose imagery was unavailable for reinference, with a fingerprint of
            the state of its sources.
        warnings: The warnings to repeat whenever the result is shown.
        algorithm_version: The version of the comparison that computed it.
        states: For `register`, the totals of each state.
    """

    years: list[YearChangeCounts] = []
    sites: int = 0
    unusable: list[tuple[int, str]] = []
    warnings: list[str] = []
    algorithm_version: int = 1
    states: dict[str, StateTotals] = {}

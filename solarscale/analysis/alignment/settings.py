"""The settings of `change`."""

from dataclasses import dataclass
from typing import Annotated, TypedDict

import numpy as np
from pydantic import Field

from solarscale.core.config import Settings, define_optional_field

_MAX_LOCAL_SHIFT_M = 6.0


class ChangeSettings(Settings):
    """The keys of a `change` config file."""

    max_shift_m: float = Field(
        100, ge=0, le=300, description="The maximum shift between two years' imagery."
    )
    tolerance_m: float = Field(
        2, ge=0, le=30, description="The maximum distance between matching outlines, once aligned."
    )
    outline_noise_m: float = Field(
        0.5, ge=0, description="An area change must exceed that of moving all edges this far."
    )
    least_area_change: float = Field(
        0.2, ge=0, description="The minimum area change, as a fraction of the smaller area."
    )
    faint: float = Field(
        0.5,
        gt=0,
        le=1,
        description="A mean probability above this fraction of the threshold is a weak detection.",
    )
    second_look: bool = Field(True, description="Run the ensemble where the screen skipped.")
    strong_confidence: Annotated[float, Field(ge=0, le=1)] = define_optional_field(
        0.8, "A site that is detected in only one year is provisional below this confidence."
    )
    min_ground_m2: Annotated[float, Field(ge=0)] = define_optional_field(
        50.0, "With building footprints, a smaller site off any building is provisional."
    )

    @property
    def max_local_shift_m(self) -> float:
        """The longest shift that a few votes establish. Longer ones need stronger evidence."""
        return min(self.max_shift_m, _MAX_LOCAL_SHIFT_M)

    @property
    def search_radius_m(self) -> float:
        """The distance beyond which two installations cannot match without a large shift."""
        return self.max_local_shift_m + self.tolerance_m

    @property
    def weak_detection_ratio(self) -> float:
        """The `faint` key."""
        return self.faint

    @property
    def reinference_enabled(self) -> bool:
        """The `second_look` key."""
        return self.second_look

    def compute_area_tolerance(self, smaller_m2: np.ndarray) -> np.ndarray:
        """Compute the area difference that outline noise alone can explain.

        Args:
            smaller_m2: (n,) the smaller area of each compared pair.

        Returns:
            (n,) tolerances in square meters.
        """
        noise_m = self.outline_noise_m
        buffered_square_gain_m2 = 4 * noise_m * (np.sqrt(smaller_m2) + noise_m)
        return np.maximum(buffered_square_gain_m2, self.least_area_change * smaller_m2)


class ChangeOptions(TypedDict, total=False):
    """The fields of `ChangeSettings` as keywords of `change`. None means not set."""

    max_shift_m: float | None
    tolerance_m: float | None
    outline_noise_m: float | None
    least_area_change: float | None
    faint: float | None
    second_look: bool | None
    strong_confidence: float | None
    min_ground_m2: float | None


@dataclass(frozen=True)
class Partitioning:
    """How an atlas is divided along the Hilbert curve. These are not user settings.

    Attributes:
        partition_bits: Hilbert keys that differ only in this many low bits are in one partition,
            by default a square of 0.044 degrees. A tile consists of entire partitions, and shifts
            are estimated within a partition, so tiling cannot affect them.
        neighborhood_bits: The same for local shift estimates, by default a square of about 600 m.
        max_tile_rows: A tile with more table rows is split, unless it is a single partition.
        read_margin_m: The initial margin that is read around a tile.
    """

    partition_bits: int = 26
    neighborhood_bits: int = 20
    max_tile_rows: int = 120_000
    read_margin_m: int = 300


DEFAULT_PARTITIONING = Partitioning()

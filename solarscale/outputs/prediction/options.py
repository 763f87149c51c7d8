"""The options that `predict` shares with `scan`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from solarscale.models.spec import Precision


class PredictKeywords(TypedDict, total=False):
    """The fields of `ScanOptions` that apply to one image. None is the same as omitting one."""

    bands: Sequence[str] | None
    white_level: float | None
    nodata: float | None
    allow_coarse: bool | None
    screen: bool | None
    precision: Precision | None
    segment_gsd: float | None
    postprocess: Mapping[str, Any] | None
    capacity: Mapping[str, Any] | None

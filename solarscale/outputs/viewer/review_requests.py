"""The JSON bodies that the review mode posts."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from solarscale.core.config import Settings

type _RandomId = Annotated[str, Field(pattern=r"^[0-9a-f-]{1,36}$")]


class AnnotationRequest(Settings):
    """The fields of an `Annotation`, with `geometry` as GeoJSON text.

    Attributes:
        request_id: An idempotency key: a repeated request stores nothing.
        seen: The verdicts or GeoJSON outlines that the request may overwrite. None allows all.
        imagery: The digest of the imagery that was displayed, if known.
    """

    kind: Literal["detection", "ground", "outline", "change"]
    value: str
    geometry: str
    class_name: str | None = None
    request_id: _RandomId | None = None
    seen: list[str] | None = None
    imagery: str | None = None


class ReleaseRequest(Settings):
    """Identifies one tab."""

    reviewer_id: _RandomId


class LeaseRequest(ReleaseRequest):
    """Asks for an item to display.

    Attributes:
        list_name: The list to search first.
        index: The item to start at. None asks for the first item without a verdict.
        step: The direction in which to pass over leased items, if `index` is given.
        skipped: The indices in `list_name` to offer last, if `index` is None.
        is_single_list: Whether to search no other list, if `index` is None.
        take_over: Whether to ignore the leases of other reviewers.
    """

    list_name: Literal["detection", "ground", "change", "queue"]
    index: NonNegativeInt | None = None
    step: Literal[-1, 1] = 1
    skipped: list[int] = Field(default_factory=list)
    is_single_list: bool = False
    take_over: bool = False

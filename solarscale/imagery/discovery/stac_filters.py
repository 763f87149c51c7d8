"""Matching STAC items and collections against an area and a period."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import shapely

from solarscale.imagery.dates import parse_date

type JsonObject = dict[str, Any]


@dataclass(frozen=True)
class StacFilter:
    """The area and the period that are searched. Missing metadata matches both.

    Attributes:
        aoi: A geometry in CRS84, or None.
        period: The first and the last day, both inclusive, or None.
    """

    aoi: shapely.Geometry | None
    period: tuple[date, date] | None

    def matches_item(self, item: JsonObject) -> bool:
        """Return whether an item's box and time range intersect the area and the period."""
        time_range = _get_time_range(item["properties"])
        return self._intersects_period(*time_range) and self._intersects_aoi(item.get("bbox"))

    def matches_extent(self, collection: JsonObject) -> bool:
        """Return whether a collection's extent may contain a matching item."""
        try:
            boxes = collection["extent"]["spatial"]["bbox"] or [None]
            intervals = collection["extent"]["temporal"]["interval"] or [(None, None)]
            return any(map(self._intersects_aoi, boxes)) and any(
                self._intersects_period(parse_date(start), parse_date(end))
                for start, end in intervals
            )
        except KeyError, TypeError, ValueError:  # The items are then tested individually.
            return True

    def build_search_parameters(self) -> JsonObject:
        """Return the `bbox` and `datetime` of an API search."""
        parameters: JsonObject = {}
        if self.aoi is not None:
            west, south, east, north = self.aoi.bounds
            parameters["bbox"] = [max(west, -180), max(south, -90), min(east, 180), min(north, 90)]
        if self.period:
            first_day, last_day = self.period
            parameters["datetime"] = f"{first_day}T00:00:00Z/{last_day}T23:59:59Z"
        return parameters

    def get_acquisition_date(self, item: JsonObject) -> date | None:
        """Return a matching item's `datetime`, or the middle of its range.

        The result does not precede the period, where it would count as an earlier survey.
        """
        start, end = _get_time_range(item["properties"])
        midpoint = start + (end - start) / 2 if start and end else None
        acquisition_date = parse_date(item["properties"].get("datetime")) or midpoint
        if acquisition_date and self.period:
            return max(acquisition_date, self.period[0])
        return acquisition_date

    def _intersects_period(self, start: date | None, end: date | None) -> bool:
        if not self.period:
            return True
        first_day, last_day = self.period
        return (start or date.min) <= last_day and first_day <= (end or date.max)

    def _intersects_aoi(self, bbox: Sequence[float] | None) -> bool:
        if self.aoi is None or not bbox or not any(bbox):  # Zeros are a common placeholder.
            return True
        west, south = bbox[:2]
        east, north = bbox[len(bbox) // 2 :][:2]  # The box may have three dimensions.
        if west > east:  # It crosses the antimeridian.
            east += 360
        boxes = [shapely.box(west + shift, south, east + shift, north) for shift in (-360, 0, 360)]
        return bool(shapely.intersects(boxes, self.aoi).any())


def _get_time_range(properties: JsonObject) -> tuple[date | None, date | None]:
    names = ("datetime", "start_datetime", "end_datetime")
    dates = list(filter(None, (parse_date(properties.get(name)) for name in names)))
    return min(dates, default=None), max(dates, default=None)

"""Looking up a year's coverage and probabilities where it detected no installation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.change_detection.reinference import Reinference
from solarscale.analysis.detections.reader import DetectionsTable, open_detections
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.rasters import ChunkReader, ZoneRasters, open_year_rasters
from solarscale.atlas.schemas import REINFERENCE_SCHEMA, build_bbox_column, decode_geometries
from solarscale.atlas.shards import UNOBSERVED
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import compute_box_centers, compute_total_bounds
from solarscale.geo.overlay import compute_fraction_inside
from solarscale.geo.window import Window
from solarscale.geo.zones import Zone
from solarscale.models.spec import PROBABILITY_STEPS, SCREENED_OUT
from solarscale.postprocessing.components import compute_pixel_mask

_SEARCH_RADIUS_M = 0.9
"""The maximum offset at which an outline is tried, as relief displacement varies by year."""
_DETECTION_MARGIN_M = 0.6
"""Probabilities within this distance of a detected installation belong to it, and are ignored."""
_MIN_REJECTED_FRACTION = 0.3
"""An outline with this much of its area on rejected detections is not a weak detection."""
_MAX_WINDOW_PX = 256
_MAX_REINFERRED_WINDOWS = 8
"""Per outline. These windows are a sufficient sample of a large solar farm."""


@dataclass(frozen=True)
class ScannedYear:
    """The published results of one year's scan.

    Attributes:
        run_name: The name of the scan's run.
        threshold: The probability threshold of its masks.
        installations: Its detections, with verdicts applied.
        coverage: Its `coverage` table.
        rasters: Its rasters by zone name.
    """

    run_name: str
    threshold: float
    installations: DetectionsTable
    coverage: TableFile
    rasters: dict[str, ZoneRasters]

    @classmethod
    def from_atlas(cls, atlas: Atlas, year: int) -> ScannedYear:
        """Open the tables and rasters of a published year."""
        record = atlas.get_year(year)
        return cls(
            run_name=record.run,
            threshold=record.settings.postprocess.threshold,
            installations=open_detections(atlas, year),
            coverage=atlas.get_scan_table("coverage", year),
            rasters=open_year_rasters(atlas, year),
        )


class CoverageLookup:
    """The observed area of each year within `bounds`, read on first use. Not thread-safe."""

    def __init__(self, years: Mapping[int, ScannedYear], bounds: np.ndarray) -> None:
        self._years = years
        self._bounds = bounds
        self._polygons: dict[int, np.ndarray] = {}

    def read_polygons(self, years: Sequence[int]) -> np.ndarray:
        """Return the coverage polygons of `years`, in longitude and latitude."""
        for year in years:
            if year not in self._polygons:
                rows = self._years[year].coverage.read(self._bounds)
                self._polygons[year] = decode_geometries(rows)
        return np.concatenate([self._polygons[year] for year in years])

    def compute_observed_fractions(self, outlines: np.ndarray, years: Sequence[int]) -> np.ndarray:
        """Return the fraction of each outline that at least one of `years` has imagery of."""
        return compute_fraction_inside(outlines, self.read_polygons(years))


class _Measurement(NamedTuple):
    """A mean probability, and whether it includes pixels that the ensemble has not processed."""

    probability: float
    has_skipped_pixels: bool


class _ProbabilitySampler:
    """Measures mean probabilities in the rasters of one zone and year."""

    def __init__(self, rasters: ZoneRasters) -> None:
        self._grid = rasters.grid
        self._probability = ChunkReader(rasters, "probability")
        self._mask = ChunkReader(rasters, "mask")
        self._search_radius_px = max(1, round(_SEARCH_RADIUS_M / rasters.grid.gsd))
        self._margin_px = max(1, round(_DETECTION_MARGIN_M / rasters.grid.gsd))

    def measure_outline(
        self,
        outline: shapely.Geometry,
        windows: Sequence[Window],
        min_probability: float = 0,
        reinference: Reinference | None = None,
    ) -> _Measurement:
        """Measure the mean probability under an outline, excluding detected installations.

        Args:
            outline: The outline in grid pixels.
            windows: A partition of its bounding box.
            min_probability: A result below this may be an upper bound, which is cheaper.
            reinference: Predicts the pixels that the screen skipped. Without it they count as 0.
        """
        weighted_sum = 0.0
        total_pixel_count = 0.0
        has_skipped_pixels = False
        reinferred_count = 0
        for window in windows:
            search_window = window.pad(self._search_radius_px)
            values = self._probability.read_window(search_window)
            upper_bound = values.max() / PROBABILITY_STEPS
            if len(windows) == 1 and upper_bound < min_probability:
                return _Measurement(float(upper_bound), has_skipped_pixels=False)
            is_background = self._read_background(search_window)
            upper_bound = values.max(where=is_background, initial=0) / PROBABILITY_STEPS
            if len(windows) == 1 and upper_bound < min_probability:
                return _Measurement(float(upper_bound), has_skipped_pixels=False)

            shapely.prepare(outline)
            is_inside = compute_pixel_mask(outline, window)
            is_skipped = (values == SCREENED_OUT) & is_background
            if (is_inside & is_skipped[window.get_slices_in(search_window)]).any():
                if reinferred_count == _MAX_REINFERRED_WINDOWS:
                    continue
                predicted = None
                if reinference is not None:
                    predicted = reinference.predict_skipped(self._grid, search_window, values)
                    reinferred_count += 1
                if predicted is None:
                    has_skipped_pixels = True
                else:
                    values = predicted
            mean, pixel_count = _compute_max_sliding_mean(values, is_background, is_inside)
            weighted_sum += mean * pixel_count
            total_pixel_count += pixel_count
        probability = weighted_sum / max(total_pixel_count, 1) / PROBABILITY_STEPS
        return _Measurement(probability, has_skipped_pixels)

    def _read_background(self, window: Window) -> np.ndarray:
        """Return whether each pixel is beyond the margin of every detected installation."""
        margin = self._margin_px
        mask = self._mask.read_window(window.pad(margin))
        is_panel = (mask > 0) & (mask != UNOBSERVED)
        kernel = np.ones((2 * margin + 1, 2 * margin + 1), np.uint8)
        return cv2.dilate(is_panel.view(np.uint8), kernel)[margin:-margin, margin:-margin] == 0


class ProbabilityLookup:
    """Finds weak detections for one tile, with reinference where necessary. Not thread-safe.

    Attributes:
        missing_imagery_year: The first year that needed reinference but whose imagery is not open.
            Once it is set, lookups are skipped and the tile must be compared again.
    """

    def __init__(
        self,
        years: Mapping[int, ScannedYear],
        zones: Mapping[str, Zone],
        reinference: Mapping[int, Reinference],
        cached_results: pa.Table,
    ) -> None:
        """Create a lookup.

        Args:
            years: The scans.
            zones: The atlas's zones by name.
            reinference: One entry for each year whose imagery is open.
            cached_results: The previous run's reinference results in this tile.
        """
        self.missing_imagery_year: int | None = None
        self._years = years
        self._reinference = reinference
        self._zone_polygons = {
            name: shapely.from_wkt(zone.ownership) for name, zone in zones.items()
        }
        cached_keys = cached_results["key"].to_pylist()
        cached_probabilities = cached_results["probability"].to_pylist()
        self._cached_results = dict(zip(cached_keys, cached_probabilities, strict=True))
        self._used_results: dict[str, tuple[float, np.ndarray]] = {}
        self._samplers: dict[tuple[int, str], _ProbabilitySampler] = {}

    def find_weak_detections(
        self,
        year: int,
        outlines: np.ndarray,
        sources: Sequence[tuple[int, str]],
        weak_detection_ratio: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Test whether the mean probability under outlines indicates undetected panels.

        Args:
            year: The year whose probabilities are read.
            outlines: (n,) geometries in longitude and latitude, aligned with that year.
            sources: The year and `id` of an installation of each outline, to key cached results.
            weak_detection_ratio: The minimum mean, as a fraction of the year's threshold.

        Returns:
            (n,) whether each outline is a weak detection, and (n,) whether that result is
            confirmed. A negative result is unconfirmed if it depends on skipped pixels.
        """
        scan = self._years[year]
        min_probability = weak_detection_ratio * scan.threshold
        bounds = shapely.bounds(outlines)
        centers = compute_box_centers(bounds)
        probabilities = np.zeros(len(outlines))
        has_skipped_pixels = np.zeros(len(outlines), bool)
        rejected_outlines = scan.installations.read_rejected(compute_total_bounds(bounds))
        is_rejected = compute_fraction_inside(outlines, rejected_outlines) >= _MIN_REJECTED_FRACTION
        for zone, rasters in scan.rasters.items():
            is_in_zone = shapely.intersects_xy(self._zone_polygons[zone], centers)
            indices = np.flatnonzero(is_in_zone & ~is_rejected)
            pixel_outlines = rasters.grid.from_lonlat(outlines[indices])
            pixel_bounds = shapely.bounds(pixel_outlines).tolist()
            for index, outline, box in zip(
                indices.tolist(), pixel_outlines, pixel_bounds, strict=True
            ):
                if self.missing_imagery_year is not None:
                    break
                windows = _split_window(Window.from_bounds(*box))
                sampler = self._get_sampler(year, zone)
                result = sampler.measure_outline(outline, windows, min_probability)
                if result.has_skipped_pixels and result.probability < min_probability:
                    key = self._build_cache_key(year, *sources[index])
                    result = self._reinfer_outline(year, key, sampler, outline, windows)
                    if not result.has_skipped_pixels:
                        self._used_results[key] = result.probability, bounds[index]
                probabilities[index], has_skipped_pixels[index] = result
        is_weak_detection = probabilities >= min_probability
        return is_weak_detection, is_weak_detection | ~has_skipped_pixels

    def build_reinference_table(self) -> pa.Table:
        """Return the reinference results that were used, to be cached for the next run."""
        results = self._used_results
        probabilities = [probability for probability, _ in results.values()]
        bounds = np.array([box for _, box in results.values()], float)
        columns = [list(results), probabilities, build_bbox_column(bounds)]
        return pa.table(columns, schema=REINFERENCE_SCHEMA)

    def _get_sampler(self, year: int, zone: str) -> _ProbabilitySampler:
        if (year, zone) not in self._samplers:
            self._samplers[year, zone] = _ProbabilitySampler(self._years[year].rasters[zone])
        return self._samplers[year, zone]

    def _build_cache_key(self, year: int, source_year: int, source_id: str) -> str:
        return f"{self._years[year].run_name}/{self._years[source_year].run_name}/{source_id}"

    def _reinfer_outline(
        self,
        year: int,
        key: str,
        sampler: _ProbabilitySampler,
        outline: shapely.Geometry,
        windows: Sequence[Window],
    ) -> _Measurement:
        if key in self._cached_results:
            return _Measurement(self._cached_results[key], has_skipped_pixels=False)
        if year not in self._reinference:
            self.missing_imagery_year = year
            return _Measurement(0, has_skipped_pixels=True)
        return sampler.measure_outline(outline, windows, reinference=self._reinference[year])


def _split_window(window: Window) -> list[Window]:
    if max(window.shape) <= _MAX_WINDOW_PX:
        return [window]
    return list(window.iter_tiles(_MAX_WINDOW_PX))


def _compute_max_sliding_mean(
    values: np.ndarray, is_background: np.ndarray, is_inside: np.ndarray
) -> tuple[float, float]:
    """Slide an outline over quantized probabilities, and find the highest mean.

    Args:
        values: (h + 2r, w + 2r) uint8 probabilities, for a search radius of r pixels.
        is_background: The pixels of `values` that may be counted.
        is_inside: (h, w) the outline's pixels.

    Returns:
        The highest mean, and the number of counted pixels at zero offset.
    """
    is_counted = is_background & (values != UNOBSERVED)
    scores = values * (is_counted & (values != SCREENED_OUT))
    template = is_inside.view(np.uint8)
    sums = cv2.matchTemplate(scores, template, cv2.TM_CCORR).round()
    counts = cv2.matchTemplate(is_counted.view(np.uint8), template, cv2.TM_CCORR).round()
    # An offset onto a detected neighbor leaves few pixels, whose mean is not representative. The
    # count at zero offset is therefore the minimum denominator.
    radius = len(counts) // 2
    pixel_count = float(counts[radius, radius])
    means = sums / np.maximum(counts, max(pixel_count, 1))
    return float(means.max()), pixel_count

"""Finding overlapping files that show different flights, and that no date or VRT puts in order.

Footprints select candidates, and pixels decide: copies, buffered tiles and collars are accepted.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely

from solarscale.core.errors import Message, Parameter
from solarscale.core.locations import get_file_name
from solarscale.geo.boxes import compute_box_areas, compute_intersection_areas
from solarscale.geo.crs import LONLAT, get_utm_crs, get_utm_strip
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.discovery.archives import split_archive_path
from solarscale.imagery.discovery.year_selection import YearConflict
from solarscale.imagery.footprints import (
    compute_footprints,
    compute_grid_windows,
    compute_source_bounds,
    compute_source_gsds,
)
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import ImageryOptions, Source

_MIN_PAIR_FRACTION = 0.15
"""Files that share less of the smaller one's area are adjacent tiles."""
_MAX_SHARED_FRACTION = 1 / 3
_NESTED_FRACTION = 0.9
_MAX_INSET_FRACTION = 0.5
"""Finer imagery that covers at most this much of a coarser file is an inset."""
_MAX_TIED_GSD_RATIO = 1.05
_QUERY_BATCH_SIZE = 512
_DIGITS = re.compile(r"\d+")

_THOROUGH_PAIR_COUNT = 8
"""After this many pairs of one kind agree, later pairs get one window, or none unless nested."""
_WINDOW_PX = 512
_WINDOWS_PER_SIDE = 4
_CELL_PX = 4
# Limits for the difference of two cell means, of 255. Lossy compression stays below them.
_MAX_CELL_DIFFERENCE = 40
_MAX_MEAN_DIFFERENCE = 4


def find_unordered_overlap(
    sources: Sequence[Source],
    options: ImageryOptions,
    bands: tuple[str, ...],
    mosaics: Mapping[str, str],
    superseded_paths: Collection[str],
) -> YearConflict | None:
    """Find two files of the same ground with different pixels, whose order would be a guess.

    Args:
        sources: Ranked, georeferenced sources that have `bands`.
        options: Provides `latest_year` and `dates`.
        bands: The bands to compare.
        mosaics: The VRT that lists a source, by the source's path.
        superseded_paths: Undated sources that a reflight named for `latest_year` takes
            precedence over.

    Returns:
        The first conflict, or None.
    """
    if len(sources) < 2:
        return None
    finder = _CandidateFinder(sources, options, mosaics, superseded_paths)
    agreeing_counts: Counter[tuple[object, ...]] = Counter()
    for first, second, fraction in finder.iter_pairs():
        is_same_directory = os.path.dirname(first.path) == os.path.dirname(second.path)
        kind = (_mask_numbers(first), _mask_numbers(second), is_same_directory, round(fraction, 1))
        is_thorough = agreeing_counts[kind] < _THOROUGH_PAIR_COUNT
        if not is_thorough and fraction < _NESTED_FRACTION:
            continue
        is_equal = _compare_pixels(first, second, bands, is_thorough=is_thorough)
        if is_equal is False:
            return _describe_conflict(first, second)
        agreeing_counts[kind] += bool(is_equal)
        if is_equal and _get_extent(first) == _get_extent(second):
            finder.copy_paths.add(second.path)
    return None


def find_extracted_members(sources: Sequence[Source], bands: tuple[str, ...]) -> list[Source]:
    """Return the members of ZIP archives that have an extracted copy among `sources`."""
    members = [source for source in sources if split_archive_path(source.path)]
    if not members:
        return []
    extracted_sources = {
        (get_file_name(source.path), _get_extent(source)): source
        for source in sources
        if not source.is_truncated and not split_archive_path(source.path)
    }
    extracted_members: list[Source] = []
    for member in members:
        copy = extracted_sources.get((get_file_name(member.path), _get_extent(member)))
        is_thorough = len(extracted_members) < _THOROUGH_PAIR_COUNT
        if copy and _compare_pixels(copy, member, bands, is_thorough=is_thorough):
            extracted_members.append(member)
    return extracted_members


class _CandidateFinder:
    """Selects the pairs to compare, from headers alone.

    Attributes:
        copy_paths: Sources that equal an earlier one, and so need no search of their own.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        options: ImageryOptions,
        mosaics: Mapping[str, str],
        superseded_paths: Collection[str],
    ) -> None:
        self.copy_paths: set[str] = set()
        self._sources = sources
        self._options = options
        self._mosaics = mosaics
        self._superseded_paths = superseded_paths

    def iter_pairs(self) -> Iterator[tuple[Source, Source, float]]:
        """Yield each pair once, in rank order, with the shared fraction of the smaller file."""
        seen_pairs = set()
        for index, neighbors in _iter_overlapping_boxes(self._sources):
            if self._sources[index].path in self.copy_paths:
                continue
            for partner, fraction in self._select_partners(index, neighbors.tolist()):
                first, second = sorted((index, partner))
                if (first, second) not in seen_pairs:
                    seen_pairs.add((first, second))
                    yield self._sources[first], self._sources[second], fraction

    def _select_partners(self, index: int, neighbors: list[int]) -> list[tuple[int, float]]:
        """Return the unordered neighbors of a source, if together they cover much of it."""
        neighbors = [other for other in neighbors if self._is_unordered(index, other)]
        if not neighbors:
            return []
        footprint = self._footprints[index]
        footprints = self._footprints[neighbors]
        intersections = shapely.intersection(footprint, footprints)
        fractions = shapely.area(intersections) / shapely.area(footprints).clip(max=footprint.area)
        is_partner = np.array(
            [
                fraction >= _MIN_PAIR_FRACTION
                and (fraction >= _NESTED_FRACTION or not self._are_frames(index, other))
                for other, fraction in zip(neighbors, fractions, strict=True)
            ]
        )
        partners = np.array(neighbors)[is_partner]
        if not len(partners):
            return []
        covered_fraction = shapely.union_all(intersections[is_partner]).area / footprint.area
        if self._sources[index].acquisition_date:
            limit = _NESTED_FRACTION  # The strips of one day overlap widely.
        elif (self._gsds[index] > _MAX_TIED_GSD_RATIO * self._gsds[partners]).all():
            limit = _MAX_INSET_FRACTION
        else:
            limit = _MAX_SHARED_FRACTION
        if covered_fraction <= limit:
            return []
        return list(zip(partners.tolist(), fractions[is_partner].tolist(), strict=True))

    def _is_unordered(self, index: int, other_index: int) -> bool:
        """Return whether nothing shows which of two sources the user means."""
        source = self._sources[index]
        other = self._sources[other_index]
        mosaic = self._mosaics.get(source.path)
        if mosaic and mosaic == self._mosaics.get(other.path):
            return False
        if (source.path in self._superseded_paths) != (other.path in self._superseded_paths):
            return False
        day = source.acquisition_date
        other_day = other.acquisition_date
        if day and other_day and day != other_day:
            return False
        gsd_ratio = self._gsds[other_index] / self._gsds[index]
        if day and other_day:
            return bool(1 / _MAX_TIED_GSD_RATIO <= gsd_ratio <= _MAX_TIED_GSD_RATIO)
        known_day = day or other_day
        if known_day and (self._options.dates or self._options.latest_year):
            return not self._options.dates and known_day.year != self._options.latest_year
        # An inset is judged by how much of the coarser file it covers.
        return bool(gsd_ratio <= _MAX_TIED_GSD_RATIO)

    def _are_frames(self, index: int, other_index: int) -> bool:
        """Return whether two paths differ only in numbers that count the frames of one flight."""
        source = self._sources[index]
        other = self._sources[other_index]
        family = _get_name_family(source)
        if family != _get_name_family(other):
            return False
        number_pairs = zip(_list_numbers(source), _list_numbers(other), strict=True)
        return all(
            number == other_number or position in self._counter_positions[family]
            for position, (number, other_number) in enumerate(number_pairs)
        )

    @cached_property
    def _counter_positions(self) -> dict[tuple[str, str], set[int]]:
        """For each family of names, which of its numbers take three consecutive values."""
        values = defaultdict(set)
        for source in self._sources:
            family = _get_name_family(source)
            for position, number in enumerate(_list_numbers(source)):
                values[family, position].add(number)
        positions = defaultdict(set)
        for (family, position), numbers in values.items():
            if any({number + 1, number + 2} <= numbers for number in numbers):
                positions[family].add(position)
        return positions

    @cached_property
    def _footprints(self) -> np.ndarray:
        return shapely.make_valid(compute_footprints(self._sources, LONLAT))

    @cached_property
    def _gsds(self) -> np.ndarray:
        return compute_source_gsds(self._sources)


def _iter_overlapping_boxes(sources: Sequence[Source]) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each source with the others whose bounding boxes overlap its own substantially."""
    bounds = compute_source_bounds(sources, LONLAT)
    areas = compute_box_areas(bounds)
    boxes = shapely.box(*bounds.T)
    tree = shapely.STRtree(boxes)
    for start in range(0, len(sources), _QUERY_BATCH_SIZE):
        indices, others = tree.query(boxes[start : start + _QUERY_BATCH_SIZE])
        indices += start
        shared_areas = compute_intersection_areas(bounds[indices], bounds[others])
        min_areas = _MIN_PAIR_FRACTION * np.minimum(areas[indices], areas[others])
        is_candidate = (indices != others) & (shared_areas > min_areas)
        indices = indices[is_candidate]
        others = others[is_candidate]
        unique_indices, offsets = np.unique(indices, return_index=True)
        groups = np.split(others, offsets[1:])
        yield from zip(unique_indices.tolist(), groups, strict=False)


def _get_extent(source: Source) -> tuple[object, ...]:
    return source.crs, source.transform, source.window, source.acquisition_date


def _mask_numbers(source: Source) -> str:
    return _DIGITS.sub("#", str(source))


def _get_name_family(source: Source) -> tuple[str, str]:
    directory, name = os.path.split(str(source))
    return directory, _DIGITS.sub("/", name)


def _list_numbers(source: Source) -> list[int]:
    return [int(digits) for digits in _DIGITS.findall(os.path.basename(str(source)))]


def _compare_pixels(
    first: Source, second: Source, bands: tuple[str, ...], *, is_thorough: bool
) -> bool | None:
    """Compare two sources in up to 16 windows, which are spread over their intersection.

    Args:
        first: A source.
        second: A source that overlaps it.
        bands: The bands to compare.
        is_thorough: If false, the first window with equal pixels ends the comparison.

    Returns:
        Whether they show the same image, or None if they share few observed pixels.
    """
    pair = [replace(source, skip_errors=True) for source in (first, second)]
    grid = _create_common_grid(pair)
    first_window, second_window = compute_grid_windows(pair, grid)
    overlap = first_window & second_window
    if min(overlap.shape) <= 0:
        return None
    observed_counts = np.zeros(2, int)
    shared_count = 0
    is_equal = True
    for top in _spread_offsets(overlap.top, overlap.bottom):
        for left in _spread_offsets(overlap.left, overlap.right):
            window = Window(top, left, top + _WINDOW_PX, left + _WINDOW_PX) & overlap
            cells = np.stack([_read_cell_means(source, grid, window, bands) for source in pair])
            is_observed = ~np.isnan(cells[..., 0])
            differences = np.abs(cells[0] - cells[1])[is_observed.all(axis=0)]
            observed_counts += is_observed.sum(axis=(1, 2))
            shared_count += len(differences)
            if not len(differences):
                continue
            is_equal &= bool(differences.max() <= _MAX_CELL_DIFFERENCE)
            is_equal &= bool(differences.mean() <= _MAX_MEAN_DIFFERENCE)
            if is_equal and not is_thorough:
                return True
    return is_equal if shared_count > _MAX_SHARED_FRACTION * observed_counts.min() else None


def _create_common_grid(pair: Sequence[Source]) -> Grid:
    """Return a UTM grid with the pixel size of the coarser source."""
    longitude, latitude, _, _ = compute_source_bounds(pair[:1], LONLAT)[0]
    crs = get_utm_crs(int(get_utm_strip(longitude)), is_northern=latitude >= 0)
    return Grid(crs, float(compute_source_gsds(pair).max()))


def _spread_offsets(start: int, stop: int) -> list[int]:
    window_count = min(_WINDOWS_PER_SIDE, -(-(stop - start) // _WINDOW_PX))
    last_offset = max(start, stop - _WINDOW_PX)
    return np.linspace(start, last_offset, window_count).astype(int).tolist()


def _read_cell_means(
    source: Source, grid: Grid, window: Window, bands: tuple[str, ...]
) -> np.ndarray:
    """Return (y, x, band) means over cells of `_CELL_PX`, NaN where any pixel is unobserved."""
    image = read_mosaic([source], grid, window, bands)
    pixels = image.pixels.astype(np.float32)
    pixels[image.acquisition_index == 0] = np.nan
    rows, columns = (side // _CELL_PX for side in window.shape)
    pixels = pixels[: rows * _CELL_PX, : columns * _CELL_PX]
    return pixels.reshape(rows, _CELL_PX, columns, _CELL_PX, len(bands)).mean(axis=(1, 3))


def _describe_conflict(first: Source, second: Source) -> YearConflict:
    message = Message(
        f"{first} and {second} show the same area with different pixels, and no date determines "
        "which to read. List only one flight's files, omit the others with ",
        Parameter("exclude"),
        ", date them by name with ",
        Parameter("date_pattern"),
        ", or list them in a VRT, whose later members take precedence.",
    )
    return YearConflict(second, message)

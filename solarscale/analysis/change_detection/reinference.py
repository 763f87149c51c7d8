"""Reinference: running a year's ensemble on pixels that its screen skipped."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, ReadError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import is_url
from solarscale.geo.boxes import intersects_box
from solarscale.geo.crs import LONLAT
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.footprints import compute_grid_windows, compute_source_bounds
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import Source
from solarscale.inference.provenance import compute_sources_digest, reopen_imagery
from solarscale.models.artifact import load_model
from solarscale.models.cascade import Cascade, compute_margin_px
from solarscale.models.prediction import compute_cell_max
from solarscale.models.runner import Runner, load_runner
from solarscale.models.spec import CELL_PX, ENSEMBLE_OUTPUT, SCREENED_OUT, Precision

_SCREEN_ODDS_TOLERANCE = 3
"""The factor by which another device or precision may change the odds of a screen score."""
_runner_lock = threading.Lock()


@dataclass(frozen=True)
class ReopenedImagery:
    """The current state of the sources from which a year was scanned.

    Attributes:
        sources: The sources in priority order; empty if they cannot be used.
        failure_reason: Why they cannot be used. It is part of `fingerprint`, so rewording it makes
            `change` recompute once.
    """

    sources: Sequence[Source] = ()
    failure_reason: str | None = None

    @property
    def fingerprint(self) -> str:
        """A digest that changes when the sources do."""
        identities = [source.identity for source in self.sources]
        return compute_fingerprint(self.failure_reason, identities)

    @cached_property
    def _lonlat_bounds(self) -> np.ndarray:
        return compute_source_bounds(self.sources, LONLAT)

    def select_sources(self, bounds: np.ndarray) -> list[Source]:
        """Return the sources that intersect the (4,) longitude and latitude `bounds`."""
        return list(compress(self.sources, intersects_box(self._lonlat_bounds, bounds)))


DISABLED_IMAGERY = ReopenedImagery(failure_reason="It is turned off.")
"""The imagery of every year when reinference is disabled."""


def open_year_imagery(atlas: Atlas, year: int) -> ReopenedImagery:
    """Reopen the sources of a published year.

    Args:
        atlas: The atlas.
        year: The year.

    Returns:
        The sources, or the reason if they are unreadable or differ from those that were scanned.
    """
    record = atlas.get_year(year)
    if record.sources.digest is None and any(
        map(_is_search_without_query, record.sources.locations)
    ):
        return ReopenedImagery(failure_reason="The query of their STAC search was not recorded.")
    bands = atlas.load_model(record.model).spec.bands
    try:
        sources = reopen_imagery(atlas, year, bands=bands)
    except (InputError, ReadError) as error:
        return ReopenedImagery(failure_reason=error.message)
    if len(sources) != record.sources.files:
        reason = f"They had {record.sources.files} files, and now have {len(sources)}."
        return ReopenedImagery(failure_reason=reason)
    if record.sources.digest not in (None, compute_sources_digest(sources)):
        reason = f"They have changed since the scan. Restore them, or scan {year} again."
        return ReopenedImagery(failure_reason=reason)
    if any(source.reader == "service" for source in sources) and any(
        other_year > year and other.sources.digest == record.sources.digest
        for other_year, other in atlas.manifest.years.items()
    ):
        reason = "A later year was scanned from the same service layer, which has been updated."
        return ReopenedImagery(failure_reason=reason)
    return ReopenedImagery(sources)


def _is_search_without_query(location: str) -> bool:
    """Records without a digest omit a query that has an unknown parameter, and do not say so."""
    return is_url(location) and location.rstrip("/").endswith(("/search", "/items"))


@dataclass
class Reinference:
    """One year's model and the sources near one tile. The model is loaded on first use.

    Attributes:
        model_location: The model that scanned the year.
        device: The device to run it on.
        precision: The precision of the scan.
        sources: The sources in priority order; empty if reinference is impossible.
    """

    model_location: str
    device: str
    precision: Precision
    sources: Sequence[Source]
    _source_bounds: dict[Grid, np.ndarray] = field(default_factory=dict, init=False)

    def predict_skipped(self, grid: Grid, window: Window, stored: np.ndarray) -> np.ndarray | None:
        """Replace the skipped pixels of stored probabilities with the ensemble's prediction.

        Args:
            grid: The grid of the scan.
            window: The pixels of `stored`.
            stored: (y, x) uint8 probabilities, with SCREENED_OUT for skipped pixels.

        Returns:
            (y, x) uint8 probabilities, or None if the imagery is unreadable or has changed.
        """
        if not self.sources:
            return None
        with _runner_lock:
            runner = _load_cached_runner(self.model_location, grid.gsd, self.device, self.precision)
        padded_window = window.snap_outward(CELL_PX).pad(compute_margin_px(runner.spec))
        sources = self._select_sources(grid, padded_window)
        try:
            image = read_mosaic(sources, grid, padded_window, runner.spec.bands)
        except ReadError:
            return None
        core = window.get_slices_in(padded_window)
        is_skipped = stored == SCREENED_OUT
        if not image.acquisition_index[core][is_skipped].all():  # 0 means no data.
            return None

        cascade = Cascade(runner, use_screen=False)
        all_cells = np.ones(padded_window.scale_down(CELL_PX).shape, bool)
        prediction = cascade.predict_block(image.pixels, all_cells)

        # The screen would skip the scanned imagery again. If it now flags a cell with skipped
        # panels, newer imagery has replaced the file.
        is_skipped_panel = np.zeros(padded_window.shape, bool)
        is_skipped_panel[core] = is_skipped & (prediction.classes[ENSEMBLE_OUTPUT][core] > 0)
        panel_cells = compute_cell_max(is_skipped_panel)
        if panel_cells.any():
            device_image = runner.upload_image(image.pixels)
            scores = cascade.screen_block(image.pixels, device_image, padded_window, panel_cells)
            if cascade.flag_cells(device_image, scores, panel_cells, _SCREEN_ODDS_TOLERANCE).any():
                return None
        return np.where(is_skipped, prediction.probability[ENSEMBLE_OUTPUT][core], stored)

    def _select_sources(self, grid: Grid, window: Window) -> list[Source]:
        if grid not in self._source_bounds:
            windows = compute_grid_windows(self.sources, grid)
            self._source_bounds[grid] = np.array([extent.bounds for extent in windows])
        intersects = intersects_box(self._source_bounds[grid], np.array(window.bounds))
        return list(compress(self.sources, intersects))


@lru_cache(maxsize=2)
def _load_cached_runner(
    model_location: str, gsd: float, device: str, precision: Precision
) -> Runner:
    model = load_model(model_location).replace_spec(gsd=gsd)
    # One thread, because tiles are compared in parallel.
    return load_runner(model, device, precision, thread_count=1)

"""The layers of one year. Each is opened when the page first requests it."""

import logging
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from solarscale.analysis.annotation.annotations import YearReview
from solarscale.atlas.store import Atlas
from solarscale.core.errors import Message, Parameter, SolarscaleError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_external_text
from solarscale.outputs.coverage import CoverageRenderer
from solarscale.outputs.local_paths import remove_local_directories
from solarscale.outputs.viewer.feature_layers import FeatureLayers, compute_layer_version
from solarscale.outputs.viewer.imagery_tiles import ImageryTiler
from solarscale.outputs.viewer.review_service import ReviewService

_POLL_TIMEOUT_S = 1
_logger = logging.getLogger(__name__)


class YearLayers:
    """The state that the server keeps for one published scan.

    Attributes:
        scan_run: The name of the scan's run.
        features: The layers that depend on verdicts and derived results.
        imagery_tiler: None until `poll_imagery` reports that the imagery is open.
    """

    def __init__(self, atlas: Atlas, year: int, imagery_locations: Sequence[str] | None) -> None:
        """`imagery_locations` replace the year's sources. An empty list disables the imagery."""
        self._atlas = atlas
        self._year = year
        self._imagery_locations = imagery_locations
        self._has_imagery = imagery_locations != []
        self._imagery_error = None if self._has_imagery else "Imagery is disabled."
        self._imagery_thread = threading.Thread(target=self._open_imagery, daemon=True)
        self._imagery_lock = threading.Lock()
        self.imagery_tiler: ImageryTiler | None = None
        self.review_service = ReviewService(YearReview.open(atlas, year))
        self.scan_run = atlas.get_year(year).run
        self.features = FeatureLayers(atlas, year)

    def update_atlas(self, atlas: Atlas) -> None:
        """Apply a newer snapshot of the atlas, in which the year has the same `scan_run`."""
        if atlas.manifest.scans != self._atlas.manifest.scans:
            self.review_service = ReviewService(YearReview.open(atlas, self._year))
        if compute_layer_version(atlas) != self.features.version:
            self.features = FeatureLayers(atlas, self._year)
        self._atlas = atlas

    @cached_property
    def coverage_renderer(self) -> CoverageRenderer:
        """The renderer of the year's coverage."""
        return CoverageRenderer.from_table(self._atlas.get_scan_table("coverage", self._year))

    def build_summary(self) -> dict[str, Any]:
        """Return the year's totals, bounds and change counts for JSON."""
        return {
            "year": self._year,
            "has_imagery": self._has_imagery,
            "scan_version": compute_fingerprint(self.scan_run, self._imagery_locations),
            **self.features.summary,
        }

    def poll_imagery(self) -> dict[str, Any]:
        """Start opening the imagery in the background, and wait up to a second for it.

        Listing the files of a country takes minutes, so the page polls.

        Returns:
            The imagery's `native_zoom`, or an `error`. Both are None while it is being opened.
        """
        with self._imagery_lock:
            if self._has_imagery and self._imagery_thread.ident is None:
                self._imagery_thread.start()
        if self._imagery_thread.is_alive():
            self._imagery_thread.join(_POLL_TIMEOUT_S)
        native_zoom = self.imagery_tiler.native_zoom if self.imagery_tiler else None
        return {"native_zoom": native_zoom, "error": self._imagery_error}

    def _open_imagery(self) -> None:
        # The thread prints the traceback of any other exception.
        reason = Message("See the terminal.")
        try:
            locations = self._imagery_locations
            self.imagery_tiler = ImageryTiler.from_atlas(self._atlas, self._year, locations)
        except SolarscaleError as error:
            suggestion = Parameter("imagery", f"{self._year}=SOURCE")
            reason = Message(
                redact_error(error), " To specify its location, pass ", suggestion, "."
            )
            _logger.warning("warning: no imagery for %d: %s", self._year, reason)
        finally:
            if self.imagery_tiler is None:
                self._imagery_error = (
                    f"No imagery for {self._year}: {render_for_page(reason, self._atlas)}"
                )


def redact_error(error: SolarscaleError) -> Message:
    """Return the message of `error` without URL secrets, which a quoted library error may hold."""
    parts = error.message.parts
    return Message(
        *(redact_external_text(part) if isinstance(part, str) else part for part in parts)
    )


def render_for_page(message: Message, atlas: Atlas) -> str:
    """Spell the parameters of `message` as options, and remove its local directories."""
    return remove_local_directories(message.render(_format_option), atlas)


def _format_option(parameter: Parameter) -> str:
    option = f"--{parameter.name.replace('_', '-')}"
    if parameter.value is None or parameter.value is True:
        return option
    return f"{option} {parameter.value}"

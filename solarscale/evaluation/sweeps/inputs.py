"""Validating and fingerprinting a sweep's datasets before any training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_url
from solarscale.datasets.chips import Chip, ChipSpec, Dataset
from solarscale.datasets.loading import open_chips, open_sources
from solarscale.datasets.masks import FileChip
from solarscale.datasets.polygons import MosaicChip
from solarscale.imagery.footprints import compute_source_gsds

_GSD_TOLERANCE = 1.1
"""Imagery may be coarser by this factor than the resolution that it represents."""
_OVERLAP_MARGIN_PX = 2


class NativeChips(NamedTuple):
    """A dataset's median pixel size in meters, and its chips at that size."""

    gsd: float
    chips: Sequence[Chip]


class DatasetInspector:
    """Checks and fingerprints datasets, opening each only once."""

    def __init__(self, bands: tuple[str, ...], classes: tuple[str, ...]) -> None:
        """Inspect datasets for models with these `bands` and `classes`."""
        self._bands = bands
        self._classes = classes
        self._cache: dict[str, NativeChips] = {}

    def open_dataset(self, dataset: Dataset) -> NativeChips:
        """Open `dataset` at its native resolution.

        Raises:
            InputError: The dataset is invalid, or its pixel size is unknown.
        """
        key = dataset.model_dump_json()
        if key not in self._cache:
            gsd = _measure_gsd(dataset)
            chips = open_chips(dataset, ChipSpec(gsd, self._bands, self._classes))
            self._cache[key] = NativeChips(gsd, chips)
        return self._cache[key]

    def compute_fingerprint(self, datasets: Sequence[Dataset]) -> str:
        """Return a digest that changes with the settings, pixels or labels of `datasets`."""
        return compute_fingerprint(
            [
                (dataset, [chip.identity for chip in self.open_dataset(dataset).chips])
                for dataset in datasets
            ]
        )

    def check_resolution(self, datasets: Sequence[Dataset], gsd: float) -> None:
        """Raise InputError if a dataset is too coarse to represent pixels of `gsd` meters."""
        for dataset in datasets:
            native_gsd = self.open_dataset(dataset).gsd
            if native_gsd > gsd * _GSD_TOLERANCE:
                raise InputError(
                    f"{redact_url(dataset.images)} has {native_gsd:.3g} m pixels, which are too "
                    f"coarse for {gsd:g} m. Remove that resolution, or set its own 'test' datasets."
                )

    def check_disjoint(
        self, fit_datasets: Sequence[Dataset], test_datasets: Sequence[Dataset]
    ) -> None:
        """Check that neither weights nor thresholds are fitted on test imagery.

        Args:
            fit_datasets: The training and validation datasets.
            test_datasets: The test datasets.

        Raises:
            InputError: A test chip shares its file or its area with `fit_datasets`.
        """
        fit_chips = self._list_chips(fit_datasets)
        fit_paths = {chip.source.path for chip in fit_chips if isinstance(chip, FileChip)}
        fit_tree = shapely.STRtree(
            [_compute_interior(chip) for chip in fit_chips if isinstance(chip, MosaicChip)]
        )
        for chip in self._list_chips(test_datasets):
            if isinstance(chip, MosaicChip):
                source = chip.sources[0]
                is_shared = fit_tree.query(_compute_interior(chip), "intersects").size > 0
            else:
                assert isinstance(chip, FileChip)
                source = chip.source
                is_shared = source.path in fit_paths
            if is_shared:
                raise InputError(
                    f"{source} is test imagery, but overlaps the training or validation data. "
                    "Separate them with 'include', 'exclude' or 'labelled_area'."
                )

    def _list_chips(self, datasets: Sequence[Dataset]) -> list[Chip]:
        return [chip for dataset in datasets for chip in self.open_dataset(dataset).chips]


def _measure_gsd(dataset: Dataset) -> float:
    sources = open_sources(dataset)
    if all(source.is_georeferenced for source in sources):
        return float(f"{np.median(compute_source_gsds(sources)):.3g}")
    if dataset.gsd is None:
        raise InputError(
            f"{redact_url(dataset.images)} is not georeferenced. Add its pixel size in meters to "
            "the dataset, such as 'gsd: 0.1'."
        )
    return dataset.gsd


def _compute_interior(chip: MosaicChip) -> shapely.Geometry:
    """Shrink the chip by a margin, so that adjacent tiles do not count as overlapping."""
    return chip.grid.to_lonlat(chip.valid_region.buffer(-_OVERLAP_MARGIN_PX, join_style="mitre"))

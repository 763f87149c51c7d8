"""Spatial splitting of chips into training and validation sets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import shapely

from solarscale.core.fingerprint import compute_fingerprint
from solarscale.datasets.chips import Chip
from solarscale.datasets.polygons import MosaicChip

_VALIDATION_BUFFER_M = 15
"""Training pixels stay this far from validation chips, so that no roof is in both sets."""


def split_by_area(
    chips: Sequence[Chip], validation_fraction: float, seed: int
) -> tuple[list[Chip], list[Chip]]:
    """Split chips by whole areas, stratified by whether an area has panels.

    Args:
        chips: The chips to split.
        validation_fraction: The approximate fraction of each stratum to hold out. At least one
            area of each stratum remains for training.
        seed: Selects the areas.

    Returns:
        The training chips and the validation chips, each in their input order.
    """
    chips_by_area: dict[str, list[Chip]] = defaultdict(list)
    for chip in chips:
        chips_by_area[chip.area].append(chip)
    strata: dict[bool, list[str]] = defaultdict(list)
    for area, area_chips in chips_by_area.items():
        strata[any(chip.has_panels for chip in area_chips)].append(area)

    validation_areas = set()
    for areas in strata.values():
        missing_count = validation_fraction * sum(len(chips_by_area[area]) for area in areas)
        # Only the last path component is hashed, so moving the data does not change the split.
        areas.sort(key=lambda area: compute_fingerprint(seed, area.rpartition("/")[2]))
        for area in areas[:-1]:
            if missing_count > 0:
                validation_areas.add(area)
                missing_count -= len(chips_by_area[area])
    training = [chip for chip in chips if chip.area not in validation_areas]
    validation = [chip for chip in chips if chip.area in validation_areas]
    return training, validation


def exclude_validation_area(
    training: Sequence[Chip], validation: Sequence[Chip]
) -> list[Chip | None]:
    """Remove from training chips the area in or near any validation chip, of any year.

    Args:
        training: The training chips. Only mosaic chips are modified.
        validation: The validation chips.

    Returns:
        One entry per training chip: the trimmed chip, or None if nothing of it remains.
    """
    validation_polygons = [
        chip.grid.to_lonlat(
            chip.valid_region.buffer(_VALIDATION_BUFFER_M / chip.grid.gsd, join_style="mitre")
        )
        for chip in validation
        if isinstance(chip, MosaicChip)
    ]
    tree = shapely.STRtree(validation_polygons)
    return [_trim_chip(chip, tree) if isinstance(chip, MosaicChip) else chip for chip in training]


def _trim_chip(chip: MosaicChip, excluded_tree: shapely.STRtree) -> MosaicChip | None:
    nearby = excluded_tree.geometries[excluded_tree.query(chip.grid.to_lonlat(chip.valid_region))]
    valid_region = chip.valid_region - chip.grid.from_lonlat(shapely.union_all(nearby))
    return replace(chip, valid_region=valid_region) if valid_region.area else None

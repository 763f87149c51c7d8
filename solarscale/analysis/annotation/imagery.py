"""Deciding which annotations were made on the imagery that a year has now."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.annotation.geometry import DEGREES_PER_METER
from solarscale.atlas.reviews import ReviewFiles
from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.inference.imagery_ids import UNRECORDED_ID, build_unrecorded_ids, read_imagery_ids

_EDGE_TOLERANCE_M = 0.5
"""A geometry may extend this far into an adjacent file without depending on it."""


class _ImageryIndex(NamedTuple):
    ids: list[str]
    footprints: shapely.STRtree

    @classmethod
    def from_rows(cls, rows: pa.Table) -> Self:
        return cls(rows["id"].to_pylist(), shapely.STRtree(decode_geometries(rows)))

    def find_ids(self, geometries: np.ndarray) -> list[set[str]]:
        """Return the IDs of the files that each geometry intersects."""
        ids_by_index = defaultdict(set)
        for index, file_index in self.footprints.query(geometries, "intersects").T.tolist():
            ids_by_index[index].add(self.ids[file_index])
        return [ids_by_index[index] for index in range(len(geometries))]


@dataclass
class ReviewedImagery:
    """The imagery of a year's published scan.

    Attributes:
        rows: The result of `read_imagery_ids`.
        files: The year's review files, which hold the IDs of earlier imagery.
    """

    rows: pa.Table
    files: ReviewFiles
    _index_by_digest: dict[str, _ImageryIndex] = field(default_factory=dict, init=False)

    @classmethod
    def from_run(cls, atlas: Atlas, run_name: str, files: ReviewFiles) -> Self:
        """Read the imagery IDs of a run."""
        return cls(read_imagery_ids(atlas, run_name), files)

    @cached_property
    def digest(self) -> str:
        """A fingerprint of all IDs. It is empty if the only one is `UNRECORDED_ID`."""
        ids = sorted(set(self.rows["id"].to_pylist()))
        return "" if ids == [UNRECORDED_ID] else compute_fingerprint(ids)

    @property
    def is_unrecorded(self) -> bool:
        """Whether the run has no table of IDs."""
        return self.rows["version"].to_pylist() == [""]

    def save_ids(self) -> str:
        """Store the IDs among the review files, and return `digest`."""
        if self.digest:
            self.files.add_imagery_ids(self.rows, self.digest)
        return self.digest

    def find_unchanged(self, geometries: np.ndarray, digests: np.ndarray) -> np.ndarray:
        """Compare the reviewed imagery with the current one, at each geometry.

        Args:
            geometries: Annotated polygons, shape (n,).
            digests: The digest of the imagery that each was annotated on, shape (n,).

        Returns:
            A mask of the geometries that intersect the same files in both.
        """
        is_unchanged = digests == self.digest
        for digest in set(digests[~is_unchanged]):
            indices = np.flatnonzero(digests == digest)
            polygons = geometries[indices]
            interiors = shapely.buffer(polygons, -_EDGE_TOLERANCE_M * DEGREES_PER_METER)
            interiors = np.where(shapely.is_empty(interiors), polygons, interiors)
            reviewed_ids = self._load_index(digest).find_ids(interiors)
            current_ids = self._load_index(self.digest).find_ids(interiors)
            is_unchanged[indices] = np.array(reviewed_ids) == np.array(current_ids)
        return is_unchanged

    def _load_index(self, digest: str) -> _ImageryIndex:
        if digest not in self._index_by_digest:
            if digest == self.digest:
                rows = self.rows
            else:
                rows = self.files.read_imagery_ids(digest) if digest else build_unrecorded_ids()
            self._index_by_digest[digest] = _ImageryIndex.from_rows(rows)
        return self._index_by_digest[digest]

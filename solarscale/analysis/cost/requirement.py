"""The resolution and recall that make imagery suitable, with recall taken from a sweep."""

from dataclasses import dataclass

from pydantic import Field

from solarscale.core.config import Settings, validate_config
from solarscale.core.csv_input import read_csv_rows
from solarscale.core.errors import InputError
from solarscale.core.locations import Location, get_file_name, redact_url

_GSD_TOLERANCE = 1.05
"""Imagery of 0.31 m counts as 0.3 m."""
_SWEEP_TABLE_NAME = "resolution.csv"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


class ResolutionScore(Settings):
    """Detection accuracy at a pixel size of `gsd_m` meters."""

    gsd_m: float = Field(gt=0)
    recall: float = Field(ge=0, le=1)
    precision: float | None = Field(None, ge=0, le=1)


def read_sweep_scores(location: Location, *, keep_all: bool) -> list[ResolutionScore]:
    """Read the accuracy by resolution that `sweep` measured.

    Args:
        location: The output directory of a sweep, or its resolution table.
        keep_all: Use the recall with every detection kept. Its precision is unknown.

    Returns:
        One score per pixel size; at least one.

    Raises:
        InputError: The table is unreadable or empty, or repeats a pixel size.
    """
    if not get_file_name(location).lower().endswith(_TABLE_SUFFIXES):
        location = f"{str(location).rstrip('/')}/{_SWEEP_TABLE_NAME}"
    recall_column = "recall_max" if keep_all else "recall"
    field_by_column = {"gsd_m": "gsd_m", recall_column: "recall"}
    if not keep_all:
        field_by_column["precision"] = "precision"
    scores: dict[float, ResolutionScore] = {}
    for origin, row in read_csv_rows(location, ["gsd_m", recall_column], field_by_column):
        values = {name: row[column] for column, name in field_by_column.items() if column in row}
        score = validate_config(ResolutionScore, values, origin)
        if score.gsd_m in scores:
            raise InputError(f"{origin}: duplicate row for gsd_m {score.gsd_m:g}. Remove one.")
        scores[score.gsd_m] = score
    if not scores:
        raise InputError(f"{redact_url(location)} has no rows. Give the output of 'sweep'.")
    return list(scores.values())


@dataclass(frozen=True)
class ImageryRequirement:
    """The conditions that suitable imagery meets.

    Attributes:
        max_gsd: The largest pixel size in meters, or None for no limit.
        scores: The measured accuracy by resolution. If empty, recall is not required.
        min_recall: The fraction of installations that must be detected.
    """

    max_gsd: float | None
    scores: tuple[ResolutionScore, ...] = ()
    min_recall: float = 0

    def __str__(self) -> str:
        conditions = []
        if self.max_gsd:
            conditions.append(f"has a pixel size of at most {self.max_gsd:g} m")
        if self.scores:
            conditions.append(f"gives a recall of at least {self.min_recall * 100:g}%")
        return " and ".join(conditions)

    def find_score(self, gsd: float) -> ResolutionScore | None:
        """Return the best score among the resolutions that `gsd` meters can be downsampled to.

        Scores are never extrapolated: imagery coarser than every measured resolution gives None.
        """
        candidates = [score for score in self.scores if gsd <= score.gsd_m * _GSD_TOLERANCE]
        return max(candidates, key=lambda score: (score.recall, score.precision or 0), default=None)

    def is_met_at(self, gsd: float) -> bool:
        """Return whether imagery with a pixel size of `gsd` meters is suitable."""
        if self.max_gsd and gsd > self.max_gsd * _GSD_TOLERANCE:
            return False
        if not self.scores:
            return True
        score = self.find_score(gsd)
        return score is not None and score.recall >= self.min_recall

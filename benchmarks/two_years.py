"""Measure the accuracy of `change` on real chips arranged as two years.

    python -m benchmarks.two_years [--model MODEL] [--split train]

Each grid cell shows a chip with panels in both years (kept), or in one year only, with a chip
without panels in the other (added, removed). The second year is shifted by 1.5 m, is brighter, and
lacks its eastern strip (unobserved). Settings are tuned on `train`; results are reported on `val`.
"""

import argparse
import json
import tempfile
from pathlib import Path

import cv2
import geopandas
import numpy as np
import shapely

import solarscale
from benchmarks.mosaics import (
    CHIP_PX,
    DATA_DIRECTORY,
    GRID,
    JPEG_OPTIONS,
    list_held_out_paths,
    write_geotiff,
    write_mosaic,
)

SHIFT_PX = (4.33, 2.5)
CORRECT_STATUSES = {
    "added": ["added"],
    "removed": ["removed"],
    "kept": ["unchanged", "expanded", "reduced"],
    "unobserved": ["unobserved"],
}
"""The statuses that count as correct for each true outcome."""
_MAX_MATCH_DISTANCE_PX = 2.5 / GRID.gsd


def _read_chip(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)[:CHIP_PX, :CHIP_PX]


def _list_negative_paths(split: str, data_directory: Path) -> list[Path]:
    held_out_paths = set(list_held_out_paths("uc-merced", data_directory))
    paths = sorted((data_directory / "uc-merced").glob("*.jpg"))
    return [path for path in paths if (path in held_out_paths) == (split == "val")]


def _shift_and_brighten(image: np.ndarray) -> np.ndarray:
    translation = np.column_stack([np.eye(2), SHIFT_PX])
    shifted = cv2.warpAffine(
        image, translation, image.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    return cv2.convertScaleAbs(shifted, alpha=1.12, beta=8)


def write_two_years(
    directory: Path, split: str, chips_per_side: int, data_directory: Path
) -> np.ndarray:
    """Write 2020.tif, 2022.tif and truth.geojson, and return the true outcome of each cell."""
    rng = np.random.default_rng(0)
    grid_shape = chips_per_side, chips_per_side
    outcomes = rng.choice(["kept", "added", "removed"], grid_shape, p=[0.4, 0.3, 0.3])
    outcomes = outcomes.astype(object)
    unobserved_columns = max(1, chips_per_side // 5)
    outcomes[:, -unobserved_columns:] = "unobserved"

    split_directory = data_directory / "bradbury-ca" / split
    all_paths = sorted((split_directory / "images").iterdir())
    labeled_chips = [
        (_read_chip(path), _read_chip(split_directory / "masks" / f"{path.stem}.png")[..., 0] > 0)
        for path in rng.choice(all_paths, outcomes.size, replace=False)
    ]
    write_mosaic(directory, [labeled_chips], chips_per_side)

    negative_paths = _list_negative_paths(split, data_directory)
    earlier = np.zeros((chips_per_side * CHIP_PX, chips_per_side * CHIP_PX, 3), np.uint8)
    later = np.zeros_like(earlier)
    for (row, column), (chip, _) in zip(np.ndindex(grid_shape), labeled_chips, strict=True):
        cell = np.s_[row * CHIP_PX : (row + 1) * CHIP_PX, column * CHIP_PX : (column + 1) * CHIP_PX]
        outcome = outcomes[row, column]
        earlier[cell] = _read_chip(rng.choice(negative_paths)) if outcome == "added" else chip
        later[cell] = _read_chip(rng.choice(negative_paths)) if outcome == "removed" else chip
    later = _shift_and_brighten(later)[:, : -unobserved_columns * CHIP_PX]
    write_geotiff(directory / "2020.tif", earlier, GRID.transform, **JPEG_OPTIONS)
    write_geotiff(directory / "2022.tif", later, GRID.transform, **JPEG_OPTIONS)
    return outcomes


def _get_outcomes_at(outlines: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    cells = shapely.get_coordinates(shapely.centroid(outlines)) // CHIP_PX
    columns, rows = cells.clip(0, len(outcomes) - 1).astype(int).T
    return outcomes[rows, columns]


def _compute_accuracy(statuses: np.ndarray, correct_statuses: list[str]) -> float:
    return np.isin(statuses, correct_statuses).mean().round(3).item()


def score_changes(directory: Path, outcomes: np.ndarray) -> dict:
    """Compute accuracies by outcome. A label without a change row lowers `label_accuracy`."""
    changes = geopandas.read_parquet(directory / "atlas" / "changes")
    statuses = changes["status"].to_numpy()
    outlines = GRID.from_lonlat(changes.geometry.to_numpy())
    is_shifted = np.nan_to_num(changes["area_after_m2"].to_numpy()) > 0
    outlines[is_shifted] = shapely.transform(outlines[is_shifted], lambda points: points - SHIFT_PX)
    row_outcomes = _get_outcomes_at(outlines, outcomes)

    labels = GRID.from_lonlat(geopandas.read_file(directory / "truth.geojson").geometry.to_numpy())
    label_outcomes = _get_outcomes_at(labels, outcomes)
    label_indices, row_indices = shapely.STRtree(outlines).query_nearest(
        labels, _MAX_MATCH_DISTANCE_PX, all_matches=False
    )
    statuses_by_label = np.full(len(labels), "", object)
    statuses_by_label[label_indices] = statuses[row_indices]

    result = {}
    for outcome, correct_statuses in CORRECT_STATUSES.items():
        label_statuses = statuses_by_label[label_outcomes == outcome]
        row_statuses = statuses[row_outcomes == outcome]
        result[outcome] = {
            "labels": len(label_statuses),
            "label_accuracy": _compute_accuracy(label_statuses, correct_statuses),
            "rows": len(row_statuses),
            "row_accuracy": _compute_accuracy(row_statuses, correct_statuses),
        }
    is_correctly_kept = (row_outcomes == "kept") & np.isin(statuses, CORRECT_STATUSES["kept"])
    result["kept_unchanged"] = _compute_accuracy(statuses[is_correctly_kept], ["unchanged"])
    result["removed_in_strip"] = int((statuses[row_outcomes == "unobserved"] == "removed").sum())
    return result


def run_benchmark(
    directory: Path,
    model: str | None = None,
    split: str = "val",
    chips_per_side: int = 15,
    data_directory: Path = DATA_DIRECTORY,
) -> dict:
    """Write, scan, compare and score two years. `model` defaults to the starter model."""
    outcomes = write_two_years(directory, split, chips_per_side, data_directory)
    atlas = directory / "atlas"
    for year in (2020, 2022):
        solarscale.scan(directory / f"{year}.tif", year=year, out=atlas, model=model, ray="off")
    (summary,) = solarscale.change(atlas).years
    return score_changes(directory, outcomes) | {"change": summary}


def main() -> None:
    """Print the accuracies as JSON."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model")
    parser.add_argument("--split", choices=["train", "val"], default="val")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        result = run_benchmark(Path(directory), arguments.model, arguments.split)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()

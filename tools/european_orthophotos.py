"""Cut unlabeled JPEG chips from European orthophotos, without resampling.

The data set is the entry of DATASETS whose pinned commit exists in GIT_DIRECTORY.
Stems are `<source>_r<row>_c<column>`. Chips adjoin, so split by source or by ranges of rows.
"""

import argparse
import io
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

JPEG_QUALITY = 90


def compute_edge_fraction(pixels):
    """Return the fraction of `pixels` on strong edges outside vegetation, as in built-up areas."""
    red, green, blue = pixels.transpose(2, 0, 1)
    gradient = np.maximum(abs(np.diff(blue, axis=0))[:, 1:], abs(np.diff(blue, axis=1))[1:])
    is_vegetation = 2 * green - red - blue > 12
    return ((gradient > 25) & ~is_vegetation[1:, 1:]).mean()


def compute_light_gray_fraction(pixels):
    """Return the fraction of `pixels` that are light gray, as on industrial roofs and yards."""
    red, green, blue = pixels.transpose(2, 0, 1)
    return ((blue > 140) & (abs(red - blue) < 15) & (abs(green - blue) < 15)).mean()


class Dataset(NamedTuple):
    """Selects the `chip_count` best chips by `compute_score`. `path_pattern` captures a name."""

    repository: str
    commit_hash: str
    path_pattern: str
    chip_size: int
    chip_count: int
    compute_score: Callable = compute_edge_fraction


DATASETS = {
    "ortho-barcelona": Dataset(
        "danialonso00-del/MTI-SOLUTIONS",
        "6adb3b80a9b8ffd03cd3be67e6293ba24d2442ad",
        r"public/city/barcelona-ortho-detail/(tile-\d-\d)\.jpg",
        chip_size=512,
        chip_count=160,
    ),
    "ortho-helsinki": Dataset(
        "worldhood/worldhood",
        "04d55256545ed3498ad893a203df2cdb1a0dac78",
        r"public/data/aerial/(-?\d,-?\d)\.jpg",
        chip_size=512,
        chip_count=220,
    ),
    "ortho-molndal": Dataset(
        "KytioisaCat/kvarnbyn-fps",
        "dc13ccf2163744f0838ee545b2d6d4845c3136a5",
        r"public/(ortho)\.jpg",
        chip_size=512,
        chip_count=120,
    ),
    "ortho-czechia": Dataset(
        "Escobarinc/hrej-basu",
        "673628cf3e2898524c75b036580542a00dfcd299",
        r"data/ortho/([a-z]+/\d{6}_\d+)\.jpg",  # A six-digit column index selects zoom level 18.
        chip_size=256,
        chip_count=600,
    ),
    "ortho-bilbao-industrial": Dataset(
        "asiergarciaazcue-png/SUBFLUVIAL",
        "4557b590b2679a750e55c9fa3d769dbb34bb14a6",
        r"public/ortho/(t_\d_\d)\.jpg",
        chip_size=512,
        chip_count=100,
        compute_score=compute_light_gray_fraction,
    ),
}


def run_git(git_directory, *arguments, check=True):
    return subprocess.run(
        ["git", "-C", git_directory, *arguments], capture_output=True, check=check
    )


def find_dataset(git_directory):
    for dataset in DATASETS.values():
        if (
            run_git(git_directory, "cat-file", "-e", dataset.commit_hash, check=False).returncode
            == 0
        ):
            return dataset
    repositories = ", ".join(dataset.repository for dataset in DATASETS.values())
    raise SystemExit(
        f"git_directory {git_directory} has no pinned commit. Clone one of: {repositories}"
    )


def generate_chips(git_directory, dataset):
    """Yield (stem, image) for each complete chip of `dataset`."""
    size = dataset.chip_size
    listing = run_git(
        git_directory, "ls-tree", "-r", "-z", "--name-only", dataset.commit_hash
    ).stdout.decode()
    for path in listing.split("\0"):
        if match := re.fullmatch(dataset.path_pattern, path):
            source_name = re.sub("[/,]", "_", match[1]).replace(
                "-", "m" if "," in match[1] else "_"
            )
            content = run_git(git_directory, "show", f"{dataset.commit_hash}:{path}").stdout
            image = Image.open(io.BytesIO(content)).convert("RGB")
            for row, column in np.ndindex(image.height // size, image.width // size):
                bounds = (column * size, row * size, (column + 1) * size, (row + 1) * size)
                yield f"{source_name}_r{row}_c{column}", image.crop(bounds)


def convert_dataset(git_directory, output_directory):
    dataset = find_dataset(git_directory)
    scored_chips = []
    for stem, chip in generate_chips(git_directory, dataset):
        buffer = io.BytesIO()
        chip.save(buffer, "JPEG", quality=JPEG_QUALITY)
        score = dataset.compute_score(np.asarray(chip.reduce(2), dtype=np.int16))
        scored_chips.append((score, stem, buffer.getvalue()))
    image_directory = output_directory / "images"
    image_directory.mkdir(parents=True, exist_ok=True)
    for _, stem, content in sorted(scored_chips, reverse=True)[: dataset.chip_count]:
        (image_directory / f"{stem}.jpg").write_bytes(content)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "git_directory", type=Path, metavar="GIT_DIRECTORY", help="a clone of a DATASETS repository"
    )
    parser.add_argument(
        "output_directory", type=Path, metavar="OUTPUT_DIRECTORY", help="receives images/"
    )
    arguments = parser.parse_args()
    convert_dataset(arguments.git_directory, arguments.output_directory)

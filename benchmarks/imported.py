"""Import a U-Net, distill a screen, and compare scans with and without it.

python -m benchmarks.imported [--files 1]

The U-Net is the starter's, saved as segmentation-models-pytorch saves it. The screen is distilled
on training chips, none of which is in the scanned mosaic.
"""

import argparse
import tempfile
import time
from pathlib import Path

import geopandas
import numpy as np

import solarscale
from benchmarks.mosaics import DATA_DIRECTORY, GRID, build_standard_mosaic
from benchmarks.processes import format_table
from solarscale.models.artifact import load_model
from solarscale.models.networks.container import Networks

_CHIP_STEP_BY_DIRECTORY = {"bradbury-ca/train/images": 3, "uc-merced": 3}
_MIN_CONFIDENCE = 0.9
"""About the mean probability that the starter requires of a typical roof."""
_SCREEN_RECALL = 0.9
_UC_MERCED_TEST_NUMBERS = range(64, 80)


def link_distillation_chips(directory: Path) -> None:
    """Fill `directory` with links to training chips."""
    directory.mkdir()
    for name, step in _CHIP_STEP_BY_DIRECTORY.items():
        for path in sorted((DATA_DIRECTORY / name).iterdir())[::step]:
            if name != "uc-merced" or int(path.stem[-2:]) not in _UC_MERCED_TEST_NUMBERS:
                (directory / path.name).symlink_to(path)


def import_unet(directory: Path) -> Path:
    """Save the starter's U-Net, and return the directory of the imported model."""
    starter = load_model()
    Networks.from_model(starter).ensemble.members["unet"].save_pretrained(directory / "unet")
    link_distillation_chips(directory / "chips")
    solarscale.model_import(
        directory / "unet",
        gsd=starter.spec.gsd,
        mean=np.divide(starter.spec.mean, 255).tolist(),
        std=np.divide(starter.spec.std, 255).tolist(),
        min_confidence=_MIN_CONFIDENCE,
        screen_recall=_SCREEN_RECALL,
        images=directory / "chips",
        out=directory / "model",
    )
    return directory / "model"


def main() -> None:
    """Print the time of each scan, and the fraction of the unscreened detections that it has."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=1, help="Of 69 Mpx each.")
    arguments = parser.parse_args()
    mosaic = build_standard_mosaic(arguments.files)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        start_time = time.process_time()
        model = import_unet(directory)
        print(f"Import and distillation: {time.process_time() - start_time:.0f} CPU-seconds")
        print(load_model(model).spec.scores)
        rows = []
        reference = None
        for screen in (False, True):
            atlas = directory / f"atlas-{screen}"
            start_time = time.process_time()
            solarscale.scan(
                mosaic / "images", year=2024, out=atlas, model=model, screen=screen, ray="off"
            )
            cpu_seconds = time.process_time() - start_time
            detections = geopandas.read_parquet(atlas / "installations").to_crs(GRID.crs)
            reference = detections if reference is None else reference
            scores = solarscale.evaluate(mosaic / "truth.geojson", predictions=atlas).object
            rows.append(
                {
                    "Screen": screen,
                    "CPU-seconds": round(cpu_seconds, 1),
                    "Detections": len(detections),
                    "Kept": f"{reference.intersects(detections.union_all()).mean():.1%}",
                    "Recall": round(scores["recall"], 3),
                    "Precision": round(scores["precision"], 3),
                }
            )
    print(format_table(rows))


if __name__ == "__main__":
    main()

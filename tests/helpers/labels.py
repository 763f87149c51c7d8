"""Writing and loading small labeled datasets."""

import cv2
import numpy as np

from solarscale.core.constants import RGB_BANDS
from solarscale.datasets.chips import ChipSpec, Dataset
from solarscale.datasets.loading import open_chips
from tests.helpers.synthetic import build_panel_frame

CHIP_SPEC = ChipSpec(0.3, RGB_BANDS, ("background", "panel"))


def load_samples(images, labels=None, spec=CHIP_SPEC, **options):
    """Load every chip of a dataset."""
    dataset = Dataset(images=str(images), labels=str(labels) if labels else None, **options)
    return [chip.load() for chip in open_chips(dataset, spec)]


def draw_mask(shape, boxes, value=255):
    """Return a uint8 mask with `value` in each (top, left, bottom, right) box."""
    mask = np.zeros(shape, np.uint8)
    for top, left, bottom, right in boxes:
        mask[top:bottom, left:right] = value
    return mask


def write_chip(directory, name, pixels, mask=None, mask_suffix=""):
    """Write RGB `pixels` to `images/NAME.png`, and any `mask` to `masks/`."""
    (directory / "images").mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(directory / "images" / f"{name}.png"), pixels[..., ::-1])
    if mask is not None:
        (directory / "masks").mkdir(exist_ok=True)
        cv2.imwrite(str(directory / "masks" / f"{name}{mask_suffix}.png"), mask)


def write_polygons(path, boxes, **columns):
    """Write (top, left, bottom, right) boxes on the synthetic grid to a vector file."""
    build_panel_frame(boxes, **columns).to_file(path)
    return path

"""Masks for weakly labeled and unlabeled chips, from the teacher's probabilities."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import batched

import cv2
import numpy as np

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.core.system import get_cpu_count
from solarscale.datasets.chips import ChipSample, ChipWrapper
from solarscale.datasets.weak_labels import WeakChip

_PANEL_THRESHOLD = 0.5
_BACKGROUND_THRESHOLD = 0.38
"""Just above the ensemble's weight in the fusion, so that the encoder can overrule it."""
DOUBTFUL_PROBABILITY = (_BACKGROUND_THRESHOLD + _PANEL_THRESHOLD) / 2
"""Pixels of this probability are ignored."""
_MIN_CONFIDENCE = 0.78
"""Of an object in unlabeled imagery. The encoder and the ensemble must both support it."""
_MIN_CONFIDENCE_WITH_LABEL = 0.6
"""Of an object where a box or a presence label says that there is one."""
_MIN_BOX_FILL = 0.15
_IGNORE_KERNEL = np.ones((5, 5), np.uint8)
_CHIPS_PER_GROUP = 64

type ImagePredictor = Callable[[Sequence[np.ndarray]], list[np.ndarray]]
"""From (y, x, band) uint8 images to their (y, x) panel probabilities."""


@dataclass(frozen=True)
class PseudoLabeledChip(ChipWrapper):
    """A chip with a model-made mask. It implements `Chip`.

    Attributes:
        chip: The imagery.
        encoded_labels: The zlib-compressed (y, x) uint8 labels.
        has_panels: Whether they mark a panel.
    """

    encoded_labels: bytes = field(repr=False)
    has_panels: bool

    @property
    def identity(self) -> str:
        """Text that changes whenever the pixels or labels do."""
        return f"{self.chip.identity}, {hashlib.sha256(self.encoded_labels).hexdigest()}"

    def load(self) -> ChipSample:
        """Read the pixels and decode the labels."""
        pixels = self.chip.load().pixels
        labels = np.frombuffer(bytearray(zlib.decompress(self.encoded_labels)), np.uint8)
        return ChipSample(pixels, labels.reshape(pixels.shape[:2]))


def compute_pseudo_labels(
    chip: WeakChip, labels: np.ndarray, probability: np.ndarray
) -> np.ndarray:
    """Combine a chip's weak labels with the teacher's prediction.

    Args:
        chip: The boxes or the presence label.
        labels: (y, x) uint8, as `chip.chip` loads them.
        probability: (y, x) panel probability.

    Returns:
        (y, x) uint8: 1 on confident objects, 0 on confident background, and `IGNORE_LABEL`
        elsewhere. A box or presence label that the teacher cannot confirm is ignored, never
        background.
    """
    is_unknown = chip.compute_unknown_mask(labels)
    probability = probability * is_unknown
    has_label = chip.has_presence_label or chip.boxes is not None
    min_confidence = _MIN_CONFIDENCE_WITH_LABEL if has_label else _MIN_CONFIDENCE
    is_panel, is_rejected = _classify_objects(probability, min_confidence)

    result = labels.copy()
    is_near_rejected = cv2.dilate(is_rejected.view(np.uint8), _IGNORE_KERNEL).view(bool)
    result[is_unknown & (is_near_rejected | (probability >= _BACKGROUND_THRESHOLD))] = IGNORE_LABEL
    if chip.has_presence_label and not is_panel.any():
        result[...] = IGNORE_LABEL
    for box in chip.boxes or ():
        box_pixels = is_panel[box.slices]
        if box_pixels.sum() < _MIN_BOX_FILL * box_pixels.size:
            result[box.slices] = IGNORE_LABEL
    result[is_panel] = 1
    return result


def _classify_objects(
    probability: np.ndarray, min_confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return masks of the objects whose mean probability reaches `min_confidence`, and the rest."""
    is_object = probability >= _PANEL_THRESHOLD
    if not is_object.any():
        return is_object, is_object
    count, component_labels = cv2.connectedComponents(is_object.view(np.uint8))
    components = np.asarray(component_labels, np.int32)
    indices = components[is_object]
    probability_sums = np.bincount(indices, probability[is_object], count)
    is_confident = probability_sums >= min_confidence * np.bincount(indices, minlength=count)
    is_panel = is_object & is_confident[components]
    return is_panel, is_object & ~is_panel


def label_chips(
    chips: Sequence[WeakChip], predict_images: ImagePredictor, progress: ProgressCallback
) -> list[bytes]:
    """Return the `PseudoLabeledChip.encoded_labels` of each chip."""

    def encode_labels(chip: WeakChip, sample: ChipSample, probability: np.ndarray) -> bytes:
        return zlib.compress(compute_pseudo_labels(chip, sample.labels, probability).tobytes(), 1)

    encoded_labels: list[bytes] = []
    with ThreadPoolExecutor(min(get_cpu_count(), 8)) as executor:
        for group in batched(chips, _CHIPS_PER_GROUP, strict=False):
            samples = list(executor.map(lambda weak_chip: weak_chip.chip.load(), group))
            probabilities = predict_images([sample.pixels for sample in samples])
            encoded_labels += executor.map(encode_labels, group, samples, probabilities)
            progress(ProgressEvent("Labeling imagery", len(encoded_labels), len(chips)))
    return encoded_labels


def attach_labels(chip: WeakChip, encoded_labels: bytes) -> PseudoLabeledChip | None:
    """Return the chip with its labels, or None if every pixel is ignored."""
    labels = zlib.decompress(encoded_labels)
    if labels.count(IGNORE_LABEL) == len(labels):
        return None
    return PseudoLabeledChip(chip.chip, encoded_labels, has_panels=1 in labels)


def serialize_labels(encoded_labels: Sequence[bytes]) -> bytes:
    """Pack the result of `label_chips` into one file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for index, data in enumerate(encoded_labels):
            archive.writestr(str(index), data)
    return buffer.getvalue()


def deserialize_labels(data: bytes) -> list[bytes]:
    """Reverse `serialize_labels`."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return [archive.read(name) for name in archive.namelist()]

"""Masks from weak labels and the teacher's probabilities."""

import numpy as np
import pytest

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.progress import ignore_progress
from solarscale.datasets.weak_labels import WeakChip
from solarscale.geo.window import Window
from solarscale.training.pseudo_labels import (
    attach_labels,
    compute_pseudo_labels,
    deserialize_labels,
    label_chips,
    serialize_labels,
)
from tests.helpers.chips import paint_chip

SHAPE = (40, 48)
OBJECT = Window(10, 10, 20, 20)


def compute_labels(object_probability, labels=None, **weak_labels):
    probability = np.zeros(SHAPE, np.float32)
    probability[OBJECT.slices] = object_probability
    labels = np.zeros(SHAPE, np.uint8) if labels is None else labels
    return compute_pseudo_labels(WeakChip(None, **weak_labels), labels, probability)


@pytest.mark.parametrize(
    ("probability", "weak_labels", "expected_object", "expected_background"),
    [
        (0.9, {}, 1, 0),
        (0.7, {}, IGNORE_LABEL, 0),
        (0.4, {}, IGNORE_LABEL, 0),
        (0.3, {}, 0, 0),
        (0.7, {"has_presence_label": True}, 1, 0),
        (0.3, {"has_presence_label": True}, IGNORE_LABEL, IGNORE_LABEL),
        (0.7, {"boxes": (OBJECT.pad(2),)}, 1, 0),
        (0.3, {"boxes": (OBJECT.pad(2),)}, IGNORE_LABEL, 0),
        (0.9, {"boxes": ()}, 0, 0),
    ],
)
def test_pseudo_labels_combine_probability_and_weak_labels(
    probability, weak_labels, expected_object, expected_background
):
    labels = compute_labels(probability, **weak_labels)
    assert (labels[OBJECT.slices] == expected_object).all()
    assert (labels[30:] == expected_background).all()


def test_remainder_of_mostly_empty_box_is_ignored():
    labels = compute_labels(0.9, boxes=(Window(0, 0, *SHAPE),))
    assert np.unique_counts(labels).values.tolist() == [1, IGNORE_LABEL]


def test_nodata_stays_ignored():
    assert (compute_labels(0.9, np.full(SHAPE, IGNORE_LABEL, np.uint8)) == IGNORE_LABEL).all()


def test_labels_survive_serialization_in_order():
    def predict_blue_pixels(images):
        return [(image[..., 2] > 200).astype(np.float32) for image in images]

    chips = [paint_chip(SHAPE, [OBJECT.translate(index, 0)]) for index in range(12)]
    expected = [chip.sample.labels.copy() for chip in chips]
    for chip in chips:
        chip.sample.labels[:] = 0
    weak_chips = [WeakChip(chip, has_presence_label=True) for chip in (*chips, paint_chip(SHAPE))]
    data = serialize_labels(label_chips(weak_chips, predict_blue_pixels, ignore_progress))
    *labeled, unconfirmed = map(attach_labels, weak_chips, deserialize_labels(data), strict=True)
    assert unconfirmed is None
    assert all(chip.has_panels for chip in labeled)
    assert np.array_equal([chip.load().labels for chip in labeled], expected)

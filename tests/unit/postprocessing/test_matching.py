"""Greedy one-to-one matching."""

import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from solarscale.postprocessing.components import allocate_components
from solarscale.postprocessing.matching import match_detections, select_greedy_pairs

SEEDS = st.integers(0, 9999)


def build_objects(boxes, scores=250):
    objects = allocate_components(len(boxes))
    objects["geometry"] = [shapely.box(*box) for box in boxes]
    objects["pixels"] = 1
    objects["score"] = scores
    return objects


def test_match_detections_prefers_highest_confidence():
    truths = build_objects([(0, 0, 10, 10), (50, 0, 60, 10)])
    detections = build_objects([(0, 0, 10, 10), (0, 0, 10, 2), (50, 0, 60, 1.9)], [100, 200, 250])
    assert match_detections(detections, truths).tolist() == [-1, 0, -1]


@given(seed=SEEDS)
def test_match_detections_is_one_to_one_and_independent_of_order(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 30, (2, 12, 2))
    detection_boxes, truth_boxes = np.concatenate([corners, corners + 10], axis=-1)
    detections = build_objects(detection_boxes, scores=rng.permutation(12))
    truths = build_objects(truth_boxes)
    order = rng.permutation(12)
    matches = match_detections(detections, truths)
    assert len(set(matches[matches >= 0])) == np.count_nonzero(matches >= 0)
    assert np.array_equal(match_detections(detections[order], truths), matches[order])


@given(seed=SEEDS, pair_count=st.integers(0, 60))
def test_select_greedy_pairs_matches_sequential_search(seed, pair_count):
    rng = np.random.default_rng(seed)
    pairs = rng.integers(10, size=(2, pair_count))
    costs = rng.integers(5, size=pair_count)
    is_allowed = rng.random(pair_count) < 0.8
    expected = np.zeros(pair_count, bool)
    for index in np.argsort(costs, stable=True):
        has_conflict = (pairs[:, expected] == pairs[:, [index]]).any()
        expected[index] = is_allowed[index] and not has_conflict
    assert np.array_equal(select_greedy_pairs(pairs, costs, is_allowed), expected)

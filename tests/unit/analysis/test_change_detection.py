"""The settings, matching and bookkeeping of change detection."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from solarscale.analysis.alignment.settings import ChangeOptions, ChangeSettings
from solarscale.analysis.change_detection.reinference import DISABLED_IMAGERY
from solarscale.analysis.change_detection.site_ids import RowMembers
from solarscale.postprocessing.matching import select_greedy_pairs


def test_change_options_match_settings_fields():
    assert ChangeOptions.__optional_keys__ == set(ChangeSettings.model_fields)
    assert not ChangeOptions.__required_keys__


def test_disabled_imagery_keeps_released_fingerprint():
    assert DISABLED_IMAGERY.fingerprint == "aa249af1269a8b2d"


def test_row_members_aggregate_over_all_rows():
    members = RowMembers(indices=np.array([5, 6, 9]), rows=np.array([0, 2, 2]), row_count=4)
    assert members.count_by_row().tolist() == [1, 0, 2, 0]
    assert members.sum_by_row(np.array([1.0, 2.0, 4.0])).tolist() == [1, 0, 6, 0]
    selected = members.select_rows(np.array([2, 3]))
    assert selected.indices.tolist() == [6, 9]
    assert selected.count_by_row().tolist() == [0, 0, 2, 0]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=20))
def test_select_greedy_pairs_equals_sequential_matching(candidates):
    expected = []
    used_left = set()
    used_right = set()
    for left, right in candidates:
        is_selected = left not in used_left and right not in used_right
        expected.append(is_selected)
        if is_selected:
            used_left.add(left)
            used_right.add(right)
    pairs = np.array(candidates, int).reshape(-1, 2).T
    costs = np.arange(len(candidates))
    assert select_greedy_pairs(pairs, costs, np.ones(len(candidates), bool)).tolist() == expected

"""Pinned samples and keys. A change would stop a new sample from extending a stored one."""

import numpy as np
import pytest
import shapely

from benchmarks.first_view import generate_atlas
from solarscale import review_sample
from solarscale.analysis.annotation.annotations import YearReview, get_geometries
from solarscale.analysis.annotation.design import select_random_units
from solarscale.analysis.annotation.geometry import compute_geometry_keys
from solarscale.analysis.annotation.sampling import compute_sample_salt
from solarscale.atlas.store import Atlas


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    path = tmp_path_factory.mktemp("sampling") / "atlas"
    generate_atlas(path, 500, diameter_km=10)
    review_sample(path, detections=6, ground=6)
    return YearReview.open(Atlas.open(path))


def test_compute_sample_salt_is_stable():
    assert compute_sample_salt(0, 2024, "0123456789abcdef") == 4411967768228152447


def test_select_random_units_is_stable():
    assert select_random_units(np.arange(100), 5, salt=12345).tolist() == [28, 19, 96, 53, 64]


def test_compute_geometry_keys_is_stable_and_ignores_vertex_order():
    square = shapely.box(10, 48, 10.001, 48.001)
    assert compute_geometry_keys(np.array([square, square.reverse()])) == ["4eed32b79dcdc93d"] * 2


def test_sampled_detections_are_stable(review):
    detections = review.load_sample().select_rows("detection")
    expected_rows = [237, 73, 396, 249, 384, 317, 135, 252, 23, 76, 491, 103]
    expected_strata = [
        "under 20 m2",
        "under 20 m2, doubtful",
        "from 20 m2",
        "from 20 m2, doubtful",
        "from 60 m2",
        "from 60 m2, doubtful",
    ]
    assert detections["id"].tolist() == [f"generated_2024_{row}" for row in expected_rows]
    assert detections["stratum"].tolist() == expected_strata * 2


def test_sampled_search_units_are_stable(review):
    units = review.load_sample().select_rows("ground")
    expected_strata = ["beside detections", "near detections", "far from detections"]
    assert units["stratum"].tolist() == expected_strata * 2
    assert shapely.bounds(get_geometries(units))[:, :2].round(6).tolist() == [
        [9.993339, 51.031986],
        [10.059173, 51.007532],
        [10.015656, 51.019759],
        [10.048015, 51.003216],
        [10.02793, 50.962939],
        [10.020119, 51.048528],
    ]


def test_stored_sampling_frame_is_stable(review):
    _, frame, _ = review.files.read_sample(review.files.list_samples()[-1])
    assert frame == {
        "run": "2024-generated",
        "model": "b5300e2a385b58d1",
        "seed": 0,
        "installations": 500,
        "area_m2": pytest.approx(17269.363328),
        "large": pytest.approx([43.648951, 6.953171]),
        "observed_m2": 120835280.0,
        "bounds": pytest.approx([9.928773, 50.955055, 10.103850, 51.065529]),
        "join_m": 1.0,
    }

"""Joining components, compared with raster and graph implementations."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, sparse

from solarscale.models.spec import Postprocess
from solarscale.postprocessing.components import find_components
from solarscale.postprocessing.confidence import compute_mean_probability
from solarscale.postprocessing.joining import (
    assemble_installations,
    group_components,
    label_connected_nodes,
)

SEEDS = st.integers(0, 9999)
PAPER_B_SETTINGS = Postprocess(min_piece_m2=0.027, join_m=0.3, min_area_m2=0)


@pytest.fixture
def bridged_components():
    """Three squares, and a small component that would bridge the second gap."""
    mask = np.zeros((20, 60), np.uint8)
    for left in (0, 14, 34):
        mask[0:6, left : left + 6] = 1
    mask[0:2, 26:28] = 1
    return find_components(mask, mask)


@given(seed=SEEDS, fraction=st.floats(0.02, 0.7))
def test_assemble_installations_matches_raster_labeling(seed, fraction):
    rng = np.random.default_rng(seed)
    mask = rng.random((24, 40)) < fraction
    probability = rng.integers(251, size=(24, 40))
    components = find_components(mask.view(np.uint8), probability)
    settings = Postprocess(join_m=0, min_area_m2=0)
    installations = assemble_installations(components, settings, gsd=1).installations
    labels, label_count = ndimage.label(mask, np.ones((3, 3)))
    expected_confidence = ndimage.mean(probability, labels, range(1, label_count + 1)) / 250
    assert shapely.is_valid(installations["geometry"]).all()
    assert shapely.area(installations["geometry"]).tolist() == installations["pixels"].tolist()
    mean_probabilities = compute_mean_probability(installations)
    assert sorted(mean_probabilities) == pytest.approx(sorted(expected_confidence))


def test_assemble_installations_drops_small_components_before_joining(bridged_components):
    assembly = assemble_installations(bridged_components, PAPER_B_SETTINGS, gsd=0.03)
    assert sorted(assembly.installations["pixels"]) == [36, 72]
    assert bridged_components["pixels"][~assembly.is_kept].tolist() == [4]


def test_assemble_installations_never_joins_classes():
    mask = np.array([[1, 1, 2, 2]], np.uint8)
    assembly = assemble_installations(find_components(mask, mask), Postprocess(), gsd=1)
    assert sorted(assembly.installations["label"]) == [1, 2]


def test_group_components_groups_only_what_the_filter_returns(bridged_components):
    def drop_small_groups(components, touching_groups):
        assert touching_groups.tolist() == [0, 1, 2, 3]
        return components[components["pixels"] > 4]

    _, groups = group_components(bridged_components, PAPER_B_SETTINGS, 0.03, drop_small_groups)
    assert groups.tolist() == [0, 0, 2]


@given(seed=SEEDS, edge_count=st.integers(0, 60))
def test_label_connected_nodes_matches_scipy(seed, edge_count):
    edges = np.random.default_rng(seed).integers(40, size=(2, edge_count))
    graph = sparse.coo_array((np.ones(edge_count), edges), (40, 40))
    labels = label_connected_nodes(40, edges)
    _, expected = sparse.csgraph.connected_components(graph)
    assert np.array_equal(labels[:, None] == labels, expected[:, None] == expected)


@pytest.mark.parametrize("block_px", [45, 200])
def test_park_gets_simplified_outline_with_exact_pixel_count(monkeypatch, block_px):
    monkeypatch.setattr("solarscale.postprocessing.joining.MAX_EXACT_VERTICES", 500)
    monkeypatch.setattr("solarscale.postprocessing.components._BATCH_PX", 1000)
    rows, columns = np.indices((100, 200))
    is_notch = (rows % 20 == 0) & (columns % 4 == 1)
    mask = ((rows % 20 < 18) & (columns % 50 < 48) & ~is_notch).astype(np.uint8)
    blocks = {left: mask[:, left : left + block_px] for left in range(0, 200, block_px)}
    components = np.concatenate(
        [find_components(block, block * 200, origin=(0, left)) for left, block in blocks.items()]
    )

    (park,) = assemble_installations(components, Postprocess(join_m=1), 0.3).installations

    assert (park["pixels"], park["score"]) == (mask.sum(), 200 * mask.sum())
    assert (park["row"], park["column"]) == (0, 0)
    assert park["geometry"].is_valid
    assert shapely.get_num_geometries(park["geometry"]) == 20
    assert shapely.get_num_coordinates(park["geometry"]) <= 20 * 7
    assert park["geometry"].area == pytest.approx(mask.sum(), rel=0.05)

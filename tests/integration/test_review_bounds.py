"""Queues, samples of changes, and the bounds of regions and additions."""

import json
import shutil
from dataclasses import astuple

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from solarscale import (
    InputError,
    review_estimate,
    review_export,
    review_import,
    review_queue,
    review_sample,
    stats,
)
from solarscale.analysis.annotation.annotations import Annotation, YearReview, get_geometries
from solarscale.analysis.detections.reader import open_detections
from solarscale.analysis.review.queue import find_current_queue, store_queue
from solarscale.analysis.review.region_bounds import compute_region_bounds
from solarscale.atlas.store import Atlas
from solarscale.geo.regions import Regions
from solarscale.outputs.viewer.review_service import ReviewService
from tests.helpers.reviewer import (
    DETECTED_PANELS,
    DETECTION_COUNT,
    FALSE_DETECTIONS,
    IMAGE_SIZE_PX,
    MISSED_PANELS,
    annotate_sample,
    build_outlines,
    compute_true_area_m2,
    is_true_positive,
    write_image_with_errors,
)
from tests.helpers.years import bind_scan, make_panel, scan_panels


@pytest.fixture(scope="module")
def template_atlas(tmp_path_factory, stub_model_path):
    directory = tmp_path_factory.mktemp("bounds")
    run_scan = bind_scan(stub_model_path, directory / "atlas")
    run_scan(write_image_with_errors(directory), year=2024, block_px=None)
    review_sample(directory / "atlas", detections=20, ground=12)
    return directory / "atlas"


@pytest.fixture
def atlas(template_atlas, tmp_path):
    return shutil.copytree(template_atlas, tmp_path / "atlas")


def open_review(atlas):
    return YearReview.open(Atlas.open(atlas))


def add_annotations(atlas, kind, value, geometries):
    annotations = [Annotation(kind, value, geometry, "panel") for geometry in geometries]
    open_review(atlas).add_annotations(annotations, "test")


def annotate_queue(atlas):
    geometries = get_geometries(find_current_queue(open_review(atlas)).rows)
    is_panel = is_true_positive(geometries)
    annotations = [
        Annotation("detection", "accept" if is_true else "reject", geometry, "panel")
        for geometry, is_true in zip(geometries, is_panel, strict=True)
    ]
    open_review(atlas).add_annotations(annotations, "test")


def edit_layer(path, layer, **columns):
    geopandas.read_file(path, layer=layer).assign(**columns).to_file(path, layer=layer)


def build_request(kind, value, geometry):
    return {"kind": kind, "value": value, "geometry": json.dumps(geometry)}


def test_larger_sample_keeps_omitted_size_and_seed(atlas):
    review_sample(atlas, seed=3)
    annotate_sample(atlas)
    result = review_sample(atlas, detections=40)
    assert (result.detections.sampled, result.detections.counted) == (40, 20)
    assert (result.ground.sampled, result.ground.counted) == (12, 12)


def test_rejections_outside_sample_do_not_count_twice(atlas):
    annotate_sample(atlas, only_sampled_misses=True)
    before = review_estimate(atlas)
    outlines = build_outlines(FALSE_DETECTIONS)
    store_queue(Atlas.open(atlas), 2024, "unregistered", outlines, np.ones(len(outlines)))
    annotate_queue(atlas)
    after = review_estimate(atlas)
    assert after.queue.reviewed == len(FALSE_DETECTIONS)
    assert astuple(after.area_m2) == pytest.approx(astuple(before.area_m2))
    assert after.precision.high == pytest.approx(len(DETECTED_PANELS) / DETECTION_COUNT)


def test_queue_is_ordered_by_kwp_and_tightens_interval(atlas):
    annotate_sample(atlas, only_sampled_misses=True)
    before = review_estimate(atlas).precision
    queue = review_queue(atlas, size=45)
    kwp = [item["kwp"] for item in queue.items]
    assert len(kwp) == 45
    assert kwp == sorted(kwp, reverse=True)

    annotate_queue(atlas)
    after = review_estimate(atlas).precision
    assert after.high - after.low < 0.7 * (before.high - before.low)
    assert after.low <= len(DETECTED_PANELS) / DETECTION_COUNT <= after.high


def test_bounds_allow_for_known_errors(atlas):
    review = open_review(atlas)
    sample = review.load_sample()
    sampled = get_geometries(sample.select_rows("detection"))
    units = get_geometries(sample.select_reviewable_rows("ground"))
    add_annotations(atlas, "detection", "accept", sampled)
    add_annotations(atlas, "ground", "checked", units)
    false_detections = build_outlines(FALSE_DETECTIONS)
    unsampled = false_detections[~shapely.intersects(false_detections, shapely.union_all(sampled))]
    misses = build_outlines(MISSED_PANELS)
    misses = misses[~shapely.intersects(misses, shapely.union_all(units))]
    add_annotations(atlas, "detection", "reject", unsampled[:6])
    add_annotations(atlas, "outline", "added", misses[:1])

    result = review_estimate(atlas)
    assert result.precision.high == pytest.approx(1 - 6 / DETECTION_COUNT)
    assert result.missed.low == 1
    assert result.recall.high < 1


@pytest.mark.parametrize(("gap_px", "missed_count"), [(-0.1, 0), (1, 0), (15, 1)])
def test_outline_beside_detection_counts_by_join_distance(atlas, gap_px, missed_count):
    add_annotations(
        atlas, "detection", "accept", build_outlines(DETECTED_PANELS + FALSE_DETECTIONS)
    )
    add_annotations(atlas, "ground", "checked", build_outlines([(-1, -1, 1300, 1300)]))
    top, _, bottom, right = DETECTED_PANELS[0]
    panel = (top, right + gap_px, bottom, right + gap_px + 10)
    add_annotations(atlas, "outline", "added", build_outlines([panel]))

    result = review_estimate(atlas)
    count, area_m2 = open_detections(Atlas.open(atlas), 2024).compute_totals()
    assert astuple(result.missed) == pytest.approx((missed_count,) * 3)
    assert astuple(result.installations) == (count,) * 3 == (DETECTION_COUNT + missed_count,) * 3
    assert astuple(result.area_m2) == (area_m2,) * 3
    assert result.kwp.low < 0.9 * result.kwp.estimate


def test_outline_outside_imagery_is_refused(atlas, tmp_path):
    outlines = build_outlines([(-40, 10, -20, 30)])
    request = build_request("outline", "added", shapely.geometry.mapping(outlines[0]))
    with pytest.raises(InputError, match="within the scanned imagery"):
        ReviewService(open_review(atlas)).add_annotation(request)
    path = review_export(atlas, out=tmp_path / "review.gpkg").file
    geopandas.GeoDataFrame(geometry=outlines, crs="EPSG:4326").to_file(path, layer="added")
    with pytest.raises(InputError, match="outside the scanned imagery of 2024"):
        review_import(atlas, path)
    assert open_review(atlas).read_annotation_history().empty


def test_geopackage_imports_detection_in_both_queue_and_sample_once(atlas, tmp_path):
    review_queue(atlas, size=DETECTION_COUNT)
    path = review_export(atlas, out=tmp_path / "review.gpkg").file
    edit_layer(path, "queue", verdict="accept")
    assert review_import(atlas, path).verdicts == {"accept": DETECTION_COUNT}
    assert review_import(atlas, path).verdicts == {}
    edit_layer(path, "detections", verdict="reject")
    with pytest.raises(InputError, match="are one detection"):
        review_import(atlas, path)


def test_queue_needs_no_sample(atlas, tmp_path):
    shutil.rmtree(atlas / "reviews")
    review_queue(atlas, size=3)
    service = ReviewService(open_review(atlas))
    assert service.read_state()["annotations"] == {"queue": ["", "", ""]}
    assert service.read_item("queue", 0)["kwp"] > 0
    path = review_export(atlas, out=tmp_path / "review.gpkg").file
    edit_layer(path, "queue", verdict="reject")
    assert review_import(atlas, path).verdicts == {"reject": 3}


def test_region_bounds_match_estimate_and_are_null_without_squares(atlas):
    annotate_sample(atlas, only_sampled_misses=True)
    estimate = review_estimate(atlas)
    rows = open_detections(Atlas.open(atlas), 2024).read().to_pandas()
    values = [[rows["area_m2"].sum(), len(rows), rows["kwp"].sum(), np.nan], [0, 0, 0, np.nan]]
    index = pd.MultiIndex.from_product([[0, 1], [2024]])
    totals = pd.DataFrame(values, index, ["area_m2", "installations", "kwp", "added_kwp"])
    polygons = build_outlines([(-9, -9, IMAGE_SIZE_PX + 9, IMAGE_SIZE_PX + 9), (-90, 0, -50, 40)])

    bounds = compute_region_bounds(Atlas.open(atlas), Regions(["a", "b"], polygons), totals)
    expected = [astuple(getattr(estimate, name))[1:] for name in totals.columns[:3]]
    assert bounds.iloc[0, :6].tolist() == pytest.approx(np.ravel(expected))
    assert bounds.iloc[0, 6:].isna().all()
    assert bounds.iloc[1].isna().all()


def test_first_year_has_no_changes_to_sample(atlas):
    with pytest.raises(InputError, match="first year"):
        review_sample(atlas, changes=10)


def test_change_verdicts_correct_added_capacity_and_tables(run_scan, tmp_path):
    atlas = tmp_path / "atlas"
    panels = [make_panel(plot_index) for plot_index in range(6, 13)]
    scan_panels(run_scan, tmp_path, 2022, panels[:2])
    scan_panels(run_scan, tmp_path, 2024, panels[:6])
    assert review_sample(atlas, changes=50).changes.sampled == 4
    add_annotations(atlas, "detection", "accept", build_outlines(panels[:2]))
    add_annotations(atlas, "outline", "added", build_outlines(panels[6:]))
    units = open_review(atlas).load_sample().select_reviewable_rows("ground")
    add_annotations(atlas, "ground", "checked", get_geometries(units))

    service = ReviewService(open_review(atlas))
    assert service.read_state()["annotations"]["change"] == [""] * 5
    for index, value in enumerate(["existing", "reject", "accept", "accept", "accept"]):
        item = service.read_item("change", index)
        assert item["previous_year"] == 2022
        service.add_annotation(build_request("change", value, item["geometry"]))
    result = review_estimate(atlas)
    changes = pd.read_parquet(atlas / "changes" / "year=2024")
    added = changes[changes["status"] == "added"]
    assert added["area_after_m2"].sum() == pytest.approx(compute_true_area_m2(panels[:3]), 1e-3)
    assert result.added_kwp.estimate == pytest.approx(added["kwp_after"].sum(), 1e-3)
    row = next(row for row in stats(atlas).rows if row["year"] == 2024)
    for name in ("area_m2", "installations", "kwp", "added_kwp"):
        bounds = astuple(getattr(result, name))[1:]
        assert (row[f"{name}_low"], row[f"{name}_high"]) == pytest.approx(bounds)
    assert row["kwp"] == pytest.approx(result.kwp.estimate)
    assert review_sample(atlas, changes=60).changes.reviewed == 5

    path = review_export(atlas, out=tmp_path / "review.gpkg").file
    edit_layer(path, "changes", verdict="new")
    assert review_import(atlas, path).verdicts == {"accept": 2}
    assert review_import(atlas, path).verdicts == {}
    counts = [open_detections(Atlas.open(atlas), year).compute_totals()[0] for year in (2022, 2024)]
    assert counts == [2, 7]

"""The `review` commands: corrected totals, GeoPackage round trips and training labels."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import solarscale
from solarscale import (
    InputError,
    review_estimate,
    review_export,
    review_import,
    review_labels,
    review_sample,
)
from solarscale.analysis.annotation.annotations import Annotation, YearReview, get_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.constants import RGB_BANDS
from solarscale.datasets.chips import ChipSpec, Dataset
from solarscale.datasets.loading import open_chips
from tests.helpers.models import build_tiny_config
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
from tests.helpers.synthetic import paint_panels, write_raster

TRUE_PANELS = DETECTED_PANELS + MISSED_PANELS
TRUE_COUNT = len(TRUE_PANELS)
PIXEL_AREA_M2 = 0.09


@pytest.fixture(scope="module")
def image_path(tmp_path_factory):
    return write_image_with_errors(tmp_path_factory.mktemp("review"))


@pytest.fixture(scope="module")
def template_atlas(image_path, stub_model_path):
    path = image_path.parent / "atlas"
    solarscale.scan(image_path, year=2024, out=path, model=stub_model_path, ray="off")
    review_sample(path)
    return path


@pytest.fixture
def atlas(template_atlas, tmp_path):
    """An atlas whose sample contains every detection and search unit."""
    return shutil.copytree(template_atlas, tmp_path / "atlas")


@pytest.fixture
def geopackage_path(atlas, tmp_path):
    return review_export(atlas, out=tmp_path / "review.gpkg").file


def open_review(atlas):
    return YearReview.open(Atlas.open(atlas))


def annotate_panels(atlas, kind, value, *panels):
    annotations = [Annotation(kind, value, outline, "panel") for outline in build_outlines(panels)]
    open_review(atlas).add_annotations(annotations, "test")


def get_item_geometries(review, kind):
    return get_geometries(review.load_sample().select_reviewable_rows(kind))


def approx_point_interval(value):
    """Match an interval whose estimate and both bounds equal `value`."""
    return pytest.approx((value,) * 3, rel=1e-4)


def edit_layer(path, layer, transform_rows):
    transform_rows(geopandas.read_file(path, layer=layer)).to_file(path, layer=layer)


def test_estimate_has_no_totals_before_review(atlas):
    assert review_estimate(atlas).installations is None


def test_estimate_is_exact_after_complete_review(atlas):
    annotate_sample(atlas)
    result = review_estimate(atlas)
    true_positive_count = len(DETECTED_PANELS)
    assert astuple(result.installations) == approx_point_interval(TRUE_COUNT)
    assert astuple(result.area_m2) == approx_point_interval(compute_true_area_m2(TRUE_PANELS))
    assert astuple(result.precision) == approx_point_interval(true_positive_count / DETECTION_COUNT)
    assert astuple(result.recall) == approx_point_interval(true_positive_count / TRUE_COUNT)


def test_estimate_command_prints_json(atlas, run_cli):
    annotate_sample(atlas)
    output = json.loads(run_cli("review", "estimate", atlas, "--json").stdout)
    assert output["missed"]["estimate"] == pytest.approx(len(MISSED_PANELS))


def test_annotations_are_stored_as_partitioned_geoparquet(atlas):
    annotate_sample(atlas)
    rows = geopandas.read_parquet(atlas / "reviews" / "verdicts")
    assert set(rows["year"]) == {2024}
    assert set(rows["verdict"]) == {"accept", "reject", "checked", "added"}


def test_small_samples_are_unbiased(atlas):
    estimates = []
    for seed in range(10):
        shutil.rmtree(atlas / "reviews")
        review_sample(atlas, detections=30, ground=14, seed=seed)
        annotate_sample(atlas, only_sampled_misses=True)
        estimates.append(astuple(review_estimate(atlas).installations))
    estimates, lows, highs = np.array(estimates).T
    assert 1 < estimates.std() < 12
    assert estimates.mean() == pytest.approx(TRUE_COUNT, abs=estimates.std())
    assert np.mean((lows <= TRUE_COUNT) & (highs >= TRUE_COUNT)) >= 0.8


def test_small_sample_of_fully_reviewed_year_is_exact(atlas):
    annotate_sample(atlas)
    result = review_sample(atlas, detections=30, ground=14, seed=1)
    assert (result.detections.counted, result.ground.counted) == (30, 14)
    assert astuple(result.installations) == (TRUE_COUNT,) * 3


def test_area_upper_bound_imputes_size_of_detected_farm(run_scan, tmp_path):
    roofs = [(20, left, 30, left + 10) for left in range(20, 2000, 100)]
    farm = (100, 100, 400, 400)
    run_scan(write_raster(tmp_path / "a.tif", paint_panels((600, 2100), [*roofs, farm])))
    review_sample(tmp_path / "atlas", ground=6)
    review = open_review(tmp_path / "atlas")
    detections = get_item_geometries(review, "detection")
    search_units = get_item_geometries(review, "ground")
    tiny_panels = shapely.buffer(shapely.point_on_surface(search_units), 1e-6)
    annotations = [Annotation("detection", "accept", polygon, "panel") for polygon in detections]
    annotations += [Annotation("ground", "checked", polygon) for polygon in search_units]
    annotations += [Annotation("outline", "added", polygon, "panel") for polygon in tiny_panels]
    review.add_annotations(annotations, "test")

    result = review_estimate(tmp_path / "atlas")
    mapped_m2 = review.load_sample().frame.area_m2
    unsampled_count = result.missed.estimate - len(tiny_panels)
    assert unsampled_count > 5
    assert result.area_m2.estimate == pytest.approx(mapped_m2, abs=2)
    assert result.area_m2.high > mapped_m2 + 0.9 * unsampled_count * mapped_m2 / len(detections)


def test_estimate_note_counts_missing_annotations(atlas):
    detection_count, unit_count = map(int, re.findall(r"\d+", review_estimate(atlas).notes[0]))
    review = open_review(atlas)
    detections = get_item_geometries(review, "detection")[:detection_count]
    search_units = get_item_geometries(review, "ground")[:unit_count]
    annotations = [Annotation("detection", "accept", polygon) for polygon in detections]
    annotations += [Annotation("ground", "checked", polygon) for polygon in search_units]

    review.add_annotations(annotations[1:], "test")
    assert "1 of the detections, and 0 of" in review_estimate(atlas).notes[-1]
    review.add_annotations(annotations[:1], "test")
    assert review_estimate(atlas).installations


def test_larger_sample_extends_smaller_sample(atlas):
    def draw_geometries(detection_count):
        review_sample(atlas, detections=detection_count, ground=detection_count // 2)
        sample = open_review(atlas).load_sample()
        return [
            shapely.to_wkb(get_geometries(sample.select_rows(kind))).tolist()
            for kind in ("detection", "ground")
        ]

    for smaller, larger in zip(draw_geometries(20), draw_geometries(40), strict=True):
        assert smaller == larger[: len(smaller)] != larger


@pytest.mark.parametrize(("name", "size"), [("detections", 0), ("ground", 20_001)])
def test_sample_rejects_size_out_of_range(atlas, name, size):
    with pytest.raises(InputError, match=f"{name}={size} is out of range"):
        review_sample(atlas, **{name: size})


def test_estimate_counts_redrawn_extended_and_duplicate_outlines_once(atlas):
    annotate_sample(atlas)
    top, left, bottom, right = DETECTED_PANELS[0]
    redrawn = (top, left, top + 4, left + 4)
    other_top, other_left, _, other_right = DETECTED_PANELS[1]
    extension = (other_top, other_left, other_top + 2, other_right + 10)
    duplicate = np.add(MISSED_PANELS[0], 0.01)
    annotate_panels(atlas, "detection", "reject", DETECTED_PANELS[0])
    annotate_panels(atlas, "outline", "added", redrawn, extension, duplicate)

    result = review_estimate(atlas)
    change_px = 16 - (bottom - top) * (right - left) + 20
    expected_m2 = compute_true_area_m2(TRUE_PANELS) + change_px * PIXEL_AREA_M2
    assert astuple(result.installations) == approx_point_interval(TRUE_COUNT)
    assert result.area_m2.estimate == pytest.approx(expected_m2, abs=0.1)


def test_unsure_annotations_widen_interval(atlas):
    annotate_sample(atlas)
    annotate_panels(atlas, "detection", "unsure", *DETECTED_PANELS[:2])
    expected = (TRUE_COUNT - 1, TRUE_COUNT - 2, TRUE_COUNT)
    assert astuple(review_estimate(atlas).installations) == pytest.approx(expected)


def test_unannotated_item_excludes_later_items_of_its_stratum(atlas):
    review = annotate_sample(atlas)
    geometry = review.load_sample().rows["geometry"][30]
    review.add_annotations([Annotation("detection", "withdrawn", geometry)], "test")
    result = review_estimate(atlas)
    assert result.detections.counted < result.detections.reviewed == result.detections.sampled - 1
    assert "open items" in result.notes[0]


def test_annotations_survive_rescan_and_prune(atlas, image_path, run_scan):
    annotate_sample(atlas)
    run_scan(image_path, block_px=None, postprocess={"min_area_m2": 12})
    assert solarscale.prune(atlas).runs
    result = review_estimate(atlas)
    assert astuple(result.installations) == approx_point_interval(TRUE_COUNT)
    assert "scanned again" in result.notes[0]

    new_result = review_sample(atlas)
    assert 0 < new_result.detections.reviewed == new_result.detections.sampled < DETECTION_COUNT
    # A search unit that lost a detection has new area, so it is no longer checked.
    assert 0 < new_result.ground.reviewed < new_result.ground.sampled


def test_estimate_requires_new_sample_after_coverage_changes(atlas, image_path, run_scan, tmp_path):
    annotate_sample(atlas)
    extra_image = write_raster(tmp_path / "extra.tif", paint_panels((256, 256)), top=IMAGE_SIZE_PX)
    run_scan([image_path, extra_image], block_px=None)
    result = review_estimate(atlas)
    assert result.installations is None
    assert "new sample" in result.notes[0]


def test_annotations_of_unchanged_file_survive_added_file(atlas, image_path, run_scan, tmp_path):
    annotate_sample(atlas)
    extra_image = write_raster(tmp_path / "extra.tif", paint_panels((256, 256)), top=IMAGE_SIZE_PX)
    run_scan([image_path, extra_image], block_px=None)
    assert review_sample(atlas).detections.reviewed == DETECTION_COUNT


def test_review_survives_copy_of_imagery_and_later_rescan(atlas, image_path, run_scan, tmp_path):
    annotate_sample(atlas)
    copied_path = shutil.copy(image_path, tmp_path / "copy.tif")
    run_scan(copied_path, block_px=None, replace=True)
    run_scan(copied_path, block_px=None, postprocess={"min_area_m2": 12})
    assert astuple(review_estimate(atlas).installations) == approx_point_interval(TRUE_COUNT)


def test_review_does_not_apply_to_other_imagery(
    atlas, geopackage_path, image_path, run_scan, tmp_path
):
    annotate_sample(atlas)
    pixels = paint_panels((IMAGE_SIZE_PX, IMAGE_SIZE_PX), DETECTED_PANELS[:3], seed=5)
    run_scan(write_raster(tmp_path / "other.tif", pixels), block_px=None, replace=True)
    edit_layer(geopackage_path, "detections", lambda rows: rows.assign(verdict="accept"))
    review_import(atlas, geopackage_path)

    assert solarscale.stats(atlas).corrected[0].installations is None
    with pytest.raises(InputError, match="no verdicts"):
        review_labels(atlas, out=tmp_path / "labels")
    assert review_sample(atlas).detections.reviewed == 0

    run_scan(image_path, block_px=None, replace=True)
    assert review_estimate(atlas).detections.reviewed == DETECTION_COUNT


@pytest.mark.parametrize("is_same_imagery", [True, False])
def test_review_without_imagery_ids_follows_the_results(run_scan, tmp_path, is_same_imagery):
    atlas = tmp_path / "atlas"
    run_scan(write_raster(tmp_path / "a.tif", paint_panels((256, 256), [(20, 20, 40, 40)])))
    next(atlas.glob("runs/*/imagery.parquet")).unlink()
    manifest_path = atlas / "atlas.json"
    manifest = json.loads(manifest_path.read_text())
    del manifest["years"]["2024"]["totals"]["brightness_samples"]
    manifest_path.write_text(json.dumps(manifest))
    review_sample(atlas)
    annotate_sample(atlas)
    panel = (20, 20, 40, 40) if is_same_imagery else (90, 90, 110, 110)

    run_scan(write_raster(tmp_path / "a.tif", paint_panels((256, 256), [panel])))

    assert (review_estimate(atlas).installations is not None) == is_same_imagery


def test_review_survives_repair_of_lost_run(atlas, image_path, run_scan):
    annotate_sample(atlas)
    shutil.rmtree(atlas / "runs")
    run_scan(image_path, block_px=None)
    assert astuple(review_estimate(atlas).installations) == approx_point_interval(TRUE_COUNT)


def test_geopackage_path_may_contain_archive_delimiters(atlas, tmp_path):
    (tmp_path / "solar!").mkdir()
    path = review_export(atlas, out=tmp_path / "solar!" / "a;b?.gpkg").file
    assert review_import(atlas, path).verdicts == {}


def test_labels_do_not_replace_edited_file(atlas, tmp_path):
    annotate_sample(atlas)
    review_labels(atlas, out=tmp_path)
    path = Path(review_labels(atlas, out=tmp_path).labelled_area)
    path.write_text("edited")
    with pytest.raises(InputError, match="overwrite=True"):
        review_labels(atlas, out=tmp_path)
    assert path.read_text() == "edited"


def test_review_command_rejects_repeated_option(atlas, run_cli):
    assert run_cli("review", "estimate", atlas, "--year", 2023, "--year", 2024).exit_code == 2


def test_review_supports_year_without_detections(run_scan, tmp_path):
    run_scan(write_raster(tmp_path / "a.tif", paint_panels((400, 400))))
    review_sample(tmp_path / "atlas")
    review = annotate_sample(tmp_path / "atlas")
    result = review_estimate(tmp_path / "atlas")
    assert result.precision is None
    assert result.installations.estimate > 0
    searched_m2 = review.load_sample().select_rows("ground")["area_m2"].sum()
    assert searched_m2 == pytest.approx(compute_true_area_m2([(0, 0, 400, 400)]), rel=1e-3)


def test_geopackage_round_trip_gives_exact_estimate(atlas, tmp_path, run_cli):
    path = tmp_path / "review.gpkg"
    assert run_cli("review", "export", atlas, "--out", path).exit_code == 0
    assert review_import(atlas, path).verdicts == {}

    def annotate_detections(rows):
        return rows.assign(verdict=np.where(is_true_positive(rows.geometry), " Yes", "REJECT"))

    outlines = geopandas.GeoDataFrame(geometry=build_outlines(MISSED_PANELS), crs="EPSG:4326")
    edit_layer(path, "detections", annotate_detections)
    edit_layer(path, "ground", lambda rows: rows.assign(verdict="checked"))
    edit_layer(path, "added", lambda rows: pd.concat([rows, outlines]))
    assert f"{len(MISSED_PANELS)} added" in run_cli("review", "import", atlas, path).stdout
    expected_m2 = compute_true_area_m2(TRUE_PANELS)
    assert astuple(review_estimate(atlas).area_m2) == approx_point_interval(expected_m2)
    assert review_import(atlas, path).verdicts == {}


def test_export_rejects_existing_file(atlas, geopackage_path, run_cli):
    result = run_cli("review", "export", atlas, "--out", geopackage_path)
    assert result.exit_code == 2
    assert "--overwrite" in result.stderr


def test_export_writes_stable_layers_and_columns(geopackage_path):
    columns_by_layer = {
        layer: list(geopandas.read_file(geopackage_path, layer=layer).columns)
        for layer in geopandas.list_layers(geopackage_path)["name"]
    }
    assert columns_by_layer == {
        "detections": ["item", "verdict", "area_m2", "confidence", "exported", "key", "geometry"],
        "ground": ["item", "verdict", "area_m2", "exported", "key", "geometry"],
        "added": ["class", "geometry"],
        "mapped": ["id", "area_m2", "confidence", "geometry"],
        "about": ["year", "sample", "export"],
        "exported_outlines": ["key"],
    }


def test_import_of_old_geopackage_keeps_newer_annotations(atlas, tmp_path):
    annotate_sample(atlas)
    path = review_export(atlas, out=tmp_path / "review.gpkg").file
    annotate_panels(atlas, "detection", "reject", DETECTED_PANELS[0])
    annotate_panels(atlas, "outline", "added", (0, 0, 3, 3))
    edit_layer(path, "added", lambda rows: rows[1:])
    edit_layer(path, "ground", lambda rows: rows[3:].assign(verdict=None))
    assert review_import(atlas, path).verdicts == {"withdrawn": 1}
    assert review_import(atlas, path).verdicts == {}
    result = review_estimate(atlas)
    assert astuple(result.missed) == approx_point_interval(len(MISSED_PANELS))
    assert astuple(result.installations) == approx_point_interval(TRUE_COUNT - 1)


def test_import_ignores_rounding_but_stores_reshaped_detection(atlas, geopackage_path):
    def shift_by_millimeter(rows):
        return rows.set_geometry(rows.to_crs("EPSG:3035").translate(0.001))

    def shrink_first_row(rows):
        return rows[:1].set_geometry(rows[:1].scale(0.5, 0.5))

    edit_layer(geopackage_path, "detections", shift_by_millimeter)
    assert review_import(atlas, geopackage_path).verdicts == {}
    edit_layer(geopackage_path, "detections", shrink_first_row)
    assert review_import(atlas, geopackage_path).verdicts == {"reject": 1, "added": 1}


def test_import_stores_nothing_if_one_value_is_invalid(atlas, geopackage_path):
    def set_invalid_last_value(rows):
        return rows.assign(verdict=["accept"] * (len(rows) - 1) + ["ok?"])

    edit_layer(geopackage_path, "detections", set_invalid_last_value)
    with pytest.raises(InputError, match=r"item \d+ of 'detections' has the verdict 'ok\?'"):
        review_import(atlas, geopackage_path)
    assert review_estimate(atlas).detections.reviewed == 0


def test_import_rejects_geopackage_of_other_atlas(atlas, geopackage_path):
    edit_layer(geopackage_path, "detections", lambda rows: rows.assign(verdict="accept"))
    with closing(sqlite3.connect(geopackage_path, autocommit=True)) as connection:
        connection.execute("update about set sample = 'other'")
    with pytest.raises(InputError, match="another atlas"):
        review_import(atlas, geopackage_path)
    assert review_estimate(atlas).detections.reviewed == 0


def test_import_rejects_missing_file(atlas, tmp_path):
    with pytest.raises(InputError, match="is missing"):
        review_import(atlas, tmp_path / "missing.gpkg")


def test_labels_require_annotations(atlas, tmp_path):
    with pytest.raises(InputError, match="no verdicts"):
        review_labels(atlas, out=tmp_path / "labels")


def test_labeled_area_excludes_unannotated_and_unsure_detections(atlas, tmp_path):
    annotate_sample(atlas)
    annotate_panels(atlas, "detection", "withdrawn", DETECTED_PANELS[0])
    annotate_panels(atlas, "detection", "unsure", DETECTED_PANELS[1])
    result = review_labels(atlas, out=tmp_path / "labels")
    labels = geopandas.read_file(result.labels).union_all()
    labeled_area = geopandas.read_file(result.labelled_area).union_all()
    assert shapely.intersects(labels, build_outlines(DETECTED_PANELS[2:] + MISSED_PANELS)).all()
    assert shapely.covers(labeled_area, build_outlines(FALSE_DETECTIONS)).all()
    assert not labels.intersects(build_outlines(FALSE_DETECTIONS)).any()
    assert not shapely.intersects(labeled_area, build_outlines(DETECTED_PANELS[:2])).any()


def test_labeled_area_stays_valid_after_reprojection(atlas, tmp_path):
    """A vertex that almost touches a long edge may cross it once the edge is reprojected."""
    west, south = np.subtract(build_outlines(DETECTED_PANELS[:1])[0].bounds[:2], 0.002)
    side = 0.001
    gap = 1e-12
    triangles = [
        shapely.Polygon([(west + side / 2, y), (west, y + height), (west + side, y + height)])
        for y, height in ((south - gap, -side), (south + side + gap, side))
    ]
    outlines = [shapely.box(west, south, west + side, south + side), *triangles]
    annotations = [Annotation("outline", "added", outline, "panel") for outline in outlines]
    annotations += [
        Annotation("detection", "unsure", outline.envelope, "panel") for outline in outlines
    ]
    open_review(atlas).add_annotations(annotations, "test")
    labeled_area = geopandas.read_file(review_labels(atlas, out=tmp_path / "labels").labelled_area)
    assert labeled_area.dissolve().to_crs("EPSG:32632").is_valid.all()


@pytest.fixture
def partial_labels(atlas, tmp_path):
    """The result of `review_labels` after a partial review."""
    annotate_panels(atlas, "detection", "accept", *DETECTED_PANELS[:12])
    annotate_panels(atlas, "detection", "reject", *FALSE_DETECTIONS[:3])
    annotate_panels(atlas, "outline", "added", *MISSED_PANELS[:2])
    return review_labels(atlas, out=tmp_path / "labels")


def test_labels_rasterize_to_annotated_pixels(partial_labels):
    dataset = Dataset(
        images=partial_labels.images[0],
        labels=partial_labels.labels,
        labelled_area=partial_labels.labelled_area,
    )
    chips = open_chips(dataset, ChipSpec(0.3, RGB_BANDS, ("ground", "panel")))
    samples = [chip.load() for chip in chips]
    blue_values = np.concatenate([sample.pixels[..., 2].ravel() for sample in samples])
    labels = np.concatenate([sample.labels.ravel() for sample in samples])
    for blue_value, label, panels in (
        (220, 1, DETECTED_PANELS[:12]),
        (220, 0, FALSE_DETECTIONS[:3]),
        (40, 1, MISSED_PANELS[:2]),
    ):
        pixel_count = sum((bottom - top) * (right - left) for top, left, bottom, right in panels)
        assert np.count_nonzero((blue_values == blue_value) & (labels == label)) == pixel_count


def test_train_accepts_review_labels(partial_labels, tmp_path):
    inherited_keys = ("init", "ensemble", "screen")
    config = {
        key: value for key, value in build_tiny_config(1, 2).items() if key not in inherited_keys
    }
    result = solarscale.train(
        partial_labels.images[0],
        partial_labels.labels,
        out=tmp_path / "model",
        ray="off",
        labelled_area=partial_labels.labelled_area,
        start_from=partial_labels.model,
        config=config,
    )
    assert result.validation["objects"] > 0

"""Tests of the `evaluate` command against scikit-learn, worked examples, and scans."""

import csv
import json
import subprocess
import sys
import tracemalloc

import cv2
import geopandas
import numpy as np
import pytest
import safetensors.torch
import shapely
import torch
from scipy import ndimage
from sklearn import metrics as sklearn_metrics

import solarscale
from solarscale import InputError
from solarscale.evaluation.evaluate import run_evaluation
from solarscale.evaluation.options import EvaluateOptions
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.models.artifact import Model
from solarscale.models.cascade import Cascade
from solarscale.models.networks.container import Networks
from solarscale.models.runner import load_runner
from solarscale.models.spec import ModelSpec
from solarscale.postprocessing.components import compute_pixel_mask
from tests.helpers.labels import draw_mask, write_chip, write_polygons
from tests.helpers.models import build_stub_model, generate_panel_boxes
from tests.helpers.synthetic import PANEL_COLOR, build_panel_frame, paint_panels, write_raster

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

# (top, left, bottom, right) boxes, named for their role in `mosaic_dataset`.
TRUE_POSITIVE = (20, 30, 32, 50)
ON_BLOCK_CORNER = (250, 248, 264, 262)
LOW_CONFIDENCE = (60, 300, 70, 320)
FALSE_NEGATIVE = (100, 100, 110, 110)
FALSE_POSITIVE = (300, 40, 310, 55)
LABELED_BOXES = [TRUE_POSITIVE, ON_BLOCK_CORNER, LOW_CONFIDENCE, FALSE_NEGATIVE]


def get_counts(scores):
    """Return the numbers of true objects, detections and true positives."""
    return scores["truths"], scores["detections"], scores["hits"]


def evaluate_chips(directory, model_path, gsd=0.3, **options):
    return solarscale.evaluate(
        directory / "masks", images=directory / "images", model=model_path, gsd=gsd, **options
    )


def save_model(model, directory):
    model.save(directory / "model")
    return directory / "model"


def read_csv_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def iter_tiles(array):
    """Yield the name, top, left and contents of the four 256 px tiles of `array`."""
    for row, column in np.ndindex(2, 2):
        top = row * 256
        left = column * 256
        yield f"{row}-{column}", top, left, array[top : top + 256, left : left + 256]


def write_mosaic_dataset(directory):
    pixels = paint_panels((400, 500), [TRUE_POSITIVE, ON_BLOCK_CORNER, FALSE_POSITIVE])
    pixels[Window(*LOW_CONFIDENCE).slices] = (30, 40, 120)
    for name, top, left, tile in iter_tiles(pixels):
        write_raster(directory / "tiles" / f"{name}.tif", tile, top, left)
    labels_path = write_polygons(directory / "labels.geojson", LABELED_BOXES)
    return {"labels": labels_path, "images": directory / "tiles"}


def create_grid_at(crs, longitude, latitude):
    x, y = Grid(crs, 1).crs_to_pixels("OGC:CRS84", (longitude, latitude))
    return Grid(crs, 0.3, (round(x), round(-y)))


@torch.no_grad()
def build_two_class_model():
    """Build a four-band model for which blue is a panel, and bright near-infrared a heater."""
    spec = ModelSpec(
        gsd=0.3,
        bands=("red", "green", "blue", "nir"),
        classes=("background", "panel", "=heater"),
        mean=(0,) * 4,
        std=(1,) * 4,
        ensemble={"members": {"unet": {"kind": "plain-unet", "widths": (2, 2)}}},
        screen=None,
    )
    networks = Networks(spec)
    for parameter in networks.parameters():
        parameter.zero_()
    unet = networks.ensemble.members["unet"]
    unet.down[0][0].weight[:, :, 1, 1] = torch.tensor([[-1.0, 0, 1, 0], [0, 0, 0, 1]])
    for weight in (unet.down[0][2].weight, unet.up[0][0].weight[:, 2:], unet.up[0][2].weight):
        weight[:, :, 1, 1] = torch.eye(2)
    unet.head.weight[1:, :, 0, 0] = 0.1 * torch.eye(2)
    unet.head.bias[1:] = -8
    return Model(spec, networks.serialize_weights())


def build_noisy_model():
    """Build a two-member stub model whose outputs depend on context."""
    torch.manual_seed(0)
    stub_model = build_stub_model(members=("a", "b"))
    weights = safetensors.torch.load(stub_model.weights)
    for name, values in sorted(weights.items()):  # They are loaded in arbitrary order.
        if name.startswith("ensemble.members") and values.ndim == 4:
            values += 0.05 * torch.randn_like(values)
    return Model(stub_model.spec, safetensors.torch.save(weights))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("solarscale.evaluation.mosaic_evaluation.BLOCK_PX", 256)


@pytest.fixture(scope="module")
def mosaic_dataset(tmp_path_factory):
    """Three true positives, one with confidence 0.73; a false negative; a false positive."""
    return write_mosaic_dataset(tmp_path_factory.mktemp("mosaic"))


@pytest.fixture(scope="module")
def atlas_path(mosaic_dataset, stub_model_path, tmp_path_factory):
    """An atlas with `mosaic_dataset` as 2023 and as 2024."""
    path = tmp_path_factory.mktemp("scans") / "atlas"
    options = {"out": path, "model": stub_model_path, "block_px": 256, "ray": "off"}
    for year in (2023, 2024):
        solarscale.scan(mosaic_dataset["images"], year=year, **options)
    return path


@pytest.fixture
def atlas_options(mosaic_dataset, atlas_path):
    return {"labels": mosaic_dataset["labels"], "predictions": atlas_path, "year": 2024}


@pytest.fixture
def model_options(mosaic_dataset, stub_model_path):
    return {**mosaic_dataset, "model": stub_model_path}


@pytest.fixture
def partial_labels(tmp_path):
    """Options for labels of which one is ignored, one unobserved, and one partly observed."""
    boxes = [*LABELED_BOXES, (500, 600, 520, 620), (390, 100, 420, 110)]
    classes = ["panel", "panel", "ignore", "panel", "panel", "panel"]
    labels_path = write_polygons(tmp_path / "partial.geojson", boxes, kind=classes)
    return {"labels": labels_path, "class_column": "kind"}


@pytest.fixture
def negatives_directory(tmp_path):
    """Six chips, the first three with a false positive."""
    for index in range(6):
        pixels = paint_panels((100, 100), [TRUE_POSITIVE] if index < 3 else [])
        write_chip(tmp_path, f"n{index}", pixels)
    return tmp_path / "images"


@pytest.fixture
def distant_polygons_path(tmp_path):
    return write_polygons(tmp_path / "far.geojson", [(9000, 9000, 9010, 9010)])


def test_vector_scores_match_worked_example(run_cli, tmp_path):
    labels = write_polygons(
        tmp_path / "labels.gpkg", [TRUE_POSITIVE, ON_BLOCK_CORNER, FALSE_NEGATIVE]
    )
    boxes = [TRUE_POSITIVE, FALSE_POSITIVE, FALSE_NEGATIVE]
    predictions = write_polygons(tmp_path / "a.geojson", boxes, confidence=[0.9, 0.8, 0.7])
    output = run_cli("evaluate", "--labels", labels, "--predictions", predictions, "--json")
    result = json.loads(output.stdout)
    expected = {"ap": 0.5556, "ap_trapezoid": 0.5278, "f1_max": 2 / 3, "recall_max": 2 / 3}
    assert {key: result["object"][key] for key in expected} == pytest.approx(expected, abs=1e-4)
    assert result["pixel"]["iou"] == pytest.approx(340 / (340 + 196 + 150), rel=1e-4)
    assert result["pixel"]["kappa"] is None
    assert result["object"]["false_alarms_per_km2"] is None


@pytest.mark.parametrize("use_screen", [True, False])
def test_pixel_scores_match_scikit_learn(tmp_path, use_screen):
    model = build_stub_model(postprocess={"min_area_m2": 0})
    cascade = Cascade(load_runner(model), use_screen)
    rng = np.random.default_rng(1)
    labels = []
    ranks = []
    for name in "ab":
        signal = ndimage.gaussian_filter(rng.normal(size=(90, 200)), 4)
        noise = ndimage.gaussian_filter(rng.normal(size=(90, 200)), 4)
        pixels = paint_panels(signal.shape)
        pixels[:, :90, 2] = np.clip(pixels[..., 0] + 60 + 400 * signal, 0, 255)[:, :90]
        mask = (signal + noise / 2 > 0.05).astype(np.uint8)
        mask[40:50] = 255
        write_chip(tmp_path, name, pixels, mask)
        probability = cascade.predict_image(pixels).probability["ensemble"].astype(int)
        labels += mask[mask != 255].tolist()
        ranks += np.where(probability == 254, -1, probability)[mask != 255].tolist()
    assert (-1 in ranks) == use_screen
    predicted = np.array(ranks) >= 125
    expected = {
        "precision": sklearn_metrics.precision_score(labels, predicted),
        "recall": sklearn_metrics.recall_score(labels, predicted),
        "f1": sklearn_metrics.f1_score(labels, predicted),
        "iou": sklearn_metrics.jaccard_score(labels, predicted),
        "accuracy": sklearn_metrics.accuracy_score(labels, predicted),
        "kappa": sklearn_metrics.cohen_kappa_score(labels, predicted),
        "auc": sklearn_metrics.roc_auc_score(labels, ranks),
        "predicted_pixels": predicted.sum(),
        "true_pixels": sum(labels),
    }
    scores = evaluate_chips(tmp_path, save_model(model, tmp_path), screen=use_screen).pixel
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


def test_curve_scores_include_detections_below_operating_point(mosaic_dataset, tmp_path):
    model_path = save_model(build_stub_model(postprocess={"min_confidence": 0.9}), tmp_path)
    scores = solarscale.evaluate(model=model_path, **mosaic_dataset).object
    assert get_counts(scores) == (4, 3, 2)
    assert (scores["recall"], scores["recall_max"], scores["f1_max"]) == (0.5, 0.75, 0.75)
    assert scores["area_error"] == pytest.approx(586 / 736 - 1, abs=1e-4)
    assert scores["false_alarms_per_km2"] == pytest.approx(1e6 / (400 * 500 * 0.09), rel=1e-3)
    size_rows = [(row["from_m2"], row["truths"], row["recall"]) for row in scores["recall_by_size"]]
    assert size_rows == [(5, 1, 0), (10, 2, 0.5), (20, 1, 1)]


def test_model_scores_equal_scores_of_its_scan(mosaic_dataset, run_scan, tmp_path):
    model_path = save_model(build_noisy_model(), tmp_path)
    run_scan(mosaic_dataset["images"], model=model_path)
    model_result = solarscale.evaluate(model=model_path, **mosaic_dataset)
    atlas_result = solarscale.evaluate(mosaic_dataset["labels"], predictions=tmp_path / "atlas")
    assert model_result.object["hits"] >= 2
    assert model_result.object == atlas_result.object
    assert {**model_result.pixel, "auc": None} == atlas_result.pixel
    members = model_result.members.values()
    assert len({scores["pixel"]["predicted_pixels"] for scores in members}) == 2


def test_installation_on_zone_boundary_is_one_true_positive(run_scan, stub_model_path, tmp_path):
    """12° east separates two UTM zones, and each file uses its own."""
    panel = shapely.box(11.9999, 47.10004, 12.0001, 47.1001)
    labels_path = tmp_path / "labels.gpkg"
    geopandas.GeoDataFrame(geometry=[panel], crs="OGC:CRS84").to_file(labels_path)
    tiles = tmp_path / "tiles"
    for name, crs, west, width in (
        ("b", "EPSG:32632", 11.999, 300),
        ("a", "EPSG:32633", 11.99995, 99),
    ):
        grid = create_grid_at(crs, west, 47.1004)
        pixels = paint_panels((250, 300))
        pixels[compute_pixel_mask(grid.from_lonlat(panel), Window(0, 0, 250, 300))] = PANEL_COLOR
        write_raster(tiles / f"{name}.tif", pixels[:, :width], grid=grid)
    # The first-ranked file assigns the western cell to its zone, which puts the boundary at 12°.
    western_grid = create_grid_at("EPSG:32632", 11.9, 47.1)
    write_raster(tiles / "0.tif", paint_panels((32, 32)), grid=western_grid)

    assert run_scan(tiles).installations == 1
    assert len(solarscale.open_rasters(tmp_path / "atlas", 2024)) == 2
    model_result = solarscale.evaluate(labels_path, model=stub_model_path, images=tiles)
    atlas_result = solarscale.evaluate(labels_path, predictions=tmp_path / "atlas")
    assert get_counts(model_result.object) == get_counts(atlas_result.object) == (1, 1, 1)
    assert model_result.pixel["iou"] == pytest.approx(atlas_result.pixel["iou"])
    assert model_result.pixel["iou"] > 0.9


def test_georeferenced_masks_score_like_polygons(model_options, tmp_path):
    for name, _, _, tile in iter_tiles(draw_mask((400, 500), LABELED_BOXES)):
        cv2.imwrite(str(tmp_path / f"{name}.png"), tile)
    result = solarscale.evaluate(**model_options | {"labels": tmp_path})
    assert get_counts(result.object) == (4, 4, 3)
    assert result.pixel == solarscale.evaluate(**model_options).pixel


def test_labels_are_joined_and_filtered_like_detections(model_options, tmp_path):
    overlapping_parts = [(20, 30, 32, 40), (20, 40, 32, 50), (22, 33, 30, 47), TRUE_POSITIVE]
    too_small = (200, 200, 202, 202)
    labels_path = write_polygons(tmp_path / "split.geojson", [*overlapping_parts, too_small])
    result = solarscale.evaluate(**model_options | {"labels": labels_path})
    assert get_counts(result.object) == (1, 4, 1)
    assert result.pixel["true_pixels"] == 240
    assert result.object["true_m2"] == pytest.approx(240 * 0.09, rel=1e-3)


def test_unobserved_and_ignored_areas_are_not_scored(atlas_options, partial_labels):
    result = solarscale.evaluate(**atlas_options | partial_labels)
    assert get_counts(result.object) == (4, 3, 2)
    assert result.pixel["true_pixels"] == 536 + 100


def test_unlabeled_area_is_not_scored(atlas_options, model_options, partial_labels, tmp_path):
    north_path = write_polygons(tmp_path / "north.geojson", [(-50, -50, 200, 900)])
    atlas_result = solarscale.evaluate(**atlas_options | partial_labels, labelled_area=north_path)
    model_result = solarscale.evaluate(**model_options | partial_labels, labelled_area=north_path)
    for result in (atlas_result, model_result):
        assert get_counts(result.object) == (2, 1, 1)
        assert result.ground_km2 == pytest.approx((200 * 500 - 200) * 0.09 / 1e6, rel=1e-3)
    assert model_result.pixel["auc"] == pytest.approx(240 / 340 + 100 / 340 / 2, abs=0.01)


def test_dates_restrict_evaluated_imagery(stub_model_path, tmp_path):
    write_raster(tmp_path / "images/20220601.tif", paint_panels((100, 100), [TRUE_POSITIVE]))
    write_raster(tmp_path / "images/20240601.tif", paint_panels((100, 100)))
    options = {"model": stub_model_path, "negatives": tmp_path / "images", "date_pattern": "%Y%m%d"}
    assert solarscale.evaluate(**options).negatives["false_alarms"] == 0
    assert solarscale.evaluate(**options, dates="2022").negatives["false_alarms"] == 1


def test_panel_smaller_than_model_pixel_is_false_negative(tmp_path):
    large = (30, 30, 90, 90)
    small = (121, 121, 122, 122)
    write_chip(
        tmp_path, "a", paint_panels((150, 150), [large]), draw_mask((150, 150), [large, small])
    )
    model_path = save_model(build_stub_model(postprocess={"min_area_m2": 0}), tmp_path)
    scores = evaluate_chips(tmp_path, model_path, gsd=0.1).object
    assert get_counts(scores) == (2, 1, 1)
    assert scores["true_m2"] == pytest.approx(36.01)


def test_negatives_give_false_positive_rate(run_cli, stub_model_path, negatives_directory):
    arguments = ["evaluate", "--model", stub_model_path, "--negatives", negatives_directory]
    arguments += ["--gsd", 0.3, "--exclude", "n0*"]
    result = json.loads(run_cli(*arguments, "--json").stdout)
    assert result["negatives"]["false_alarms_per_km2"] == pytest.approx(2e6 / (5 * 900))
    assert result["object"]["recall"] is None
    assert "444.4" in run_cli(*arguments).stdout


def test_negatives_do_not_affect_labeled_scores(model_options, negatives_directory):
    result = solarscale.evaluate(**model_options, negatives=negatives_directory, gsd=0.3)
    assert get_counts(result.object) == (4, 4, 3)
    assert result.negatives["false_alarms"] == 3


def test_overlapping_negatives_are_counted_once(stub_model_path, tmp_path):
    for name in "ab":
        write_raster(tmp_path / "negatives" / f"{name}.tif", paint_panels((100, 100)))
    result = solarscale.evaluate(
        model=stub_model_path, negatives=tmp_path / "negatives", out=tmp_path / "out"
    )
    assert result.negatives["false_alarms_per_km2"] == 0
    assert result.negatives["ground_km2"] == pytest.approx(900e-6, rel=1e-3)


def test_intervals_resample_scenes(stub_model_path, tmp_path):
    """Half of the scenes have a recall of 0. Resampling objects would give 0.5 ± 0.08."""
    panels = generate_panel_boxes(128)
    for scene_index, chip_index in np.ndindex(10, 4):
        pixels = paint_panels((128, 128), panels if scene_index % 2 else [])
        write_chip(tmp_path, f"s{scene_index}_{chip_index}", pixels, draw_mask((128, 128), panels))
    result = evaluate_chips(tmp_path, stub_model_path)
    assert result.scenes == 10
    assert result.object["recall"] == 0.5
    assert result.object["intervals"]["recall"] == pytest.approx([0.2, 0.8], abs=0.01)
    assert result.pixel["intervals"]["recall"] == pytest.approx([0.2, 0.8], abs=0.01)


def test_evaluate_scores_four_bands_and_three_classes(tmp_path):
    shape = (128, 128)
    panel = TRUE_POSITIVE
    blue_heater = FALSE_NEGATIVE
    heater = (60, 9, 70, 19)
    pixels = np.dstack([paint_panels(shape, [panel, blue_heater]), draw_mask(shape, [heater])])
    image_path = write_raster(tmp_path / "a.tif", pixels, photometric="RGB", alpha="UNSPECIFIED")
    classes = ["panel", "=heater", "=heater"]
    model = build_two_class_model()
    result = solarscale.evaluate(
        write_polygons(tmp_path / "a.gpkg", [panel, blue_heater, heater], kind=classes),
        model=save_model(model, tmp_path),
        images=image_path,
        bands=model.spec.bands,
        class_column="kind",
        out=tmp_path / "out",
    )
    assert get_counts(result.object) == (3, 3, 2)
    class_scores = result.classes.values()
    assert [get_counts(scores["object"]) for scores in class_scores] == [(1, 2, 1), (2, 1, 1)]
    assert [scores["pixel"]["iou"] for scores in class_scores] == pytest.approx([12 / 17, 0.5])
    labels = draw_mask(shape, [panel], 1) + draw_mask(shape, [blue_heater, heater], 2)
    predicted = draw_mask(shape, [panel, blue_heater], 1) + draw_mask(shape, [heater], 2)
    expected_kappa = sklearn_metrics.cohen_kappa_score(labels.ravel(), predicted.ravel())
    assert result.pixel["kappa"] == pytest.approx(expected_kappa)
    assert "'=heater" in {row["class"] for row in read_csv_rows(tmp_path / "out" / "scores.csv")}


def test_vector_predictions_may_have_classes_and_no_confidence(tmp_path):
    boxes = [TRUE_POSITIVE, FALSE_NEGATIVE]
    labels_path = write_polygons(tmp_path / "labels.shp", boxes, kind=["Roof", "ground"])
    predictions_path = tmp_path / "predictions.parquet"
    frame = build_panel_frame([*boxes, FALSE_POSITIVE], **{"class": ["roof"] * 3})
    frame.to_crs("EPSG:3857").to_parquet(predictions_path)
    area_path = write_polygons(tmp_path / "area.geojson", [(0, 0, 200, 200)])
    result = solarscale.evaluate(
        labels_path, predictions=predictions_path, class_column="kind", labelled_area=area_path
    )
    assert get_counts(result.classes["roof"]["object"]) == (1, 2, 1)
    assert (result.object["ap"], result.object["f1_max"]) == (0.25, 0.5)
    assert result.pixel["accuracy"] == pytest.approx(1 - 100 / 40_000)


def test_empty_predictions_score_zero(tmp_path):
    predictions_path = tmp_path / "empty.geojson"
    geopandas.GeoDataFrame(geometry=[], crs=4326).to_file(predictions_path)
    labels_path = write_polygons(tmp_path / "labels.geojson", [TRUE_POSITIVE])
    scores = solarscale.evaluate(labels_path, predictions=predictions_path, out=tmp_path).object
    assert [scores[key] for key in ("precision", "recall", "f1", "f1_max", "ap")] == [0] * 5


def test_atlas_zone_of_another_year_is_not_scored(mosaic_dataset, run_scan, tmp_path):
    distant_grid = Grid("EPSG:32611", 0.3, (500_000, 4_000_000))
    pixels = paint_panels((64, 64), [TRUE_POSITIVE])
    run_scan(write_raster(tmp_path / "distant.tif", pixels, grid=distant_grid), year=2023)
    run_scan(mosaic_dataset["images"])
    result = solarscale.evaluate(
        mosaic_dataset["labels"], predictions=tmp_path / "atlas", year=2024
    )
    assert get_counts(result.object) == (4, 4, 3)
    assert result.ground_km2 == pytest.approx(400 * 500 * 0.09 / 1e6, rel=1e-3)


def test_evaluate_writes_tables_plots_and_worst_errors(run_cli, mosaic_dataset, tmp_path):
    model_path = save_model(build_stub_model(members=("cnn", "unet")), tmp_path)
    output_directory = tmp_path / "out"
    arguments = ["--labels", mosaic_dataset["labels"], "--images", mosaic_dataset["images"]]
    output = run_cli("evaluate", *arguments, "--model", model_path, "--out", output_directory)
    lines = [line.split() for line in output.stdout.splitlines()]
    assert lines[0][:3] == ["cnn", "unet", "ensemble"]
    assert lines[4][:4] == ["F1", "0.750", "0.750", "0.750"]

    scores = json.loads((output_directory / "scores.json").read_text())
    assert scores["members"]["cnn"]["object"]["hits"] == 3
    false_negative, false_positive = read_csv_rows(output_directory / "worst.csv")
    assert (false_negative["kind"], false_positive["kind"]) == ("miss", "false alarm")
    location = shapely.Point(false_positive["longitude"], false_positive["latitude"])
    assert build_panel_frame([FALSE_POSITIVE]).contains(location).all()
    curve_rows = read_csv_rows(output_directory / "pr_curve.csv")
    assert [row["recall"] for row in curve_rows[:2]] == ["0.5", "0.75"]
    thumbnails = cv2.imread(str(output_directory / "worst.png"))
    assert (thumbnails == PANEL_COLOR[::-1]).all(axis=2).sum() > 500
    assert cv2.imread(str(output_directory / "curves.png")).std() > 0


def test_overlap_column_distinguishes_merged_from_undetected_objects(tmp_path):
    boxes = [(0, 0, 20, 20), (0, 30, 20, 45), FALSE_NEGATIVE]
    labels_path = write_polygons(tmp_path / "labels.geojson", boxes)
    predictions_path = write_polygons(tmp_path / "predictions.geojson", [(0, 0, 20, 45)])
    solarscale.evaluate(labels_path, predictions=predictions_path, out=tmp_path / "out")
    assert [row["overlap"] for row in read_csv_rows(tmp_path / "out" / "worst.csv")] == ["1", "0"]


def test_peak_memory_is_independent_of_pixel_count(stub_model_path, tmp_path):
    labels_path = write_polygons(tmp_path / "labels.geojson", [TRUE_POSITIVE])
    peak_bytes = []
    for side_px in (512, 512, 1536):  # The first run fills the caches.
        pixels = paint_panels((side_px, side_px), [TRUE_POSITIVE])
        image_path = write_raster(tmp_path / f"{side_px}.tif", pixels)
        options = EvaluateOptions(labels=labels_path, model=stub_model_path, images=image_path)
        tracemalloc.start()
        run_evaluation(options, bootstrap_sample_count=10)
        peak_bytes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    added_pixel_count = 1536**2 - 512**2
    assert peak_bytes[2] - peak_bytes[1] < added_pixel_count / 4


def test_scoring_predictions_does_not_import_torch(mosaic_dataset, atlas_path):
    code = (
        "import sys, solarscale\n"
        "result = solarscale.evaluate(sys.argv[1], predictions=sys.argv[2], year=2024)\n"
        "print(result.object['hits'], 'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", code, mosaic_dataset["labels"], atlas_path]
    assert subprocess.check_output(command, text=True).split() == ["3", "False"]


def test_evaluate_rejects_labels_without_images_or_predictions(mosaic_dataset):
    with pytest.raises(InputError, match="Set labels together with images"):
        solarscale.evaluate(mosaic_dataset["labels"])


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"year": None}, r"year \(available: 2023, 2024\)"),
        ({"model": "starter"}, "Remove model"),
        ({"screen": False}, "Remove screen=False"),
        ({"join_m": 3}, "was scanned with 1"),
    ],
)
def test_evaluate_rejects_invalid_atlas_options(atlas_options, overrides, message):
    with pytest.raises(InputError, match=message):
        solarscale.evaluate(**atlas_options | overrides)


def test_evaluate_rejects_labels_outside_atlas(atlas_options, distant_polygons_path):
    with pytest.raises(InputError, match=r"far\.geojson overlaps .*atlas"):
        solarscale.evaluate(**atlas_options | {"labels": distant_polygons_path})


@pytest.mark.parametrize("keyword", ["labels", "labelled_area"])
def test_evaluate_rejects_polygons_outside_imagery(model_options, distant_polygons_path, keyword):
    with pytest.raises(InputError, match=r"No polygon of .*far\.geojson overlaps .*tiles"):
        solarscale.evaluate(**model_options | {keyword: distant_polygons_path})


def test_evaluate_rejects_non_numeric_confidence(mosaic_dataset, tmp_path):
    predictions_path = write_polygons(tmp_path / "a.geojson", [TRUE_POSITIVE], Score=["high"])
    with pytest.raises(InputError, match="'high' in the column Score"):
        solarscale.evaluate(mosaic_dataset["labels"], predictions=predictions_path)


def test_evaluate_rejects_iou_above_one(model_options):
    with pytest.raises(InputError, match="iou"):
        solarscale.evaluate(**model_options, iou=20)


def test_evaluate_does_not_overwrite_unrelated_file(model_options, tmp_path):
    (tmp_path / "scores.csv").write_text("unrelated")
    with pytest.raises(InputError, match=r"already contains scores\.csv"):
        solarscale.evaluate(**model_options, out=tmp_path)
    assert (tmp_path / "scores.csv").read_text() == "unrelated"

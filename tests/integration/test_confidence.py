"""A model's `confidence_model` in scans and evaluation."""

import math

import pytest

import solarscale
from solarscale.models.artifact import load_model
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster

PANELS = [(20, 20, 30, 30), (100, 240, 120, 280)]
AREA_MODEL = {"intercept": -math.log(24), "logit_weight": 0, "log_area_weight": 1}
"""The odds are the area over 24 m², so `PANELS` have the confidences 3/11 and 3/4."""


@pytest.fixture
def model_path(tmp_path):
    postprocess = {"min_confidence": 0.5, "confidence_model": AREA_MODEL}
    build_stub_model(postprocess=postprocess).save(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def image_path(tmp_path):
    return write_raster(tmp_path / "a.tif", paint_panels((160, 320), PANELS))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({}, 1), ({"min_gsd": 0.15}, 2), ({"postprocess": {"confidence_model": {}}}, 2)],
)
def test_model_is_saved_in_oldest_possible_format(tmp_path, fields, expected):
    model = build_stub_model(**fields)
    model.save(tmp_path)
    loaded_model = load_model(tmp_path)
    assert loaded_model.spec.format_version == expected
    assert loaded_model.id == model.id


@pytest.mark.parametrize(
    ("postprocess", "expected"),
    [
        ({}, [3 / 4]),
        ({"min_confidence": 0}, [3 / 11, 3 / 4]),
        ({"confidence_model": None}, [1, 1]),
    ],
)
def test_scan_applies_confidence_model(
    run_scan, model_path, image_path, tmp_path, postprocess, expected
):
    run_scan(image_path, model=model_path, postprocess=postprocess)
    confidences = sorted(read_table(tmp_path / "atlas")["confidence"])
    assert confidences == pytest.approx(expected, abs=0.005)


def test_evaluate_applies_confidence_model(model_path, image_path, tmp_path):
    labels_path = tmp_path / "labels.geojson"
    build_panel_frame(PANELS).to_file(labels_path)
    result = solarscale.evaluate(
        labels_path, model=model_path, images=image_path, out=tmp_path / "scores"
    )
    assert (result.object["recall"], result.object["recall_max"]) == (0.5, 1)

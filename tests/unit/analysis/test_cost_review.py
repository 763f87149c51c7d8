"""Tests of the review labor model and of the derived 20 cm survey."""

import math

import pytest

import solarscale
from solarscale.analysis.cost.prices import load_prices
from solarscale.analysis.cost.review_labor import compute_review_cost
from tests.helpers.synthetic import paint_panels, write_raster


@pytest.mark.parametrize(
    ("area_km2", "detection_count", "sample_seconds", "full_seconds"),
    [
        (100, None, 400 * 10 + 200 * 60, 1000 * 10 + 200 * 60),
        (100, 0, 200 * 60, 200 * 60),
        (0.06, 5, 5 * 10 + 10 * 60, 5 * 10 + 10 * 60),
    ],
)
def test_review_cost(area_km2, detection_count, sample_seconds, full_seconds):
    cost = compute_review_cost(load_prices().review, area_km2, detection_count)
    assert cost.sample_usd == round(sample_seconds / 3600 * 40, 2)
    assert cost.full_usd == round(full_seconds / 3600 * 40, 2)
    assert cost.source.startswith("Assumption")


def test_every_command_prices_review_with_overrides():
    prices = {"review": {"wage_usd_per_hour": 18}}
    survey = solarscale.cost_survey(100, 0.03, prices=prices)
    assert (survey.total_usd, survey.review.sample_usd) == (9498.34, 80)
    assert solarscale.cost_compare(100, prices=prices).reviews == [survey.review]
    assert solarscale.cost_compute(area_km2=100, rate=10, prices=prices).review == survey.review


def test_survey_prints_totals_with_review(run_cli):
    output = run_cli("cost", "survey", "--area-km2", "100", "--gsd", "0.03").stdout
    assert "$177.78): $9,676.12" in output
    assert "$244.44): $9,742.78" in output


def test_20_cm_flight_interpolates_cited_flights():
    offers = load_prices().imagery
    fine, coarse = offers["Connecticut flight"], offers["North Carolina flight"]
    exponent = math.log(coarse.usd_per_km2 / fine.usd_per_km2, coarse.gsd_m / fine.gsd_m)
    derived = offers["Flight at 20 cm (derived)"]
    assert derived.usd_per_km2 == round(fine.usd_per_km2 * (0.2 / fine.gsd_m) ** exponent)


def test_published_year_prices_its_own_detections(run_scan, tmp_path):
    pixels = paint_panels((100, 100), [(10, 10, 22, 30), (60, 60, 72, 80)])
    write_raster(tmp_path / "images" / "a.tif", pixels)
    run_scan(tmp_path / "images")
    (year,) = solarscale.cost_compute(atlas=tmp_path / "atlas").years
    assert (year.review.detections, year.review.squares) == (2, 1)
    assert year.review.full_hours == (2 * 10 + 60) / 3600

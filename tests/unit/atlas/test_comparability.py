"""Which differences between two years' scans prevent a comparison."""

import pytest

from solarscale.atlas.manifest import Manifest, YearRecord
from solarscale.core.config import merge_config

BASE_VALUES = {
    "state": "published",
    "run": "2024-0",
    "model": "a",
    "sources": {"white_levels": {"4095": 1}, "gsds": [0.3, 0.3]},
    "settings": {"gsd": 0.3, "screen": True, "precision": "auto", "postprocess": {}},
    "rasters": {},
}


def build_record(brightness=100, precision="float32", **overrides):
    totals = {f"pixels_in_{precision}": 1, "brightness_sum": brightness}
    totals["brightness_samples"] = 1 if brightness else 0
    values = merge_config(BASE_VALUES, overrides, {"totals": totals})
    if "white_levels" in overrides.get("sources", {}):
        values["sources"]["white_levels"] = overrides["sources"]["white_levels"]
    return YearRecord.model_validate(values)


@pytest.mark.parametrize(
    ("overrides", "expected_difference"),
    [
        ({"model": "b"}, "model (a and b)"),
        ({"settings": {"gsd": 0.2}}, "pixel size (0.3 m and 0.2 m)"),
        ({"settings": {"screen": False}}, "screen (on and off)"),
        ({"settings": {"postprocess": {"join_m": 7}}}, "postprocess thresholds (join_m)"),
        ({"precision": "int8"}, "precision (float32 and int8)"),
        ({"sources": {"gsds": [0.6, 0.6]}}, "imagery resolution (0.3 m and 0.6 m)"),
        ({"sources": {"gsds": [0.3, 1.2]}}, "imagery resolution (0.3 m and 1.2 m)"),
        (
            {"sources": {"white_levels": {"16383": 1}}, "brightness": 25},
            "white level (4095 and 16383)",
        ),
        (
            {"sources": {"white_levels": {"1023": 1}}, "brightness": 0},
            "white level (4095 and 1023)",
        ),
    ],
)
def test_list_differences_names_cause(overrides, expected_difference):
    record = build_record(**overrides)

    assert build_record().list_differences(record) == [expected_difference]
    assert len(record.list_differences(build_record())) == 1


@pytest.mark.parametrize(
    "overrides",
    [
        {"settings": {"precision": "float32"}},
        {"settings": {"capacity": {"tilt_degrees": 10}}},
        {"precision": "float16"},
        {"sources": {"gsds": [0.1, 0.1]}},
        {"sources": {"gsds": [0.35, 0.35]}},
        {"sources": {"gsds": []}},
        {"sources": {"white_levels": {"255": 1}}, "brightness": 120},
        {"sources": {"white_levels": {"255": 1}}, "brightness": 0},
        {"brightness": 50},
    ],
)
def test_list_differences_accepts_equivalent_scans(overrides):
    assert build_record().list_differences(build_record(**overrides)) == []


def test_list_differences_ignores_white_level_of_unfinished_scan():
    values = merge_config(BASE_VALUES, {"state": "scanning"})
    values["sources"] = {"white_levels": {"1023": 1}}

    assert YearRecord.model_validate(values).list_differences(build_record()) == []


def test_find_inconsistent_years_compares_all_pairs():
    gsds = {2022: 0.3, 2023: 0.45, 2024: 0.37}
    years = {year: build_record(sources={"gsds": [gsd, gsd]}) for year, gsd in gsds.items()}

    assert Manifest(years=years).find_inconsistent_years() == [2022]

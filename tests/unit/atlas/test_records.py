"""The typed records of the manifest."""

import json
import pickle

import pytest

from solarscale.atlas.records import ChangeSummary, YearSources, YearTotals
from solarscale.core.fingerprint import compute_fingerprint

TOTALS = {"member_pixels_a": 4.0, "pixels": 9.0, "pixels_in_int8": 9.0, "area_m2": 0.36}
SOURCES = {"files": 1, "unknown": {"nested": [1, 2.0, None]}, "locations": ["a.tif"], "aoi": None}
SUMMARY = {
    "years": [{"year": 2024, "added": 1, "unknown": 2, "shift_m": None}],
    "sites": 3,
    "unusable": [[2023, "digest"]],
    "warnings": [],
}


@pytest.mark.parametrize(
    ("record_type", "values"),
    [
        (YearTotals, TOTALS),
        (YearTotals, {}),
        (YearSources, SOURCES),
        (ChangeSummary, SUMMARY),
        (ChangeSummary, {}),
    ],
)
def test_record_serializes_like_its_mapping(record_type, values):
    record = pickle.loads(pickle.dumps(record_type.model_validate(values)))
    assert record.model_dump_json() == json.dumps(values, separators=(",", ":"))
    assert compute_fingerprint(record) == compute_fingerprint(values)


def test_record_equality_ignores_key_order():
    assert YearSources(files=1, aoi=None) == YearSources(aoi=None, files=1)
    assert YearSources(files=1, aoi=None) != YearSources(files=1)


def test_record_copy_serializes_added_keys_last():
    sources = YearSources(files=1, locations=[]).model_copy(update={"gaps": ["error"]})
    assert list(sources.model_dump()) == ["files", "locations", "gaps"]


def test_year_totals_stores_counts_as_floats():
    totals = YearTotals.model_validate({"pixels": 9, "pixels_in_int8": 9})
    assert totals.model_dump_json() == '{"pixels":9.0,"pixels_in_int8":9.0}'


def test_year_totals_lists_member_pixels():
    assert YearTotals.model_validate(TOTALS).member_pixels == {"a": 4}

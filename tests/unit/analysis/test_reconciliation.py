import geopandas
import numpy as np
import pytest
import shapely

from solarscale import InputError
from solarscale.analysis.reconciliation.entries import read_entries
from solarscale.analysis.reconciliation.matching import (
    EntryAttributes,
    Pairs,
    estimate_error_model,
    match_entries,
)
from solarscale.analysis.reconciliation.options import RegisterLayout
from tests.helpers.official_register import (
    TRUE_M2_PER_KWP,
    Scenario,
    measure_accuracy,
    reconcile_scenario,
    write_scenario,
)

ATLAS_BOXES = np.array([[11.0, 46.0, 12.0, 47.0]])
COLUMNS = {"id_column": "id", "lon_column": "lon", "lat_column": "lat", "kwp_column": "kwp"}
HEADER = "id,lon,lat,kwp\n"


@pytest.fixture
def read_text(tmp_path):
    def read(text, file_encoding="utf-8", **options):
        path = tmp_path / "official.csv"
        path.write_bytes(text.encode(file_encoding))
        return read_entries(path, RegisterLayout(**COLUMNS | options), ATLAS_BOXES)

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (HEADER + "007,11.345,46.5,1234.5\n", {}),
        ("\ufeffPlants 2024\r\n\r\n ID ;Lon;LAT;kWp\r\n;;;\r\n007;11,345;46,5;1.234,5\r\n", {}),
        ("id\tlon\tlat\tkwp\r007\t11.345°\t46.5 N\t1 234.5 kWp\r", {}),
        (HEADER + "007,11.345,46.5,1234.5\nTotal,,,1234.5\nSource: grid operator\n", {}),
        (HEADER + "007,11.345,46.5,1234.5\n" * 2 + HEADER, {}),
        (HEADER + ",-,-,-\n007,11.345,46.5,1234.5\nTotal,45.4,186.0,1234.5\n", {}),
        (HEADER + "007,46.5,11.345,1234.5\n", {}),
        (HEADER + "007,11.345,46.5,1234500\n", {"kwp_unit": "W"}),
        ('id,lon,lat,"Power,\nkW"\n007,11.345,46.5,1234.5\n', {"kwp_column": "power, kw"}),
        ("id;lon;lat;kwp\n007;679.937,2;5.152.274,6;1234,5\n", {"crs": "EPSG:25832"}),
        (
            "id;lon;lat;Größe\n007;11,345;46,5;1234,5\n",
            {"file_encoding": "cp1252", "encoding": "cp1252", "kwp_column": "größe"},
        ),
    ],
)
def test_spreadsheet_spellings_give_the_same_entry(read_text, text, options):
    entries = read_text(text, **options)
    assert entries.ids.to_pylist() == ["007"]
    assert entries.kwp.tolist() == [1234.5]
    np.testing.assert_allclose(entries.points, [[11.345, 46.5]], atol=1e-4)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (HEADER + "1,679937,5152274,5\n", {}, r"line 2: lon is '679937'.*crs="),
        (HEADER + "1,679937,5152274,5\n", {"crs": "EPSG:25833"}, r"line 2 lies at.*crs="),
        ("id;lon;lat;kwp\n1;11.3;46.498.123;5\n", {}, r"line 2: lat is '46.498.123'"),
        ("id;lon;lat;kwp\n1;11.3;46.5;1.234\n", {}, r"line 2: kwp is '1.234'.*decimal="),
        (HEADER + "1,11,3,46,5,5\n", {}, "line 2 has more cells"),
        (HEADER + "1.23457E+11,11.3,46.5,5\n", {}, "line 2: id is .* rounded"),
        (HEADER + "1,11.3,46.5,-5\n", {}, "line 2: kwp is '-5'"),
        (HEADER + "ä,11.3,46.5,5\n", {"file_encoding": "cp1252"}, "encoding='cp1252'"),
        (HEADER, {}, "contains no entries"),
        (HEADER, {"encoding": "hex"}, "is not an encoding"),
        (HEADER, {"kwp_column": "power"}, "Its columns: id, lon, lat, kwp"),
        (HEADER, {"lat_column": None}, "require each other"),
    ],
)
def test_a_misleading_file_is_rejected_with_its_cause(read_text, text, options, expected):
    with pytest.raises(InputError, match=expected):
        read_text(text, **options)


def test_zero_and_placeholder_coordinates_are_not_positions(read_text):
    town_center = "".join(f"c{index},11.5,46.5,5\n" for index in range(25))
    entries = read_text(HEADER + "a,11.3,46.5,5\na,11.3,46.5,6\nb,0,0,5\nb,,,5\n" + town_center)
    assert entries.is_located.tolist() == [True] * 2 + [False] * 27


def test_typed_columns_of_a_vector_file_are_not_ambiguous(tmp_path):
    geometries = [shapely.Point(11.3, 46.5), shapely.box(11.3, 46.5, 11.31, 46.51), None]
    columns = {"ID": [7, None, 9], "KWP": [1.234, 5.678, None]}
    frame = geopandas.GeoDataFrame(columns, geometry=geometries, crs=4326)
    frame.to_crs(25832).to_file(tmp_path / "official.gpkg")
    layout = RegisterLayout(id_column="id", kwp_column="kwp")
    entries = read_entries(tmp_path / "official.gpkg", layout, ATLAS_BOXES)
    assert entries.ids.to_pylist() == ["7", "", "9"]
    np.testing.assert_array_equal(entries.kwp, [1.234, 5.678, np.nan])
    assert entries.is_located.tolist() == [True, True, False]
    assert entries.polygons[1].equals_exact(geometries[1], 1e-7)


def match_street(systems, entries, recent_indices=()):
    """Match (position in meters, kWp) tuples along a line."""
    system_x, system_kwp = np.array(systems, float).T
    entry_x, entry_kwp = np.array(entries, float).T
    offsets = np.abs(entry_x[:, None] - system_x)
    entry_indices = np.repeat(np.arange(len(entries)), len(systems))
    system_indices = np.argsort(offsets, axis=1).ravel()
    offsets = offsets[entry_indices, system_indices]
    pairs = Pairs(entry_indices, system_indices, offsets, offsets, offsets == 0)
    is_recent = np.isin(np.arange(len(entries)), recent_indices)
    attributes = EntryAttributes(entry_kwp, is_recent, np.zeros(len(entries), bool))
    model = estimate_error_model(pairs, attributes, system_kwp)
    matches = match_entries(pairs, attributes, system_kwp, model)
    return matches.system_indices.tolist(), matches.main_indices.tolist()


@pytest.mark.parametrize(
    ("systems", "entries", "expected"),
    [
        pytest.param([(0, 4), (8, 12)], [(5, 4), (3, 12)], ([0, 1], [0, 1]), id="capacity-swap"),
        pytest.param([(0, 10), (15, 2)], [(2, 5), (8, 5)], ([0, 0], [0, -1]), id="split-entry"),
        pytest.param([(0, 6), (12, 6)], [(2, 12)], ([0], [0, 0]), id="two-parts"),
        pytest.param([(0, 6), (12, 6)], [(2, 6.5)], ([0], [0, -1]), id="unregistered-neighbor"),
        pytest.param([(0, 6)], [(1, 6), (14, 6)], ([0, -1], [0]), id="phantom-neighbor"),
        pytest.param([(0, 6)], [(0, 6), (0, 60)], ([0, 0], [0]), id="inside"),
        pytest.param([(0, 6)], [(3, 60)], ([0], [0]), id="wrong-capacity"),
    ],
)
def test_distance_and_capacity_decide_together(systems, entries, expected):
    assert match_street(systems, entries) == expected


def test_a_recent_entry_matches_only_a_system_without_earlier_entries():
    entries = [(0, 6), (0, 3), (100, 6)]
    assert match_street([(0, 7), (100, 6)], entries, recent_indices=[1, 2])[0] == [0, -1, 1]


@pytest.mark.parametrize("has_footprints", [False, True])
def test_a_generated_register_gets_97_percent_of_statuses_right(tmp_path, has_footprints):
    write_scenario(tmp_path, Scenario(2000, has_footprints))
    result = reconcile_scenario(tmp_path)
    status_accuracy, system_accuracy = measure_accuracy(tmp_path)
    assert status_accuracy >= 0.97
    assert system_accuracy >= 0.97
    assert result.module_m2_per_kwp == pytest.approx(TRUE_M2_PER_KWP, rel=0.02)

"""`cost survey` and `cost compare`."""

import json

import geopandas
import pytest
import shapely

import solarscale
from solarscale.analysis.cost.prices import Drone, PriceEntry, load_prices
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix
from tests.helpers.cost import OFFERS_CSV, SWEEP_CSV, write_file

DRONE_INPUTS = set(Drone.model_fields) - set(PriceEntry.model_fields)


@pytest.fixture
def regions_path(tmp_path):
    """Squares of 1 and 400 km², near the central meridian of their CRS."""
    boxes = [shapely.box(5e5, 53e5, 5.01e5, 53.01e5), shapely.box(5.1e5, 53e5, 5.3e5, 53.2e5)]
    frame = geopandas.GeoDataFrame({"name": ["village", "county"]}, geometry=boxes, crs=32632)
    frame.to_file(tmp_path / "regions.gpkg")
    return tmp_path / "regions.gpkg"


@pytest.fixture
def aoi_path(tmp_path):
    """Two overlapping boxes that cover half of the larger region."""
    boxes = [shapely.box(5.1e5, 53e5, east, 53.2e5) for east in (5.15e5, 5.2e5)]
    geopandas.GeoSeries(boxes, crs=32632).to_crs(4326).to_file(tmp_path / "aoi.geojson")
    return tmp_path / "aoi.geojson"


@pytest.mark.parametrize(
    ("area_km2", "gsd", "pilot_count", "usd"),
    [
        (1, 0.03, 1, 2_525.43),
        (10, 0.03, 1, 3_159.33),
        (100, 0.03, 1, 9_498.34),
        (1_000, 0.03, 1, 72_888.41),
        (7_500, 0.03, 8, 547_890.60),
        (100, 0.02, 1, 13_028.41),
        (100, 0.05, 1, 6_678.45),
        (100, 0.075, 1, 5_269.88),
    ],
)
def test_cost_survey_matches_published_formulas(run_cli, area_km2, gsd, pilot_count, usd):
    result = run_cli("cost", "survey", "--area-km2", area_km2, "--gsd", gsd, "--json")
    output = json.loads(result.stdout)
    assert (output["pilots"], output["total_usd"]) == (pilot_count, usd)


def test_cost_survey_reports_categories_and_effort():
    result = solarscale.cost_survey(100, 0.03)
    expected = {"legal": 455, "transport": 2613.04, "labour": 5293.75, "equipment": 1136.56}
    assert result.categories == expected
    assert (result.flight_hours, result.pilot_days) == pytest.approx((30, 8.75))


def test_cost_survey_reports_items():
    result = solarscale.cost_survey(1e6, 0.03)
    assert result.items["labour"]["hotels"] / result.total_usd == pytest.approx(0.1502, abs=1e-4)


@pytest.mark.parametrize("key", sorted(DRONE_INPUTS))
def test_cost_survey_applies_override_of_every_input(tmp_path, key):
    value = getattr(load_prices().drone, key) * 0.5 or 100
    prices = write_file(tmp_path / "custom.yaml", f"drone:\n  {key}: {value}\n")
    result = solarscale.cost_survey(7_500, 0.03, prices=prices)
    assert result.total_usd != 547_890.60
    assert result.source == "custom.yaml"
    assert result.total_usd == solarscale.cost_survey(7_500, 0.03, **{key: value}).total_usd


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("drone: {hotel_usd_per_nite: 1}", "Did you mean 'hotel_usd_per_night'"),
        ("hotel_usd_per_night: 1", "unknown key 'hotel_usd_per_night'"),
        ("drone:\n  drone_usd: 27,000", "drone.drone_usd"),
        ("drone:\n  hours_per_flight: 1:30", "drone.hours_per_flight"),
        ("drone: {fair_weather_share: 80}", "drone.fair_weather_share"),
        ("drone: {camera_usd: yes}", "drone.camera_usd"),
        ("drone:\n  longest_mission_days: 1:30", "drone.longest_mission_days"),
        ("drone: 5", "drone"),
        ("", "contains no prices"),
        ("imagery: [a]", "imagery"),
        ("imagery: {Worldview-3: {usd_per_km2: 3}}", "imagery.Worldview-3.platform"),
    ],
)
def test_cost_survey_names_invalid_price_key(run_cli, tmp_path, text, message):
    prices = write_file(tmp_path / "p.yaml", text)
    result = run_cli("cost", "survey", "--area-km2", 1, "--gsd", 0.03, "--config", prices)
    assert result.exit_code == 2
    assert message in result.stderr
    assert "p.yaml" in result.stderr


@pytest.mark.parametrize("command", ["survey", "compare"])
@pytest.mark.parametrize(
    ("area_km2", "gsd"), [(0, 0.03), (-1, 0.03), ("nan", 0.03), (1, 0), (1, 3)]
)
def test_cost_command_rejects_area_or_gsd_out_of_range(run_cli, command, area_km2, gsd):
    assert run_cli("cost", command, "--area-km2", area_km2, "--gsd", gsd).exit_code == 2


def test_cost_compare_charges_minimum_order():
    costs = {(cost.option, cost.area_km2): cost for cost in solarscale.cost_compare([1, 100]).costs}
    small = costs["WorldView-3", 1]
    large = costs["WorldView-3", 100]
    assert (small.usd_low, small.usd, small.usd_high) == (23 * 25, 36.5 * 25, 50 * 25)
    assert (large.usd_low, large.usd_high, large.suitable) == (2300, 5000, True)
    assert costs["Drone at 3 cm", 100].usd == 9_498.34
    assert not costs["SPOT 6/7", 1].suitable


def test_cost_compare_reports_break_evens():
    areas_by_pair = {
        (entry.cheaper_below, entry.cheaper_above): entry.area_km2
        for entry in solarscale.cost_compare(gsd=0.03).break_evens
    }
    setup_usd = 2455
    drone_usd_per_km2 = (72_888.41 - setup_usd) / 1000
    expected_km2 = setup_usd / (170 - drone_usd_per_km2)
    assert areas_by_pair["Connecticut flight", "Drone at 3 cm"] == pytest.approx(expected_km2, 1e-3)
    assert {"Drone at 3 cm", "Hexagon archive"} not in map(set, areas_by_pair)


def test_cost_compare_varies_each_input_by_ten_percent():
    rows = {(row.option, row.input): row for row in solarscale.cost_compare(100, 0.03).sensitivity}
    hotel = rows["Drone at 3 cm", "hotel_usd_per_night"]
    assert hotel.usd_if_higher - hotel.usd == pytest.approx(8.75 * 12.5, abs=0.01)
    assert rows["WorldView-3", "usd_per_km2"].usd_if_lower == pytest.approx(3650 * 0.9)
    input_names = {name for option, name in rows if option == "Drone at 3 cm"}
    assert input_names == {*DRONE_INPUTS, "area_km2", "gsd_m"}


@pytest.mark.parametrize(
    ("options", "expected_options"),
    [
        ({}, ["Hexagon archive"]),
        ({"recall": 0.93}, ["Drone at 3 cm"]),
        ({"recall": 0.9, "max_gsd": 0.1}, ["Drone at 7.5 cm"]),
        ({"recall": 0.4}, ["Hexagon archive"]),
        ({"recall": 0.96}, []),
        ({"recall": 0.96, "keep_all": True}, ["Hexagon archive"]),
    ],
)
def test_cost_compare_selects_cheapest_option_with_enough_recall(
    tmp_path, options, expected_options
):
    write_file(tmp_path / "resolution.csv", SWEEP_CSV)
    result = solarscale.cost_compare(1000, sweep=tmp_path, **options)
    assert [cost.option for cost in result.cheapest] == expected_options
    recalls = {cost.option: cost.recall for cost in result.costs}
    assert recalls["SPOT 6/7"] is None, "it is coarser than every measured resolution"
    assert recalls["GeoEye-1"] == recalls["QuickBird"] < recalls["WorldView-3"]


def test_cost_compare_cites_signed_urls_without_signature(run_cli, monkeypatch):
    files = {"p.yaml": "drone: {air_fare_usd: 0}", "q.csv": OFFERS_CSV, "r.csv": SWEEP_CSV}
    monkeypatch.setattr(StoragePrefix, "read", lambda _, key: files[key].encode())
    prices, offers, sweep = (f"https://127.0.0.1/{name}?sig=hidden" for name in files)
    result = run_cli("cost", "compare", "--prices", prices, "--offers", offers, "--sweep", sweep)
    assert "Prices: p.yaml\nPrices: q.csv\n" in result.stdout
    assert "hidden" not in result.output


def test_cost_compare_prices_each_region_as_separate_order(run_cli, tmp_path, regions_path):
    offers = write_file(tmp_path / "quotes.csv", OFFERS_CSV)
    out = tmp_path / "out"
    region_arguments = ["--regions", regions_path, "--region-name", "name"]
    result = run_cli("cost", "compare", *region_arguments, "--offers", offers, "--out", out)
    assert result.exit_code == 0
    assert "=1+1" in result.stdout
    table = geopandas.read_parquet(out / "cost_by_region.parquet").set_index("region")
    assert table.area_km2.to_dict() == pytest.approx({"village": 1, "county": 400}, rel=2e-3)
    assert table.aircraft_usd["village"] == 45.5 * 200
    assert table.usd["county"] == pytest.approx(25 * table.area_km2["county"], abs=0.01)
    assert table.crs == "OGC:CRS84"
    assert "'=1+1" in (out / "costs.csv").read_text()
    assert len([path for path in out.glob("*.png") if path.stat().st_size > 10_000]) == 3


def test_cost_compare_counts_aoi_overlap_once(aoi_path):
    result = solarscale.cost_compare(aoi=aoi_path)
    assert result.cheapest[0].area_km2 == pytest.approx(200, rel=2e-3)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_cost_compare_applies_crs_to_files_without_one(tmp_path):
    path = tmp_path / "area.gpkg"
    square = shapely.box(500_000, 5_000_000, 502_000, 5_002_000)
    geopandas.GeoDataFrame(geometry=[square]).to_file(path)
    (row,) = solarscale.cost_compare(aoi=path, regions=path, crs="EPSG:32632").regions
    assert row["area_km2"] == pytest.approx(4, rel=2e-3)


def test_cost_compare_clips_regions_to_aoi(aoi_path, regions_path):
    rows = solarscale.cost_compare(aoi=aoi_path, regions=regions_path, region_name="name").regions
    assert [(row["region"], round(row["area_km2"])) for row in rows] == [("county", 200)]


def test_cost_compare_replaces_all_files_of_earlier_comparison(tmp_path, aoi_path):
    out = tmp_path / "out"
    solarscale.cost_compare(gsd=0.03, aoi=aoi_path, out=out)
    result = solarscale.cost_compare(gsd=0.03, out=out)
    assert sorted(map(str, out.iterdir())) == sorted(result.files)


def test_cost_compare_does_not_overwrite_unrelated_file(tmp_path):
    write_file(tmp_path / "costs.csv", "unrelated")
    with pytest.raises(InputError, match="already contains costs"):
        solarscale.cost_compare(out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["unrelated"]

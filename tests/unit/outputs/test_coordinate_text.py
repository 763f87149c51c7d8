"""The spellings of a position that the map's search accepts."""

import pytest

from solarscale.outputs.viewer.coordinate_text import parse_coordinates


@pytest.mark.parametrize(
    "text",
    [
        "34.0446, -118.4918",
        "34.0446 -118.4918",
        "(34.0446,-118.4918)",
        "[-118.4918, 34.0446]",
        "34.0446\t\N{MINUS SIGN}118.4918",
        "34,0446; -118,4918",
        "34,0446, -118,4918",
        "34.0446°N 118.4918°W",
        "118.4918 w, 34.0446 n",
        "N34.0446 W118.4918",
        "34°02'40.6\"N 118°29'30.5\"W",
        "34° 2\N{PRIME} 40,6\N{DOUBLE PRIME} N, 118° 29\N{PRIME} 30,5\N{DOUBLE PRIME} W",
        "N 34° 02.676' W 118° 29.508'",
        "34 02 40.6, -118 29 30.5",
        "lat: 34.0446, lon: -118.4918",
        "lng=-118.4918&lat=34.0446",
        "POINT (-118.4918 34.0446)",
        "geo:34.0446,-118.4918?z=19",
        "https://maps.example/maps/@34.0446,-118.4918,19z",
        "https://maps.example/?q=34.0446%2C-118.4918",
        "https://maps.example/#map=19/34.0446/-118.4918",
        "362298 3768110",
        "362'298.0, 3'768'110.0",
        "11S 362298 3768110",
        "11 N 362298mE 3768110mN",
        "POINT (362298 3768110)",
        "Point Z (-118.4918 34.0446 12)",
        "x: -118.4918, y: 34.0446",
        "X=362298 Y=3768110",
        "-118.4918,34.0446,0",
        "\N{LEFT-TO-RIGHT MARK}34.0446\N{FULLWIDTH COMMA}\N{EN DASH}118.4918",
        "34d02'40.6\"N 118d29'30.5\"W",
        "34 deg 2' 40.6\" N, 118 deg 29' 30.5\" W",
        "https://maps.example/maps/search/34.0446,+-118.4918?entry=x",
        "https://maps.example/maps?cp=34.0446~-118.4918&lvl=18",
    ],
)
def test_parse_coordinates_reads_usual_spellings(text):
    positions = parse_coordinates(text, ["EPSG:32611"])
    assert positions[0] == pytest.approx((-118.4918, 34.0446), abs=1e-4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("48,11", [(11, 48), (48, 11)]),
        ("0°30'S 0°15'E", [(0.25, -0.5)]),
        ("11E 48N", [(11, 48)]),
        ("48°N 11°O", [(11, 48), (-11, 48)]),
    ],
)
def test_parse_coordinates_keeps_both_orders_unless_hemispheres_decide(text, expected):
    assert parse_coordinates(text) == expected


@pytest.mark.parametrize(("zone", "index"), [("33H", 0), ("33S", 1)])
def test_parse_coordinates_reads_southern_utm_zone(zone, index):
    lon, lat = parse_coordinates(f"{zone} 500000 6000000", ["EPSG:32611"])[index]
    assert (lon, lat) == pytest.approx((15, -36.14), abs=0.01)


@pytest.mark.parametrize(
    "text", ["", "19", "site 19", "Ward 3 4", "95, 195", "1 2 3", "10N 20S", "1 70 2 0", "1e999 1"]
)
def test_parse_coordinates_rejects_other_text(text):
    assert parse_coordinates(text) == []

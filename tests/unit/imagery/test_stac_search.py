"""Time ranges, extents, page sizes, redirects and link formats in STAC documents."""

import json
from datetime import date

import pytest
import shapely

from solarscale.imagery.discovery.stac import find_stac_rasters
from solarscale.imagery.discovery.stac_filters import StacFilter
from solarscale.imagery.source import ImageryOptions
from tests.helpers.cloud import Response, run_cloud_server
from tests.helpers.stac import build_item

YEAR_2024 = (date(2024, 1, 1), date(2024, 12, 31))
ITEM = build_item("a.tif", 0)
AOI = shapely.box(*ITEM["bbox"])
PAGE = {"type": "FeatureCollection", "features": [ITEM]}


@pytest.fixture
def server():
    with run_cloud_server() as server:
        yield server


def find_paths(location):
    rasters = find_stac_rasters(str(location), ImageryOptions(dates="2024"), AOI)
    return [raster.path for raster in rasters]


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2023-12-31T11:00:00Z", "2024-03-01T11:00:00Z", date(2024, 1, 30)),
        ("2023-06-01T00:00:00Z", "2024-01-15T00:00:00Z", date(2024, 1, 1)),
        ("2024-12-01T00:00:00Z", "2025-03-01T00:00:00Z", date(2025, 1, 15)),
        ("2023-01-01T00:00:00Z", "2023-12-31T00:00:00Z", None),
        ("2025-01-01T00:00:00Z", "2025-02-01T00:00:00Z", None),
    ],
)
def test_time_range_matches_period_that_it_intersects(start, end, expected):
    item = {"properties": {"datetime": None, "start_datetime": start, "end_datetime": end}}
    stac_filter = StacFilter(None, YEAR_2024)
    assert stac_filter.matches_item(item) == bool(expected)
    if expected:
        assert stac_filter.get_acquisition_date(item) == expected


@pytest.mark.parametrize("bbox", [[179, -17, -179, -16], [179, -17, 0, -179, -16, 9]])
@pytest.mark.parametrize(("longitude", "expected"), [(179.5, True), (-179.5, True), (0, False)])
def test_box_may_cross_antimeridian(bbox, longitude, expected):
    stac_filter = StacFilter(shapely.Point(longitude, -16.5), None)
    assert stac_filter.matches_item({"properties": {}, "bbox": bbox}) == expected


@pytest.mark.parametrize(
    ("bbox", "interval", "is_crawled"),
    [
        (ITEM["bbox"], ["2020-01-01T00:00:00Z", None], True),
        ([0, 0, 0, 0], [None, None], True),
        (["invalid"], [None, None], True),
        ([170, -45, 175, -40], [None, None], False),
        (ITEM["bbox"], [None, "2023-01-01T00:00:00Z"], False),
    ],
)
def test_collection_outside_search_is_not_crawled(server, bbox, interval, is_crawled):
    server.objects["/item.json"] = ITEM
    server.objects["/all.json"] = {
        "type": "Collection",
        "extent": {"spatial": {"bbox": [bbox]}, "temporal": {"interval": [interval]}},
        "links": [{"rel": "item", "href": "item.json"}],
    }
    assert len(find_paths(f"{server.url}/all.json")) == is_crawled
    assert (len(server.requests) > 1) == is_crawled


@pytest.mark.parametrize(
    ("query", "expected_names"),
    [
        ("sortby=id&f=json", ["sortby", "f", "bbox", "datetime", "limit"]),
        ("intersects=x&limit=5", ["intersects", "limit", "datetime"]),
    ],
)
def test_only_first_page_is_narrowed(server, query, expected_names):
    server.objects["/search"] = PAGE | {"links": [{"rel": "next", "href": "search?token=2"}]}
    find_paths(f"{server.url}/search?{query}")
    first, second = (request.query for request in server.requests if request.path == "/search")
    assert [parameter.partition("=")[0] for parameter in first.split("&")] == expected_names
    assert second == "token=2"


def test_rejected_limit_is_omitted(server):
    server.objects["/search"] = PAGE
    server.intercept = lambda request: Response(400) if "limit" in request.query else None
    assert find_paths(f"{server.url}/search") == [f"{server.url}/a.tif"]


def test_links_are_relative_to_redirect_target(server):
    server.objects["/v2/item.json"] = ITEM
    redirect = Response(302, headers={"Location": "/v2/item.json"})
    server.intercept = lambda request: redirect if "latest" in request.path else None
    assert find_paths(f"{server.url}/latest/item.json") == [f"{server.url}/v2/a.tif"]


def test_geojson_items_link_is_followed_with_its_headers(server):
    server.objects["/items"] = PAGE
    server.objects["/collection"] = {
        "type": "Collection",
        "links": [
            {"rel": "items", "href": "items.jsonld", "type": "application/ld+json"},
            {
                "rel": "items",
                "href": "items",
                "type": "application/geo+json",
                "headers": {"X-Tag": ["a", "b"]},
            },
        ],
    }
    assert find_paths(f"{server.url}/collection") == [f"{server.url}/a.tif"]
    assert server.requests[1].headers["x-tag"] == "a, b"


@pytest.mark.parametrize("file_name", ["my tile.tif", "my%20tile.tif"])
def test_local_href_may_be_percent_encoded(tmp_path, file_name):
    (tmp_path / file_name).write_bytes(b"x")
    (tmp_path / "item.json").write_text(json.dumps(build_item("my%20tile.tif", 0)))
    assert find_paths(tmp_path / "item.json") == [str(tmp_path / file_name)]

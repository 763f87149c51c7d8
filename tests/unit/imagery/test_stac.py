"""Finding rasters in static STAC catalogs and in STAC APIs."""

import json
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.geo.window import Window
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.source import ImageryOptions
from tests.helpers.faults import PANELS, SHAPE, write_tiles
from tests.helpers.imagery import get_file_names, load_rgb_sources, read_image
from tests.helpers.stac import build_item, write_band_item, write_catalog
from tests.helpers.synthetic import GRID, build_panel_frame, paint_panels, write_raster


def test_static_catalog_is_filtered_by_date(tmp_path):
    write_tiles(tmp_path / "tiles")
    catalog_path = write_catalog(tmp_path / "stac", "../../tiles")
    rasters = find_rasters([catalog_path], ImageryOptions(dates="2024-06-02/2025"))
    assert get_file_names(rasters) == ["0-1.tif", "0-2.tif"]


@pytest.mark.parametrize("text", ["{", "[]", '{"type": "Feature"}', '{"type": "Polygon"}'])
def test_other_json_is_rejected(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=r"a\.json is not a STAC"):
        find_rasters([tmp_path / "a.json"])


@pytest.fixture
def ambiguous_item_path(tmp_path):
    """An item with two data assets, whose file has neither a CRS nor the right band order."""
    write_raster(tmp_path / "a.tif", paint_panels((8, 8)), crs=None)
    item = build_item("a.tif", 0)
    item["properties"]["proj:code"] = GRID.crs
    item["assets"]["cir"] = {"href": "b.tif", "roles": ["data"]}
    item["assets"]["rgb"]["eo:bands"] = [{"common_name": name} for name in RGB_BANDS[::-1]]
    path = tmp_path / "item.json"
    path.write_text(json.dumps(item))
    return path


def test_item_with_ambiguous_assets_is_rejected(ambiguous_item_path):
    with pytest.raises(InputError, match="rgb, thumbnail, cir") as error:
        find_rasters([ambiguous_item_path])
    assert error.value.parameter == "asset"


def test_item_supplies_crs_and_band_names(ambiguous_item_path):
    (source,) = load_rgb_sources(ambiguous_item_path, asset="rgb")
    assert source.crs == GRID.crs
    assert source.bands == RGB_BANDS[::-1]


@pytest.fixture
def band_item_pixels(tmp_path):
    """Write 12-bit band files with `item.json` and `unnamed.json`, and return their pixels."""
    pixels = paint_panels(SHAPE, PANELS)
    pixels[..., 0] //= 4  # In isolation, the red file would appear to have 10 bits.
    item = json.loads(write_band_item(tmp_path, pixels.astype(np.uint16) * 16).read_text())
    item["assets"] = {key: {"href": f"{key}.tif"} for key in ("B2", "B3", "B4")}
    (tmp_path / "unnamed.json").write_text(json.dumps(item))
    return pixels


@pytest.mark.usefixtures("band_item_pixels")
def test_unnamed_band_assets_require_asset_option(tmp_path):
    with pytest.raises(InputError) as error:
        find_rasters([tmp_path / "unnamed.json"])
    assert error.value.parameter == "asset"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("item.json", {}),
        ("item.json", {"asset": "B2,B3,B4"}),
        ("unnamed.json", {"asset": "B4,B3,B2"}),
        ("unnamed.json", {"asset": "B2,B3,B4", "bands": RGB_BANDS[::-1]}),
    ],
)
def test_band_assets_use_one_white_level(tmp_path, band_item_pixels, name, options):
    image = read_image(tmp_path / name, Window(0, 0, *SHAPE), **options)
    assert np.array_equal(image.pixels, band_item_pixels)


class PagedApiHandler(BaseHTTPRequestHandler):
    """Serves three pages of one item: the second by GET after one 503, the third by POST."""

    NEXT_LINKS = (
        {"rel": "next", "href": "items?page=1"},
        {"rel": "next", "href": "items", "method": "POST", "body": {"page": 2}},
    )

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.request_paths.append(self.path)
        url = urlsplit(self.path)
        page = json.loads(body)["page"] if body else int(parse_qs(url.query).get("page", [0])[0])
        if url.path == "/ortho":
            document = {"type": "Collection", "links": [{"rel": "items", "href": "ortho/items"}]}
        else:
            document = {
                "type": "FeatureCollection",
                "features": [build_item(f"/files/0-{page}.tif", page)],
                "links": self.NEXT_LINKS[page : page + 1],
            }
        status = 404 if "files" in url.path else 200
        if page == 1 and self.server.request_paths.count(self.path) == 1:
            status = 503
        self.send_response_only(status)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    do_POST = do_GET


@pytest.fixture
def api_server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), PagedApiHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.request_paths = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_api_is_read_page_by_page(api_server):
    rasters = find_rasters([f"{api_server.url}/ortho"])
    expected_paths = [f"{api_server.url}/files/0-{page}.tif" for page in range(3)]
    assert [raster.path for raster in rasters] == expected_paths
    assert rasters[2].hints.acquisition_date == date(2024, 6, 3)


def test_api_is_queried_with_aoi_and_dates(api_server):
    aoi = build_panel_frame([(0, 0, 50, 50)]).geometry[0]
    rasters = find_rasters([f"{api_server.url}/ortho"], ImageryOptions(dates="2024"), aoi)
    assert get_file_names(rasters) == ["0-0.tif"]
    assert any(
        "bbox=" in path and "datetime=2024-01-01" in path for path in api_server.request_paths
    )

"""The `view` command: its HTTP server, and its page in Chromium."""

import gc
import json
import math
import shutil
import socket
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import product
from urllib.parse import urlsplit

import cv2
import numpy as np
import psutil
import pytest
import shapely

import solarscale
from benchmarks.first_view import generate_atlas
from solarscale import InputError, review_estimate, review_sample
from solarscale.atlas.store import Atlas
from solarscale.core.object_stores import clear_credential_cache
from solarscale.geo.crs import LONLAT
from solarscale.imagery.mosaic import MosaicImage
from solarscale.outputs.viewer import year_layers
from solarscale.outputs.viewer.imagery_tiles import ImageryTiler
from solarscale.outputs.viewer.mercator import MercatorTile, lonlat_to_world
from tests.helpers.browser import browser, open_tab  # noqa: F401
from tests.helpers.s3 import run_s3_server
from tests.helpers.synthetic import (
    GRID,
    PANEL_COLOR,
    build_panel_frame,
    paint_panels,
    write_raster,
)
from tests.helpers.years import IMAGE_SHAPE, make_panel

ATLAS_NAME = "<img src=x onerror=alert(1)>"
UNCHANGED_PANEL = make_panel(8)
REMOVED_PANEL = make_panel(9)
ADDED_PANEL = make_panel(14)
LARGE_PANEL = (0, 0, 1024, 1024)
BLUE_MINUS_RED = [-1, 0, 1]
RED_MINUS_BLUE = [1, 0, -1]


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory, stub_model_path):
    """The images of 2023 and 2024, and their atlas."""
    directory = tmp_path_factory.mktemp("view")
    for year, panel in ((2023, REMOVED_PANEL), (2024, ADDED_PANEL)):
        pixels = paint_panels(IMAGE_SHAPE, [UNCHANGED_PANEL, panel])
        image = write_raster(directory / f"{year}.tif", pixels)
        solarscale.scan(image, year=year, out=directory / "atlas", model=stub_model_path, ray="off")
    solarscale.change(directory / "atlas")
    return directory


@pytest.fixture
def atlas(data_directory, tmp_path):
    return shutil.copytree(data_directory / "atlas", tmp_path / ATLAS_NAME)


@pytest.fixture
def viewer(atlas):
    with solarscale.view(atlas) as server:
        yield server


@pytest.fixture(scope="module")
def read_only_url(data_directory):
    """The URL of a server that is shared by the tests that change nothing."""
    with solarscale.view(data_directory / "atlas") as server:
        yield server.url


def send_request(base_url, path, body=None, **headers):
    """GET `path`, or POST `body` to it as JSON. The response's `data` holds its content.

    A `path` with a leading slash omits the token.
    """
    url = urlsplit(base_url)
    path = path if path.startswith("/") else url.path + path
    headers = {"Content-Type": "application/json", **headers}
    with closing(HTTPConnection(url.netloc)) as connection:
        if body is None:
            connection.request("GET", path, headers=headers)
        else:
            connection.request("POST", path, json.dumps(body), headers)
        response = connection.getresponse()
        response.data = response.read()
    return response


def get_json(base_url, path):
    return json.loads(send_request(base_url, path).data)


def compute_center_lonlat(panel):
    top, left, bottom, right = panel
    return GRID.pixels_to_crs(LONLAT, [(left + right) / 2, (top + bottom) / 2])


def find_tile(lonlat, zoom):
    x, y = (lonlat_to_world(np.array(lonlat)) * 2**zoom).astype(int).tolist()
    return MercatorTile(zoom, x, y)


def format_tile_path(tile):
    return "/".join(map(str, tile))


def decode_rgb(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)


def wait_for_imagery(base_url, year):
    """Return the imagery's status once it has a zoom or an error. Each poll blocks for 1 s."""
    while True:
        status = get_json(base_url, f"{year}/imagery")
        if any(status.values()):
            return status


def fetch_imagery_color(base_url, year, panel, zoom=18):
    wait_for_imagery(base_url, year)
    center = compute_center_lonlat(panel)
    tile = find_tile(center, zoom)
    response = send_request(base_url, f"{year}/imagery/{format_tile_path(tile)}")
    x, y = tile.lonlat_to_pixels(center).astype(int)
    return decode_rgb(response.data)[y, x].astype(int)


def build_annotation_body(panel, kind="outline", value="added"):
    geometry = shapely.to_geojson(build_panel_frame([panel]).geometry[0])
    return {"kind": kind, "value": value, "geometry": geometry}


def test_server_listens_on_loopback_only(read_only_url):
    port = urlsplit(read_only_url).port
    listening_ips = [
        connection.laddr.ip
        for connection in psutil.Process().net_connections()
        if connection.status == "LISTEN" and connection.laddr.port == port
    ]
    assert listening_ips == ["127.0.0.1"]


def test_server_accepts_same_origin(read_only_url):
    origin = f"http://127.0.0.1:{urlsplit(read_only_url).port}"
    assert send_request(read_only_url, "atlas", Origin=origin).status == 200


def test_redirect_to_trailing_slash_is_relative(read_only_url):
    path = urlsplit(read_only_url).path
    response = send_request(read_only_url, path.removesuffix("/"))
    assert response.getheader("Location") == path.removeprefix("/")


def test_new_server_opens_imagery_for_tile_request(atlas, monkeypatch):
    monkeypatch.setattr(year_layers, "_POLL_TIMEOUT_S", 60)
    tile = find_tile(compute_center_lonlat(UNCHANGED_PANEL), 18)
    with solarscale.view(atlas) as viewer:
        assert send_request(viewer.url, f"2024/imagery/{format_tile_path(tile)}").status == 200


def test_server_sets_content_security_policy(read_only_url):
    policy = send_request(read_only_url, "").getheader("Content-Security-Policy")
    assert "default-src 'self'" in policy


@pytest.mark.parametrize(
    ("path", "body"),
    [("atlas", None), ("2024/annotations", build_annotation_body(UNCHANGED_PANEL))],
)
def test_server_rejects_wrong_token_host_or_origin(read_only_url, data_directory, path, body):
    foreign_host = f"elsewhere.invalid:{urlsplit(read_only_url).port}"
    assert send_request(read_only_url, f"/{path}", body).status == 403
    assert send_request(read_only_url, f"/{'x' * 32}/{path}", body).status == 403
    assert send_request(read_only_url, path, body, Host=foreign_host).status == 403
    assert send_request(read_only_url, path, body, Origin="http://127.0.0.1:1").status == 403
    assert not (data_directory / "atlas" / "reviews").exists()


@pytest.mark.parametrize(
    "path",
    ["atlas.json", "page/../app.py", "page/..%2Fapp.py", "1999/imagery", "2024/changes/3/8/0"],
)
def test_server_returns_404_for_unlisted_path(read_only_url, path):
    assert send_request(read_only_url, path).status == 404


@pytest.mark.parametrize("name", ["leaflet.js", "leaflet.css"])
def test_server_serves_vendored_leaflet(read_only_url, name):
    response = send_request(read_only_url, f"page/{name}")
    assert response.status == 200
    assert b"leaflet" in response.data


def test_server_ignores_reset_connections(atlas, monkeypatch):
    unraisable_exceptions = []
    monkeypatch.setattr(sys, "unraisablehook", unraisable_exceptions.append)
    with solarscale.view(atlas) as viewer:
        url = urlsplit(viewer.url)
        for _ in range(20):
            with socket.create_connection((url.hostname, url.port)) as client:
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                client.sendall(f"GET {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode())
        send_request(viewer.url, "")
    del viewer
    gc.collect()
    assert not unraisable_exceptions


@pytest.mark.parametrize(
    "invalid_fields",
    [
        {"value": "accept"},
        {"geometry": "{"},
        {"geometry": shapely.to_geojson(shapely.box(0, 0, 1, 1))},
        {"class_name": "x"},
    ],
)
def test_server_rejects_invalid_annotation(read_only_url, invalid_fields):
    body = build_annotation_body(UNCHANGED_PANEL) | invalid_fields
    assert send_request(read_only_url, "2024/annotations", body).status == 400
    assert get_json(read_only_url, "2024/review")["outlines"] == []


def test_two_servers_store_all_concurrent_annotations(viewer, atlas):
    with solarscale.view(atlas) as second_viewer, ThreadPoolExecutor(8) as pool:

        def post_outline(index):
            url = second_viewer.url if index % 2 else viewer.url
            return send_request(url, "2024/annotations", build_annotation_body(make_panel(index)))

        assert {response.status for response in pool.map(post_outline, range(24))} == {200}
    assert len(get_json(viewer.url, "2024/review")["outlines"]) == 24


def test_imagery_tiles_show_requested_year(read_only_url):
    color = fetch_imagery_color(read_only_url, 2024, ADDED_PANEL)
    assert color == pytest.approx(PANEL_COLOR, abs=6)
    assert np.ptp(fetch_imagery_color(read_only_url, 2023, ADDED_PANEL)) < 6


def test_feature_tiles_align_with_imagery(read_only_url):
    center = compute_center_lonlat(ADDED_PANEL)
    tile = find_tile(center, 18)
    shapes = get_json(read_only_url, f"2024/changes/{format_tile_path(tile)}")["shapes"]
    outline = shapely.Polygon(np.reshape(shapes["added"][0][0], (-1, 2)))
    assert outline.centroid.coords[0] == pytest.approx(tile.lonlat_to_pixels(center), abs=0.2)


@pytest.fixture
def atlas_with_moved_imagery(atlas):
    manifest_path = atlas / "atlas.json"
    manifest_path.write_text(manifest_path.read_text().replace("2024.tif", "missing.tif"))
    return atlas


def test_missing_imagery_error_suggests_imagery_option(atlas_with_moved_imagery):
    with solarscale.view(atlas_with_moved_imagery) as viewer:
        assert "--imagery 2024=SOURCE" in wait_for_imagery(viewer.url, 2024)["error"]


def test_imagery_option_replaces_recorded_sources(atlas_with_moved_imagery, data_directory):
    imagery = {2024: [data_directory / "2024.tif"]}
    with solarscale.view(atlas_with_moved_imagery, imagery=imagery) as viewer:
        color = fetch_imagery_color(viewer.url, 2024, ADDED_PANEL)
    assert color == pytest.approx(PANEL_COLOR, abs=6)


@pytest.fixture
def allocated_windows(monkeypatch):
    """The window of every image that reading a mosaic allocates."""
    windows = []
    create_empty = MosaicImage.create_empty

    def record_window(window, *args):
        windows.append(window)
        return create_empty(window, *args)

    monkeypatch.setattr(MosaicImage, "create_empty", record_window)
    return windows


def paint_large_panel(side_px, panel):
    """Return an image with texture in every overview. A large uniform area would be masked."""
    texture = np.random.default_rng(0).integers(0, 30, (side_px // 16, side_px // 16, 3), np.uint8)
    return paint_panels((side_px, side_px), [panel]) + texture.repeat(16, 0).repeat(16, 1)


def open_large_imagery(atlas, path, **raster_options):
    """Return a tiler for an image of 4 Mpx, limited to 1 Mpx per tile."""
    write_raster(path, paint_large_panel(2048, LARGE_PANEL), **raster_options)
    return ImageryTiler.from_atlas(Atlas.open(atlas), 2024, [path], max_pixels=1_000_000)


def test_imagery_tiler_reads_nothing_over_pixel_limit(atlas, tmp_path, allocated_windows):
    tiler = open_large_imagery(atlas, tmp_path / "no_overviews.tif")
    assert tiler.render_tile(find_tile(compute_center_lonlat(LARGE_PANEL), 13)) is None
    assert not allocated_windows


def test_imagery_tiler_reads_overviews_at_low_zoom(atlas, tmp_path, allocated_windows):
    tiler = open_large_imagery(atlas, tmp_path / "cog.tif", driver="COG", blocksize=128)
    center = compute_center_lonlat(LARGE_PANEL)
    tile = find_tile(center, 13)
    x, y = tile.lonlat_to_pixels(center).astype(int)
    assert tiler.render_tile(tile)[y, x].tolist() == pytest.approx(
        [*PANEL_COLOR[::-1], 255], abs=32
    )
    assert max(math.prod(window.shape) for window in allocated_windows) <= 512**2
    assert tiler.render_tile(MercatorTile(0, 0, 0)) is None


def test_imagery_tiler_keeps_low_variance_pixels_in_overviews(atlas, tmp_path):
    pixels = np.random.default_rng(0).integers(120, 140, (1024, 1024, 3), np.uint8)
    options = {"driver": "COG", "blocksize": 128, "overview_resampling": "average"}
    path = write_raster(tmp_path / "field.tif", pixels, **options)
    tiler = ImageryTiler.from_atlas(Atlas.open(atlas), 2024, [path])
    center = compute_center_lonlat((0, 0, 1024, 1024))
    tile = find_tile(center, tiler.native_zoom - 3)
    x, y = tile.lonlat_to_pixels(center).astype(int)
    assert tiler.render_tile(tile)[y, x].tolist() == pytest.approx([130, 130, 130, 255], abs=4)


@pytest.fixture
def s3_server():
    with run_s3_server() as server:
        clear_credential_cache()
        yield server
    clear_credential_cache()


def test_view_review_report_and_export_support_s3(atlas, tmp_path, s3_server):
    panel = (0, 0, 512, 512)
    pixels = paint_large_panel(1024, panel)
    cog_path = write_raster(tmp_path / "cog.tif", pixels, driver="COG", blocksize=128)
    atlas_url = s3_server.upload(atlas, "maps/atlas")
    imagery_url = s3_server.upload(cog_path, "maps/cog.tif")
    review_sample(atlas_url)
    with solarscale.view(atlas_url, imagery={2024: [imagery_url]}) as viewer:
        color = fetch_imagery_color(viewer.url, 2024, panel, zoom=13)
        assert color == pytest.approx(PANEL_COLOR, abs=32)
        body = build_annotation_body(UNCHANGED_PANEL, "detection", "accept")
        assert send_request(viewer.url, "2024/annotations", body).status == 200
    assert review_estimate(atlas_url).detections.reviewed == 1
    assert solarscale.report(atlas_url).page == f"{atlas_url}/report/index.html"
    result = solarscale.export(atlas_url, out="s3://maps/out", what=["mask", "stac"])
    assert result.files["mask"] == 2


def test_low_zoom_tiles_count_installations_exactly_once(tmp_path):
    generate_atlas(tmp_path / "atlas", 6000, diameter_km=30)
    with solarscale.view(tmp_path / "atlas", imagery=False) as viewer:
        west, south, east, north = get_json(viewer.url, "atlas")["years"][0]["bounds"]
        for zoom in (0, 9, 11):
            first = find_tile((west, north), zoom)
            last = find_tile((east, south), zoom)
            installation_count = 0
            for x, y in product(range(first.x, last.x + 1), range(first.y, last.y + 1)):
                dots = get_json(viewer.url, f"2024/installations/{zoom}/{x}/{y}")["dots"]
                installation_count += sum(count for _, _, count in dots["installation"])
            assert installation_count == 6000


def test_view_rejects_port_in_use(atlas):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        pytest.raises(InputError, match="in use"),
    ):
        solarscale.view(atlas, port=listener.getsockname()[1])


@pytest.mark.parametrize(
    "options", [["--basemap", "javascript:x"], ["--imagery", "a.tif"], ["--imagery", "1999=a.tif"]]
)
def test_view_command_rejects_invalid_option(atlas, run_cli, options):
    assert run_cli("view", atlas, *options).exit_code == 2


def test_view_command_serves_without_torch_and_exits_on_sigterm(atlas):
    code = (
        "import sys\n"
        "sys.modules['torch'] = None\n"
        "import solarscale.outputs.exporters.export\n"
        "import solarscale.outputs.html_report.report\n"
        "import solarscale.cli\n"
        "solarscale.cli.main()"
    )
    command = [sys.executable, "-c", code, "view", atlas, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert fetch_imagery_color(url, 2024, ADDED_PANEL) == pytest.approx(PANEL_COLOR, abs=6)
        finally:
            process.terminate()
        assert process.wait(60) == 143


def find_screen_point(page, panel):
    """Return the x and y of a panel's center, from the view in the page's URL fragment."""
    zoom, lat, lon = map(float, page.evaluate("location.hash").rpartition("at=")[2].split("/"))
    box = page.locator("#map").bounding_box()
    offset = lonlat_to_world(compute_center_lonlat(panel)) - lonlat_to_world(np.array([lon, lat]))
    x, y = offset * 256 * 2**zoom
    return box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 + y


def wait_for_tiles(page):
    page.wait_for_function(
        "() => document.querySelector('.leaflet-right-pane[data-rendered] .imagery img') && "
        "!document.querySelector('.leaflet-tile:not(.leaflet-tile-loaded)')"
    )


def capture_color(page, panel):
    wait_for_tiles(page)
    x, y = find_screen_point(page, panel)
    screenshot = page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return decode_rgb(screenshot)[0, 0].astype(int)


def drag_swipe_handle(page, x):
    page.hover("#swipe-handle")
    page.mouse.down()
    page.mouse.move(x, 300)
    page.mouse.up()


@pytest.fixture
def changes_page(viewer, open_tab):  # noqa: F811
    """The changes of 2024, with 2023 to the left of the swipe control."""
    page = open_tab(viewer.url + "#mode=changes&before=2023")
    page.wait_for_selector(".leaflet-left-pane .imagery img", state="attached")
    return page


def test_sidebar_shows_escaped_name_and_change_counts(changes_page):
    assert changes_page.inner_text("h1") == ATLAS_NAME
    assert changes_page.locator("aside img").count() == 0
    assert changes_page.inner_text("#legend").split()[:2] == ["Added", "1"]


def test_swipe_and_legend_select_visible_layers(changes_page):
    page = changes_page
    drag_swipe_handle(page, 990)
    assert np.ptp(capture_color(page, ADDED_PANEL)) < 10
    assert capture_color(page, REMOVED_PANEL) @ BLUE_MINUS_RED > 10

    drag_swipe_handle(page, 340)
    assert capture_color(page, ADDED_PANEL) @ BLUE_MINUS_RED > 100
    # The gray background is tinted with the color of the status 'removed'.
    assert capture_color(page, REMOVED_PANEL) @ RED_MINUS_BLUE > 20

    page.uncheck("[name=removed]")
    assert np.ptp(capture_color(page, REMOVED_PANEL)) < 10


def test_details_panel_shows_and_annotates_installation(changes_page):
    page = changes_page
    drag_swipe_handle(page, 340)
    wait_for_tiles(page)
    page.mouse.click(*find_screen_point(page, ADDED_PANEL))
    page.wait_for_selector("#details:has-text('added')")
    assert "21.6 m²" in page.inner_text("#details")
    page.click("[data-annotation=reject]")
    page.wait_for_selector("#details-rows :text-is('reject')")
    page.wait_for_selector("#notices:has-text('Out of date')")
    assert page.get_attribute("[data-mode=changes]", "aria-pressed") == "true"

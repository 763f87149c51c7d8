"""Scans of WMS, WMTS and XYZ services match those of files, despite failing requests."""

import itertools
import logging
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
import rasterio
import shapely

import solarscale
from solarscale.analysis.change_detection.reinference import open_year_imagery
from solarscale.atlas.store import Atlas
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import IncompleteError, InputError, ReadError, StorageError
from solarscale.core.service_urls import detect_protocol, parse_query
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.catalog import build_catalog
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.services import urls
from solarscale.imagery.services.client import ServiceClient
from solarscale.imagery.services.throttling import HostThrottle
from solarscale.imagery.services.urls import copy_credentials
from solarscale.imagery.source import ImageryOptions
from tests.helpers.imagery import RGB_REQUIREMENTS, capture_package_log
from tests.helpers.synthetic import (
    GRID,
    PANEL_COLOR,
    build_panel_frame,
    paint_panels,
    read_table,
    write_raster,
)
from tests.helpers.tile_server import FAULTS, serve_tiles

PANELS = [(30, 40, 60, 90), (100, 230, 140, 280)]
PIXELS = paint_panels((200, 400), PANELS)
AOI_BOX = (10, 10, 190, 390)
AOI = build_panel_frame([AOI_BOX]).geometry[0]
KEY = "s3cr3t-v4lue"
XYZ = "/xyz256/{z}/{x}/{y}.png"
WMS = "/wms?SERVICE=WMS&REQUEST=GetCapabilities"
WMTS = "/rest/1.0.0/WMTSCapabilities.xml"
PROTOCOLS = [(WMS, {}), (WMTS, {}), (XYZ, {"zoom": 19})]


@pytest.fixture
def server(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SOLARSCALE_RETRIES", "1")
    monkeypatch.setenv("SOLARSCALE_CACHE", str(tmp_path_factory.mktemp("cache")))
    with serve_tiles([(PIXELS.transpose(2, 0, 1), GRID.transform, GRID.crs)]) as tile_server:
        yield tile_server


@pytest.fixture
def options(tmp_path):
    build_panel_frame([AOI_BOX]).to_file(tmp_path / "aoi.geojson")
    return {"aoi": tmp_path / "aoi.geojson", "request_rate": 1000}


def load_service(url, aoi=AOI, **options):
    imagery_options = ImageryOptions(request_rate=1000, **options)
    catalog = build_catalog([url], imagery_options, RGB_REQUIREMENTS, aoi=aoi)
    catalog.validate()
    return catalog.sources


def read_panel_window(sources):
    return read_mosaic(sources, GRID, Window(20, 30, 70, 100), RGB_BANDS)


@pytest.mark.parametrize(
    ("path", "options", "expected_crs"),
    [
        ("/wms?", {}, "EPSG:25832"),
        ("/wms?service=wms&version=1.1.1", {}, "EPSG:25832"),
        ("/wms?request=GetMap&version=1.1.1&srs=EPSG:4326&bbox=0,0,1,1", {}, "EPSG:4326"),
        ("/wms?request=GetMap&version=1.3.0&crs=EPSG:4326", {}, "EPSG:4326"),
        ("/map?REQUEST=GetMap&LAYERS=ortho&CRS=EPSG:3035&FORMAT=image/jpeg", {}, "EPSG:3035"),
        ("/wmts", {"zoom": 2}, "EPSG:25832"),
        ("/wmts?TILEMATRIXSET=laea", {}, "EPSG:3035"),
        (WMTS, {}, "EPSG:25832"),
        ("/rest/ortho/laea/{TileMatrix}/{TileRow}/{TileCol}.jpg", {}, "EPSG:3035"),
        ("/rest/ortho/utm/03/{TileRow}/{TileCol}.jpg", {}, "EPSG:25832"),
        ("/tms256/{z}/{x}/{-y}.jpg", {"zoom": 19}, "EPSG:3857"),
        ("/xyz512/{z}/{x}/{y}.png", {"zoom": 18}, "EPSG:3857"),
    ],
)
def test_pixels_are_at_their_position(server, path, options, expected_crs):
    sources = load_service(server.url + path, **options)
    assert sources[0].crs == expected_crs
    is_panel = read_panel_window(sources).pixels[..., 2] > 170
    expected_mask = (PIXELS[20:70, 30:100] == PANEL_COLOR).all(axis=2)
    assert np.count_nonzero(is_panel != expected_mask) < 50  # A shift by 1 px gives at least 60.


@pytest.mark.parametrize(("path", "service_options"), PROTOCOLS)
def test_real_imagery_gives_the_area_of_its_file(
    server, run_scan, shared_directory, tmp_path, path, service_options
):
    image_path = shared_directory / "data/south-tyrol/images/karezza/1290286_5846543.jpg"
    with rasterio.open(image_path) as dataset:
        bands, transform = dataset.read(), dataset.transform
    # The stub model detects saturated blue, so the darkest surfaces are tinted.
    bands[2][bands.max(axis=0) < np.quantile(bands.max(axis=0), 0.2)] = 255
    grid = Grid("EPSG:3857", transform.a, (transform.c, transform.f))
    file_path = write_raster(tmp_path / "a.tif", bands.transpose(1, 2, 0), grid=grid)
    build_panel_frame([(20, 20, 620, 620)], grid).to_file(tmp_path / "aoi.geojson")
    options = {"aoi": tmp_path / "aoi.geojson", "block_px": 512}
    expected = run_scan(file_path, out=tmp_path / "expected", **options)
    server.rasters = [(bands, transform, grid.crs)]
    faults = itertools.cycle(FAULTS)
    server.select_fault = lambda _, count: next(faults) if count == 1 else None
    result = run_scan(server.url + path, request_rate=1000, **options, **service_options)
    assert expected.area_m2 > 100
    assert result.area_m2 == pytest.approx(expected.area_m2, rel=0.08)


@pytest.mark.parametrize(
    ("fault", "suffix"), [*itertools.product([*FAULTS, "403"], ["jpg"]), ("truncated", "png")]
)
def test_persistent_fault_is_an_error_without_the_key(server, caplog, capfd, fault, suffix):
    server.key = KEY
    url = f"{server.url}/xyz256/{{z}}/{{x}}/{{y}}.{suffix}?key={KEY}"
    sources = load_service(url.replace("//", f"//user:{KEY}@"), zoom=18)
    server.tile_counts.clear()
    server.select_fault = lambda *_: fault
    with caplog.at_level(logging.DEBUG), pytest.raises(ReadError, match="request failed") as error:
        read_panel_window(sources)
    assert max(server.tile_counts.values()) == (1 if fault == "403" else 2)
    assert KEY not in str(error.value) + caplog.text + capfd.readouterr().err


@pytest.mark.parametrize(
    ("suffix", "fault"), [("png", None), ("jpg", None), ("jpg", "404"), ("jpg", "204")]
)
def test_blank_and_missing_tiles_are_unobserved(server, suffix, fault):
    sources = load_service(f"{server.url}/xyz256/{{z}}/{{x}}/{{y}}.{suffix}", zoom=19)
    assert read_panel_window(sources).acquisition_index.all()
    server.rasters = []
    server.select_fault = lambda *_: fault
    assert not read_panel_window(sources).acquisition_index.any()


def test_undeclared_wms_size_limit_is_detected(server):
    server.max_width = 4096
    server.actual_max_width = 300
    sources = load_service(server.url + "/wms?version=1.1.1")
    assert sources[0].tile_shape == (256, 256)
    assert read_panel_window(sources).acquisition_index.all()
    server.request_times.clear()
    assert load_service(server.url + "/wms?version=1.1.1")[0].identity == sources[0].identity
    assert len(server.request_times) == 1  # Only the capabilities.


def test_all_wms_layers_are_validated(server):
    server.layers = ["north", "south"]
    (source,) = load_service(server.url + WMS, layer="north,south")
    assert "LAYERS=north,south" in source.grid.template
    with pytest.raises(InputError, match="one of: north, south"):
        load_service(server.url + WMS, layer="north,sotuh")


def test_exception_report_is_quoted_without_the_path_key(server, caplog):
    server.path_key = KEY
    server.select_fault = lambda *_: "xml"
    with caplog.at_level(logging.DEBUG), pytest.raises(ReadError) as error:
        read_panel_window(load_service(f"{server.url}/{KEY}/wms;jsessionid={KEY}"))
    assert "Quota of *** exceeded" in str(error.value)
    assert KEY not in f"{error.value} {caplog.text}"


def test_keys_are_sent_with_rest_tile_requests(server):
    server.key = server.path_key = KEY
    sources = load_service(f"{server.url}/{KEY}{WMTS}?key={KEY}")
    assert read_panel_window(sources).acquisition_index.all()


def test_unrecognized_endpoint_is_named_without_its_key(server):
    with pytest.raises(InputError, match="add SERVICE=WMS") as error:
        load_service(f"{server.url}/{KEY}/service")
    assert KEY not in str(error.value)


def test_retry_after_delays_the_next_request(server):
    server.retry_after = "1"
    server.select_fault = lambda _, count: "429" if count == 1 else None
    url = f"{server.url}/xyz256/19/0/0.png"
    ServiceClient(url, 1000).fetch_tile(url, (256, 256), is_sparse=True)
    assert np.ptp(server.request_times) >= 1


def test_long_retry_after_stops_all_requests(server):
    server.retry_after = "Fri, 01 Jan 2100 00:00:00 GMT"
    server.select_fault = lambda *_: "429"
    url = f"{server.url}/xyz256/19/0/1.png"
    for _ in range(2):
        with pytest.raises(StorageError, match="Retry-After"):
            ServiceClient(url, 1000).fetch_tile(url, (256, 256), is_sparse=True)
    assert len(server.request_times) == 1


def test_year_with_a_key_is_reopened_from_the_environment(
    server, run_scan, options, tmp_path, monkeypatch
):
    server.path_key = KEY
    url = f"{server.url}/{KEY}/wms"
    run_scan(url, block_px=512, **options)
    atlas = Atlas.open(tmp_path / "atlas")
    assert open_year_imagery(atlas, 2024).sources
    monkeypatch.setattr(urls, "_urls_by_recorded_location", {})  # As in another process.
    assert "SOLARSCALE_SERVICE_URLS" in open_year_imagery(atlas, 2024).failure_reason
    monkeypatch.setenv("SOLARSCALE_SERVICE_URLS", f"{server.url}/another-key/wms {url}")
    assert open_year_imagery(atlas, 2024).sources


def test_missing_wms_image_is_an_error(server):
    server.select_fault = lambda *_: "404"
    with pytest.raises(ReadError, match="HTTP 404"):
        read_panel_window(load_service(server.url + WMS))


@pytest.mark.parametrize(("path", "service_options"), [PROTOCOLS[0], ("/wmts", {}), PROTOCOLS[2]])
def test_resumed_scan_skips_finished_blocks_and_stores_no_key(
    server, run_scan, options, tmp_path, tmp_path_factory, caplog, path, service_options
):
    server.key = server.path_key = KEY
    url = f"{server.url}/{KEY}{path}{'&' if '?' in path else '?'}key={KEY}"
    options |= service_options
    (source,) = load_service(url, **service_options)
    column, row = ~source.grid.tile_transform @ tuple(
        GRID.pixels_to_crs(source.crs, np.array([[385.0, 100.0]]))[0]
    )
    failing_url = source.grid.format_url(int(row // 1), int(column // 1))
    server.select_fault = lambda path, _: "403" if failing_url.endswith(path) else None
    with capture_package_log(caplog):
        with pytest.raises(IncompleteError, match="HTTP 403") as error:
            run_scan(url, **options)
        server.select_fault = lambda *_: None
        requested_paths = set(server.tile_counts)
        server.tile_counts.clear()
        result = run_scan(url, **options)
        assert requested_paths - set(server.tile_counts)  # The finished block's own tiles.
        server.tile_counts.clear()
        assert run_scan(url, **options).blocks_run == 0
    assert not server.tile_counts
    assert (result.blocks_run, result.blocks_skipped, result.installations) == (1, 1, 2)
    assert KEY not in f"{error.value} {result} {caplog.text}"
    for file in [*tmp_path.rglob("*"), *tmp_path_factory.getbasetemp().glob("cache*/*/*")]:
        assert not file.is_file() or KEY.encode() not in file.read_bytes()


@pytest.mark.parametrize("path", [WMS, WMTS])
def test_ambiguous_layer_lists_the_choices(server, path):
    server.layers = ["dop2020", "dop2024"]
    for layer in (None, "dop2022"):
        with pytest.raises(InputError, match="one of: dop2020, dop2024"):
            load_service(server.url + path, layer=layer)
    (source,) = load_service(server.url + path, layer="dop2024")
    assert "dop2024" in source.grid.template


@pytest.mark.parametrize(
    ("aoi", "zoom", "message"),
    [
        (None, 19, "Set aoi"),
        (AOI, None, "zoom=19"),
        (shapely.box(9, 47, 12, 50), 19, "limits are 2,000,000 tiles"),
    ],
)
def test_invalid_extent_is_rejected_without_a_request(server, aoi, zoom, message):
    with pytest.raises(InputError, match=message):
        load_service(server.url + XYZ, aoi, zoom=zoom)
    assert not server.request_times


def test_rate_limit_and_pause_are_shared_between_processes(server):
    script = (
        "import time; from solarscale.imagery.services.throttling import get_host_throttle\n"
        "throttle = get_host_throttle('https://a.test'); print(flush=True); input()\n"
        "for _ in range(4): throttle.wait_for_turn(20); print(time.time())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        throttle = HostThrottle("a.test")
        throttle.wait_for_turn(20)
        resume_time = time.time() + 0.3
        throttle.pause_requests(0.3)
        print(file=process.stdin, flush=True)
        start_times = []
        for _ in range(4):
            throttle.wait_for_turn(20)
            start_times.append(time.time())
        start_times += map(float, process.stdout)
    assert len(start_times) == 8
    assert min(start_times) >= resume_time
    assert max(start_times) >= resume_time + 7 / 20


def test_credentials_are_copied_only_to_the_same_host():
    url = "https://me:pw@a.test/wmts?service=WMTS&key=1"
    assert (
        copy_credentials(url, "http://a.test/{TileRow}") == "https://me:pw@a.test/{TileRow}?key=1"
    )
    assert copy_credentials(url, "https://b.test/{TileRow}") == "https://b.test/{TileRow}"


@pytest.mark.parametrize("url", ["https://a.test/wms/a.tif?sig=1", "/data/wms", "s3://b/wmts"])
def test_files_are_not_services(url):
    assert detect_protocol(url) is None


def test_run_substitutes_the_year_and_its_imagery_can_be_reopened(
    server, options, stub_model_path, tmp_path
):
    server.layers = ["dop2022", "dop2024"]
    imagery = {"sources": [server.url + "/wms?LAYERS=dop{year}&"], "request_rate": 1000}
    config = {"out": str(tmp_path / "atlas"), "aoi": str(options["aoi"])}
    config |= {"model": str(stub_model_path), "years": {2022: imagery, 2024: imagery}}
    solarscale.run(config | {"scan": {"block_px": 512}}, ray="off")
    layers = {parse_query(path)["layers"] for path in server.tile_counts}
    assert layers == set(server.layers)
    atlas = Atlas.open(tmp_path / "atlas")
    assert read_panel_window(open_year_imagery(atlas, 2022).sources).acquisition_index.all()


def test_inspect_describes_a_service(server, options, stub_model_path):
    result = solarscale.inspect(server.url + XYZ, zoom=19, model=stub_model_path, **options)
    assert result.crs == {"EPSG:3857": 1}
    assert result.area_km2 == pytest.approx(180 * 380 * 0.09 / 1e6, rel=0.01)


def test_zip_gives_the_rows_of_its_extracted_files(run_scan, tmp_path):
    with zipfile.ZipFile(tmp_path / "delivery.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for left in (0, 250):
            path = tmp_path / "files" / f"{left}.tif"
            archive.write(write_raster(path, PIXELS[:, left : left + 250], left=left), path.name)
    run_scan(tmp_path / "files", out=tmp_path / "expected")
    run_scan(tmp_path / "delivery.zip")
    rows = read_table(tmp_path / "atlas")
    assert len(rows) == len(PANELS)
    assert rows.equals(read_table(tmp_path / "expected"))

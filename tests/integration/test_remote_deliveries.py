"""Archives, containers and sidecars in a bucket and on a web server."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import rasterio.shutil

from solarscale.core.object_stores import clear_credential_cache
from solarscale.core.storage import StoragePrefix
from solarscale.imagery.catalog import build_catalog
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.source import ImageryOptions
from solarscale.inference.content_digests import compare_content_digests
from tests.helpers.imagery import IMAGE, read_image, write_png_with_world_file, write_zarr
from tests.helpers.s3 import PUBLIC_BUCKET, run_s3_server
from tests.helpers.synthetic import build_panel_frame, write_raster

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    """A server whose public bucket has `IMAGE` in one directory per format."""
    scratch = tmp_path_factory.mktemp("scratch")
    directory = tmp_path_factory.mktemp("deliveries")
    tiff_path = write_raster(scratch / "tiff" / "a.tif", IMAGE)
    (scratch / "png").mkdir()
    write_png_with_world_file(scratch / "png" / "a.png")
    for name in ("tiff", "png"):
        shutil.make_archive(str(directory / name / "a"), "zip", scratch / name)
    for name in ("mrf", "gpkg"):
        (directory / name).mkdir()
    rasterio.shutil.copy(tiff_path, directory / "mrf/a.mrf", "MRF", compress="DEFLATE")
    rasterio.shutil.copy(tiff_path, directory / "gpkg/a.gpkg", "GPKG", tile_format="PNG")
    build_panel_frame([(0, 0, 9, 9)]).to_file(directory / "gpkg/index.gpkg")
    with run_s3_server() as server:
        clear_credential_cache()
        server.upload(directory, f"{PUBLIC_BUCKET}/deliveries")
        yield server
    clear_credential_cache()


@pytest.mark.usefixtures("s3_server")
@pytest.mark.parametrize("name", ["tiff", "png/a.zip", "mrf", "gpkg"])
def test_delivery_is_read_from_bucket(name):
    assert np.array_equal(read_image(f"s3://{PUBLIC_BUCKET}/deliveries/{name}").pixels, IMAGE)


@pytest.mark.parametrize("name", ["tiff/a.zip?sig=secret", "png/a.zip"])
def test_zip_is_read_over_http(s3_server, name):
    url = f"{s3_server.endpoint}/{PUBLIC_BUCKET}/deliveries/{name}"
    assert np.array_equal(read_image(url).pixels, IMAGE)


def test_changed_zarr_chunks_on_web_server_give_new_version(s3_server, tmp_path):
    root = StoragePrefix.from_location(tmp_path / "atlas")
    url = f"{s3_server.endpoint}/{PUBLIC_BUCKET}/a.zarr"
    s3_server.upload(write_zarr(tmp_path / "a.tif"), f"{PUBLIC_BUCKET}/a.zarr")
    catalog = build_catalog([url], ImageryOptions())
    compare_content_digests(root, 2024, catalog).save()
    assert compare_content_digests(root, 2024, catalog).catalog.sources == catalog.sources

    chunks = StoragePrefix.from_location(f"s3://{PUBLIC_BUCKET}/a.zarr/image/c")
    chunks.write("0/1/1", chunks.read("0/0/0"))
    (source,) = compare_content_digests(root, 2024, catalog).catalog.sources
    assert source.version != catalog.sources[0].version


class StatusHandler(SimpleHTTPRequestHandler):
    """Serves one byte of a.tif, and answers every other request with a fixed status and a page."""

    def __init__(self, status, *args):
        self.status = status
        super().__init__(*args)

    def do_GET(self):
        is_raster = self.path == "/a.tif"
        body = b"I" if is_raster else b"<!DOCTYPE html><title>x</title> "
        status = 206 if is_raster else self.status
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 206:
            self.send_header("Content-Range", f"bytes 0-{len(body) - 1}/99")
        self.end_headers()
        self.wfile.write(body)


@pytest.mark.parametrize("status", [200, 206, 400, 403])
def test_error_page_is_not_a_sidecar(monkeypatch, status):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 64)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(StatusHandler, status)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            (raster,) = find_rasters([f"http://127.0.0.1:{server.server_port}/a.tif"])
        finally:
            server.shutdown()
    assert (raster.size, raster.dependencies) == (99, ())

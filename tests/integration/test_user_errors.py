"""User mistakes that would otherwise silently give a wrong result or leak a secret."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pytest

import solarscale
from solarscale.core.errors import InputError, Message
from solarscale.core.locations import redact_url
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster

PANELS = [(20, 30, 32, 50)]


@pytest.fixture
def image_path(tmp_path):
    return write_raster(tmp_path / "a.tif", paint_panels((100, 100), PANELS))


def test_cli_rejects_repeated_option(run_cli, image_path, tmp_path):
    result = run_cli(
        "scan", image_path, "--year=2024", "--out", tmp_path / "x", "--aoi=w", "--aoi=e"
    )

    assert result.exit_code == 2
    assert "--aoi is given twice" in result.stderr


def test_scan_requires_white_level_if_bit_depths_differ(run_scan, image_path, tmp_path):
    pixels = paint_panels((100, 100), PANELS).astype(np.uint16) * 4
    dark_path = write_raster(tmp_path / "dark.tif", pixels, left=100)
    pixels[60:, 60:] *= 4
    bright_path = write_raster(tmp_path / "bright.tif", pixels, left=200)
    sources = [image_path, dark_path, bright_path]

    with pytest.raises(InputError, match=r"1023 in .*dark\.tif, but 4095.*white_level"):
        run_scan(sources)
    assert run_scan(sources, white_level=1023).installations == 3


def test_new_year_unpublishes_stale_totals_and_stats_keeps_regions(run_scan, image_path, tmp_path):
    atlas = tmp_path / "atlas"
    regions = tmp_path / "my regions.gpkg"
    build_panel_frame([(0, 0, 100, 100)], name=["north"]).to_file(regions)
    run_scan(image_path, year=2023)
    solarscale.stats(atlas, regions=regions, region_name="name")

    run_scan(image_path, year=2024)

    assert not list(atlas.glob("latest/*"))
    assert len(read_table(atlas, "stats")) == 1
    with pytest.raises(InputError, match="Run: solarscale stats"):
        solarscale.query(atlas, table="latest")
    solarscale.stats(atlas)
    assert read_table(atlas, "latest")["region"].tolist() == ["north"]


def test_prune_drops_mistyped_year(run_scan, image_path, tmp_path):
    atlas = tmp_path / "atlas"
    for year in (2023, 2042):
        run_scan(image_path, year=year)
    solarscale.change(atlas)

    assert len(solarscale.prune(atlas, drop_year=2042, dry_run=True).runs) == 1
    assert len(read_table(atlas)) == 2

    solarscale.prune(atlas, drop_year=2042)
    assert read_table(atlas)["year"].tolist() == [2023]
    assert not list(atlas.glob("runs/2042*"))

    run_scan(image_path, year=2024)
    solarscale.change(atlas)
    assert read_table(atlas, "changes")[["year", "status"]].values.tolist() == [[2024, "unchanged"]]


@pytest.mark.parametrize(
    "text",
    [
        "https://user:SECRET@host/a b.tif?x=SECRET",
        "https://host/a.tif failed: a.tif?x=SECRET is no TIFF",
        "/here/https:/host/a.tif?x=SECRET",
        "/here/host/a.tif?X-Amz-Date=1&X-Amz-Signature=SECRET",
        OSError("Max retries exceeded with url: /a.json?x=SECRET"),
    ],
)
def test_redact_url_removes_secret_from_partial_or_quoted_url(text):
    assert "SECRET" not in redact_url(text)
    assert "/a" in redact_url(text)


def test_redact_url_keeps_local_path():
    assert redact_url("/maps?x=y/a.tif") == "/maps?x=y/a.tif"


def test_message_keeps_local_path_of_nested_error():
    error = InputError("/maps/a?x=y.tif: no such file.")
    assert Message(error) == str(error)


def test_error_omits_signature_that_contains_slash(run_scan, image_path):
    request_paths = []

    class NotFoundHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            request_paths.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), NotFoundHandler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        aoi = f"http://127.0.0.1:{server.server_port}/a.geojson?sig=ab/SECRET"
        with pytest.raises(InputError) as error_info:
            run_scan(image_path, aoi=aoi)
        server.shutdown()

    assert "SECRET" not in str(error_info.value)
    assert request_paths[0] == "/a.geojson?sig=ab/SECRET"

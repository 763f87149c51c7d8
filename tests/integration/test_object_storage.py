"""Sources, models and atlases in an S3 server with injected faults."""

import json
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import rasterio.shutil
import rioxarray

import solarscale
from solarscale.atlas.locks import acquire_lock, get_host_lock_path, is_locked
from solarscale.atlas.manifest import Manifest, commit_manifest, read_manifest
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import IncompleteError, InputError, ReadError
from solarscale.core.object_stores import clear_credential_cache
from solarscale.core.storage import StoragePrefix
from solarscale.geo.window import Window
from solarscale.imagery import overviews
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.mosaic import read_mosaic
from solarscale.inference import imagery_sampling
from tests.helpers.faults import PANELS, SHAPE, assert_same_year, write_tiles
from tests.helpers.imagery import load_rgb_sources
from tests.helpers.overviews import write_cog
from tests.helpers.s3 import PUBLIC_BUCKET, run_s3_server
from tests.helpers.stac import write_band_item, write_catalog, write_vrt
from tests.helpers.synthetic import GRID, paint_panels, write_raster

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")

PIXELS = paint_panels(SHAPE, PANELS)
FULL_WINDOW = Window(0, 0, *SHAPE)
SOURCE_NAMES = [
    "a ü+b.tif",
    "a.png",
    "a.jp2",
    "a.zarr",
    "simple.vrt",
    "gdal.vrt",
    "stac/catalog.json",
]
unique_ids = count()


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    with run_s3_server() as server:  # It restores the environment on exit.
        os.environ["SOLARSCALE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
        yield server
    clear_credential_cache()


@pytest.fixture
def s3(s3_server):
    """The server without faults and with an empty request log."""
    clear_credential_cache()
    s3_server.inject_faults()
    return s3_server


@pytest.fixture
def bucket(s3):
    """The name of a new, empty bucket."""
    return s3.create_bucket(f"bucket-{next(unique_ids)}").removeprefix("s3://")


@pytest.fixture
def root(bucket):
    return StoragePrefix.from_location(f"s3://{bucket}")


@pytest.fixture(scope="module")
def private_url(s3_server, tmp_path_factory):
    """Upload `PIXELS` as every kind of source, to a private bucket and to the public one."""
    directory = tmp_path_factory.mktemp("sources")
    write_tiles(directory / "tiles")
    write_catalog(directory / "stac", "../../tiles")
    write_band_item(directory / "bands", PIXELS)
    write_band_item(directory / "signed", PIXELS, query="?sig=topsecret")
    members = {f"tiles/0-{column}.tif": 256 * column for column in range(3)}
    vrt_text = write_vrt(directory / "simple.vrt", members).read_text()
    (directory / "gdal.vrt").write_text(vrt_text.replace("SourceProperties", "Unused"))
    tiff_path = directory / "a ü+b.tif"
    write_raster(tiff_path, PIXELS, compress="lzw", tiled=False, blockysize=8)
    rasterio.shutil.copy(tiff_path, directory / "a.png", "PNG")
    jp2_options = {"quality": 100, "reversible": True}
    rasterio.shutil.copy(tiff_path, directory / "a.jp2", "JP2OpenJPEG", **jp2_options)
    image = rioxarray.open_rasterio(tiff_path, chunks=256)
    image.to_dataset(name="image").to_zarr(directory / "a.zarr")
    s3_server.upload(directory, f"{PUBLIC_BUCKET}/sources")
    return s3_server.upload(directory, "private/sources")


@pytest.fixture(scope="module")
def public_url(s3_server, private_url):
    """The HTTP URL of the public copy of `private_url`."""
    return f"{s3_server.endpoint}/{PUBLIC_BUCKET}/sources"


def load_uncached_sources(location):
    """Give the sources new versions, so that no handle from an earlier test is reused."""
    return [replace(source, version=str(next(unique_ids))) for source in load_rgb_sources(location)]


def read_pixels(sources, window=FULL_WINDOW):
    return read_mosaic(sources, GRID, window, RGB_BANDS).pixels


@pytest.mark.parametrize("name", [*SOURCE_NAMES, "tiles", "t*/*.tif", "bands/item.json"])
def test_every_source_kind_is_read_from_bucket(s3, private_url, name):
    assert np.array_equal(read_pixels(load_rgb_sources(f"{private_url}/{name}")), PIXELS)


@pytest.mark.parametrize("name", SOURCE_NAMES)
def test_every_source_kind_is_read_over_http(s3, public_url, name):
    url = f"{public_url}/{name}".replace("a ü+b", "a%20%C3%BC%2Bb")
    assert np.array_equal(read_pixels(load_rgb_sources(url)), PIXELS)


def test_single_file_and_sidecar_are_probed_without_listing(s3, private_url):
    (raster,) = find_rasters([f"{private_url}/a.png"])
    assert raster.remote_dependencies == (f"{private_url}/a.png.aux.xml",)
    assert not any("list-type" in request["path"] for request in s3.inject_faults())


def test_tile_requests_are_coalesced_and_concurrent(s3, bucket, tmp_path):
    write_tiles(tmp_path / "tiles", shape=(512, 1280), blockxsize=16, blockysize=16)
    sources = load_rgb_sources(s3.upload(tmp_path / "tiles", f"{bucket}/tiles"))
    s3.inject_faults(latency=0.5)
    read_pixels(sources, Window(0, 0, 512, 1280))
    requests = s3.inject_faults()
    assert len(requests) <= 3 * len(sources)
    first_response_time = min(request["end"] for request in requests)
    concurrent_count = sum(request["start"] < first_response_time for request in requests)
    assert concurrent_count >= len(sources) / 2


@pytest.mark.parametrize("compress", ["jpeg", "webp"])
def test_scan_fetches_only_overview_and_candidate_tiles(
    s3, bucket, run_scan, tmp_path, monkeypatch, compress
):
    monkeypatch.setattr(overviews, "_MIN_FILE_PIXELS", 0)
    monkeypatch.setattr(imagery_sampling, "_LOADED_CELLS_PER_SCAN", 0)
    panels = [(top, left, top + 48, left + 48) for top in (360, 1130) for left in (360, 1130)]
    pixels = paint_panels((1536, 1536), panels)
    path = write_cog(tmp_path / "a.tif", pixels, compress=compress, quality=90, blocksize=256)
    url = s3.upload(path, f"{bucket}/a.tif")
    s3.inject_faults()
    result = run_scan(url, block_px=2048)
    fetched_bytes = sum(request["bytes"] for request in s3.inject_faults())
    assert result.installations == len(panels)
    assert fetched_bytes < 0.65 * path.stat().st_size


def test_scan_in_bucket_tolerates_transient_faults(
    s3, private_url, bucket, run_scan, stub_model_path, tmp_path
):
    run_scan(write_tiles(tmp_path / "tiles"), out=tmp_path / "expected")
    model_url = s3.upload(stub_model_path, f"{bucket}/model")
    atlas_url = f"s3://{bucket}/atlas"
    fault_periods = {503: 7, "reset": 11, "truncated": 13, "no_response": 17, "slow": 41}
    s3.inject_faults(
        *({"kind": kind, "every": period, "after": 2} for kind, period in fault_periods.items())
    )
    run_scan(f"{private_url}/tiles", model=model_url, out=atlas_url)
    assert {request["fault"] for request in s3.inject_faults()} >= set(fault_periods)
    assert_same_year(atlas_url, tmp_path / "expected")
    assert run_scan(f"{private_url}/tiles", model=None, out=atlas_url).blocks_run == 0
    assert solarscale.status(atlas_url).years[0].installations == len(PANELS)


@pytest.mark.parametrize("name", ["tiles/0-0.tif", "a.jp2", "a.zarr"])
@pytest.mark.parametrize("kind", [503, "truncated"])
def test_retries_are_bounded_and_failures_not_cached(s3, private_url, monkeypatch, name, kind):
    monkeypatch.setenv("SOLARSCALE_RETRIES", "1")
    clear_credential_cache()
    window = Window(0, 0, 256, 256)
    sources = load_uncached_sources(f"{private_url}/{name}")
    s3.inject_faults({"kind": kind})
    with pytest.raises(ReadError, match=name):
        read_pixels(sources, window)
    assert 1 < len(s3.inject_faults()) < 60
    assert np.array_equal(read_pixels(sources, window), PIXELS[window.slices])


@pytest.mark.parametrize("name", ["tiles", "a.jp2", "a.zarr"])
def test_expired_credentials_are_reloaded(s3, private_url, tmp_path, monkeypatch, name):
    credentials_path = tmp_path / "credentials"
    template = "[default]\naws_access_key_id={}\naws_secret_access_key=dummy\n"
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(credentials_path))
    credentials_path.write_text(template.format("oldkey"))
    sources = load_uncached_sources(f"{private_url}/{name}")
    credentials_path.write_text(template.format("newkey"))
    s3.inject_faults({"kind": "expired", "match": "Credential=oldkey"})
    assert np.array_equal(read_pixels(sources), PIXELS)
    assert any(request["fault"] for request in s3.inject_faults())


def test_scan_resumes_after_atlas_outage(s3, private_url, bucket, run_scan):
    atlas_url = f"s3://{bucket}/atlas"
    s3.inject_faults({"kind": "expired", "match": "PUT .*/blocks/", "after": 1})
    with pytest.raises(IncompleteError, match=r"ExpiredToken.*credentials"):
        run_scan(f"{private_url}/tiles", out=atlas_url)
    s3.inject_faults()
    result = run_scan(f"{private_url}/tiles", out=atlas_url)
    assert result.blocks_skipped == 1
    assert result.installations == len(PANELS)


@pytest.mark.parametrize("parameter", ["sources", "out"])
def test_missing_bucket_gives_one_line_error(s3, private_url, run_scan, parameter):
    arguments = {"sources": private_url} | {parameter: "s3://nowhere/a"}
    with pytest.raises(InputError, match=r"^s3://nowhere/a.*NoSuchBucket[^\n]*$"):
        run_scan(**arguments)


@pytest.mark.parametrize("name", ["tiles/0-0.tif", "a.jp2", "signed/item.json"])
def test_url_signature_appears_in_no_log_error_or_file(
    s3, public_url, run_scan, tmp_path, caplog, monkeypatch, name
):
    monkeypatch.setenv("SOLARSCALE_RETRIES", "1")
    url = f"{public_url}/{name}?sig=topsecret"
    caplog.set_level(logging.INFO)
    run_scan(url)
    assert all("sig=topsecret" in request["path"] for request in s3.inject_faults())
    assert run_scan(url.replace("topsecret", "topsecret2")).blocks_run == 0
    sources = load_uncached_sources(url)
    s3.inject_faults({"kind": 503})
    with pytest.raises(ReadError) as error:
        read_pixels(sources)
    files = [path.read_bytes() for path in (tmp_path / "atlas").rglob("*") if path.is_file()]
    assert "topsecret" not in str([error.value, caplog.text, files])


def test_commit_manifest_preserves_concurrent_updates(s3, root):
    def increment_site_id(manifest):
        manifest = manifest or Manifest()
        return manifest.replace_fields(next_site_id=manifest.next_site_id + 1)

    s3.inject_faults(latency=0.02)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: commit_manifest(root, increment_site_id), range(8)))
    assert read_manifest(root).next_site_id == 1 + 8


def test_compare_and_swap_rejects_stale_writes(root):
    assert root.compare_and_swap("a", b"1", None)
    assert not root.compare_and_swap("a", b"2", None)
    _, metadata = root.read_with_metadata("a")
    assert root.compare_and_swap("a", b"3", metadata)
    assert not root.compare_and_swap("a", b"4", metadata)


@pytest.mark.parametrize("is_same_host", [True, False])
def test_live_lease_rejects_second_writer(root, tmp_path, is_same_host):
    options = {"lease_seconds": 6, "host_lock_directory": None if is_same_host else tmp_path}
    with acquire_lock(root, "year 2024", lease_seconds=6):
        assert is_locked(root, "year 2024", **options)
        with (
            pytest.raises(InputError, match="is writing year 2024"),
            acquire_lock(root, "year 2024", **options),
        ):
            pass
    assert not is_locked(root, "year 2024", **options)
    assert not root.list_keys()


@pytest.mark.parametrize("is_same_host", [True, False])
def test_lease_of_dead_writer_is_taken_over(root, tmp_path, is_same_host):
    start_time = time.monotonic()
    root.write("runs/locks/x", json.dumps({"token": "dead", "host": "h"}).encode())
    if is_same_host:
        get_host_lock_path("dead", tmp_path).touch()
    lease_seconds = 1e6 if is_same_host else 0.5
    with acquire_lock(root, "x", lease_seconds=lease_seconds, host_lock_directory=tmp_path):
        assert is_same_host or time.monotonic() - start_time > lease_seconds


def test_scan_does_not_publish_after_lease_takeover(private_url, root, run_scan):
    atlas_root = root / "atlas"
    lock_key = "runs/locks/year 2024"

    def take_over_lease(event):
        atlas_root.write(lock_key, b'{"token": "other", "host": "h"}')

    with pytest.raises(IncompleteError, match="took over"):
        run_scan(f"{private_url}/tiles", out=atlas_root.location, progress=take_over_lease)
    assert not solarscale.status(atlas_root.location).years
    assert atlas_root.exists(lock_key)

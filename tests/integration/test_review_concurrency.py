"""Several servers on one atlas: leases on items, and stale or repeated annotations."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import shapely

import solarscale
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.analysis.review.conflicts import StaleAnnotationError
from solarscale.atlas import review_leases
from solarscale.atlas.store import Atlas
from solarscale.core.object_stores import clear_credential_cache
from solarscale.outputs.viewer.review_service import ReviewService
from tests.helpers.reviewer import build_outlines
from tests.helpers.s3 import run_s3_server
from tests.helpers.synthetic import paint_panels, write_raster
from tests.helpers.years import IMAGE_SHAPE, make_panel

PANELS = [make_panel(plot_index) for plot_index in (7, 8, 10, 13)]
OUTLINES = build_outlines(PANELS)


@pytest.fixture(scope="module")
def template_atlas(tmp_path_factory, stub_model_path):
    """Four panels in 2024, all of them queued, and the first of them in 2022."""
    directory = tmp_path_factory.mktemp("review_concurrency")
    for year, panels in ((2022, PANELS[:1]), (2024, PANELS)):
        image = write_raster(directory / f"{year}.tif", paint_panels(IMAGE_SHAPE, panels))
        solarscale.scan(image, year=year, out=directory / "atlas", model=stub_model_path, ray="off")
    solarscale.review_queue(directory / "atlas")
    return directory / "atlas"


@pytest.fixture
def atlas(template_atlas, tmp_path):
    return shutil.copytree(template_atlas, tmp_path / "atlas")


def open_review(atlas):
    return YearReview.open(Atlas.open(atlas))


@pytest.fixture
def services(atlas):
    return [ReviewService(open_review(atlas)) for _ in range(2)]


def lease_index(service, reviewer_id, **fields):
    request = {"reviewer_id": reviewer_id, "list_name": "queue", **fields}
    return service.lease_item(request).get("index")


def build_request(value, geometry=OUTLINES[1], kind="detection", **fields):
    geojson = shapely.to_geojson(geometry)
    return {"kind": kind, "value": value, "geometry": geojson, "seen": [], **fields}


def test_concurrent_leases_on_two_servers_differ(services):
    with ThreadPoolExecutor(2) as pool:
        indices = list(pool.map(lease_index, services, "ab"))
    assert None not in indices
    assert indices[0] != indices[1]


def test_leases_end_by_release_expiry_or_take_over(services, monkeypatch):
    first, second = services
    assert [lease_index(first, reviewer_id) for reviewer_id in "abcd"] == [0, 1, 2, 3]
    assert lease_index(second, "e") is None
    assert lease_index(second, "a", index=1) is None
    first.release_lease({"reviewer_id": "c"})
    assert lease_index(second, "e") == 2
    assert lease_index(second, "f", take_over=True) == 0
    monkeypatch.setattr(review_leases, "LEASE_TIMEOUT_S", -1)
    assert lease_index(second, "c", skipped=[0]) == 1


def test_lease_passes_over_item_annotated_on_other_server(services):
    first, second = services
    assert lease_index(second, "b") == 0
    geometry = shapely.from_geojson(json.dumps(first.read_item("queue", 0)["geometry"]))
    first.add_annotation(build_request("accept", geometry))
    assert lease_index(second, "b") == 1
    second.add_annotation(build_request("withdrawn", geometry, seen=["accept"]))
    assert lease_index(second, "b") == 0


def test_only_one_of_two_concurrent_verdicts_is_stored(services, atlas):
    def add_verdict(service, value):
        with suppress(StaleAnnotationError):
            service.add_annotation(build_request(value))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(add_verdict, services, ["accept", "reject"]))
    assert len(open_review(atlas).read_annotation_history()) == 1


def test_repeated_request_does_not_revert_later_verdict(services, atlas):
    first, second = services
    request = build_request("accept", request_id="1")
    first.add_annotation(request)
    assert first.add_annotation(build_request("reject", seen=["accept"])) == ["accept"]
    second.add_annotation(request)
    assert open_review(atlas).read_annotation_history()["verdict"].tolist() == ["accept", "reject"]


@pytest.mark.parametrize("value", ["added", "withdrawn"])
def test_outline_replaces_only_outlines_that_were_seen(services, value):
    first, second = services
    first.add_annotation(build_request("added", OUTLINES[1].buffer(1e-6), "outline"))
    request = build_request(value, kind="outline", seen=[shapely.to_geojson(OUTLINES[1])])
    with pytest.raises(StaleAnnotationError) as error:
        second.add_annotation(request)
    conflicts = error.value.conflicts
    assert second.add_annotation(request | {"seen": conflicts}) == conflicts


def test_rejecting_change_does_not_silently_reject_accepted_detection(services):
    first, second = services
    first.add_annotation(build_request("accept"))
    with pytest.raises(StaleAnnotationError, match="as a detection"):
        second.add_annotation(build_request("reject", kind="change"))


def test_verdict_on_replaced_imagery_is_refused(services):
    with pytest.raises(solarscale.InputError, match="imagery of 2024 has changed"):
        services[0].add_annotation(build_request("accept", imagery="0" * 16))


def test_queue_writes_no_corrections_cache(run_scan, tmp_path):
    run_scan(write_raster(tmp_path / "image.tif", paint_panels(IMAGE_SHAPE, PANELS)))
    atlas = tmp_path / "atlas"
    open_review(atlas).add_annotations([Annotation("detection", "reject", OUTLINES[0])], "test")
    assert len(solarscale.review_queue(atlas).items) == 3
    assert not list(atlas.glob("runs/corrections-*"))


def test_leases_and_conflicts_work_in_object_store(template_atlas):
    with run_s3_server() as server:
        clear_credential_cache()
        atlas_url = server.upload(template_atlas, "reviews/atlas")
        first, second = (ReviewService(open_review(atlas_url)) for _ in range(2))
        assert [lease_index(first, "a"), lease_index(second, "b")] == [0, 1]
        first.add_annotation(build_request("accept"))
        with pytest.raises(StaleAnnotationError, match="verdict accept"):
            second.add_annotation(build_request("reject"))
    clear_credential_cache()

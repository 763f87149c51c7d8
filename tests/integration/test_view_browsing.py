"""Browsing the map: details, search, lists, regions, links, and following the atlas."""

import os
import shutil
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pandas as pd
import pytest

import solarscale
from solarscale.atlas.store import Atlas
from solarscale.core.object_stores import clear_credential_cache
from solarscale.geo.crs import LONLAT
from solarscale.outputs.viewer import access, row_lists
from solarscale.outputs.viewer.app import create_app
from solarscale.outputs.viewer.atlas_state import AtlasState
from tests.helpers.browser import browser, open_tab  # noqa: F401
from tests.helpers.firefox import FIREFOX_PATH, launch_firefox
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.port_forwarding import forward_port
from tests.helpers.s3 import run_s3_server
from tests.helpers.synthetic import GRID, build_panel_frame, paint_panels, read_table, write_raster
from tests.helpers.years import IMAGE_SHAPE, bind_scan, make_panel

UNCHANGED_PANEL = make_panel(8, rows=30, columns=40)
REMOVED_PANEL = make_panel(8, east=52)
ADDED_PANEL = make_panel(14)
# The left column of a second village, 6 km away, that only 2023 observes.
VILLAGE_COLUMN = 20_000
VILLAGE_PANEL = make_panel(8, east=VILLAGE_COLUMN)
MARKUP_NAME = "<img src=x onerror=alert(1)>"
REGIONS = {MARKUP_NAME: (-50, -50, 400, 600), "Sankt Märgen": (-50, 19_900, 400, 20_600)}
RENDERED_SELECTOR = ".leaflet-right-pane[data-rendered] .imagery img.leaflet-tile-loaded"


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory, stub_model_path):
    """The images of 2023 and 2024, and their atlas with a register and a region set."""
    directory = tmp_path_factory.mktemp("browsing")
    run_scan = bind_scan(stub_model_path, directory / "atlas")
    village_pixels = paint_panels(IMAGE_SHAPE, [make_panel(8)])
    write_raster(directory / "2023" / "village.tif", village_pixels, left=VILLAGE_COLUMN)
    for year, panel in ((2023, REMOVED_PANEL), (2024, ADDED_PANEL)):
        pixels = paint_panels(IMAGE_SHAPE, [UNCHANGED_PANEL, panel])
        run_scan(write_raster(directory / str(year) / "town.tif", pixels).parent, year=year)
    regions = build_panel_frame(REGIONS.values(), name=list(REGIONS), code=["a:1&b", "08315"])
    regions.to_file(directory / "regions.gpkg")
    solarscale.stats(directory / "atlas", regions=directory / "regions.gpkg", region_set="towns")
    return directory


@pytest.fixture
def atlas(data_directory, tmp_path):
    return shutil.copytree(data_directory / "atlas", tmp_path / "atlas")


@pytest.fixture(scope="module")
def read_only_url(data_directory):
    with solarscale.view(data_directory / "atlas") as viewer:
        yield viewer.url


@pytest.fixture(scope="module")
def client(data_directory):
    return create_client(data_directory / "atlas")


@pytest.fixture(scope="module")
def site_ids(data_directory):
    """The site ID of each change status of 2024."""
    changes = read_table(data_directory / "atlas", "changes")
    return dict(zip(changes["status"], changes["site_id"].tolist(), strict=True))


def create_client(atlas):
    return create_app(AtlasState(Atlas.open(atlas), None), None).test_client()


def compute_center(panel):
    top, left, bottom, right = panel
    return GRID.pixels_to_crs(LONLAT, [(left + right) / 2, (top + bottom) / 2]).tolist()


def get_nearest(client, year, panel, **parameters):
    lon, lat = compute_center(panel)
    query = {"lon": lon, "lat": lat, "radius_m": 30, **parameters}
    return client.get(f"/{year}/nearest", query_string=query).json


def get_search_results(client, text):
    return client.get("/2024/search", query_string={"q": text}).json["results"]


def get_http_status(url):
    try:
        with build_opener(ProxyHandler({})).open(url) as response:
            return response.status
    except OSError as error:
        with error:
            return error.status


def submit_search(page, text):
    page.fill("#search-input", text)
    page.press("#search-input", "Enter")


@pytest.mark.parametrize("parameters", [{}, {"layer": "changes"}])
def test_removed_site_has_no_installation_of_its_neighbor(client, site_ids, parameters):
    details = get_nearest(client, 2024, REMOVED_PANEL, **parameters)
    assert details["changes"]["status"] == "removed"
    assert details["installations"] is None
    assert details["site"]["site_id"] == site_ids["removed"]


@pytest.mark.parametrize(
    "parameters", [{"layer": "installations"}, {"layer": "changes", "hide": "removed"}]
)
def test_installation_has_no_change_of_its_neighbor(client, site_ids, parameters):
    details = get_nearest(client, 2024, REMOVED_PANEL, **parameters)
    assert details["installations"]["site_id"] == site_ids["unchanged"]
    assert details["changes"]["site_id"] == site_ids["unchanged"]


def test_first_year_has_site_and_system(client, site_ids):
    details = get_nearest(client, 2023, UNCHANGED_PANEL)
    assert details["site"]["site_id"] == site_ids["unchanged"]
    assert (details["site"]["first_year"], details["site"]["last_year"]) == (2023, 2024)
    assert details["system"]["state"] == "present"
    assert details["note"] is None


def test_format_1_atlas_has_site_links_and_lists(tmp_path):
    shutil.unpack_archive(REPOSITORY_ROOT / "tests" / "stored" / "format-1.zip", tmp_path)
    client = create_client(tmp_path / "atlas")
    summary = client.get("/atlas").json
    for link in pd.read_parquet(tmp_path / "atlas" / "site_links").itertuples():
        details = client.get(f"/{link.year}/features/installation?id={link.id}").json
        assert details["site"]["site_id"] == link.site_id
    year = summary["years"][-1]["year"]
    assert client.get(f"/{year}/lists/changes?sort=-change_m2").json["rows"][0]["change_m2"] > 0
    assert "solarscale register" in client.get(f"/{year}/lists/systems").json["note"]
    for name in summary["region_sets"]:
        assert client.get(f"/{year}/lists/regions?set={name}&sort=-kwp").json["rows"][0]["kwp"] > 0


def test_search_finds_ids_regions_and_swapped_coordinates(client, site_ids):
    installation_id = get_nearest(client, 2023, REMOVED_PANEL)["installations"]["id"]
    site_id = str(site_ids["added"])
    lon, lat = compute_center(ADDED_PANEL)
    expected_by_text = {
        f" {installation_id} ": {"kind": "installation", "id": installation_id, "year": 2023},
        f"Site #{site_id}": {"kind": "site", "id": site_id},
        "system 1": {"kind": "system", "id": "1"},
        "sankt margen": {"kind": "region", "id": "08315", "set": "towns"},
        "8315": {"kind": "region", "id": "08315"},
        f"{lon}, {lat}": {"kind": "point", "lon": lon, "lat": lat, "note": None},
        "1, 2": {"kind": "point", "note": "1.000000, 2.000000 is outside the imagery of 2024."},
    }
    for text, expected in expected_by_text.items():
        (result,) = get_search_results(client, text)
        assert result.items() >= expected.items()
    for text in ("", "site 999", "9" * 40, "x_2024_1_1", "%", "²"):
        assert get_search_results(client, text) == []


def test_lists_sort_filter_and_page(client, data_directory, monkeypatch):
    monkeypatch.setattr(row_lists, "PAGE_SIZE", 2)
    register = read_table(data_directory / "atlas", "register")
    pages = [client.get(f"/2024/lists/systems?sort=-kwp&page={page}").json for page in (0, 99)]
    listed_kwp = [row["kwp"] for page in pages for row in page["rows"]]
    assert listed_kwp == sorted(register["kwp"], reverse=True)

    def list_statuses(query):
        return [row["status"] for row in client.get(f"/2024/lists/changes?{query}").json["rows"]]

    assert list_statuses("sort=change_kwp&hide=unchanged") == ["removed", "added"]
    assert list_statuses("sort=-change_m2&page=1") == ["removed", "unobserved"]
    lon, lat = compute_center(VILLAGE_PANEL)
    assert list_statuses(f"bounds={lon},{lat},{lon + 1},{lat + 1}") == ["unobserved"]
    assert client.get("/2024/lists/systems?sort=geometry").status_code == 400


def test_places_and_regions_have_counts_and_figures(client, data_directory):
    places = client.get("/2023/lists/places?sort=installations").json["rows"]
    counts = [(place["name"], place["installations"]) for place in places]
    assert counts == [("Sankt Märgen", 1), (MARKUP_NAME, 2)]
    stats = pd.read_parquet(data_directory / "atlas" / "stats").query("year == 2024")
    expected = stats.set_index("region").loc[MARKUP_NAME]
    town, village = client.get("/2024/lists/regions?set=towns&sort=kwp").json["rows"]
    assert (town["kwp"], town["added_kwp"]) == (expected["kwp"], expected["added_kwp"])
    assert village["kwp"] is None


def test_server_follows_rescan_and_prune(atlas, stub_model_path):
    client = create_client(atlas)
    version = client.get("/version").json
    image = write_raster(atlas.parent / "new.tif", paint_panels(IMAGE_SHAPE, [REMOVED_PANEL]))
    bind_scan(stub_model_path, atlas)(image, year=2024, replace=True)
    solarscale.prune(atlas)
    (place,) = client.get("/2024/lists/places").json["rows"]
    assert place["installations"] == 1
    assert get_nearest(client, 2024, REMOVED_PANEL, radius_m=1)["installations"]["area_m2"] > 0
    assert client.get("/version").json != version
    assert "Out of date" in client.get("/2024/lists/systems").json["note"]


def test_earlier_token_needs_same_atlas_and_user(atlas, read_only_url, monkeypatch, tmp_path):
    with solarscale.view(atlas) as viewer:
        earlier_url = viewer.url
        assert get_http_status(earlier_url) == 200
    with solarscale.view(atlas) as viewer:
        assert viewer.url != earlier_url
        assert get_http_status(earlier_url) == 200
        other_atlas_url = urlsplit(viewer.url)._replace(path=urlsplit(read_only_url).path)
        assert get_http_status(other_atlas_url.geturl()) == 403

        tcp_table = access._TCP_TABLE_PATH

        class OtherUserTable:
            def read_text(self):
                rows = map(str.split, tcp_table.read_text().splitlines())
                return "\n".join(" ".join([*row[:7], str(os.getuid() + 1)]) for row in rows)

        if tcp_table.exists():
            monkeypatch.setattr(access, "_TCP_TABLE_PATH", OtherUserTable())
            assert get_http_status(earlier_url) == 403
            assert get_http_status(viewer.url) == 200


def check_search_and_pasted_link(open_url, url, site_ids):
    """Search in one tab, and paste its address into another."""
    page = open_url(f"{url}#mode=changes&before=2023")
    lon, lat = compute_center(ADDED_PANEL)
    submit_search(page, f"{lat:.6f}°N {lon:.6f}°E")
    page.wait_for_selector(f"#details-title:has-text('Site {site_ids['added']} in 2024')")
    assert page.inner_text("#coordinates") == f"{lat:.6f}, {lon:.6f}"
    page.wait_for_selector(RENDERED_SELECTOR, state="attached")
    page.press("[name=unchanged]", "Space")
    assert page.locator("[name=unchanged]:focus").count() == 1
    page.click("[data-list=changes]")
    page.press("th [name=status]", "Enter")
    page.wait_for_selector("[aria-sort=ascending] [name=status]:focus")
    page.press("#list-rows tr", "ArrowDown")
    assert page.locator("#list-rows tr:nth-child(2):focus").count() == 1
    page.press("#swipe-handle", "ArrowLeft")
    page.wait_for_function("() => location.hash.includes('swipe=0.450')")
    link = page.evaluate("location.href")

    other_page = open_url(f"{url}#year=2023")
    other_page.wait_for_selector("#years [aria-pressed=true]:has-text('2023')")
    other_page.evaluate("(link) => { location.href = link; }", link)
    other_page.wait_for_selector("#details-rows:has-text('added')")
    other_page.wait_for_selector("#list-range:has-text('of 3')")
    assert other_page.evaluate("location.href") == link
    assert not other_page.is_checked("[name=unchanged]")
    assert other_page.get_attribute("#swipe-handle", "aria-valuenow") == "45"
    assert not other_page.is_visible("#error")
    for fragment, expected_text in (
        ("year=1999", "no scan of 1999"),
        ("select=site:99", "site 99"),
    ):
        other_page.evaluate("(fragment) => { location.hash = fragment; }", fragment)
        other_page.wait_for_selector(f"#error:has-text('{expected_text}')")


def test_search_and_link_work_from_bucket_behind_forwarded_port(data_directory, site_ids, open_tab):  # noqa: F811
    with run_s3_server() as server:
        clear_credential_cache()
        atlas_url = server.upload(data_directory / "atlas", "maps/atlas")
        imagery = {
            year: [server.upload(data_directory / str(year), f"maps/{year}")]
            for year in (2023, 2024)
        }
        with solarscale.view(atlas_url, imagery=imagery) as viewer:
            url = urlsplit(viewer.url)
            with forward_port(url.port) as port:
                check_search_and_pasted_link(
                    open_tab, f"http://127.0.0.1:{port}{url.path}", site_ids
                )
        assert any("2024/town.tif" in request["path"] for request in server.inject_faults())
    clear_credential_cache()


@pytest.mark.skipif(FIREFOX_PATH is None, reason="needs Firefox (apt-get install firefox-esr)")
def test_search_and_link_work_in_firefox(read_only_url, site_ids, tmp_path):
    enter_key = "\ue007"
    with launch_firefox(tmp_path) as tab:
        tab.send_command("Navigate", url=f"{read_only_url}#mode=changes&list=changes")
        assert "added" in tab.read_text("#list-rows tr")
        text = f"site {site_ids['added']}{enter_key}"
        tab.send_command("ElementSendKeys", id=tab.find_element("#search-input"), text=text)
        assert "21.6 m²" in tab.read_text("#details:not([hidden])")
        tab.find_element(RENDERED_SELECTOR)
        link = tab.send_command("GetCurrentURL")

        tab.send_command("Navigate", url=f"{read_only_url}#year=2023")
        tab.find_element("#details[hidden]")
        tab.send_command("Navigate", url=link)
        assert f"Site {site_ids['added']} in 2024" in tab.read_text("#details:not([hidden])")
        assert tab.read_text("#error") == ""


def test_page_draws_unobserved_site_outside_coverage(read_only_url, open_tab):  # noqa: F811
    lon, lat = compute_center(VILLAGE_PANEL)
    page = open_tab(f"{read_only_url}#year=2024&mode=changes&at=19/{lat}/{lon}")
    page.wait_for_function(
        "() => [...document.querySelectorAll('.features canvas')].some((canvas) =>"
        " canvas.getContext('2d').getImageData(0, 0, 512, 512).data.some(Boolean))"
    )


def test_page_lists_places_and_regions_as_text_and_fits_screens(read_only_url, open_tab):  # noqa: F811
    page = open_tab(f"{read_only_url}#year=2023&list=places&regions=towns&at=12/48.52/10.59")
    page.wait_for_selector(".place-marker")
    assert page.locator(".place-marker").all_inner_texts() == ["2", "1"]
    page.click(f"#list-rows td:text-is('{MARKUP_NAME}')")
    submit_search(page, "onerror")
    page.wait_for_selector(f"#details-title:text-is('{MARKUP_NAME} in 2023')")
    page.reload()
    page.wait_for_selector("#details-rows:has-text('a:1&b in towns')")

    page.click("#years [value='2024']")
    submit_search(page, "{1}, {0}".format(*compute_center(ADDED_PANEL)))
    page.wait_for_selector("#details-title:text-is('Installation in 2024')")
    for width, height in ((1366, 657), (390, 844)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        terms = [f"#details dt:text-is('{term}')" for term in ("Site", "System", "Last seen")]
        for selector in (*terms, "#details-actions", "#coordinates"):
            box = page.locator(selector).bounding_box()
            assert 0 <= box["y"] <= height - box["height"]


def test_open_page_follows_verdict_restart_and_new_year(atlas, stub_model_path, open_tab):  # noqa: F811
    with solarscale.view(atlas) as viewer:
        page = open_tab(viewer.url)
        submit_search(page, "{1}, {0}".format(*compute_center(ADDED_PANEL)))
        page.click("[data-annotation=reject]")
        page.wait_for_selector("#details-rows :text-is('rejected')")
        assert page.locator("#totals dd").first.inner_text() == "1"
    page.wait_for_selector("#notices:has-text('does not respond')")
    image = write_raster(atlas.parent / "new.tif", paint_panels(IMAGE_SHAPE, [ADDED_PANEL]))
    with solarscale.view(atlas):
        bind_scan(stub_model_path, atlas)(image, year=2025)
        page.wait_for_selector("#years :text-is('2025')")
        assert "does not respond" not in page.inner_text("#messages")


def test_page_reports_hung_server_and_detects_restart(read_only_url, open_tab):  # noqa: F811
    page = open_tab("about:blank")
    page.clock.install()
    pending_routes = []
    page.route("**/version", lambda route: pending_routes.append(route))
    page.goto(read_only_url)
    page.wait_for_selector(RENDERED_SELECTOR, state="attached")
    page.clock.run_for(7000)
    page.wait_for_selector("#notices:has-text('Waiting for the server')")
    # The simulated clock can show the notice before the request reaches the route handler.
    while not pending_routes:
        page.wait_for_timeout(10)
    version = pending_routes[0].fetch().json()
    with page.expect_request("**/2024/imagery"):
        pending_routes[0].fulfill(json={**version, "server_id": "restarted"})
    assert "Waiting" not in page.inner_text("#notices")

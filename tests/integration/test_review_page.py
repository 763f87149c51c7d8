"""The viewer's review mode, in a browser."""

import shutil
import threading
from urllib.parse import urlsplit

import pytest

import solarscale
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.atlas.store import Atlas
from solarscale.outputs.viewer.review_service import ReviewService
from tests.helpers.browser import browser, open_tab  # noqa: F401
from tests.helpers.synthetic import paint_panels, write_raster
from tests.helpers.years import IMAGE_SHAPE, make_panel

LAPTOP_VIEWPORT = {"width": 1366, "height": 657}
# The visible area, without the browser's bars.
PHONE_VIEWPORT = {"width": 390, "height": 664}
LANDSCAPE_VIEWPORT = {"width": 844, "height": 340}
SHORTEN_TIMEOUTS_SCRIPT = """async () => {
    const { timing } = await import(new URL("page/api.js", location));
    Object.assign(timing, { requestTimeoutMs: 400, retryDelayMs: 100, slowSaveMs: 100 });
}"""


@pytest.fixture(scope="module")
def template_atlas(tmp_path_factory, stub_model_path):
    """One panel in 2022 and three in 2024, all sampled."""
    directory = tmp_path_factory.mktemp("review_page")
    panels = [make_panel(plot_index) for plot_index in (7, 8, 10)]
    for year, panel_count in ((2022, 1), (2024, 3)):
        pixels = paint_panels(IMAGE_SHAPE, panels[:panel_count])
        image = write_raster(directory / f"{year}.tif", pixels)
        solarscale.scan(image, year=year, out=directory / "atlas", model=stub_model_path, ray="off")
    solarscale.review_sample(directory / "atlas", changes=10)
    return directory / "atlas"


@pytest.fixture
def atlas(template_atlas, tmp_path):
    return shutil.copytree(template_atlas, tmp_path / "atlas")


@pytest.fixture
def viewer(atlas):
    with solarscale.view(atlas, imagery=False) as server:
        yield server


@pytest.fixture
def open_review_tab(open_tab):  # noqa: F811
    """A function that opens the review mode, and waits for an item with `expected_title`."""

    def open_url(url, expected_title="Detection 1"):
        page = open_tab(url + "#mode=review")
        page.set_viewport_size(LAPTOP_VIEWPORT)
        wait_for_title(page, expected_title)
        return page

    return open_url


def wait_for_title(page, expected_text):
    page.wait_for_selector(f"#review[aria-busy=false] #item-title:has-text('{expected_text}')")


def press_key(page, key, expected_title):
    page.keyboard.press(key)
    wait_for_title(page, expected_title)


def read_history(atlas):
    return YearReview.open(Atlas.open(atlas)).read_annotation_history()


def list_corners(page):
    """Return the corners of a rectangle near the center of the map."""
    box = page.locator("#map").bounding_box()
    x = box["x"] + box["width"] / 2 - 30
    y = box["y"] + box["height"] / 2 - 30
    return [(x, y), (x + 60, y), (x + 60, y + 50), (x, y + 50)]


def start_outline(page):
    page.keyboard.press("d")
    for corner in list_corners(page):
        page.mouse.click(*corner)


def select_outline(page):
    page.click("#map path.leaflet-interactive")
    page.wait_for_selector("#outline-tools [data-key=delete]")


def run_and_wait_for_save(page, action):
    with page.expect_response("**/annotations"):
        action()


def assert_on_screen(page, selector):
    """Assert that the element is within the viewport, and that nothing covers its center."""
    assert page.locator(selector).evaluate(
        """element => {
            const { left, top, right, bottom } = element.getBoundingClientRect();
            const topElement = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
            return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight
                && element.contains(topElement);
        }"""
    ), selector


def test_two_reviewers_get_different_items_and_resolve_conflicts(viewer, atlas, open_review_tab):
    first_tab = open_review_tab(viewer.url)
    second_tab = open_review_tab(viewer.url, "Detection 2")
    press_key(first_tab, "a", "Detection 3")
    press_key(second_tab, "a", "Square 1")

    second_tab.click("[data-kind=detection]")
    second_tab.wait_for_selector("#prompt:has-text('open in other tabs')")

    # Both go back to the second detection, and change its verdict.
    second_tab.click("#take-over")
    wait_for_title(second_tab, "Detection 3")
    press_key(first_tab, "ArrowLeft", "Detection 2")
    press_key(second_tab, "ArrowLeft", "Detection 2")
    press_key(first_tab, "r", "Detection 3")
    second_tab.keyboard.press("u")
    second_tab.wait_for_selector("#unsaved:has-text('Detection 2 of 2024 (unsure)')")
    assert "already has the verdict reject" in second_tab.inner_text("#unsaved")
    assert_on_screen(second_tab, "#unsaved")
    assert read_history(atlas)["verdict"].tolist() == ["accept", "accept", "reject"]

    second_tab.click("text=Replace with mine")
    wait_for_title(second_tab, "Square 1")
    assert second_tab.is_hidden("#unsaved")
    assert read_history(atlas)["verdict"].tolist() == ["accept", "accept", "reject", "unsure"]


def test_verdict_is_saved_after_server_restarts(viewer, atlas, open_review_tab):
    page = open_review_tab(viewer.url)
    page.evaluate(SHORTEN_TIMEOUTS_SCRIPT)
    viewer.close()
    page.keyboard.press("a")
    page.wait_for_selector("#unsaved:has-text('Detection 1 of 2024 (accept). The server does not')")
    assert_on_screen(page, "#unsaved")

    with solarscale.view(atlas, imagery=False, port=urlsplit(viewer.url).port):
        wait_for_title(page, "Detection 2")
        assert page.is_hidden("#unsaved")
        page.wait_for_selector("#error", state="hidden")
    assert read_history(atlas)["verdict"].tolist() == ["accept"]


def test_hung_server_stores_each_verdict_once_despite_reload(
    viewer, atlas, open_review_tab, monkeypatch
):
    resume_event = threading.Event()
    add_annotation = ReviewService.add_annotation

    def add_annotation_and_hang(service, body):
        overwritten = add_annotation(service, body)
        # Failing after the client's timeout frees the server's thread for the reload.
        if not resume_event.wait(3):
            raise TimeoutError
        return overwritten

    monkeypatch.setattr(ReviewService, "add_annotation", add_annotation_and_hang)
    page = open_review_tab(viewer.url)
    page.evaluate(SHORTEN_TIMEOUTS_SCRIPT)
    expected_selector = "#unsaved:has-text('(accept), Detection 1 of 2024 (reject)')"
    try:
        for key in "aar":
            page.keyboard.press(key)
        page.wait_for_selector(f"{expected_selector}:has-text('Retrying')")
        assert page.inner_text("#item-title").endswith("reject (not saved)")
        page.reload()
        page.wait_for_selector(expected_selector)
    finally:
        resume_event.set()
    page.wait_for_selector("#unsaved", state="hidden")
    wait_for_title(page, "Detection 2")
    assert read_history(atlas)["verdict"].tolist() == ["accept", "reject"]


def test_outline_survives_mode_switch_undo_and_stale_deletion(viewer, atlas, open_review_tab):
    page = open_review_tab(viewer.url)
    start_outline(page)
    page.click("[data-mode=installations]")
    assert page.is_hidden("#outline-tools")
    page.click("[data-mode=review]")
    wait_for_title(page, "Detection 1")
    page.route("**/2024/review", lambda route: route.abort())
    run_and_wait_for_save(page, lambda: page.keyboard.press("Enter"))

    corner_x, corner_y = list_corners(page)[0]
    for deselect in (
        lambda: page.keyboard.press("Escape"),
        lambda: page.mouse.click(corner_x - 50, corner_y),
    ):
        select_outline(page)
        deselect()
        page.keyboard.press("Backspace")
    select_outline(page)
    run_and_wait_for_save(page, lambda: page.keyboard.press("Backspace"))
    run_and_wait_for_save(page, lambda: page.keyboard.press("Control+z"))
    assert read_history(atlas)["verdict"].tolist() == ["added", "withdrawn", "added"]

    # Another reviewer corrects the outline before this tab's next refresh.
    select_outline(page)
    outline = read_history(atlas)["geometry"][0]
    correction = Annotation("outline", "added", outline.buffer(1e-6), "panel")
    YearReview.open(Atlas.open(atlas)).add_annotations([correction], "test")
    page.keyboard.press("Delete")
    page.wait_for_selector("#unsaved:has-text('Another outline')")
    page.click("text=Keep theirs")
    assert page.is_hidden("#unsaved")
    assert read_history(atlas)["origin"].iloc[-1] == "test"


def test_phone_draws_sample_and_reviews_by_touch(viewer, atlas, browser):  # noqa: F811
    shutil.rmtree(atlas / "reviews")
    with browser.new_context(viewport=PHONE_VIEWPORT, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        page.goto(viewer.url + "#mode=review")
        page.tap("#draw-sample")
        wait_for_title(page, "Detection 1")
        for viewport in (LANDSCAPE_VIEWPORT, PHONE_VIEWPORT):
            page.set_viewport_size(viewport)
            for selector in ("#item-title", "#prompt", "[data-key=r]", "[data-key=arrowright]"):
                assert_on_screen(page, selector)
        page.tap("#review-actions [data-key=d]")
        page.tap("#outline-tools [data-key=escape]")
        page.tap("#review-actions [data-key=d]")
        for corner in list_corners(page):
            page.touchscreen.tap(*corner)
        page.tap("#outline-tools [data-key=enter]")
        page.tap("#map path.leaflet-interactive")
        page.tap("#outline-tools [data-key=delete]")
        page.tap("[data-key=r]")
        wait_for_title(page, "Detection 2")
    assert read_history(atlas)["verdict"].tolist() == ["added", "withdrawn", "reject"]


def test_review_panel_compares_years_and_creates_queue(atlas, open_review_tab):
    with solarscale.view(atlas) as viewer:
        page = open_review_tab(viewer.url)
        page.click("[data-kind=change]")
        wait_for_title(page, "2022 to 2024")
        page.wait_for_selector(".leaflet-left-pane .imagery img", state="attached")
        page.keyboard.press("y")
        assert page.get_attribute("#swipe-handle", "aria-valuenow") == "93"
        assert page.inner_text("#left-year") == "2022"
        press_key(page, "e", "Change 2")

        page.click("#create-queue")
        wait_for_title(page, "kWp")
        assert page.is_hidden("#swipe")
        page.keyboard.press("r")
        page.wait_for_selector("[data-kind=queue]:has-text('2/3')")
        page.wait_for_selector("#notes:has-text('Totals need')")

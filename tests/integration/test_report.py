"""The `report` command: its page, opened offline in Chromium, and its CSV file."""

import base64
import csv
import json
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import solarscale
from solarscale.analysis.annotation.annotations import Annotation, YearReview, get_geometries
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import Usage, record_usage
from solarscale.core.plotting import PALETTE
from solarscale.core.storage import StoragePrefix
from solarscale.outputs.html_report.maps import _draw_dots
from solarscale.outputs.local_paths import remove_local_directories
from tests.helpers.browser import browser, open_browser_context  # noqa: F401
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster
from tests.helpers.years import IMAGE_SHAPE, make_panel

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1"


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory, stub_model_path):
    """Images, regions and an atlas. 2024 covers only the west, where one panel becomes three."""
    directory = tmp_path_factory.mktemp("report")
    atlas = directory / "atlas"
    for year, plot_indices, width in ((2023, (0, 4, 5), 500), (2024, (0, 1, 6), 240)):
        pixels = paint_panels(IMAGE_SHAPE, map(make_panel, plot_indices))[:, :width]
        image = write_raster(directory / f"{year}.tif", pixels)
        solarscale.scan(image, year=year, out=atlas, model=stub_model_path, ray="off")
    boxes = [(0, 0, 300, 240), (0, 240, 300, 500), (400, 0, 500, 500)]
    regions_path = directory / "regions.geojson"
    build_panel_frame(boxes, name=[MARKUP, FORMULA, "South"]).to_file(regions_path)
    solarscale.change(atlas)
    solarscale.stats(atlas, regions=regions_path, region_name="name")
    return directory


@pytest.fixture
def atlas(data_directory, tmp_path):
    return shutil.copytree(data_directory / "atlas", tmp_path / "atlas")


@pytest.fixture(scope="module")
def complete_report(data_directory, tmp_path_factory):
    """The result of `report` for an atlas that also has a review and recorded usage."""
    atlas = shutil.copytree(data_directory / "atlas", tmp_path_factory.mktemp("complete") / "atlas")
    solarscale.review_sample(atlas)
    review = YearReview.open(Atlas.open(atlas))
    annotations = [
        Annotation(kind, value, geometry, class_name)
        for kind, value, class_name in (
            ("detection", "accept", "panel"),
            ("ground", "checked", None),
        )
        for geometry in get_geometries(review.load_sample().select_reviewable_rows(kind))
    ]
    review.add_annotations(annotations, "test")
    solarscale.stats(atlas)
    usage_fields = {
        **dict.fromkeys(Usage.model_fields, 0),
        "year": 2023,
        "run": "",
        "started": "",
        "seconds": 720_000,
        "core_seconds": 2_880_000,
    }
    record_usage(StoragePrefix.from_location(atlas), Usage(**usage_fields))
    return solarscale.report(atlas, title=MARKUP)


@pytest.fixture(scope="module")
def page(complete_report, browser):  # noqa: F811
    with open_browser_context(browser) as open_url:
        yield open_url(f"file://{complete_report.page}")


def read_rows(page, section_id):
    """Return the cells of a section's table, without its header."""
    return [row.split("\t") for row in page.locator(f"#{section_id} tr").all_inner_texts()[1:]]


def test_report_has_no_notes_when_results_are_current(complete_report):
    assert complete_report.notes == []


def test_page_escapes_title_and_region_names(page):
    assert page.inner_text("h1") == MARKUP
    assert [row[0] for row in read_rows(page, "regions")] == [MARKUP, FORMULA, "South"]


def test_page_shows_totals_and_growth(page):
    terms, values = (page.locator(f".cards {tag}").all_inner_texts() for tag in ("dt", "dd"))
    cards = dict(zip(terms, values, strict=True))
    assert terms[0] == "Capacity added, 2023 to 2024"
    assert (cards["Installations"], cards["Growth in area, 2023 to 2024"]) == ("5", "+200.0%")
    assert [row[2] for row in read_rows(page, "totals")[:2]] == ["3", "3"]


def test_page_leads_with_capacity_added_by_region(page, complete_report):
    assert page.locator("main section").first.get_attribute("id") == "additions"
    stats = read_table(Path(complete_report.page).parents[1], "stats")
    added_kwp = f"{stats['added_kwp'].sum():.1f}"
    west, east, _, total = read_rows(page, "additions")
    assert west[:2] == [MARKUP, "2023 to 2024"]
    assert west[2].split()[0] == total[2].split()[0] == added_kwp != "0.0"
    assert east == [FORMULA, "not observed in 2024"]


def test_page_marks_partly_observed_year(page):
    assert [row[0] for row in read_rows(page, "totals")[:2]] == ["2023", "2024*"]
    assert "partial: 48.0%" in page.inner_text("#totals")


def test_page_names_regions_on_maps(page):
    assert {MARKUP, FORMULA} <= set(page.locator(".map-label").all_inner_texts())


def test_page_embeds_csv(page, complete_report):
    with page.expect_download() as download:
        page.click("#download a")
    expected = Path(complete_report.page).with_name("totals.csv").read_bytes()
    assert Path(download.value.path()).read_bytes() == expected


def test_report_lists_single_region(atlas, tmp_path):
    build_panel_frame([(-9, -9, 309, 509)], name=["Altdorf"]).to_file(tmp_path / "one.gpkg")
    solarscale.stats(atlas, regions=tmp_path / "one.gpkg")
    html = Path(solarscale.report(atlas).page).read_text()
    assert html.count('<td class="region">Altdorf') == 2


@pytest.mark.parametrize("count", [5, 5000])
@pytest.mark.parametrize(("frequent", "rare"), [("added", "removed"), ("removed", "added")])
def test_map_draws_most_frequent_change_on_top(count, frequent, rare):
    image = np.zeros((24, 24, 3), np.uint8)
    counts = {frequent: count, rare: count - 1, "unchanged": 2 * count}
    _draw_dots(image, {status: np.full((size, 2), 12.0) for status, size in counts.items()})
    assert f"#{image[12, 12, ::-1].tobytes().hex()}" == PALETTE[frequent]


def test_page_marks_unobserved_region(page):
    assert read_rows(page, "regions")[2][1] == "not observed"


def test_page_shows_change_counts(page):
    assert read_rows(page, "changes")[0][:2] == ["2024", "2"]


def test_page_shows_corrected_totals(page):
    assert "2024 has" in page.inner_text("#corrected")
    assert "3 detections" in page.inner_text("#accuracy")


def test_page_shows_bounds_of_stats(page, complete_report):
    stats = read_table(Path(complete_report.page).parents[1], "stats")
    west = stats[stats["region"] == MARKUP].iloc[-1]
    assert f"{west['kwp_low']:.1f} to {west['kwp_high']:.1f}" in page.inner_text("#regions")


def test_page_prices_usage_with_cpu_machine(page):
    assert "c5." in page.inner_text("#cost")
    assert "g5." not in page.inner_text("#cost")
    row = read_rows(page, "cost")[0]
    assert row[3:5] == ["200", "800"]
    assert float(row[-1]) > 0


def test_page_lists_sources_without_directories(page, data_directory):
    assert "2024.tif" in page.inner_text("#provenance")
    assert str(data_directory.parent) not in page.content()


def test_local_directories_are_removed_from_messages(atlas, data_directory):
    text = f"{data_directory}/2024.tif, '/other/a.tif' and s3://bucket/a/b.tif are gone and/or bad."
    expected = "2024.tif, 'a.tif' and s3://bucket/a/b.tif are gone and/or bad."
    assert remove_local_directories(text, Atlas.open(atlas)) == expected


def test_page_embeds_maps(page):
    widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
    assert widths == [1200, 1200, 400, 400]


def test_csv_escapes_formulas_and_leaves_unobserved_totals_empty(atlas):
    solarscale.report(atlas)
    with open(atlas / "report" / "totals.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    counts = {(row["region"], row["year"]): row["installations"] for row in rows}
    assert counts[f"'{FORMULA}", "2023"] == "2"
    assert counts[f"'{FORMULA}", "2024"] == ""
    assert counts[MARKUP, "2024"] == "3"


def test_report_omits_results_invalidated_by_rescan(atlas, run_scan, tmp_path, run_cli):
    empty_image = write_raster(tmp_path / "empty.tif", paint_panels(IMAGE_SHAPE))
    run_scan(empty_image, year=2023, block_px=None, replace=True)
    stats_note, change_note = json.loads(run_cli("report", atlas, "--json").stdout)["notes"]
    assert "stats" in stats_note
    assert "left out" in stats_note
    assert "stats" not in change_note
    assert "left out" in change_note
    html = (atlas / "report" / "index.html").read_text()
    assert 'id="regions"' not in html
    assert 'id="changes"' not in html
    assert "Not known" in html


def test_report_supports_single_year_without_panels(run_scan, tmp_path):
    run_scan(write_raster(tmp_path / "empty.tif", paint_panels(IMAGE_SHAPE)))
    solarscale.report(tmp_path / "atlas", out=tmp_path / "out")
    assert "<dd>0 m²</dd>" in (tmp_path / "out" / "index.html").read_text()


def test_coverage_map_shows_small_distant_areas(run_scan, tmp_path):
    pixels = paint_panels((64, 64))
    run_scan([write_raster(tmp_path / f"{top}.tif", pixels, top=top) for top in (0, 90_000)])
    html = Path(solarscale.report(tmp_path / "atlas").page).read_text()
    png = np.frombuffer(base64.b64decode(re.findall('base64,([^"]+)', html)[-1]), np.uint8)
    is_observed = cv2.imdecode(png, cv2.IMREAD_GRAYSCALE) > 128
    _, _, component_stats, _ = cv2.connectedComponentsWithStats(is_observed.view(np.uint8))
    areas_px = component_stats[1:, cv2.CC_STAT_AREA]
    assert len(areas_px) == 2
    assert (areas_px >= 25).all()


@pytest.mark.parametrize("file_name", ["index.html", "totals.csv"])
def test_report_does_not_overwrite_unrelated_file(atlas, tmp_path, run_cli, file_name):
    (tmp_path / file_name).write_text("unrelated")
    assert run_cli("report", atlas, "--out", tmp_path).exit_code == 2
    assert (tmp_path / file_name).read_text() == "unrelated"


def test_report_does_not_overwrite_edited_totals(atlas, tmp_path):
    solarscale.report(atlas, out=tmp_path / "out")
    (tmp_path / "out" / "totals.csv").write_text("edited")
    with pytest.raises(solarscale.InputError, match="overwrite=True"):
        solarscale.report(atlas, out=tmp_path / "out")


def test_report_overwrites_previous_report(atlas):
    solarscale.report(atlas, title="First")
    result = solarscale.report(atlas, title="Second")
    assert "<h1>Second</h1>" in Path(result.page).read_text()

"""The register, `stats`, `query`, the report, exports and releases agree after verdicts."""

import pandas as pd
import pytest

import solarscale
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from tests.helpers.reviewer import build_outlines
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table
from tests.helpers.years import (
    IMAGE_SHAPE,
    get_plot_indices,
    make_panel,
    scan_panels,
    snapshot_files,
)

SUBTHRESHOLD_COLOR = (100, 100, 172)
STABLE_PANELS = [make_panel(index) for index in (18, 19, 20)]
NEW_PANELS = [make_panel(0), make_panel(1)]


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


@pytest.fixture
def scan_year(run_scan, tmp_path):
    def scan(year, panels, subthreshold=(), **options):
        pixels = paint_panels(IMAGE_SHAPE, panels + STABLE_PANELS)
        for top, left, bottom, right in subthreshold:
            pixels[top:bottom, left:right] = SUBTHRESHOLD_COLOR
        scan_panels(run_scan, tmp_path, year, [], pixels=pixels, screen=False, **options)

    return scan


def annotate_panel(atlas, verdict, panel):
    annotation = Annotation("detection", verdict, build_outlines([panel])[0], "panel")
    YearReview.open(Atlas.open(atlas)).add_annotations([annotation], "test")


def count_additions(atlas):
    return solarscale.query(atlas, sql="SELECT * FROM changes WHERE status = 'added'").count


def test_latest_has_the_totals_of_the_register(scan_year, atlas, tmp_path):
    weak_panel, removed_panel, unobserved_panel = map(make_panel, (6, 7, 11))
    scan_year(2022, [weak_panel, removed_panel, unobserved_panel])
    scan_year(2024, NEW_PANELS, subthreshold=[weak_panel], columns=slice(0, 390))
    buildings = tmp_path / "buildings.parquet"
    build_panel_frame([weak_panel, removed_panel, *STABLE_PANELS]).to_parquet(buildings)
    (latest,) = solarscale.stats(atlas, buildings=buildings).latest

    existing = read_table(atlas, "register").query("provisional_reason != 'missing'")
    assert latest["installations"] == len(existing) == 7
    assert latest["systems"] + latest["provisional_systems"] == 7
    assert latest["buildings_with_pv"] == 4
    assert latest["area_m2"] == pytest.approx(existing["area_m2"].sum())
    assert latest["kwp"] == pytest.approx(existing["kwp"].sum())
    rooftop_kwp = existing.query("mounting == 'rooftop'")["kwp"].sum()
    assert latest["rooftop_kwp"] == pytest.approx(rooftop_kwp)
    solarscale.report(atlas)
    page = (atlas / "report" / "index.html").read_text()
    assert f"<dt>Capacity</dt><dd>{existing['kwp'].sum():.3g} kWp" in page


def test_readers_apply_new_verdicts(scan_year, atlas, tmp_path):
    scan_year(2022, [])
    scan_year(2024, NEW_PANELS)
    solarscale.change(atlas)
    annotate_panel(atlas, "reject", NEW_PANELS[0])
    files = snapshot_files(atlas)
    assert solarscale.query(atlas, table="installations", year=2024).count == 5
    assert snapshot_files(atlas) == files
    lock = acquire_lock(Atlas.open(atlas).root, "change")
    with lock, pytest.raises(InputError, match="verdicts have changed"):
        count_additions(atlas)
    assert count_additions(atlas) == 1
    assert not (atlas / "stats").exists()

    solarscale.stats(atlas)
    annotate_panel(atlas, "accept", NEW_PANELS[0])
    assert solarscale.report(atlas).notes == []
    totals = pd.read_csv(atlas / "report" / "totals.csv").iloc[-1]
    assert totals["added_count"] == 2

    annotate_panel(atlas, "accept", NEW_PANELS[1])
    detections = solarscale.query(atlas, year=2024).to_geopandas()
    assert detections["kwp"].sum() == pytest.approx(totals["kwp"])

    annotate_panel(atlas, "reject", NEW_PANELS[1])
    assert solarscale.export(atlas, out=tmp_path / "maps", what="change").files["change"] > 0
    assert read_table(atlas, "stats")["added_count"].iloc[-1] == 1


def test_rejection_carries_over_to_partial_detections(scan_year, atlas):
    rejected_panel = make_panel(3, columns=40)
    larger_panel = make_panel(6, rows=24, columns=60)
    different_panel = make_panel(7, rows=30, columns=40)
    earlier_panels = [rejected_panel, make_panel(6, rows=24, columns=35), make_panel(7)]
    scan_year(2022, earlier_panels, columns=slice(0, 262))
    scan_year(2024, [rejected_panel, larger_panel, different_panel])
    for panel in (rejected_panel, larger_panel, different_panel):
        annotate_panel(atlas, "reject", panel)
    solarscale.register(atlas)
    assert sorted(get_plot_indices(read_table(atlas, "register"))) == [7, 18, 19, 20]


def test_release_diff_attributes_a_rejection_only_to_the_verdict(scan_year, atlas, tmp_path):
    scan_year(2024, NEW_PANELS)
    solarscale.release_create(atlas, "before")
    annotate_panel(atlas, "reject", NEW_PANELS[0])
    solarscale.release_create(atlas, "after")
    solarscale.release_diff(atlas, "before", "after", totals_out=tmp_path / "totals.csv")
    assert set(pd.read_csv(tmp_path / "totals.csv")["cause"]) == {"verdict"}

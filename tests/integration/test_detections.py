"""Verdicts reach the detections of their own year, and carry over to other years."""

import pickle

import geopandas
import numpy as np
import pytest
import rasterio
import shapely

import solarscale
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.analysis.detections.reader import open_detections
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix
from solarscale.outputs.viewer.app import create_app
from solarscale.outputs.viewer.atlas_state import AtlasState
from tests.helpers.synthetic import GRID
from tests.helpers.years import make_panel, scan_panels, snapshot_files

PANEL_M2 = 12 * 20 * GRID.gsd**2
KINDS = {"added": "outline", "checked": "ground"}


def build_outline(panel):
    top, left, bottom, right = panel
    return GRID.to_lonlat(np.array([shapely.box(left, top, right, bottom)]))[0]


def store_annotations(atlas, year, *verdicts):
    """Store pairs of a value and a panel's pixel box."""
    annotations = [
        Annotation(KINDS.get(value, "detection"), value, build_outline(panel))
        for value, panel in verdicts
    ]
    YearReview.open(Atlas.open(atlas), year).add_annotations(annotations, "test")


def read_detections(atlas, year):
    """Return the review state, and the area in panels, of each plot."""
    table = pickle.loads(pickle.dumps(open_detections(Atlas.open(atlas), year)))
    rows = table.read().to_pylist()
    assert table.compute_totals() == pytest.approx((len(rows), sum(row["area_m2"] for row in rows)))
    corners = [[row["bbox"]["xmin"], row["bbox"]["ymax"]] for row in rows]
    x, y = GRID.crs_to_pixels("OGC:CRS84", np.reshape(corners, (-1, 2))).T
    plots = (y // 70 * 6 + (x + 4) // 80).astype(int).tolist()
    assert len(set(plots)) == len({row["id"] for row in rows}) == len(rows)
    return {
        plot: (row["review_state"], round(row["area_m2"] / PANEL_M2, 2))
        for plot, row in zip(plots, rows, strict=True)
    }


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


@pytest.fixture
def scan_year(run_scan, tmp_path):
    def scan_image(year, panels, **options):
        scan_panels(run_scan, tmp_path, year, panels, **options)

    return scan_image


def test_verdicts_correct_their_own_year(scan_year, atlas):
    scan_year(2024, [make_panel(plot) for plot in range(7)])
    files = snapshot_files(atlas)
    assert read_detections(atlas, 2024) == dict.fromkeys(range(7), ("unreviewed", 1))
    assert snapshot_files(atlas) == files

    store_annotations(
        atlas,
        2024,
        ("reject", make_panel(0)),
        ("accept", make_panel(1)),
        ("accept", make_panel(2)),
        ("added", make_panel(2, east=10)),
        ("reject", make_panel(3)),
        ("added", make_panel(3, columns=10)),
        ("unsure", make_panel(4)),
        ("reject", make_panel(5)),
        ("added", make_panel(6, columns=5)),
        ("added", make_panel(8)),
        ("added", make_panel(8, east=15)),
        ("added", make_panel(8, east=36, columns=5)),
    )
    store_annotations(atlas, 2024, ("withdrawn", make_panel(5)), ("added", make_panel(9)))
    store_annotations(atlas, 2024, ("reject", make_panel(9)))
    assert read_detections(atlas, 2024) == {
        1: ("accepted", 1),
        2: ("drawn", 1.5),
        3: ("drawn", 0.5),
        4: ("unreviewed", 1),
        5: ("unreviewed", 1),
        6: ("drawn", 1),
        8: ("drawn", 2),
    }
    table = open_detections(Atlas.open(atlas), 2024)
    bounds = np.array(build_outline(make_panel(8)).bounds)
    assert table.read(bounds, ["may_predate", "bbox"])["may_predate"].to_pylist() == [True]


@pytest.mark.parametrize(("reviewed_year", "other_year"), [(2022, 2024), (2024, 2022)])
def test_verdicts_carry_over_to_shifted_imagery(scan_year, atlas, reviewed_year, other_year):
    scan_year(reviewed_year, [make_panel(plot) for plot in range(12)])
    shift = {"down": 14, "east": 10}
    panels = [make_panel(plot, **shift) for plot in (1, 2, 3, 5, 8, 9, 10, 11)]
    panels.append(make_panel(0, rows=13, columns=22, **shift))
    panels.append(make_panel(4, rows=30, **shift))
    panels += [make_panel(6, columns=7, **shift), make_panel(7, rows=30, columns=8, **shift)]
    scan_year(other_year, panels)
    rejections = [("reject", make_panel(plot)) for plot in (0, 3, 4, 5, 6, 7)]
    outlines = [("added", make_panel(2, east=10)), ("added", make_panel(3, columns=10))]
    store_annotations(atlas, reviewed_year, ("accept", make_panel(1)), *rejections, *outlines)
    store_annotations(atlas, other_year, ("accept", make_panel(5, **shift)))

    assert read_detections(atlas, other_year) == {
        1: ("accepted", 1),
        2: ("drawn", 1.5),
        3: ("drawn", 0.5),
        4: ("unreviewed", 2.5),
        5: ("accepted", 1),
        6: ("unreviewed", 0.35),
        7: ("unreviewed", 1),
    } | dict.fromkeys(range(8, 12), ("unreviewed", 1))
    assert 5 not in read_detections(atlas, reviewed_year)


def test_missed_outline_persists_until_there_is_evidence(scan_year, atlas):
    scan_year(2020, [])
    scan_year(2021, [])
    scan_year(2022, [make_panel(1)], columns=slice(0, 400))
    scan_year(2023, [])
    store_annotations(atlas, 2020, ("checked", make_panel(0, rows=20, columns=30)))
    store_annotations(atlas, 2021, *[("added", make_panel(plot)) for plot in (0, 1, 2, 3, 5)])
    store_annotations(
        atlas, 2022, ("checked", make_panel(2, rows=20, columns=30)), ("reject", make_panel(3))
    )

    assert read_detections(atlas, 2020) == {}
    assert read_detections(atlas, 2022) == {0: ("drawn", 1), 1: ("unreviewed", 1)}
    assert read_detections(atlas, 2023) == {0: ("drawn", 1), 5: ("drawn", 1)}
    may_predate = open_detections(Atlas.open(atlas), 2021).read()["may_predate"].to_pylist()
    assert sorted(may_predate) == [False, True, True, True, True]


def test_read_only_atlas_is_corrected_in_memory(scan_year, atlas, monkeypatch):
    scan_year(2024, [make_panel(0), make_panel(1)])
    store_annotations(atlas, 2024, ("reject", make_panel(0)))
    files = snapshot_files(atlas)

    def deny_write(root):
        raise InputError("read-only")

    monkeypatch.setattr(StoragePrefix, "check_writable", deny_write)
    assert read_detections(atlas, 2024) == {1: ("unreviewed", 1)}
    assert snapshot_files(atlas) == files


def test_corrupt_verdict_file_is_named(scan_year, atlas):
    scan_year(2024, [make_panel(0)])
    store_annotations(atlas, 2024, ("reject", make_panel(0)))
    (path,) = (atlas / "reviews" / "verdicts").rglob("*.parquet")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=f"{path.name} is corrupt.*Restore"):
        read_detections(atlas, 2024)


@pytest.fixture
def reviewed_atlas(scan_year, atlas):
    """Both years have plot 1, and the later one also a drawn half panel in plot 20."""
    for year in (2022, 2024):
        scan_year(year, [make_panel(0), make_panel(1)])
    store_annotations(atlas, 2024, ("reject", make_panel(0)), ("added", make_panel(20, columns=10)))
    return atlas


def test_query_applies_verdicts_without_derived_tables(reviewed_atlas):
    atlas = reviewed_atlas
    store_annotations(atlas, 2024, ("unsure", make_panel(1)))
    sql = "SELECT year, review_state, round(area_m2, 1), round(kwp, 6) FROM detections ORDER BY ALL"
    files = snapshot_files(atlas)
    rows = solarscale.query(atlas, sql=sql).rows
    assert [tuple(row.values())[:3] for row in rows] == [
        (2022, "unreviewed", round(PANEL_M2, 1)),
        (2024, "drawn", round(PANEL_M2 / 2, 1)),
        (2024, "unreviewed", round(PANEL_M2, 1)),
    ]
    assert solarscale.query(atlas, bbox=build_outline(make_panel(0)).bounds).count == 0
    assert solarscale.query(atlas, bbox=build_outline(make_panel(20)).bounds).count == 1
    assert solarscale.query(atlas, table="installations").count == 4
    assert snapshot_files(atlas) == files

    solarscale.stats(atlas, ray="off")
    assert solarscale.query(atlas, sql=sql).rows == rows
    public_rows = geopandas.read_parquet(atlas / "detections" / "year=2024")
    assert sorted(public_rows["review_state"]) == ["drawn", "unreviewed"]
    (totals,) = solarscale.query(atlas, table="stats", year=2024).rows
    assert totals["kwp"] == pytest.approx(public_rows["kwp"].sum())
    assert totals["panel_pixels"] == 360
    assert totals["added_kwp"] == totals["removed_kwp"] == 0


def test_exports_apply_verdicts(reviewed_atlas, tmp_path):
    output_directory = tmp_path / "maps"
    solarscale.export(reviewed_atlas, out=output_directory, year=2024)
    panel_pixel_count = 0
    for path in (output_directory / "mask_2024").glob("*.tif"):
        with rasterio.open(path) as dataset:
            panel_pixel_count += (dataset.read(1) == 1).sum()
    assert panel_pixel_count == 360
    features = geopandas.read_file(output_directory / "installations_2024.pmtiles")
    assert set(features["review_state"]) == {"drawn", "unreviewed"}
    assert features["id"].nunique() == 2


def test_viewer_applies_new_verdicts(reviewed_atlas):
    store = Atlas.open(reviewed_atlas)
    client = create_app(AtlasState(store, None), None).test_client()

    def read_review_state(plot):
        lon, lat = build_outline(make_panel(plot, columns=10)).centroid.coords[0]
        features = client.get(f"/2024/nearest?lon={lon}&lat={lat}&radius_m=1").json
        return features["installations"]["review_state"]

    assert list(map(read_review_state, (0, 1, 20))) == ["rejected", "unreviewed", "drawn"]
    store_annotations(reviewed_atlas, 2024, ("reject", make_panel(1)))
    summary = client.get("/atlas").json["years"][-1]
    assert summary["totals"]["installations"] == 1
    assert summary["totals"]["area_m2"] == pytest.approx(PANEL_M2 / 2, rel=0.01)
    assert read_review_state(1) == "rejected"

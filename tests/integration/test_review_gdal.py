"""A review GeoPackage that is edited with GDAL's command-line tools."""

import shutil
import subprocess

import geopandas
import pytest

from solarscale import review_estimate, review_export, review_import, review_sample
from tests.helpers.reviewer import build_outlines
from tests.helpers.years import make_panel, scan_panels

pytestmark = pytest.mark.skipif(
    not (shutil.which("ogrinfo") and shutil.which("ogr2ogr")),
    reason="needs ogrinfo and ogr2ogr on the PATH (apt-get install gdal-bin)",
)


def run_command(*arguments):
    # The GDAL of the Python packages may have set variables that name its own data files.
    executable = shutil.which(arguments[0])
    result = subprocess.run(
        [executable, *arguments[1:]], env={}, capture_output=True, text=True, check=True
    )
    assert "ERROR" not in result.stderr
    assert "partially supported" not in result.stderr


def test_edits_by_ogrinfo_and_ogr2ogr_are_imported_once(run_scan, tmp_path):
    atlas = tmp_path / "atlas"
    scan_panels(run_scan, tmp_path, 2024, [make_panel(plot_index) for plot_index in (7, 8, 10)])
    square_count = review_sample(atlas).ground.sampled
    path = review_export(atlas, out=tmp_path / "review.gpkg").file
    drawn_path = tmp_path / "drawn.shp"
    drawn = geopandas.GeoSeries(build_outlines([make_panel(14), make_panel(16)]), crs="EPSG:4326")
    drawn.to_crs("EPSG:3857").to_file(drawn_path)

    for statement in (
        "UPDATE detections SET verdict = CASE item WHEN 1 THEN 'reject' ELSE 'accept' END",
        "UPDATE ground SET verdict = 'checked'",
    ):
        run_command("ogrinfo", path, "-sql", statement)
    run_command(
        "ogr2ogr",
        "-append",
        "-nln",
        "added",
        "-nlt",
        "MULTIPOLYGON",
        "-t_srs",
        "EPSG:4326",
        path,
        drawn_path,
    )
    expected_counts = {"accept": 2, "reject": 1, "checked": square_count, "added": 2}
    assert review_import(atlas, path).verdicts == expected_counts
    assert review_estimate(atlas).installations.estimate == pytest.approx(4)

    copy_path = tmp_path / "copy.gpkg"
    run_command("ogr2ogr", copy_path, path)
    assert review_import(atlas, copy_path).verdicts == {}
    run_command("ogrinfo", copy_path, "-sql", "DELETE FROM added WHERE fid = 1")
    assert review_import(atlas, copy_path).verdicts == {"withdrawn": 1}
    assert review_estimate(atlas).installations.estimate == pytest.approx(3)

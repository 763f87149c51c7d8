"""Scans into an atlas that has years: replacement, inherited settings, repair and concurrency."""

import shutil
from functools import partial

import numpy as np
import pytest
from affine import Affine

import solarscale
from solarscale.atlas.store import Atlas
from solarscale.core.errors import IncompleteError, InputError
from solarscale.core.executor import IN_PROCESS
from solarscale.inference.planning import plan_scan
from solarscale.inference.runner import ScanRunner
from tests.helpers.faults import assert_same_year
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.synthetic import GRID, paint_panels, write_raster
from tests.helpers.years import snapshot_files

PANELS = [(8, 8, 24, 28), (40, 40, 50, 50)]
"""About 29 and 9 m²."""


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


@pytest.fixture
def write_image(tmp_path):
    def write_named_image(name, panels=PANELS, date=None, **options):
        tags = {"ACQUISITION_DATE": date} if date else None
        return write_raster(tmp_path / name, paint_panels((64, 64), panels), tags=tags, **options)

    return write_named_image


@pytest.fixture
def build_plan(atlas):
    return partial(plan_scan, out=atlas, mode=IN_PROCESS)


@pytest.fixture
def int8_model_path(tmp_path):
    shutil.unpack_archive(REPOSITORY_ROOT / "tests/stored/format-1.zip", tmp_path / "stored")
    return tmp_path / "stored/model"


def test_scan_rejects_other_survey_without_changing_atlas(run_scan, write_image, atlas, tmp_path):
    run_scan(write_image("first/a.tif").parent, year=2022)
    run_scan(write_image("second/a.tif").parent, year=2023)
    files = snapshot_files(atlas)
    causes = {
        write_image("third/a.tif", []): "is another delivery",
        write_image("dated/a.tif", [], "2020-06-01"): "is dated 2020",
        write_image("first/2024/a.tif", []): "is named for 2024",
        tmp_path / "second": "is the imagery of 2023",
    }

    for source, cause in causes.items():
        with pytest.raises(InputError, match=rf"{cause}.*year=2022.*replace=True"):
            run_scan(source, year=2022)

    assert snapshot_files(atlas) == files
    assert run_scan(tmp_path / "third", year=2022, replace=True).installations == 0


def test_scan_ignores_year_in_shared_directory(run_scan, write_image):
    run_scan(write_image("project-2024/first/a.tif"))

    with pytest.raises(InputError, match="is another delivery"):
        run_scan(write_image("project-2024/second/a.tif", []))


def test_scan_accepts_additions_and_corrections(run_scan, write_image, build_plan, tmp_path):
    first_path = write_image("tiles/a.tif")
    run_scan(first_path.parent, year=2022)
    write_image("tiles/a.tif", [])
    deliveries = [
        first_path,
        tmp_path / "tiles/*.tif",
        [tmp_path / "tiles", write_image("late/b.tif", left=64)],
        write_image("corrected-2022/a.tif"),
        write_image("dated/a.tif", date="2022-06-01"),
    ]

    for sources in deliveries:
        assert build_plan(sources, year=2022).survey_conflict is None


def test_scan_accepts_moved_imagery_only_with_same_result(run_scan, write_image, tmp_path):
    run_scan(write_image("first/a.tif").parent)
    (tmp_path / "first").rename(tmp_path / "moved")

    with pytest.raises(InputError, match="is another delivery"):
        run_scan(write_image("second/a.tif", []).parent)
    assert run_scan(tmp_path / "moved").installations == 2


def test_years_inherit_settings_and_rescan_preserves_them(run_scan, write_image, build_plan, atlas):
    path = write_image("a.tif")
    settings = {"screen": False, "precision": "float32", "member_counts": True}
    run_scan(path, year=2022, postprocess={"min_area_m2": 10}, **settings)

    assert run_scan(path, year=2023).installations == 1
    assert Atlas.open(atlas).manifest.find_inconsistent_years() == []

    overrides = {"postprocess": {"min_area_m2": 1}, "capacity": {"tilt_degrees": 10}}
    assert run_scan(path, year=2024, screen=True, **overrides).installations == 2
    assert build_plan(path, year=2022).is_current
    assert build_plan(path, year=2025).settings == Atlas.open(atlas).get_year(2024).settings
    assert build_plan(path, year=2022, inherit=False).settings.screen


def test_new_model_inherits_only_independent_overrides(
    run_scan, write_image, build_plan, int8_model_path
):
    path = write_image("a.tif")
    run_scan(path, postprocess={"min_area_m2": 10, "threshold": 0.7})

    postprocess = build_plan(path, year=2024, model=int8_model_path).settings.postprocess

    assert (postprocess.min_area_m2, postprocess.threshold) == (10, 0.5)


def test_years_inherit_bands_that_fit(run_scan, build_plan, tmp_path):
    pixels = paint_panels((64, 64), PANELS)
    reversed_paths = [write_raster(tmp_path / f"{name}.tif", pixels[..., ::-1]) for name in "ab"]
    run_scan(reversed_paths[0], year=2022, bands=["blue", "green", "red"])
    four_band_path = write_raster(tmp_path / "c.tif", np.dstack([pixels, pixels[..., 0]]))

    assert build_plan(reversed_paths[0], year=2022).is_current
    assert run_scan(reversed_paths[1], year=2023).installations == 2
    assert build_plan(four_band_path, year=2024).options.bands is None


def test_later_year_inherits_estimated_white_level(run_scan, tmp_path):
    pixels = paint_panels((64, 64), PANELS).astype(np.uint16) * 4
    run_scan(write_raster(tmp_path / "a.tif", pixels), year=2022)
    pixels[60:] = 1100

    assert run_scan(write_raster(tmp_path / "b.tif", pixels), year=2024).installations == 2


@pytest.mark.parametrize(("left", "expected_gsds"), [(0, [0.3, 0.3]), (64, [0.3, 0.6])])
def test_plan_records_resolution_of_visible_imagery(
    write_image, build_plan, stub_model_path, tmp_path, left, expected_gsds
):
    transform = GRID.transform @ Affine.translation(left, 0) @ Affine.scale(2)
    tags = {"ACQUISITION_DATE": "2024-05-01"}
    coarse_path = write_raster(
        tmp_path / "b.tif", paint_panels((32, 16)), transform=transform, tags=tags
    )
    sources = [write_image("a.tif", date="2024-06-01"), coarse_path]

    assert build_plan(sources, year=2024, model=stub_model_path).provenance.gsds == expected_gsds


@pytest.mark.parametrize("year", [2024, 2025])
def test_automatic_precision_is_resolved_once(
    run_scan, write_image, int8_model_path, atlas, monkeypatch, year
):
    """The first scan runs on a machine that prefers int8, and the second on one that does not."""
    monkeypatch.setattr("solarscale.models.runner._is_int8_preferred", lambda *_: True)
    directory = write_image("tiles/a.tif").parent
    run_scan(directory, model=int8_model_path)
    monkeypatch.setattr("solarscale.models.runner._is_int8_preferred", lambda *_: False)
    write_image("tiles/b.tif", left=512)

    with monkeypatch.context() as patch:
        patch.setattr("solarscale.inference.planning.check_device", lambda *_: None)
        with pytest.raises(InputError, match=r"int8.*device='cpu'"):
            run_scan(directory, year=year, model=None, device="cuda")
    assert not Atlas.open(atlas).manifest.pending
    result = run_scan(directory, year=year, model=None)

    assert Atlas.open(atlas).get_year(year).totals.pixels_in_int8 == result.pixels == 2 * 64 * 64


@pytest.mark.parametrize("pattern", ["runs/*/*.zarr/mask/c", "runs/2024-*"])
def test_rescan_restores_missing_files(run_scan, write_image, atlas, tmp_path, pattern):
    path = write_image("a.tif")
    run_scan(path)
    shutil.copytree(atlas, tmp_path / "expected")
    shutil.rmtree(next(atlas.glob(pattern)))

    assert run_scan(path).blocks_run == 1

    assert_same_year(atlas, tmp_path / "expected")


@pytest.mark.parametrize("left", [0, 200_000])
def test_first_scans_of_two_years_both_publish(
    run_scan, write_image, build_plan, stub_model_path, atlas, left
):
    path = write_image("a.tif")
    plan = build_plan(path, year=2024, model=stub_model_path, block_px=256)
    run_scan(write_image("b.tif", left=left), year=2023)

    ScanRunner(plan).run(IN_PROCESS, workers=None)

    assert [year.installations for year in solarscale.status(atlas).years] == [2, 2]
    assert build_plan(path, year=2024).is_current
    assert build_plan(path.with_name("b.tif"), year=2023).is_current


def test_blocks_of_older_algorithm_are_recomputed_only_with_replace(
    run_scan, write_image, monkeypatch
):
    image_path = write_image("a.tif")
    with monkeypatch.context() as patch:
        patch.setattr("solarscale.inference.planning._ALGORITHM_VERSION", 1)
        run_scan(image_path)

    results = [run_scan(image_path, replace=replace) for replace in (False, True, False, True)]

    assert [result.blocks_run for result in results] == [0, 1, 0, 0]


def test_incomplete_transfer_prevents_publishing(run_scan, write_image, atlas, tmp_path):
    write_image("tiles/a.tif")
    write_image("tiles/b.tif.part", left=64)

    with pytest.raises(IncompleteError, match=r"b\.tif\.part is an incomplete transfer"):
        run_scan(tmp_path / "tiles")
    assert not Atlas.open(atlas).manifest.years

    write_image("tiles/b.tif", left=64)
    assert run_scan(tmp_path / "tiles").pixels == 2 * 64**2


def test_corrupt_model_does_not_prevent_publishing(run_scan, write_image, atlas):
    run_scan(write_image("a.tif"))
    (spec_path,) = atlas.glob("models/*/model.json")
    spec_path.write_text("{")

    assert [row["installations"] for row in solarscale.stats(atlas).rows] == [2]

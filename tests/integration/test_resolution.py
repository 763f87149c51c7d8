"""A model with `min_gsd` segments fine imagery at its own pixel size, in every command."""

import json
import shlex
from functools import partial

import numpy as np
import pytest
import rasterio
import yaml

import solarscale
from solarscale import IncompleteError, InputError
from solarscale.analysis.change_detection import reinference
from solarscale.atlas.rasters import GAINED, KEPT, LOST
from solarscale.atlas.store import Atlas
from solarscale.geo.grid import Grid
from solarscale.inference.provenance import reopen_imagery
from solarscale.models.artifact import Model
from solarscale.models.networks.container import Networks
from tests.helpers.faults import corrupt_tile
from tests.helpers.imagery import capture_package_log
from tests.helpers.labels import draw_mask, write_chip, write_polygons
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import GRID, PANEL_COLOR, paint_panels, read_table, write_raster
from tests.helpers.years import make_panel, read_changes, read_statuses

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

# Shapes and panels are in pixels of `GRID`, with even edges, so they are exact at 0.2 m too.
SHAPE = (120, 320)
PANEL_M2 = 12 * 20 * 0.3**2
SCREENED_PANEL_COLOR = (60, 60, 190)


def scale_to_gsd(values, gsd):
    return np.round(np.array(values) * GRID.gsd / gsd).astype(int).tolist()


def paint_plots(gsd, plot_indices):
    return paint_panels(
        scale_to_gsd(SHAPE, gsd), scale_to_gsd(list(map(make_panel, plot_indices)), gsd)
    )


def write_pixels(path, gsd, pixels, **options):
    return write_raster(path, pixels, grid=Grid(GRID.crs, gsd, GRID.origin), **options)


def write_plots(path, gsd, plot_indices=(0, 3), **options):
    """Write the same ground at any pixel size, with a panel on each of `plot_indices`."""
    return write_pixels(path, gsd, paint_plots(gsd, plot_indices), **options)


def read_year_gsds(atlas):
    return {year.year: year.gsd for year in solarscale.status(atlas).years}


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("range") / "model"
    build_stub_model(min_gsd=0.15).save(path)
    return path


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


@pytest.fixture
def scan_imagery(run_scan, model_path):
    return partial(run_scan, model=model_path)


@pytest.fixture
def scan_year(scan_imagery, tmp_path):
    def scan_plots(year, gsd, plot_indices=(0, 3), **options):
        path = write_plots(tmp_path / f"{year}.tif", gsd, plot_indices)
        return scan_imagery(path, year=year, **options)

    return scan_plots


@pytest.fixture
def run_job(model_path, tmp_path):
    """Runs a job on `YEAR.tif` files, with further config keys as keywords."""

    def write_and_run(rescan=False, scan=None, **values):
        config = {
            "out": "atlas",
            "source": "{year}.tif",
            "model": str(model_path),
            "scan": {"block_px": 256, **(scan or {})},
            "report": False,
            "ray": "off",
        }
        (tmp_path / "job.yaml").write_text(yaml.safe_dump(config | values))
        return solarscale.run(tmp_path / "job.yaml", rescan=rescan)

    return write_and_run


@pytest.mark.parametrize(("source_gsd", "expected_gsd"), [(0.075, 0.15), (0.2, 0.2), (0.6, 0.3)])
def test_scan_and_inspect_select_gsd_of_imagery(
    scan_year, model_path, atlas, tmp_path, source_gsd, expected_gsd
):
    result = scan_year(2024, source_gsd)
    inspection = solarscale.inspect(tmp_path / "2024.tif", model=model_path)

    assert result.gsd == inspection.grid_gsd == expected_gsd
    assert result.pixels == np.prod(scale_to_gsd(SHAPE, expected_gsd))
    assert inspection.grid_pixels == pytest.approx(result.pixels, rel=0.01)
    assert read_table(atlas)["area_m2"].tolist() == pytest.approx([PANEL_M2] * 2, rel=0.03)
    assert Atlas.open(atlas).load_model().spec.gsd == 0.3


def test_model_without_min_gsd_keeps_its_gsd(scan_year, stub_model_path):
    assert scan_year(2024, 0.15, model=stub_model_path).gsd == 0.3


def test_postprocessing_thresholds_are_in_meters(scan_imagery, tmp_path):
    """The small panel has 0.81 m², and the other two are 0.75 m apart."""
    panels = [(20, 20, 26, 26), (100, 100, 120, 120), (100, 125, 120, 145)]
    path = write_pixels(tmp_path / "a.tif", 0.15, paint_panels((200, 200), panels))
    result = scan_imagery(path)
    assert (result.installations, result.area_m2) == (1, pytest.approx(18, rel=0.01))


def test_coarse_limit_refers_to_model_gsd(scan_year, atlas):
    assert scan_year(2022, 1.2, segment_gsd=0.15).installations == 2
    assert len(reopen_imagery(Atlas.open(atlas), 2022)) == 1
    with pytest.raises(InputError, match=r"4 times the model's 0\.3 m"):
        scan_year(2024, 2.4)


def test_segment_gsd_equal_to_default_reuses_blocks(scan_imagery, tmp_path):
    path = write_plots(tmp_path / "a.tif", 0.15)
    scan_imagery(path)
    assert scan_imagery(path, segment_gsd=0.15).blocks_run == 0


def test_rescan_keeps_gsd_unless_segment_gsd_is_set(scan_imagery, tmp_path):
    path = write_plots(tmp_path / "a.tif", 0.15)
    assert scan_imagery(path).gsd == 0.15
    assert scan_imagery(path, segment_gsd=0.3).gsd == 0.3
    result = scan_imagery(path)
    assert (result.gsd, result.blocks_run) == (0.3, 0)


def test_resumed_scan_keeps_gsd_although_median_changed(scan_imagery, tmp_path):
    path = write_plots(tmp_path / "in" / "a.tif", 0.15, compress="deflate")
    corrupt_tile(path, 0)
    with pytest.raises(IncompleteError):
        scan_imagery(path.parent)
    write_plots(path, 0.15)
    write_raster(tmp_path / "in" / "b.tif", paint_panels((256, 256)), top=512)

    assert scan_imagery(path.parent).gsd == 0.15


@pytest.mark.parametrize(("first_gsd", "second_gsd"), [(0.3, 0.15), (0.15, 0.3)])
def test_later_year_inherits_gsd(scan_year, atlas, caplog, first_gsd, second_gsd):
    scan_year(2022, first_gsd, (0, 3))
    with capture_package_log(caplog):
        scan_year(2024, second_gsd, (3, 7))

    assert read_year_gsds(atlas) == {2022: first_gsd, 2024: first_gsd}
    assert ("coarser than the atlas's pixel size" in caplog.text) == (second_gsd > first_gsd)
    is_coarser = second_gsd > first_gsd
    assert Atlas.open(atlas).manifest.find_inconsistent_years() == ([2022] if is_coarser else [])
    solarscale.change(atlas, allow_mixed=is_coarser)
    assert read_statuses(atlas, 2024) == {0: "removed", 3: "unchanged", 7: "added"}


def test_year_with_another_model_does_not_inherit_gsd(scan_year, stub_model_path):
    scan_year(2022, 0.15, model=stub_model_path)
    assert scan_year(2024, 0.15).gsd == 0.15


def test_change_rejects_different_gsds_and_names_rescan(scan_year, atlas, run_cli):
    scan_year(2022, 0.15)
    scan_year(2024, 0.15, segment_gsd=0.2)
    assert "differ in pixel size" in solarscale.stats(atlas).warnings[0]
    with pytest.raises(InputError, match="differ in pixel size") as error_info:
        solarscale.change(atlas)

    rescan_arguments = shlex.split(str(error_info.value).splitlines()[-1])[1:]
    assert "at 0.2 m" in run_cli(*rescan_arguments, "--ray", "off").stdout
    solarscale.change(atlas)
    assert read_statuses(atlas, 2024) == {0: "unchanged", 3: "unchanged"}


@pytest.mark.parametrize(("first_gsd", "second_gsd"), [(0.3, 0.2), (0.15, 0.3)])
def test_mixed_gsds_are_compared_and_exported(scan_year, atlas, tmp_path, first_gsd, second_gsd):
    scan_year(2022, first_gsd, (0, 3))
    scan_year(2024, second_gsd, (3, 7), segment_gsd=second_gsd)

    solarscale.change(atlas, allow_mixed=True)
    solarscale.export(atlas, out=tmp_path / "export", what="change", year=2024)

    assert read_statuses(atlas, 2024) == {0: "removed", 3: "unchanged", 7: "added"}
    pixel_counts = np.zeros(256)
    for path in (tmp_path / "export").rglob("*.tif"):
        with rasterio.open(path) as file:
            assert file.res == pytest.approx((second_gsd, second_gsd))
            pixel_counts += np.bincount(file.read(1).ravel(), minlength=256)
    assert pixel_counts[[GAINED, LOST, KEPT]] * second_gsd**2 == pytest.approx([PANEL_M2] * 3)


def test_reinference_runs_at_gsd_of_year(scan_imagery, scan_year, atlas, tmp_path, monkeypatch):
    model = build_stub_model(min_gsd=0.15)
    networks = Networks.from_model(model)
    networks.screen.layers[0].bias.data[0] = -150
    strict_path = tmp_path / "strict-screen"
    Model(model.spec, networks.serialize_weights()).save(strict_path)
    pixels = paint_plots(0.15, [0])
    pixels[(pixels == PANEL_COLOR).all(axis=2)] = SCREENED_PANEL_COLOR
    path = write_pixels(tmp_path / "2022.tif", 0.15, pixels)
    assert scan_imagery(path, year=2022, model=strict_path).installations == 0
    scan_year(2024, 0.15, (0, 7), model=strict_path)
    loaded_gsds = []
    load_runner = reinference.load_runner

    def record_gsd(model, *args, **options):
        loaded_gsds.append(model.spec.gsd)
        return load_runner(model, *args, **options)

    monkeypatch.setattr(reinference, "load_runner", record_gsd)

    assert not solarscale.change(atlas).warnings
    assert read_statuses(atlas, 2024) == {0: "unchanged", 7: "added"}
    assert read_changes(atlas, 2024)["inferred"].tolist() == [True, False]
    assert loaded_gsds == [0.15]


def test_cost_compute_times_gsd_of_scan(scan_year, model_path, atlas, tmp_path):
    path = write_plots(tmp_path / "fine.tif", 0.15)

    def profile_workload(**options):
        result = solarscale.cost_compute(path, model=model_path, ray="off", **options)
        return result.forecast.workload

    fine_workload = profile_workload()
    coarse_workload = profile_workload(segment_gsd=0.3)
    assert fine_workload.pixels == 4 * coarse_workload.pixels
    assert fine_workload.area_km2 == pytest.approx(coarse_workload.area_km2)
    scan_year(2022, 0.3)
    assert profile_workload(atlas=atlas).pixels == coarse_workload.pixels


def test_run_plans_and_scans_all_years_at_gsd_of_first(run_job, atlas, tmp_path):
    write_plots(tmp_path / "2022.tif", 0.3)
    write_plots(tmp_path / "2024.tif", 0.15)

    result = run_job()

    assert read_year_gsds(atlas) == {2022: 0.3, 2024: 0.3}
    assert [(outcome.blocks, outcome.blocks_run) for outcome in result.years] == [(2, 2)] * 2
    assert [outcome.state for outcome in run_job().years] == ["current"] * 2


def test_run_changes_gsd_of_published_years_only_in_rescan(run_job, atlas, tmp_path):
    write_plots(tmp_path / "2022.tif", 0.15)
    run_job()
    write_plots(tmp_path / "2024.tif", 0.15)
    scan = {"segment_gsd": 0.3}
    with pytest.raises(InputError, match=r"scan\.segment_gsd: this differs .* of 2022"):
        run_job(scan=scan)

    run_job(scan=scan, allow_mixed=True)
    write_plots(tmp_path / "2025.tif", 0.15)
    result = run_job(rescan=True)
    assert read_year_gsds(atlas) == {2022: 0.15, 2024: 0.3, 2025: 0.3}
    assert any("'segment_gsd'" in warning for warning in result.warnings)

    run_job(scan=scan, rescan=True)
    assert read_year_gsds(atlas) == {2022: 0.3, 2024: 0.3, 2025: 0.3}


@pytest.mark.parametrize(("segment_gsd", "expected_gsd"), [(None, 0.15), (0.2, 0.2)])
@pytest.mark.parametrize("is_georeferenced", [False, True])
def test_evaluate_selects_gsd_of_scan(
    model_path, tmp_path, is_georeferenced, segment_gsd, expected_gsd
):
    panels = [make_panel(0), make_panel(3)]
    if is_georeferenced:
        images = write_plots(tmp_path / "a.tif", 0.15)
        labels = write_polygons(tmp_path / "labels.geojson", panels)
    else:
        pixels = paint_plots(0.15, (0, 3))
        write_chip(tmp_path, "a", pixels, draw_mask(pixels.shape[:2], scale_to_gsd(panels, 0.15)))
        images = tmp_path / "images"
        labels = tmp_path / "masks"

    result = solarscale.evaluate(
        labels, images=images, model=model_path, gsd=0.15, segment_gsd=segment_gsd
    )

    assert result.settings["gsd"] == expected_gsd
    assert result.pixel["predicted_pixels"] == round(2 * PANEL_M2 / expected_gsd**2)
    assert (result.object["f1"], result.object["area_error"]) == (1, pytest.approx(0, abs=0.01))


def test_evaluate_selects_gsd_per_dataset(model_path, tmp_path):
    negatives = [write_plots(tmp_path / f"{gsd}.tif", gsd, [0]) for gsd in (0.2, 0.3)]
    result = solarscale.evaluate(negatives=negatives, model=model_path)
    assert result.settings["negative_gsds"] == [0.2, 0.3]
    assert result.negatives["predicted_m2"] == pytest.approx(2 * PANEL_M2, rel=0.01)


def test_evaluate_scores_atlas_at_gsd_of_year(scan_year, atlas, tmp_path):
    scan_year(2024, 0.15)
    labels = write_polygons(tmp_path / "labels.geojson", [make_panel(0), make_panel(3)])
    result = solarscale.evaluate(labels, predictions=atlas)
    assert (result.settings["gsd"], result.object["f1"]) == (0.15, 1)
    with pytest.raises(InputError, match=r"without running a model\. Remove segment_gsd"):
        solarscale.evaluate(labels, predictions=atlas, segment_gsd=0.3)


@pytest.mark.parametrize(
    "arguments",
    [
        ["scan", "a.tif", "--year", "2024", "--out", "atlas"],
        ["inspect", "a.tif"],
        ["cost", "compute", "a.tif"],
        ["evaluate", "--negatives", "a.tif"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_cli_rejects_segment_gsd_outside_range(
    run_cli, model_path, atlas, tmp_path, monkeypatch, arguments
):
    monkeypatch.chdir(tmp_path)
    write_plots(tmp_path / "a.tif", 0.3)
    result = run_cli(*arguments, "--model", model_path, "--segment-gsd", 0.1)
    assert result.exit_code == 2
    assert "--segment-gsd 0.1 is outside this model's range of 0.15 to 0.3 m" in result.stderr
    assert not atlas.exists()


def test_config_file_sets_segment_gsd(run_cli, model_path, tmp_path):
    path = write_plots(tmp_path / "a.tif", 0.15)
    (tmp_path / "scan.yaml").write_text("segment_gsd: 0.25")
    options = ["--model", model_path, "--config", tmp_path / "scan.yaml", "--json"]
    assert json.loads(run_cli("inspect", path, *options).stdout)["grid_gsd"] == 0.25

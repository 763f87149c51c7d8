"""The conversion from sites to orientation, kWp and yield, on generated surface models."""

import pickle
from types import SimpleNamespace

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine

from solarscale.analysis.capacity import planning
from solarscale.analysis.capacity.conversion import fit_module_m2_per_kwp
from solarscale.analysis.capacity.options import CapacityOptions
from solarscale.analysis.capacity.uncertainty import widen_interval
from solarscale.atlas.manifest import Manifest
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix
from solarscale.postprocessing.attributes import Capacity
from tests.helpers.roofs import Village, compute_angle_errors, write_band

YEAR = 2024
VILLAGE = Village.generate((11.2, 46.6))
UTM = "EPSG:25832"
FOOT_M = 0.3048


@pytest.fixture
def plan_model(tmp_path, monkeypatch):
    """Return a function that plans options for an atlas that has observed a village."""

    def plan_options(village=VILLAGE, scan_capacity=None, **options):
        boxes = shapely.bounds(village.build_outlines())
        monkeypatch.setattr(planning, "read_coverage_boxes", lambda atlas: boxes)
        record = SimpleNamespace(settings=SimpleNamespace(capacity=scan_capacity or Capacity()))
        manifest = Manifest().replace_fields(years={YEAR: record})
        atlas = Atlas(StoragePrefix.from_location(tmp_path / "atlas"), manifest)
        return planning.plan_capacity(atlas, CapacityOptions(**options))

    return plan_options


@pytest.fixture
def buildings_path(tmp_path):
    """Footprints under the first eight arrays."""
    frame = geopandas.GeoDataFrame({"id": list("abcdefgh")}, geometry=VILLAGE.build_outlines()[:8])
    frame.set_crs(4326).to_parquet(tmp_path / "buildings.parquet")
    return tmp_path / "buildings.parquet"


def describe_village(model, village=VILLAGE, offset_m=0, commissioning_years=None):
    outlines = village.build_outlines(offset_m)
    return model.describe_sites(outlines, YEAR, commissioning_years).to_pandas()


def assert_orientations_match(sites, village=VILLAGE):
    assert set(sites.orientation_source) == {"surface"}
    assert np.abs(sites.tilt_degrees - village.tilts).max() < 3
    assert compute_angle_errors(sites.azimuth_degrees, village.azimuths).max() < 5


@pytest.mark.parametrize(
    ("center", "crs", "pixel_size", "meters_per_unit", "options"),
    [
        pytest.param((11.2, 46.6), UTM, 0.5, 1, {}, id="utm"),
        pytest.param((11.2, 46.6), UTM, 1, 1, {}, id="coarse"),
        pytest.param((11.2, 46.6), UTM, 0.15, 1, {}, id="fine"),
        pytest.param((30, 69.7), "EPSG:25833", 0.5, 1, {}, id="convergence_of_14_degrees"),
        pytest.param((18, 59.3), "EPSG:3857", 1, 1, {}, id="scale_of_2"),
        pytest.param((151, -33.9), "EPSG:4326", 5e-6, 1, {}, id="degrees"),
        pytest.param((-118.3, 34), "EPSG:2229", 2, FOOT_M, {}, id="feet"),
        pytest.param((-118.3, 34), "EPSG:2229+5703", 2, 1, {}, id="feet_with_meter_heights"),
        pytest.param((-118.3, 34), "EPSG:26911+6360", 0.5, FOOT_M, {}, id="vertical_crs_in_feet"),
        pytest.param((11.2, 46.6), UTM, 0.5, FOOT_M, {"dsm_unit": "ft"}, id="explicit_feet"),
    ],
)
def test_orientation_is_measured_in_any_crs(
    plan_model, tmp_path, center, crs, pixel_size, meters_per_unit, options
):
    village = Village.generate(center)
    heights, transform = village.render_heights(crs, pixel_size)
    path = write_band(tmp_path / "dsm.tif", heights / meters_per_unit, transform, crs)
    sites = describe_village(plan_model(village, dsm=path, **options), village)
    assert_orientations_match(sites, village)
    expected = 1 / np.cos(np.radians(village.tilts)) / 6.5
    assert sites.kwp_per_m2.to_numpy() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("offset_m", [0, -1.25, 1.5], ids=["inside", "over_ridge", "over_eave"])
def test_trees_ridges_and_eaves_are_outliers(plan_model, tmp_path, offset_m):
    heights, transform = VILLAGE.render_heights(UTM, 0.5, has_trees=True)
    path = write_band(tmp_path / "dsm.tif", heights, transform, UTM)
    assert_orientations_match(describe_village(plan_model(dsm=path), offset_m=offset_m))


@pytest.mark.parametrize(
    ("suffix", "driver", "source"),
    [("tif", "GTiff", "dsm"), ("asc", "AAIGrid", "dsm"), ("asc", "AAIGrid", "dsm/*")],
)
def test_tiles_are_joined_and_other_files_skipped(plan_model, tmp_path, suffix, driver, source):
    heights, transform = VILLAGE.render_heights(UTM, 0.5)
    heights[::3, ::4] = -9999
    for left in range(0, heights.shape[1], 61):
        tile_transform = transform @ Affine.translation(left, 0)
        path = tmp_path / f"dsm/{left}.{suffix}"
        write_band(path, heights[:, left : left + 61], tile_transform, UTM, driver=driver)
    write_band(tmp_path / "dsm/hillshade.tif", heights * 0, transform, UTM, "uint8")
    geopandas.GeoSeries(VILLAGE.build_outlines(), crs=4326).to_file(tmp_path / "dsm/index.gpkg")
    model = pickle.loads(pickle.dumps(plan_model(dsm=tmp_path / source)))
    assert_orientations_match(describe_village(model))


@pytest.mark.parametrize("attributes", [{"scales": [0.01]}, {"units": ["cm"]}])
def test_integer_heights_are_scaled(plan_model, tmp_path, attributes):
    heights, transform = VILLAGE.render_heights(UTM, 0.5)
    heights[::2, ::2] = 0
    path = tmp_path / "dsm.tif"
    write_band(path, heights * 100, transform, None, "int32", nodata=0, **attributes)
    with pytest.raises(InputError, match="has no CRS"):
        plan_model(dsm=path)
    assert_orientations_match(describe_village(plan_model(dsm=path, crs=UTM)))


@pytest.mark.parametrize("kind", ["nodata", "canopy", "too_coarse"])
def test_defaults_apply_without_a_reliable_plane(plan_model, tmp_path, kind):
    pixel_size, noise_m = {"nodata": (0.5, np.nan), "canopy": (0.5, 1.5), "too_coarse": (10, 0)}[
        kind
    ]
    heights, transform = VILLAGE.render_heights(UTM, pixel_size, noise_m)
    path = write_band(tmp_path / "dsm.tif", heights, transform, UTM)
    assert describe_village(plan_model(dsm=path)).equals(describe_village(plan_model()))


def test_level_surface_is_a_flat_roof_or_terrain(plan_model, tmp_path, buildings_path):
    heights, transform = VILLAGE.render_heights(UTM, 0.5)
    path = write_band(tmp_path / "dsm.tif", np.full_like(heights, 900), transform, UTM)
    sites = describe_village(plan_model(dsm=path, buildings=buildings_path))
    assert sites.tilt_degrees.tolist() == pytest.approx([0] * 8 + [25] * 8)
    assert sites.azimuth_degrees.between(90, 270).all()


def test_sites_without_attributes_have_the_factor_of_the_scan(plan_model):
    for capacity in (Capacity(), Capacity(tilt_degrees=10, module_m2_per_kwp=5)):
        sites = describe_village(plan_model(scan_capacity=capacity))
        assert set(sites.kwp_per_m2) == {capacity.estimate_kwp(np.array(1.0))}
        assert set(sites.mounting) == {"unknown"}
        assert sites[["building_id", "specific_yield"]].isna().all(axis=None)
    assert plan_model().describe_sites(np.empty(0, object), YEAR).num_rows == 0


def test_density_follows_the_commissioning_year_unless_explicit(plan_model):
    years = np.resize([np.nan, 1990, 2020, 2040], 16)
    sites = describe_village(plan_model(tilt_degrees=0), commissioning_years=years)
    assert sites.kwp_per_m2[:4].tolist() == pytest.approx([1 / 6.5, 0.134, 0.198, 0.22])
    assert sites.kwp_error[0] > sites.kwp_error[2]
    for options in ({"module_m2_per_kwp": 5}, {"scan_capacity": Capacity(module_m2_per_kwp=5)}):
        sites = describe_village(plan_model(tilt_degrees=0, **options), commissioning_years=years)
        assert set(sites.kwp_per_m2) == {0.2}


def test_ground_mounted_plants_have_their_own_factor(plan_model, buildings_path):
    sites = describe_village(plan_model(buildings=buildings_path))
    assert sites.mounting.tolist() == ["rooftop"] * 8 + ["ground"] * 8
    assert sites.building_id[:8].tolist() == list("abcdefgh")
    assert sites.tilt_degrees.tolist() == [30] * 8 + [25] * 8
    sites = describe_village(plan_model(buildings=buildings_path, tilt_degrees=0))
    assert set(sites.kwp_per_m2) == {1 / 6.5}
    sites = describe_village(plan_model(buildings=buildings_path, ground_m2_per_kwp=10))
    assert sites.kwp_per_m2[[0, 8]].tolist() == pytest.approx([0.17765, 0.1], rel=1e-4)


@pytest.mark.parametrize(("value", "expected"), [(1250, 1250), (4, 1461), (-9999, np.nan)])
def test_yield_raster_holds_yearly_or_daily_values(plan_model, tmp_path, value, expected):
    values = np.full((18, 36), 900)
    values[4, 19] = value
    path = write_band(tmp_path / "yield.tif", values, Affine(10, 0, -180, 0, -10, 90), "EPSG:4326")
    sites = describe_village(plan_model(specific_yield=path))
    np.testing.assert_allclose(sites.specific_yield, expected)
    assert set(describe_village(plan_model(specific_yield="1100")).specific_yield) == {1100}


@pytest.mark.parametrize(
    ("options", "parameter"),
    [
        ({"tilt_degrees": 80}, "tilt_degrees"),
        ({"module_m2_per_kwp": 0}, "module_m2_per_kwp"),
        ({"ground_m2_per_kwp": 10}, "ground_m2_per_kwp"),
        ({"specific_yield": "1.100"}, "specific_yield"),
        ({"specific_yield": "nan"}, "specific_yield"),
        ({"specific_yield": "1,100"}, "specific_yield"),
        ({"building_id": "id"}, "building_id"),
        ({"dsm": "missing.tif"}, "dsm"),
        ({"dsm": "distant.tif"}, "dsm"),
        ({"dsm": "image.tif"}, "dsm"),
        ({"dsm": "text.tif"}, "dsm"),
        ({"dsm": "distant.tif", "dsm_unit": "yards"}, "dsm_unit"),
    ],
)
def test_invalid_options_are_named(plan_model, tmp_path, monkeypatch, options, parameter):
    monkeypatch.chdir(tmp_path)
    transform = Affine(1, 0, 500_000, 0, -1, 6_000_000)
    write_band(tmp_path / "distant.tif", np.ones((4, 4)), transform, UTM)
    write_band(tmp_path / "image.tif", np.ones((4, 4)), transform, UTM, "uint8")
    (tmp_path / "text.tif").write_text("not a raster")
    with pytest.raises(InputError) as error:
        plan_model(**options)
    assert error.value.parameter == parameter
    assert not (tmp_path / "atlas").exists()


def test_replaced_or_deleted_tile_is_an_error(plan_model, tmp_path):
    heights, transform = VILLAGE.render_heights(UTM, 1)
    path = write_band(tmp_path / "dsm.tif", heights, transform, UTM)
    model = plan_model(dsm=path)
    write_band(path, heights[1:], transform, UTM)
    with pytest.raises(InputError, match="has been replaced"):
        describe_village(model)
    assert plan_model(dsm=path).settings.digest != model.settings.digest
    path.unlink()
    with pytest.raises(InputError, match="not a readable raster"):
        describe_village(model)


def test_fitted_density_reproduces_the_official_total():
    assert fit_module_m2_per_kwp([10, 30], [60, 0], [4, 6]) == pytest.approx(5)


@pytest.mark.parametrize(("true_kwp", "area_error"), [(1000, 0), (1000, 80), (-300, 80), (20, 80)])
def test_widened_intervals_cover_the_truth(true_kwp, area_error):
    rng = np.random.default_rng(0)
    truths = true_kwp * rng.normal(1, 0.1, 20_000)
    estimates = rng.normal(true_kwp, area_error, len(truths))
    margin = 1.96 * area_error
    low, high = widen_interval(estimates, estimates - margin, estimates + margin, 0.1)
    assert 0.93 < np.mean((low <= truths) & (truths <= high)) < 0.97


def test_widened_bound_keeps_its_sign():
    low, high = widen_interval(100, 0, 150, 0.1)
    assert low == 0
    assert high == pytest.approx(153.7, abs=0.1)

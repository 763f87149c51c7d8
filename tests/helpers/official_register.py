"""A generated suburb: the register of an atlas, and an official register with known errors."""

from dataclasses import dataclass
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import shapely

from solarscale.analysis.reconciliation import reconcile as reconcile_module
from solarscale.atlas.manifest import RunSettings, YearRecord
from solarscale.atlas.parquet import TableFile, write_table
from solarscale.atlas.records import YearSources
from solarscale.atlas.schemas import (
    BUILDINGS_SCHEMA,
    COVERAGE_SCHEMA,
    REGISTER_SCHEMA,
    build_geo_table,
)
from solarscale.atlas.store import Atlas
from solarscale.core.storage import StoragePrefix
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.crs import LONLAT, reproject_geometry, reproject_points
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.attributes import Capacity, compute_module_area

TRUE_M2_PER_KWP = 5.2

_CRS = "EPSG:25832"
_ORIGIN = np.array([450_000, 5_300_000])
_ROW_SPACING_M = 30
_MISSING_FRACTION = 0.1
_PHANTOM_FRACTION = 0.05
_SPLIT_FRACTION = 0.1
_AREA_ERROR = 0.15
_BATCH_ROWS = 50_000
_BLOCK_M = 1600


@dataclass(frozen=True)
class Scenario:
    """The default has 18.5 houses per hectare. `position_error_m` applies to each axis."""

    system_count: int = 3000
    has_footprints: bool = False
    has_capacities: bool = True
    position_error_m: float = 5
    adoption: float = 0.3
    plot_width_m: float = 18


def write_scenario(directory, scenario):
    """Write `atlas`, `register.parquet`, `official.csv`, `truth.npy` and `buildings.parquet`."""
    rng = np.random.default_rng(0)
    system_count = scenario.system_count
    house_count = round(system_count / scenario.adoption)
    houses_per_row = round(np.sqrt(house_count * _ROW_SPACING_M / scenario.plot_width_m))
    rows, columns = np.divmod(rng.permutation(house_count), houses_per_row)
    houses = _ORIGIN + np.column_stack([columns * scenario.plot_width_m, rows * _ROW_SPACING_M])
    houses = houses + rng.uniform(-1, 1, houses.shape) * (scenario.plot_width_m > 8, 4)

    # The first `system_count` houses have a system, whose id is the house's index plus one.
    centers = houses[:system_count] + rng.uniform(-2, 2, (system_count, 2))
    true_kwp = rng.lognormal(np.log(6), 0.45, system_count)
    area_m2 = true_kwp * TRUE_M2_PER_KWP / compute_module_area(1, Capacity().tilt_degrees)
    area_m2 *= rng.lognormal(-(_AREA_ERROR**2) / 2, _AREA_ERROR, system_count)
    _write_atlas(directory / "atlas", houses)
    _write_register(directory / "register.parquet", centers, area_m2, scenario.has_footprints)
    if scenario.has_footprints:
        half_size = np.array([min(scenario.plot_width_m / 2, 6), 5])
        parts = (
            build_geo_table(BUILDINGS_SCHEMA, boxes, {"building_id": indices.astype(str)})
            for indices, boxes in _iter_boxes(houses, np.broadcast_to(half_size, houses.shape))
        )
        write_table(directory / "buildings.parquet", BUILDINGS_SCHEMA, parts)

    registered = np.flatnonzero(rng.random(system_count) >= _MISSING_FRACTION)
    is_split = rng.random(len(registered)) < _SPLIT_FRACTION
    shares = np.where(is_split, rng.uniform(0.3, 0.7, len(registered)), 1)
    indices = np.append(registered, registered[is_split])
    kwp = true_kwp[indices] * np.append(shares, 1 - shares[is_split])
    phantom_count = round(_PHANTOM_FRACTION * system_count)
    points = np.vstack([centers[indices], houses[system_count : system_count + phantom_count]])
    points += rng.normal(0, scenario.position_error_m, points.shape)
    kwp = np.append(kwp, rng.lognormal(np.log(6), 0.45, phantom_count))
    np.save(directory / "truth.npy", np.append(indices + 1, np.zeros(phantom_count, int)))
    longitudes, latitudes = reproject_points(points, _CRS, LONLAT).round(7).T
    table = pa.table(
        {
            "id": np.arange(len(kwp)),
            "lon": longitudes,
            "lat": latitudes,
            "kwp": kwp.round(2),
            "date": np.datetime64("2005-01-01") + rng.integers(0, 6500, len(kwp)),
        }
    )
    pyarrow.csv.write_csv(table, directory / "official.csv")


def _iter_boxes(centers, half_sizes):
    """Yield batches of indices and of boxes in longitude and latitude, in spatial order."""
    order = np.argsort(compute_hilbert_keys(np.tile(reproject_points(centers, _CRS, LONLAT), 2)))
    for indices in np.array_split(order, len(order) // _BATCH_ROWS + 1):
        corners = np.hstack([centers[indices], centers[indices]])
        corners += np.hstack([-half_sizes[indices], half_sizes[indices]])
        yield indices, reproject_geometry(shapely.box(*corners.T), _CRS, LONLAT)


def _write_atlas(path, houses):
    atlas = Atlas.open_or_initialize(path)
    axes = [np.arange(axis.min() - 100, axis.max() + 100, _BLOCK_M) for axis in houses.T]
    centers = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2) + _BLOCK_M / 2
    coverage = (
        build_geo_table(COVERAGE_SCHEMA, boxes, {"area_m2": np.full(len(boxes), _BLOCK_M**2.0)})
        for _, boxes in _iter_boxes(centers, np.full(centers.shape, _BLOCK_M / 2))
    )
    atlas.stage_table("2024-generated", "coverage", coverage)
    atlas.stage_table("2024-generated", "installations", [])
    record = YearRecord(
        state="published",
        run="2024-generated",
        model="generated",
        sources=YearSources(),
        settings=RunSettings(gsd=0.2, screen=True, precision="auto", postprocess=Postprocess()),
        rasters={},
    )
    atlas.update_manifest(lambda manifest: manifest.replace_fields(years={2024: record}))


def _write_register(path, centers, area_m2, has_footprints):
    def iter_parts():
        for indices, boxes in _iter_boxes(centers, np.sqrt(area_m2[:, None] * (2, 0.5)) / 2):
            count = len(indices)
            columns = {field.name: pa.nulls(count, field.type) for field in REGISTER_SCHEMA}
            columns |= {
                "system_id": indices + 1,
                "state": ["present"] * count,
                "area_m2": area_m2[indices],
                "kwp": Capacity().estimate_kwp(area_m2[indices]),
                "tilt_degrees": np.full(count, Capacity().tilt_degrees, float),
                "last_year": np.full(count, 2024),
            }
            if has_footprints:
                columns["building_id"] = indices.astype(str)
            yield build_geo_table(REGISTER_SCHEMA, boxes, columns)

    write_table(path, REGISTER_SCHEMA, iter_parts())


def reconcile_scenario(directory, has_capacities=True):
    """Run `reconcile` into `out.parquet`, with the generated tables in place of the atlas's own."""
    root = StoragePrefix.from_location(directory)
    footprints = None
    if (directory / "buildings.parquet").exists():
        footprints = SimpleNamespace(table=TableFile(root, "buildings.parquet"))
    with mock.patch.multiple(
        reconcile_module,
        update_register=mock.Mock(),
        get_derived_table=lambda *_: TableFile(root, "register.parquet"),
        open_capacity=lambda _: SimpleNamespace(footprints=footprints),
    ):
        return reconcile_module.reconcile(
            directory / "atlas",
            directory / "official.csv",
            id_column="id",
            lon_column="lon",
            lat_column="lat",
            kwp_column="kwp" if has_capacities else None,
            date_column="date",
            out=directory / "out.parquet",
        )


def measure_accuracy(directory):
    """Return the fractions of correct statuses, and of real entries with the correct system.

    Statuses are counted over all entries, and all systems that are unregistered or listed as such.
    """
    true_ids = np.load(directory / "truth.npy")
    system_count = pq.read_metadata(directory / "register.parquet").num_rows
    rows = pq.read_table(directory / "out.parquet", columns=["status", "system_id"])
    entries = rows[: len(true_ids)]
    expected_statuses = pa.array(["not_found", "matched"]).take((true_ids > 0).astype(np.int8))
    correct_count = pa.compute.equal(entries["status"], expected_statuses).to_numpy().sum()
    is_unregistered = ~np.isin(np.arange(1, system_count + 1), true_ids)
    is_listed = np.isin(np.arange(1, system_count + 1), rows["system_id"][len(true_ids) :])
    correct_count += (is_unregistered & is_listed).sum()
    total_count = len(true_ids) + (is_unregistered | is_listed).sum()
    has_true_system = entries["system_id"].fill_null(0).to_numpy() == true_ids
    return correct_count / total_count, has_true_system[true_ids > 0].mean()

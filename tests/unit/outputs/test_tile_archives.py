"""PMTiles archives, read back with GDAL and the pmtiles library."""

import datetime
import gzip

import geopandas
import numpy as np
import pyarrow as pa
import pyogrio
import pytest
import shapely
from google.protobuf.wrappers_pb2 import UInt64Value
from pmtiles.reader import MemorySource, Reader, all_tiles

from solarscale.atlas.parquet import TableFile, write_table
from solarscale.atlas.schemas import build_geo_schema, build_geo_table
from solarscale.core.executor import SerialExecutor
from solarscale.core.progress import ignore_progress
from solarscale.core.storage import StoragePrefix
from solarscale.outputs.exporters import tile_archives
from solarscale.outputs.exporters.protobuf import encode_varint_field
from solarscale.outputs.exporters.tiling import ZOOMS

MERCATOR = "EPSG:3857"
HALF_EQUATOR_M = np.pi * 6_378_137
# Four tiles of zoom 12 meet at this point.
TILE_CORNER_M = np.array([110, 700]) * 2 * HALF_EQUATOR_M / 2**12


def get_unit_m(zoom):
    return 2 * HALF_EQUATOR_M / 2**zoom / 4096


def write_archive(directory, lonlat_polygons, **columns):
    columns = {"row": pa.array(range(len(lonlat_polygons)), pa.int64()), **columns}
    schema = build_geo_schema(*((name, values.type) for name, values in columns.items()))
    rows = build_geo_table(schema, np.array(lonlat_polygons), columns)
    write_table(directory / "rows.parquet", schema, [rows])
    table = TableFile(StoragePrefix.from_location(directory), "rows.parquet")
    path = directory / "rows.pmtiles"
    tile_archives.write_tile_archive(
        path, table, "rows", executor=SerialExecutor(), label="", progress=ignore_progress
    )
    return path


def convert_to_lonlat(polygons_m):
    return geopandas.GeoSeries(polygons_m, crs=MERCATOR).to_crs("OGC:CRS84").to_numpy()


@pytest.fixture(scope="module")
def polygons_m():
    """Ragged roofs with holes and several parts, one on a tile corner, a speck and a solar park."""
    rng = np.random.default_rng(0)
    polygons = []
    for origin in [(-3, -3), *rng.uniform(-900, 900, (30, 2))]:
        x, y = (0.5 * np.argwhere(rng.random((14, 14)) < 0.75)).T
        roof = shapely.union_all(shapely.box(x, y, x + 0.55, y + 0.55))
        polygons.append(shapely.affinity.translate(shapely.affinity.rotate(roof, 20), *origin))
    clearings = shapely.MultiPoint([(0, 0), (500, 100), (-611, 300)]).buffer(90)
    polygons += [shapely.box(70, 70, 70.03, 70.03), shapely.Point(0, 0).buffer(1500) - clearings]
    return shapely.transform(polygons, lambda points: points + TILE_CORNER_M)


@pytest.fixture(scope="module")
def archive_path(tmp_path_factory, polygons_m):
    return write_archive(tmp_path_factory.mktemp("tiles"), convert_to_lonlat(polygons_m))


@pytest.mark.parametrize("zoom", ZOOMS)
def test_every_row_is_a_valid_polygon_near_its_outline(archive_path, polygons_m, zoom):
    unclipped = geopandas.read_file(archive_path, ZOOM_LEVEL=zoom, CLIP="NO")
    unit_m = get_unit_m(zoom)
    integer_outlines = shapely.transform(unclipped.geometry, lambda m: np.rint(m / unit_m))
    assert shapely.is_valid(integer_outlines).all()

    features = geopandas.read_file(archive_path, ZOOM_LEVEL=zoom)
    features = features.set_geometry(features.make_valid()).dissolve("row")
    assert features.index.tolist() == list(range(len(polygons_m)))
    outlines = features.geometry.to_numpy()
    assert shapely.covers(shapely.buffer(polygons_m, 1.5 * unit_m, quad_segs=2), outlines).all()
    interiors = shapely.buffer(polygons_m, -1.5 * unit_m, quad_segs=2)
    assert shapely.area(shapely.difference(interiors, outlines)).max() < 1e-3


def test_large_polygon_is_clipped_to_each_tile(archive_path):
    features = geopandas.read_file(archive_path, CLIP="NO")
    west, _, east, _ = features.bounds.to_numpy().T
    assert (east - west).max() == pytest.approx((4096 + 2 * 80) * get_unit_m(16))


def test_archive_is_clustered_and_bounded(archive_path, polygons_m):
    header = Reader(MemorySource(archive_path.read_bytes())).header()
    assert header["clustered"]
    bounds = [header[f"{key}_e7"] / 1e7 for key in ("min_lon", "min_lat", "max_lon", "max_lat")]
    assert bounds == pytest.approx(shapely.total_bounds(convert_to_lonlat(polygons_m)), abs=2e-7)


def test_batches_and_row_groups_do_not_change_features(
    archive_path, polygons_m, tmp_path, monkeypatch
):
    monkeypatch.setattr("solarscale.atlas.parquet.ROW_GROUP_SIZE", 7)
    monkeypatch.setattr(tile_archives, "_ROWS_PER_TASK", 5)
    path = write_archive(tmp_path, convert_to_lonlat(polygons_m))
    assert geopandas.read_file(path).equals(geopandas.read_file(archive_path))


def test_attributes_keep_their_values_and_types(tmp_path):
    columns = {
        "text": pa.array(["Müller 屋根", "x" * 300, None]),
        "integer": pa.array([2**62 + 1, -5, 0]),
        "year": pa.array([2024, None, 2024], pa.int32()),
        "real": pa.array([0.1, None, -2.0]),
        "flag": pa.array([True, False, True]),
        "date": pa.array([None, datetime.date(2024, 6, 15), None]),
        "absent": pa.array([None] * 3, pa.string()),
    }
    path = write_archive(tmp_path, [shapely.box(9, 48, 9.0001, 48.0001)] * 3, **columns)
    _, features = pyogrio.read_arrow(path)
    expected = columns | {"date": columns["date"].cast(pa.string())}
    for name, values in expected.items():
        assert features.sort_by("row")[name].to_pylist() == values.to_pylist()


@pytest.mark.parametrize("longitude", [179.9999, -180.0001])
def test_tiles_wrap_around_the_antimeridian(tmp_path, longitude):
    path = write_archive(tmp_path, [shapely.box(longitude, -17.01, longitude + 0.0002, -17.0099)])
    tiles = dict(all_tiles(MemorySource(path.read_bytes())))
    assert {x for zoom, x, _ in tiles if zoom == 16} == {0, 2**16 - 1}
    assert all(b"rows" in gzip.decompress(tile) for tile in tiles.values())


def test_empty_geometries_are_omitted(tmp_path):
    polygons = [shapely.Polygon(), shapely.box(9, 48, 9.0001, 48.0001)]
    assert set(geopandas.read_file(write_archive(tmp_path, polygons))["row"]) == {1}


def test_varints_match_protobuf():
    values = [1, 127, 128, 16_383, 16_384, 2**35, 2**63, 2**64 - 1]
    expected = [UInt64Value(value=value).SerializeToString() for value in values]
    assert encode_varint_field(1, np.array(values, np.uint64)).to_pylist() == expected

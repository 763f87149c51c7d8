"""Scans of imagery in any format match the simple GeoTIFF, or fail with a specific error."""

import struct

import numpy as np
import pytest
import rasterio
import shapely
import torch
from affine import Affine
from rasterio.control import GroundControlPoint
from rasterio.warp import Resampling, calculate_default_transform, reproject

import solarscale
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.geo.crs import LONLAT, reproject_points
from solarscale.geo.grid import Grid
from solarscale.models.artifact import Model
from solarscale.models.networks.container import Networks
from tests.helpers.imagery import (
    FORMAT_WRITERS,
    IMAGE,
    IMAGE_PANELS,
    IMAGE_SHAPE,
    write_named_bands,
    write_with_driver,
    write_zarr,
)
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import GRID, PANEL_COLOR, paint_panels, read_table, write_raster

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata", "ignore:Dataset has no geo")

PANEL_AREAS_PX = [600, 960, 1050]
PIXEL_AREA_M2 = 0.09
IMAGE_PIXEL_COUNT = np.prod(IMAGE_SHAPE)
COARSE_GRID = Grid(GRID.crs, 1.5, GRID.origin)


def read_panel_areas(atlas_path):
    return sorted(read_table(atlas_path)["pixels"])


def read_panel_outlines(atlas_path):
    """Return the installations in the pixels of `GRID`."""
    return GRID.from_lonlat(read_table(atlas_path).geometry.to_numpy())


def write_warped(path, crs, rotation_degrees=0, pixels=IMAGE, grid=GRID):
    """Reproject `pixels` from `grid` to `crs` with GDAL, inside a black border."""
    border_px = 99
    rows, columns, _ = pixels.shape
    bounds = rasterio.transform.array_bounds(rows, columns, grid.transform)
    transform, width, height = calculate_default_transform(grid.crs, crs, columns, rows, *bounds)
    center = (width / 2 + border_px, height / 2 + border_px)
    transform @= Affine.translation(-border_px, -border_px)
    transform @= Affine.rotation(rotation_degrees, center)
    warped = np.zeros((3, height + 2 * border_px, width + 2 * border_px), np.uint8)
    reproject(
        pixels.transpose(2, 0, 1),
        warped,
        src_crs=grid.crs,
        src_transform=grid.transform,
        dst_crs=crs,
        dst_transform=transform,
        resampling=Resampling.bilinear,
    )
    return write_raster(path, warped.transpose(1, 2, 0), crs=crs, transform=transform)


@pytest.mark.parametrize("format_name", ["south-up", "16-bit", "infrared as alpha", "striped"])
def test_scan_returns_same_rows_for_every_format(run_scan, tmp_path, format_name):
    run_scan(write_raster(tmp_path / "expected.tif", IMAGE), out=tmp_path / "expected")
    run_scan(FORMAT_WRITERS[format_name](tmp_path / "a.tif"))
    assert read_table(tmp_path / "atlas").equals(read_table(tmp_path / "expected"))


@pytest.mark.parametrize(
    ("crs", "rotation_degrees"),
    [("EPSG:4326", 0), ("EPSG:3857", 0), ("+proj=utm +zone=32 +units=us-ft", 0), (GRID.crs, 30)],
)
def test_scan_preserves_areas_and_positions_when_resampling(
    run_scan, tmp_path, crs, rotation_degrees
):
    result = run_scan(write_warped(tmp_path / "a.tif", crs, rotation_degrees), block_px=512)
    assert result.area_m2 == pytest.approx(sum(PANEL_AREAS_PX) * PIXEL_AREA_M2, rel=0.08)
    assert result.pixels == pytest.approx(IMAGE_PIXEL_COUNT, rel=0.02)
    centroids = shapely.centroid(read_panel_outlines(tmp_path / "atlas"))
    centers = sorted((round(point.y), round(point.x)) for point in centroids)
    expected_centers = np.reshape(IMAGE_PANELS, (3, 2, 2)).mean(axis=1)
    assert np.abs(centers - expected_centers).max() <= 1


def test_scan_counts_installation_on_utm_zone_border_once(run_scan, tmp_path):
    x, y = reproject_points((12, 48.1), LONLAT, "EPSG:32632")
    west_grid = Grid("EPSG:32632", 0.3, (round(x) - 45, round(y) + 36))
    east_grid = Grid(west_grid.crs, 0.3, (west_grid.origin[0] + 39, west_grid.origin[1]))
    pixels = paint_panels(IMAGE_SHAPE, [(100, 120, 140, 180)])
    write_raster(tmp_path / "tiles/west.tif", pixels[:, :170], grid=west_grid)
    write_warped(tmp_path / "tiles/zone33.tif", "EPSG:32633", 0, pixels[:, 130:], east_grid)
    # A file far from the border makes each side a separate zone.
    distant_origin = tuple(reproject_points((12.2, 48.1), LONLAT, "EPSG:32633"))
    distant_grid = Grid("EPSG:32633", 0.3, distant_origin)
    write_raster(tmp_path / "tiles/a.tif", paint_panels((10, 10)), grid=distant_grid)
    result = run_scan(tmp_path / "tiles")
    assert len(solarscale.open_rasters(tmp_path / "atlas", 2024)) == 2
    assert result.installations == 1
    assert result.area_m2 == pytest.approx(40 * 60 * PIXEL_AREA_M2, rel=0.08)
    assert result.pixels == pytest.approx(IMAGE_PIXEL_COUNT, rel=0.02)


def test_scan_reads_context_from_adjacent_file_and_block(run_scan, tmp_path):
    """The shifted kernel classifies a pixel as a panel if its right neighbor is blue."""
    model = build_stub_model()
    networks = Networks.from_model(model)
    with torch.no_grad():
        weight = networks.ensemble.members["unet"].down[0][0].weight
        weight.copy_(weight.roll(1, 3))
    Model(model.spec, networks.serialize_weights()).save(tmp_path / "model")
    write_raster(tmp_path / "tiles/a.tif", paint_panels((64, 256)))
    write_raster(tmp_path / "tiles/b.tif", paint_panels((64, 64), [(10, 0, 30, 10)]), left=256)
    run_scan(tmp_path / "tiles", model=tmp_path / "model")
    (outline,) = read_panel_outlines(tmp_path / "atlas")
    assert outline.bounds == pytest.approx((255, 10, 265, 30), abs=0.01)


def write_with_gap(path, pixels, is_valid, encoding):
    """Write a raster that marks its invalid pixels by `encoding`."""
    if encoding in ("nodata", "nodata option"):
        nodata = 7 if encoding == "nodata" else None
        write_raster(path, np.where(is_valid[..., None], pixels, 7), nodata=nodata)
    elif encoding == "nan":
        write_raster(path, np.where(is_valid[..., None], pixels / 255, np.nan).astype(np.float32))
    elif encoding == "alpha":
        write_raster(path, np.dstack([pixels, is_valid * np.uint8(255)]))
    else:
        with (
            rasterio.Env(GDAL_TIFF_INTERNAL_MASK=encoding == "internal mask"),
            rasterio.open(write_raster(path, pixels), "r+") as dataset,
        ):
            dataset.write_mask(is_valid)
    return path


@pytest.mark.parametrize(
    "encoding", ["nodata", "nan", "alpha", "internal mask", "mask file", "nodata option"]
)
def test_scan_treats_declared_gaps_as_unobserved(run_scan, tmp_path, encoding):
    is_valid = np.ones(IMAGE_SHAPE, bool)
    is_valid[:, :20] = False
    pixels = IMAGE.copy()
    pixels[~is_valid] = PANEL_COLOR
    pixels[150:160, 150:160] = (0, 7, 9)  # Only one band equals the nodata value.
    path = write_with_gap(tmp_path / "a.tif", pixels, is_valid, encoding)
    result = run_scan(path, nodata=7 if encoding == "nodata option" else None)
    assert result.pixels == is_valid.sum()
    assert read_panel_areas(tmp_path / "atlas") == PANEL_AREAS_PX


def test_scan_treats_unwritten_zarr_chunk_as_unobserved(run_scan, tmp_path):
    store_path = write_zarr(tmp_path / "a")
    (store_path / "image/c/0/1/1").unlink()
    observed_pixel_count = IMAGE_PIXEL_COUNT - 64 * 64
    assert run_scan(store_path).pixels == observed_pixel_count
    (rasters,) = solarscale.open_rasters(tmp_path / "atlas", 2024).values()
    assert (rasters["mask"][64:128, 64:128] == 255).all()
    assert rasters["mask"][63, 63] == 0
    observed_m2 = read_table(tmp_path / "atlas", "coverage")["area_m2"].sum()
    assert observed_m2 == pytest.approx(observed_pixel_count * PIXEL_AREA_M2, rel=1e-3)


def save_multiband_model(path, bands):
    """Save the stub model with its weights on the last three of `bands`."""
    rgb_model = build_stub_model()
    spec = rgb_model.replace_spec(bands=bands, mean=(0,) * len(bands), std=(1,) * len(bands)).spec
    networks = Networks(spec)
    weights = Networks.from_model(rgb_model).state_dict()
    for name, tensor in networks.state_dict().items():
        if tensor.shape != weights[name].shape:
            weights[name] = torch.nn.functional.pad(weights[name], (0, 0, 0, 0, len(bands) - 3, 0))
    networks.load_state_dict(weights)
    Model(spec, networks.serialize_weights()).save(path)
    return path


@pytest.mark.parametrize(
    "bands",
    [
        (*RGB_BANDS, "nir"),
        (*RGB_BANDS, *RGB_BANDS),
        (*RGB_BANDS, "band4", "band5", "band6"),
        tuple("uvwxyz"),
    ],
)
@pytest.mark.parametrize("upscale", [1, 2])
def test_multiband_model_requires_matching_band_count(run_scan, tmp_path, bands, upscale):
    model_path = save_multiband_model(tmp_path / "model", bands)
    extra_bands = paint_panels(IMAGE_SHAPE, seed=2)[..., : len(bands) - 3]
    pixels = np.dstack([extra_bands, IMAGE])
    pixels[:, :10] = 0
    pixels = pixels.repeat(upscale, 0).repeat(upscale, 1)
    transform = GRID.transform @ Affine.scale(1 / upscale)
    path = write_raster(tmp_path / "a.tif", pixels, transform=transform)
    assert run_scan(path, model=model_path).pixels == 240 * 290
    assert read_panel_areas(tmp_path / "atlas") == PANEL_AREAS_PX
    with pytest.raises(InputError, match="lacks"):
        run_scan(write_raster(tmp_path / "b.tif", IMAGE), model=model_path)


def write_tiff_header(path, side_px, tile_px):
    """Write the header of a square, tiled TIFF without any pixel data."""
    tags = {
        256: side_px,  # ImageWidth
        257: side_px,  # ImageLength
        258: 8,  # BitsPerSample
        259: 8,  # Compression
        262: 1,  # PhotometricInterpretation
        277: 1,  # SamplesPerPixel
        322: tile_px,  # TileWidth
        323: tile_px,  # TileLength
        324: 8,  # TileOffsets
        325: 1,  # TileByteCounts
    }
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    path.write_bytes(b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4))
    return path


def write_html_page(path):
    path.write_text("<html>Not found</html>")
    return path


CONTROL_POINTS = [
    GroundControlPoint(row, column, 614_400 + column, 5_376_000 - row)
    for row, column in [(0, 0), (0, 9), (9, 0)]
]
INVALID_FILE_WRITERS = {
    "no georeferencing": lambda path: write_with_driver(path, IMAGE, "GTiff"),
    "control points": lambda path: write_with_driver(
        path, IMAGE, "GTiff", gcps=CONTROL_POINTS, crs=GRID.crs
    ),
    "outside its CRS": lambda path: write_raster(path, IMAGE, crs="EPSG:4326"),
    "cannot be transformed to longitude and latitude": lambda path: write_raster(
        path, IMAGE, crs='LOCAL_CS["site",UNIT["metre",1]]'
    ),
    "lacks blue": lambda path: write_named_bands(path, IMAGE, ("nir", "red", "green")),
    "lacks red, green, blue": lambda path: write_raster(path, IMAGE[..., :1]),
    "allow_coarse": lambda path: write_raster(path, IMAGE, grid=COARSE_GRID),
    "unsupported data type": lambda path: write_raster(path, IMAGE.astype(np.complex64)),
    "not a readable raster": write_html_page,
    "the limit per side": lambda path: write_tiff_header(path, 20_000_000, 32_768),
    "in only 134 bytes": lambda path: write_tiff_header(path, 1_000_000, 512),
    "Save it in tiles": lambda path: write_tiff_header(path, 40_000, 40_000),
    "not evenly spaced": lambda path: write_zarr(
        path, lambda image: image.drop_isel(x=range(64, 128)).to_dataset(name="image")
    ),
    "several images or dates": lambda path: write_zarr(
        path, lambda image: image.rename(band="time").to_dataset(name="image")
    ),
}


@pytest.mark.parametrize("message", INVALID_FILE_WRITERS)
def test_scan_rejects_invalid_file_by_name(run_scan, tmp_path, message):
    path = INVALID_FILE_WRITERS[message](tmp_path / "a.tif")
    with pytest.raises(InputError, match=f"{path.name}.*{message}"):
        run_scan(path)
    assert not (tmp_path / "atlas").exists()


def test_scan_accepts_coarse_imagery_with_allow_coarse(run_scan, tmp_path):
    path = write_raster(tmp_path / "a.tif", IMAGE[:50, :80], grid=COARSE_GRID)
    assert run_scan(path, allow_coarse=True).area_m2 == pytest.approx(960 * 1.5**2, rel=0.08)


VALID_REAL_FILE_GLOBS = [
    "derived/*",
    "rio-tiler/201404*.tif",
    "rio-tiler/cog_rgb.tif",
    "rio-cogeo/*.tif",
    "*/cogeo.tif",
]
REAL_FILE_ERRORS = {
    "RGBA.uint16.tif": "pixels are over 4 times",
    "all-nodata.tif": "pixels are over 4 times",
    "alpha.tif": "pixels are over 4 times",
    "rgb1.tif": "pixels are over 4 times",
    "rgb.tif": "pixels are over 4 times",
    "a39se10.jpg": "names no CRS",
    "rotated.tif": "names no CRS",
    "389225main_sw_1965_1024.jpg": "has no georeferencing",
    "cog_gcps_ovr.tif": "has no georeferencing",
    "stefan_full_rgba_alpha_1bit.jp2": "has no georeferencing",
    "inverted_lat.tif": "half the globe",
}


@pytest.fixture
def formats_directory(shared_directory):
    return shared_directory / "data" / "formats"


@pytest.fixture
def valid_real_paths(formats_directory):
    return {path for pattern in VALID_REAL_FILE_GLOBS for path in formats_directory.glob(pattern)}


def test_scan_covers_valid_area_of_real_files(run_scan, valid_real_paths, tmp_path):
    for path in sorted(valid_real_paths):
        atlas_path = tmp_path / path.name
        result = run_scan(path, out=atlas_path, block_px=1024)
        with rasterio.open(path) as dataset:
            valid_pixel_count = np.count_nonzero(dataset.dataset_mask())
            center = shapely.Point(dataset.lnglat())
            pixel_size = abs(dataset.transform.determinant) ** 0.5
            file_grid = Grid(dataset.crs.to_wkt(), pixel_size, dataset.xy(0, 0))
        valid_m2 = valid_pixel_count * file_grid.compute_pixel_area((0, 0))
        assert result.pixels == pytest.approx(valid_m2 / PIXEL_AREA_M2, rel=0.03), path
        assert read_table(atlas_path, "coverage").union_all().envelope.contains(center)


def test_scan_rejects_other_real_files(run_scan, formats_directory, valid_real_paths):
    for path in sorted(set(formats_directory.glob("*/*")) - valid_real_paths):
        if path.suffix not in (".txt", ".jgw", ".msk"):
            with pytest.raises(InputError, match=f"{path.name}.*{REAL_FILE_ERRORS[path.name]}"):
                run_scan(path)

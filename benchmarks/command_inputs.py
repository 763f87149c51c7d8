"""The files that `benchmarks.commands` passes to commands, sized to match a synthetic country."""

import json
import struct
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
import tifffile
from affine import Affine

from benchmarks.years import FIRST_BLOCK, GRID, INSTALLATIONS_PER_BLOCK, YEARS, generate_atlas
from solarscale.atlas.manifest import BLOCK_PX
from solarscale.geo.crs import LONLAT

_INSTALLATIONS_PER_REGION = 500
_REGION_VERTICES = 1000
_AOI_VERTICES_PER_INSTALLATION = 20 / 3
_INSTALLATIONS_PER_JOB_FILE = 150
_DELIVERY_FILE_PX = 5000
_JOB_FILE_PX = 64


def write_inputs(directory: Path, installation_count: int) -> None:
    """Write an atlas of two years, and the other inputs, into `directory`."""
    generate_atlas(directory / "atlas", installation_count)
    side_px = np.sqrt(installation_count / INSTALLATIONS_PER_BLOCK) * BLOCK_PX
    _write_aoi(directory / "aoi.gpkg", side_px, installation_count)
    _write_regions(directory / "regions.gpkg", side_px, installation_count)
    _write_references(directory)

    pixels = np.full((3, _DELIVERY_FILE_PX, _DELIVERY_FILE_PX), 120, np.uint8)
    _write_tiles(directory / "delivery", pixels, round(side_px / _DELIVERY_FILE_PX))
    pixels = np.random.default_rng(0).integers(90, 120, (3, _JOB_FILE_PX, _JOB_FILE_PX), np.uint8)
    files_per_side = round(np.sqrt(installation_count / _INSTALLATIONS_PER_JOB_FILE))
    _write_tiles(directory / "job-imagery", pixels, files_per_side)
    job = {"out": "job-atlas", "years": {YEARS[1]: "job-imagery"}, "ray": "off"}
    (directory / "job.yaml").write_text(json.dumps(job))


def _write_polygons(path: Path, polygons_px: np.ndarray) -> None:
    """The coordinates of `polygons_px` are pixels from the country's top left corner."""
    polygons = GRID.to_lonlat(shapely.transform(polygons_px, lambda xy: xy + FIRST_BLOCK[1::-1]))
    names = {"name": [f"Region {index}" for index in range(len(polygons))]}
    geopandas.GeoDataFrame(names, geometry=polygons, crs=LONLAT).to_file(path)


def _write_aoi(path: Path, side_px: float, installation_count: int) -> None:
    """Write one polygon whose border is irregular at every scale, like a coastline."""
    vertex_count = round(installation_count * _AOI_VERTICES_PER_INSTALLATION)
    frequencies = np.arange(1, vertex_count // 2 + 1)
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, len(frequencies))
    noise = np.fft.irfft(np.append(0, np.exp(1j * phases) / frequencies**1.5), vertex_count)
    radii = 0.42 + 0.07 * noise / np.abs(noise).max()
    angles = np.linspace(0, 2 * np.pi, vertex_count, endpoint=False)
    ring = 0.5 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    _write_polygons(path, shapely.polygons([side_px * ring]))


def _write_regions(path: Path, side_px: float, installation_count: int) -> None:
    """Write municipalities: Voronoi cells with densified borders."""
    region_count = max(2, installation_count // _INSTALLATIONS_PER_REGION)
    seeds = shapely.multipoints(np.random.default_rng(0).uniform(0, side_px, (region_count, 2)))
    country = shapely.box(0, 0, side_px, side_px)
    cells = shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=country))
    segment_px = 4 * side_px / np.sqrt(region_count) / _REGION_VERTICES
    _write_polygons(path, shapely.segmentize(shapely.intersection(cells, country), segment_px))


def _write_references(directory: Path) -> None:
    """Write the first year's installations as labels, and as an official register."""
    frame = geopandas.read_parquet(next(directory.glob(f"atlas/installations/year={YEARS[0]}/*")))
    frame[["geometry"]].to_parquet(directory / "labels.parquet")
    longitudes, latitudes = frame.geometry.bounds.to_numpy().T[:2]
    entries = frame[["id", "kwp"]].assign(lon=longitudes, lat=latitudes)
    entries.to_csv(directory / "official.csv", index=False)


def _write_tiles(directory: Path, pixels: np.ndarray, files_per_side: int) -> None:
    """Write adjacent GeoTIFFs of the (3, y, x) `pixels`. They are encoded once."""
    directory.mkdir()
    side_px = pixels.shape[-1]
    transform = GRID.transform @ Affine.translation(FIRST_BLOCK.left, FIRST_BLOCK.top)
    profile = {"height": side_px, "width": side_px, "count": 3, "dtype": "uint8", "crs": GRID.crs}
    options = {"tiled": True, "blockxsize": 512, "blockysize": 512, "compress": "zstd"}
    template_path = directory / "0_0.tif"
    with rasterio.open(template_path, "w", transform=transform, **profile, **options) as dataset:
        dataset.write(pixels)
    with tifffile.TiffFile(template_path) as tiff:
        offset = tiff.pages.first.tags["ModelTiepointTag"].valueoffset
    data = bytearray(template_path.read_bytes())
    for row, column in np.ndindex(files_per_side, files_per_side):
        origin = transform @ (column * side_px, row * side_px)
        struct.pack_into("<6d", data, offset, 0, 0, 0, *origin, 0)
        (directory / f"{row}_{column}.tif").write_bytes(data)

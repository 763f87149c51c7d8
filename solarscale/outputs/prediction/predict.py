"""The `predict` command: scan one image in this process, and return its installations."""

import logging
import os
import tempfile
import warnings
from concurrent.futures import Executor
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Unpack

import geopandas
import numpy as np
import pyarrow as pa
import pyproj
import rasterio
import shapely
from affine import Affine

from solarscale.analysis.sql.writers import OUTPUT_SUFFIXES, QueryOutput, prepare_output
from solarscale.atlas.manifest import BLOCK_PX, RunSettings
from solarscale.core.config import load_settings
from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import IN_PROCESS, SERIAL_EXECUTOR
from solarscale.core.locations import Location, make_absolute, redact_url
from solarscale.core.output_files import OutputFile
from solarscale.core.progress import ProgressCallback, ProgressEvent, ignore_progress
from solarscale.geo.crs import LONLAT
from solarscale.geo.grid import Grid
from solarscale.imagery.catalog import extend_zones
from solarscale.inference.block import extract_installations, read_block
from solarscale.inference.layout import Block, plan_blocks
from solarscale.inference.options import ScanOptions
from solarscale.inference.resolution import select_imagery_gsd
from solarscale.inference.stitching import stitch_components
from solarscale.inference.tables import build_coverage_table, build_installation_table
from solarscale.models.cascade import Cascade, compute_margin_px
from solarscale.models.runner import Runner, check_device
from solarscale.outputs.prediction.images import ImageInput, InputImage, open_image
from solarscale.outputs.prediction.loaded_models import get_loaded_model, open_thread_pool
from solarscale.outputs.prediction.options import PredictKeywords
from solarscale.outputs.prediction.overlay import render_overlay
from solarscale.postprocessing.components import COMPONENT_DTYPE

type CrsInput = str | int | pyproj.CRS | rasterio.CRS
"""The public wrapper converts it to a string."""

_COLUMNS = ("class", "area_m2", "pixels", "confidence", "kwp", "truncated")
_OVERLAY_SUFFIX = ".png"

_logger = logging.getLogger(__name__)


def predict(
    image: ImageInput,
    gsd: float | None = None,
    transform: Affine | None = None,
    crs: CrsInput | None = None,
    model: Location | None = None,
    *,
    out: Location | None = None,
    overwrite: bool = False,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[PredictKeywords],
) -> geopandas.GeoDataFrame:
    """Find the installations in one image, exactly as a scan would.

    The model stays loaded between calls, and is loaded again if its directory changes.

    Args:
        image: The path or URL of an image, a (y, x, band) or (band, y, x) array, a PIL image,
            or a DataArray.
        gsd: The pixel size in meters of an image without georeferencing.
        transform: From the image's (column, row) to `crs`. It replaces the image's own.
        crs: The CRS of an image that names none.
        model: A model directory. The default is the starter model.
        out: A .png file for an overlay, or a .gpkg, .geojson, .parquet or .csv file for the rows.
        overwrite: Whether to replace an `out` that `predict` did not write, or that was modified.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        progress: Receives progress events.
        **options: Options of `scan`.

    Returns:
        One row per installation, in the image's CRS. Without georeferencing, x and y are pixels
        from the top left corner of the displayed image. `attrs["observed_m2"]` is the area that
        has imagery, and `attrs["segment_gsd"]` is the pixel size at which it was segmented.

    Raises:
        InputError: An argument or the image is invalid, or `out` must not be replaced.
        ReadError: The image's pixels cannot be read.
    """
    scan_options = load_settings(ScanOptions, None, {**options, "crs": crs}, command="predict")
    check_device(device, IN_PROCESS)
    if isinstance(image, os.PathLike):
        image = Path(image)
    output = _prepare_destination(out, image, overwrite) if out else None
    loaded = get_loaded_model(model)
    settings = scan_options.build_run_settings(loaded.model)
    opened = open_image(image, gsd, transform, loaded.model.spec, scan_options)
    segment_gsd = scan_options.segment_gsd or select_imagery_gsd(opened.sources, loaded.model.spec)
    spec = loaded.model.replace_spec(
        gsd=segment_gsd, postprocess=settings.postprocess, bands=opened.bands
    ).spec

    zones = extend_zones(opened.sources, {})
    grids = {name: zone.create_grid(segment_gsd) for name, zone in zones.items()}
    blocks = plan_blocks(opened.sources, zones, segment_gsd, BLOCK_PX, compute_margin_px(spec), "")
    runner = Runner(spec, loaded.load_backend(device, settings.precision))
    with open_thread_pool() as pool:
        executor = pool if runner.backend.is_cpu else SERIAL_EXECUTOR
        cascade = Cascade(runner, settings.screen, executor=executor)
        results, observed_m2 = _scan_blocks(blocks, grids, cascade, pool, progress)
    if not observed_m2:
        _logger.warning("warning: %s is entirely nodata, masked or blank.", opened.sources[0])
    frame = _build_frame(opened, results, grids, spec.classes, settings)
    frame.attrs = {"observed_m2": observed_m2, "segment_gsd": segment_gsd}

    if isinstance(output, OutputFile):
        output.write(render_overlay(opened, frame.geometry.to_numpy()))
    elif output:
        _write_rows(frame, output)
    return frame


def _prepare_destination(
    out: Location, image: ImageInput, overwrite: bool
) -> OutputFile | QueryOutput:
    if isinstance(image, str | Path) and make_absolute(image) == make_absolute(out):
        raise InputError(Parameter("out", out), " would replace the image. Use another file.")
    suffix = PurePosixPath(redact_url(out)).suffix.lower()
    if suffix == _OVERLAY_SUFFIX:
        return OutputFile.prepare(out, "predict", overwrite=overwrite)
    if suffix not in OUTPUT_SUFFIXES:
        suffixes = ", ".join([_OVERLAY_SUFFIX, *OUTPUT_SUFFIXES])
        raise InputError(Parameter("out", out), f" must end with one of {suffixes}.")
    return prepare_output(out, overwrite=overwrite, command="predict")


def _scan_blocks(
    blocks: list[Block],
    grids: dict[str, Grid],
    cascade: Cascade,
    read_executor: Executor,
    progress: ProgressCallback,
) -> tuple[dict[str, np.ndarray], float]:
    """Return the installations in the pixels of each zone, and the observed area in m²."""
    spec = cascade.runner.spec
    parts = {zone: [np.empty(0, COMPONENT_DTYPE)] for zone in grids}
    block_fragments = []
    observed_m2 = 0.0
    for block_count, block in enumerate(blocks, start=1):
        pixels, observation = read_block(block, spec, read_executor)
        prediction = cascade.predict_block(pixels, observation.cells, observation.padded_window)
        installations, fragments = extract_installations(prediction, observation, spec)
        parts[block.id.zone].append(installations)
        block_fragments.append((block.id.zone, fragments))
        coverage = build_coverage_table([observation.compute_coverage()], block.grid)
        observed_m2 += coverage["area_m2"].to_numpy().sum().item()
        if len(blocks) > 1:
            progress(ProgressEvent("Predicting", block_count, len(blocks)))
    for zone, joined in stitch_components(block_fragments, grids, spec.postprocess).items():
        parts[zone].append(joined)
    return {zone: np.concatenate(arrays) for zone, arrays in parts.items()}, observed_m2


def _build_frame(
    image: InputImage,
    installations_by_zone: dict[str, np.ndarray],
    grids: dict[str, Grid],
    classes: tuple[str, ...],
    settings: RunSettings,
) -> geopandas.GeoDataFrame:
    tables = []
    geometries = []
    confidence_model = settings.postprocess.confidence_model
    for zone, records in installations_by_zone.items():
        records = records[np.lexsort((records["column"], records["row"]))]
        grid = grids[zone]
        tables.append(
            build_installation_table(
                records, zone, grid, 0, classes, settings.capacity, confidence_model
            )
        )
        to_image = partial(image.transform_points, grid)
        geometries.append(shapely.transform(records["geometry"], to_image))
    columns = pa.concat_tables(tables).select(_COLUMNS).to_pandas()
    polygons = shapely.orient_polygons(np.concatenate(geometries))
    return geopandas.GeoDataFrame(columns, geometry=polygons, crs=image.crs)


def _write_rows(frame: geopandas.GeoDataFrame, output: QueryOutput) -> None:
    """The writers of `query` declare longitude and latitude, so only that of CSV applies."""
    if output.suffix == ".csv":
        table = pa.Table.from_pandas(frame.to_wkb(), preserve_index=False)
        output.write_rows(table.schema, [table])
        return
    if output.suffix == ".geojson" and frame.crs:
        frame = frame.to_crs(LONLAT)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, f"result{output.suffix}")
        if output.suffix.endswith("parquet"):
            frame.to_parquet(path)
        else:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "'crs' was not provided")
                frame.to_file(path, layer=PurePosixPath(output.name).stem)
        output.file.write(path)

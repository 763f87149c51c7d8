"""Processing one block: read, predict, vectorize and write, in-process or in a Ray actor."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from solarscale.atlas.records import MEMBER_PIXELS_PREFIX, PRECISION_PIXELS_PREFIX
from solarscale.atlas.runs import BlockId, BlockResult, Run
from solarscale.core.errors import ReadError
from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.core.locations import is_url
from solarscale.core.system import release_freed_memory, retain_freed_memory
from solarscale.geo.window import Window
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.on_demand import OnDemandMosaic, find_on_demand_layer
from solarscale.imagery.overviews import read_overviews
from solarscale.inference.imagery_sampling import sample_brightness, sample_cells
from solarscale.inference.layout import Block
from solarscale.inference.observation import Observation, build_observation
from solarscale.inference.stitching import SEAM_PX, compute_search_radius_px
from solarscale.models.artifact import Model
from solarscale.models.cascade import Cascade, DeferredPixels, compute_margin_px
from solarscale.models.prediction import Prediction
from solarscale.models.runner import load_runner
from solarscale.models.screen_grid import ScreenGrid, compute_screen_scale
from solarscale.models.spec import ENSEMBLE_OUTPUT, ModelSpec, Precision
from solarscale.postprocessing.components import compute_pixel_mask, find_components
from solarscale.postprocessing.joining import assemble_installations, group_by_distance

BLOCKS_IN_FLIGHT = 2
"""Per scanner, so that one block is read or written while the model runs on the other."""


class BlockOutput(NamedTuple):
    """One model output over a block's core.

    Attributes:
        components: The connected components of `classes`, in grid pixels.
        classes: A (y, x) uint8 view of the predicted classes; 0 where the pixel is not owned.
        probability: A (y, x) uint8 view of the quantized panel probability.
    """

    components: np.ndarray
    classes: np.ndarray
    probability: np.ndarray


def read_block(
    block: Block, spec: ModelSpec, executor: Executor = SERIAL_EXECUTOR
) -> tuple[np.ndarray, Observation]:
    """Read the model's input for a block.

    Args:
        block: The block to read.
        spec: Determines the bands and the margin.
        executor: Decodes tiles.

    Returns:
        The (y, x, band) uint8 pixels of the core and its margin, and their observation.

    Raises:
        ReadError: A source cannot be read.
    """
    padded_window = block.core.pad(compute_margin_px(spec))
    image = read_mosaic(block.sources, block.grid, padded_window, spec.bands, executor)
    return image.pixels, build_observation(image, block)


def read_block_on_demand(
    block: Block, spec: ModelSpec, executor: Executor = SERIAL_EXECUTOR
) -> tuple[np.ndarray, Observation, DeferredPixels | None]:
    """Like `read_block`, but read only the screen's pixels, from overviews, if possible.

    Returns:
        The results of `read_block`, and the argument `deferred` of `Cascade.predict_block`. It is
        None if all pixels are at full resolution.
    """
    padded_window = block.core.pad(compute_margin_px(spec))
    screen_grid = ScreenGrid(padded_window, compute_screen_scale(spec))
    coarse_grid = replace(block.grid, gsd=float(block.grid.gsd * screen_grid.scale))
    layer = find_on_demand_layer(block.sources, block.grid)
    screen_pixels = None
    if layer:
        screen_pixels = read_overviews(
            block.sources, coarse_grid, screen_grid.screen_window, spec.bands, executor
        )
    if layer is None or screen_pixels is None:
        return *read_block(block, spec, executor), None
    mosaic = OnDemandMosaic(layer, block.grid, padded_window, spec.bands, executor)
    deferred = DeferredPixels(screen_grid, screen_pixels, mosaic.load_windows)
    return mosaic.image.pixels, build_observation(mosaic.image, block), deferred


def extract_output(
    prediction: Prediction, observation: Observation, output: str = ENSEMBLE_OUTPUT
) -> BlockOutput:
    """Vectorize one model output within the pixels that a block owns.

    Args:
        prediction: Covers the core and its margin. Unowned core pixels are cleared in place.
        observation: The block's observation, from `read_block`.
        output: The ensemble or the name of a member.

    Returns:
        The output's components and rasters, before post-processing.
    """
    core = observation.block.core
    classes = observation.crop_to_core(prediction.classes[output])
    probability = observation.crop_to_core(prediction.probability[output])
    observation.clear_unowned(classes)
    positive_cells = observation.crop_cells(prediction.positive_cells, core)
    components = find_components(classes, probability, positive_cells, (core.top, core.left))
    return BlockOutput(components, classes, probability)


def extract_installations(
    prediction: Prediction, observation: Observation, spec: ModelSpec
) -> tuple[np.ndarray, np.ndarray]:
    """Return complete installations, and fragments that may continue in another block.

    Components that post-processing drops are cleared from `prediction.classes`.
    """
    components, classes, _ = extract_output(prediction, observation)
    geometries = components["geometry"]
    windows = [Window.from_bounds(*bounds) for bounds in shapely.bounds(geometries).tolist()]
    components["acquired"] = _get_acquisition_dates(components, observation)
    components["truncated"] = [
        _touches_unobserved(polygon, window.pad(1), observation)
        for polygon, window in zip(geometries, windows, strict=True)
    ]

    is_fragment = _find_fragments(components, observation.block, spec)
    installations, is_kept = assemble_installations(
        components[~is_fragment], spec.postprocess, spec.gsd
    )
    for index in np.flatnonzero(~is_fragment)[~is_kept]:
        window = windows[index]
        window_classes = classes[window.get_slices_in(observation.block.core)]
        window_classes[compute_pixel_mask(geometries[index], window)] = 0
    return installations, components[is_fragment]


def _get_acquisition_dates(components: np.ndarray, observation: Observation) -> np.ndarray:
    rows = components["row"] - observation.padded_window.top
    columns = components["column"] - observation.padded_window.left
    dates = np.array(observation.dates, "datetime64[D]")
    return dates[observation.acquisition_index[rows, columns]]


def _touches_unobserved(
    polygon: shapely.Geometry, window: Window, observation: Observation
) -> bool:
    slices = window.get_slices_in(observation.padded_window)
    acquisition_index = observation.acquisition_index[slices]
    if acquisition_index.all():
        return False
    is_near_gap = cv2.dilate((acquisition_index == 0).view(np.uint8), np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero(is_near_gap.view(bool) & (acquisition_index > 0))
    is_inside = shapely.contains_xy(polygon, columns + window.left + 0.5, rows + window.top + 0.5)
    return bool(is_inside.any())


def _find_fragments(components: np.ndarray, block: Block, spec: ModelSpec) -> np.ndarray:
    """Return a mask of the components whose group is near the block's border or another zone."""
    radius_px = compute_search_radius_px(spec.postprocess, spec.gsd)
    border = shapely.box(*block.id.window.bounds).boundary
    is_near_border = shapely.dwithin(border, components["geometry"], radius_px)
    if block.foreign is not None:
        is_near_border |= shapely.dwithin(
            block.foreign, components["geometry"], radius_px + SEAM_PX
        )
    groups = group_by_distance(components, radius_px)
    return np.isin(groups, groups[is_near_border])


def _count_member_pixels(prediction: Prediction, observation: Observation) -> dict[str, int]:
    """Count each output's panel pixels before post-processing, if members were predicted."""
    if len(prediction.classes) == 1:
        return {}
    counts = {}
    for output, classes in prediction.classes.items():
        core_classes = observation.crop_to_core(classes)
        observation.clear_unowned(core_classes)
        counts[f"{MEMBER_PIXELS_PREFIX}{output}"] = int(np.count_nonzero(core_classes))
    return counts


@dataclass(frozen=True)
class ScanJob:
    """What a worker needs to scan any block of a run. It can be pickled.

    `core_pixel_count` is the sum over the cores of all blocks of the scan.
    """

    run: Run
    model: Model
    screen: bool
    device: str
    precision: Precision
    core_pixel_count: int
    member_counts: bool = False


@dataclass
class BlockReport:
    """The outcome of scanning one block.

    Attributes:
        block_id: The block that was scanned.
        pixel_count: The number of owned pixels.
        error: Why the imagery could not be read, or None on success.
        stage_seconds: The wall-clock time of each completed stage.
    """

    block_id: BlockId
    pixel_count: int = 0
    error: str | None = None
    stage_seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def time_stage(self, stage: str) -> Iterator[None]:
        """Record the duration of the `with` block, unless it raises."""
        start_time = time.perf_counter()
        yield
        self.stage_seconds[stage] = time.perf_counter() - start_time


class BlockScanner:
    """Holds a loaded model and a thread pool. It may be called from several threads at once."""

    def __init__(self, job: ScanJob, thread_count: int) -> None:
        """Load the job's model, and start `thread_count` threads for decoding and inference."""
        retain_freed_memory()
        # Many small single-threaded calls scale better than the libraries' thread pools.
        runner = load_runner(job.model, job.device, job.precision, thread_count=1)
        self._previous_cv2_thread_count = cv2.getNumThreads()
        cv2.setNumThreads(1)
        self._job = job
        self._backend = runner.backend
        self._pool = ThreadPoolExecutor(thread_count, "scan")
        outputs = job.model.spec.ensemble.outputs if job.member_counts else (ENSEMBLE_OUTPUT,)
        executor = self._pool if self._backend.is_cpu else SERIAL_EXECUTOR
        self._cascade = Cascade(runner, job.screen, outputs, executor)
        self._image_lock = Lock()

    def close(self) -> None:
        """Stop the threads, release the model, and restore OpenCV's thread count."""
        self._pool.shutdown(cancel_futures=True)
        self._backend.close()
        cv2.setNumThreads(self._previous_cv2_thread_count)

    def __call__(self, block: Block) -> BlockReport:
        """Scan `block` and write its result to the job's run. Read errors go into the report."""
        report = BlockReport(block.id)
        spec = self._job.model.spec
        scan_fraction = math.prod(block.core.shape) / self._job.core_pixel_count
        with self._limit_images_in_memory(block):
            try:
                with report.time_stage("read"):
                    pixels, observation, deferred = self._read_block(block)
                with report.time_stage("predict"):
                    counts = sample_brightness(pixels, observation, deferred)
                    prediction = self._cascade.predict_block(
                        pixels, observation.cells, observation.padded_window, deferred
                    )
                    imagery_sample = sample_cells(pixels, observation, deferred, scan_fraction)
                    del pixels, deferred
            except ReadError as error:
                report.error = error.message
                return report
            if self._backend.is_cpu:
                release_freed_memory()
        with report.time_stage("vectorise"):
            counts |= _count_member_pixels(prediction, observation)
            installations, fragments = extract_installations(prediction, observation, spec)
            coverage = observation.compute_coverage()
        with report.time_stage("write"):
            report.pixel_count = round(coverage.area)
            counts["pixels"] = report.pixel_count
            counts["crop_pixels"] = prediction.crop_pixels
            counts[f"{PRECISION_PIXELS_PREFIX}{self._backend.precision}"] = report.pixel_count
            result = BlockResult(
                installations, fragments, coverage, counts, observation.gaps, imagery_sample
            )
            shards = observation.build_shards(prediction)
            del prediction, observation  # The next block's pixels arrive while storage is written.
            self._job.run.write_block(block.id, shards, result)
        return report

    def _read_block(self, block: Block) -> tuple[np.ndarray, Observation, DeferredPixels | None]:
        """A GPU holds a copy of the pixels, which loading a crop would not update."""
        spec = self._job.model.spec
        if self._backend.is_cpu and self._job.screen and spec.screen is not None:
            return read_block_on_demand(block, spec, self._pool)
        return *read_block(block, spec, self._pool), None

    def _limit_images_in_memory(self, block: Block) -> AbstractContextManager[object]:
        """A second image is worth its memory only if the CPUs wait for a GPU or the network."""
        is_remote = any(is_url(source.path) for source in block.sources)
        is_cpu_bound = self._backend.is_cpu and not is_remote
        return self._image_lock if is_cpu_bound else nullcontext()

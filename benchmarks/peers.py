"""Other ways to run the same network from a GeoTIFF to GeoParquet.

    python -m benchmarks.peers NAME MODEL WARM_UP IMAGE OUT DEVICE

The time printed runs from opening the image to closing the output. It excludes imports, loading
the network, starting Ray and a first run on the small image WARM_UP. The peer thresholds at 0.5.
Its probabilities are saved afterwards beside OUT, with the suffix `.npy`, for other thresholds.
geoai returns them only through a second GeoTIFF, which its time includes.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import batched, product
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import rasterio.features
import shapely
import torch

from solarscale.core.ray_session import open_ray_session
from solarscale.core.system import get_cpu_count
from solarscale.models.artifact import load_model
from solarscale.models.networks.container import Networks

WINDOW_PX = 512
OVERLAP_PX = 64
BATCH_SIZE = 4
THRESHOLD = 0.5

Segmenter = Callable[[str], np.ndarray]
"""From the path of a GeoTIFF to its (y, x) float32 panel probability."""
PredictedTile = tuple[int, int, np.ndarray]
"""Top row, left column and (y, x) panel probability."""


class LogitsAdapter(torch.nn.Module):
    """The model's ensemble with the interface that peers expect: from [0, 1] floats to logits."""

    def __init__(self, model: str, device: str) -> None:
        super().__init__()
        self.ensemble = Networks.from_model(load_model(model)).ensemble.to(device)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.ensemble(pixels * 255)["ensemble"].log()


def list_tile_origins(shape: tuple[int, int]) -> list[tuple[int, int]]:
    stride = WINDOW_PX - OVERLAP_PX
    offsets = ([*range(0, side - WINDOW_PX, stride), side - WINDOW_PX] for side in shape)
    return list(product(*offsets))


def read_tile(dataset: rasterio.DatasetReader, top: int, left: int) -> np.ndarray:
    window = (top, top + WINDOW_PX), (left, left + WINDOW_PX)
    return dataset.read(window=window).astype(np.float32) / 255


@torch.inference_mode()
def predict_tiles(network: torch.nn.Module, tiles: np.ndarray, device: str) -> np.ndarray:
    return network(torch.tensor(tiles, device=device)).softmax(1)[:, 1].cpu().numpy()


def blend_tiles(shape: tuple[int, int], tiles: Iterable[PredictedTile]) -> np.ndarray:
    probability_sum = np.zeros(shape, np.float32)
    tile_count = np.zeros(shape, np.uint8)
    for top, left, probability in tiles:
        probability_sum[top : top + WINDOW_PX, left : left + WINDOW_PX] += probability
        tile_count[top : top + WINDOW_PX, left : left + WINDOW_PX] += 1
    return probability_sum / tile_count


def create_sliding_window(model: str, device: str, _: ExitStack) -> Segmenter:
    network = LogitsAdapter(model, device)

    def iter_predictions(dataset: rasterio.DatasetReader) -> Iterator[PredictedTile]:
        for origins in batched(list_tile_origins(dataset.shape), BATCH_SIZE, strict=False):
            tiles = np.stack([read_tile(dataset, *origin) for origin in origins])
            probabilities = predict_tiles(network, tiles, device)
            for origin, probability in zip(origins, probabilities, strict=True):
                yield *origin, probability

    def segment_image(path: str) -> np.ndarray:
        with rasterio.open(path) as dataset:
            return blend_tiles(dataset.shape, iter_predictions(dataset))

    return segment_image


def create_ray_data_pipeline(model: str, device: str, stack: ExitStack) -> Segmenter:
    """Float tiles travel from read tasks to an actor through the object store."""
    stack.enter_context(open_ray_session("local"))
    import ray.data

    class Predictor:
        def __init__(self) -> None:
            torch.set_num_threads(get_cpu_count())
            self.network = LogitsAdapter(model, device)

        def __call__(self, batch: dict) -> dict:
            return {**batch, "tile": predict_tiles(self.network, batch["tile"], device)}

    def segment_image(path: str) -> np.ndarray:
        def read_row(row: dict) -> dict:
            with rasterio.open(path) as dataset:
                return {**row, "tile": read_tile(dataset, row["top"], row["left"])}

        with rasterio.open(path) as dataset:
            shape = dataset.shape
        rows = [{"top": top, "left": left} for top, left in list_tile_origins(shape)]
        tiles = ray.data.from_items(rows, override_num_blocks=len(rows) // BATCH_SIZE).map(read_row)
        predictions = tiles.map_batches(
            Predictor,
            batch_size=BATCH_SIZE,
            num_cpus=0.5,
            num_gpus=int(device != "cpu"),
            compute=ray.data.ActorPoolStrategy(size=1),
        )
        return blend_tiles(
            shape, ((row["top"], row["left"], row["tile"]) for row in predictions.iter_rows())
        )

    return segment_image


def create_geoai(model: str, device: str, stack: ExitStack, *, overlap_px: int) -> Segmenter:
    from geoai.train import semantic_inference_on_geotiff

    network = LogitsAdapter(model, device)
    directory = stack.enter_context(tempfile.TemporaryDirectory())
    mask_path = f"{directory}/mask.tif"
    probability_path = f"{directory}/probability.tif"

    def segment_image(path: str) -> np.ndarray:
        semantic_inference_on_geotiff(
            network,
            path,
            mask_path,
            window_size=WINDOW_PX,
            overlap=overlap_px,
            batch_size=BATCH_SIZE,
            device=torch.device(device),
            probability_path=probability_path,
            quiet=True,
        )
        with rasterio.open(probability_path) as dataset:
            return dataset.read(2)

    return segment_image


PEERS = {
    "geoai, defaults": partial(create_geoai, overlap_px=256),
    "geoai, overlap 64": partial(create_geoai, overlap_px=OVERLAP_PX),
    "sliding window": create_sliding_window,
    "textbook Ray Data": create_ray_data_pipeline,
}


def main(name: str, model: str, warm_up_path: str, path: str, out: str, device: str) -> None:
    with ExitStack() as stack:
        segment_image = PEERS[name](model, device, stack)
        segment_image(warm_up_path)
        start_time = time.perf_counter()
        probability = segment_image(path)
        mask = probability >= THRESHOLD
        with rasterio.open(path) as dataset:
            shapes = rasterio.features.shapes(
                mask.view(np.uint8), mask, transform=dataset.transform
            )
            polygons = [shapely.geometry.shape(shape) for shape, _ in shapes]
            geopandas.GeoDataFrame(geometry=polygons, crs=dataset.crs).to_parquet(out)
        seconds = time.perf_counter() - start_time
    np.save(Path(out).with_suffix(".npy"), probability)
    print(json.dumps({"pixels": mask.size, "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])

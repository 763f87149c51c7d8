"""Predicting with the ensemble and with each member, exactly as separate scans would."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, override

import numpy as np

from solarscale.core.system import retain_freed_memory
from solarscale.geo.window import Window
from solarscale.inference.observation import Observation
from solarscale.models.artifact import Model
from solarscale.models.backends.base import Batching
from solarscale.models.cascade import Cascade, CascadeRunner
from solarscale.models.prediction import Prediction
from solarscale.models.runner import load_runner
from solarscale.models.spec import ENSEMBLE_OUTPUT, ModelSpec, Precision


@dataclass(frozen=True)
class Predictor:
    """A picklable model configuration. Each process loads the networks once.

    Attributes:
        model: The model to run.
        use_screen: Whether the cascade uses the screen.
        device: The device option.
        precision: The precision option.
        include_members: Whether each ensemble member is an output too.
        degradation: Applied to the (y, x, band) pixels on the model's grid before prediction.
    """

    model: Model = field(compare=False)
    use_screen: bool = True
    device: str = "auto"
    precision: Precision = "auto"
    include_members: bool = True
    degradation: Callable[[np.ndarray], np.ndarray] | None = None

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the predicted outputs."""
        ensemble = self.model.spec.ensemble
        if self.include_members and len(ensemble.members) > 1:
            return ensemble.outputs
        return (ENSEMBLE_OUTPUT,)

    def predict_outputs(
        self, pixels: np.ndarray, observation: Observation | None = None
    ) -> Iterator[tuple[str, Prediction]]:
        """Run one cascade per output.

        In a single cascade, the panels of one output would be followed into cells that a scan
        with another output never segments, which would change that output's scores.

        Args:
            pixels: (y, x, band) uint8: a block with its margin, or a standalone image.
            observation: For a block, the result of `read_block`. None for a standalone image.

        Yields:
            The name and the prediction of each output.
        """
        if self.degradation:
            pixels = self.degradation(pixels)
        runner = _load_cached_runner(self, self.model.id)
        if len(self.outputs) > 1:
            runner = _MemoizingRunner(runner, self.outputs)
        for output in self.outputs:
            cascade = Cascade(runner, self.use_screen, (output,))
            if observation is None:
                yield output, cascade.predict_image(pixels)
            else:
                window = observation.padded_window
                yield output, cascade.predict_block(pixels, observation.cells, window)


@lru_cache(maxsize=1)
def _load_cached_runner(predictor: Predictor, model_id: str) -> CascadeRunner:
    """`model_id` completes the cache key, since predictors compare without their model."""
    retain_freed_memory()
    return load_runner(predictor.model, predictor.device, predictor.precision)


class _MemoizingRunner(CascadeRunner):
    """Shares network results between the cascades of several outputs on one image."""

    def __init__(self, runner: CascadeRunner, outputs: Sequence[str]) -> None:
        self._runner = runner
        self._outputs = tuple(outputs)
        self._screen_scores: dict[Window, np.ndarray] = {}
        self._verifier_scores: dict[bytes, np.ndarray] = {}
        self._segmentations: dict[Window, np.ndarray] = {}

    @property
    @override
    def spec(self) -> ModelSpec:
        return self._runner.spec

    @property
    @override
    def batching(self) -> Batching:
        return self._runner.batching

    @property
    @override
    def out_of_memory_error(self) -> type[Exception]:
        return self._runner.out_of_memory_error

    @override
    def upload_image(self, pixels: np.ndarray) -> Any:
        return self._runner.upload_image(pixels)

    @override
    def screen_window(self, image: Any, window: Window) -> np.ndarray:
        if window not in self._screen_scores:
            self._screen_scores[window] = self._runner.screen_window(image, window)
        return self._screen_scores[window]

    @override
    def verify_cells(self, image: Any, cells: np.ndarray) -> np.ndarray:
        key = cells.tobytes()
        if key not in self._verifier_scores:
            self._verifier_scores[key] = self._runner.verify_cells(image, cells)
        return self._verifier_scores[key]

    @override
    def segment_crops(
        self, image: Any, crops: Sequence[Window], outputs: Sequence[str]
    ) -> np.ndarray:
        if new_crops := [crop for crop in crops if crop not in self._segmentations]:
            results = self._runner.segment_crops(image, new_crops, self._outputs)
            self._segmentations.update(zip(new_crops, results, strict=True))
        output_indices = [self._outputs.index(output) for output in outputs]
        return np.stack([self._segmentations[crop][output_indices] for crop in crops])

    @override
    def segment_pixels(self, crops: np.ndarray, outputs: Sequence[str]) -> np.ndarray:
        return self._runner.segment_pixels(crops, outputs)

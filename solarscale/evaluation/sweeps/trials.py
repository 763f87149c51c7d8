"""Training and scoring trials. A trial's key hashes its inputs, so a rerun skips finished ones."""

import json
from dataclasses import dataclass, field
from typing import Any

from solarscale.core.errors import Message, SolarscaleError
from solarscale.core.executor import IN_PROCESS
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_url
from solarscale.core.progress import ProgressCallback, ProgressEvent, ignore_progress
from solarscale.core.storage import StoragePrefix
from solarscale.datasets.chips import Dataset
from solarscale.evaluation.accumulator import Scores
from solarscale.evaluation.evaluator import Evaluator, plan_evaluation
from solarscale.evaluation.options import ScoringOptions
from solarscale.evaluation.predictor import Predictor
from solarscale.evaluation.sweeps.degradation import Degradation
from solarscale.models.artifact import SPEC_FILE, load_model
from solarscale.models.spec import ENSEMBLE_OUTPUT


@dataclass(frozen=True)
class TrainingTrial:
    """The training of one resolution's model.

    Attributes:
        gsd: The model's pixel size in meters.
        config: The keys of a training config.
        start_from: The model with the initial weights, if any.
        fingerprint: The digest of the config, the data and the initial weights.
    """

    gsd: float
    config: dict[str, Any] = field(repr=False)
    start_from: str | None
    fingerprint: str

    def __str__(self) -> str:
        return f"training at {self.gsd:g} m"

    @property
    def min_gsd(self) -> float | None:
        """The finest pixel size in meters that the model is also trained for, if any."""
        value = self.config.get("min_gsd")
        return None if value is None else float(value)

    @property
    def model_directory(self) -> str:
        """The model's directory, relative to the sweep's."""
        return f"models/{self.gsd:g}m-{self.fingerprint}"

    @property
    def key(self) -> str:
        """The file that exists once the trial has finished."""
        return f"{self.model_directory}/{SPEC_FILE}"

    def run(self, output_directory: StoragePrefix, device: str, progress: ProgressCallback) -> None:
        """Train the model in this process, and save it under `output_directory`."""
        from solarscale.training.train import train

        def report_progress(event: ProgressEvent) -> None:
            progress(event._replace(task=f"{event.task} at {self.gsd:g} m"))

        train(
            out=output_directory.get_location(self.model_directory),
            config=self.config,
            start_from=self.start_from,
            ray=IN_PROCESS.ray,
            device=device,
            progress=report_progress,
        )


@dataclass(frozen=True)
class ScoringTrial:
    """The evaluation of one model on one form of the test data.

    Attributes:
        training: The trial that produces the model.
        gsd: The pixel size, in meters, of the model's input.
        test_datasets: The test data.
        test_fingerprint: The digest of `test_datasets`.
        options: The scoring options.
        degradation: Applied to the model's input, if set.
    """

    training: TrainingTrial
    gsd: float
    test_datasets: tuple[Dataset, ...]
    test_fingerprint: str
    options: ScoringOptions
    degradation: Degradation | None = None

    def __str__(self) -> str:
        images = redact_url(self.test_datasets[0].images)
        return f"scoring the {self.training.gsd:g} m model on {images}"

    @property
    def key(self) -> str:
        """The file of the scores, which exists once the trial has finished."""
        degradation_text = self.degradation.fingerprint_text if self.degradation else None
        fingerprint = compute_fingerprint(
            self.training.fingerprint,
            self.gsd,
            self.test_fingerprint,
            self.options,
            degradation_text,
        )
        return f"trials/{fingerprint}.json"

    def run(self, output_directory: StoragePrefix, device: str, progress: ProgressCallback) -> None:
        """Score the ensemble in this process, and write the scores under `output_directory`."""
        model = load_model(output_directory.get_location(self.training.model_directory))
        model = model.replace_spec(gsd=self.gsd)
        predictor = Predictor(
            model,
            use_screen=self.options.screen,
            device=device,
            precision=self.options.precision,
            include_members=False,
            degradation=self.degradation,
        )
        rules = self.options.build_rules(model.spec.classes, model.spec.postprocess)
        plans = [plan_evaluation(dataset, model.spec, self.gsd) for dataset in self.test_datasets]
        accumulators = Evaluator(predictor, rules).run_plans(plans).build_accumulators()
        scores = accumulators[ENSEMBLE_OUTPUT].compute_scores()
        output_directory.write(self.key, json.dumps(scores).encode())

    def read_scores(self, output_directory: StoragePrefix) -> Scores:
        """Read the `pixel` and `object` scores of the finished trial."""
        return dict(json.loads(output_directory.read(self.key)))


type SweepTrial = TrainingTrial | ScoringTrial


def run_trial(
    output_directory: StoragePrefix,
    device: str,
    trial: SweepTrial,
    progress: ProgressCallback = ignore_progress,
) -> Message | None:
    """Run a trial without letting its failure stop the others.

    Args:
        output_directory: The sweep's directory.
        device: The device option.
        trial: The trial to run.
        progress: Receives the events of a training trial.

    Returns:
        The error message, or None on success.
    """
    try:
        trial.run(output_directory, device, progress)
    except (SolarscaleError, OSError, RuntimeError, MemoryError) as error:
        return Message(f"{trial}: ", error)
    return None

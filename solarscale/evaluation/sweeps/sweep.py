"""The `sweep` command: measure how accuracy depends on resolution and on flight speed."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from solarscale.core.csv_output import encode_csv
from solarscale.core.errors import IncompleteError, Message
from solarscale.core.executor import IN_PROCESS, SERIAL_EXECUTOR, ExecutionMode, open_executor
from solarscale.core.locations import Location
from solarscale.core.plotting import encode_png
from solarscale.core.progress import ProgressCallback, ProgressEvent, ignore_progress
from solarscale.core.storage import StoragePrefix, check_output_directory
from solarscale.core.system import get_cpu_count
from solarscale.evaluation.sweeps.config import read_sweep_config
from solarscale.evaluation.sweeps.planning import plan_rows
from solarscale.evaluation.sweeps.tables import SweepTable, build_tables
from solarscale.evaluation.sweeps.trials import ScoringTrial, SweepTrial, TrainingTrial, run_trial
from solarscale.models.runner import check_device

_RESULT_FILE = "sweep.json"
_MAX_REPORTED_ERRORS = 10


@dataclass
class SweepResult:
    """The tables of a sweep, and what this call did.

    Attributes:
        out: The sweep's directory.
        resolution: The scores of each resolution's model at that resolution.
        matrix: The scores of each model at each resolution.
        motion: The scores under simulated and real motion blur.
        trials_run: Trials that this call completed.
        trials_skipped: Trials that an earlier call had completed.
        trials_failed: Trials that failed, or whose training trial failed.
        seconds: The duration of this call.
        errors: One message per trial that ran and failed.
    """

    out: str
    resolution: SweepTable = field(default_factory=list)
    matrix: SweepTable = field(default_factory=list)
    motion: SweepTable = field(default_factory=list)
    trials_run: int = 0
    trials_skipped: int = 0
    trials_failed: int = 0
    seconds: float = 0
    errors: list[str] = field(default_factory=list)


def sweep(
    config: Location | Mapping[str, Any],
    *,
    out: Location,
    data_root: Location | None = None,
    ray: str | None = None,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
) -> SweepResult:
    """Run the trials that `out` does not yet contain, and write the tables and plots.

    Args:
        config: A `SweepConfig`, as a YAML file or a mapping.
        out: A new directory, or that of a sweep to resume.
        data_root: The base of the config's relative paths. The default is the config's directory.
        ray: `off`, `local`, or the address of a cluster. By default, trials run in sequence on a
            GPU, and in parallel on a local Ray on CPUs.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        progress: Called after each trial, and during in-process training.

    Returns:
        The tables and the trial counts.

    Raises:
        InputError: An input is invalid. Nothing has been written.
        IncompleteError: Some trials failed. The finished ones are kept.
    """
    start_time = time.perf_counter()
    directory = StoragePrefix.from_location(out)
    check_output_directory(directory, partial(directory.exists, _RESULT_FILE))
    mode = ExecutionMode(ray)
    check_device(device, mode)
    rows = plan_rows(read_sweep_config(config, data_root))

    trainings = {row.trial.training.key: row.trial.training for row in rows}
    scorings = {row.trial.key: row.trial for row in rows}
    pending_trainings = [trial for key, trial in trainings.items() if not directory.exists(key)]
    pending_scorings = [trial for key, trial in scorings.items() if not directory.exists(key)]
    pending_count = len(pending_trainings) + len(pending_scorings)
    mode = _resolve_mode(mode, device, pending_count)
    outcomes = _run_trials(directory, pending_trainings, pending_scorings, mode, device, progress)

    completed_count = outcomes.count(None)
    result = SweepResult(
        out=str(directory),
        **build_tables(rows, directory),
        trials_run=completed_count,
        trials_skipped=len(trainings) + len(scorings) - pending_count,
        trials_failed=pending_count - completed_count,
        seconds=time.perf_counter() - start_time,
        errors=[error for error in outcomes if error],
    )
    _write_result(directory, result)
    if result.errors:
        raise IncompleteError(
            *(Message(error, "\n") for error in result.errors[:_MAX_REPORTED_ERRORS]),
            "The other trials are kept. Fix the cause and run the same command again.",
            result=result,
        )
    return result


def _resolve_mode(mode: ExecutionMode, device: str, pending_count: int) -> ExecutionMode:
    if not pending_count:
        return IN_PROCESS
    if mode.is_cluster:
        return mode
    from solarscale.models.device import resolve_device

    is_cpu = resolve_device(device).type == "cpu"
    return mode.resolve_default(prefer_ray=is_cpu and min(get_cpu_count(), pending_count) > 1)


def _run_trials(
    directory: StoragePrefix,
    trainings: Sequence[TrainingTrial],
    scorings: Sequence[ScoringTrial],
    mode: ExecutionMode,
    device: str,
    progress: ProgressCallback,
) -> list[Message | None]:
    """Run the training trials, then the scoring trials whose model exists."""
    executor_context: AbstractContextManager[Executor]
    if mode.uses_ray:
        executor_context = open_executor(mode, device=device)
        task = partial(run_trial, directory, device)
    else:
        executor_context = nullcontext(SERIAL_EXECUTOR)
        task = partial(run_trial, directory, device, progress=progress)
    with executor_context as executor:
        if not directory.exists(_RESULT_FILE):
            # This marks the directory as a sweep, so that an interrupted call can resume.
            directory.write(_RESULT_FILE, b"{}\n")
        outcomes = _run_stage("Training trials", trainings, task, executor, progress)
        ready_scorings = [trial for trial in scorings if directory.exists(trial.training.key)]
        return outcomes + _run_stage("Scoring trials", ready_scorings, task, executor, progress)


def _run_stage(
    label: str,
    trials: Sequence[SweepTrial],
    task: Callable[[SweepTrial], Message | None],
    executor: Executor,
    progress: ProgressCallback,
) -> list[Message | None]:
    if not trials:
        return []
    progress(ProgressEvent(label, 0, len(trials)))
    outcomes = []
    for outcome in executor.map(task, trials):
        outcomes.append(outcome)
        progress(ProgressEvent(label, len(outcomes), len(trials)))
    return outcomes


def _write_result(directory: StoragePrefix, result: SweepResult) -> None:
    from solarscale.evaluation.sweeps.plots import PLOT_FUNCTIONS

    for name, plot_table in PLOT_FUNCTIONS.items():
        if table := getattr(result, name):
            directory.write(f"{name}.csv", encode_csv(list(table[0]), table))
            directory.write(f"{name}.png", encode_png(plot_table(table)))
        else:
            # The files of an earlier config must not be mistaken for results of this one.
            directory.delete(
                [key for key in (f"{name}.csv", f"{name}.png") if directory.exists(key)]
            )
    directory.write(_RESULT_FILE, json.dumps(asdict(result), indent=2).encode() + b"\n")

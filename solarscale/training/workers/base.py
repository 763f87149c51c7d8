"""The interface of a training worker, and the checkpoint format."""

import io
from typing import Any, NotRequired, Protocol, TypedDict

import torch
from torch import Tensor, nn

from solarscale.core.progress import ProgressEvent

STATE_FILE = "state.pt"


class OutputMetrics(TypedDict):
    """The mean loss, accuracy and panel IoU of one output over an epoch."""

    loss: float
    accuracy: float
    iou: float


class EpochRecord(TypedDict):
    """The metrics of each output in one epoch of a stage. `epoch` starts at 1."""

    stage: str
    epoch: int
    training: dict[str, OutputMetrics]
    validation: dict[str, OutputMetrics]


class BestEpoch(TypedDict):
    """The epoch with the lowest validation loss, for early stopping. `epoch` starts at 0."""

    loss: float
    epoch: int
    weights: dict[str, Tensor]


class TrainingState(TypedDict):
    """The contents of `STATE_FILE`. The last three keys are present only within a stage.

    Attributes:
        weights: The state dict of `Networks`.
        history: One record per completed epoch.
        finished: The names of the completed stages.
        optimiser: The optimizer's state dict.
        best: The best epoch, or None without early stopping.
        false_alarms: The entries of the hard negative buffer.
    """

    weights: dict[str, Tensor]
    history: list[EpochRecord]
    finished: list[str]
    optimiser: NotRequired[dict[str, Any]]
    best: NotRequired[BestEpoch | None]
    false_alarms: NotRequired[Tensor]


class Worker(Protocol):
    """One process of a data-parallel run.

    Attributes:
        rank: This worker's index, from 0.
        world_size: The number of workers.
        device: This worker's device.
    """

    rank: int
    world_size: int
    device: torch.device

    def wrap_module(self, module: nn.Module) -> nn.Module:
        """Return `module`, wrapped so that its gradients are averaged across workers."""

    def sum_across_workers(self, values: Tensor) -> Tensor:
        """Return the sum of every worker's `values`, which may be modified in place."""

    def load_checkpoint(self) -> TrainingState | None:
        """Return the latest checkpoint on the CPU, or None if there is none."""

    def save_checkpoint(self, state: TrainingState) -> None:
        """Store `state` as the latest checkpoint. Every worker must call it."""

    def report_progress(self, event: ProgressEvent) -> None:
        """Forward `event` to the caller of the run."""


def deserialize_state(data: bytes) -> TrainingState:
    """Parse the contents of `STATE_FILE` onto the CPU, without executing pickled code."""
    return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)

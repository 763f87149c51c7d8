"""Training in the calling process, without Ray."""

import io
from typing import override

import torch
from torch import Tensor, nn

from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.core.storage import StoragePrefix
from solarscale.training.workers.base import STATE_FILE, TrainingState, Worker, deserialize_state


class LocalWorker(Worker):
    """The only worker of a run. It keeps one checkpoint in `checkpoint_directory`."""

    rank = 0
    world_size = 1

    def __init__(
        self, device: torch.device, checkpoint_directory: StoragePrefix, progress: ProgressCallback
    ) -> None:
        self.device = device
        self._checkpoint_directory = checkpoint_directory
        self._progress = progress

    @override
    def wrap_module(self, module: nn.Module) -> nn.Module:
        return module

    @override
    def sum_across_workers(self, values: Tensor) -> Tensor:
        return values

    @override
    def load_checkpoint(self) -> TrainingState | None:
        if not self._checkpoint_directory.exists(STATE_FILE):
            return None
        return deserialize_state(self._checkpoint_directory.read(STATE_FILE))

    @override
    def save_checkpoint(self, state: TrainingState) -> None:
        buffer = io.BytesIO()
        torch.save(state, buffer)
        self._checkpoint_directory.write(STATE_FILE, buffer.getvalue())

    @override
    def report_progress(self, event: ProgressEvent) -> None:
        self._progress(event)

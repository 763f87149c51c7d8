"""Adapters for imported networks: their output conventions, and ONNX graphs."""

from functools import partial
from threading import Lock
from typing import Any, override

import numpy as np
import torch
from torch import Tensor, nn

from solarscale.models.backends.openvino_int8 import RequestPool, import_openvino
from solarscale.models.spec import OnnxSpec, PanelOutput

_MIN_PROBABILITY = 1e-7


def convert_to_panel_logits(values: Tensor, output: PanelOutput) -> Tensor:
    """Reduce a network's (batch, channel, y, x) `values` to logits of background and panel."""
    if output.is_probability:
        log_odds = values[:, output.panel_index].logit(_MIN_PROBABILITY)
    elif output.channel_count == 1 or output.is_multilabel:
        log_odds = values[:, output.panel_index]
    else:
        other_indices = [index for index in range(values.shape[1]) if index != output.panel_index]
        log_odds = values[:, output.panel_index] - values[:, other_indices].logsumexp(dim=1)
    return torch.stack([torch.zeros_like(log_odds), log_odds], dim=1)


def attach_panel_output(head: nn.Module, output: PanelOutput) -> None:
    """Make `head` return two classes. A hook is used, so its state dict keys stay the same."""
    head.register_forward_hook(partial(_convert_head_output, output))


def _convert_head_output(
    output: PanelOutput, head: nn.Module, inputs: object, values: Tensor
) -> Tensor:
    return convert_to_panel_logits(values, output)


class OnnxNetwork(nn.Module):
    """Runs an imported graph with OpenVINO, on the CPU and without gradients.

    Attributes:
        topology: The bytes of OpenVINO's XML file, as a tensor so that safetensors stores them.
        constants: The bytes of its weights.
    """

    topology: Tensor
    constants: Tensor

    def __init__(self, spec: OnnxSpec) -> None:
        super().__init__()
        self._output = spec.output
        self._pool: RequestPool | None = None
        self._pool_lock = Lock()
        self.register_buffer("topology", torch.zeros(spec.topology_bytes, dtype=torch.uint8))
        self.register_buffer("constants", torch.zeros(spec.constant_bytes, dtype=torch.uint8))

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        pool = self._get_pool()
        crops = pixels.float().contiguous().numpy()
        values = np.concatenate([pool.run_request(crop[None]) for crop in crops])
        return convert_to_panel_logits(torch.from_numpy(values), self._output)

    def _get_pool(self) -> RequestPool:
        with self._pool_lock:
            if self._pool is None:
                self._pool = RequestPool(self._read_graph(), torch.get_num_threads())
            return self._pool

    def _read_graph(self) -> Any:
        files = (self.topology.numpy().tobytes(), self.constants.numpy().tobytes())
        return import_openvino().Core().read_model(*files)

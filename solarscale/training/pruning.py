"""Structured pruning: removing the inner channels that the remaining ones can best replace."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from solarscale.core.errors import InputError
from solarscale.models.artifact import Model
from solarscale.models.networks.blocks import iter_blocks
from solarscale.models.networks.container import Networks
from solarscale.models.spec import SmpSpec
from solarscale.training.config import TrainingConfig

_RIDGE = 1e-6
"""Relative to the mean squared activation. It keeps dead channels from making a matrix singular."""


def check_pruning(model: Model, config: TrainingConfig) -> None:
    """Raise InputError if `prune_to` finds no block, or narrows a member that is not trained."""
    if config.prune_to == 1:
        return
    networks = Networks(model.spec)
    if not any(iter_blocks(networks)):
        raise InputError(
            "prune_to needs an smp member with a U-Net decoder, or a ResNet-18 or -34 encoder. "
            "Remove it from the config."
        )
    stage = config.ensemble_training
    for name in _select_wider_members(model, config.prune_to):
        is_trained = stage.epochs and stage.only in (None, name)
        if not is_trained and any(iter_blocks(networks.ensemble.members[name])):
            cause = f"only is '{stage.only}'" if stage.epochs else "epochs is 0"
            raise InputError(
                f"prune_to would leave the member '{name}' pruned but not retrained, because "
                f"ensemble_training.{cause}. Train that member, or remove prune_to."
            )


def _select_wider_members(model: Model, fraction: float) -> dict[str, SmpSpec]:
    return {
        name: member
        for name, member in model.spec.ensemble.members.items()
        if isinstance(member, SmpSpec) and member.inner_width_fraction > fraction
    }


@torch.no_grad()
def prune_model(model: Model, fraction: float, batches: Sequence[np.ndarray]) -> Model:
    """Narrow the blocks of the smp members, and refit the layers that read their inner channels.

    Args:
        model: The float model.
        fraction: The new `inner_width_fraction`. Members that are already narrower are unchanged.
        batches: Representative (crop, y, x, band) uint8 batches, of a valid crop size.

    Returns:
        The pruned model, which needs training to regain its accuracy.
    """
    networks = Networks.from_model(model)
    blocks = list(iter_blocks(networks))
    ensemble = model.spec.ensemble
    members = ensemble.members | {
        name: member.model_copy(update={"inner_width_fraction": fraction})
        for name, member in _select_wider_members(model, fraction).items()
    }
    model = model.replace_spec(ensemble=ensemble.model_copy(update={"members": members}))
    pruned_networks = Networks(model.spec)

    gram_matrices = _compute_gram_matrices(networks, [block.consumer for block in blocks], batches)
    state = networks.state_dict()
    for producer, norm, consumer in blocks:
        width = len(pruned_networks.get_parameter(f"{norm}.weight"))
        kernel_key = f"{consumer}.weight"
        is_kept, state[kernel_key] = _prune_kernel(
            state[kernel_key], gram_matrices[consumer], width
        )
        for key, tensor in state.items():
            if key.startswith((f"{producer}.", f"{norm}.")) and tensor.ndim:
                state[key] = tensor[is_kept]
    pruned_networks.load_state_dict(state)
    return replace(model, weights=pruned_networks.serialize_weights())


def _compute_gram_matrices(
    networks: Networks, layer_names: Sequence[str], batches: Sequence[np.ndarray]
) -> dict[str, Tensor]:
    """Return the (channel, channel) sum of outer products of each layer's input pixels."""
    # The matrix of a block beyond the encoder's depth stays zero.
    widths = {name: networks.get_parameter(f"{name}.weight").shape[1] for name in layer_names}
    matrices = {name: torch.zeros(width, width).double() for name, width in widths.items()}

    def add_inputs(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        values = inputs[0].transpose(0, 1).flatten(1)
        matrices[name] += values @ values.T

    for name in layer_names:
        networks.get_submodule(name).register_forward_pre_hook(partial(add_inputs, name))
    for batch in batches:
        networks.ensemble(torch.from_numpy(batch).permute(0, 3, 1, 2).float())
    return matrices


def _prune_kernel(kernel: Tensor, gram_matrix: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Remove input channels one at a time, by Optimal Brain Surgeon (Hassibi and Stork, 1992).

    Returns:
        The (channel,) mask of the `width` kept channels, and the least-squares kernel for them.
    """
    channel_count = len(gram_matrix)
    ridge = _RIDGE * gram_matrix.diag().mean().clamp_min(1)
    inverse = (gram_matrix + ridge * torch.eye(channel_count)).inverse()
    rows = kernel.transpose(0, 1).flatten(1).double()
    is_kept = torch.ones(channel_count, dtype=torch.bool)
    for _ in range(channel_count - width):
        removal_errors = rows.square().sum(dim=1) / inverse.diag()
        index = removal_errors.masked_fill(~is_kept, torch.inf).argmin()
        coefficients = inverse[:, index, None] / inverse[index, index]
        rows = rows - coefficients * rows[index]
        inverse = inverse - coefficients * inverse[index]
        is_kept[index] = False
    return is_kept, rows[is_kept].float().view(width, -1, *kernel.shape[2:]).transpose(0, 1)

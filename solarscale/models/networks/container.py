"""All networks of a model as one module, and their conversion to and from safetensors."""

import safetensors.torch
from torch import Tensor, nn

from solarscale.core.errors import InputError
from solarscale.models.artifact import RESTORE_HINT, SPEC_FILE, Model
from solarscale.models.networks.architectures import Cnn, Screen
from solarscale.models.networks.ensemble import Ensemble
from solarscale.models.spec import ModelSpec


class Networks(nn.Module):
    """The ensemble and the optional screen and verifier. Its state dict is the weights file."""

    def __init__(self, spec: ModelSpec, *, pretrained: bool = False) -> None:
        """Initialize weights randomly, or with `pretrained` the encoders' from ImageNet."""
        super().__init__()
        self.ensemble = Ensemble(spec, pretrained=pretrained)
        self.screen = Screen(spec, spec.screen) if spec.screen else None
        verifier = spec.separate_verifier
        self.verifier = Cnn(verifier, len(spec.bands), len(spec.classes)) if verifier else None

    @classmethod
    def from_model(cls, model: Model) -> Networks:
        """Build the networks of `model` with its weights, on the CPU and in evaluation mode.

        Raises:
            InputError: The weights do not match the spec.
        """
        networks = cls(model.spec)
        try:
            networks.load_state_dict(safetensors.torch.load(model.weights))
        except RuntimeError as error:
            raise InputError(
                f"{model.origin}: the weights do not match the architecture in {SPEC_FILE}. "
                f"{RESTORE_HINT}"
            ) from error
        return networks.eval()

    def transfer_weights(self, source: Model, prefixes: tuple[str, ...]) -> None:
        """Copy weights from another model, in place.

        Kernels for additional bands are zeroed. Other tensors of a different shape, such as the
        heads for a different class count, keep their initial values.

        Args:
            source: The model to copy from.
            prefixes: Only state dict keys that start with one of these are copied.
        """
        state = self.state_dict()
        for name, source_tensor in safetensors.torch.load(source.weights).items():
            if name not in state or not name.startswith(prefixes):
                continue
            target_tensor = state[name]
            if target_tensor.shape == source_tensor.shape:
                target_tensor.copy_(source_tensor)
            elif _differ_only_in_input_channels(target_tensor, source_tensor):
                channel_count = min(target_tensor.shape[1], source_tensor.shape[1])
                target_tensor.zero_()
                target_tensor[:, :channel_count] = source_tensor[:, :channel_count]

    def interpolate_ensemble(self, other: Networks, fraction: float) -> None:
        """Move the ensemble's weights and statistics `fraction` of the way to those of `other`."""
        other_state = other.ensemble.state_dict()
        for name, tensor in self.ensemble.state_dict().items():
            if tensor.is_floating_point():
                tensor.lerp_(other_state[name], fraction)

    def serialize_weights(self) -> bytes:
        """Return the safetensors file. Kernels are float16 to halve it; vectors keep their type."""
        state = {
            name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
            for name, tensor in self.state_dict().items()
        }
        return safetensors.torch.save(state)


def _differ_only_in_input_channels(first: Tensor, second: Tensor) -> bool:
    return first.ndim == second.ndim == 4 and first[:, 0].shape == second[:, 0].shape

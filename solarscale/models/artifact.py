"""The model directory: `model.json`, `weights.safetensors` and `int8/`. It holds no pickles."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from solarscale.core.config import validate_config
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import Location
from solarscale.core.storage import StoragePrefix
from solarscale.models.spec import FORMAT_VERSION, ModelSpec

SPEC_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
INT8_DIRECTORY = "int8"
STARTER_DIRECTORY = Path(__file__).parent / "starter"
RESTORE_HINT = "Restore the model directory, or train the model again."


@dataclass(frozen=True)
class Model:
    """The contents of a model directory. It is picklable, and needs no torch.

    Attributes:
        spec: The contents of `model.json`.
        weights: The float networks in safetensors format.
        int8_files: The quantized networks as OpenVINO files, by file name. May be empty.
        origin: The location to name in error messages.
    """

    spec: ModelSpec
    weights: bytes = field(repr=False)
    int8_files: dict[str, bytes] = field(default_factory=dict, repr=False)
    origin: str = "model"

    @property
    def files(self) -> dict[str, bytes]:
        """Every file except `model.json`, by its key in the model directory."""
        int8_files = {f"{INT8_DIRECTORY}/{name}": data for name, data in self.int8_files.items()}
        return {WEIGHTS_FILE: self.weights, **int8_files}

    @cached_property
    def checksums(self) -> dict[str, str]:
        """The SHA-256 digest of each of `files`."""
        return {key: hashlib.sha256(data).hexdigest() for key, data in self.files.items()}

    @cached_property
    def id(self) -> str:
        """A fingerprint of everything that can affect a prediction."""
        settings = self.spec.model_dump(mode="json", exclude={"training", "scores"})
        return compute_fingerprint(settings, self.checksums)

    def replace_spec(self, **fields: Any) -> Model:
        """Return a copy whose spec has the given `fields`. They are not validated."""
        return replace(self, spec=self.spec.model_copy(update=fields))

    def save(self, location: Location) -> None:
        """Write the model directory. `model.json` is written last, and marks it as complete."""
        directory = StoragePrefix.from_location(location)
        record = {**self.spec.model_dump(mode="json"), "sha256": self.checksums}
        for key, data in self.files.items():
            directory.write(key, data)
        directory.write(SPEC_FILE, json.dumps(record, indent=2).encode() + b"\n")


def load_model(location: Location | None = None) -> Model:
    """Read a model directory and verify its checksums.

    Args:
        location: A path or a URL. None or `starter` selects the packaged model.

    Returns:
        The model.

    Raises:
        InputError: The directory holds no model, is corrupt, or has a newer format.
    """
    if location is None or location == "starter":
        location = STARTER_DIRECTORY
    directory = StoragePrefix.from_location(location)
    try:
        record = json.loads(directory.read(SPEC_FILE))
        weights = directory.read(WEIGHTS_FILE)
        format_version = int(record["format_version"])
        expected_checksums = dict(record.pop("sha256"))
    except FileNotFoundError:
        raise InputError(
            f"{directory}: not a model directory, which contains {SPEC_FILE} and {WEIGHTS_FILE}. "
            "Use the output directory of 'solarscale train'."
        ) from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{directory}/{SPEC_FILE} is corrupt. {RESTORE_HINT}") from error
    if format_version > FORMAT_VERSION:
        raise InputError(
            f"{directory}: model format {format_version} is too new. Upgrade solarscale."
        )

    int8_files = {
        key.partition("/")[2]: directory.read(key)
        for key in directory.list_keys(INT8_DIRECTORY)
        if key in expected_checksums
    }
    spec = validate_config(ModelSpec, record, f"{directory}/{SPEC_FILE}")
    model = Model(spec, weights, int8_files, str(directory))
    for key in sorted({*expected_checksums, WEIGHTS_FILE}):
        if model.checksums.get(key) != expected_checksums.get(key):
            raise InputError(f"{directory}/{key} is missing or corrupt. {RESTORE_HINT}")
    return model

"""The check that a command may write a model into a directory."""

from solarscale.core.errors import InputError, Parameter
from solarscale.core.storage import StoragePrefix, check_output_directory
from solarscale.models.artifact import INT8_DIRECTORY, SPEC_FILE, WEIGHTS_FILE
from solarscale.training.curves import CURVES_CSV_FILE, CURVES_PNG_FILE

_PARTIAL_OUTPUT_NAMES = {CURVES_CSV_FILE, CURVES_PNG_FILE, WEIGHTS_FILE, INT8_DIRECTORY}
"""What a run leaves in its output directory if it is interrupted while saving."""


def check_model_directory(
    directory: StoragePrefix, *, overwrite: bool, is_resuming: bool = False
) -> None:
    """Raise InputError if `directory` has unrelated files, or a model without `overwrite`.

    Args:
        directory: The output directory.
        overwrite: Whether a complete model may be replaced.
        is_resuming: Whether an interrupted run may have left some of a model's files.
    """

    def is_previous_output() -> bool:
        if directory.exists(SPEC_FILE):
            return True
        names = {key.partition("/")[0] for key in directory.list_keys()}
        return not names or (names <= _PARTIAL_OUTPUT_NAMES and is_resuming)

    check_output_directory(directory, is_previous_output)
    if directory.exists(SPEC_FILE) and not overwrite:
        raise InputError(
            Parameter("out", directory.location),
            " already contains a model. Use a new directory, or ",
            Parameter("overwrite", True),
            ".",
        )

"""Progress events of long-running commands."""

from collections.abc import Callable
from typing import NamedTuple


class ProgressEvent(NamedTuple):
    """`done` of `total` units of `task` are complete. `note` holds details such as a rate."""

    task: str
    done: int
    total: int
    note: str = ""


ProgressCallback = Callable[[ProgressEvent], None]


def ignore_progress(event: ProgressEvent) -> None:
    """Discard `event`. This is the default callback of the Python API."""

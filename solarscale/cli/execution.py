"""Running a command: its result on stdout, progress and errors on stderr, and its exit code."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any

from typer import Context, Exit

from solarscale.cli.messages import MessageLogFormatter, format_cli_parameter, render_messages
from solarscale.core.errors import IncompleteError, InputError, ParameterFormatter, ReadError
from solarscale.core.locations import redact_external_text
from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.core.write_errors import convert_write_error

EXIT_INVALID_INPUT = 2
EXIT_INCOMPLETE = 3

_LOG_INTERVAL_SECONDS = 15


def execute_command[R](
    context: Context,
    operation: Callable[[ProgressCallback], R],
    format_summary: Callable[[R], str],
    as_json: bool,
) -> R:
    """Run `operation` and print its result.

    Args:
        context: The running command, whose options are used to render parameters in messages.
        operation: Calls the Python API with a progress callback, and returns a dataclass.
        format_summary: Formats the result as text.
        as_json: Print the result as one JSON object instead of the summary.

    Returns:
        The result of `operation`.

    Raises:
        Exit: With code 2 if the input is invalid or unreadable, or 3 if the work is incomplete.
    """
    format_parameter = partial(format_cli_parameter, context.command)
    _configure_logging(format_parameter)
    try:
        with redirect_stdout(sys.stderr), _open_progress_display() as progress:
            result = _call_operation(operation, progress)
    except (InputError, ReadError, IncompleteError) as error:
        message = redact_external_text(error.message.render(format_parameter))
        print(f"error: {message}", file=sys.stderr)
        if not isinstance(error, IncompleteError):
            raise Exit(EXIT_INVALID_INPUT) from None
        if error.result and as_json:
            print(_format_json(render_messages(error.result, format_parameter)))
        raise Exit(EXIT_INCOMPLETE) from None
    format_result = _format_json if as_json else format_summary
    print(format_result(render_messages(result, format_parameter)))
    return result


def _call_operation[R](operation: Callable[[ProgressCallback], R], progress: ProgressCallback) -> R:
    """Temporary files are written without `StoragePrefix`, so their errors are converted here."""
    try:
        return operation(progress)
    except OSError as error:
        if converted_error := convert_write_error(error):
            raise converted_error from None
        raise


def _format_json(result: Any) -> str:
    return json.dumps(asdict(result), default=str)


def _configure_logging(format_parameter: ParameterFormatter) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(MessageLogFormatter(format_parameter))
    logger = logging.getLogger("solarscale")
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.INFO)


@contextmanager
def _open_progress_display() -> Iterator[ProgressCallback]:
    """Yield a callback that draws progress bars on a terminal, and otherwise prints lines."""
    if not sys.stderr.isatty():
        yield _ProgressLinePrinter()
        return
    from rich.console import Console
    from rich.progress import Progress, TaskID, TextColumn

    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}"))
    with Progress(*columns, console=Console(stderr=True)) as bars:
        task_ids: dict[str, TaskID] = {}

        def update_bar(event: ProgressEvent) -> None:
            if event.task not in task_ids:
                task_ids[event.task] = bars.add_task(event.task, note="", completed=event.done)
            task_id = task_ids[event.task]
            bars.update(task_id, completed=event.done, total=event.total, note=event.note)

        yield update_bar


class _ProgressLinePrinter:
    """Prints a line for the first and last event of a task, and at intervals in between."""

    def __init__(self) -> None:
        self._start_by_task: dict[str, tuple[float, int]] = {}
        self._last_print_time = 0.0

    def __call__(self, event: ProgressEvent) -> None:
        current_time = time.monotonic()
        is_first = event.task not in self._start_by_task
        if is_first:
            self._start_by_task[event.task] = (current_time, event.done)
        is_due = current_time - self._last_print_time > _LOG_INTERVAL_SECONDS
        if not (is_first or is_due or event.done == event.total):
            return
        self._last_print_time = current_time
        parts = [f"{event.task}: {event.done}/{event.total}", event.note]
        start_time, start_count = self._start_by_task[event.task]
        if start_count < event.done < event.total:
            seconds_per_unit = (current_time - start_time) / (event.done - start_count)
            remaining_seconds = seconds_per_unit * (event.total - event.done)
            parts.append(f"{timedelta(seconds=round(remaining_seconds))} left")
        print(", ".join(filter(None, parts)), file=sys.stderr, flush=True)

"""Writing the metrics file of a job, however the job ends."""

import logging
import time
from pathlib import PurePosixPath
from types import TracebackType
from typing import Self

from solarscale.atlas.manifest import MANIFEST_KEY
from solarscale.atlas.store import Atlas
from solarscale.core.config_files import ConfigInput
from solarscale.core.errors import IncompleteError, InputError, Parameter, SolarscaleError
from solarscale.core.locations import Location, make_absolute
from solarscale.core.output_files import OutputFile
from solarscale.core.storage import StoragePrefix, split_location
from solarscale.core.write_errors import convert_write_error
from solarscale.pipeline.config import find_atlas_location
from solarscale.pipeline.metrics import JobStatus, format_metrics, parse_last_success
from solarscale.pipeline.results import RunResult

_SUFFIX = ".prom"

_logger = logging.getLogger(__name__)


class MetricsWriter:
    """A context manager around a job. On exit it writes the file that `prepare_file` was given.

    Attributes:
        result: The job's result, which is set as soon as it exists.
    """

    def __init__(self, config: ConfigInput, *, dry_run: bool, overwrite: bool) -> None:
        """A dry run validates the file, and leaves the metrics of the last real job in it."""
        self._config = config
        self._dry_run = dry_run
        self._overwrite = overwrite
        self.result: RunResult | None = None
        self._file: OutputFile | None = None
        self._atlas: Atlas | None = None
        self._start_time = time.time()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """A failed write is only a warning, so that it never hides the job's own outcome."""
        if self._file is None or self._dry_run:
            return
        name = PurePosixPath(self._file.key).stem
        status = self._get_status(error)
        try:
            if self._is_in_uncommitted_atlas(self._file):
                return
            # It is read again because an overlapping job may have completed in the meantime.
            last_success = self._read_last_success(self._file) or 0
            data = format_metrics(name, status, self.result, self._start_time, last_success)
            self._file.write(data)
        except (SolarscaleError, OSError) as write_error:
            _logger.warning("warning: %s was not written: %s", self._file, write_error)

    def prepare_file(self, location: Location) -> None:
        """Validate the destination.

        Raises:
            InputError: `location` is not a writable `.prom` file, or it has other contents than
                a job's metrics and `overwrite` is false.
        """
        _, name = split_location(make_absolute(location))
        if PurePosixPath(name).suffix != _SUFFIX:
            raise InputError(
                Parameter("metrics", location),
                f" must be a {_SUFFIX} file, such as solarscale{_SUFFIX}.",
            )
        file = OutputFile.prepare(location, "run", overwrite=True)
        if not self._overwrite and self._read_last_success(file) is None:
            OutputFile.prepare(location, "run")
        self._file = file

    def set_atlas(self, atlas: Atlas) -> None:
        """Raise InputError, and write no file, if the destination is among the atlas's files."""
        file = self._file
        self._file = None
        if file:
            atlas.validate_output_location(file.prefix.get_location(file.key), "metrics")
        self._file = file
        self._atlas = atlas

    def _is_in_uncommitted_atlas(self, file: OutputFile) -> bool:
        """Any file in a directory without a manifest makes the next job reject it as `out`."""
        if self._atlas:
            root = self._atlas.root
        elif location := find_atlas_location(self._config):
            root = StoragePrefix.from_location(location)
        else:
            return file.prefix.is_empty()  # Without `out`, any empty directory may be the atlas.
        is_in_atlas = file.prefix.get_location(file.key).startswith(f"{root.location}/")
        return is_in_atlas and not root.exists(MANIFEST_KEY)

    def _get_status(self, error: BaseException | None) -> JobStatus:
        if isinstance(error, OSError):
            error = convert_write_error(error) or error
        match error:
            case None:
                return "held" if self.result and self.result.status == "held" else "complete"
            case IncompleteError():
                return "incomplete"
            case SolarscaleError():
                return "rejected"
            case KeyboardInterrupt() | SystemExit():
                return "interrupted"
            case _:
                return "crashed"

    @staticmethod
    def _read_last_success(file: OutputFile) -> float | None:
        try:
            return parse_last_success(file.prefix.read(file.key))
        except FileNotFoundError:
            return None

"""Writing a command's output file without replacing a file of the user's.

Each output has a hidden record beside it, with the command and the SHA-256 of what it wrote. The
record is a file so that it works for every format, in buckets, and from any machine.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, make_absolute, redact_url
from solarscale.core.range_reads import SeekableFile
from solarscale.core.storage import StoragePrefix, split_location

_READ_BYTES = 16 << 20


@dataclass(frozen=True)
class OutputFile:
    """A destination that is absent, empty, or the unmodified output of the same command.

    Attributes:
        prefix: The directory or bucket.
        key: The file's key in `prefix`.
        command: The command that writes it, such as `review labels`.
        overwrite: Whether to replace any existing file.
    """

    prefix: StoragePrefix
    key: str
    command: str
    overwrite: bool = False

    @classmethod
    def prepare(cls, location: Location, command: str, *, overwrite: bool = False) -> Self:
        """Validate a destination. Call it for every output before writing the first.

        Args:
            location: The file's path or URL.
            command: The command that writes it.
            overwrite: Whether to replace any existing file.

        Returns:
            The destination. Nothing has been written.

        Raises:
            InputError: `location` is not writable, is a directory, or must not be replaced.
        """
        output = cls(*split_location(make_absolute(location)), command, overwrite)
        output.prefix.check_writable()
        if not output.prefix.is_remote and Path(output.prefix.location, output.key).is_dir():
            raise InputError(f"{output} is a directory. Use a file name.")
        output._check_replaceable()
        return output

    def __str__(self) -> str:
        return redact_url(self.prefix.get_location(self.key))

    def write(self, data: bytes | Path) -> None:
        """Atomically replace the file with bytes, or with the contents of a local file.

        Raises:
            InputError: The file was created or modified after `prepare`.
        """
        if isinstance(data, Path):
            digest = _compute_digest(*split_location(make_absolute(data)))
        else:
            digest = hashlib.sha256(data).hexdigest()
        # The record lists both versions and is written first, so an interruption leaves it valid.
        digests = [*self._check_replaceable(), digest]
        record = {"command": self.command, "sha256": digests}
        self.prefix.write(self._record_key, json.dumps(record).encode())
        self.prefix.write(self.key, data)

    def delete(self) -> None:
        """Delete the file and its record, if they exist.

        Raises:
            InputError: The file was created or modified after `prepare`.
        """
        self._check_replaceable()
        self.prefix.delete(list(filter(self.prefix.exists, [self.key, self._record_key])))

    @property
    def _record_key(self) -> str:
        directory, separator, name = self.key.rpartition("/")
        return f"{directory}{separator}.{name}.solarscale"

    def _read_recorded_digests(self) -> list[str]:
        try:
            record = json.loads(self.prefix.read(self._record_key))
            return list(record["sha256"]) if record["command"] == self.command else []
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return []

    def _check_replaceable(self) -> list[str]:
        """Return the digest of the existing output, if it had to be verified."""
        if self.overwrite or not self.prefix.exists(self.key):
            return []
        if not self.prefix.read_metadata(self.key)["size"]:
            return []
        recorded_digests = self._read_recorded_digests()
        if not recorded_digests:
            cause = f"exists, and there is no record that {self.command} wrote it"
        elif (digest := _compute_digest(self.prefix, self.key)) not in recorded_digests:
            cause = f"was modified after {self.command} wrote it"
        else:
            return [digest]
        raise InputError(
            f"{self} {cause}. Move it, use another location, or set ",
            Parameter("overwrite", True),
            " to replace it.",
        )


def _compute_digest(prefix: StoragePrefix, key: str) -> str:
    file = SeekableFile(prefix, key)
    digest = hashlib.sha256()
    while data := file.read(_READ_BYTES):
        digest.update(data)
    return digest.hexdigest()

"""What all providers' buckets have in common."""

import os
from abc import ABC, abstractmethod
from datetime import UTC, datetime, timedelta
from typing import Any, ClassVar

from obstore.store import ObjectStore


class Bucket(ABC):
    """The settings of one bucket, and what this process's requests have revealed about it.

    Attributes:
        name: The name of the bucket or container.
        region: The region, if the provider's requests need one.
        prefers_unsigned: Whether a read is first sent without credentials.
        is_verified: Whether a read has succeeded since the last failure of any remote operation.
    """

    GDAL_PREFIX: ClassVar[str]
    CREDENTIALS_HINT: ClassVar[str]
    """How to provide credentials, as a sentence."""
    UNSIGNED_VARIABLES: ClassVar[tuple[str, ...]] = ()

    def __init__(self, name: str) -> None:
        self.name = name
        self.region: str | None = None
        self.prefers_unsigned = is_variable_enabled(*self.UNSIGNED_VARIABLES)
        self.is_verified = False

    @property
    def signs_reads(self) -> bool:
        """Whether a read is first sent with credentials."""
        return not self.prefers_unsigned and self.has_credentials()

    @abstractmethod
    def has_credentials(self) -> bool:
        """Return whether requests can be signed."""

    @abstractmethod
    def create_store(self, prefix: str | None, *, is_signed: bool, **options: Any) -> ObjectStore:
        """Create a client for the keys under `prefix`, with obstore's generic `options`."""

    @abstractmethod
    def build_gdal_options(self) -> dict[str, str]:
        """Return GDAL's options for a read. Unused ones are empty, to override the environment."""

    def update_region(self, error: Exception) -> None:
        """Look up `region` if `error` suggests that it is wrong."""
        return

    def get_denial_hint(self) -> str:
        """Return the remedy for a denied request."""
        if self.has_credentials():
            return "Check or renew the credentials."
        return f"No credentials were found, so the request was unsigned. {self.CREDENTIALS_HINT}"


def get_variable(*names: str) -> str | None:
    """Return the first non-empty value among the environment variables `names`."""
    return next(filter(None, map(os.environ.get, names)), None)


def is_variable_enabled(*names: str) -> bool:
    """Return whether any of the environment variables `names` has a true value."""
    return any(os.environ.get(name, "").lower() in ("yes", "true", "on", "1") for name in names)


def add_expiry(credentials: dict[str, Any]) -> Any:
    """Give `credentials` a short lifetime, so that obstore asks again and sees each renewal."""
    return credentials | {"expires_at": datetime.now(UTC) + timedelta(minutes=1)}

"""Azure Blob Storage containers, configured from obstore's, GDAL's or the Azure CLI's variables."""

import threading
import time
from abc import abstractmethod
from functools import cached_property
from typing import Any, NamedTuple, override

from obstore.store import AzureStore, ObjectStore

from solarscale.core.buckets.base import Bucket, add_expiry, get_variable
from solarscale.core.errors import StorageError

_SCOPE = "https://storage.azure.com/.default"
_RENEWAL_MARGIN_S = 300
_GDAL_OPTION_BY_KIND = {
    "access_key": "AZURE_STORAGE_ACCESS_KEY",
    "sas_token": "AZURE_STORAGE_SAS_TOKEN",
    "token": "AZURE_STORAGE_ACCESS_TOKEN",
}
_VARIABLES_BY_KIND = {
    "token": ("AZURE_STORAGE_TOKEN", "AZURE_STORAGE_ACCESS_TOKEN"),
    "access_key": (
        "AZURE_STORAGE_ACCOUNT_KEY",
        "AZURE_STORAGE_ACCESS_KEY",
        "AZURE_STORAGE_MASTER_KEY",
        "AZURE_STORAGE_KEY",
    ),
    "sas_token": ("AZURE_STORAGE_SAS_KEY", "AZURE_STORAGE_SAS_TOKEN", "AZURE_SAS"),
}
_CONNECTION_FIELD_BY_KIND = {"access_key": "accountkey", "sas_token": "sharedaccesssignature"}


class AzureSecret(NamedTuple):
    """A credential.

    Attributes:
        kind: obstore's name for it: `access_key`, `sas_token` or `token`.
        value: The key or token.
        expiry_time: The POSIX time at which it expires.
    """

    kind: str
    value: str
    expiry_time: float = float("inf")


class AzureContainer(Bucket):
    """A container whose secret is fetched on first use, and again shortly before it expires."""

    GDAL_PREFIX = "/vsiaz/"

    def __init__(self, name: str, account: str, endpoint: str) -> None:
        super().__init__(name)
        self._account = account
        self._endpoint = endpoint.rstrip("/")
        self._secret: AzureSecret | None = None
        self._secret_lock = threading.Lock()

    @abstractmethod
    def fetch_secret(self) -> AzureSecret:
        """Return a new secret."""

    def _get_secret(self) -> AzureSecret:
        with self._secret_lock:
            if not self._secret or self._secret.expiry_time - _RENEWAL_MARGIN_S < time.time():
                self._secret = self.fetch_secret()
            return self._secret

    @override
    def create_store(self, prefix: str | None, *, is_signed: bool, **options: Any) -> ObjectStore:
        def provide_credentials() -> Any:
            secret = self._get_secret()
            return add_expiry({secret.kind: secret.value})

        return AzureStore(
            self.name,
            prefix=prefix,
            account_name=self._account,
            endpoint=self._endpoint,
            skip_signature=not is_signed,
            credential_provider=provide_credentials,
            **options,
        )

    @override
    def build_gdal_options(self) -> dict[str, str]:
        options = dict.fromkeys(_GDAL_OPTION_BY_KIND.values(), "") | {
            "AZURE_STORAGE_CONNECTION_STRING": "",
            "AZURE_SAS": "",
            "AZURE_STORAGE_ACCOUNT": self._account,
            "CPL_AZURE_ENDPOINT": self._endpoint,
            "AZURE_NO_SIGN_REQUEST": "YES",
        }
        if self.signs_reads:
            secret = self._get_secret()
            options[_GDAL_OPTION_BY_KIND[secret.kind]] = secret.value
            options["AZURE_NO_SIGN_REQUEST"] = "NO"
        return options


class UserContainer(AzureContainer):
    """A container that is accessed with the user's key, SAS token or Entra ID identity."""

    CREDENTIALS_HINT = "Run `az login`, or set AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN."
    UNSIGNED_VARIABLES = ("AZURE_NO_SIGN_REQUEST", "AZURE_SKIP_SIGNATURE")

    def __init__(self, authority: str) -> None:
        """Configure `CONTAINER` or `CONTAINER@ACCOUNT.dfs.core.windows.net`."""
        name, _, host = authority.partition("@")
        connection = _parse_connection_string()
        default_account = connection.get("accountname") or get_variable(
            "AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT"
        )
        account = host.partition(".")[0] or default_account
        if not account:
            raise StorageError(
                f"az://{name} has no storage account. Set AZURE_STORAGE_ACCOUNT or "
                "AZURE_STORAGE_CONNECTION_STRING."
            )
        suffix = connection.get("endpointsuffix", "core.windows.net")
        endpoint = "https://" + (host.replace(".dfs.", ".blob.") or f"{account}.blob.{suffix}")
        self._static_secret = None
        if default_account in (None, account):  # One account's key is not sent to another.
            self._static_secret = _find_static_secret(connection)
            variable = get_variable("AZURE_STORAGE_ENDPOINT", "AZURE_ENDPOINT")
            endpoint = connection.get("blobendpoint") or variable or endpoint
        super().__init__(name, account, endpoint)

    @cached_property
    def _identity(self) -> Any:
        """The Entra ID credential, or None if none of its sources provides a token."""
        from azure.core.exceptions import ClientAuthenticationError
        from azure.identity import ClientSecretCredential, DefaultAzureCredential

        # azure-identity reads these variables only without STORAGE in their names.
        tenant_id = get_variable("AZURE_STORAGE_TENANT_ID", "AZURE_TENANT_ID")
        client_id = get_variable("AZURE_STORAGE_CLIENT_ID", "AZURE_CLIENT_ID")
        client_secret = get_variable("AZURE_STORAGE_CLIENT_SECRET", "AZURE_CLIENT_SECRET")
        if tenant_id and client_id and client_secret:
            return ClientSecretCredential(tenant_id, client_id, client_secret)
        identity = DefaultAzureCredential()
        try:
            identity.get_token(_SCOPE)
        except ClientAuthenticationError:
            return None
        return identity

    @override
    def has_credentials(self) -> bool:
        with self._secret_lock:
            return bool(self._static_secret or self._identity)

    @override
    def fetch_secret(self) -> AzureSecret:
        if self._static_secret:
            return self._static_secret
        token = self._identity.get_token(_SCOPE)
        return AzureSecret("token", token.token, token.expires_on)


def _parse_connection_string() -> dict[str, str]:
    fields = (get_variable("AZURE_STORAGE_CONNECTION_STRING") or "").split(";")
    pairs = (field.strip().partition("=") for field in fields)
    return {name.lower(): value for name, _, value in pairs}


def _find_static_secret(connection: dict[str, str]) -> AzureSecret | None:
    for kind, field in _CONNECTION_FIELD_BY_KIND.items():
        if field in connection:
            return AzureSecret(kind, connection[field].removeprefix("?"))
    for kind, names in _VARIABLES_BY_KIND.items():
        if value := get_variable(*names):
            return AzureSecret(kind, value.removeprefix("?"))
    return None

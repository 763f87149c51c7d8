"""Google Cloud Storage buckets, with Application Default Credentials."""

import json
import threading
from functools import cached_property
from pathlib import Path
from typing import Any, override

from obstore.store import GCSStore, ObjectStore

from solarscale.core.buckets.base import Bucket, add_expiry, get_variable
from solarscale.core.http_session import get_http_session

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_DEFAULT_ENDPOINT = "https://storage.googleapis.com"


class GoogleBucket(Bucket):
    """A Google Cloud Storage bucket. obstore and GDAL both receive google-auth's access token."""

    GDAL_PREFIX = "/vsigs/"
    CREDENTIALS_HINT = (
        "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
    )
    UNSIGNED_VARIABLES = ("GS_NO_SIGN_REQUEST", "GOOGLE_SKIP_SIGNATURE")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._service_account = _read_service_account()
        endpoint = get_variable("GOOGLE_BASE_URL", "CPL_GS_ENDPOINT", "STORAGE_EMULATOR_HOST")
        endpoint = endpoint or self._service_account.get("gcs_base_url") or _DEFAULT_ENDPOINT
        self._endpoint = endpoint.rstrip("/")
        self._billing_project = get_variable("GS_USER_PROJECT")
        self._refresh_lock = threading.Lock()

    @cached_property
    def _credentials(self) -> Any:
        import google.auth
        from google.auth.exceptions import DefaultCredentialsError
        from google.oauth2 import credentials, service_account

        if token := get_variable("GOOGLE_BEARER_TOKEN"):
            return credentials.Credentials(token)
        if self._service_account.get("disable_oauth"):  # obstore's setting for an emulator.
            return credentials.Credentials("emulator")
        if self._service_account:
            return service_account.Credentials.from_service_account_info(
                self._service_account, scopes=_SCOPES
            )
        try:
            return google.auth.default(_SCOPES)[0]
        except DefaultCredentialsError:
            if get_variable("GOOGLE_APPLICATION_CREDENTIALS"):
                raise
            return None

    def _get_access_token(self) -> str:
        from google.auth.transport.requests import Request

        with self._refresh_lock:
            if not self._credentials.valid:
                self._credentials.refresh(Request(get_http_session()))
            return self._credentials.token

    @override
    def has_credentials(self) -> bool:
        with self._refresh_lock:
            return self._credentials is not None

    @override
    def create_store(self, prefix: str | None, *, is_signed: bool, **options: Any) -> ObjectStore:
        def provide_credentials() -> Any:
            return add_expiry({"token": self._get_access_token()})

        if is_signed and self._billing_project:
            headers = {"x-goog-user-project": self._billing_project}
            options["client_options"] |= {"default_headers": headers}
        return GCSStore(
            self.name,
            prefix=prefix,
            base_url=self._endpoint,
            skip_signature=not is_signed,
            credential_provider=provide_credentials,
            **options,
        )

    @override
    def build_gdal_options(self) -> dict[str, str]:
        headers = []
        if self.signs_reads:
            headers.append(f"Authorization: Bearer {self._get_access_token()}")
            if self._billing_project:
                headers.append(f"x-goog-user-project: {self._billing_project}")
        return {
            "CPL_GS_ENDPOINT": f"{self._endpoint}/",
            "GS_NO_SIGN_REQUEST": "YES",  # GDAL has no option for an access token.
            "GS_USER_PROJECT": "",
            "GDAL_HTTP_HEADERS": "\r\n".join(headers),
        }

    @override
    def get_denial_hint(self) -> str:
        hint = super().get_denial_hint()
        if self._billing_project:
            return hint
        return f"{hint} If the bucket is requester-pays, set GS_USER_PROJECT."


def _read_service_account() -> dict[str, Any]:
    """Return the key in obstore's variables, which google-auth does not read."""
    if path := get_variable("GOOGLE_SERVICE_ACCOUNT", "GOOGLE_SERVICE_ACCOUNT_PATH"):
        return json.loads(Path(path).read_bytes())
    return json.loads(get_variable("GOOGLE_SERVICE_ACCOUNT_KEY") or "{}")

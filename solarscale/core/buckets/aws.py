"""S3 buckets, configured as the AWS CLI configures them."""

import re
from functools import cache, cached_property
from pathlib import Path
from typing import Any, override

from obstore.store import ObjectStore, S3Store

from solarscale.core.buckets.base import Bucket, add_expiry, get_variable, is_variable_enabled
from solarscale.core.http_session import READ_TIMEOUT_S, get_http_session

# The answer to a HEAD request has no body, and therefore no error code.
_WRONG_REGION = re.compile(
    r"redirect without LOCATION|PermanentRedirect|AuthorizationHeaderMalformed"
    r"|IllegalLocationConstraint|400 Bad Request(?!.*<Code>)",
    re.DOTALL,
)
_GDAL_CA_OPTIONS = ("GDAL_CURL_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


class AwsConfig:
    """The settings that all S3 buckets share.

    Attributes:
        default_region: The region to try first.
        endpoint: The URL of an S3-compatible server, or None for AWS.
        ca_bundle: The path of additional root certificates, or None.
    """

    def __init__(self) -> None:
        import botocore.session
        from botocore.configprovider import ConfiguredEndpointProvider

        session = self._session = botocore.session.get_session()
        region = get_variable("AWS_REGION") or session.get_config_variable("region")
        self.default_region: str = region or "us-east-1"
        provider = ConfiguredEndpointProvider(
            session.full_config, session.get_scoped_config(), "s3"
        )
        endpoint = get_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
        self.endpoint: str | None = endpoint or provider.provide()
        self.ca_bundle: str | None = session.get_config_variable("ca_bundle")

    @cached_property
    def credentials(self) -> Any:
        """The self-refreshing botocore credentials, or None. The search can take seconds."""
        return self._session.get_credentials()


@cache
def get_aws_config() -> AwsConfig:
    """Return the settings of this process."""
    return AwsConfig()


class S3Bucket(Bucket):
    """A bucket on AWS or on an S3-compatible server."""

    GDAL_PREFIX = "/vsis3/"
    CREDENTIALS_HINT = "Run `aws login`, or set AWS_PROFILE or AWS_ACCESS_KEY_ID."
    UNSIGNED_VARIABLES = ("AWS_NO_SIGN_REQUEST", "AWS_SKIP_SIGNATURE")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.region = get_aws_config().default_region
        self._is_region_known = False

    @override
    def has_credentials(self) -> bool:
        return get_aws_config().credentials is not None

    @override
    def create_store(self, prefix: str | None, *, is_signed: bool, **options: Any) -> ObjectStore:
        config = get_aws_config()
        if config.endpoint:
            options["endpoint"] = config.endpoint
        if config.ca_bundle:
            certificates = Path(config.ca_bundle).expanduser().read_bytes()
            options["client_options"] |= {"root_certificate": certificates}
        if is_signed:
            options["credential_provider"] = _provide_credentials
        options["region"] = self.region
        options["request_payer"] = is_signed and _is_requester_paying()
        return S3Store(self.name, prefix=prefix, skip_signature=not is_signed, **options)

    @override
    def build_gdal_options(self) -> dict[str, str]:
        config = get_aws_config()
        is_signed = self.signs_reads
        options = {
            "AWS_REGION": str(self.region),
            "AWS_DEFAULT_REGION": str(self.region),
            "AWS_NO_SIGN_REQUEST": "NO" if is_signed else "YES",
            "AWS_REQUEST_PAYER": "requester" if is_signed and _is_requester_paying() else "",
        }
        if is_signed:
            credentials = config.credentials.get_frozen_credentials()
            options["AWS_ACCESS_KEY_ID"] = credentials.access_key
            options["AWS_SECRET_ACCESS_KEY"] = credentials.secret_key
            options["AWS_SESSION_TOKEN"] = credentials.token or ""
        if config.endpoint:
            scheme, _, host = config.endpoint.rstrip("/").rpartition("://")
            options["AWS_HTTPS"] = "NO" if scheme == "http" else "YES"
            options["AWS_S3_ENDPOINT"] = host
            options["AWS_VIRTUAL_HOSTING"] = "FALSE"
        if config.ca_bundle:
            options |= dict.fromkeys(_GDAL_CA_OPTIONS, str(Path(config.ca_bundle).expanduser()))
        return options

    @override
    def update_region(self, error: Exception) -> None:
        if self._is_region_known or not _WRONG_REGION.search(str(error)):
            return
        config = get_aws_config()
        endpoint = config.endpoint or f"https://s3.{self.region}.amazonaws.com"
        # S3 names the region in every answer to HeadBucket, even in a denial.
        response = get_http_session().head(
            f"{endpoint.rstrip('/')}/{self.name}",
            timeout=READ_TIMEOUT_S,
            verify=str(Path(config.ca_bundle).expanduser()) if config.ca_bundle else True,
        )
        self.region = response.headers.get("x-amz-bucket-region", self.region)
        self._is_region_known = True

    @override
    def get_denial_hint(self) -> str:
        hint = super().get_denial_hint()
        if _is_requester_paying():
            return hint
        return f"{hint} If the bucket is requester-pays, set AWS_REQUEST_PAYER=requester."


def _is_requester_paying() -> bool:
    value = get_variable("AWS_REQUEST_PAYER") or ""
    return value.lower() == "requester" or is_variable_enabled("AWS_REQUEST_PAYER")


def _provide_credentials() -> Any:
    credentials = get_aws_config().credentials.get_frozen_credentials()
    return add_expiry(
        {
            "access_key_id": credentials.access_key,
            "secret_access_key": credentials.secret_key,
            "token": credentials.token,
        }
    )

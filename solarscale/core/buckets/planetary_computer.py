"""Microsoft Planetary Computer's containers, whose assets need a short-lived SAS token.

An asset is addressed as `pc://ACCOUNT.CONTAINER/KEY`. That location holds no secret and does not
expire, and each process that reads it fetches its own tokens.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import override
from urllib.parse import unquote, urlsplit

from solarscale.core.buckets.azure import AzureContainer, AzureSecret
from solarscale.core.buckets.base import get_variable
from solarscale.core.http_session import READ_TIMEOUT_S, get_http_session

_DEFAULT_TOKEN_URL = "https://planetarycomputer.microsoft.com/api/sas/v1/token"
_BLOB_ENDPOINT = "https://{account}.blob.core.windows.net"
_UNSIGNED_ASSET = re.compile(r"https://(\w+)\.blob\.core\.windows\.net/([\w-]+)/([^?]+)")
_PUBLIC_ACCOUNT = "ai4edatasetspublicassets"


class PlanetaryComputerContainer(AzureContainer):
    """A container whose tokens come from the Planetary Computer's token service."""

    def __init__(self, authority: str) -> None:
        """Configure `ACCOUNT.CONTAINER`."""
        account, _, name = authority.partition(".")
        super().__init__(name, account, _BLOB_ENDPOINT.format(account=account))

    @override
    def has_credentials(self) -> bool:
        return True

    @override
    def fetch_secret(self) -> AzureSecret:
        subscription_key = get_variable("PC_SDK_SUBSCRIPTION_KEY")
        response = get_http_session().get(
            f"{_get_token_url()}/{self._account}/{self.name}",
            headers={"Ocp-Apim-Subscription-Key": subscription_key} if subscription_key else {},
            timeout=READ_TIMEOUT_S,
        )
        response.raise_for_status()
        document = response.json()
        expiry_time = datetime.fromisoformat(document["msft:expiry"]).timestamp()
        return AzureSecret("sas_token", document["token"], expiry_time)

    @override
    def get_denial_hint(self) -> str:
        return "If the collection is restricted, set PC_SDK_SUBSCRIPTION_KEY."


def convert_asset_url(url: str, catalog_urls: Iterable[str]) -> str:
    """Return the `pc://` location of an asset that needs a token, or else `url`.

    Args:
        url: The asset's location.
        catalog_urls: The locations of its item and of the item's catalog.
    """
    match = _UNSIGNED_ASSET.fullmatch(url)
    if not match or match[1] == _PUBLIC_ACCOUNT:
        return url
    provider_hosts = {urlsplit(_get_token_url()).netloc, urlsplit(_DEFAULT_TOKEN_URL).netloc}
    if provider_hosts.isdisjoint(urlsplit(catalog_url).netloc for catalog_url in catalog_urls):
        return url
    account, container, key = match.groups()
    return f"pc://{account}.{container}/{unquote(key)}"


def _get_token_url() -> str:
    return (get_variable("PC_SDK_SAS_URL") or _DEFAULT_TOKEN_URL).rstrip("/")

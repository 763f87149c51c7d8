"""Access tokens, and the stored key and ports that keep a link valid across restarts."""

import hmac
import os
import re
import secrets
import socket
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self
from wsgiref.types import StartResponse, WSGIApplication

from pydantic import BaseModel, Field
from werkzeug.exceptions import Forbidden
from werkzeug.utils import redirect

from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_url
from solarscale.imagery.header_cache import get_cache_directory

# Any port is allowed, because a tunnel may forward a different one.
_LOOPBACK_HOST_PATTERN = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_NONCE_LENGTH = 32
_SIGNATURE_LENGTH = 24
_MAX_STORED_PORTS = 4
_TCP_TABLE_PATH = Path("/proc/net/tcp")
_TCP_ESTABLISHED = "01"
_FORBIDDEN_MESSAGE = (
    "Open the address that 'solarscale view' printed. "
    "To see the view of another link, paste that link into the map's search box."
)


class LinkSettings(BaseModel):
    """What one user's servers of one atlas have in common.

    Attributes:
        key: Signs the tokens.
        ports: The ports of earlier servers, in order of preference.
    """

    key: str = Field(default_factory=secrets.token_hex, min_length=32, repr=False)
    ports: list[Annotated[int, Field(gt=0, lt=2**16)]] = []

    @classmethod
    def load_for_atlas(cls, atlas_location: str) -> Self:
        """Read the stored settings. New ones replace any that are invalid or not private."""
        path = _get_settings_path(atlas_location)
        with suppress(OSError, ValueError):
            if not path.stat().st_mode & 0o077:
                return cls.model_validate_json(path.read_bytes())
        return cls()

    def save_for_atlas(self, atlas_location: str, port: int) -> None:
        """Store the settings, with `port` among the ports, if the cache directory is writable."""
        if port not in self.ports:
            self.ports = [*self.ports, port][-_MAX_STORED_PORTS:]
        path = _get_settings_path(atlas_location)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor, temporary_path = tempfile.mkstemp(dir=path.parent)  # Its mode is 0600.
            with os.fdopen(descriptor, "w") as file:
                file.write(self.model_dump_json())
            os.replace(temporary_path, path)

    def create_token(self) -> str:
        """Return a new random token that is signed with `key`."""
        return self._sign_nonce(secrets.token_hex(_NONCE_LENGTH // 2))

    def has_signed(self, token: str) -> bool:
        """Return whether `token` is a result of `create_token` with this `key`."""
        expected_token = self._sign_nonce(token[:_NONCE_LENGTH])
        return secrets.compare_digest(token.encode(), expected_token.encode())

    def _sign_nonce(self, nonce: str) -> str:
        signature = hmac.new(self.key.encode(), nonce.encode(), "sha256").hexdigest()
        return nonce + signature[:_SIGNATURE_LENGTH]


def _get_settings_path(atlas_location: str) -> Path:
    name = compute_fingerprint(redact_url(atlas_location), os.path.expanduser("~"))
    return get_cache_directory() / "view" / f"{name}.json"


@dataclass(frozen=True)
class AuthMiddleware:
    """Admits only requests with a loopback `Host`, no foreign `Origin`, and a token.

    The token is the first segment of every path. It is not a cookie, because browsers send
    cookies to every port of a host.

    While the server is stopped, another user can listen on its port and receive its token from an
    open tab. An earlier server's token is therefore valid only on this user's own connections.
    """

    app: WSGIApplication
    token: str
    link_settings: LinkSettings

    def __call__(self, environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
        """Forward an authorized request to `app`, and answer any other with HTTP 403."""
        host = environ.get("HTTP_HOST", "")
        token, separator, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        is_authorized = (
            _LOOPBACK_HOST_PATTERN.fullmatch(host) is not None
            and environ.get("HTTP_ORIGIN") in (None, f"http://{host}")
            and self._is_valid_token(token, environ)
        )
        if not is_authorized:
            return Forbidden(_FORBIDDEN_MESSAGE)(environ, start_response)
        if not separator:
            # A relative location keeps the path prefix of a proxy.
            return redirect(f"{token}/")(environ, start_response)
        environ |= {"SCRIPT_NAME": f"/{token}", "PATH_INFO": separator + path}
        return self.app(environ, start_response)

    def _is_valid_token(self, token: str, environ: dict[str, Any]) -> bool:
        if secrets.compare_digest(token.encode(), self.token.encode()):
            return True
        return self.link_settings.has_signed(token) and _is_same_user(environ)


def _is_same_user(environ: dict[str, Any]) -> bool:
    """Return whether the client's socket is this user's or root's. Only Linux reports its owner."""
    if sys.platform != "linux":
        return True
    client_address = _format_address(environ["REMOTE_ADDR"], environ["REMOTE_PORT"])
    server_address = _format_address("127.0.0.1", environ["SERVER_PORT"])
    # The kernel reports a socket that is no longer established as root's.
    expected_fields = [client_address, server_address, _TCP_ESTABLISHED]
    with suppress(OSError):
        for fields in map(str.split, _TCP_TABLE_PATH.read_text().splitlines()):
            if fields[1:4] == expected_fields:
                return int(fields[7]) in (os.getuid(), 0)
    return False


def _format_address(host: str, port: str) -> str:
    """Format an IPv4 address and port as in `/proc/net/tcp`."""
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{int(port):04X}"

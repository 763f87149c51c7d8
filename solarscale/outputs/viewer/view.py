"""The `view` command: an authenticated HTTP server on the loopback interface."""

import re
import socket
import threading
from collections.abc import Mapping, Sequence
from dataclasses import InitVar, dataclass
from typing import Self, override
from wsgiref.types import WSGIApplication

from cheroot.server import HTTPConnection
from cheroot.wsgi import Server

from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location
from solarscale.outputs.viewer.access import AuthMiddleware, LinkSettings
from solarscale.outputs.viewer.app import create_app
from solarscale.outputs.viewer.atlas_state import AtlasState

_BASEMAP_PATTERN = re.compile(
    r"https?://[\w.-]+(:\d+)?/(?=.*\{z\})(?=.*\{x\})(?=.*\{y\})([^\s{}]|\{[xyz]\})+"
)
# The number of connections that a browser opens to one host.
_THREAD_COUNT = 6


@dataclass
class Viewer:
    """A running server. Close it, or use it as a context manager.

    Attributes:
        url: The page's address. It contains the token that grants access to read the atlas and
            to add annotations. It remains valid for this user's later servers of the atlas.
    """

    url: str
    server: InitVar[Server]
    thread: InitVar[threading.Thread]

    def __post_init__(self, server: Server, thread: threading.Thread) -> None:
        self._server = server
        self._thread = thread

    def wait(self) -> None:
        """Block until the server stops."""
        self._thread.join()

    def close(self) -> None:
        """Stop the server, and wait for it."""
        self._server.stop()
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def view(
    atlas: Location,
    *,
    port: int = 0,
    imagery: Mapping[int, Sequence[Location]] | bool = True,
    basemap: str | None = None,
) -> Viewer:
    """Serve the map of an atlas on 127.0.0.1, from a background thread.

    Args:
        atlas: The directory or URL of the atlas.
        port: The port to listen on. The default is the atlas's last port, or else any free one.
        imagery: False to show no imagery, or the sources of the years whose imagery has moved.
        basemap: A tile URL with `{z}`, `{x}` and `{y}`, for the browser to load.

    Returns:
        The running server.

    Raises:
        InputError: `basemap` is invalid, `imagery` names an unpublished year, or `port` cannot
            be used.
    """
    store = Atlas.open(atlas)
    if basemap and not _BASEMAP_PATTERN.fullmatch(basemap):
        raise InputError(
            Parameter("basemap", basemap),
            " is not a tile URL. Use one like https://host/{z}/{x}/{y}.png.",
        )
    if not 0 <= port < 2**16:
        raise InputError(Parameter("port", port), " is out of range. Use a number up to 65535.")
    state = AtlasState(store, _resolve_imagery_overrides(store, imagery))

    link_settings = LinkSettings.load_for_atlas(store.root.location)
    token = link_settings.create_token()
    app = AuthMiddleware(create_app(state, basemap), token, link_settings)
    ports = [port] if port else [*link_settings.ports, 0]
    server = next(filter(None, (_bind_server(app, candidate) for candidate in ports)), None)
    if server is None:
        raise InputError(
            Parameter("port", port), " is in use or not permitted. Choose another, or omit it."
        )
    link_settings.save_for_atlas(store.root.location, int(server.bind_addr[1]))
    thread = threading.Thread(target=server.serve, daemon=True)
    thread.start()
    return Viewer(f"http://127.0.0.1:{server.bind_addr[1]}/{token}/", server, thread)


def _resolve_imagery_overrides(
    atlas: Atlas, imagery: Mapping[int, Sequence[Location]] | bool
) -> dict[int, list[str]] | None:
    """Return the locations that replace each year's sources, or None to disable all imagery."""
    if isinstance(imagery, bool):
        return {} if imagery else None
    for year in imagery:
        atlas.get_year(year)  # Raises if the year is not published.
    return {year: list(map(str, locations)) for year, locations in imagery.items()}


class _DiscardingConnection(HTTPConnection):
    @override
    def close(self) -> None:
        # Discard output for a disconnected client. Otherwise garbage collection tries to flush
        # it, and reports an unraisable exception.
        super().close()
        self.wfile.raw.close()


def _bind_server(app: WSGIApplication, port: int) -> Server | None:
    """Return a listening server, or None if `port` cannot be used."""
    server = Server(
        ("127.0.0.1", port), app, _THREAD_COUNT, request_queue_size=64, shutdown_timeout=2
    )
    server.ConnectionClass = _DiscardingConnection
    errors: list[OSError] = []

    def prepare_server() -> None:
        try:
            server.prepare()
        except OSError as error:
            errors.append(error)

    # The worker threads inherit `daemon`, so an open viewer does not block interpreter exit.
    thread = threading.Thread(target=prepare_server, daemon=True)
    thread.start()
    thread.join()
    if errors:
        return None
    # cheroot omits this on port 0. The closed connections would block a restart for a minute.
    assert server.socket
    server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return server

"""A loopback stand-in for the read APIs of S3, Google Cloud Storage, Azure and STAC servers."""

import json
import os
import re
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from unittest import mock
from urllib.parse import unquote, urlsplit

from solarscale.core.object_stores import clear_credential_cache

_CLOUD_VARIABLE = re.compile(r"(AWS|AZURE|GOOGLE|GS|CPL|PC_SDK|CLOUDSDK|STORAGE_EMULATOR)_")


class Request(NamedTuple):
    method: str
    path: str
    query: str
    headers: dict
    body: bytes


class Response(NamedTuple):
    status: int = 200
    body: object = b""
    headers: tuple = ()


class CloudServer(ThreadingHTTPServer):
    """Serves `objects`, which are bytes or JSON by path, unless `intercept` returns a Response."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.objects = {}
        self.requests = []
        self.intercept = lambda request: None

    def handle_error(self, *request):
        pass  # Clients close connections that they no longer need.


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, unquote(url.path), unquote(url.query), headers, body)
        self.server.requests.append(request)
        response = self.server.intercept(request) or self._serve_object(request)
        data = response.body
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response_only(response.status)
        default_headers = {"ETag": '"1"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
        for name, value in (default_headers | dict(response.headers)).items():
            self.send_header(name, value)
        self.send_header("Content-Length", len(data))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_HEAD = do_GET
    do_POST = do_GET
    do_PUT = do_GET
    do_DELETE = do_GET

    def _serve_object(self, request):
        if request.method == "PUT":
            self.server.objects[request.path] = request.body
            return Response()
        if request.path not in self.server.objects:
            return Response(404)
        if request.method == "DELETE":
            del self.server.objects[request.path]
            return Response(204)
        data = self.server.objects[request.path]
        byte_range = re.match(r"bytes=(\d+)-(\d+)", request.headers.get("range", ""))
        if not byte_range:
            return Response(200, data)
        first = int(byte_range[1])
        last = min(int(byte_range[2]), len(data) - 1)
        headers = {"Content-Range": f"bytes {first}-{last}/{len(data)}"}
        return Response(206, data[first : last + 1], headers)


@contextmanager
def run_cloud_server(certificate_path=None):
    """Start a server, and make it every provider's endpoint, with no credentials."""
    with CloudServer() as server:
        if certificate_path:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate_path)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http:", "https:")
        environment = {
            name: value for name, value in os.environ.items() if not _CLOUD_VARIABLE.match(name)
        }
        environment |= {
            "AWS_ENDPOINT_URL": server.url,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "GOOGLE_BASE_URL": server.url,
            "CLOUDSDK_CONFIG": os.devnull,
            "CPL_MACHINE_IS_GCE": "NO",
            "AZURE_STORAGE_ENDPOINT": f"{server.url}/account",
            "CPL_AZURE_VM_API_ROOT_URL": server.url,
            "PC_SDK_SAS_URL": f"{server.url}/token",
            "SOLARSCALE_RETRIES": "0",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        clear_credential_cache()
        try:
            with (
                mock.patch.dict(os.environ, environment, clear=True),
                # google-auth reads NO_GCE_CHECK only on import.
                mock.patch("google.auth.compute_engine._metadata.is_on_gce", return_value=False),
            ):
                yield server
        finally:
            clear_credential_cache()
            server.shutdown()

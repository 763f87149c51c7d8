"""moto's S3 behind a fault-injecting proxy, in a separate process on 127.0.0.1."""

import json
import logging
import math
import os
import re
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import quote

PUBLIC_BUCKET = "web"
"""A bucket that answers unsigned requests, as a web server does."""

_CONTROL_PATH = "/_faults"
_SLOW_DELAY_S = 0.3
_EXPIRED_TOKEN_BODY = (
    b"<Error><Code>ExpiredToken</Code><Message>The token has expired.</Message></Error>"
)


class S3Server:
    """A client for setting up the server's contents and faults."""

    def __init__(self, port):
        self.port = port
        self.endpoint = f"http://127.0.0.1:{port}"

    def create_bucket(self, name):
        """Create a bucket and return its URL."""
        self._send_request("PUT", f"/{name}")
        return f"s3://{name}"

    def upload(self, path, key):
        """Copy a file or a directory to `key`, which starts with the bucket. Return its URL."""
        self.create_bucket(key.partition("/")[0])
        files = [path] if path.is_file() else filter(Path.is_file, path.rglob("*"))
        for file in files:
            self._send_request("PUT", f"/{Path(key, file.relative_to(path))}", file.read_bytes())
        return f"s3://{key}"

    def inject_faults(self, *faults, latency=0, replay=False):
        """Replace the active faults.

        Args:
            *faults: Dicts with a `kind`: 503, 'reset', 'truncated', 'slow', 'expired', or
                'no_response' (the request takes effect, but the connection is reset). Optional
                keys select the requests: `match` (a regex over 'METHOD path authorization'),
                `after`, `every` and `times`.
            latency: The delay of every response, in seconds.
            replay: Whether to answer repeated range requests from memory, without moto.

        Returns:
            The log of the requests since the previous call.
        """
        plan = {"faults": faults, "latency": latency, "replay": replay}
        return json.loads(self._send_request("POST", _CONTROL_PATH, json.dumps(plan)))

    def _send_request(self, method, path, body=b""):
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, quote(path), body, {"Authorization": "test"})
        response = connection.getresponse()
        data = response.read()
        connection.close()
        assert response.status == 200, data
        return data


@contextmanager
def run_s3_server():
    """Start the server, and point this process's environment at it with dummy credentials."""
    process = subprocess.Popen(
        [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    with process:  # Closing its standard input stops it.
        server = S3Server(int(process.stdout.readline()))
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("AWS_")
        }
        environment |= {
            "AWS_ENDPOINT_URL": server.endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        with mock.patch.dict(os.environ, environment, clear=True):
            yield server


class _ProxyServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, moto_client):
        super().__init__(("127.0.0.1", 0), _ProxyHandler)
        self.moto_client = moto_client
        self.moto_lock = threading.Lock()  # moto's conditional writes are not atomic.
        self.plan = {"faults": [], "latency": 0, "replay": False}
        self.request_log = []
        self.cached_responses = {}

    def handle_error(self, *request):
        if not isinstance(sys.exception(), OSError):  # Tests kill clients on purpose.
            super().handle_error(*request)


class _ProxyHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve_request(self):
        body = self._read_body()
        if body is None:
            self._reset_connection()
        elif self.path == _CONTROL_PATH:
            self._replace_plan(body)
        else:
            self._proxy_request(body)

    do_GET = _serve_request
    do_HEAD = _serve_request
    do_PUT = _serve_request
    do_POST = _serve_request
    do_DELETE = _serve_request

    def _read_body(self):
        """Return the request's body, or None if the client was killed while sending it."""
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size)
        if len(body) < size:
            return None
        if self.headers["Transfer-Encoding"] == "chunked":  # pyarrow uploads in chunks.
            del self.headers["Transfer-Encoding"]
            while chunk_size := int(self.rfile.readline() or b"0", 16):
                body += self.rfile.read(chunk_size + 2)[:-2]
            self.rfile.readline()
        return body

    def _replace_plan(self, body):
        request_log = self.server.request_log
        self.server.plan = json.loads(body)
        self.server.request_log = []
        self._write_response(200, {}, json.dumps(request_log).encode())

    def _proxy_request(self, body):
        fault = self._select_fault()
        entry = {"method": self.command, "path": self.path, "start": time.monotonic()}
        entry["fault"] = fault
        self.server.request_log.append(entry)
        time.sleep(self.server.plan["latency"] + (_SLOW_DELAY_S if fault == "slow" else 0))
        if fault == "reset":
            self._reset_connection()
        elif fault == 503:
            self._write_response(503, {}, b"")
        elif fault == "expired":
            self._write_response(400, {}, _EXPIRED_TOKEN_BODY)
        else:
            status, headers, data = self._forward_request(body)
            entry |= {"bytes": len(data), "end": time.monotonic()}
            if fault == "no_response":
                self._reset_connection()
            else:
                self._write_response(status, headers, data, truncate=fault == "truncated")

    def _select_fault(self):
        request = f"{self.command} {self.path} {self.headers.get('Authorization')}"
        for fault in self.server.plan["faults"]:
            if not re.search(fault.get("match", ""), request):
                continue
            match_index = fault.get("match_count", 0)
            fault["match_count"] = match_index + 1
            period, phase = divmod(match_index - fault.get("after", 0), fault.get("every", 1))
            if phase == 0 and 0 <= period < fault.get("times", math.inf):
                return fault["kind"]
        return None

    def _forward_request(self, body):
        cache_key = (self.command, self.path, self.headers["Range"])
        if cache_key in self.server.cached_responses:
            return self.server.cached_responses[cache_key]
        headers = dict(self.headers)
        if self.path.startswith(f"/{PUBLIC_BUCKET}/"):
            headers["Authorization"] = "test"
        with self.server.moto_lock:
            response = self.server.moto_client.open(
                self.path, method=self.command, headers=headers, data=body
            )
            result = (response.status_code, dict(response.headers), response.get_data())
        if self.server.plan["replay"] and self.headers["Range"]:
            self.server.cached_responses[cache_key] = result
        return result

    def _write_response(self, status, headers, data, *, truncate=False):
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(data)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data[: len(data) // 2] if truncate else data)
        if truncate:
            self.close_connection = True

    def _reset_connection(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(self.connection.detach())
        self.close_connection = True


def main():
    """Print the port, and serve until standard input is closed."""
    from moto.moto_server.werkzeug_app import create_backend_app

    logging.disable()
    server = _ProxyServer(create_backend_app("s3").test_client(use_cookies=False))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)  # noqa: T201
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()

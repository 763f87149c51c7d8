"""A TCP forwarder between two loopback ports, as `ssh -L` provides."""

import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


def _copy_stream(source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def forward_port(target_port):
    """Yield a port on 127.0.0.1 whose connections are forwarded to `target_port`."""

    class ForwardingHandler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", target_port)) as target:
                threading.Thread(
                    target=_copy_stream, args=(self.request, target), daemon=True
                ).start()
                _copy_stream(target, self.request)

    with ThreadingTCPServer(("127.0.0.1", 0), ForwardingHandler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()

"""Headless Firefox without DNS, driven over Marionette. Playwright cannot drive Firefox ESR."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

FIREFOX_PATH = shutil.which("firefox-esr") or shutil.which("firefox")

_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
_ELEMENT_KEY = "element-6066-11e4-a52e-4f735466cecf"
_TIMEOUT_S = 90


class FirefoxTab:
    """A Marionette session. Each message is its length, a colon and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._read_message()
        timeouts = {"implicit": 1000 * _TIMEOUT_S}
        self.send_command("NewSession", timeouts=timeouts)

    def send_command(self, name, **parameters):
        """Run a WebDriver command, and return its result."""
        body = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(body), body))
        self._stream.flush()
        _, _, error, result = self._read_message()
        assert error is None, error
        return result.get("value")

    def find_element(self, selector):
        """Wait for an element that matches a CSS selector, and return its ID."""
        return self.send_command("FindElement", using="css selector", value=selector)[_ELEMENT_KEY]

    def read_text(self, selector):
        """Return the visible text of the element that matches `selector`."""
        return self.send_command("GetElementText", id=self.find_element(selector))

    def _read_message(self):
        length = b""
        while (character := self._stream.read(1)).isdigit():
            length += character
        return json.loads(self._stream.read(int(length)))


@contextmanager
def launch_firefox(profile_directory):
    """Yield a `FirefoxTab` of a new profile."""
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items()]
    (profile_directory / "user.js").write_text("\n".join(lines))
    port_path = profile_directory / "MarionetteActivePort"
    command = [FIREFOX_PATH, "--headless", "--marionette", "--profile", profile_directory]
    environment = {"HOME": str(profile_directory)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + _TIMEOUT_S
            while not (port_path.exists() and port_path.read_text()):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
            address = ("127.0.0.1", int(port_path.read_text()))
            with (
                socket.create_connection(address, 2 * _TIMEOUT_S) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield FirefoxTab(stream)
        finally:
            process.terminate()

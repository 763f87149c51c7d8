"""Signal handling, in a separate process."""

import subprocess
import sys

import pytest

PROGRAM = """
import signal
import time

from solarscale.cli.signals import install_signal_handlers

signal.signal(signal.SIGINT, signal.default_int_handler)
install_signal_handlers()
try:
    import interrupted_module
    time.sleep(30)
except BaseException as error:
    print(repr(error))
"""


@pytest.mark.parametrize(
    ("signal_name", "expected_error"),
    [("SIGINT", "KeyboardInterrupt()"), ("SIGTERM", "SystemExit(143)")],
)
def test_signal_handler_waits_for_import_to_finish(tmp_path, signal_name, expected_error):
    module = f"import signal\nsignal.raise_signal(signal.{signal_name})\nprint('imported')"
    (tmp_path / "interrupted_module.py").write_text(module)
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True)
    assert output.split() == ["imported", expected_error]

"""The retry policy of the tile readers."""

from unittest import mock

import pytest

from solarscale.core.errors import InputError
from solarscale.imagery.readers.base import call_with_reopening


def test_call_with_reopening_closes_and_retries_remote_file():
    operation = mock.Mock(side_effect=[OSError("stale"), "pixels"])
    close = mock.Mock()
    assert call_with_reopening(operation, is_remote=True, close=close) == "pixels"
    assert close.call_count == 1


@pytest.mark.parametrize(
    ("is_remote", "error", "expected_attempts"),
    [(True, OSError("stale"), 2), (False, OSError("stale"), 1), (True, InputError("invalid"), 1)],
)
def test_call_with_reopening_limits_attempts(monkeypatch, is_remote, error, expected_attempts):
    monkeypatch.setenv("SOLARSCALE_RETRIES", "1")
    operation = mock.Mock(side_effect=error)
    close = mock.Mock()
    with pytest.raises(type(error)):
        call_with_reopening(operation, is_remote=is_remote, close=close)
    assert operation.call_count == close.call_count == expected_attempts

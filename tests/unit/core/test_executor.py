"""Execution modes, and the same behavior from every executor."""

import os
from contextlib import nullcontext
from functools import partial

import pytest

from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import (
    IN_PROCESS,
    LOCAL_RAY,
    SERIAL_EXECUTOR,
    ExecutionMode,
    compute_tasks,
    open_executor,
)

pytestmark = pytest.mark.ray


@pytest.fixture(scope="module", params=[None, IN_PROCESS, LOCAL_RAY], ids=["serial", "off", "ray"])
def mode(request):
    return request.param


@pytest.fixture(scope="module")
def executor(mode):
    with open_executor(mode) if mode else nullcontext(SERIAL_EXECUTOR) as opened:
        yield opened


def reject_year(year):
    raise InputError(Parameter("year", year), " is invalid.")


@pytest.mark.parametrize(
    ("ray", "expected"),
    [
        (None, (True, False, False, False)),
        ("off", (False, False, False, False)),
        ("local", (False, True, True, False)),
        ("auto", (False, True, False, True)),
        ("head:6379", (False, True, False, True)),
    ],
)
def test_execution_mode_properties(ray, expected):
    mode = ExecutionMode(ray)
    assert (mode.is_automatic, mode.uses_ray, mode.is_local_ray, mode.is_cluster) == expected


def test_resolve_default_changes_only_automatic_mode():
    assert ExecutionMode().resolve_default(prefer_ray=True) == LOCAL_RAY
    assert ExecutionMode().resolve_default(prefer_ray=False) == IN_PROCESS
    assert IN_PROCESS.resolve_default(prefer_ray=True) == IN_PROCESS


def test_map_preserves_order(executor):
    assert list(executor.map(pow, range(40), [2] * 40)) == [value**2 for value in range(40)]


def test_only_ray_uses_other_processes(executor, mode):
    assert (executor.submit(os.getpid).result() != os.getpid()) == (mode == LOCAL_RAY)


def test_map_raises_input_error_unwrapped(executor):
    with pytest.raises(InputError, match=r"^year=24 is invalid\.$"):
        list(executor.map(reject_year, [24]))


def test_compute_tasks_preserves_order_and_reports_progress(executor):
    events = []
    tasks = (partial(pow, value, 2) for value in range(70))
    results = compute_tasks(executor, tasks, task_count=70, label="Test", progress=events.append)
    assert list(results) == [value**2 for value in range(70)]
    assert (events[0][:3], events[-1][:3]) == (("Test", 0, 70), ("Test", 70, 70))


def test_compute_tasks_raises_input_error_unwrapped(executor):
    tasks = [partial(reject_year, 24)]
    with pytest.raises(InputError, match=r"^year=24 is invalid\.$"):
        list(compute_tasks(executor, tasks, task_count=1, label="", progress=[].append))

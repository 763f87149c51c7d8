"""Kill commands at random writes, and check what readers see and what a rerun produces.

Rounds cycle through the scenarios. The fault occurs at a random write to the atlas, or up to 2 ms
later; in half of the rounds, that is one of the writes from the publishing commit on. One round in
seven uses SIGTERM, SIGINT or a full disk instead of SIGKILL.
"""

import argparse
import json
import multiprocessing
import os
import random
import resource
import signal
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import obstore
import pyarrow.dataset  # noqa: F401  (what the children need is imported once, before forking)
import zarr  # noqa: F401

import solarscale
import solarscale.atlas.datasets
import solarscale.pipeline.run
from solarscale.atlas.layout import TABLE_COMMANDS, list_runs
from solarscale.atlas.manifest import MANIFEST_KEY, Manifest, read_manifest
from solarscale.cli import app
from solarscale.core.storage import StoragePrefix
from tests.helpers.faults import PANELS, assert_same_year, write_tiles
from tests.helpers.models import build_stub_model
from tests.helpers.s3 import run_s3_server

SCENARIOS = ("rescan", "first scan", "change", "stats", "prune", "model change")

_BASE_ATLASES = {"first scan": "absent", "change": "extended", "stats": "extended"}
"""The atlas that a scenario starts from, if it is not `complete`."""
_SHAPE = (256, 512)
_PANELS_BY_IMAGERY = {
    "2023": PANELS[:1],
    "2024": [*PANELS[:2], (60, 400, 80, 420)],
    "2025": [*PANELS[:2], (160, 300, 180, 320)],
}
_CHILD_TIMEOUT_S = 300
_CATCHABLE_FAULTS = ("full disk", "SIGTERM", "SIGINT")
_EXIT_CODES = {"SIGKILL": {-9}, "SIGTERM": {143, -15}, "SIGINT": {130}, "full disk": {3}}

type _WriteHook = Callable[[int, Any], object]
"""Receives the index of a write, and its key or keys."""


class AtlasState(NamedTuple):
    """An atlas's manifest, and the contents of each public table by key."""

    manifest: Manifest
    tables: dict[str, bytes]

    @classmethod
    def read(cls, location: str) -> AtlasState:
        root = StoragePrefix.from_location(location)
        keys = [key for table in TABLE_COMMANDS for key in root.list_keys(table)]
        return cls(read_manifest(root) or Manifest(), {key: root.read(key) for key in keys})

    @property
    def commit(self) -> tuple:
        """Everything that must switch at once."""
        derived_runs = {command: record.run for command, record in self.manifest.derived.items()}
        return self.manifest.scans, self.manifest.model, derived_runs


def run_forked(function: Callable[..., Any], *arguments: object) -> int:
    """Return the exit code of a call in a child. The parent has no threads, so forking is safe."""
    child = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    child.start()
    child.join(_CHILD_TIMEOUT_S)
    child.kill()
    assert child.exitcode is not None, f"the child did not exit within {_CHILD_TIMEOUT_S} s"
    return child.exitcode


def run_command(arguments: list[str]) -> tuple[int, str]:
    """Run the CLI in this process, and return its exit code and output."""
    output = StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        try:
            app(arguments)
        except SystemExit as error:
            return error.code, output.getvalue()
    raise AssertionError("the CLI did not exit")


def install_write_hook(before_write: _WriteHook) -> None:
    """Call `before_write` before every write of this process."""
    write_indices = count()

    def intercept_write(write: Callable[..., Any], store: Any, key: Any, *args: Any, **kwargs: Any):
        before_write(next(write_indices), key)
        return write(store, key, *args, **kwargs)

    for name in ("put", "copy", "rename", "delete"):
        setattr(obstore, name, partial(intercept_write, getattr(obstore, name)))


def inject_fault(fault: str, target_index: int, delay_s: float, write_index: int, _: Any) -> None:
    """At write `target_index`, simulate a full disk or send a signal to this process."""
    if write_index != target_index:
        return
    if fault == "full disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))
    elif delay_s:
        timer = threading.Timer(delay_s, os.kill, (os.getpid(), signal.Signals[fault]))
        timer.daemon = True
        timer.start()
    else:
        os.kill(os.getpid(), signal.Signals[fault])


def copy_atlas(source: str, target: str) -> None:
    """Copy every file, to a directory or a bucket."""
    source_root, target_root = map(StoragePrefix.from_location, (source, target))
    for key in source_root.list_keys():
        target_root.write(key, source_root.read(key))


@dataclass(frozen=True)
class KillTest:
    """The inputs and reference atlases in `directory`. Call the methods in a child process."""

    directory: Path

    def get_base_location(self, scenario: str) -> str:
        return str(self.directory / _BASE_ATLASES.get(scenario, "complete"))

    def build_scan_arguments(self, imagery: str, year: int, out: str) -> list[str]:
        options = [f"--year={year}", f"--out={out}", "--ray=off", "--replace"]
        options += [f"--model={self.directory}/model", f"--config={self.directory}/scan.yaml"]
        return ["scan", str(self.directory / imagery), *options]

    def write_job(self, model: str, out: str) -> str:
        """Write the config of `run` for 2023 and 2024, and return its path."""
        config = {
            "out": out,
            "years": {year: year for year in ("2023", "2024")},
            "model": model,
            "scan": {"block_px": 256},
            "report": False,
            "ray": "off",
        }
        path = self.directory / "job.yaml"
        path.write_text(json.dumps(config))
        return str(path)

    def build_arguments(self, scenario: str, out: str) -> list[str]:
        match scenario:
            case "rescan" | "first scan":
                return self.build_scan_arguments("2025", 2024, out)
            case "change" | "stats":
                return [scenario, out]
            case "prune":
                return ["prune", out, "--drop-year=2024"]
            case _:
                return ["run", self.write_job("new-model", out), "--rescan"]

    def write_inputs(self) -> None:
        """Write the models, the imagery, a complete atlas, and one with a further scanned year."""
        build_stub_model().save(self.directory / "model")
        build_stub_model(postprocess={"threshold": 0.9}).save(self.directory / "new-model")
        (self.directory / "scan.yaml").write_text("block_px: 256")
        for name, panels in _PANELS_BY_IMAGERY.items():
            write_tiles(self.directory / name, panels, _SHAPE)
        complete_atlas, extended_atlas = map(self.get_base_location, ("rescan", "change"))
        assert_success(["run", self.write_job("model", complete_atlas)])
        copy_atlas(complete_atlas, extended_atlas)
        assert_success(self.build_scan_arguments("2025", 2025, extended_atlas))

    def write_reference(self, scenario: str, out: str) -> None:
        """Run a scenario uninterrupted. Store the indices of its publishing commit and its end."""
        copy_atlas(self.get_base_location(scenario), out)
        keys = []
        install_write_hook(lambda _, key: keys.append(key))
        assert_success(self.build_arguments(scenario, out))
        commit_indices = [index for index, key in enumerate(keys) if key == MANIFEST_KEY]
        # The last commit marks the tables as public, unless the command only removes tables.
        first_index = commit_indices[-2:][0]
        (self.directory / "writes.json").write_text(json.dumps([first_index, len(keys)]))

    def run_with_fault(self, scenario: str, out: str, before_write: _WriteHook) -> None:
        copy_atlas(self.get_base_location(scenario), out)
        arguments = self.build_arguments(scenario, out)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        install_write_hook(before_write)
        sys.exit(run_command(arguments)[0])

    def assert_recovery(self, scenario: str, out: str, reference: str) -> None:
        """Check an interrupted atlas, run the command again, and compare it with `reference`."""
        old_state, new_state = map(AtlasState.read, (self.get_base_location(scenario), reference))
        assert_consistent(
            out,
            old_state,
            new_state,
            is_single_year=scenario == "rescan",
            commits_in_steps=scenario == "stats",
        )

        exit_code, output = run_command(self.build_arguments(scenario, out))
        # A `prune` that was killed after its last deletion leaves nothing to drop.
        assert exit_code == 0 or (scenario == "prune" and "has no year 2024" in output), output
        state = AtlasState.read(out)
        assert state.commit == new_state.commit
        assert state.tables == new_state.tables
        assert not state.manifest.pending
        assert state.manifest.next_site_id == new_state.manifest.next_site_id
        assert_same_year(out, reference, max(state.manifest.years))
        out_root, reference_root = map(StoragePrefix.from_location, (out, reference))
        assert out_root.list_keys("stac") == reference_root.list_keys("stac")
        for year in (2023, 2024):
            assert list_runs(out_root, year) == list_runs(reference_root, year)


def assert_success(arguments: list[str]) -> None:
    """Run a command, and assert that it exits with 0."""
    exit_code, output = run_command(arguments)
    assert exit_code == 0, output


def assert_consistent(
    location: str,
    old_state: AtlasState,
    new_state: AtlasState,
    *,
    is_single_year: bool,
    commits_in_steps: bool = False,
) -> None:
    """Assert that readers of an interrupted atlas get the old state or the new one.

    Args:
        location: The interrupted atlas.
        old_state: Its state before the command.
        new_state: Its state after an uninterrupted command.
        is_single_year: Whether the scan tables are replaced one by one, and so are never absent.
        commits_in_steps: Whether the command first publishes the results that it depends on.
    """
    state = AtlasState.read(location)
    if commits_in_steps and state.commit != old_state.commit:
        assert state.commit[:2] == new_state.commit[:2]
        assert state.commit[2].items() <= old_state.commit[2].items() | new_state.commit[2].items()
    else:
        assert state.commit in (old_state.commit, new_state.commit)
    tables = dict(state.tables)
    if state.commit == old_state.commit:
        assert tables == old_state.tables
    if is_single_year:
        for key in new_state.tables:
            assert tables.pop(key) in (old_state.tables[key], new_state.tables[key]), key
    tables_by_step = defaultdict(dict)
    for key, content in tables.items():
        step = TABLE_COMMANDS[key.partition("/")[0]] if commits_in_steps else "all"
        tables_by_step[step][key] = content
    for step_tables in tables_by_step.values():
        assert any(step_tables.items() <= other.tables.items() for other in (old_state, new_state))
    for year, record in state.manifest.years.items():
        assert solarscale.query(location, year=year).count == record.totals.installations
        assert solarscale.open_rasters(location, year)


def run_rounds(directory: Path, root: str, kill_count: int, seed: int) -> dict[str, int]:
    """Inject faults until SIGKILL has interrupted `kill_count` commands.

    Args:
        directory: A local directory for the inputs and the initial atlases.
        root: The directory or bucket for the reference and the interrupted atlases.
        kill_count: The number of commands to kill.
        seed: Selects the writes and the delays.

    Returns:
        The number of rounds with each fault, and of the kills in each scenario.
    """
    test = KillTest(directory)
    assert run_forked(test.write_inputs) == 0
    references = {name: f"{root}/reference-{index}" for index, name in enumerate(SCENARIOS)}
    write_indices = {}
    for scenario, reference in references.items():
        assert run_forked(test.write_reference, scenario, reference) == 0, scenario
        write_indices[scenario] = json.loads((directory / "writes.json").read_text())

    rng = random.Random(seed)
    outcomes = Counter[str]()
    round_index = 0
    while outcomes["SIGKILL"] < kill_count:
        scenario = SCENARIOS[outcomes["SIGKILL"] % len(SCENARIOS)]
        out = f"{root}/atlas-{round_index}"
        fault = _CATCHABLE_FAULTS[round_index // 7 % 3] if round_index % 7 == 2 else "SIGKILL"
        commit_index, write_count = write_indices[scenario]
        target_index = rng.randrange(rng.choice([0, commit_index]), write_count)
        delay_s = rng.choice([0, rng.random() / 500])
        before_write = partial(inject_fault, fault, target_index, delay_s)
        exit_code = run_forked(test.run_with_fault, scenario, out, before_write)

        context = f"{scenario}: {fault} at write {target_index} of {write_count}"
        assert exit_code in {0, *_EXIT_CODES[fault]}, f"{context} gave exit code {exit_code}"
        assert run_forked(test.assert_recovery, scenario, out, references[scenario]) == 0, context
        outcomes[fault if exit_code else "finished first"] += 1
        outcomes[scenario] += int(exit_code == -signal.SIGKILL)
        outcomes["while publishing"] += int(exit_code != 0 and target_index >= commit_index)
        round_index += 1
    return dict(outcomes)


def main() -> None:
    """Print the number of rounds with each outcome as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--s3", action="store_true", help="Store the atlases in a local S3 server.")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["SOLARSCALE_CACHE"] = f"{directory}/cache"
        root = directory
        if arguments.s3:
            root = stack.enter_context(run_s3_server()).create_bucket("atlases")
        outcomes = run_rounds(Path(directory), root, arguments.kills, arguments.seed)
    print(json.dumps(outcomes))  # noqa: T201


if __name__ == "__main__":
    main()

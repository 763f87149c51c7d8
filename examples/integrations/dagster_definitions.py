"""Dagster definitions for the yearly job. Load them with `-f`; see docs/integrations.md."""

import os
import subprocess

import dagster as dg

EXECUTABLE = os.environ.get("SOLARSCALE_EXECUTABLE", "/srv/venv/bin/solarscale")
CONFIG = os.environ.get("SOLARSCALE_JOB_CONFIG", "/srv/job.yaml")
RETRY_DELAY_SECONDS = 600

EXIT_INVALID_INPUT = 2
EXIT_HELD = 4


def run_solarscale() -> int:
    """Return the exit code. If the run is canceled, SIGTERM lets the job release its locks."""
    with subprocess.Popen([EXECUTABLE, "run", CONFIG]) as process:
        try:
            return process.wait()
        finally:
            process.terminate()


@dg.asset(check_specs=[dg.AssetCheckSpec("no_held_year", asset="atlas", blocking=True)])
def atlas() -> dg.MaterializeResult:
    """The solarscale atlas, with its register and totals."""
    exit_code = run_solarscale()
    if exit_code == EXIT_INVALID_INPUT:
        raise dg.Failure("The input is invalid. See stderr.", allow_retries=False)
    if exit_code not in (0, EXIT_HELD):
        raise dg.RetryRequested(max_retries=3, seconds_to_wait=RETRY_DELAY_SECONDS)
    return dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=exit_code == 0)])


defs = dg.Definitions(
    assets=[atlas],
    schedules=[dg.ScheduleDefinition(name="update_atlas", target=atlas, cron_schedule="@weekly")],
)

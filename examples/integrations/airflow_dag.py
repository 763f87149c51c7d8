"""An Airflow 3 DAG for the yearly job. Copy it to the DAG directory; see docs/integrations.md."""

import os
from datetime import timedelta

from airflow.providers.standard.hooks.subprocess import SubprocessHook
from airflow.sdk import DAG, BaseOperator
from airflow.sdk.exceptions import AirflowException, AirflowFailException, AirflowSkipException

EXECUTABLE = os.environ.get("SOLARSCALE_EXECUTABLE", "/srv/venv/bin/solarscale")
CONFIG = os.environ.get("SOLARSCALE_JOB_CONFIG", "/srv/job.yaml")

EXIT_INVALID_INPUT = 2
EXIT_HELD = 4


class SolarscaleRunOperator(BaseOperator):
    """Runs `solarscale run`. Unlike BashOperator, it does not retry invalid input."""

    hook = None

    def execute(self, context):
        self.hook = SubprocessHook()
        exit_code = self.hook.run_command([EXECUTABLE, "run", CONFIG]).exit_code
        if exit_code == EXIT_HELD:
            raise AirflowSkipException("A year is held by its checks. See the log.")
        if exit_code == EXIT_INVALID_INPUT:
            raise AirflowFailException("The input is invalid. See the log.")
        if exit_code:
            raise AirflowException(f"solarscale exited with {exit_code}. A retry resumes the job.")

    def on_kill(self):
        if self.hook:
            self.hook.send_sigterm()


with DAG("solarscale", schedule="@weekly", catchup=False, max_active_runs=1) as dag:
    update_atlas = SolarscaleRunOperator(
        task_id="update_atlas", retries=3, retry_delay=timedelta(minutes=10)
    )

"""Every job writes its metrics in the Prometheus text format."""

from unittest.mock import Mock

import pandas as pd
import pytest
from prometheus_client.parser import text_string_to_metric_families

from solarscale.core.errors import IncompleteError, InputError
from solarscale.core.storage import StoragePrefix
from solarscale.pipeline.scans import ScanStage
from tests.helpers.s3 import run_s3_server
from tests.integration.test_run import PANELS, JobDirectory


@pytest.fixture
def job(tmp_path, stub_model_path):
    job = JobDirectory(tmp_path, stub_model_path)
    job.write_imagery(2023)
    job.update_config(metrics="solar.prom")
    return job


def parse_metrics(text):
    """Return each value by its name without the namespace, followed by its label values."""
    values = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            assert sample.labels.pop("pipeline") == "solar"
            values[sample.name.removeprefix("solarscale_"), *sample.labels.values()] = sample.value
    return values


def read_metrics(job):
    return parse_metrics((job.directory / "solar.prom").read_text())


def get_status(metrics):
    (status,) = (key[1] for key, value in metrics.items() if key[0] == "job_status" and value)
    return status


def test_metrics_follow_complete_idle_and_held_jobs(job):
    region_sets = {"fine": {"grid_km": 0.1}, "coarse": {"grid_km": 1}}
    job.update_config(region_sets=region_sets, checks={"max_growth": 0.1})
    result = job.run()

    metrics = read_metrics(job)
    register = pd.read_parquet(job.atlas / "register")
    observed_m2 = pd.read_parquet(job.atlas / "coverage")["area_m2"].sum()
    assert get_status(metrics) == "complete"
    assert metrics["year_state", "published", "2023"] == 1
    assert metrics["year_scanned_blocks", "2023"] == 2
    assert metrics["year_observed_pixels", "2023"] == 256 * 512
    assert metrics["year_observed_square_meters", "2023"] == pytest.approx(observed_m2)
    assert metrics["year_systems", "2023"] == len(register) == 8
    assert metrics["year_capacity_watts", "2023"] == pytest.approx(1000 * register["kwp"].sum())
    assert metrics["year_cost_dollars", "2023"] == result.costs[0].actual.total_usd
    steps = {key[1] for key in metrics if key[0] == "job_step_duration_seconds"}
    assert steps == {"plan", "scan", "register", "stats"}
    assert str(job.directory) not in (job.directory / "solar.prom").read_text()

    job.run()

    idle_metrics = read_metrics(job)
    assert idle_metrics["job_changed",] == 0
    assert idle_metrics["year_systems", "2023"] == 8
    success_time = idle_metrics["job_last_success_timestamp_seconds",]
    assert success_time > metrics["job_last_success_timestamp_seconds",]

    job.write_imagery(2024, PANELS)
    job.run()

    metrics = read_metrics(job)
    assert get_status(metrics) == "held"
    assert metrics["job_last_success_timestamp_seconds",] == success_time
    assert metrics["year_state", "held", "2024"] == 1
    assert metrics["year_check_passed", "max_growth", "2024"] == 0
    assert metrics["year_check_value", "max_growth", "2024"] == 0.5
    assert metrics["year_installations", "2024"] == 12
    assert ("year_systems", "2024") not in metrics


@pytest.mark.parametrize(
    ("error", "expected_status"),
    [
        (IncompleteError("A block failed."), "incomplete"),
        (InputError("The year is invalid."), "rejected"),
        (SystemExit(143), "interrupted"),
        (KeyboardInterrupt(), "interrupted"),
        (MemoryError(), "crashed"),
    ],
)
def test_failed_job_writes_metrics(job, monkeypatch, error, expected_status):
    monkeypatch.setattr(ScanStage, "plan_years", Mock(side_effect=error))
    with pytest.raises(type(error)):
        job.run()
    metrics = read_metrics(job)
    assert get_status(metrics) == expected_status
    assert metrics["job_last_success_timestamp_seconds",] == 0


def test_invalid_config_writes_metrics_to_bucket(job, run_cli):
    job.config_path.write_text("out: [")
    with run_s3_server() as s3:
        directory = s3.upload(job.directory / "imagery", "monitoring/jobs")
        for _ in range(2):
            output = run_cli("run", job.config_path, "--metrics", f"{directory}/solar.prom")
            assert "not valid YAML" in output.stderr
        text = StoragePrefix.from_location(directory).read("solar.prom").decode()
    assert get_status(parse_metrics(text)) == "rejected"


def test_dry_run_writes_no_metrics(job, monkeypatch):
    monkeypatch.setattr(ScanStage, "forecast_years", Mock())
    assert job.run(dry_run=True).status == "planned"
    assert not (job.directory / "solar.prom").exists()


@pytest.mark.parametrize("contents", [b"backup_age_seconds 3\n", b"my notes {", b"\xff\xfe"])
def test_unrelated_file_is_replaced_only_with_overwrite(job, contents):
    path = job.directory / "solar.prom"
    path.write_bytes(contents)
    with pytest.raises(InputError, match=r"metrics: .*overwrite"):
        job.run()
    assert path.read_bytes() == contents

    with pytest.raises(InputError, match="no held year"):
        job.run(overwrite=True, accept=[2023])
    assert get_status(read_metrics(job)) == "rejected"


@pytest.mark.parametrize(
    ("location", "expected_message"),
    [
        ("solar.txt", r"must be a \.prom file"),
        ("atlas/runs/solar.prom", "among the atlas's own files"),
        ("atlas/solar.prom", "no held year"),
    ],
)
def test_rejected_first_job_leaves_no_file(job, location, expected_message):
    with pytest.raises(InputError, match=expected_message):
        job.run(metrics=job.directory / location, accept=[2023])
    assert not (job.directory / location).exists()
    assert not job.atlas.exists()


@pytest.mark.parametrize(
    ("config_text", "location", "is_written"),
    [
        ("out: atlas\nyeers: 1", "atlas/solar.prom", False),
        ("out: [", "atlas/metrics/solar.prom", False),
        ("out: atlas\nyeers: 1", "collector/solar.prom", True),
    ],
)
def test_invalid_config_does_not_create_atlas_directory(job, config_text, location, is_written):
    job.config_path.write_text(config_text)
    with pytest.raises(InputError):
        job.run(metrics=job.directory / location)
    assert (job.directory / location).exists() == is_written
    assert not job.atlas.exists()


def test_failed_metrics_write_keeps_error_of_job(job, monkeypatch):
    def block_file_and_fail(*_):
        (job.directory / "solar.prom").mkdir()
        raise IncompleteError("A block failed.")

    monkeypatch.setattr(ScanStage, "plan_years", block_file_and_fail)
    with pytest.raises(IncompleteError, match="A block failed"):
        job.run()

"""The scripts in `jobs/`, submitted with `ray job submit` to a real head node.

The tests use the RayJobs' entry points, with a directory for the bucket and CPUs for the GPUs.
"""

import ipaddress
import json

import psutil
import pytest
import yaml

from tests.helpers.infra import read_entry_point
from tests.helpers.models import build_tiny_config
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.ray_cluster import start_ray_head
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster

pytestmark = pytest.mark.ray

PANELS = [(y, x, y + 12, x + 14) for y in (20, 150) for x in (20, 150)]


@pytest.fixture(scope="module")
def ray_head():
    with start_ray_head() as head:
        yield head


@pytest.fixture
def submit_script(ray_head):
    """Submits a script of `jobs/` and returns its JSON result."""

    def submit_and_parse(script, *arguments):
        job = ray_head.submit_job("python", REPOSITORY_ROOT / "jobs" / script, *arguments, "--json")
        assert job.returncode == 0, job.stdout
        return json.loads(next(line for line in job.stdout.splitlines() if line.startswith('{"')))

    return submit_and_parse


def build_local_command(job_name, directory, overrides=None):
    """Return a RayJob's script and arguments, adapted to run on one CPU worker in `directory`."""
    script, arguments = read_entry_point(job_name)
    for location in ("s3://example-solar", "/etc/solarscale"):
        arguments = [argument.replace(location, str(directory)) for argument in arguments]
    for option, value in {"--device": "cpu", "--workers": 1, **(overrides or {})}.items():
        if option in arguments:
            arguments[arguments.index(option) + 1] = value
        else:
            arguments += [option, value]
    return script, *arguments


def is_loopback(ip):
    address = ipaddress.ip_address(ip)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_ray_head_rejects_job_with_wrong_token(ray_head, tmp_path):
    job = ray_head.submit_job("touch", tmp_path / "ran", RAY_AUTH_TOKEN="another")
    assert job.returncode
    assert "token" in job.stdout
    assert not (tmp_path / "ran").exists()


def test_ray_head_uses_only_loopback(ray_head):
    processes = psutil.Process(ray_head.process.pid).children(recursive=True)
    connections = [
        connection
        for process in processes
        if process.status() != psutil.STATUS_ZOMBIE
        for connection in process.net_connections()
    ]
    assert connections
    for connection in connections:
        for endpoint in filter(None, (connection.laddr, connection.raddr)):
            assert is_loopback(endpoint.ip)


def test_training_job_writes_model(submit_script, stub_model_path, tmp_path):
    for top in (0, 2048):
        pixels = paint_panels((256, 256), PANELS)
        write_raster(tmp_path / f"labels/images/{top}.tif", pixels, top=top)
    shifted_panels = [(y0 + 2048, x0, y1 + 2048, x1) for y0, x0, y1, x1 in PANELS]
    build_panel_frame(PANELS + shifted_panels).to_file(tmp_path / "labels/panels.geojson")
    config = build_tiny_config(epochs=1, steps=2)
    del config["ensemble"], config["screen"], config["init"]
    config_path = tmp_path / "tiny.yaml"
    config_path.write_text(yaml.safe_dump(config))
    overrides = {"--from": stub_model_path, "--config": config_path}
    result = submit_script(*build_local_command("train", tmp_path, overrides))
    assert result["validation"]["objects"]
    assert (tmp_path / "models/national/model.json").exists()


def test_atlas_jobs_run_in_sequence(submit_script, run_scan, tmp_path):
    """Each job reads what the previous ones wrote."""
    atlas = tmp_path / "atlas"
    imagery = tmp_path / "imagery"
    for year, panel_count in ((2023, 2), (2024, 3), (2025, 4)):
        write_raster(imagery / f"{year}/a.tif", paint_panels((256, 256), PANELS[:panel_count]))
    run_scan(imagery / "2023", year=2023, block_px=None)

    forecast = submit_script("cost.py", imagery / "2024", "--atlas", atlas)["forecast"]
    assert forecast["workload"]["pixels"] == 256**2
    assert forecast["cores"] == 2
    assert submit_script(*build_local_command("scan", tmp_path))["installations"] == 3
    assert submit_script("change.py", atlas)["years"][0]["added"] == 1
    assert [row["installations"] for row in submit_script("aggregate.py", atlas)["rows"]] == [2, 3]

    (tmp_path / "yearly.yaml").write_text("out: atlas\nsource: imagery/{year}\nreport: false")
    result = submit_script(*build_local_command("yearly", tmp_path))
    assert [year["blocks_run"] for year in result["years"]] == [0, 0, 1]
    assert read_table(atlas, "stats").installations.tolist() == [2, 3, 4]
    actual_cost = result["costs"][2]["actual"]
    assert actual_cost["core_hours"] == pytest.approx(2 * actual_cost["hours"])

"""The `run` command brings an atlas up to date with its config."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import geopandas
import pandas as pd
import pytest
import yaml

import solarscale
from solarscale.atlas.derived import DERIVED_COMMANDS
from solarscale.atlas.store import Atlas
from solarscale.core.config_files import PACKAGED_CONFIG_DIRECTORY
from solarscale.core.errors import IncompleteError, InputError
from solarscale.core.storage import StoragePrefix
from tests.helpers.faults import corrupt_tile
from tests.helpers.models import build_stub_model
from tests.helpers.s3 import run_s3_server
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster

PANELS = [(y, x, y + 12, x + 14) for y in (20, 120, 220) for x in (20, 120, 300, 400)]


class JobDirectory:
    """A directory with imagery, a `run` config and an atlas."""

    def __init__(self, directory, model_path):
        self.directory = directory
        self.atlas = directory / "atlas"
        self.config_path = directory / "job.yaml"
        self._config = {
            "out": "atlas",
            "source": "imagery/{year}",
            "model": str(model_path),
            "scan": {"block_px": 256},
            "report": False,
            "ray": "off",
        }

    def write_imagery(self, year, panels=PANELS[:8], width=512, **options):
        pixels = paint_panels((256, 512), panels, seed=year)[:, :width]
        return write_raster(self.directory / "imagery" / str(year) / "a.tif", pixels, **options)

    def update_config(self, **values):
        self._config |= values
        self.config_path.write_text(yaml.safe_dump(self._config))

    def run(self, **options):
        return solarscale.run(self.config_path, **options)

    def read_json(self, name):
        return json.loads((self.atlas / name).read_text())


@pytest.fixture
def job(tmp_path, stub_model_path):
    job = JobDirectory(tmp_path, stub_model_path)
    job.update_config()
    return job


def get_states(result):
    return {outcome.year: outcome.state for outcome in result.years}


def read_site_links(atlas):
    return {tuple(row) for row in pd.read_parquet(atlas / "site_links").to_numpy()}


def read_modification_times(directory):
    return {path: path.stat().st_mtime_ns for path in [directory, *directory.rglob("*")]}


@pytest.fixture(scope="module")
def completed_job(tmp_path_factory, stub_model_path):
    """A job with regions and a report, the result of its first run, and that of a second run."""
    job = JobDirectory(tmp_path_factory.mktemp("job"), stub_model_path)
    regions = build_panel_frame([(0, 0, 256, 256), (0, 256, 256, 512)], name=["west", "east"])
    regions.to_file(job.directory / "regions.geojson")
    job.update_config(regions="regions.geojson", region_name="name", report=True)
    job.write_imagery(2022)
    job.write_imagery(2023, PANELS[:9])
    first_result = job.run()
    times_before = read_modification_times(job.atlas)
    second_result = job.run(summary=job.directory / "summary.json")
    return SimpleNamespace(
        job=job,
        first_result=first_result,
        second_result=second_result,
        times_before=times_before,
        times_after=read_modification_times(job.atlas),
    )


def test_run_publishes_every_year(completed_job):
    assert get_states(completed_job.first_result) == {2022: "published", 2023: "published"}
    assert completed_job.first_result.status == "complete"


def test_rerun_writes_nothing_to_atlas(completed_job):
    assert not completed_job.second_result.changed
    assert completed_job.times_after == completed_job.times_before


def test_run_stores_header_cache_in_atlas_once(job, monkeypatch):
    monkeypatch.setattr("solarscale.imagery.headers._MAX_UNCACHED_FILES", 0)
    job.write_imagery(2023)
    job.run()
    times = read_modification_times(job.atlas)

    job.run()

    assert job.atlas / "cache" / "headers.sqlite" in times
    assert read_modification_times(job.atlas) == times


def test_rerun_writes_summary_file(completed_job):
    summary = json.loads((completed_job.job.directory / "summary.json").read_text())
    assert summary["changes"] == completed_job.first_result.changes


def test_run_scans_only_new_year_without_config_change(completed_job, run_cli):
    job = completed_job.job
    previous_links = read_site_links(job.atlas)
    job.write_imagery(2024, PANELS[1:])
    (job.directory / "imagery" / "2025").mkdir()

    output = run_cli("run", job.config_path, "--json")

    result = json.loads(output.stdout)
    assert output.exit_code == 0
    assert result == job.read_json("run.json")
    outcomes = [(outcome["state"], outcome["blocks_run"]) for outcome in result["years"]]
    assert outcomes == [("current", 0), ("current", 0), ("published", 2), ("absent", 0)]
    assert (result["changes"][1]["added"], result["changes"][1]["removed"]) == (3, 1)
    assert [cost["actual"]["blocks"] for cost in result["costs"]] == [2, 2, 2]
    assert previous_links < read_site_links(job.atlas)
    assert "2024" in Path(result["report"]).read_text()
    counts = read_table(job.atlas, "stats").set_index(["region", "year"]).installations
    assert (counts["west", 2024], counts["east", 2024]) == (5, 6)


def test_run_keeps_site_ids_of_real_imagery_when_year_is_added(shared_directory, tmp_path):
    # With this threshold the model detects anything bluish, which gives realistic outlines.
    model = build_stub_model(gsd=0.6)
    postprocess = model.spec.postprocess.model_copy(update={"threshold": 0.004})
    model.replace_spec(postprocess=postprocess).save(tmp_path / "model")
    imagery = shared_directory / "data" / "naip-3years"
    years = {year: f"{imagery}/{year}/palm*" for year in (2016, 2018)}
    config = {"out": "atlas", "model": "model", "report": False, "years": years}
    config_path = tmp_path / "job.yaml"
    config_path.write_text(yaml.safe_dump(config))
    solarscale.run(config_path)
    previous_links = read_site_links(tmp_path / "atlas")
    years[2020] = f"{imagery}/2020/palm*"
    config_path.write_text(yaml.safe_dump(config))

    result = solarscale.run(config_path)

    assert [outcome.blocks_run > 0 for outcome in result.years] == [False, False, True]
    assert len(previous_links) > 20
    assert previous_links < read_site_links(tmp_path / "atlas")


def test_run_rebuilds_missing_or_outdated_products_without_scanning(job):
    job.write_imagery(2023)
    job.run()

    shutil.rmtree(job.atlas / "stats")
    assert job.run().changed
    assert len(read_table(job.atlas, "stats")) == 1

    job.update_config(stats={"grid_km": 0.1})
    assert get_states(job.run()) == {2023: "current"}
    assert len(read_table(job.atlas, "stats")) > 1


def test_dry_run_prints_cost_and_creates_no_atlas(job, run_cli):
    job.write_imagery(2023)
    times = read_modification_times(job.directory)

    output = run_cli("run", job.config_path, "--dry-run")

    assert output.exit_code == 0
    assert "Cost: " in output.stdout
    assert read_modification_times(job.directory) == times


def test_dry_run_forecasts_only_new_years(job):
    job.write_imagery(2023)
    job.run()
    job.write_imagery(2024)
    times = read_modification_times(job.directory)

    old_year, new_year = job.run(dry_run=True).years

    assert (old_year.state, old_year.forecast) == ("current", None)
    assert (new_year.state, new_year.blocks_left) == ("planned", 2)
    assert new_year.forecast.total_usd > 0
    assert read_modification_times(job.directory) == times


def test_run_forecasts_large_scan_first(job):
    job.write_imagery(2023)
    job.update_config(cost={"pilot_from_blocks": 2})

    (cost,) = job.run().costs

    assert cost.forecast.workload.pixels == cost.actual.pixels == 256 * 512


@pytest.mark.parametrize(
    ("check", "limit", "imagery_options", "expected_value"),
    [
        ("min_coverage", 0.8, {"width": 256}, 0.5),
        ("min_observed_km2", 0.01, {"width": 256}, 0.0059),
        ("max_growth", 0.4, {"panels": PANELS}, 0.5),
        ("max_removals", 0.2, {"panels": PANELS[2:]}, 0.25),
    ],
)
def test_year_that_fails_check_stays_staged_until_accepted(
    job, run_cli, check, limit, imagery_options, expected_value
):
    job.write_imagery(2023)
    job.write_imagery(2024, **imagery_options)
    job.update_config(checks={check: limit})

    output = run_cli("run", job.config_path, "--json")

    outcome = json.loads(output.stdout)["years"][1]
    assert output.exit_code == 4
    assert check in output.stderr
    assert "--accept 2024" in output.stderr
    values = {finding["check"]: finding["value"] for finding in outcome["checks"]}
    assert values[check] == pytest.approx(expected_value, rel=0.01)
    assert len(geopandas.read_parquet(outcome["staged"])) == outcome["installations"]
    assert list(job.read_json("atlas.json")["years"]) == ["2023"]
    assert not list(job.atlas.rglob("year=2024"))

    times = read_modification_times(job.atlas)
    assert job.run().status == "held"
    assert read_modification_times(job.atlas) == times

    result = job.run(accept=[2024])
    assert (result.status, result.years[1].blocks_run) == ("complete", 0)
    assert set(read_table(job.atlas, "stats").year) == {2023, 2024}
    assert not job.run().changed


def test_accept_applies_only_to_already_staged_run(job):
    job.write_imagery(2023)
    job.write_imagery(2024, PANELS[4:])
    job.update_config(checks={"max_removals": 0.2})
    with pytest.raises(InputError, match=r"accept=\[2024\]"):
        job.run(accept=[2024])
    assert job.run().status == "held"

    job.write_imagery(2024, [])
    assert job.run(accept=[2024]).status == "held"

    job.write_imagery(2024)
    assert job.run().status == "complete"
    assert not job.read_json("atlas.json")["pending"]


def test_checks_compare_each_location_with_its_latest_observation(job):
    shifted = [(top + 8, left + 8, bottom + 8, right + 8) for top, left, bottom, right in PANELS]
    job.write_imagery(2022)
    job.write_imagery(2023, PANELS, width=256)
    job.write_imagery(2024, shifted[:-2] + shifted[-1:])
    job.update_config(checks={"max_growth": 1, "max_removals": 0, "min_coverage": None})

    values = [[finding.value for finding in outcome.checks] for outcome in job.run().years]

    assert values == [[None, None], [0.5, 0], [0.1, 0]]


def test_min_coverage_is_relative_to_aoi(job):
    build_panel_frame([(0, 128, 256, 768)]).to_file(job.directory / "aoi.geojson")
    job.write_imagery(2023)
    job.update_config(aoi="aoi.geojson", checks={"min_coverage": 0.9})

    (outcome,) = job.run().years

    assert outcome.state == "held"
    assert outcome.checks[0].value == pytest.approx(0.6, rel=0.01)
    assert not job.run().changed


def test_new_model_requires_rescan_which_includes_years_outside_config(job, run_scan):
    run_scan(job.write_imagery(2021))  # Published as 2024, which the config does not cover.
    job.write_imagery(2023)
    job.update_config(first_year=2022)
    job.run()
    previous_links = read_site_links(job.atlas)
    new_model = build_stub_model(members=("a", "b"))
    new_model.save(job.directory / "new")
    job.update_config(model="new")
    times = read_modification_times(job.atlas)

    with pytest.raises(InputError, match=r"model: .* 2023, 2024\. Pass rescan=True"):
        job.run()
    assert read_modification_times(job.atlas) == times

    assert get_states(job.run(rescan=True)) == {2023: "published", 2024: "published"}
    records = job.read_json("atlas.json")["years"].values()
    assert {record["model"] for record in records} == {new_model.id}
    assert read_site_links(job.atlas) == previous_links
    assert not job.run(rescan=True).changed


def read_public_files(atlas):
    return {
        path: path.read_bytes()
        for path in atlas.rglob("part-0.parquet")
        if "runs" not in path.relative_to(atlas).parts
    }


def read_model_ids(job):
    return {record["model"] for record in job.read_json("atlas.json")["years"].values()}


def configure_new_model(job, **values):
    model = build_stub_model(members=("a", "b"))
    model.save(job.directory / "new")
    job.update_config(model="new", **values)
    return model.id


def test_held_switch_keeps_all_tables_until_printed_remedy_is_run(job, run_cli):
    for year in (2022, 2023, 2024):
        job.write_imagery(year)
    job.run()
    public_files = read_public_files(job.atlas)
    job.write_imagery(2023, PANELS[:10])
    job.write_imagery(2024, PANELS)
    model_id = configure_new_model(job, checks={"max_growth": 0.1})

    output = run_cli("run", job.config_path, "--rescan")

    assert output.exit_code == 4
    assert read_public_files(job.atlas) == public_files
    assert model_id not in read_model_ids(job)
    assert not job.run(rescan=True).changed
    assert get_states(job.run(accept=[2023])) == {2022: "staged", 2023: "staged", 2024: "held"}

    remedy = re.search(r"fix the imagery or pass (.*)\.", output.stderr)[1]
    assert run_cli("run", job.config_path, *remedy.split()).exit_code == 0
    assert read_model_ids(job) == {model_id}
    assert [counts["added"] for counts in job.read_json("run.json")["changes"]] == [2, 2]
    assert not job.run().changed


@pytest.mark.parametrize("failing_step", ["scan", "stats"])
def test_failed_switch_keeps_all_tables_and_resumes(job, monkeypatch, failing_step):
    job.write_imagery(2023)
    job.write_imagery(2024)
    job.run()
    public_files = read_public_files(job.atlas)
    model_id = configure_new_model(job)

    with monkeypatch.context() as patch:
        if failing_step == "scan":
            corrupt_tile(job.write_imagery(2024, compress="deflate"), 0)
        else:
            failing_stage = Mock(side_effect=InputError("failure"))
            patch.setattr("solarscale.pipeline.products.stage_totals", failing_stage)
        with pytest.raises(IncompleteError):
            job.run(rescan=True)

    assert read_public_files(job.atlas) == public_files
    job.write_imagery(2024)
    assert job.run(rescan=True).status == "complete"
    assert read_model_ids(job) == {model_id}


def test_switch_commits_years_with_current_derived_results(job, monkeypatch):
    job.write_imagery(2023)
    job.write_imagery(2024)
    job.run()
    job.write_imagery(2025, width=256)
    model_id = configure_new_model(job)
    monkeypatch.setattr("solarscale.pipeline.products.ProductStage.build_products", Mock())

    result = job.run(rescan=True)

    manifest = Atlas.open(job.atlas).manifest
    assert get_states(result) == {2023: "published", 2024: "published", 2025: "held"}
    assert manifest.model == model_id
    assert {manifest.get_freshness(command) for command in DERIVED_COMMANDS} == {"current"}


def test_rescan_rejects_year_whose_url_lost_its_secret(job):
    job.write_imagery(2023)
    job.run()
    manifest = job.read_json("atlas.json")
    manifest["years"]["2023"]["sources"]["locations"] = ["http://127.0.0.1:9/search#redacted"]
    (job.atlas / "atlas.json").write_text(json.dumps(manifest))
    job.update_config(first_year=2024)

    with pytest.raises(InputError, match=r"years\.2023: .*secret"):
        job.run(rescan=True)


@pytest.mark.parametrize("imagery_options", [{"width": 256}, {"panels": []}])
def test_partial_or_blank_year_is_held_by_default_and_stays_accepted(job, imagery_options):
    job.write_imagery(2023)
    job.write_imagery(2024, **imagery_options)
    assert get_states(job.run())[2024] == "held"
    job.run(accept=[2024])

    job.write_imagery(2024, **imagery_options)

    assert get_states(job.run())[2024] == "published"


def test_summary_replaces_only_a_summary(job):
    job.write_imagery(2023)
    path = job.directory / "labels.json"
    path.write_text('{"type": "FeatureCollection"}')
    with pytest.raises(InputError, match="overwrite=True"):
        job.run(summary=path)
    assert not job.atlas.exists()

    job.run(summary=path, overwrite=True)
    copied_path = shutil.copy(path, job.directory / "copy.json")
    job.run(summary=copied_path)

    assert not json.loads(Path(copied_path).read_text())["changed"]


def test_run_keeps_manual_stats_options_but_not_removed_keys(job):
    job.write_imagery(2023)
    job.update_config(stats={"grid_km": 0.1})
    job.run()
    job.update_config(stats={})
    job.run()
    assert len(read_table(job.atlas, "stats")) == 1

    solarscale.stats(job.atlas, grid_km=0.1)
    job.run()
    assert len(read_table(job.atlas, "stats")) > 1


def test_allow_mixed_uses_new_model_for_new_years_only(job):
    job.write_imagery(2023)
    job.run()
    job.write_imagery(2024)
    build_stub_model(members=("a", "b")).save(job.directory / "new")
    job.update_config(model="new", allow_mixed=True)

    assert get_states(job.run()) == {2023: "current", 2024: "published"}
    records = job.read_json("atlas.json")["years"].values()
    assert len({record["model"] for record in records}) == 2


def test_run_keeps_archived_year_but_rejects_coverage_loss(job):
    job.update_config(source=None, years={2023: "imagery/2023", 2024: ["imagery/2024"]})
    job.write_imagery(2023)
    job.write_imagery(2024)
    job.run()

    shutil.rmtree(job.directory / "imagery/2023")
    assert get_states(job.run()) == {2023: "kept", 2024: "current"}

    job.write_imagery(2024, width=256)
    with pytest.raises(InputError, match=r"years\.2024: .*replace=True"):
        job.run()
    assert job.run(replace=True).years[1].installations == 4


def test_failed_year_does_not_stop_other_years_and_resumes(job):
    corrupt_tile(job.write_imagery(2023, compress="deflate"), 0)
    job.write_imagery(2024)

    expected_message = r"2023: .*'scan.accept_gaps: true'(?s:.*)a\.tif"
    with pytest.raises(IncompleteError, match=expected_message) as error_info:
        job.run()

    assert get_states(error_info.value.result) == {2023: "failed", 2024: "published"}
    assert job.read_json("run.json")["status"] == "incomplete"
    job.write_imagery(2023)
    assert job.run().changes[0]["unchanged"] == 8


def test_blank_year_does_not_stop_later_years(job):
    write_raster(job.write_imagery(2023), 0 * paint_panels((256, 512)))

    for year in (2024, 2025):  # In the second run, the blank year has no block left to scan.
        job.write_imagery(year)
        with pytest.raises(IncompleteError, match="2023: No pixel") as error_info:
            job.run()
        assert get_states(error_info.value.result)[year] == "published"


@pytest.mark.parametrize(
    ("values", "expected_message"),
    [
        ({"regoins": "r"}, "unknown key 'regoins'. Did you mean 'regions'"),
        ({"out": None}, "out: "),
        ({"source": None}, "years: list"),
        ({"source": "imagery"}, "source: put {year}"),
        ({"source": "elsewhere/{year}"}, "source: "),
        ({"source": "imagery/x{year}"}, "source: no year has imagery"),
        ({"years": {24: "imagery/2023"}}, "years.24"),
        ({"years": {2024: None}}, "years.2024: specify"),
        ({"years": {2024: "missing"}}, "years.2024: "),
        ({"years": {2024: {"sources": "imagery/2023", "crss": 1}}}, "'years.2024.crss'"),
        ({"checks": {"min_coverage": 90}}, "checks.min_coverage"),
        ({"out": "imagery"}, "out: 'out: "),
        ({"scan": {"block_px": 100}}, "job.yaml: scan.block_px: "),
        ({"model": "missing"}, "model: "),
        ({"aoi": "missing.gpkg"}, "aoi: "),
        ({"regions": "missing.gpkg"}, "regions: "),
        ({"stats": {"buildings": "missing.gpkg"}}, "stats.buildings: "),
        ({"cost": {"machine": "tpu"}}, "cost: 'cost.machine: tpu'"),
        ({"scan": {"postprocess": {"treshold": 1}}}, "treshold"),
    ],
)
def test_run_rejects_invalid_config_by_key_before_writing(job, run_cli, values, expected_message):
    job.write_imagery(2023)
    job.update_config(**values)

    output = run_cli("run", job.config_path)

    assert output.exit_code == 2
    assert expected_message in output.stderr
    assert "job.yaml" in output.stderr
    assert not job.atlas.exists()


def test_run_passes_cluster_and_device_to_change(job, monkeypatch):
    job.write_imagery(2023)
    job.run()
    job.update_config(ray="auto", device="cuda", stats={"grid_km": 1})
    step = Mock(return_value=Mock(warnings=[]))
    for name in ("update_register", "stats"):
        monkeypatch.setattr(f"solarscale.pipeline.products.{name}", step)

    job.run()

    options = step.call_args_list[0].kwargs
    assert (options["mode"].ray, options["device"]) == ("auto", "cuda")


def test_run_prints_packaged_schema(run_cli):
    expected_schema = (PACKAGED_CONFIG_DIRECTORY / "yearly.schema.json").read_text()
    assert run_cli("run", "--schema").stdout == expected_schema


def test_run_in_bucket_finds_years_and_rerun_only_reads(job):
    job.write_imagery(2023)
    job.write_imagery(2024, PANELS)
    with run_s3_server() as s3:
        imagery = s3.upload(job.directory / "imagery", "yearly/imagery")
        job.update_config(
            out="s3://yearly/atlas",
            source=f"{imagery}/{{year}}",
            report=True,
            checks={"max_growth": 0.1},
        )
        assert get_states(job.run()) == {2023: "published", 2024: "held"}
        assert job.run(accept=[2024]).changes[0]["added"] == 4

        s3.inject_faults()  # Returns and clears the request log.
        assert not job.run().changed
        assert {request["method"] for request in s3.inject_faults()} <= {"GET", "HEAD"}

        # A config in the bucket resolves relative paths against its own URL.
        job.update_config(
            out="../atlas", source="../imagery/{year}", cost={"prices": "prices.yaml"}
        )
        config_directory = StoragePrefix("s3://yearly/config")
        config_directory.write("job.yaml", job.config_path.read_bytes())
        config_directory.write("prices.yaml", b"machines: {cpu: {usd_per_hour: 0}}")
        result = solarscale.run("s3://yearly/config/job.yaml", dry_run=True)
        assert set(get_states(result).values()) == {"current"}
        assert result.costs[0].actual.usd.compute == 0

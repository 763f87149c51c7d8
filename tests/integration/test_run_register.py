"""The yearly job maintains the register, region sets, reconciliation and releases."""

import pandas as pd
import pytest

import solarscale
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from tests.helpers.reviewer import build_outlines
from tests.helpers.synthetic import build_panel_frame
from tests.helpers.years import snapshot_files
from tests.integration.test_run import PANELS, JobDirectory


@pytest.fixture
def job(tmp_path, stub_model_path):
    job = JobDirectory(tmp_path, stub_model_path)
    job.write_imagery(2023)
    job.update_config(release="{year}-r{revision}")
    return job


def list_release_names(job):
    return [release.name for release in solarscale.release_list(job.atlas).releases]


def test_job_applies_sections_verdicts_and_removed_keys(job):
    directory = job.directory
    build_panel_frame([(0, 0, 256, 256)], code=["07"], name=["A"]).to_file(directory / "towns.gpkg")
    build_panel_frame(PANELS).to_file(directory / "buildings.gpkg")
    points = [outline.centroid for outline in build_outlines(PANELS[:6])]
    rows = [{"id": index, "lon": point.x, "lat": point.y} for index, point in enumerate(points)]
    pd.DataFrame(rows).to_csv(directory / "official.csv", index=False)
    columns = {"id_column": "id", "lon_column": "lon", "lat_column": "lat"}
    job.update_config(
        region_sets={"towns": {"regions": "towns.gpkg", "region_id": "code"}, "km": {"grid_km": 1}},
        register={"buildings": "buildings.gpkg", "specific_yield": 1000},
        reconcile={"file": "official.csv", "out": "reconciled.csv", **columns},
    )

    result = job.run()

    assert (result.reconciliation["matched"], result.reconciliation["unregistered"]) == (6, 2)
    register = pd.read_parquet(job.atlas / "releases/2023-r1/register")
    assert set(register["mounting"]) == {"rooftop"}
    assert register["yield_kwh"].sum() == pytest.approx(1000 * register["kwp"].sum())
    files = snapshot_files(directory)
    assert job.run().release == "2023-r1"
    assert snapshot_files(directory) == files

    rejection = Annotation("detection", "reject", build_outlines(PANELS[7:8])[0], "panel")
    YearReview.open(Atlas.open(job.atlas)).add_annotations([rejection], "test")
    result = job.run()

    assert (result.release, result.reconciliation["unregistered"]) == ("2023-r2", 1)
    assert len(pd.read_parquet(job.atlas / "register")) == 7

    job.update_config(
        region_sets={"km": {"grid_km": 1}},
        register={"buildings": "buildings.gpkg"},
        release="2023-r2",
    )
    result = job.run()

    assert set(pd.read_parquet(job.atlas / "stats")["region_set"]) == {"km", "all"}
    assert pd.read_parquet(job.atlas / "register")["yield_kwh"].isna().all()
    assert "immutable" in result.warnings[0]
    assert list_release_names(job) == ["2023-r1", "2023-r2"]


def test_held_year_creates_no_release_until_accepted(job):
    job.write_imagery(2024, width=256)

    assert job.run().status == "held"
    assert list_release_names(job) == []
    assert job.run(accept=[2024]).release == "2024-r1"


@pytest.mark.parametrize(
    ("values", "expected_message"),
    [
        ({"release": "a/{year}"}, "release: use up to 64"),
        ({"release": 2024.1}, "release: use a name in quotes"),
        ({"register": {"dsm": "absent.tif"}}, "register.dsm"),
        ({"register": {"buildings": "absent.gpkg"}}, "register.buildings"),
        ({"region_sets": {"towns": {"regions": "absent.gpkg"}}}, "region_sets.towns"),
        ({"region_sets": {"all": {"grid_km": 1}}}, "region_sets"),
        (
            {"reconcile": {"file": "absent.csv", "id_column": "id", "out": "a.csv"}},
            "reconcile.file",
        ),
        ({"reconcile": {"file": "job.yaml", "id_column": "id", "out": "a.txt"}}, "reconcile.out"),
    ],
)
def test_invalid_section_is_rejected_before_scanning(job, values, expected_message):
    job.update_config(**values)
    with pytest.raises(InputError, match=expected_message):
        job.run()
    assert not job.atlas.exists()

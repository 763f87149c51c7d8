"""Scan plans, and the fingerprints that decide whether stored blocks are reused."""

import dataclasses
import os
import zipfile
from pathlib import Path

import pytest

from solarscale.core.errors import InputError
from solarscale.core.executor import IN_PROCESS
from solarscale.geo.grid import Grid
from solarscale.imagery.catalog import build_catalog
from solarscale.inference.planning import plan_scan
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.synthetic import build_panel_frame, paint_panels, write_raster

MODIFICATION_TIME_NS = 1_700_000_000 * 10**9


@pytest.fixture(scope="module")
def stored_model_path(tmp_path_factory):
    """A model whose ID does not depend on how the tests build models."""
    directory = tmp_path_factory.mktemp("stored")
    with zipfile.ZipFile(REPOSITORY_ROOT / "tests/stored/format-1.zip") as archive:
        archive.extractall(directory)
    return directory / "model"


@pytest.fixture
def build_plan(stored_model_path, tmp_path, monkeypatch):
    """`plan_scan`, as if the imagery were in `/imagery`, since paths enter the fingerprints.

    It uses the first algorithm version, which published years keep.
    """

    def build_relocated_catalog(*args, **kwargs):
        catalog = build_catalog(*args, **kwargs)
        sources = [
            dataclasses.replace(source, path=f"/imagery/{Path(source.path).name}")
            for source in catalog.sources
        ]
        return dataclasses.replace(catalog, sources=sources)

    monkeypatch.setattr("solarscale.inference.planning.build_catalog", build_relocated_catalog)
    monkeypatch.setattr("solarscale.inference.planning._ALGORITHM_VERSION", 1)
    defaults = {
        "year": 2024,
        "out": tmp_path / "atlas",
        "model": stored_model_path,
        "block_px": 256,
        "mode": IN_PROCESS,
    }
    return lambda sources, **options: plan_scan(sources, **defaults | options)


def write_fixed_version_raster(path, shape, **options):
    """A file's version is a digest of its size and modification time."""
    write_raster(path, paint_panels(shape), **options)
    os.truncate(path, 1 << 20)
    os.utime(path, ns=(MODIFICATION_TIME_NS, MODIFICATION_TIME_NS))
    return path


@pytest.fixture
def image_path(tmp_path):
    tags = {"ACQUISITION_DATE": "2024-06-01"}
    return write_fixed_version_raster(tmp_path / "a.tif", (200, 500), tags=tags)


def get_fingerprints(plan):
    return [block_id.fingerprint for block_id in plan.block_ids]


# If one of the following digests changes, existing atlases rescan every block.


def test_fingerprints_are_stable(build_plan, image_path):
    plan = build_plan(image_path)

    assert get_fingerprints(plan) == ["bc8c34697b36dc78", "0678cf9c557a9475"]
    assert plan.run.name == "2024-14aba4023b1f28fa"


def test_fingerprints_with_options_are_stable(build_plan, image_path):
    plan = build_plan(
        image_path,
        screen=False,
        precision="float32",
        member_counts=True,
        postprocess={"threshold": 0.7},
    )

    assert get_fingerprints(plan) == ["49fe3781a30d52ef", "22f1cce62d8c2532"]
    assert plan.run.name == "2024-fe6c1438b94ade85"


def test_fingerprints_with_aoi_are_stable(build_plan, image_path, tmp_path):
    build_panel_frame([(10, 20, 150, 300)]).to_file(tmp_path / "aoi.gpkg")

    plan = build_plan(image_path, aoi=tmp_path / "aoi.gpkg")

    assert all(block.area is not None for block in plan.blocks)
    assert get_fingerprints(plan) == ["4f9e63d13690979b", "670e79b2f3cb4997"]
    assert plan.run.name == "2024-4dded53db06eca5d"


def test_fingerprints_across_zones_are_stable(build_plan, tmp_path):
    west_grid = Grid("EPSG:32632", 0.3, (720_000.0, 5_331_800.0))
    seam_grid = Grid("EPSG:32633", 0.3, (276_620.0, 5_331_800.0))  # The image crosses 12° east.
    sources = [
        write_fixed_version_raster(tmp_path / "a.tif", (100, 300), grid=west_grid),
        write_fixed_version_raster(tmp_path / "b.tif", (100, 300), grid=seam_grid),
    ]

    plan = build_plan(sources)

    blocks = [(block.id.zone, block.id.fingerprint, bool(block.foreign)) for block in plan.blocks]
    assert blocks == [
        ("epsg32632", "a54157d9e998fb06", False),
        ("epsg32632", "fc6767575ba59bac", False),
        ("epsg32633", "44fbc3ae8a15a56e", True),
        ("epsg32632", "f552eeaad7cbaec9", True),
    ]
    assert plan.run.name == "2024-c63f56378d85b48c"


def test_fingerprints_with_accepted_gaps_are_stable(build_plan, image_path):
    original_plan = build_plan(image_path)

    plan = original_plan.with_gaps_accepted(original_plan.block_ids)

    assert get_fingerprints(plan) == ["f1be7133d6344f65", "d8811c5f52eb239b"]
    assert plan.run.name == "2024-1d21b2265c10560e"


def test_with_gaps_accepted_changes_only_listed_blocks(build_plan, image_path):
    original_plan = build_plan(image_path)

    plan = original_plan.with_gaps_accepted(original_plan.block_ids[:1])

    assert [block.sources[0].skip_errors for block in plan.blocks] == [True, False]
    assert not original_plan.blocks[0].sources[0].skip_errors


def test_plan_is_frozen(build_plan, image_path):
    plan = build_plan(image_path)
    with pytest.raises(dataclasses.FrozenInstanceError):
        plan.blocks = []


def test_plan_scan_writes_nothing(build_plan, image_path, tmp_path):
    plan = build_plan(image_path)

    assert plan.find_remaining_blocks() == plan.blocks
    assert not plan.is_current
    assert not (tmp_path / "atlas").exists()


def test_plan_scan_rejects_two_digit_year(build_plan, image_path):
    with pytest.raises(InputError, match="year=24 is outside"):
        build_plan(image_path, year=24)

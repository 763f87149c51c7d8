"""The digests that decide whether a job rebuilds its products.

They also depend on the packaged prices, so updating those changes the expected values.
"""

import os
import zipfile

import pytest
import yaml

import solarscale
from solarscale.analysis.cost.prices import load_prices
from solarscale.pipeline.config import RunConfig
from solarscale.pipeline.product_inputs import compute_config_fingerprint
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.synthetic import build_panel_frame

MODIFICATION_TIME_NS = 1_700_000_000 * 10**9
CHANGE_SETTINGS = {"max_shift_m": 6}
"""The defaults with which the expected digests were computed."""


@pytest.fixture(autouse=True)
def fixed_version(monkeypatch):
    monkeypatch.setattr("solarscale.pipeline.product_inputs.__version__", "0.1.0")


@pytest.mark.parametrize(
    ("values", "expected_digest"),
    [
        ({}, "6a441186fa4b4af4"),
        (
            {
                "regions": "regions.gpkg",
                "region_name": "name",
                "report": False,
                "prune": True,
                "change": CHANGE_SETTINGS | {"second_look": False},
            },
            "9f896677b7c44f1f",
        ),
    ],
)
def test_inputs_digest_of_stored_atlas_is_stable(tmp_path, values, expected_digest):
    with zipfile.ZipFile(REPOSITORY_ROOT / "tests/stored/format-1.zip") as archive:
        archive.extractall(tmp_path)
    build_panel_frame([(0, 0, 100, 100)], name=["all"]).to_file(tmp_path / "regions.gpkg")
    years = {2023: "archived/2023", 2024: "archived/2024"}
    config = {"out": "atlas", "years": years, "allow_mixed": True, "change": CHANGE_SETTINGS}
    config |= values
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(config))

    assert solarscale.run(tmp_path / "job.yaml", dry_run=True).inputs == expected_digest


def test_config_fingerprint_with_buildings_is_stable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The path enters the digest, so it must be relative.
    path = tmp_path / "buildings.gpkg"
    path.write_bytes(bytes(1 << 20))
    os.utime(path, ns=(MODIFICATION_TIME_NS, MODIFICATION_TIME_NS))
    config = RunConfig(
        out="atlas", source="{year}", change=CHANGE_SETTINGS, stats={"buildings": [path.name]}
    )

    assert compute_config_fingerprint("job.yaml", config, load_prices(None)) == "63b3f86f4b84ba4e"

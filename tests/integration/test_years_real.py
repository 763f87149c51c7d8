"""`change` and `stats` on real imagery, with the starter model."""

import pytest

import solarscale
from benchmarks import two_years
from tests.helpers.synthetic import read_table


def test_change_is_accurate_on_real_chips(shared_directory, tmp_path):
    result = two_years.run_benchmark(
        tmp_path, chips_per_side=10, data_directory=shared_directory / "data"
    )
    for outcome in two_years.CORRECT_STATUSES:
        assert result[outcome]["row_accuracy"] >= 0.85, outcome
        assert result[outcome]["rows"] >= 10, outcome
    assert result["kept_unchanged"] >= 0.75
    assert result["removed_in_strip"] == 0
    assert result["change"]["shift_m"] == pytest.approx(1.5, abs=0.2)


@pytest.fixture(scope="module")
def naip_atlas(shared_directory, tmp_path_factory):
    """Three NAIP years, and the imagery of 2020 scanned again as 2021."""
    atlas = tmp_path_factory.mktemp("naip") / "atlas"
    for year, imagery_year in ((2016, 2016), (2018, 2018), (2020, 2020), (2021, 2020)):
        pattern = shared_directory / "data" / "naip-3years" / str(imagery_year) / "*.tif"
        solarscale.scan(str(pattern), year=year, out=atlas, ray="off")
    return atlas


def test_change_finds_no_change_in_repeated_naip_imagery(naip_atlas):
    solarscale.change(naip_atlas)
    changes = read_table(naip_atlas, "changes").query("year == 2021")
    assert set(changes.query("previous_year == 2020")["status"]) == {"unchanged"}
    assert set(changes["status"]) <= {"unchanged", "unobserved"}
    assert changes["confirmed"].all()


def test_stats_finds_no_growth_in_repeated_naip_imagery(naip_atlas):
    rows = solarscale.stats(naip_atlas).rows
    assert len(rows) == 4
    assert rows[-1]["common_growth"] == pytest.approx(0)
    for row in rows:
        assert row["panel_pixels"] * 0.3**2 == pytest.approx(row["area_m2"], rel=0.005)

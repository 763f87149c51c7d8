"""A scan that screens overviews gives the results of one that reads the full resolution."""

import pytest

from solarscale.atlas.imagery_samples import compare_samples
from solarscale.atlas.store import Atlas
from solarscale.core.errors import IncompleteError
from solarscale.imagery import on_demand, overviews
from tests.helpers.overviews import corrupt_tile, write_cog
from tests.helpers.synthetic import paint_panels, read_table

PANELS = [(40, 40, 72, 100), (780, 790, 860, 1000)]


@pytest.fixture
def pixels(monkeypatch):
    monkeypatch.setattr(overviews, "_MIN_FILE_PIXELS", 0)
    return paint_panels((1024, 1024), PANELS)


def test_scan_result_is_independent_of_overviews(run_scan, tmp_path, monkeypatch, pixels):
    monkeypatch.setattr(on_demand, "_MAX_REQUESTED_FRACTION", 2)
    tables = []
    totals = []
    for resampling in ("average", "nearest"):
        path = write_cog(tmp_path / f"{resampling}.tif", pixels, resampling=resampling)
        run_scan(path, out=tmp_path / resampling)
        tables.append(read_table(tmp_path / resampling))
        totals.append(Atlas.open(tmp_path / resampling).get_year(2024).totals)

    assert len(tables[0]) == len(PANELS)
    assert tables[0].geometry.to_wkb().tolist() == tables[1].geometry.to_wkb().tolist()
    assert len(totals[0].imagery_sample) < len(totals[1].imagery_sample)
    assert compare_samples(totals[0].imagery_sample, totals[1].imagery_sample) is None
    assert totals[0].brightness == pytest.approx(totals[1].brightness, rel=0.02)


def test_scan_reports_corrupt_tile_under_candidate(run_scan, tmp_path, pixels):
    path = write_cog(tmp_path / "a.tif", pixels)
    corrupt_tile(path, 6, 7)
    with pytest.raises(IncompleteError, match=r"a\.tif: cannot read its pixels"):
        run_scan(path)

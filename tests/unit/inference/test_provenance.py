"""Reopening the imagery that a year was scanned from."""

from pathlib import Path

import pytest

from solarscale.atlas.store import Atlas
from solarscale.core.errors import SourceNotFoundError
from solarscale.inference.provenance import reopen_imagery
from tests.helpers.synthetic import build_panel_frame, paint_panels, write_raster


@pytest.fixture
def atlas(run_scan, tmp_path):
    """A year that was scanned with an AOI, an exclusion and a white level."""
    for name, top in [("inside", 0), ("excluded", 64), ("outside", 90_000)]:
        write_raster(tmp_path / "tiles" / f"{name}.tif", paint_panels((64, 64)), top=top)
    build_panel_frame([(0, 0, 128, 64)]).to_file(tmp_path / "aoi.geojson")
    run_scan(
        tmp_path / "tiles", aoi=tmp_path / "aoi.geojson", exclude=["excluded.*"], white_level=250
    )
    return Atlas.open(tmp_path / "atlas")


def get_names(sources):
    return sorted(Path(source.path).stem for source in sources)


def test_reopen_imagery_applies_recorded_options(atlas):
    sources = reopen_imagery(atlas, 2024)

    assert get_names(sources) == ["inside"]
    assert sources[0].white_level == 250


def test_reopen_imagery_for_display_ignores_aoi(atlas):
    assert get_names(reopen_imagery(atlas, 2024, for_display=True)) == ["inside", "outside"]


def test_reopen_imagery_needs_locations_of_moved_imagery(atlas, tmp_path):
    new_directory = (tmp_path / "tiles").rename(tmp_path / "moved")

    with pytest.raises(SourceNotFoundError):
        reopen_imagery(atlas, 2024)
    assert get_names(reopen_imagery(atlas, 2024, locations=[new_directory])) == ["inside"]

"""The identity of a source, which stored block fingerprints depend on."""

from datetime import date

from solarscale.core.constants import RGB_BANDS
from solarscale.imagery.source import Source
from tests.helpers.synthetic import GRID


def test_identity_is_stable_and_omits_signature():
    source = Source(
        "https://example.invalid/a.tif?sig=secret",
        "v1",
        "tiff",
        300,
        240,
        GRID.crs,
        GRID.transform,
        RGB_BANDS,
        white_level=4095,
        nodata=0.0,
        acquisition_date=date(2024, 5, 6),
    )
    assert source.identity == (
        "('https://example.invalid/a.tif', 'v1', "
        "('EPSG:32632', (0.3, 0.0, 614400.0, 0.0, -0.3, 5376000.0), 300, 240), "
        "(('red', 'green', 'blue'), 4095, 0.0), datetime.date(2024, 5, 6))"
    )


def test_identity_is_stable_without_georeferencing():
    source = Source("/a.png", "v1", "gdal", 3, 2, None, None, ("band1",))
    assert not source.is_georeferenced
    assert source.identity == "('/a.png', 'v1', (None, None, 3, 2), (('band1',), 255, None), None)"

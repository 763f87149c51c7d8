"""Loading price files."""

from solarscale.analysis.cost.acquisition import AcquisitionOption
from solarscale.analysis.cost.prices import load_prices
from tests.helpers.cost import write_file


def test_packaged_prices_have_source_and_year():
    prices = load_prices()
    for entry in (
        prices.drone,
        prices.storage,
        *prices.imagery.values(),
        *prices.machines.values(),
    ):
        assert entry.source
        assert entry.year


def test_load_prices_changes_adds_and_removes_offers(tmp_path):
    text = """imagery:
      WorldView-3: {usd_per_km2: 60}
      IKONOS: null
      2024: {platform: Aircraft, gsd_m: 0.2, usd_per_km2: 9, source: Tender, year: 2024}
    """
    offers = load_prices(write_file(tmp_path / "custom.yaml", text)).imagery
    assert AcquisitionOption("", 0.31, offers["WorldView-3"]).compute_usd(100) == 6000
    assert offers["WorldView-3"].citation == "custom.yaml"
    assert "IKONOS" not in offers
    assert offers["2024"].citation == "Tender (2024)"

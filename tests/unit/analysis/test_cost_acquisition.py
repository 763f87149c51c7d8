"""Reading quotes in each supported CSV dialect, and break-even areas."""

import numpy as np
import pytest

from solarscale.analysis.cost.acquisition import AcquisitionOption, find_break_evens, read_offers
from solarscale.analysis.cost.prices import Offer, load_prices
from solarscale.core.errors import InputError
from tests.helpers.cost import OFFERS_CSV, write_file


def test_find_break_evens_returns_last_crossing():
    """The first pilot's setup cost is recovered at 690 km². The second's is due at 1,029 km²."""
    drone = AcquisitionOption.from_drone(load_prices().drone, 0.03)
    offer = Offer(platform="aircraft", gsd_m=0.1, usd_per_km2=74, source="test")
    (break_even,) = find_break_evens([drone, AcquisitionOption("plane", 0.1, offer)])
    assert break_even.area_km2 > 1029
    assert break_even.cheaper_below == "plane"
    larger_areas = np.arange(1, 1e5) + break_even.area_km2
    assert (drone.compute_usd(larger_areas) < 74 * larger_areas).all()


@pytest.mark.parametrize(
    "contents",
    [
        b"\xef\xbb\xbf" + OFFERS_CSV.replace("\n", "\r\n").encode(),
        OFFERS_CSV.replace(",", ";").replace(".", ","),
        OFFERS_CSV.replace(",", "\t").replace("\n", "\r"),
        "Quotes,,,,\n\n" + OFFERS_CSV.replace("name,platform", '"Name", Platform ') + ",,,,\n",
        OFFERS_CSV.replace("45.5", '"$45.50"')
        .replace("aircraft", "Aircraft")
        .replace("25,", "25,N/A"),
    ],
    ids=["bom-crlf", "decimal-comma", "tab-cr", "title-lines", "formatted-cells"],
)
def test_read_offers_accepts_spreadsheet_dialects(tmp_path, contents):
    expected = read_offers(write_file(tmp_path / "quotes.csv", OFFERS_CSV))
    assert expected["Köln Luftbild"].usd_per_km2 == 45.5
    assert read_offers(write_file(tmp_path / "quotes.csv", contents)) == expected


@pytest.mark.parametrize("cell", ["1\xa0200", "1'200", '"1,200.00"'])
def test_read_offers_accepts_unambiguous_thousands_separator(tmp_path, cell):
    path = write_file(tmp_path / "quotes.csv", OFFERS_CSV.replace("200", cell))
    assert read_offers(path)["Köln Luftbild"].minimum_km2 == 1200


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (OFFERS_CSV.encode("cp1252"), "UTF-8"),
        (OFFERS_CSV.replace("200", '"1,200"'), "line 2: minimum_km2 is '1,200'"),
        (OFFERS_CSV.replace(",", ";").replace("200", "1.200"), "line 2: minimum_km2 is '1.200'"),
        (OFFERS_CSV.replace("45.5", "45,5"), "line 2 has more cells"),
        (OFFERS_CSV.replace("45.5", "45.5 €"), "US dollars"),
        (OFFERS_CSV.replace("minimum_km2", "min_km2"), "unknown column 'min_km2'"),
        (OFFERS_CSV.replace("usd_per_km2", "price"), "needs a header"),
        (OFFERS_CSV.replace("=1+1", "Köln Luftbild"), "line 3: the name is empty or repeated"),
    ],
)
def test_read_offers_rejects_ambiguous_or_malformed_file(tmp_path, contents, message):
    with pytest.raises(InputError, match=message):
        read_offers(write_file(tmp_path / "quotes.csv", contents))

import numpy as np
import pyarrow as pa
import pytest

from solarscale import InputError
from solarscale.core.column_values import TextColumn, parse_dates, parse_numbers


def build_column(cells):
    array = pa.chunked_array([cells], pa.string())
    return TextColumn("value", array, lambda index: f"file.csv, line {index + 2}")


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["9,9", "1.234", "9,875", "1.234,5"], {}, [9.9, 1234, 9.875, 1234.5]),
        (["9.9", "1,234", "9.875", "1,234.5"], {}, [9.9, 1234, 9.875, 1234.5]),
        (["1 234,5", "1'234.5", "1\u202f234", "1,23,456.5"], {}, [1234.5, 1234.5, 1234, 123456.5]),
        (["0,375", "1e3", "\u22125", "+.5"], {}, [0.375, 1000, -5, 0.5]),
        (["", "-", "N/A", "7"], {}, [np.nan, np.nan, np.nan, 7]),
        (["1.234"], {"decimal": "comma"}, [1234]),
        (["1.234"], {"default_decimal": "point"}, [1.234]),
        (["1.234", "2,5"], {"default_decimal": "point"}, [1234, 2.5]),
        (["11.345", "11,345"], {"is_grouped": False}, [11.345, 11.345]),
        (["9,9 kWp"], {"unit_pattern": "kwp"}, [9.9]),
    ],
)
def test_numbers_follow_the_convention_of_their_column(cells, options, expected):
    np.testing.assert_array_equal(parse_numbers(build_column(cells), **options), expected)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["5", "1.234"], {}),
        (["5", "1,234"], {"default_decimal": "point"}),
        (["9,9", "1.234", "9.9"], {}),
    ],
)
def test_an_ambiguous_number_names_its_line_and_the_option(cells, options):
    with pytest.raises(InputError, match=f"line 3: value is '{cells[1]}'") as error:
        parse_numbers(build_column(cells), **options)
    assert error.value.parameter == "decimal"


@pytest.mark.parametrize("cell", ["9 9", "1.23.4", "5 MW", "<5", "3-4", "inf", "1e999"])
def test_an_invalid_number_is_rejected(cell):
    with pytest.raises(InputError, match="line 2"):
        parse_numbers(build_column([cell]), unit_pattern="kwp")


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-05", "2024-03-05T23:10:00Z", "2024/3/5", "20240305", "45356", "45356.0"),
        *("05.03.2024", "5.3.24", "05.03.2024 00:00:00", "5. März 2024", "05-Mar-24"),
        *("March 5th, 2024", "5 de marzo de 2024", "Tuesday, 5 March 2024", "2024年3月5日"),
    ],
)
def test_local_spellings_of_a_day(cell):
    assert parse_dates(build_column([cell])).astype(str).tolist() == [["2024-03-05"] * 2]


@pytest.mark.parametrize(
    ("cells", "order", "expected"),
    [
        (["2024"], None, ["2024-01-01", "2024-12-31"]),
        (["02/2024"], None, ["2024-02-01", "2024-02-29"]),
        (["juillet 2024"], None, ["2024-07-01", "2024-07-31"]),
        (["01/02/2024", "13/02/2024"], None, ["2024-02-01"] * 2),
        (["01/02/2024", "02/13/2024"], None, ["2024-01-02"] * 2),
        (["01/02/2024"], "mdy", ["2024-01-02"] * 2),
        (["01.02.2024"], "mdy", ["2024-01-02"] * 2),
        (["01.02.2024", "02.13.2024"], None, ["2024-01-02"] * 2),
        (["24.02.01"], "ymd", ["2024-02-01"] * 2),
        (["01.01.1900"], None, ["NaT"] * 2),
        (["0000-00-00"], None, ["NaT"] * 2),
    ],
)
def test_periods_orders_and_placeholders(cells, order, expected):
    assert parse_dates(build_column(cells), order)[0].astype(str).tolist() == expected


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (["2020", "01/02/2024"], None),
        (["13/02/2024", "01/02/2024", "02/13/2024"], None),
        (["2020", "13/02/2024"], "mdy"),
    ],
)
def test_an_ambiguous_date_names_its_line_and_the_option(cells, order):
    with pytest.raises(InputError, match=f"line 3: value is '{cells[1]}'") as error:
        parse_dates(build_column(cells), order)
    assert error.value.parameter == "date_order"


@pytest.mark.parametrize("cell", ["31.02.2024", "planned", "12", "2024-13-01", "2019/2020"])
def test_an_invalid_date_is_rejected(cell):
    with pytest.raises(InputError, match="Write a date"):
        parse_dates(build_column([cell]))

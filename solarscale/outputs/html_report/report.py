"""The `report` command: a self-contained HTML page, and a CSV file of its totals."""

from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from solarscale.analysis.aggregation.schemas import SIZE_CLASSES
from solarscale.analysis.capacity.stored_settings import get_stored_settings
from solarscale.analysis.cost.prices import Prices, load_prices
from solarscale.analysis.detections.reader import open_detections
from solarscale.analysis.review.estimates import estimate_reviewed_years
from solarscale.analysis.verdict_updates import apply_new_verdicts
from solarscale.atlas.derived import get_changes_table
from solarscale.atlas.store import Atlas
from solarscale.core.config_files import ConfigInput
from solarscale.core.csv_output import encode_csv
from solarscale.core.locations import Location
from solarscale.core.output_files import OutputFile
from solarscale.core.plotting import PALETTE
from solarscale.core.storage import StoragePrefix
from solarscale.core.version import __version__
from solarscale.outputs.html_report.maps import MapCanvas
from solarscale.outputs.html_report.summary import ReportStatistics, Row, iter_cost_rows, iter_notes
from solarscale.outputs.local_paths import remove_local_directories, shorten_location

_PAGE_FILE = "index.html"
_TOTALS_FILE = "totals.csv"
_GENERATOR_TAG = b'<meta name="generator" content="solarscale'
_MAX_EMBEDDED_CSV_BYTES = 4_000_000
_MAP_WIDTH_PX = 1200
_THUMBNAIL_WIDTH_PX = 400
_MISSING_VALUE = "\N{EN DASH}"
# For each unit: the value from which a larger unit is used, the divisor, and the larger unit.
_UNIT_CONVERSIONS = {
    "m": (1e3, 1e3, "km"),
    "m²": (1e6, 1e6, "km²"),
    "kWp": (1e4, 1e3, "MWp"),
    "MWp": (1e4, 1e3, "GWp"),
}


@dataclass
class ReportResult:
    """The result of `report`.

    Attributes:
        page: The location of the HTML page.
        years: The years that it covers.
        notes: Results that are missing or need a caveat. The page shows them too.
    """

    page: str
    years: list[int]
    notes: list[str]


def report(
    atlas: Location,
    *,
    out: Location | None = None,
    title: str | None = None,
    prices: ConfigInput | None = None,
    overwrite: bool = False,
) -> ReportResult:
    """Write `index.html` and `totals.csv` from the results that an atlas already holds.

    Results that lack only new verdicts are recomputed first.

    Args:
        atlas: The directory or URL of the atlas.
        out: The output directory. The default is `report` inside the atlas.
        title: The page's heading. The default is the name of the atlas.
        prices: A price file for the cost section. The default is the packaged one.
        overwrite: Whether to replace files that were edited, or that this command did not write.

    Returns:
        The page's location, years and notes.

    Raises:
        InputError: The atlas has no published year, `prices` is invalid, or `out` cannot be used.
    """
    store = Atlas.open(atlas)
    output_directory = StoragePrefix.from_location(out) if out else store.report_directory
    store.validate_output_location(output_directory.location)
    is_default = output_directory.location == store.report_directory.location
    page_file, totals_file = _prepare_files(output_directory, is_default, overwrite)
    apply_new_verdicts(store)
    statistics = ReportStatistics.from_atlas(store)
    years = store.get_published_years()
    notes = [remove_local_directories(note, store) for note in iter_notes(store)]

    title = title or str(store.root).rpartition("/")[2]
    totals_csv = _encode_totals(statistics)
    page = _render_page(statistics, title, notes, load_prices(prices), totals_csv)
    page_file.write(page.encode())
    totals_file.write(totals_csv)
    return ReportResult(f"{output_directory}/{_PAGE_FILE}", years, notes)


def _prepare_files(directory: StoragePrefix, is_default: bool, overwrite: bool) -> list[OutputFile]:
    """A report in the atlas's directory, or one without a record, is recognized by its tag."""
    locations = [directory.get_location(name) for name in (_PAGE_FILE, _TOTALS_FILE)]
    has_record = directory.exists(f".{_PAGE_FILE}.solarscale")
    if (is_default or not has_record) and _contains_report(directory):
        overwrite = True
    return [OutputFile.prepare(location, "report", overwrite=overwrite) for location in locations]


def _contains_report(directory: StoragePrefix) -> bool:
    return directory.exists(_PAGE_FILE) and _GENERATOR_TAG in directory.read(_PAGE_FILE)


def _render_page(
    statistics: ReportStatistics, title: str, notes: list[str], prices: Prices, totals_csv: bytes
) -> str:
    atlas = statistics.atlas
    csv_url = None
    if len(totals_csv) <= _MAX_EMBEDDED_CSV_BYTES:
        csv_url = "data:text/csv;charset=utf-8," + quote(totals_csv, safe=",")
    model_ids = {record.model for record in atlas.manifest.years.values()}
    return _load_template().render(
        title=title,
        version=__version__,
        today=date.today(),
        notes=notes,
        headline=statistics.build_headline(),
        years=statistics.year_rows,
        addition_tables=statistics.build_addition_tables(),
        region_tables=statistics.build_region_tables(),
        csv_url=csv_url,
        size_classes=SIZE_CLASSES,
        capacity_settings=get_stored_settings(atlas.manifest).describe(),
        records=atlas.manifest.years,
        specs={model_id: atlas.load_model(model_id).spec for model_id in sorted(model_ids)},
        estimates=estimate_reviewed_years(atlas),
        costs=list(iter_cost_rows(atlas, prices)),
        colors=PALETTE,
        **_render_maps(atlas),
    )


def _load_template() -> Template:
    environment = Environment(
        loader=PackageLoader("solarscale.outputs.html_report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": format_number,
        "kwp": format_kwp,
        "period": format_period,
        "percent": format_percent,
        "shorten": shorten_location,
    }
    return environment.get_template(_PAGE_FILE)


def _render_maps(atlas: Atlas) -> dict[str, Any]:
    """Return the template's map variables. The change map is of the newest compared year."""
    years = atlas.get_published_years()
    canvas = MapCanvas.from_atlas(atlas, _MAP_WIDTH_PX)
    thumbnail_canvas = MapCanvas.from_atlas(atlas, _THUMBNAIL_WIDTH_PX)
    installations_file = open_detections(atlas, years[-1])
    change_map = None
    for year in reversed(years):
        if changes_file := get_changes_table(atlas, year):
            change_map = {
                "year": year,
                "url": canvas.render_map(year, changes_file, by_status=True),
            }
            break
    return {
        "scale_bar": canvas.compute_scale_bar(),
        "map_labels": canvas.place_labels(),
        "installations_map": canvas.render_map(years[-1], installations_file),
        "change_map": change_map,
        "coverage_maps": {year: thumbnail_canvas.render_map(year) for year in years},
    }


def _encode_totals(statistics: ReportStatistics) -> bytes:
    rows = statistics.stats_rows or statistics.year_totals
    columns = list(rows[0])
    if not statistics.stats_rows:
        columns += ["common_km2", "common_growth"]
    return encode_csv(columns, [_clear_unobserved_totals(row) for row in rows])


def _clear_unobserved_totals(row: Row) -> Row:
    """Omit the totals of an unobserved region, where zeros would read as an absence of panels."""
    if row["observed_km2"] or "region_set" in row:
        return row
    return {column: row.get(column) for column in ("region", "year", "observed_km2")}


def format_number(value: float | None, unit: str = "") -> str:
    """Format a number as an integer, or below 100 with three significant digits.

    Args:
        value: The number, or None for a dash.
        unit: Appended to the number. Large values of m, m² and kWp convert to a larger unit.

    Returns:
        Text such as `1,234 m²` or `1.23 km²`.
    """
    if value is None:
        return _MISSING_VALUE
    if unit in _UNIT_CONVERSIONS:
        threshold, divisor, larger_unit = _UNIT_CONVERSIONS[unit]
        if abs(value) >= threshold:
            return format_number(value / divisor, larger_unit)
    if abs(value) >= 100:
        text = f"{value:,.0f}"
    else:
        rounded_value = float(f"{value:.3g}")
        text = f"{rounded_value:f}".rstrip("0").rstrip(".")
    return f"{text} {unit}".strip()


def format_kwp(value: float | None, signed: bool = False) -> str:
    """Format kWp with one decimal and no unit, with a plus sign if `signed`. None gives a dash."""
    if value is None:
        return _MISSING_VALUE
    return format(value, "+z,.1f" if signed else "z,.1f")


def format_period(row: Row) -> str:
    """Name the years that a `stats` row compares, such as `2018 to 2020` or `2016/2018 to 2020`."""
    earlier_years = sorted({row["first_compared_year"], row["last_compared_year"]} - {None})
    if not earlier_years:
        return f"last observation to {row['year']}"
    return f"{'/'.join(map(str, earlier_years))} to {row['year']}"


def format_percent(fraction: float | None, signed: bool = False) -> str:
    """Format `fraction` as a percentage, with a plus sign if `signed`. None gives a dash."""
    if fraction is None:
        return _MISSING_VALUE
    return format(fraction, "+z.1%" if signed else "z.1%")

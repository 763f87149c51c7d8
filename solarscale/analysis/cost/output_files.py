"""The tables and plots that `cost compare` writes to its output directory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solarscale.analysis.cost.acquisition import SENSITIVITY_STEP, AcquisitionOption
from solarscale.analysis.cost.results import BreakEven, CompareResult, Cost, Sensitivity
from solarscale.analysis.cost.review_labor import ReviewCost
from solarscale.core.csv_output import encode_csv
from solarscale.core.plotting import encode_png
from solarscale.core.storage import StoragePrefix, check_output_directory

if TYPE_CHECKING:
    from solarscale.analysis.cost.area import StudyArea

_COSTS_FILE = "costs.csv"
_REGIONS_FILE = "cost_by_region.parquet"
_PLATFORM_COLORS = {"drone": "C0", "aircraft": "C1", "satellite": "C2"}
_LINE_STYLES = ("-", "--", "-.", ":")
_MAX_SENSITIVITY_BARS = 14


def write_comparison(
    directory: StoragePrefix,
    result: CompareResult,
    options: Sequence[AcquisitionOption],
    study_area: StudyArea | None,
) -> list[str]:
    """Write a comparison, replacing all files of an earlier one.

    Args:
        directory: The output directory.
        result: The comparison.
        options: The options compared, for their cost curves.
        study_area: The regions of `result.regions`, if there are any.

    Returns:
        The locations of the files.

    Raises:
        InputError: `directory` is not writable, or has an unrelated file with one of the names.
    """
    files = {
        _COSTS_FILE: _encode_table(Cost, result.costs),
        "break_evens.csv": _encode_table(BreakEven, result.break_evens),
        "review.csv": _encode_table(ReviewCost, result.reviews),
        "sensitivity.csv": _encode_table(Sensitivity, result.sensitivity),
        "cost_by_area.png": encode_png(_plot_cost_by_area(result, options)),
        "cost_by_resolution.png": encode_png(_plot_cost_by_resolution(result)),
        "sensitivity.png": encode_png(_plot_sensitivity(result)),
    }
    check_output_directory(directory, lambda: _has_comparison(directory), [*files, _REGIONS_FILE])
    if study_area:
        files[_REGIONS_FILE] = study_area.encode_geoparquet(result.regions)
    elif directory.exists(_REGIONS_FILE):
        directory.delete([_REGIONS_FILE])
    for name, data in files.items():
        directory.write(name, data)
    return [f"{directory}/{name}" for name in files]


def _has_comparison(directory: StoragePrefix) -> bool:
    header = _encode_table(Cost, [])
    return directory.exists(_COSTS_FILE) and directory.read(_COSTS_FILE).startswith(header)


def _encode_table(row_type: type, rows: Sequence[Any]) -> bytes:
    return encode_csv([field.name for field in fields(row_type)], map(asdict, rows))


def _plot_cost_by_area(result: CompareResult, options: Sequence[AcquisitionOption]) -> Figure:
    figure = Figure(figsize=(11, 6), layout="constrained")
    axes = figure.subplots()
    compared_areas = [cost.area_km2 for cost in result.costs]
    areas = np.geomspace(min(*compared_areas, 1), max(*compared_areas, 1e4), 400)
    suitable_names = {cost.option for cost in result.costs if cost.suitable}
    curve_counts: Counter[str] = Counter()
    for option in options:
        if option.name in suitable_names:
            line_style = _LINE_STYLES[curve_counts[option.platform] % len(_LINE_STYLES)]
            curve_counts[option.platform] += 1
            _draw_cost_curve(axes, option, areas, line_style)
        else:
            axes.loglog(areas, option.compute_usd(areas) / areas, color="0.8", zorder=2)
    for break_even in result.break_evens:
        area_km2 = break_even.area_km2
        is_suitable = {break_even.cheaper_below, break_even.cheaper_above} <= suitable_names
        if is_suitable and area_km2 < areas[-1]:
            option = next(option for option in options if option.name == break_even.cheaper_above)
            axes.plot(area_km2, option.compute_usd(area_km2) / area_km2, "k.", zorder=4)
    title = f"Imagery that {result.need}\n(others in gray; dots are break-even areas)"
    axes.set(xlabel="Area, km²", ylabel="US dollars per km²", title=title)
    if suitable_names:
        figure.legend(loc="outside right center")
    return figure


def _draw_cost_curve(
    axes: Axes, option: AcquisitionOption, areas: np.ndarray, line_style: str
) -> None:
    color = _PLATFORM_COLORS[option.platform]
    low_prices = option.compute_usd(areas, range_position=0) / areas
    high_prices = option.compute_usd(areas, range_position=1) / areas
    axes.fill_between(areas, low_prices, high_prices, color=color, alpha=0.12, linewidth=0)
    prices = option.compute_usd(areas) / areas
    label = _escape_mathtext(option.name)
    axes.loglog(areas, prices, color=color, label=label, linestyle=line_style, zorder=3)


def _plot_cost_by_resolution(result: CompareResult) -> Figure:
    area_km2 = result.sensitivity_area_km2
    costs = [cost for cost in result.costs if cost.area_km2 == area_km2]
    costs.sort(key=lambda cost: -cost.gsd_m)
    figure = Figure(figsize=(10, 2 + len(costs) / 4), layout="constrained")
    axes = figure.subplots()
    labels = []
    for row_index, cost in enumerate(costs):
        color = _PLATFORM_COLORS[cost.platform]
        axes.errorbar(
            cost.usd / area_km2,
            row_index,
            xerr=[[(cost.usd - cost.usd_low) / area_km2], [(cost.usd_high - cost.usd) / area_km2]],
            fmt="o",
            color=color,
            markerfacecolor=color if cost.suitable else "white",
        )
        recall_text = "" if cost.recall is None else f", recall {cost.recall:.0%}"
        labels.append(f"{_escape_mathtext(cost.option)} ({cost.gsd_m:g} m{recall_text})")
    axes.set_yticks(range(len(costs)), labels)
    axes.grid(color="0.92", which="both")
    title = f"{area_km2:,.6g} km². Filled markers are imagery that\n{result.need}"
    axes.set(xscale="log", xlabel="US dollars per km²", title=title)
    return figure


def _plot_sensitivity(result: CompareResult) -> Figure:
    """Plot the cheapest drone survey, a suitable one if possible. Offers have few inputs."""
    area_km2 = result.sensitivity_area_km2
    survey_names = {row.option for row in result.sensitivity if row.input == "gsd_m"}
    survey_costs = [
        cost for cost in result.costs if cost.area_km2 == area_km2 and cost.option in survey_names
    ]
    option_name = min(survey_costs, key=lambda cost: (not cost.suitable, cost.usd)).option
    rows = [row for row in result.sensitivity if row.option == option_name][:_MAX_SENSITIVITY_BARS]
    rows.reverse()
    figure = Figure(figsize=(9, 6), layout="constrained")
    axes = figure.subplots()
    input_names = [row.input for row in rows]
    step_text = f"{SENSITIVITY_STEP:.0%}"
    axes.barh(input_names, [row.usd_if_lower - row.usd for row in rows], label=f"{step_text} lower")
    axes.barh(
        input_names, [row.usd_if_higher - row.usd for row in rows], label=f"{step_text} higher"
    )
    title = f"{option_name}, {area_km2:,.6g} km²: {rows[0].usd:,.0f} US dollars"
    axes.set(xlabel="Change in US dollars", title=title)
    axes.legend()
    return figure


def _escape_mathtext(text: str) -> str:
    """Matplotlib parses text between dollar signs as a formula."""
    return text.replace("$", r"\$")

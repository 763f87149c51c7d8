"""One figure for each table of a sweep."""

from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solarscale.evaluation.plots import SCORE_AXIS_LIMITS
from solarscale.evaluation.sweeps.tables import CURVE_SCORE_TITLES, SweepTable


def plot_resolution(table: SweepTable) -> Figure:
    """Plot the curve scores and their intervals against pixel size."""
    figure = Figure(figsize=(6.5, 4.2), layout="constrained")
    axes = figure.subplots()
    gsds = _get_column(table, "gsd_m")
    for name, title in CURVE_SCORE_TITLES.items():
        axes.plot(gsds, _get_column(table, name), "o-", label=title)
        low = _get_column(table, f"{name}_low")
        high = _get_column(table, f"{name}_high")
        axes.fill_between(gsds, low, high, alpha=0.12)
    axes.set(xscale="log", xlabel="Pixel size, m", ylim=SCORE_AXIS_LIMITS)
    axes.set_title("One model for each resolution (shaded: 95% intervals)")
    axes.set_xticks(gsds, [f"{gsd:g}" for gsd in gsds])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def plot_matrix(table: SweepTable) -> Figure:
    """Plot average precision by training and test resolution, as one heat map per input mode."""
    input_modes = list(dict.fromkeys(row["feed"] for row in table))
    gsds = sorted({row[key] for row in table for key in ("train_gsd_m", "test_gsd_m")})
    side = 2 + 0.6 * len(gsds)
    figure = Figure(figsize=(side * len(input_modes), side + 0.5), layout="constrained")
    all_axes = figure.subplots(1, len(input_modes), squeeze=False)[0]
    for axes, input_mode in zip(all_axes, input_modes, strict=True):
        rows = [row for row in table if row["feed"] == input_mode and row["ap"] is not None]
        _draw_heat_map(axes, rows, gsds)
        axes.set_title(f"AP, {input_mode.replace('_', ' ')}")
    return figure


def _draw_heat_map(axes: Axes, rows: SweepTable, gsds: list[float]) -> None:
    cells = np.full((len(gsds), len(gsds)), np.nan)
    for row in rows:
        y = gsds.index(row["train_gsd_m"])
        x = gsds.index(row["test_gsd_m"])
        cells[y, x] = row["ap"]
        text_color = "white" if row["ap"] > 0.6 else "black"
        axes.text(x, y, f"{row['ap']:.2f}", ha="center", va="center", color=text_color)
    axes.imshow(cells, "Blues", vmin=0, vmax=1)
    axes.set(xlabel="Test, m", ylabel="Training, m")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(range(len(gsds)), [f"{gsd:g}" for gsd in gsds])


def plot_motion(table: SweepTable) -> Figure:
    """Plot each curve score against speed, with one line per blur type and resolution."""
    figure = Figure(figsize=(13, 4), layout="constrained")
    all_axes = figure.subplots(1, len(CURVE_SCORE_TITLES))
    for axes, (name, title) in zip(all_axes, CURVE_SCORE_TITLES.items(), strict=True):
        for (blur, gsd), group in groupby(table, lambda row: (row["blur"], row["gsd_m"])):
            rows = list(group)
            style = "o-" if blur == "real" else "o--"
            speeds = _get_column(rows, "speed_m_s")
            axes.plot(speeds, _get_column(rows, name), style, label=f"{gsd:g} m, {blur}")
        axes.set(title=title, xlabel="Flight speed, m/s", ylim=SCORE_AXIS_LIMITS)
        axes.grid(alpha=0.3)
    figure.legend(*all_axes[-1].get_legend_handles_labels(), loc="outside right center")
    return figure


def _get_column(table: SweepTable, name: str) -> np.ndarray:
    return np.array([row[name] for row in table], float)


PLOT_FUNCTIONS = {"resolution": plot_resolution, "matrix": plot_matrix, "motion": plot_motion}
"""The figure of each table, by name."""

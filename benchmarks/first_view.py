"""Measure the time until Chromium first renders the map of a synthetic country.

    python -m benchmarks.first_view [INSTALLATIONS] [--repeats N] [--screenshot FILE]

Each repeat starts a new server and a new browser profile, so only the OS's file cache is warm.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely

from solarscale.atlas.manifest import RunSettings, YearRecord
from solarscale.atlas.publishing import publish_year
from solarscale.atlas.records import YearSources, YearTotals
from solarscale.atlas.schemas import COVERAGE_SCHEMA, INSTALLATIONS_SCHEMA, build_geo_table
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.models.artifact import Model
from solarscale.models.spec import ModelSpec
from tests.helpers.browser import CHROMIUM_PATH, launch_chromium

_CENTER_LONLAT = np.array([10.0, 51.0])
_BLOCK_M = 2458
_VERTEX_COUNT = 24
_BATCH_SIZE = 50_000
# Resolves to the page's clock in milliseconds after the frame that shows all tiles.
_RENDER_TIME_SCRIPT = """() => document.querySelector('.leaflet-right-pane[data-rendered]')
    && !document.querySelector('.leaflet-tile:not(.leaflet-tile-loaded)')
    && new Promise((resolve) =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))))"""


def _meters_to_lonlat(points_m):
    return _CENTER_LONLAT + points_m / compute_meters_per_degree(_CENTER_LONLAT[1])


def _sort_by_hilbert_key(points_m):
    boxes = np.tile(_meters_to_lonlat(points_m), 2)
    return points_m[np.argsort(compute_hilbert_keys(boxes))]


def _generate_centers(rng, installation_count, radius_m):
    """Return (n, 2) points in meters, clustered into towns with Pareto-distributed sizes."""
    town_count = max(installation_count // 100, 1)
    bearings = rng.uniform(0, 2 * np.pi, town_count)
    distances_m = 0.93 * radius_m * rng.random(town_count) ** 0.5
    town_centers = (distances_m * [np.cos(bearings), np.sin(bearings)]).T
    weights = 1 + rng.pareto(1.2, town_count).clip(0, 300)
    towns = rng.choice(town_count, installation_count, p=weights / weights.sum())
    spreads_m = (400 * np.sqrt(weights[towns, None])).clip(0, radius_m / 70)
    offsets_m = rng.normal(size=(installation_count, 2)).clip(-3, 3) * spreads_m
    return _sort_by_hilbert_key(town_centers[towns] + offsets_m)


def _iter_installation_tables(rng, centers_m, area_m2, capacity):
    angles = np.linspace(0, 2 * np.pi, _VERTEX_COUNT, endpoint=False)
    unit_circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for start in range(0, len(area_m2), _BATCH_SIZE):
        rows = range(start, min(start + _BATCH_SIZE, len(area_m2)))
        batch_m2 = area_m2[rows]
        rings_m = centers_m[rows, None] + unit_circle * np.sqrt(batch_m2 / np.pi)[:, None, None]
        columns = {
            "id": [f"generated_2024_{row}" for row in rows],
            "class": ["panel"] * len(rows),
            "area_m2": batch_m2,
            "pixels": (batch_m2 / 0.09).astype(int),
            "confidence": rng.beta(5, 1.5, len(rows)),
            "kwp": capacity.estimate_kwp(batch_m2),
            "acquired": [None] * len(rows),
            "truncated": np.zeros(len(rows), bool),
        }
        polygons = shapely.polygons(_meters_to_lonlat(rings_m))
        yield build_geo_table(INSTALLATIONS_SCHEMA, polygons, columns)


def _build_coverage_table(radius_m):
    steps_m = np.arange(-radius_m, radius_m, _BLOCK_M)
    corners_m = np.stack(np.meshgrid(steps_m, steps_m), -1).reshape(-1, 2)
    is_inside = np.hypot(*(corners_m + _BLOCK_M / 2).T) < radius_m + _BLOCK_M / 2
    corners_m = _sort_by_hilbert_key(corners_m[is_inside])
    west, south = _meters_to_lonlat(corners_m).T
    east, north = _meters_to_lonlat(corners_m + _BLOCK_M).T
    columns = {"area_m2": np.full(len(corners_m), float(_BLOCK_M**2))}
    return build_geo_table(COVERAGE_SCHEMA, shapely.box(west, south, east, north), columns)


def generate_atlas(directory, installation_count, diameter_km=600):
    """Write an atlas of the year 2024, without imagery, whose coverage is a disk."""
    rng = np.random.default_rng(0)
    radius_m = diameter_km * 500
    centers_m = _generate_centers(rng, installation_count, radius_m)
    area_m2 = rng.lognormal(np.log(28), 0.7, installation_count)
    coverage = _build_coverage_table(radius_m)
    model = Model(ModelSpec(gsd=0.3, mean=(0, 0, 0), std=(1, 1, 1)), b"")
    settings = RunSettings(gsd=0.3, screen=True, precision="auto", postprocess={})
    run_name = "2024-generated"

    atlas = Atlas.open_or_initialize(directory)
    atlas.save_model(model)
    installations = _iter_installation_tables(rng, centers_m, area_m2, settings.capacity)
    atlas.stage_table(run_name, "installations", installations)
    atlas.stage_table(run_name, "coverage", [coverage])
    totals = YearTotals(
        installations=installation_count,
        area_m2=area_m2.sum(),
        observed_m2=coverage["area_m2"].to_numpy().sum(),
    )
    record = YearRecord(
        state="published",
        run=run_name,
        rasters={},
        model=model.id,
        sources=YearSources(locations=[], options={}, files=0),
        settings=settings,
        totals=totals,
    )
    publish_year(atlas, 2024, record)


def measure_first_view(browser, atlas, screenshot_path=None):
    """Return the seconds until `view` prints its URL, and from opening it to the rendered map."""
    page = browser.new_page(viewport={"width": 1600, "height": 900})
    command = [sys.executable, "-m", "solarscale", "view", atlas, "--no-imagery", "--json"]
    start_time = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            startup_seconds = time.perf_counter() - start_time
            page.goto(url)
            render_ms = None
            while not render_ms:
                time.sleep(0.02)
                render_ms = page.evaluate(_RENDER_TIME_SCRIPT)
            if page.is_visible("#error"):
                sys.exit(page.inner_text("#error"))
            if screenshot_path:
                page.screenshot(path=screenshot_path)
        finally:
            page.close()
            server.terminate()
    return startup_seconds, render_ms / 1000


def main():
    """Print the median times as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("installations", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--screenshot")
    arguments = parser.parse_args()
    if CHROMIUM_PATH is None:
        sys.exit("Chromium is not on the PATH. Install it with 'apt-get install chromium'.")
    with tempfile.TemporaryDirectory() as temporary_directory:
        atlas = Path(temporary_directory, "generated")
        generate_atlas(atlas, arguments.installations)
        with launch_chromium() as browser:
            timings = [
                measure_first_view(browser, atlas, arguments.screenshot)
                for _ in range(arguments.repeats)
            ]
    startup_seconds, render_seconds = zip(*timings, strict=True)
    result = {
        "installations": arguments.installations,
        "server_start_s": round(statistics.median(startup_seconds), 2),
        "first_view_s": round(statistics.median(render_seconds), 2),
        "slowest_first_view_s": round(max(render_seconds), 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()

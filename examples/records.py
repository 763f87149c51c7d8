"""Generate municipalities and an official register for the town of `town.py`. Neither is real."""

import sys
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import shapely

POSITION_ERROR_M = 3.0
UNREGISTERED_FRACTION = 0.1
PHANTOM_FRACTION = 0.05

_KWP_PER_M2 = 0.21
_MARGIN_M = 100.0
_MAX_MATCH_DISTANCE_M = 5.0
_MUNICIPALITY_NAMES = ("Southwest", "Southeast", "Northwest", "Northeast")


def generate_municipalities(buildings: geopandas.GeoSeries) -> geopandas.GeoDataFrame:
    """Return four rectangles around `buildings`, whose CRS is metric, with a code and a name."""
    west, south, east, north = buildings.total_bounds + _MARGIN_M * np.array([-1, -1, 1, 1])
    xs = np.linspace(west, east, 3)
    ys = np.linspace(south, north, 3)
    boxes = [shapely.box(xs[i], ys[j], xs[i + 1], ys[j + 1]) for j, i in np.ndindex(2, 2)]
    columns = {"code": ["001", "002", "003", "004"], "name": _MUNICIPALITY_NAMES}
    return geopandas.GeoDataFrame(columns, geometry=boxes, crs=buildings.crs)


def generate_register(
    earlier: geopandas.GeoSeries, later: geopandas.GeoSeries, buildings: geopandas.GeoSeries
) -> pd.DataFrame:
    """Generate a register with position errors, missing entries and phantom entries.

    Args:
        earlier: The true panels of 2022. All arguments have the same metric CRS.
        later: The true panels of 2024.
        buildings: The footprints. Phantom entries lie on those without panels.

    Returns:
        The columns `id`, `lon`, `lat`, `kwp` and `commissioned`.
    """
    rng = np.random.default_rng(0)
    panels = later[rng.random(len(later)) >= UNREGISTERED_FRACTION]
    empty_roofs = buildings[buildings.distance(later.union_all()) > _MAX_MATCH_DISTANCE_M]
    phantoms = empty_roofs.sample(int(np.ceil(PHANTOM_FRACTION * len(later))), random_state=rng)
    is_new = panels.distance(earlier.union_all()) > _MAX_MATCH_DISTANCE_M
    years = np.concatenate([np.where(is_new, 2023, 2019), np.full(len(phantoms), 2019)])
    kwp = np.concatenate([panels.area * _KWP_PER_M2, rng.uniform(3, 8, len(phantoms))])
    centers = shapely.get_coordinates(pd.concat([panels, phantoms]).centroid)
    centers += rng.normal(0, POSITION_ERROR_M, centers.shape)
    points = geopandas.GeoSeries(shapely.points(centers), crs=later.crs).to_crs("OGC:CRS84")
    return pd.DataFrame(
        {
            "id": [f"GENERATED-{number:04d}" for number in range(len(points))],
            "lon": points.x.round(7),
            "lat": points.y.round(7),
            "kwp": kwp.round(2),
            "commissioned": [f"{year}-{rng.integers(1, 13):02d}-15" for year in years],
        }
    )


def main(directory: Path) -> None:
    """Read the ground truth that `town.py` wrote to `directory`, and write both files there."""
    buildings = geopandas.read_file(directory / "buildings.geojson").geometry
    buildings = buildings.to_crs(buildings.estimate_utm_crs())
    earlier, later = (
        geopandas.read_file(directory / f"{year}.geojson").geometry.to_crs(buildings.crs)
        for year in (2022, 2024)
    )
    generate_municipalities(buildings).to_file(directory / "municipalities.gpkg")
    register = generate_register(earlier, later, buildings)
    register.to_csv(directory / "generated-register.csv", index=False)
    print(f"Generated four municipalities and a register of {len(register)} entries in {directory}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

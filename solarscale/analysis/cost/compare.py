"""`cost compare`: the cost of drone, aircraft and satellite imagery by area and resolution."""

from collections.abc import Sequence

from solarscale.analysis.cost.acquisition import (
    AcquisitionOption,
    compute_sensitivities,
    find_break_evens,
    read_offers,
)
from solarscale.analysis.cost.prices import Prices, load_prices
from solarscale.analysis.cost.requirement import ImageryRequirement, read_sweep_scores
from solarscale.analysis.cost.results import CompareResult, Cost
from solarscale.analysis.cost.review_labor import compute_review_cost
from solarscale.analysis.cost.survey import MAX_DRONE_GSD, check_area, check_gsd, round_to_cents
from solarscale.core.config_files import ConfigInput
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location
from solarscale.core.storage import StoragePrefix
from solarscale.geo.staged_frames import VectorInput

DEFAULT_AREAS_KM2 = (1, 10, 100, 1000, 10_000, 100_000)
DEFAULT_DRONE_GSDS = (0.02, 0.03, 0.05, 0.075)
DEFAULT_MAX_GSD = 0.3
"""The pixel size of the starter model, in meters."""
DEFAULT_RECALL = 0.9

_MAX_VALUE_COUNT = 100


def cost_compare(
    area_km2: float | Sequence[float] = (),
    gsd: float | Sequence[float] = (),
    *,
    max_gsd: float | None = None,
    sweep: Location | None = None,
    recall: float | None = None,
    keep_all: bool = False,
    aoi: VectorInput | None = None,
    regions: VectorInput | None = None,
    region_name: str | None = None,
    crs: str | None = None,
    prices: ConfigInput | None = None,
    offers: Location | None = None,
    out: Location | None = None,
) -> CompareResult:
    """Compute the cost of every acquisition option for each area.

    Args:
        area_km2: The areas to compare. The default is 1 to 100,000 km² in powers of ten.
        gsd: The pixel sizes of the drone surveys, in meters.
        max_gsd: The largest suitable pixel size in meters. Without `sweep`, the default is 0.3.
        sweep: The output of `sweep`, which gives the recall at each resolution.
        recall: The smallest suitable recall. It requires `sweep`; the default is 0.9.
        keep_all: Use the sweep's recall with every detection kept.
        aoi: A polygon file whose area is added to `area_km2`. It also clips `regions`.
        regions: A polygon file. Each region is also priced as a separate order.
        region_name: The column of `regions` that names them.
        crs: Replaces a missing, local or incomplete CRS of `aoi` and `regions`.
        prices: A YAML file that overrides the packaged prices.
        offers: A CSV file of quotes that replaces the packaged offers.
        out: A directory for tables, plots and the cost per region.

    Returns:
        The costs, the cheapest suitable options, break-even areas and sensitivities.

    Raises:
        InputError: An argument or a file is invalid, or `out` contains unrelated files.
    """
    areas = _sort_unique(area_km2)
    gsds = _sort_unique(gsd)
    _check_areas_and_gsds(areas, gsds)
    if region_name and not regions:
        raise InputError(Parameter("region_name"), " requires ", Parameter("regions"), ".")
    requirement = _build_requirement(gsds, max_gsd, sweep, recall, keep_all)
    all_prices = load_prices(prices)
    options = _load_options(all_prices, offers, gsds or _select_drone_gsds(requirement))

    study_area = None
    if aoi or regions:
        from solarscale.analysis.cost.area import read_study_area  # Imports geopandas.

        study_area = read_study_area(aoi, regions, region_name, crs)
        areas = sorted({*areas, study_area.total_km2})
    areas = areas or list(DEFAULT_AREAS_KM2)
    sensitivity_area_km2 = study_area.total_km2 if study_area else areas[len(areas) // 2]

    result = _compare_options(options, requirement, areas, sensitivity_area_km2)
    result.reviews = [compute_review_cost(all_prices.review, area) for area in areas]
    if study_area:
        suitable_options = [option for option in options if requirement.is_met_at(option.gsd_m)]
        result.regions = study_area.compute_region_costs(suitable_options)
    if out:
        from solarscale.analysis.cost.output_files import write_comparison  # Imports matplotlib.

        directory = StoragePrefix.from_location(out)
        result.files = write_comparison(directory, result, options, study_area)
    return result


def _sort_unique(values: float | Sequence[float]) -> list[float]:
    return sorted(set(values)) if isinstance(values, Sequence) else [values]


def _check_areas_and_gsds(areas: list[float], gsds: list[float]) -> None:
    for name, values in (("area_km2", areas), ("gsd", gsds)):
        if len(values) > _MAX_VALUE_COUNT:
            raise InputError(
                Parameter(name), f" has {len(values)} values. Give at most {_MAX_VALUE_COUNT}."
            )
    for area_km2 in areas:
        check_area(area_km2)
    for gsd in gsds:
        check_gsd(gsd, max_gsd=MAX_DRONE_GSD)


def _build_requirement(
    drone_gsds: list[float],
    max_gsd: float | None,
    sweep: Location | None,
    recall: float | None,
    keep_all: bool,
) -> ImageryRequirement:
    if max_gsd is not None:
        check_gsd(max_gsd, parameter="max_gsd")
    if not sweep:
        if recall is not None or keep_all:
            raise InputError(
                Parameter("keep_all" if recall is None else "recall"),
                " requires ",
                Parameter("sweep"),
                ", the output of 'solarscale sweep'.",
            )
        return ImageryRequirement(max_gsd or max([DEFAULT_MAX_GSD, *drone_gsds]))
    min_recall = DEFAULT_RECALL if recall is None else recall
    if not 0 < min_recall <= 1:
        raise InputError(
            Parameter("recall", recall),
            " is out of range. Give a fraction above 0 and at most 1, such as 0.9.",
        )
    scores = read_sweep_scores(sweep, keep_all=keep_all)
    return ImageryRequirement(max_gsd, tuple(scores), min_recall)


def _select_drone_gsds(requirement: ImageryRequirement) -> list[float]:
    """Return the default pixel sizes, plus any finer one that was requested or measured."""
    candidates = [*(score.gsd_m for score in requirement.scores), requirement.max_gsd]
    extra_gsds = [gsd for gsd in candidates if gsd and gsd < max(DEFAULT_DRONE_GSDS)]
    return sorted({*DEFAULT_DRONE_GSDS, *extra_gsds})


def _load_options(
    prices: Prices, offer_file: Location | None, drone_gsds: list[float]
) -> list[AcquisitionOption]:
    offers = read_offers(offer_file) if offer_file else prices.imagery
    return [
        *(AcquisitionOption.from_drone(prices.drone, gsd) for gsd in drone_gsds),
        *(AcquisitionOption(name, offer.gsd_m, offer) for name, offer in offers.items()),
    ]


def _compare_options(
    options: list[AcquisitionOption],
    requirement: ImageryRequirement,
    areas: list[float],
    sensitivity_area_km2: float,
) -> CompareResult:
    costs = [_compute_cost(option, requirement, area) for area in areas for option in options]
    costs.sort(key=lambda cost: (cost.area_km2, cost.usd, cost.gsd_m))
    cheapest_by_area: dict[float, Cost] = {}
    for cost in costs:
        if cost.suitable:
            cheapest_by_area.setdefault(cost.area_km2, cost)
    return CompareResult(
        need=str(requirement),
        costs=costs,
        cheapest=list(cheapest_by_area.values()),
        break_evens=find_break_evens(options),
        sensitivity_area_km2=sensitivity_area_km2,
        sensitivity=[
            row for option in options for row in compute_sensitivities(option, sensitivity_area_km2)
        ],
    )


def _compute_cost(
    option: AcquisitionOption, requirement: ImageryRequirement, area_km2: float
) -> Cost:
    score = requirement.find_score(option.gsd_m)
    usd = option.compute_usd(area_km2)
    return Cost(
        area_km2=area_km2,
        option=option.name,
        platform=option.platform,
        gsd_m=option.gsd_m,
        usd=round_to_cents(usd),
        usd_low=round_to_cents(option.compute_usd(area_km2, range_position=0)),
        usd_high=round_to_cents(option.compute_usd(area_km2, range_position=1)),
        usd_per_km2=round_to_cents(usd / area_km2),
        recall=score.recall if score else None,
        precision=score.precision if score else None,
        suitable=requirement.is_met_at(option.gsd_m),
        source=option.prices.citation,
    )

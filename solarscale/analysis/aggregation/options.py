"""The options of `stats` that add, replace and remove region sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from solarscale.analysis.aggregation.region_sets import DEFAULT_REGION_SET, RegionSource
from solarscale.core.config import validate_keywords
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location
from solarscale.geo.regions import ALL_REGIONS

_DEPENDENT_OPTIONS = {"region_id": "regions", "region_name": "regions", "grid_crs": "grid_km"}


@dataclass(frozen=True)
class AggregationOptions:
    """The keywords of `stats` of the same names."""

    regions: Location | None = None
    region_id: str | None = None
    region_name: str | None = None
    region_set: str | None = None
    grid_km: float | None = None
    grid_crs: str | None = None
    crs: str | None = None
    region_sets: Mapping[str, RegionSource] = field(default_factory=dict)
    remove_region_set: str | Sequence[str] = ()
    reset: bool = False

    def collect_new_sources(self) -> dict[str, RegionSource]:
        """Return the sets to add or replace, by name.

        Raises:
            InputError: A name is invalid, or an option lacks the one that it describes, or excludes
                another.
        """
        values = {name: getattr(self, name) for name in RegionSource.model_fields}
        values["regions"] = str(self.regions) if self.regions else None
        source = validate_keywords(RegionSource, values, "stats")
        sources = dict(self.region_sets)
        if source.regions or source.grid_km is not None or self.region_set is not None:
            sources[DEFAULT_REGION_SET if self.region_set is None else self.region_set] = source
        _validate_combination(source)
        for name, named_source in sources.items():
            _validate_combination(named_source)
            _validate_set(name, named_source)
        return sources

    def select_kept_sources(self, stored: Mapping[str, RegionSource]) -> dict[str, RegionSource]:
        """Return the `stored` sets that are not removed.

        Raises:
            InputError: `remove_region_set` names a set that is not stored.
        """
        names = self.remove_region_set
        removed_names = [names] if isinstance(names, str) else names
        for name in removed_names:
            if name not in stored:
                raise InputError(
                    Parameter("remove_region_set", name),
                    f" is not a region set of the atlas (it has: {', '.join(stored) or 'none'}).",
                )
        if self.reset:
            return {}
        return {name: source for name, source in stored.items() if name not in removed_names}


def _validate_combination(source: RegionSource) -> None:
    for name, required_name in _DEPENDENT_OPTIONS.items():
        if getattr(source, name) and getattr(source, required_name) is None:
            raise InputError(
                Parameter(name), " requires ", Parameter(required_name), ". Set both or neither."
            )
    if source.regions and source.grid_km is not None:
        raise InputError(
            Parameter("regions"), " and ", Parameter("grid_km"), " are mutually exclusive. Set one."
        )


def _validate_set(name: str, source: RegionSource) -> None:
    if not name.strip() or name == ALL_REGIONS:
        raise InputError(
            Parameter("region_set", name), " is empty or reserved for the whole atlas. Rename it."
        )
    if not source.regions and source.grid_km is None:
        raise InputError(
            Parameter("region_set", name),
            " requires ",
            Parameter("regions"),
            " or ",
            Parameter("grid_km"),
            ". Omit it to update the stored sets.",
        )

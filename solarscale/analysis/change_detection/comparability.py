"""Refusing years whose differences may come from their scans, with the commands that rescan."""

import json
import shlex
from collections.abc import Callable

from solarscale.atlas.manifest import YearRecord
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, is_redacted, redact_url
from solarscale.imagery.source import ImageryOptions


def open_comparable_atlas(
    location: Location, allow_mixed: bool, is_exempt: Callable[[Atlas], bool] | None = None
) -> Atlas:
    """Open an atlas, and call `check_comparable` unless `allow_mixed` or `is_exempt` is true.

    Raises:
        InputError: The atlas has no published year, or its years are not comparable.
    """
    atlas = Atlas.open(location)
    atlas.get_published_years()  # Rejects an atlas without any.
    if not allow_mixed and not (is_exempt and is_exempt(atlas)):
        check_comparable(atlas)
    return atlas


def check_comparable(atlas: Atlas) -> None:
    """Raise InputError, with the differences and their remedies, unless all years agree."""
    records = dict(sorted(atlas.manifest.years.items()))
    descriptions = []
    for year in atlas.manifest.find_inconsistent_years():
        later_year = max(
            other_year
            for other_year, record in records.items()
            if other_year > year and records[year].list_differences(record)
        )
        differences = ", ".join(records[year].list_differences(records[later_year]))
        descriptions.append(f"{year} and {later_year} differ in {differences}")
    if not descriptions:
        return

    newest_year = max(records)
    commands = [
        _build_rescan_command(atlas, year, newest_year)
        for year, record in records.items()
        if _has_other_settings(record, records[newest_year])
    ]
    advice = "rescan a year from similar imagery, or with the right white level and bands."
    if commands:
        advice = "\n  ".join(["rescan:", *commands])
    raise InputError(
        f"{atlas.root}: {'; '.join(descriptions)}, so their differences may not be real changes. "
        "Pass ",
        Parameter("allow_mixed", True),
        f" to compare them anyway, or {advice}",
    )


def _has_other_settings(record: YearRecord, reference: YearRecord) -> bool:
    """Return whether the scans would differ with the same imagery, which a rescan remedies."""
    totals = record.totals.model_copy(update={"imagery_sample": ""})
    with_same_imagery = record.model_copy(update={"sources": reference.sources, "totals": totals})
    return bool(with_same_imagery.list_differences(reference))


def _build_rescan_command(atlas: Atlas, year: int, reference_year: int) -> str:
    """Return a shell command that makes `year` comparable with `reference_year`."""
    record = atlas.get_year(year)
    reference = atlas.get_year(reference_year)
    reference_spec = atlas.load_model(reference.model).spec
    locations = map(_format_location, record.sources.locations)
    arguments = ["solarscale", "scan", *locations, "--year", str(year)]
    arguments += ["--out", str(atlas.root)]
    arguments += ["--model", redact_url(atlas.get_model_location(reference.model))]
    if record.sources.aoi:
        arguments += ["--aoi", _format_location(record.sources.aoi)]
    arguments.append("--screen" if reference.settings.screen else "--no-screen")
    precision = reference.totals.precision
    if precision and precision != record.totals.precision:
        arguments += ["--precision", precision]
    if reference_spec.min_gsd is not None:
        arguments += ["--segment-gsd", str(reference.settings.gsd)]

    defaults = ImageryOptions(latest_year=year).model_dump(mode="json")
    config = {
        name: value for name, value in record.sources.options.items() if value != defaults.get(name)
    }
    # Without `postprocess`, the scan would use the model's values and the year's own overrides.
    has_overrides = record.settings.postprocess != atlas.load_model(record.model).spec.postprocess
    postprocess = reference.settings.postprocess
    if has_overrides or postprocess != reference_spec.postprocess:
        config["postprocess"] = {"confidence_model": None} | postprocess.model_dump()
    if not config:
        return shlex.join(arguments)
    config_name = f"rescan-{year}.yaml"
    scan_command = shlex.join([*arguments, "--config", config_name])
    return f"echo {shlex.quote(json.dumps(config))} > {config_name} && {scan_command}"


def _format_location(recorded_location: str) -> str:
    location = redact_url(recorded_location)
    return f"<signed URL of {location}>" if is_redacted(recorded_location) else location

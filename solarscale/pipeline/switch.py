"""Switching the published years to another model or other settings, in one manifest commit."""

from collections.abc import Mapping
from contextlib import ExitStack

from solarscale.atlas.derived import DERIVED_COMMANDS
from solarscale.atlas.locks import acquire_lock, get_year_lock_name
from solarscale.atlas.manifest import Manifest, YearRecord
from solarscale.atlas.publishing import publish_years
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.pipeline.products import ProductStage


def is_switch(manifest: Manifest, year: int, record: YearRecord) -> bool:
    """Return whether `record` would replace the model or the settings of a published `year`."""
    published = manifest.years.get(year)
    if published is None:
        return False
    return record.model != published.model or record.settings != published.settings


def build_draft_atlas(atlas: Atlas, records: Mapping[int, YearRecord]) -> Atlas:
    """Return an in-memory view of `atlas` in which the staged `records` are published."""
    years = dict(sorted({**atlas.manifest.years, **records}.items()))
    return Atlas(atlas.root, atlas.manifest.replace_fields(years=years))


def publish_switch(
    location: str, records: Mapping[int, YearRecord], products: ProductStage
) -> None:
    """Compute the derived results of staged years, and publish them all together.

    Args:
        location: The atlas's directory or URL.
        records: The staged record of each year.
        products: Computes the derived results.

    Raises:
        InputError: Another command is writing to the atlas, or has changed one of the years.
    """
    root = Atlas.open(location).root
    with ExitStack() as stack:
        lock_names = [*DERIVED_COMMANDS, *map(get_year_lock_name, records)]
        lock_checks = [stack.enter_context(acquire_lock(root, name)) for name in lock_names]
        atlas = Atlas.open(location)
        if any(atlas.manifest.pending.get(year) != record for year, record in records.items()):
            raise InputError(f"{root}: another command changed a staged year. Run the job again.")
        derived, manifest_fields = products.stage_derived(build_draft_atlas(atlas, records))
        for check_lock in lock_checks:
            check_lock()
        publish_years(atlas, records, derived, **manifest_fields)

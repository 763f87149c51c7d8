"""The release that a job creates."""

import re

from solarscale.analysis.releases.snapshot import is_release_current
from solarscale.atlas.releases import list_release_names, open_release
from solarscale.atlas.store import Atlas
from solarscale.pipeline.discovery import YEAR_PLACEHOLDER
from solarscale.pipeline.product_config import REVISION_PLACEHOLDER, format_release_name


def select_release_name(atlas: Atlas, template: str) -> str:
    """Return the name that the config's `release` gives to the atlas's current tables.

    `{revision}` is the highest stored one if that release has these tables, or else the next.
    """
    year = max(atlas.manifest.years)
    if REVISION_PLACEHOLDER not in template:
        return format_release_name(template, year, 1)
    parts = template.replace(YEAR_PLACEHOLDER, str(year)).split(REVISION_PLACEHOLDER)
    pattern = re.compile(r"(\d+)".join(map(re.escape, parts)))
    matches = filter(None, map(pattern.fullmatch, list_release_names(atlas.root)))
    revision, name = max(((int(match[1]), match[0]) for match in matches), default=(0, None))
    if name and is_release_current(atlas, open_release(atlas, name)):
        return name
    return format_release_name(template, year, revision + 1)

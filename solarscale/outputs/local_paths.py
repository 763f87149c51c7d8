"""Removing local directory names from pages that may be shared."""

import os
import re

from solarscale.atlas.store import Atlas
from solarscale.core.locations import is_url, redact_url

_ABSOLUTE_DIRECTORY = re.compile(r"(?<![^\s'\"(=])/(?:[^\s/]+/)+")


def shorten_location(location: str) -> str:
    """Return the last component of a local path, or a redacted URL."""
    return redact_url(location) if is_url(location) else os.path.basename(location.rstrip("/"))


def remove_local_directories(text: str, atlas: Atlas) -> str:
    """Remove the directories from the absolute paths in a message about `atlas`.

    The paths that the manifest records are removed literally, since they may contain spaces.
    """
    locations = [atlas.root.location]
    for record in atlas.manifest.years.values():
        locations += [*record.sources.locations, record.sources.aoi or ""]
    directories = {os.path.dirname(location) for location in locations if not is_url(location)}
    for directory in sorted(directories - {"", "/"}, key=len, reverse=True):
        text = text.replace(f"{directory}/", "")
    return _ABSOLUTE_DIRECTORY.sub("", text)

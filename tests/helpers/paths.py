"""Locations that tests read from."""

from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
SHARED_DIRECTORY = REPOSITORY_ROOT.parent / "shared"

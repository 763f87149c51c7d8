"""Change detection: sites, their changes between years, and per-pixel change maps."""

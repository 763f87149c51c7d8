"""The register: one row per system, with a stable ID, from the sites of all years."""

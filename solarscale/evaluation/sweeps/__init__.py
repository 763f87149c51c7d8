"""Experiments over resolution and flight speed: one model per resolution, scored many ways."""

"""Scanning a year of imagery: plan blocks, predict them, stitch the results, and publish."""

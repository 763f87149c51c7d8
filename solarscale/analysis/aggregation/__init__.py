"""Aggregation: totals and growth by region and year."""

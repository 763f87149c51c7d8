"""Exports of an atlas in the formats that GIS tools read."""

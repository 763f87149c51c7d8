"""Coordinate systems, pixel grids, boxes, polygons and vector files."""

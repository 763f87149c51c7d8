"""Resolving paths, globs, URLs, VRTs and STAC catalogs to the raster files to read."""

"""Decoders for each raster format, and their conversion to 8-bit pixels with a mask."""

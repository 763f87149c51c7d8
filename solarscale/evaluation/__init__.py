"""Pixel-level and object-level accuracy against labels, with bootstrap intervals."""

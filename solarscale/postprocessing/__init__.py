"""Conversion of masks to installations, and matching of two sets of objects."""

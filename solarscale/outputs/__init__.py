"""Presentation of an atlas: the map viewer, the HTML report and file exports."""

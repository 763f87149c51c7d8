"""Detections: the installations of a year, with the reviewers' verdicts applied."""

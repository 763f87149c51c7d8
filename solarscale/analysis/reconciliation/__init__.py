"""Comparing the register of an atlas with an official register."""

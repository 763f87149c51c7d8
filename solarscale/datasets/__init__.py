"""Labeled imagery, cut into chips for training and evaluation."""

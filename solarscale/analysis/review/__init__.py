"""Manual review of a random sample, for corrected totals and for training labels."""

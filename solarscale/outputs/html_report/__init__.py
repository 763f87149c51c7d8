"""A self-contained HTML report of an atlas."""

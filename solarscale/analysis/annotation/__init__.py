"""A year's review sample, and the annotations that reviewers have made."""

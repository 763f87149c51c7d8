"""Named snapshots of the public tables, and the revisions between two of them."""

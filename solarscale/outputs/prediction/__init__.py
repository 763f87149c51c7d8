"""The `predict` command: the installations in one image, without an atlas."""

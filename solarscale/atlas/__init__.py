"""The atlas: the stored results of scans and of the commands that build on them."""

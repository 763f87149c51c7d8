"""The `run` command: a scheduled job that brings an atlas up to date with a config."""

"""Entry point of `python -m solarscale`."""

from solarscale.cli import main

main()

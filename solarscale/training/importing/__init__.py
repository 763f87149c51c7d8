"""`model import`: networks that were trained elsewhere, as solarscale models."""

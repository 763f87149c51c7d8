"""Input files for the cost tests."""

SWEEP_CSV = """gsd_m,ap,f1_max,recall_max,recall,precision
0.03,0.95,0.9,0.99,0.95,0.9
0.15,0.9,0.85,0.97,0.91,0.8
0.3,0.7,0.7,0.92,0.75,0.7
0.6,0.3,0.4,0.5,0.4,0.5
"""
OFFERS_CSV = """name,platform,gsd_m,usd_per_km2,minimum_km2
Köln Luftbild,aircraft,0.1,45.5,200
=1+1,satellite,0.3,25,
"""


def write_file(path, contents):
    """Write bytes, or text as UTF-8 with its line endings unchanged, and return `path`."""
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return path

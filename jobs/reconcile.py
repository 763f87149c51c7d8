"""`solarscale reconcile` on the Ray cluster that this job was submitted to."""

import sys

from solarscale.cli import app

app(["reconcile", "--ray", "auto", *sys.argv[1:]], prog_name="solarscale")

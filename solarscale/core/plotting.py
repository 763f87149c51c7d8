"""The color palette and PNG encoding shared by maps and plots."""

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PALETTE = {
    "installation": "#ffc53d",
    "added": "#2fb3ff",
    "expanded": "#4fe0c0",
    "reduced": "#f7a1dc",
    "removed": "#ff5c2e",
    "unchanged": "#ffe9a8",
    "unobserved": "#98a2b0",
    "unconfirmed": "#8a6fe8",
}
"""Colors of the viewer and the report, distinguishable with color vision deficiency."""


def encode_png(figure: Figure, dpi: int = 100) -> bytes:
    """Render `figure` at `dpi` dots per inch and return the PNG file's contents."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()

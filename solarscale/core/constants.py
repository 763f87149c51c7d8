"""Constants shared by subpackages that do not import each other."""

RGB_BANDS = ("red", "green", "blue")

SOFTWARE_NAME = "solarscale"
"""The software tag of raster outputs, by which discovery tells them from imagery."""

IGNORE_LABEL = 255
"""Label value of pixels that are excluded from losses and metrics."""

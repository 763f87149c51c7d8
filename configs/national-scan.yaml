# Settings for `solarscale scan --config national-scan`, and for `scan:` in a yearly job.
# Copy this file to add metadata that is missing from your imagery's headers.

screen: true  # Run the ensemble only on the cells that the screen flags.
precision: auto
accept_gaps: false  # An unreadable file prevents publishing, instead of leaving a gap.
block_px: 8192  # The unit of work that a lost spot instance repeats. Fixed per atlas.
exclude: ["*_thumb.*", "*_preview.*", "thumbnails/*", "previews/*"]

# crs: EPSG:25832
# bands: [red, green, blue, nir]
# white_level: 4095
# date_pattern: "_%Y%m%d"

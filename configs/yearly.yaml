# yaml-language-server: $schema=yearly.schema.json
# A yearly job for `solarscale run`. Copy this file and replace the locations.
out: s3://example-solar/atlas
source: "s3://example-solar/imagery/{year}"  # A new year's directory is found automatically.
aoi: s3://example-solar/boundaries/country.gpkg

region_sets:
  districts:
    regions: s3://example-solar/boundaries/districts.gpkg
    region_name: name
  municipalities:
    regions: s3://example-solar/boundaries/municipalities.gpkg
    region_id: code
    region_name: name

register:
  buildings: s3://example-solar/boundaries/buildings.parquet
  dsm: s3://example-solar/imagery/dsm

reconcile:
  file: s3://example-solar/boundaries/official-register.csv
  id_column: id
  lon_column: lon
  lat_column: lat
  kwp_column: kwp
  date_column: commissioned
  region_set: municipalities
  out: s3://example-solar/atlas/reconciliation/entries.parquet
  regions_out: s3://example-solar/atlas/reconciliation/municipalities.csv

release: "{year}-r{revision}"  # 2024-r1, and 2024-r2 once its tables are revised.

# A year that fails one of these checks remains staged. Adjust the limits to the country.
# Without these keys, min_coverage is 0.8 of the previous year, and max_removals is 0.6.
checks:
  min_coverage: 0.3  # A fraction of the aoi. Here, a third of it is photographed each year.
  max_growth: 1.5
  max_removals: 0.15

prune: true

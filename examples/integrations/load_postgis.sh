#!/usr/bin/env bash
# Load the register and the stats into the PostGIS schema `solarscale`; see docs/integrations.md.
#     load_postgis.sh ATLAS [OPTIONS OF solarscale query]
# psql takes the connection from PGHOST, PGDATABASE and libpq's other variables.
set -euo pipefail

atlas=${1:?usage: load_postgis.sh ATLAS [--release NAME]}
shift
script_directory=$(cd "$(dirname "$0")" && pwd)
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

for table in register stats; do
  file=$temporary_directory/$table
  solarscale query "$atlas" --table "$table" --out "$file.gpkg" "$@"
  ogr2ogr -f PGDump "$file.sql" "$file.gpkg" -nln "$table" -nlt GEOMETRY --config PG_USE_COPY YES \
    -lco SCHEMA=solarscale_staging -lco CREATE_SCHEMA=OFF -lco DROP_TABLE=OFF \
    -lco GEOMETRY_NAME=geometry -lco FID=fid -lco SPATIAL_INDEX=NONE
done

cd "$temporary_directory"
PGCLIENTENCODING=UTF8 psql --no-psqlrc --quiet --output /dev/null --set ON_ERROR_STOP=1 \
  --file "$script_directory/load_postgis.sql"

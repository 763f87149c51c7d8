-- Run by load_postgis.sh, in the directory that contains register.sql and stats.sql.
SET client_min_messages = warning;

-- Concurrent loads share the staging schema, so they run one at a time.
SELECT pg_advisory_lock(hashtext('solarscale'));
DROP SCHEMA IF EXISTS solarscale_staging CASCADE;
CREATE SCHEMA solarscale_staging;
\include register.sql
\include stats.sql

BEGIN;
SELECT to_regclass('solarscale.register') IS NULL AS is_first_load \gset
\if :is_first_load
  CREATE SCHEMA IF NOT EXISTS solarscale;
  CREATE TABLE solarscale.register (LIKE solarscale_staging.register, PRIMARY KEY (system_id));
  CREATE TABLE solarscale.stats (
    LIKE solarscale_staging.stats, PRIMARY KEY (region_set, region_id, year)
  );
  ALTER TABLE solarscale.register DROP COLUMN fid;
  ALTER TABLE solarscale.stats DROP COLUMN fid;
  CREATE INDEX ON solarscale.register USING gist (geometry);
  CREATE INDEX ON solarscale.stats USING gist (geometry);
\endif

-- Unlike TRUNCATE or a rename, DELETE neither blocks readers nor invalidates their snapshots.
DELETE FROM solarscale.register;
DELETE FROM solarscale.stats;
SELECT format(
  'INSERT INTO solarscale.%1$I (%2$s) SELECT %2$s FROM solarscale_staging.%1$I',
  table_name, string_agg(quote_ident(column_name), ', ')
)
FROM information_schema.columns
WHERE table_schema = 'solarscale_staging' AND column_name <> 'fid'
GROUP BY table_name \gexec
DROP SCHEMA solarscale_staging CASCADE;
COMMIT;

VACUUM ANALYZE solarscale.register, solarscale.stats;

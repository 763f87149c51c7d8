# Prometheus alerting rules for the file that `solarscale run --metrics` writes.
groups:
  - name: solarscale
    rules:
      - alert: SolarscaleJobFailed
        expr: max by (pipeline) (solarscale_job_status{status!~"complete|held"}) == 1
        for: 1h # Leaves time for the scheduler's retries.
      - alert: SolarscaleYearHeld
        expr: solarscale_year_state{state="held"} == 1
      - alert: SolarscaleJobOverdue # For a weekly schedule. It also detects a killed job.
        expr: time() - solarscale_job_last_success_timestamp_seconds > 8 * 86400

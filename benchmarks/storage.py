"""The throughput of a scan from and to S3 with added latency, compared with one on disk.

    python -m benchmarks.storage [--files 22] [--latency-ms 50] [--model MODEL]

The server is moto on 127.0.0.1, so it uses some of this machine's CPU. An untimed first scan lets
it answer range requests from memory. Each timing covers the entire command.
"""

import argparse
import os
import tempfile
from statistics import median
from typing import NamedTuple

from benchmarks.mosaics import build_standard_mosaic
from benchmarks.processes import format_table, measure_process
from tests.helpers.s3 import run_s3_server


class ScanMeasurement(NamedTuple):
    """The throughput and the result of one scan."""

    mpx_per_second: float
    installation_count: int


def measure_scan(sources: object, out: str, model: str) -> ScanMeasurement:
    """Run `solarscale scan` in a new process with an empty header cache."""
    options = ("--year=2024", f"--out={out}", f"--model={model}", "--json")
    with tempfile.TemporaryDirectory() as cache_directory:
        os.environ["SOLARSCALE_CACHE"] = cache_directory
        measurement = measure_process("-m", "solarscale", "scan", sources, *options)
    mpx_per_second = measurement.output["pixels"] / measurement.seconds / 1e6
    return ScanMeasurement(mpx_per_second, measurement.output["installations"])


def main() -> None:
    """Alternate scans on disk and in S3, and print their median throughputs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=22, help="Files in the standard mosaic.")
    parser.add_argument("--across", type=int, default=37, help="Chips along a file's side.")
    parser.add_argument("--latency-ms", type=float, default=50)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--model", default="starter")
    arguments = parser.parse_args()
    images = build_standard_mosaic(arguments.files, arguments.across) / "images"
    model = arguments.model

    disk_scans = []
    s3_scans = []
    with run_s3_server() as s3, tempfile.TemporaryDirectory() as directory:
        images_url = s3.upload(images, "imagery/tiles")
        s3.inject_faults(replay=True)
        measure_scan(images_url, "s3://imagery/warmup", model)
        s3.inject_faults(replay=True, latency=arguments.latency_ms / 1000)
        for repeat in range(arguments.repeats):
            disk_scans.append(measure_scan(images, f"{directory}/atlas-{repeat}", model))
            s3_scans.append(measure_scan(images_url, f"s3://imagery/atlas-{repeat}", model))
        requests_per_scan = len(s3.inject_faults()) // arguments.repeats

    installation_counts = {scan.installation_count for scan in disk_scans + s3_scans}
    assert len(installation_counts) == 1, f"installation counts differ: {installation_counts}"
    disk_rate = median(scan.mpx_per_second for scan in disk_scans)
    s3_rate = median(scan.mpx_per_second for scan in s3_scans)
    row = {
        "Disk (Mpx/s)": f"{disk_rate:.1f}",
        f"S3 + {arguments.latency_ms:g} ms (Mpx/s)": f"{s3_rate:.1f}",
        "Relative to disk": f"{s3_rate / disk_rate:.0%}",
        "Requests": requests_per_scan,
    }
    print(format_table([row]))


if __name__ == "__main__":
    main()

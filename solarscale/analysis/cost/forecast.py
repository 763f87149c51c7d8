"""Converting a workload and a cluster into hours and US dollars. Nothing here is measured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pydantic import Field

from solarscale.analysis.cost.prices import Machine, Prices, StoragePrices
from solarscale.atlas.usage import Usage
from solarscale.core.config import Settings
from solarscale.core.errors import InputError, Parameter

UNSAMPLED_ERROR = 0.15
"""The relative allowance for effects that no sample shows: a shared host, a slower bucket."""


class ClusterOptions(Settings):
    """The cluster to forecast for, and how it is billed."""

    machine: str | None = Field(None, description="A machine type from the price file.")
    machines: int | None = Field(
        None,
        ge=1,
        le=100_000,
        description="The machine count. Without this or machine, the profiled cluster is used.",
    )
    egress: bool = Field(False, description="The imagery is read from outside its cloud region.")
    months: float = Field(12, ge=0, description="How many months the results are stored.")


@dataclass(frozen=True)
class Workload:
    """The work of a scan. Fields that end in `_s` are seconds; None means unknown.

    Attributes:
        worker_s: The steady-state time, including stitching, if one worker did everything.
        variation: The coefficient of variation of the time per pixel among the sampled blocks.
        workers: The number of workers in the profiled cluster.
        worker_cores: The cores of each worker. `worker_gpus` may be a fraction.
        reads: The number of read requests. `writes` counts write requests.
    """

    blocks: int
    pixels: int
    area_km2: float
    planning_s: float
    startup_s: float
    worker_s: float
    longest_block_s: float
    variation: float
    sampled_blocks: int
    workers: int
    worker_cores: int
    worker_gpus: float
    bytes_read: int | None
    bytes_stored: int | None
    reads: int | None
    writes: int

    @property
    def standard_error(self) -> float:
        """The relative standard error of `worker_s`."""
        unsampled_fraction = max(0, 1 - self.sampled_blocks / self.blocks)
        return self.variation * math.sqrt(unsampled_fraction / max(self.sampled_blocks, 1))

    def scale_to_area(self, area_km2: float) -> Workload:
        """Extrapolate to similar imagery of another area.

        The planning time is not scaled: for a few files it is nearly all startup, and does not
        predict the time for many.

        Args:
            area_km2: The target area.

        Returns:
            The workload with its counts and its steady-state time scaled.

        Raises:
            InputError: This workload has no area.
        """
        if not self.area_km2:
            raise InputError(
                "The sampled blocks contain no imagery. Increase ",
                Parameter("sample"),
                ", or check the files.",
            )
        factor = area_km2 / self.area_km2
        scaled_counts = {
            name: math.ceil(getattr(self, name) * factor)
            for name in ("blocks", "pixels", "bytes_read", "bytes_stored", "reads", "writes")
            if getattr(self, name) is not None
        }
        return replace(self, area_km2=area_km2, worker_s=self.worker_s * factor, **scaled_counts)


@dataclass
class Bill:
    """US dollars by service. None is an unknown amount, which the total omits."""

    compute: float
    requests: float | None
    egress: float | None
    storage: float | None

    @property
    def total(self) -> float:
        """The sum of the known amounts."""
        return self.compute + (self.requests or 0) + (self.egress or 0) + (self.storage or 0)


@dataclass
class Forecast:
    """The expected duration and cost of a scan, each with a range.

    Attributes:
        egress_usd_if_remote: The egress cost if the imagery is read from another cloud region.
        startup_seconds: The time to plan the scan and start the workers.
        cores: The total of the cluster, as is `gpus`.
    """

    hours: float
    hours_low: float
    hours_high: float
    total_usd: float
    total_usd_low: float
    total_usd_high: float
    usd: Bill
    egress_usd_if_remote: float | None
    startup_seconds: float
    mpx_per_core_second: float
    cores: float
    gpus: float
    workload: Workload
    warnings: list[str] = field(default_factory=list)


@dataclass
class ActualCost:
    """The usage and cost of all recorded attempts to scan one year."""

    attempts: int
    blocks: int
    pixels: int
    hours: float
    core_hours: float
    gpu_hours: float
    total_usd: float
    usd: Bill


class _ClusterSize(NamedTuple):
    worker_count: float
    cores: float
    gpus: float


class _StorageUsage(NamedTuple):
    bytes_read: float | None
    bytes_stored: float | None
    read_count: float | None
    write_count: float


def compute_forecast(workload: Workload, cluster: ClusterOptions, prices: Prices) -> Forecast:
    """Forecast the duration and cost of `workload`.

    Args:
        workload: The measured or assumed work.
        cluster: The cluster to run it on.
        prices: The machine and storage prices.

    Returns:
        The forecast. Its range spans two standard errors plus `UNSAMPLED_ERROR`.

    Raises:
        InputError: `prices` has no machine that fits `cluster` and `workload`.
    """
    machine = select_machine(prices, cluster, needs_gpu=workload.worker_gpus > 0)
    size = _compute_cluster_size(workload, cluster, machine)
    startup_seconds = workload.planning_s + workload.startup_s
    parallel_seconds = workload.worker_s / min(size.worker_count, workload.blocks)
    seconds = startup_seconds + max(parallel_seconds, workload.longest_block_s)
    range_factor = 1 + UNSAMPLED_ERROR + 2 * workload.standard_error
    hours = seconds / 3600
    hours_low = seconds * (1 / range_factor) / 3600
    hours_high = seconds * range_factor / 3600

    usd_per_hour = _count_machines(machine, size.cores, size.gpus) * machine.usd_per_hour
    storage_usage = _StorageUsage(
        workload.bytes_read, workload.bytes_stored, workload.reads, workload.writes
    )
    bill = _compute_bill(usd_per_hour * hours, storage_usage, cluster, prices.storage)
    return Forecast(
        hours=hours,
        hours_low=hours_low,
        hours_high=hours_high,
        total_usd=bill.total,
        total_usd_low=replace(bill, compute=usd_per_hour * hours_low).total,
        total_usd_high=replace(bill, compute=usd_per_hour * hours_high).total,
        usd=bill,
        egress_usd_if_remote=_compute_egress_usd(workload.bytes_read, prices.storage),
        startup_seconds=startup_seconds,
        mpx_per_core_second=workload.pixels / 1e6 / workload.worker_s / workload.worker_cores,
        cores=size.cores,
        gpus=size.gpus,
        workload=workload,
        warnings=_list_warnings(workload, size),
    )


def _compute_cluster_size(
    workload: Workload, cluster: ClusterOptions, machine: Machine
) -> _ClusterSize:
    if not (cluster.machine or cluster.machines):
        workers = workload.workers
        return _ClusterSize(
            workers, workers * workload.worker_cores, workers * workload.worker_gpus
        )
    machine_count = cluster.machines or 1
    cores = machine.cores * machine_count
    gpus = machine.gpus * machine_count
    worker_count = cores / workload.worker_cores
    if workload.worker_gpus:
        worker_count = min(worker_count, gpus / workload.worker_gpus)
    return _ClusterSize(worker_count, cores, gpus)


def _list_warnings(workload: Workload, size: _ClusterSize) -> list[str]:
    warnings = []
    if size.gpus and not workload.worker_gpus:
        warnings.append(
            "No GPU was timed, so only the machine's cores are counted. Profile on a GPU."
        )
    if workload.bytes_read is None:
        warnings.append("The size of the imagery is unknown, so requests and egress are omitted.")
    return warnings


def compute_actual_cost(
    attempts: Sequence[Usage], cluster: ClusterOptions, prices: Prices
) -> ActualCost:
    """Price the recorded usage of one year's scan.

    Args:
        attempts: At least one usage record, oldest first.
        cluster: The machine type and the billing options.
        prices: The machine and storage prices.

    Returns:
        The totals over all attempts. Storage is that of the last attempt.

    Raises:
        InputError: `prices` has no machine that fits an attempt.
    """
    compute_usd = 0.0
    for usage in attempts:
        machine = select_machine(prices, cluster, needs_gpu=usage.gpus > 0, strict=False)
        machine_seconds = _count_machines(machine, usage.core_seconds, usage.gpu_seconds)
        compute_usd += machine_seconds / 3600 * machine.usd_per_hour
    storage_usage = _StorageUsage(
        bytes_read=_sum_if_known([usage.bytes_read for usage in attempts]),
        bytes_stored=attempts[-1].bytes_stored,
        read_count=_sum_if_known([usage.reads for usage in attempts]),
        write_count=_sum_if_known([usage.writes for usage in attempts]) or 0,
    )
    bill = _compute_bill(compute_usd, storage_usage, cluster, prices.storage)
    return ActualCost(
        attempts=len(attempts),
        blocks=sum(usage.blocks for usage in attempts),
        pixels=sum(usage.pixels for usage in attempts),
        hours=sum(usage.seconds for usage in attempts) / 3600,
        core_hours=sum(usage.core_seconds for usage in attempts) / 3600,
        gpu_hours=sum(usage.gpu_seconds for usage in attempts) / 3600,
        total_usd=bill.total,
        usd=bill,
    )


def _sum_if_known(values: Sequence[int | None]) -> int | None:
    return None if None in values else sum(filter(None, values))


def select_machine(
    prices: Prices, cluster: ClusterOptions, *, needs_gpu: bool, strict: bool = True
) -> Machine:
    """Select the machine type to price work with.

    Args:
        prices: The available machine types.
        cluster: Its `machine`, if set, is preferred.
        needs_gpu: Whether the work uses a GPU.
        strict: Whether a named machine without a needed GPU is an error, or is ignored.

    Returns:
        The named machine, or else the last one in `prices` that has a GPU only if it is needed.

    Raises:
        InputError: The named machine has no price or lacks a needed GPU, or no machine fits.
    """
    if cluster.machine:
        parameter = Parameter("machine", cluster.machine)
        if cluster.machine not in prices.machines:
            names = ", ".join(prices.machines) or "none"
            raise InputError(parameter, f" has no price. The price file lists: {names}.")
        machine = prices.machines[cluster.machine]
        if machine.gpus or not needs_gpu:
            return machine
        if strict:
            raise InputError(
                parameter, " has no GPU. Profile it with ", Parameter("device", "cpu"), "."
            )
    candidates = [entry for entry in prices.machines.values() if bool(entry.gpus) == needs_gpu]
    if not candidates:
        gpu_text = "with a GPU" if needs_gpu else "without a GPU"
        raise InputError(f"The price file lists no machine {gpu_text}. Add one.")
    return candidates[-1]


def _count_machines(machine: Machine, cores: float, gpus: float) -> float:
    """Return the fractional machine count. Core and GPU seconds give machine seconds."""
    return max(cores / machine.cores, gpus / machine.gpus if machine.gpus else 0)


def _compute_egress_usd(byte_count: float | None, prices: StoragePrices) -> float | None:
    return None if byte_count is None else byte_count / 1e9 * prices.egress_usd_per_gb


def _compute_bill(
    compute_usd: float, usage: _StorageUsage, cluster: ClusterOptions, prices: StoragePrices
) -> Bill:
    request_usd = None
    if usage.read_count is not None:
        request_usd = (
            usage.read_count * prices.usd_per_1000_reads
            + usage.write_count * prices.usd_per_1000_writes
        ) / 1000
    storage_usd = None
    if usage.bytes_stored is not None:
        storage_usd = usage.bytes_stored / 1e9 * prices.usd_per_gb_month * cluster.months
    egress_usd = _compute_egress_usd(usage.bytes_read, prices) if cluster.egress else 0
    return Bill(compute_usd, request_usd, egress_usd, storage_usd)

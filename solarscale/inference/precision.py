"""Resolving `precision: auto` once, so that resumed scans and later years use the same type."""

from collections.abc import Collection
from dataclasses import replace
from typing import cast

from solarscale.atlas.records import YearTotals
from solarscale.atlas.runs import BlockId
from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.inference.block import ScanJob
from solarscale.inference.planning import ScanPlan
from solarscale.models.spec import Precision


def create_pinned_job(
    plan: ScanPlan, finished_ids: Collection[BlockId], mode: ExecutionMode
) -> ScanJob:
    """Create the job of `plan`, with `auto` replaced by the precision of the stored results.

    Args:
        plan: The plan. Its settings keep `auto`, which is part of the blocks' fingerprints.
        finished_ids: The blocks that `plan.run` has finished.
        mode: Where the job will run.

    Returns:
        The job. Its precision is `auto` only if nothing was scanned with that setting yet.

    Raises:
        InputError: The stored precision is int8, and the plan's device is a GPU.
    """
    job = plan.create_job(plan.run)
    precision = _find_stored_precision(plan, finished_ids) if job.precision == "auto" else None
    if precision is None:
        return job
    if precision == "float16" and not finished_ids and _is_cpu_scan(plan.device, mode):
        return replace(job, precision="float32")  # It is comparable, and needs no emulation.
    if precision != "int8":
        return replace(job, precision=cast("Precision", precision))
    if plan.device.startswith("cuda"):
        raise InputError(
            Parameter("device", plan.device),
            f": the results in {plan.atlas.root} were computed in int8, which runs on CPUs only, "
            "and another precision changes some detections. Use ",
            Parameter("device", "cpu"),
            ", or scan every year with ",
            Parameter("precision", "float16"),
            ".",
        )
    return replace(job, precision="int8", device="cpu")


def _is_cpu_scan(device: str, mode: ExecutionMode) -> bool:
    if mode.is_cluster:
        return device == "cpu"
    from solarscale.models.device import resolve_device  # Imports torch.

    return resolve_device(device).type == "cpu"


def _find_stored_precision(plan: ScanPlan, finished_ids: Collection[BlockId]) -> str | None:
    """Prefer the run's blocks, then the plan's year, then the newest year."""
    if finished_ids:
        result = plan.run.read_block_result(min(finished_ids), fragments_only=True)
        return YearTotals.model_validate(result.counts).precision
    manifest = plan.atlas.manifest
    records = [*manifest.years.items(), *manifest.pending.items()]
    records.sort(key=lambda item: (item[0] != plan.year, -item[0]))
    precisions = (
        record.totals.precision
        for _, record in records
        if record.model == plan.model.id and record.settings.precision == "auto"
    )
    return next(filter(None, precisions), None)

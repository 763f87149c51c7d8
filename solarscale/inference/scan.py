"""The `scan` command: detect installations in one year of imagery, and publish them."""

from collections.abc import Sequence
from typing import Unpack

from solarscale.core.config_files import ConfigInput
from solarscale.core.executor import ExecutionMode
from solarscale.core.locations import Location
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.inference.options import ScanKeywords
from solarscale.inference.planning import plan_scan
from solarscale.inference.runner import ScanResult, ScanRunner


def scan(
    sources: Location | Sequence[Location],
    *,
    year: int,
    out: Location,
    model: Location | None = None,
    config: ConfigInput | None = None,
    ray: str | None = None,
    device: str = "auto",
    workers: int | None = None,
    replace: bool = False,
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[ScanKeywords],
) -> ScanResult:
    """Scan imagery and publish the result as one year of an atlas.

    Blocks that an earlier scan finished with the same inputs are reused. Settings that are not
    given are those of the published scan of `year`, or else of the newest year.

    Args:
        sources: Rasters, directories, globs, Zarr stores or STAC catalogs, as paths or URLs.
        year: The year to publish. A published year is replaced as a whole.
        out: The atlas, which is created if it does not exist.
        model: A model directory. The default is the atlas's model, or else the starter model.
        config: A YAML file or a mapping with the fields of `ScanOptions`, or a packaged config.
        ray: `off`, `local` or the address of a cluster. By default, large scans use a local Ray.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        workers: The number of Ray actors. The default fills the available nodes.
        replace: Allow the scan to remove coverage that the published year has, or to replace it
            with another survey.
        progress: Receives progress events.
        **options: Fields of `ScanOptions`, which override those in `config`.

    Returns:
        The totals of the year, and the work that this call did.

    Raises:
        InputError: An argument or the imagery is invalid. Nothing was published.
        IncompleteError: Imagery is unreadable, or storage or Ray failed. Finished blocks are
            stored, and the same call resumes the scan.
    """
    mode = ExecutionMode(ray)
    plan = plan_scan(
        sources,
        year=year,
        out=out,
        mode=mode,
        model=model,
        config=config,
        device=device,
        replace=replace,
        progress=progress,
        **options,
    )
    plan.catalog.check_exclusions(options.get("exclude") or ())
    return ScanRunner(plan, progress).run(mode, workers)

"""The `export` command: rasters as COGs, tables as PMTiles, and the STAC catalog."""

import itertools
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solarscale.analysis.change_detection.change_maps import CHANGE_COLORS
from solarscale.analysis.detections.masks import MaskCorrections
from solarscale.analysis.detections.reader import open_valued_detections
from solarscale.analysis.verdict_updates import apply_new_verdicts
from solarscale.atlas.derived import get_changes_table, open_change_rasters, resolve_view_files
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.rasters import ZoneRasters, open_year_rasters
from solarscale.atlas.stac import write_stac_catalog
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import ExecutionMode, compute_tasks, open_executor
from solarscale.core.locations import Location
from solarscale.core.output_files import OutputFile
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.core.storage import StoragePrefix
from solarscale.core.write_errors import convert_write_error
from solarscale.models.spec import PROBABILITY_STEPS, SCREENED_OUT
from solarscale.outputs.exporters.cogs import CogWriter
from solarscale.outputs.exporters.tile_archives import write_tile_archive

_BACKGROUND_RGB = (245, 245, 245)
_PANEL_RGB = (20, 50, 140)
_SCREENED_OUT_RGB = (232, 232, 226)
_PROBABILITY_RAMP = np.linspace(_BACKGROUND_RGB, _PANEL_RGB, PROBABILITY_STEPS + 1).astype(int)
_COLORMAPS = {
    "probability": {
        **dict(enumerate(map(tuple, _PROBABILITY_RAMP.tolist()))),
        SCREENED_OUT: _SCREENED_OUT_RGB,
    },
    "mask": {0: _BACKGROUND_RGB, **dict.fromkeys(range(1, SCREENED_OUT), _PANEL_RGB)},
    "change": CHANGE_COLORS,
}
_FILE_PRODUCTS = (*_COLORMAPS, "pmtiles")
PRODUCTS = (*_FILE_PRODUCTS, "stac")
_DERIVED_PRODUCTS = ("change", "pmtiles", "stac")

_BLOCKS_PER_TASK = 16


@dataclass
class ExportResult:
    """The result of `export`.

    Attributes:
        out: The output directory, or None if only `stac` was requested.
        files: The number of files written for each product.
        catalogue: The location of the STAC catalog, if it was requested.
        seconds: The elapsed time.
    """

    out: str | None
    files: dict[str, int] = field(default_factory=dict)
    catalogue: str | None = None
    seconds: float = 0


def export(
    atlas: Location,
    *,
    out: Location | None = None,
    what: str | Sequence[str] | None = None,
    year: int | None = None,
    overwrite: bool = False,
    ray: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ExportResult:
    """Export an atlas. Files of an earlier export of the same product and year are replaced.

    Every product except `probability` has the verdicts applied.

    Args:
        atlas: The directory or URL of the atlas.
        out: The output directory. Every product except `stac` requires it.
        what: Any of `probability`, `mask`, `change`, `pmtiles` and `stac`, which updates the
            catalog inside the atlas. The default is all that exist of the first four.
        year: The year to export. The default is every year.
        overwrite: Whether to replace PMTiles files that `export` did not write.
        ray: `local` or a cluster address to encode the files on Ray. The default is threads.
        progress: Receives progress events.

    Returns:
        The locations and the number of files written.

    Raises:
        InputError: A product or year is unknown or unavailable, or `out` cannot be used.
    """
    start_time = time.perf_counter()
    store = Atlas.open(atlas)
    years = store.get_published_years() if year is None else [year]
    products = _parse_products(what)
    store.get_year(years[0])  # Raises if the year is not published.
    file_products = [product for product in _FILE_PRODUCTS if product in products]
    output_directory = _open_output_directory(store, out) if file_products else None
    if not set(products).isdisjoint(_DERIVED_PRODUCTS):
        apply_new_verdicts(store, ray=ray, progress=progress)
    if what and "change" in products:
        resolve_view_files(store, "changes", year)  # Raises with the reason if there are none.

    result = ExportResult(out=None)
    if output_directory is not None:
        result.out = str(output_directory)
        with open_executor(ExecutionMode(ray)) as executor:
            exporter = _FileExporter(store, output_directory, executor, progress)
            result.files = exporter.export_products(file_products, years, overwrite)
    if "stac" in products:
        write_stac_catalog(store)
        result.catalogue = store.stac_catalog_location
    result.seconds = time.perf_counter() - start_time
    return result


def _parse_products(what: str | Sequence[str] | None) -> list[str]:
    products = [what] if isinstance(what, str) else list(what or _FILE_PRODUCTS)
    unknown_products = [product for product in products if product not in PRODUCTS]
    if unknown_products:
        raise InputError(
            Parameter("what", unknown_products[0]),
            f" is not a product. Choose from {', '.join(PRODUCTS)}.",
        )
    return products


def _open_output_directory(atlas: Atlas, out: Location | None) -> StoragePrefix:
    if out is None:
        raise InputError(Parameter("out"), " is required. Give a directory for the exported files.")
    atlas.validate_output_location(out)
    output_directory = StoragePrefix.from_location(out)
    output_directory.check_writable()
    return output_directory


class _TableExport(NamedTuple):
    """A PMTiles file. If `table` is None or empty, an earlier export of it is deleted."""

    layer: str
    year: int
    table: TableFile | None
    output: OutputFile


def _plan_table_exports(
    atlas: Atlas, year: int, directory: StoragePrefix, overwrite: bool
) -> Iterator[_TableExport]:
    tables = {
        "installations": open_valued_detections(atlas, year),
        "changes": get_changes_table(atlas, year),
    }
    for layer, table in tables.items():
        location = directory.get_location(f"{layer}_{year}.pmtiles")
        output = OutputFile.prepare(location, "export", overwrite=overwrite)
        has_rows = table is not None and any(map(len, table.iter_row_groups(None, ["bbox"])))
        yield _TableExport(layer, year, table if has_rows else None, output)


@dataclass(frozen=True)
class _FileExporter:
    atlas: Atlas
    output_directory: StoragePrefix
    executor: Executor
    progress: ProgressCallback

    def export_products(
        self, products: Sequence[str], years: Sequence[int], overwrite: bool
    ) -> dict[str, int]:
        """Verify every input and destination, then write. Return the file count of each product."""
        rasters = {}
        mask_corrections = {}
        table_exports: list[_TableExport] = []
        for year, product in itertools.product(years, products):
            if product == "pmtiles":
                table_exports += _plan_table_exports(
                    self.atlas, year, self.output_directory, overwrite
                )
            else:
                open_rasters = open_change_rasters if product == "change" else open_year_rasters
                rasters[product, year] = open_rasters(self.atlas, year)
            if product == "mask":
                mask_corrections[product, year] = MaskCorrections.open(self.atlas, year)

        file_counts = dict.fromkeys(products, 0)
        for (variable, year), rasters_by_zone in rasters.items():
            corrections = mask_corrections.get((variable, year))
            file_counts[variable] += self._export_raster(
                variable, year, rasters_by_zone, corrections
            )
        for table_export in table_exports:
            file_counts["pmtiles"] += self._export_table(table_export)
        return file_counts

    def _export_raster(
        self,
        variable: str,
        year: int,
        rasters_by_zone: dict[str, ZoneRasters],
        corrections: MaskCorrections | None,
    ) -> int:
        name = f"{variable}_{year}"
        directory = self.output_directory / name
        tasks = []
        for zone, rasters in rasters_by_zone.items():
            writer = CogWriter(
                rasters, variable, directory, f"{name}_{zone}", _COLORMAPS[variable], corrections
            )
            batches = rasters.batch_blocks(variable, _BLOCKS_PER_TASK)
            tasks += [partial(writer.write_blocks, blocks) for blocks in batches]
        key_batches = compute_tasks(
            self.executor,
            tasks,
            task_count=len(tasks),
            label=f"Exporting the {variable} of {year}",
            progress=self.progress,
        )
        written_keys = set(itertools.chain.from_iterable(key_batches))
        # A block of an earlier export may be unobserved after a rescan.
        exported_key = re.compile(rf"{name}_[a-z0-9]+_-?\d+_-?\d+\.tif")
        exported_keys = set(filter(exported_key.fullmatch, directory.list_keys()))
        directory.delete(sorted(exported_keys - written_keys))
        return len(written_keys)

    def _export_table(self, table_export: _TableExport) -> int:
        layer, year, table, output = table_export
        if table is None:
            output.delete()
            return 0
        with tempfile.TemporaryDirectory() as temporary_directory:
            path = Path(temporary_directory, Path(output.key).name)
            try:
                write_tile_archive(
                    path,
                    table,
                    layer,
                    executor=self.executor,
                    label=f"Tiling the {layer} of {year}",
                    progress=self.progress,
                )
            except OSError as error:
                if converted_error := convert_write_error(error, str(path)):
                    raise converted_error from None
                raise
            output.write(path)
        return 1

"""Georeferencing from MapInfo .tab sidecars, which GDAL applies only to some formats."""

import io
from dataclasses import replace
from uuid import uuid4

import numpy as np
import tifffile
from rasterio.io import MemoryFile

from solarscale.geo.crs_definitions import normalize_crs
from solarscale.geo.gdal_env import create_gdal_env
from solarscale.imagery.discovery.files import RasterFile, read_document
from solarscale.imagery.source import Source


def apply_tab_sidecar(source: Source, file: RasterFile) -> Source:
    """Return `source` with any missing georeferencing taken from the .tab sidecar of `file`.

    Raises:
        InputError: The sidecar cannot be read.
    """
    tab_path = None if source.is_georeferenced else file.find_sidecar(".tab")
    if not tab_path:
        return source
    # GDAL parses a .tab file only beside a TIFF. The result does not depend on the TIFF's size.
    placeholder = io.BytesIO()
    tifffile.imwrite(placeholder, np.zeros((1, 1), np.uint8))
    directory = uuid4().hex
    with (
        create_gdal_env(),
        MemoryFile(read_document(tab_path), dirname=directory, filename="image.tab"),
        MemoryFile(placeholder.getvalue(), dirname=directory, filename="image.tif") as tiff_file,
        tiff_file.open() as dataset,
    ):
        if dataset.transform.is_identity:
            return source
        crs = normalize_crs(dataset.crs.to_wkt()) if dataset.crs else None
        return replace(
            source, crs=source.crs or crs, transform=source.transform or dataset.transform
        )

"""WMS, WMTS and XYZ services, each described as one raster around the area of interest."""

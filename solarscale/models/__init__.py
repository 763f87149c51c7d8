"""Networks, model artifacts and inference backends. Imports neither Ray nor GDAL."""

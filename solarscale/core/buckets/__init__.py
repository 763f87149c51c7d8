"""Each cloud provider's credentials and settings, resolved once for both obstore and GDAL."""

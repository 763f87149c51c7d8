"""Zone assignment."""

from affine import Affine

from solarscale.geo.zones import RasterExtent, Zone, assign_zones


def test_assign_zones_name_and_origin_are_pinned_for_custom_crs():
    crs = "+proj=tmerc +lat_0=0 +lon_0=10 +k=1 +x_0=0 +y_0=0 +ellps=GRS80 +units=m"
    extent = RasterExtent(crs, Affine(0.2, 0, 100.05, 0, -0.2, 5e6), (10.0, 45.0, 10.1, 45.1))
    ownership = "POLYGON ((10 45, 10 45.25, 10.25 45.25, 10.25 45, 10 45))"
    expected = {"crsa6721221": Zone(crs=crs, origin=(0.05, 0.0), ownership=ownership)}
    assert assign_zones({}, [extent]) == expected


def test_assign_zones_uses_utm_for_geographic_raster():
    extent = RasterExtent("EPSG:4326", Affine.identity(), (151.0, -34.0, 151.1, -33.9))
    assert list(assign_zones({}, [extent])) == ["epsg32756"]

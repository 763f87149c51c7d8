"""The keys in a service's URL are masked, and different services stay distinct."""

import pytest

from solarscale.core.locations import (
    format_recorded_location,
    is_redacted,
    redact_external_text,
    redact_url,
)
from solarscale.core.service_urls import detect_protocol
from solarscale.imagery.discovery.files import normalize_location


@pytest.mark.parametrize(
    "key", ["an7nvfzojv5wa96d", "hunter2", "opensesame", "0f8fad5b-d9cb-469f", "mapKey1", "8431907"]
)
@pytest.mark.parametrize(
    "template",
    [
        "/KEY/{z}/{x}/{y}.png",
        "/tiles/{z}/{x}/{y}-KEY.png",
        "/wmts/KEY/1.0.0/WMTSCapabilities.xml",
        "/KEY/ortho/{TileMatrix}/{TileRow}/{TileCol}",
        "/wms;jsessionid=KEY?layers=a",
        "/map;id=KEY/ows",
        "/service/KEY?SERVICE=WMS",
        "/wms?c=KEY",
    ],
)
def test_key_is_masked(template, key):
    url = "https://a.test" + template.replace("KEY", key)
    redacted_url = redact_url(url)
    assert key not in redacted_url + redact_url(f"2024={url}")
    assert redact_external_text(f"At '{url}': no.") == f"At '{redacted_url}': no."
    assert redact_url(redacted_url) == redacted_url
    assert detect_protocol(redacted_url) == detect_protocol(url)
    assert is_redacted(format_recorded_location(url))


@pytest.mark.parametrize(
    "path",
    [
        "/geobasis/wms_nw_dop",
        "/geoserver/wms/?LAYERS=dop2024",
        "/hwh/luchtfotorgb/wmts/v1_0?service=WMTS",
        "/1.0.0/ch.swisstopo.swissimage/default/current/3857/{z}/{x}/{y}.jpeg",
        "/ArcGIS/rest/services/World_Imagery/MapServer/tile/{z}/{y}/{x}",
        "/2024-05-01/{z}/{x}/{y}@2x.png",
    ],
)
def test_public_path_is_recorded_unchanged(path):
    url = "https://a.test" + path
    assert detect_protocol(url)
    assert format_recorded_location(normalize_location(url)) == url


@pytest.mark.parametrize(
    ("template", "is_same_service"),
    [
        ("/VALUE/wms", False),
        ("/wms?flight=VALUE", False),
        ("/wms?api_key=VALUE", True),
        ("/wms;jsessionid=VALUE", True),
    ],
)
def test_identity_ignores_only_known_credentials(template, is_same_service):
    urls = ["https://a.test" + template.replace("VALUE", value) for value in ("spring", "autumn")]
    assert (redact_url(urls[0]) == redact_url(urls[1])) == is_same_service

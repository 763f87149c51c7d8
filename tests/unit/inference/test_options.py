"""The options of `scan` and `inspect`."""

import pytest

from solarscale.core.config import validate_config
from solarscale.core.config_files import PACKAGED_CONFIG_DIRECTORY, read_yaml
from solarscale.core.errors import InputError
from solarscale.inference.options import ScanKeywords, ScanOptions, list_locations


def test_scan_keywords_match_option_fields():
    fields = ScanOptions.model_fields.keys() - {"inherited_white_level"}
    assert ScanKeywords.__optional_keys__ == fields
    assert not ScanKeywords.__required_keys__


def test_packaged_national_scan_config_is_valid():
    values = read_yaml(PACKAGED_CONFIG_DIRECTORY / "national-scan.yaml")
    assert validate_config(ScanOptions, values, "national-scan").exclude


def test_list_locations_rejects_empty_list():
    with pytest.raises(InputError) as error_info:
        list_locations([])
    assert error_info.value.parameter == "sources"

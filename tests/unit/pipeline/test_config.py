"""The config of `run`, its JSON Schema, and errors in its terms."""

import json

import jsonschema
import pytest

from solarscale.core.config_files import PACKAGED_CONFIG_DIRECTORY, read_yaml
from solarscale.core.errors import InputError, Message, Parameter
from solarscale.pipeline.config import (
    build_json_schema,
    config_error_context,
    load_config,
    render_config_keys,
)

EXAMPLE_CONFIG_PATH = PACKAGED_CONFIG_DIRECTORY / "yearly.yaml"


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft202012Validator(json.loads(build_json_schema()))


def test_load_config_accepts_informal_yaml(tmp_path):
    text = (
        'out: atlas/\r\nray: off\r\nchecks:\r\nyears:\r\n  "2023": 2023\r\n  2024: s3://b/2024\r\n'
    )
    (tmp_path / "job.yaml").write_bytes(text.encode("utf-16"))

    config = load_config(tmp_path / "job.yaml")

    sources = {year: imagery.sources for year, imagery in config.years.items()}
    assert sources == {2023: [str(tmp_path / "2023")], 2024: ["s3://b/2024"]}
    assert (config.out, config.ray) == (str(tmp_path / "atlas"), "off")


def test_load_config_accepts_packaged_example():
    assert load_config(EXAMPLE_CONFIG_PATH).checks.min_coverage


def test_packaged_schema_matches_model():
    assert (PACKAGED_CONFIG_DIRECTORY / "yearly.schema.json").read_text() == build_json_schema()


def test_schema_accepts_packaged_example(validator):
    validator.validate(read_yaml(EXAMPLE_CONFIG_PATH))


def test_schema_accepts_every_form_of_year(validator):
    years = {"2023": "x", "2024": ["y"], "2025": {"sources": "z"}}
    validator.validate({"out": "a", "years": years})


@pytest.mark.parametrize(
    "values",
    [{"out": "a"}, {"out": "a", "years": {"24": "x"}}, {"out": "a", "source": "s", "x": 1}],
)
def test_schema_rejects_invalid_config(validator, values):
    assert not validator.is_valid(values)


@pytest.mark.parametrize(
    ("parameter", "expected_text"),
    [
        (Parameter("accept_gaps", True), "'scan.accept_gaps: true'"),
        (Parameter("grid_km"), "'stats.grid_km'"),
        (Parameter("aoi"), "'aoi'"),
    ],
)
def test_render_config_keys_names_section(parameter, expected_text):
    assert render_config_keys(InputError(parameter)).parts == (expected_text,)


def test_render_config_keys_leaves_keywords_of_run_and_literal_text():
    message = Message("maps --aoi/a.tif: ", Parameter("replace", True), Parameter("workers", 0))
    assert render_config_keys(message).parts == message.parts


def test_config_error_context_names_file_and_key():
    with pytest.raises(InputError) as error_info, config_error_context("job.yaml", "years.2024"):
        raise InputError("Set ", Parameter("crs"), ".")
    assert str(error_info.value) == "job.yaml: years.2024: Set 'scan.crs'."

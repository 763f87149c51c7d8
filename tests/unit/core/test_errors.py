"""Messages whose parameters each front end renders."""

import pickle
from pathlib import Path

import pytest

from solarscale.core.errors import (
    IncompleteError,
    InputError,
    Message,
    Parameter,
    format_config_key,
    format_keyword,
)


@pytest.mark.parametrize(
    ("parameter", "keyword", "config_key"),
    [
        (Parameter("aoi"), "aoi", "'aoi'"),
        (Parameter("year", 24), "year=24", "'year: 24'"),
        (Parameter("workers", 0), "workers=0", "'workers: 0'"),
        (Parameter("screen", False), "screen=False", "'screen: false'"),
        (Parameter("out", Path("maps")), "out='maps'", "'out: maps'"),
    ],
)
def test_parameter_formats(parameter, keyword, config_key):
    assert format_keyword(parameter) == keyword
    assert format_config_key(parameter) == config_key


def test_wrapped_error_keeps_parameters():
    cause = InputError(Parameter("year", 24), " is too small.")
    error = InputError("job.yaml: ", cause, " Or pass ", Parameter("replace", True), ".")
    assert error.parameter == "year"
    assert str(error) == "job.yaml: year=24 is too small. Or pass replace=True."
    expected = "job.yaml: 'year: 24' is too small. Or pass 'replace: true'."
    assert error.message.render(format_config_key) == expected


def test_user_text_is_never_rendered_as_parameter():
    text = "{year} --year year=24"
    assert InputError(text).message.render(format_config_key) == text
    assert InputError(text).parameter is None


def test_message_redacts_parameters_and_external_errors():
    message = Message(
        Parameter("aoi", "https://user:SECRET@host/a.gpkg?sig=SECRET"),
        ": ",
        OSError("cannot open a.gpkg?sv=SECRET"),
    )
    assert message == "aoi='https://host/a.gpkg': cannot open a.gpkg"
    assert b"SECRET" not in pickle.dumps(message)


def test_parameter_redacts_nested_values():
    parameter = Parameter("sources", [{"aoi": ("https://host/a?sig=SECRET",)}])
    assert parameter.value == [{"aoi": ("https://host/a",)}]


def test_error_survives_pickling():
    error = IncompleteError("Pass ", Parameter("accept_gaps", True), ".", result=3)
    restored = pickle.loads(pickle.dumps(error))
    assert (restored.parameter, restored.result) == ("accept_gaps", 3)
    assert str(restored) == "Pass accept_gaps=True."

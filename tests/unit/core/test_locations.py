"""Redacting URLs."""

import sys
import time

import pytest

from solarscale.core.locations import (
    format_recorded_location,
    get_file_name,
    is_redacted,
    make_absolute,
    redact_external_text,
    redact_url,
)

SECRET_URLS = [
    "https://host/a.tif?rscd=attachment;filename*=UTF-8''a.tif&sig=SECRET",
    "https://host/a.tif?rscd=attachment; filename=a.tif&sig=SECRET",
    'https://host/a.tif?rscd="a b"&sig=SECRET&se=2024',
    "https://host/a.tif?SECRET",
    "https://host/a.tif?sig=a/SECRET?b=",
    "https://host/a.tif?f=json;sig=SECRET",
    "https://host/a.tif#access_token=SECRET",
    "https://SECRET@host/a.tif",
    "https://user:SECRET@host/a.tif",
    "https://me@example.org:SECRET@host/a.tif",
    "https://user:a/b?c#SECRET@host/a.tif?sig=SECRET",
]
PUBLIC_LOCATIONS = [
    "https://host:8080/a@2x.tif",
    "https://host/search?collections=naip&sortby=-id&filter=gsd%3C1&f=json",
    'https://host/search?intersects={"type":"Point","coordinates":[1,2]}&limit=5',
    "s3://bucket/20??/tile_?.tif",
    "s3://bucket/survey#2/a@b.tif",
    "abfss://container@account.dfs.core.windows.net/a.tif",
    "/data/202?/imagery/a.tif",
    "/data/#1/me@home/a.tif",
]


@pytest.mark.parametrize("url", SECRET_URLS)
def test_secret_is_removed_from_location_and_text(url):
    assert redact_url(url) == "https://host/a.tif"
    for template in ("Cannot open {}: timeout.", "GET '{}' failed", "error for url ({})\nnext"):
        text = template.format(url)
        assert redact_external_text(text) == template.format("https://host/a.tif")


@pytest.mark.parametrize("url", SECRET_URLS[:6])
def test_secret_is_removed_from_url_without_host(url):
    error = OSError(f"{url.removeprefix('https://host/')} is not a TIFF")
    assert redact_url(error) == "a.tif is not a TIFF"


@pytest.mark.parametrize("location", PUBLIC_LOCATIONS)
def test_public_location_is_unchanged_and_reopenable(location):
    assert format_recorded_location(location) == location
    assert not is_redacted(location)
    assert redact_external_text(f"{location}: failed.") == f"{location}: failed."


def test_recorded_location_keeps_public_parameters_and_is_marked():
    recorded = format_recorded_location("https://host/search?ids=a&key=SECRET&sortby=id")
    assert is_redacted(recorded)
    assert redact_url(recorded) == "https://host/search?ids=a&sortby=id"
    assert format_recorded_location(recorded) == recorded


def test_query_is_not_treated_as_path():
    assert get_file_name("https://host/a.json?datetime=2023/2024") == "a.json"
    assert make_absolute("https://host/a/?sig=b/") == "https://host/a?sig=b/"


@pytest.mark.parametrize("unit", ["a", "a?", "?a ", "a?b ", "://a:", "http:/", " ", "a&b= "])
def test_redaction_of_long_text_is_fast(unit):
    start_time = time.process_time()
    redact_external_text("a?" + unit * (50_000 // len(unit)))
    assert time.process_time() - start_time < 2


def test_uncaught_exception_is_printed_redacted(run_cli, monkeypatch, capsys):
    monkeypatch.setattr(sys, "excepthook", sys.__excepthook__)
    run_cli("status", "--help")
    error = RuntimeError("failed")
    error.__cause__ = OSError(SECRET_URLS[0])
    sys.excepthook(RuntimeError, error, None)
    output = capsys.readouterr().err
    assert "OSError: https://host/a.tif\n" in output
    assert "SECRET" not in output

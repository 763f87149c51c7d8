"""Reading and validating YAML configs."""

import pytest

from solarscale.core.config import load_settings, validate_config
from solarscale.core.config_files import get_config_directory, read_yaml
from solarscale.core.errors import InputError
from solarscale.pipeline.config import RunConfig


@pytest.fixture
def load_run_config(tmp_path):
    def load_text(text, encoding="utf-8"):
        path = tmp_path / "job.yaml"
        path.write_bytes(f"out: atlas\n{text}".encode(encoding))
        return validate_config(RunConfig, read_yaml(path), path)

    return load_text


def test_read_yaml_keeps_numeric_directory_names(load_run_config):
    config = load_run_config(
        "workers: 010\nyears: {2021: 2021_01, 2022: 2022-06-01, 2023: 07, 2024: 1:30}"
    )
    names = [imagery.sources[0] for imagery in config.years.values()]
    assert (config.workers, names) == (10, ["2021_01", "2022-06-01", "07", "1:30"])


@pytest.mark.parametrize("spelling", ["no", "off", "Off", "false", "NO"])
def test_validate_config_converts_text_by_key_type(load_run_config, spelling):
    config = load_run_config(
        f"years: {{2024: a}}\nworkers: 1_000\nreport: {spelling}\nchecks: {{max_growth: 0.05}}"
    )
    assert (config.workers, config.report, config.checks.max_growth) == (1000, False, 0.05)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("years: {2024: a}\nchecks: {max_growth: off}", "checks.max_growth: expected a number"),
        ("years: {2024: a}\nchecks: {max_growth: false}", "checks.max_growth: expected a number"),
        ("years: {2024: {sources: a, nodata: no}}", "years.2024.nodata: expected a number"),
        ("years: {2024: {crs: x}}", "years.2024.sources: this key is required"),
        ("years: {24: a}", "years.24: Input"),
        ("years:\n\t2024: a", "line 3, .* tabs"),
        ("model:\xa0m\nyears: {}", "no-break spaces"),
        ("source: {year}/rgb", "line 2, .* in quotes"),
        ("years:\n  2024: *.tif", "line 3, .* in quotes"),
    ],
)
def test_invalid_config_names_key_or_line(load_run_config, text, message):
    with pytest.raises(InputError, match=message):
        load_run_config(text)


def test_misplaced_key_is_not_suggested_as_its_own_correction(load_run_config):
    with pytest.raises(InputError, match=r"'max_growth'\. It belongs in another section"):
        load_run_config("max_growth: 0.5")


def test_duplicate_key_error_omits_values(load_run_config):
    with pytest.raises(InputError, match=r"line 3, .*'aoi' appears twice. Remove one") as raised:
        load_run_config("aoi: https://host/a.gpkg?sig=SECRET\naoi: https://host/b.gpkg?sig=SECRET")
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("spelling", ["off", "Off", "OFF", "no", "No", "false"])
def test_false_ray_switch_runs_in_process(load_run_config, spelling):
    assert load_run_config(f"years: {{2024: a}}\nray: {spelling}").ray == "off"


@pytest.mark.parametrize("name", ["12e3", "2e5", "0o17"])
def test_read_yaml_keeps_names_that_resemble_numbers(load_run_config, name):
    assert load_run_config(f"years: {{2024: {name}}}").years[2024].sources == [name]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("years: {2024: a, '2024': b}", "'2024' appears twice"),
        ("years: {2024: &a b}\naoi: &a http://host/a?sig=SECRET", "anchor is defined twice"),
        ("aoi: !!int 'http://host/a?sig=SECRET'", "not valid YAML"),
        ("workers: !!bool x", "not valid YAML"),
        ("years: {2024: a}\nray: on", "ray: use off, local"),
    ],
)
def test_ambiguous_config_is_rejected_without_secrets(load_run_config, recwarn, text, message):
    with pytest.raises(InputError, match=message) as raised:
        load_run_config(text)
    assert "SECRET" not in str(raised.value)
    assert not recwarn


def test_load_settings_blames_option_not_file(tmp_path):
    path = tmp_path / "job.yaml"
    path.write_text("out: atlas\nyears: {2024: a}")
    with pytest.raises(InputError, match=r"^workers=-1: Input should be greater") as raised:
        load_settings(RunConfig, path, {"workers": -1}, command="run")
    assert raised.value.parameter == "workers"


def test_read_yaml_rejects_legacy_encoding(load_run_config):
    with pytest.raises(InputError, match="UTF-8"):
        load_run_config("years: {2024: Köln}", "cp1252")


def test_load_settings_precedence(tmp_path):
    path = tmp_path / "job.yaml"
    path.write_text("years: {2024: a}\nworkers: 2\ndevice: cpu")
    config = load_settings(
        RunConfig,
        path,
        {"workers": 3, "device": None},
        command="run",
        defaults={"out": "atlas", "device": "cuda"},
    )
    assert (config.out, config.device, config.workers) == ("atlas", "cpu", 3)


@pytest.mark.parametrize(
    "arguments",
    [("run", "yearly"), ("cost", "compare", "--prices", "prices")],
    ids=["run", "prices"],
)
def test_missing_suffix_does_not_select_packaged_example(run_cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("solarscale.core.object_stores.get_client", pytest.fail)
    result = run_cli(*arguments)
    assert result.exit_code == 2
    assert f"{arguments[-1]}: No such file" in result.stderr


def build_alias_chain(template):
    lines = [
        f"a{index + 1}: &a{index + 1} " + template.replace("@", f"*a{index}") for index in range(25)
    ]
    return "\n".join(["a0: &a0 {x: 1}", *lines])


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (build_alias_chain("[@, @, @]"), "200,000 values"),
        (build_alias_chain("{<<: [@, @, @]}"), "values"),
        ("a: &a " + "x" * 20_000 + "\nb: &b [*a, *a, *a]\nc: [" + "*b, " * 300 + "]", "characters"),
        ("a: &a {b: *a}", "its own anchor"),
        ("a: &a [*a]", "its own anchor"),
        ("a: " + "[" * 40 + "]" * 40, "32 levels"),
        ("a: " + "[" * 100_000, "32 levels"),
    ],
    ids=["aliases", "merges", "text", "mapping-cycle", "list-cycle", "depth", "unclosed"],
)
def test_read_yaml_rejects_document_past_limit(tmp_path, text, expected_message):
    path = tmp_path / "config.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=expected_message):
        read_yaml(path)


def test_read_yaml_expands_ordinary_aliases(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("a: &a {x: 1}\nb: {<<: *a, y: 2}\n")
    assert read_yaml(path)["b"] == {"x": 1, "y": 2}


@pytest.mark.parametrize("url", ["s3://bucket/dir", "https://host/dir"])
def test_config_directory_of_url_is_url(url):
    query = "?sig=a/b" if url.startswith("https") else ""
    assert get_config_directory(f"{url}/job.yaml{query}") == url

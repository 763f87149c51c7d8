"""Saving and loading model directories."""

import json
import shutil

import pytest

from solarscale.core.errors import InputError
from solarscale.models.artifact import STARTER_DIRECTORY, load_model
from solarscale.models.networks.container import Networks
from solarscale.models.spec import CnnSpec, EnsembleSpec
from tests.helpers.models import build_stub_model


def update_spec_file(directory, **fields):
    path = directory / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_load_model_restores_saved_model(int8_model, tmp_path):
    int8_model.save(tmp_path)
    assert load_model(tmp_path).id == int8_model.id


@pytest.mark.parametrize(
    ("corrupt_directory", "message"),
    [
        (lambda path: (path / "model.json").unlink(), "not a model"),
        (lambda path: (path / "model.json").write_text("{"), r"model\.json is corrupt"),
        (lambda path: (path / "weights.safetensors").write_bytes(b"x"), r"weights\.safetensors is"),
        (lambda path: shutil.rmtree(path / "int8"), r"int8/ensemble\.bin is missing"),
        (lambda path: update_spec_file(path, format_version=99), "Upgrade solarscale"),
        (lambda path: update_spec_file(path, gsd=-1), "gsd"),
    ],
)
def test_load_model_names_corrupt_file(int8_model, tmp_path, corrupt_directory, message):
    int8_model.save(tmp_path)
    corrupt_directory(tmp_path)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path)


def test_starter_is_small():
    assert sum(path.stat().st_size for path in STARTER_DIRECTORY.rglob("*")) < 15e6


def test_starter_has_screen_and_int8_networks():
    starter = load_model()
    assert (starter.spec.gsd, len(starter.spec.bands)) == (0.3, 3)
    assert starter.spec.screen
    assert starter.int8_files


def test_starter_id_is_stable():
    """Atlases store it, and a different id makes every scan recompute its blocks."""
    assert load_model().id == "0bea0bbbc7acc99f"


def test_model_id_of_serialized_networks_is_stable():
    """The id covers the state dict's keys, so this fails if a module attribute is renamed."""
    assert build_stub_model().id == "2dc5418f702c7d14"


def test_interpolate_ensemble_leaves_screen_unchanged():
    spec = load_model().spec.model_copy(update={"ensemble": EnsembleSpec(members={"a": CnnSpec()})})
    networks, other = Networks(spec), Networks(spec)
    keys = "ensemble.members.a.head.0.weight", "screen.stem.weight"
    head, stem = (networks.get_parameter(key).detach().clone() for key in keys)
    networks.interpolate_ensemble(other, 0.25)
    expected_head = 0.75 * head + 0.25 * other.get_parameter(keys[0])
    assert networks.get_parameter(keys[0]).allclose(expected_head, atol=1e-6)
    assert networks.get_parameter(keys[1]).equal(stem)

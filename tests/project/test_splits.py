"""The starter's training config selects no image of the benchmarks' test splits."""

from itertools import product
from pathlib import Path

import pytest

from benchmarks import splits
from solarscale.core.config_files import read_yaml
from solarscale.datasets.loading import list_images
from solarscale.training.config import TrainingConfig

STORED_SPLITS = [split for split in splits.TEST_SPLITS if split != splits.GHENT]


@pytest.fixture(scope="module", params=["starter", "starter-gpu"])
def training_datasets(request):
    config = TrainingConfig.model_validate(read_yaml(request.param))
    return [*config.data, *config.validation]


@pytest.fixture(scope="module")
def data_directory(shared_directory):
    return shared_directory / "data"


@pytest.fixture(scope="module")
def training_paths(training_datasets, data_directory):
    return list_training_paths(training_datasets, data_directory)


def list_training_paths(datasets, data_directory):
    """Return the selected images of the datasets that exist in `data_directory`."""
    paths = set()
    for dataset in datasets:
        image_directory = data_directory / dataset.images
        if image_directory.is_dir():
            files = list_images(dataset.model_copy(update={"images": str(image_directory)}))
            paths.update(Path(file.path).resolve() for file in files)
    assert paths
    return paths


def list_split_paths(split, data_directory):
    return {path.resolve() for path in split.list_paths(data_directory)}


@pytest.mark.parametrize("split", STORED_SPLITS, ids=lambda split: split.name)
def test_starter_config_selects_no_test_image(split, training_paths, data_directory):
    test_paths = list_split_paths(split, data_directory)
    assert test_paths
    assert test_paths & training_paths == set()


def test_starter_config_selects_no_ghent_test_tile(training_datasets, tmp_path):
    """Ghent is not stored, so empty files have the names of its tiles."""
    image_directory = tmp_path / splits.GHENT.images
    image_directory.mkdir(parents=True)
    for column, row in product(range(-4, 5), range(-9, 3)):
        (image_directory / f"{column}_{row}.tif").touch()
    test_paths = list_split_paths(splits.GHENT, tmp_path)
    assert len(test_paths) == 48
    assert test_paths & list_training_paths(training_datasets, tmp_path) == set()


@pytest.mark.parametrize("name_part", ["uk-", "korea", "laerz"])
def test_starter_config_has_no_dataset_of_a_held_out_country(name_part, training_datasets):
    assert [dataset.images for dataset in training_datasets if name_part in dataset.images] == []


@pytest.mark.parametrize(
    "pattern",
    [
        "farm-jiang-pv03/images/PV03_339*",
        "neg-colombia-fields/images/*_r23_*",
        "switzerland-bern-positives/images/ortho_2619*",
    ],
)
def test_buffer_strips_are_in_no_split(pattern, training_paths, data_directory):
    buffer_paths = {path.resolve() for path in data_directory.glob(pattern)}
    assert buffer_paths
    assert buffer_paths & training_paths == set()
    for split in STORED_SPLITS:
        if pattern.startswith(split.images):
            assert buffer_paths & list_split_paths(split, data_directory) == set()


def test_tuning_splits_partition_the_united_kingdom(data_directory):
    training_paths = list_split_paths(splits.TUNING_TRAINING, data_directory)
    test_paths = list_split_paths(splits.TUNING_TEST, data_directory)
    assert training_paths & test_paths == set()
    assert training_paths | test_paths == list_split_paths(splits.UNITED_KINGDOM, data_directory)

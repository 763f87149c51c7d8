"""Tests of the spatial split into training and validation chips."""

from types import SimpleNamespace

import pytest
import shapely

from solarscale.datasets.chips import Dataset
from solarscale.datasets.loading import open_chips
from solarscale.datasets.splitting import split_by_area
from solarscale.training.config import TrainingConfig
from solarscale.training.job import prepare_job
from tests.helpers.labels import CHIP_SPEC, write_polygons
from tests.helpers.models import build_tiny_config, write_labeled_image
from tests.helpers.synthetic import GRID


@pytest.mark.parametrize(("seed", "scene_indices"), [(0, {0, 2, 6, 8, 11}), (1, {1, 3, 6, 8, 9})])
def test_split_by_area_is_stable_for_seed(seed, scene_indices):
    chips = [
        SimpleNamespace(area=f"/data/scene{index % 12}", has_panels=index % 12 < 8)
        for index in range(30)
    ]
    _, validation = split_by_area(chips, 0.3, seed)
    assert {chip.area for chip in validation} == {f"/data/scene{index}" for index in scene_indices}


def test_split_by_area_separates_real_scenes(shared_directory):
    directory = shared_directory / "data" / "bradbury-ca" / "val"
    dataset = Dataset(images=str(directory / "images"), labels=str(directory / "masks"), gsd=0.3)
    training, validation = split_by_area(open_chips(dataset, CHIP_SPEC), 0.3, seed=0)
    training_scenes = {chip.name.split("-")[0] for chip in training}
    validation_scenes = {chip.name.split("-")[0] for chip in validation}
    assert training_scenes
    assert validation_scenes
    assert training_scenes.isdisjoint(validation_scenes)


def test_exclude_validation_area_applies_across_years(tmp_path):
    years = [write_labeled_image(tmp_path / str(seed), seed) for seed in (0, 1)]
    datasets = [{"images": str(images), "labels": str(labels)} for images, labels in years]
    datasets[1]["labelled_area"] = str(write_polygons(tmp_path / "north.gpkg", [(0, 0, 300, 512)]))
    job = prepare_job(TrainingConfig.model_validate(build_tiny_config() | {"data": datasets}))
    training_region = shapely.union_all([chip.valid_region for chip in job.training.chips])
    validation_region = shapely.union_all([chip.valid_region for chip in job.validation.chips])
    assert training_region.distance(validation_region) * GRID.gsd == pytest.approx(15, abs=0.01)

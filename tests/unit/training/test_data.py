"""Opening a config's datasets at the resolutions of a model with `min_gsd`."""

import pytest

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.datasets.chips import ChipSpec
from solarscale.models.spec import select_gsd
from solarscale.training.config import TrainingConfig
from solarscale.training.data import get_original_chip, open_training_data
from tests.helpers.models import write_labeled_image
from tests.helpers.synthetic import paint_panels, write_raster


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """A config entry for a labeled image of 0.3 m pixels."""
    image_path, labels_path = write_labeled_image(tmp_path_factory.mktemp("dataset"))
    return {"images": str(image_path), "labels": str(labels_path)}


def open_data(*datasets, gsd=0.3, **config_fields):
    config = TrainingConfig(data=datasets, **config_fields)
    return open_training_data(config, ChipSpec(gsd, RGB_BANDS, config.classes))


@pytest.mark.parametrize(
    ("source_gsd", "min_gsd", "expected"),
    [
        (0.1, None, 0.3),
        (0.1, 0.15, 0.15),
        (0.204, 0.15, 0.2),
        (0.28, 0.15, 0.3),
        (1.2, 0.15, 0.3),
        (0.1, 0.5, 0.3),
    ],
)
def test_select_gsd_clamps_to_range_of_model(source_gsd, min_gsd, expected):
    assert select_gsd(source_gsd, min_gsd, 0.3) == expected


def test_fine_chip_shares_weight_with_coarse_copy(dataset):
    data = open_data(dataset | {"weight": 3}, gsd=0.6, min_gsd=0.15)
    fine_chip, coarse_chip = data.training.chips[:2]
    assert set(data.training.weights) == {1.5}
    assert get_original_chip(coarse_chip) == (fine_chip, 0.5)
    assert fine_chip.identity != coarse_chip.identity
    assert len(coarse_chip.load().labels) == pytest.approx(len(fine_chip.load().labels) / 2, abs=1)


@pytest.mark.parametrize(("min_gsd", "expected_scale"), [(0.15, 0.5), (None, 1)])
def test_validation_dataset_keeps_resolution_of_scan(dataset, tmp_path, min_gsd, expected_scale):
    image_path = write_raster(tmp_path / "a.tif", paint_panels((128, 128)))
    validation = [dataset | {"images": str(image_path)}]
    data = open_data(dataset, gsd=0.6, min_gsd=min_gsd, validation=validation)
    assert {get_original_chip(chip)[1] for chip in data.validation.chips} == {expected_scale}


@pytest.mark.parametrize("training_only", [False, True])
def test_training_only_dataset_never_validates(dataset, tmp_path, training_only):
    for index in range(1, 9):
        write_raster(tmp_path / f"scene{index}_a.tif", paint_panels((64, 64)), top=4096 * index)
    negatives = {"images": str(tmp_path), "weight": 7, "training_only": training_only}
    data = open_data(dataset, negatives)
    assert 7 in data.training.weights
    assert (7 in data.validation.weights) != training_only


def test_error_names_training_only_if_no_labeled_dataset_validates(dataset, tmp_path):
    write_raster(tmp_path / "a.tif", paint_panels((64, 64)), top=4096)
    with pytest.raises(
        InputError, match=r"^Every dataset with masks or polygons has training_only"
    ):
        open_data({"images": str(tmp_path)}, dataset | {"training_only": True})


def test_unlabeled_imagery_excludes_labeled_area(dataset, tmp_path):
    write_raster(tmp_path / "overlapping.tif", paint_panels((256, 256)))
    write_raster(tmp_path / "distant.tif", paint_panels((64, 64)), top=4096)
    (entry,) = open_data(dataset, {"images": str(tmp_path), "supervision": "unlabelled"}).weak_chips
    assert entry.chip.chip.valid_region.area == pytest.approx(64 * 64, rel=0.01)


def test_image_cannot_be_labeled_and_unlabeled(dataset):
    with pytest.raises(InputError, match="as labeled and as unlabelled imagery"):
        open_data(dataset, {"images": dataset["images"], "supervision": "unlabelled"})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"labels": "masks", "supervision": "presence"}, "takes no labels"),
        ({"labels": "boxes.csv", "labelled_area": "area.gpkg"}, "requires polygon labels"),
    ],
)
def test_config_rejects_conflicting_weak_labels(fields, message):
    with pytest.raises(ValueError, match=message):
        TrainingConfig(data=[{"images": "images", **fields}])

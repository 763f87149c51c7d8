"""Tests of COCO, YOLO and LabelMe labels against the equivalent masks."""

import base64
import json
from itertools import groupby

import cv2
import numpy as np
import pytest
from PIL import Image

import solarscale
from solarscale import InputError
from solarscale.core.constants import IGNORE_LABEL
from solarscale.datasets.chips import Dataset
from solarscale.datasets.loading import open_chips
from solarscale.datasets.weak_labels import open_weak_chips
from solarscale.geo.window import Window
from tests.helpers.labels import CHIP_SPEC, draw_mask, load_samples, write_chip, write_polygons
from tests.helpers.synthetic import paint_panels, write_raster

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

SHAPE = (64, 96)
BOX = (10, 20, 22, 44)  # top, left, bottom, right
CORNERS = [[20, 10], [44, 10], [44, 22], [20, 22]]
RING = np.ravel(CORNERS).tolist()
MASK = draw_mask(SHAPE, [BOX], 1)
YOLO_POLYGON = "0 " + " ".join(f"{value:.6f}" for value in np.divide(CORNERS, (96, 64)).ravel())
YOLO_BOX = "0 0.333333 0.25 0.25 0.1875"
COCO_BOX = {"segmentation": [], "bbox": [20, 10, 24, 12]}
RUN_LENGTHS = [len(list(run)) for _, run in groupby(MASK.T.ravel())]
# 1290, 12, 52, then 45 counts that equal the one two positions earlier, then 3370 - 52.
COMPRESSED_COUNTS = "ZX1<d1" + "0" * 45 + "fW3"


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def write_coco(directory, *annotations, names=("solar",), **image_fields):
    document = {
        "images": [{"id": 7, "file_name": "a.png", "width": 96, "height": 64, **image_fields}],
        "categories": [
            {"id": 0, "name": "objects", "supercategory": "none"},
            *(
                {"id": index, "name": name, "supercategory": "objects"}
                for index, name in enumerate(names, start=1)
            ),
        ],
        "annotations": [{"image_id": 7, "category_id": 1, **fields} for fields in annotations],
    }
    return write_text(directory / "instances.json", json.dumps(document))


def write_labelme(directory, *shapes):
    document = {
        "shapes": [{"label": "solar", **shape} for shape in shapes],
        "imagePath": "..\\images\\a.png",
        "imageData": base64.b64encode((directory / "images/a.png").read_bytes()).decode(),
        "imageWidth": 96,
        "imageHeight": 64,
    }
    return write_text(directory / "labelme/a.json", json.dumps(document)).parent


def write_yolo(directory, text, subdirectory="labels"):
    return write_text(directory / subdirectory / "a.txt", text).parent


def build_mask_shape():
    png = cv2.imencode(".png", np.ones((12, 24), np.uint8))[1].tobytes()
    points = [[20, 10], [43, 21]]
    return {"shape_type": "mask", "points": points, "mask": base64.b64encode(png).decode()}


def load_labels(directory, labels, **options):
    return [
        sample.labels for sample in load_samples(directory / "images", labels, gsd=0.3, **options)
    ]


@pytest.fixture
def directory(tmp_path):
    write_chip(tmp_path, "a", paint_panels(SHAPE, [BOX]), MASK)
    return tmp_path


OUTLINE_WRITERS = {
    "coco polygon": lambda path: write_coco(path, {"segmentation": [RING]}),
    "coco directory name": lambda path: write_coco(
        path, {"segmentation": [RING]}, file_name="C:\\export\\A.PNG"
    ),
    "coco rle": lambda path: write_coco(
        path, {"segmentation": {"size": SHAPE, "counts": RUN_LENGTHS}, "iscrowd": 1}
    ),
    "coco compressed rle": lambda path: write_coco(
        path, {"segmentation": {"size": SHAPE, "counts": COMPRESSED_COUNTS}}
    ),
    "cvat rotated box": lambda path: write_coco(
        path, {"segmentation": [], "bbox": [26, 4, 12, 24], "attributes": {"rotation": 90.0}}
    ),
    "yolo tree": lambda path: write_yolo(path, YOLO_POLYGON),
    "yolo confidence": lambda path: write_yolo(path, f"\ufeff{YOLO_POLYGON} 0.9\r\n\r\n"),
    "yolo side by side": lambda path: write_yolo(path, YOLO_POLYGON, "images"),
    "labelme polygon": lambda path: write_labelme(path, {"points": CORNERS}),
    "labelme mask": lambda path: write_labelme(path, build_mask_shape()),
}
BOX_WRITERS = {
    "coco": lambda path: write_coco(path, COCO_BOX),
    "yolo": lambda path: write_yolo(path, f"{YOLO_BOX} 0.8"),
    "labelme": lambda path: write_labelme(
        path, {"shape_type": "rectangle", "points": [[44, 22], [20, 10]]}
    ),
}


@pytest.mark.parametrize("name", OUTLINE_WRITERS)
def test_outlines_equal_mask(directory, name):
    (labels,) = load_labels(directory, OUTLINE_WRITERS[name](directory))
    np.testing.assert_array_equal(labels, MASK)


@pytest.mark.parametrize("name", BOX_WRITERS)
def test_boxes_become_weak_chips(directory, name):
    labels = BOX_WRITERS[name](directory)
    dataset = Dataset(images=str(directory / "images"), labels=str(labels), gsd=0.3)
    (weak_chip,) = open_weak_chips(dataset, CHIP_SPEC, has_panels=False)
    assert weak_chip.boxes == (Window(*BOX),)
    assert not weak_chip.chip.load().labels.any()
    with pytest.raises(InputError, match="bounding boxes"):
        open_chips(dataset, CHIP_SPEC)


def test_labelme_fills_rectangle_next_to_circle(directory):
    rectangle = {"shape_type": "rectangle", "points": [[20, 10], [44, 22]]}
    circle = {"shape_type": "circle", "points": [[70, 40], [73, 44]]}
    (labels,) = load_labels(directory, write_labelme(directory, rectangle, circle))
    rows, columns = np.indices(SHAPE) + 0.5
    np.testing.assert_array_equal(labels, MASK | (np.hypot(rows - 40, columns - 70) < 5))


def test_labelme_image_data_replaces_missing_file(directory):
    labels = write_labelme(directory, {"points": CORNERS})
    (sample,) = load_samples(labels, labels, gsd=0.3)
    np.testing.assert_array_equal(sample.pixels, Image.open(directory / "images/a.png"))
    np.testing.assert_array_equal(sample.labels, MASK)


def test_box_among_outlines_is_ignored(directory):
    path = write_coco(directory, {"segmentation": [RING]}, {"bbox": [60, 30, 10, 5]})
    expected = MASK + draw_mask(SHAPE, [(30, 60, 35, 70)], IGNORE_LABEL)
    np.testing.assert_array_equal(load_labels(directory, path)[0], expected)


def test_only_yolo_treats_unmentioned_image_as_background(directory):
    write_chip(directory, "b", paint_panels(SHAPE))
    yolo_labels = load_labels(directory, write_yolo(directory, YOLO_POLYGON))
    assert [labels.sum() for labels in yolo_labels] == [288, 0]
    assert len(load_labels(directory, write_coco(directory, {"segmentation": [RING]}))) == 1


def test_yolo_splits_with_equal_file_names_stay_separate(tmp_path):
    for split, name in (("train", "a"), ("valid", "a"), ("valid", "b")):
        write_chip(tmp_path / split, name, paint_panels(SHAPE))
        if (split, name) != ("valid", "a"):
            write_text(tmp_path / split / f"labels/{name}.txt", YOLO_POLYGON)
    path = write_text(tmp_path / "data.yaml", "names: {0: panel, 1: pool}")
    assert [labels.sum() for labels in load_labels(tmp_path / "valid", path)] == [0, 288]


def test_cvat_rotation_is_clockwise(directory):
    path = write_coco(directory, {"bbox": [28, 28, 40, 8], "attributes": {"rotation": 45}})
    (labels,) = load_labels(directory, path)
    assert (labels[42, 58], labels[22, 58]) == (1, 0)


@pytest.mark.parametrize(
    "file_name",
    [
        "..\\media\\upload\\4\\cb0618f6-my_roof_1.png",
        "images/cb0618f6__my%20roof%20%281%29.png",
        "/data/local-files/?d=photos%5Cmy%20roof%20(1).png",
        "/data/local-files/?d=my%20roof%20(1).png",
    ],
)
def test_label_studio_names_match_original_images(tmp_path, file_name):
    write_chip(tmp_path, "my roof (1)", paint_panels(SHAPE))
    path = write_coco(tmp_path, {"segmentation": [RING]}, file_name=file_name)
    np.testing.assert_array_equal(load_labels(tmp_path, path)[0], MASK)


def test_labelme_file_matches_image_that_was_renamed_with_it(directory):
    labels = write_labelme(directory, {"points": CORNERS})
    (labels / "a.json").rename(labels / "b.json")
    (directory / "images/a.png").rename(directory / "images/b.png")
    np.testing.assert_array_equal(load_labels(directory, labels)[0], MASK)


@pytest.mark.parametrize("stem", ["test", "license_plate"])
def test_yolo_label_files_are_recognized_by_content(tmp_path, stem):
    write_chip(tmp_path, stem, paint_panels(SHAPE))
    write_text(tmp_path / f"labels/{stem}.txt", YOLO_POLYGON)
    write_text(tmp_path / "Validation.txt", f"data/images/{stem}.png\r\n")
    write_text(tmp_path / "README.txt", "2024 01 export")
    path = write_text(tmp_path / "data.yaml", "names: [solar]")
    np.testing.assert_array_equal(load_labels(tmp_path, path)[0], MASK)


def test_darknet_class_names_are_read(directory):
    labels = write_yolo(directory, YOLO_POLYGON)
    write_text(labels / "_darknet.labels", "pool\npanel")
    assert not load_labels(directory, labels)[0].any()


@pytest.mark.parametrize("is_directory", [False, True])
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", "", "is empty"),
        ("a.json", "{}", "is empty"),
        ("a.json", '{"info": {', "not valid JSON"),
        ("a.json", '{"images": [], "annotations": []}', "lists no images"),
        ("a.json", '{"images": [{"id": 1}]}', "has no 'annotations'"),
        ("a.json", '[{"data": {}, "annotations": []}]', "Label Studio"),
        ("a.json", '{"a.png": {"regions": []}}', "not COCO, LabelMe or GeoJSON"),
        ("a.xml", "<annotations></annotations>", "XML"),
    ],
)
def test_unusable_label_file_is_named_with_cause(directory, name, text, message, is_directory):
    path = write_text(directory / "export" / name, text)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_labels(directory, path.parent if is_directory else path)


def test_empty_file_among_labelme_files_is_rejected(directory):
    labels = write_labelme(directory, {"points": CORNERS})
    write_text(labels / "b.json", "")
    with pytest.raises(InputError, match=r"b\.json is empty"):
        load_labels(directory, labels)


def test_several_categories_require_a_choice(directory):
    pool = {"category_id": 2, "segmentation": [[60, 30, 70, 30, 70, 40]]}
    path = write_coco(directory, {"segmentation": [RING]}, pool, names=("PV", "pool"))
    with pytest.raises(InputError, match="'PV', 'pool'") as error:
        load_labels(directory, path)
    assert error.value.parameter == "categories"
    with pytest.raises(InputError, match="no category 'roof'"):
        load_labels(directory, path, categories=["roof"])
    np.testing.assert_array_equal(load_labels(directory, path, categories="pv")[0], MASK)
    write_coco(directory, {"segmentation": [RING]}, pool, names=("Panel", "pool"))
    np.testing.assert_array_equal(load_labels(directory, path)[0], MASK)


def test_yolo_class_names_are_read_from_parent_directory(directory):
    write_text(directory / "classes.txt", "PV\npool\n")
    with pytest.raises(InputError, match="'PV', 'pool'"):
        load_labels(directory, write_yolo(directory, YOLO_POLYGON))


def test_coordinates_follow_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    (tmp_path / "images").mkdir()
    Image.fromarray(paint_panels(SHAPE[::-1])).save(tmp_path / "images/a.jpg", exif=exif)
    coco_path = write_coco(tmp_path, {"segmentation": [RING]}, file_name="a.jpg")
    for path in (coco_path, write_yolo(tmp_path, YOLO_POLYGON)):
        np.testing.assert_array_equal(load_labels(tmp_path, path)[0], np.rot90(MASK))


@pytest.mark.parametrize(
    ("write_labels", "message"),
    [
        (lambda path: write_coco(path, {"segmentation": [RING]}, width=48), "declares 48 x 64"),
        (lambda path: write_coco(path, {"segmentation": [RING]}, file_name="z.png"), "'z.png'"),
        (lambda path: write_coco(path, {"image_id": 8}), r"annotations\[0\].*image_id 8"),
        (
            lambda path: write_coco(path, {"segmentation": {"size": SHAPE, "counts": [1, 2]}}),
            "RLE counts",
        ),
        (lambda path: write_yolo(path, "0 20 10 44 10 44 22"), "line 1.*not pixels"),
        (lambda path: write_text(path / "labels/z.txt", YOLO_POLYGON).parent, r"z\.txt"),
        (lambda path: write_labelme(path, {"shape_type": "point", "points": [[1, 2]]}), "no area"),
        (lambda path: write_text(path / "cut.json", '{"annotations": ['), "not valid JSON"),
    ],
)
def test_invalid_annotations_are_rejected(directory, write_labels, message):
    with pytest.raises(InputError, match=message):
        load_labels(directory, write_labels(directory))


@pytest.mark.parametrize("is_georeferenced", [False, True])
def test_evaluate_scores_outlines_as_masks_and_boxes_as_boxes(
    directory, stub_model_path, is_georeferenced
):
    # The L-shaped panel fills 59% of its box.
    pixels = paint_panels(SHAPE, [(10, 20, 15, 44), (10, 20, 22, 27)])
    write_chip(directory, "a", pixels)
    images = directory / "images"
    if is_georeferenced:
        images = write_raster(directory / "a.tif", pixels)
    options = {"images": images, "model": stub_model_path, "gsd": 0.3, "iou": 0.9}
    expected = solarscale.evaluate(directory / "masks", **options)
    result = solarscale.evaluate(write_coco(directory, {"segmentation": [RING]}), **options)
    assert (result.pixel, result.object) == (expected.pixel, expected.object)
    assert (result.object["truths"], result.object["hits"]) == (1, 0)

    result = solarscale.evaluate(write_yolo(directory, YOLO_BOX), **options)
    assert (result.object["truths"], result.object["hits"], result.object["f1"]) == (1, 1, 1)
    assert result.object["area_error"] is result.object["true_m2"] is None
    assert result.pixel == dict.fromkeys(expected.pixel) | {"intervals": {}}


def test_cli_writes_box_scores(directory, stub_model_path, run_cli):
    labels = write_coco(directory, COCO_BOX, names=("PV", "pool"))
    result = run_cli(
        *("evaluate", "--images", directory / "images", "--labels", labels, "--gsd", 0.3),
        *("--model", stub_model_path, "--categories", "PV", "--out", directory / "scores"),
    )
    assert "box IoU" in result.stdout
    assert "Pixels" not in result.stdout
    assert json.loads((directory / "scores/scores.json").read_text())["object"]["hits"] == 1


def test_stored_predictions_are_scored_within_annotated_images(directory):
    images = write_raster(directory / "a.tif", paint_panels(SHAPE))
    predictions = write_polygons(directory / "found.gpkg", [BOX, (200, 200, 220, 220)])
    labels = write_coco(directory, COCO_BOX)
    scores = solarscale.evaluate(labels, images=images, predictions=predictions).object
    assert (scores["truths"], scores["detections"], scores["hits"]) == (1, 1, 1)
    assert scores["true_m2"] is None

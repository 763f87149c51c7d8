"""The test splits: real imagery that configs/starter.yaml excludes or omits.

That config also excludes buffer strips between some splits and their training data. They are in
neither.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.mosaics import DATA_DIRECTORY, HELD_OUT
from solarscale.datasets.chips import Dataset
from solarscale.datasets.loading import list_images


@dataclass(frozen=True)
class Split:
    """A selection of one dataset's images.

    Attributes:
        name: The row name in tables.
        images: The image directory, relative to the data directory.
        labels: The masks or polygons, likewise. None if the dataset has no outlines.
        gsd: The pixel size in meters, if the images are not georeferenced.
        include: Globs on the end of an image's path.
        boxes: The CSV file of bounding boxes, relative to the data directory, if any.
        step: Only every `step`-th image that matches `include` is selected.
        is_stored_subset: Whether `DATA_DIRECTORY` stores part of a larger dataset of the same
            name. The split is always read from there, so that its scores stay comparable.
    """

    name: str
    images: str
    labels: str | None = None
    gsd: float | None = None
    include: tuple[str, ...] = ("*",)
    boxes: str | None = None
    step: int = 1
    is_stored_subset: bool = False

    def build_dataset(self, data_directory: Path) -> Dataset:
        """Return the dataset of this split, with absolute paths under `data_directory`."""
        root = (DATA_DIRECTORY if self.is_stored_subset else data_directory).absolute()
        dataset = Dataset(
            images=str(root / self.images),
            labels=str(root / self.labels) if self.labels else None,
            gsd=self.gsd,
            include=self.include,
        )
        if self.step == 1:
            return dataset
        file_names = sorted(Path(file.path).name for file in list_images(dataset))
        return dataset.model_copy(update={"include": tuple(file_names[:: self.step])})

    def list_paths(self, data_directory: Path) -> list[Path]:
        """List the selected images. Raises InputError if there are none."""
        return [Path(file.path) for file in list_images(self.build_dataset(data_directory))]


def _define_mask_split(name: str, directory: str, gsd: float, *include: str) -> Split:
    return Split(name, f"{directory}/images", f"{directory}/masks", gsd, include or ("*",))


def _define_negative_split(name: str, directory: str, prefixes: tuple[str, ...] = ("",)) -> Split:
    """Select the images of `HELD_OUT` whose names start with one of `prefixes`."""
    patterns, _ = HELD_OUT[directory]
    include = tuple(prefix + pattern for prefix in prefixes for pattern in patterns)
    return Split(name, directory, gsd=0.3, include=include)


CALIFORNIA = _define_mask_split("California", "bradbury-ca/val", 0.3)
SOUTH_TYROL = Split(
    "South Tyrol",
    "south-tyrol/images",
    "south-tyrol/labels.geojson",
    include=("reschen/*", "salurn*/*", "tramin/*", "tscherms/*"),
)
AUSTRIA = _define_mask_split("Austria", "austria-grayscale", 0.2, "salzburg*", "windischgarsten*")
PAKISTAN = _define_mask_split("Pakistan", "pakistan-awi", 0.3, "x1832??_y1038*", "x183[456]*")
UNITED_KINGDOM = _define_mask_split("United Kingdom (not trained on)", "uk-skylight-roof", 0.2)
REGIONS = (CALIFORNIA, SOUTH_TYROL, AUSTRIA, PAKISTAN, UNITED_KINGDOM)
"""Roofs with complete outlines."""

KOREA = Split(
    "South Korea (not trained on)", "korea-boxes/images", gsd=0.23, boxes="korea-boxes/labels.csv"
)
"""Boxes. The pixel size varies between images, so areas are not scored."""
BERN = Split(
    "Bern",
    "switzerland-bern-positives/images",
    gsd=0.2,
    include=("ortho_26[2-9]*",),
    is_stored_subset=True,
)
"""One registered installation per chip, east of 2,620,000 m in EPSG:2056."""

FARMS = (
    _define_mask_split("Japan, 0.2 m", "farm-gsi-japan", 0.2, "rotated_90_2*", "397*", "432*"),
    _define_mask_split("Germany, 0.6 m (not trained on)", "farm-laerz", 0.6),
    replace(
        _define_mask_split("Jiangsu, 1.2 m", "farm-jiang-pv03", 1.2, "PV03_34*"),
        step=3,
        is_stored_subset=True,
    ),
)

_BUILT_UP_CLASSES = (
    "airplane",
    "baseballdiamond",
    "buildings",
    "denseresidential",
    "freeway",
    "harbor",
    "intersection",
    "mediumresidential",
    "mobilehomepark",
    "overpass",
    "parkinglot",
    "runway",
    "sparseresidential",
    "storagetanks",
    "tenniscourt",
)
_RURAL_CLASSES = ("agricultural", "beach", "chaparral", "forest", "golfcourse", "river")
NEGATIVES_BY_LAND_USE = {
    "Built-up": (
        _define_negative_split("UC Merced, built-up", "uc-merced", _BUILT_UP_CLASSES),
        _define_negative_split("Inria", "inria-negatives"),
        _define_negative_split("Duke", "duke-ca-chips/no-panels"),
    ),
    "Rural": (
        _define_negative_split("UC Merced, rural", "uc-merced", _RURAL_CLASSES),
        Split("Spanish vineyards", "neg-spain-vineyards/images", gsd=0.3, include=("0425-*",)),
        Split("Colombian fields", "neg-colombia-fields/images", gsd=0.3, include=("*_r2[4-9]_*",)),
    ),
}
"""Panel-free imagery."""

GHENT = Split("Ghent", "ortho-ghent/images", include=("[1-4]_*",))
"""Unlabeled orthophotos. They are not stored in `DATA_DIRECTORY`: a converter builds them."""
NAIP = Split("NAIP", "naip-3years")
"""Unlabeled, with one subdirectory per year."""

TEST_SPLITS = (
    *REGIONS,
    KOREA,
    BERN,
    *FARMS,
    *(split for splits in NEGATIVES_BY_LAND_USE.values() for split in splits),
    GHENT,
    NAIP,
)

TUNING_TRAINING = replace(UNITED_KINGDOM, name="First tile index below 10", include=("tile_?_*",))
TUNING_TEST = replace(UNITED_KINGDOM, name="First tile index from 10", include=("tile_??_*",))

"""The dataset settings, and the chip interface that every label format implements."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple, Protocol

import numpy as np
from pydantic import Field, PositiveFloat, field_validator

from solarscale.core.config import define_optional_field
from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.locations import redact_url
from solarscale.datasets.boxes import is_box_file
from solarscale.imagery.source import ImageryOptions

if TYPE_CHECKING:
    from torch import Tensor

MAX_GSD = 10
GsdMeters = Annotated[float, Field(gt=0, le=MAX_GSD)]


def is_panel[Labels: (np.ndarray, Tensor)](labels: Labels) -> Labels:
    """Return a boolean mask of the labels that are neither background nor `IGNORE_LABEL`."""
    return (labels != 0) & (labels != IGNORE_LABEL)


class Dataset(ImageryOptions):
    """Imagery and its labels."""

    accepts_boxes: ClassVar[bool] = False

    images: str
    labels: str | None = Field(None, description="Masks, polygons or annotations. Unset: none.")
    gsd: GsdMeters | None = Field(None, description="Pixel size of non-georeferenced images.")
    labelled_area: str | None = Field(None, description="Polygons; pixels outside are ignored.")
    class_column: str | None = None
    mask_values: dict[int | str, str] | None = Field(
        None, description="Maps a mask value or a #rrggbb color to a class name."
    )
    categories: tuple[str, ...] = define_optional_field(
        (), "The annotation categories that are panels, each as NAME or NAME=CLASS."
    )
    include: tuple[str, ...] = Field(("*",), description="Globs on the path of an image.")
    exclude: tuple[str, ...] = ()
    weight: PositiveFloat = Field(1, description="Relative sampling weight of each chip.")

    @field_validator("categories", mode="before")
    @classmethod
    def _parse_categories(cls, value: object) -> object:
        """Accept a single name, and YOLO class indices."""
        names = [value] if isinstance(value, str | int) else value
        return [str(name) for name in names] if isinstance(names, list | tuple) else names

    @field_validator("labels")
    @classmethod
    def _check_labels(cls, labels: str | None) -> str | None:
        if is_box_file(labels) and not cls.accepts_boxes:
            raise ValueError(
                f"{redact_url(labels)} is a CSV file of boxes, which only the training data of "
                "'train' may have. Use masks, a vector file or annotations"
            )
        return labels


class ChipSpec(NamedTuple):
    """The form of the samples that a model takes.

    Attributes:
        gsd: Pixel size in meters.
        bands: Band names, in order.
        classes: Class names by label; the first is the background.
    """

    gsd: float
    bands: tuple[str, ...]
    classes: tuple[str, ...]


class ChipSample(NamedTuple):
    """The loaded content of a chip.

    Attributes:
        pixels: (y, x, band) uint8.
        labels: (y, x) uint8: 0 for background, a class index, or `IGNORE_LABEL`.
    """

    pixels: np.ndarray
    labels: np.ndarray


class Chip(Protocol):
    """A picklable reference to one sample. It holds no pixels."""

    @property
    def name(self) -> str:
        """The name shown in messages and tables."""

    @property
    def area(self) -> str:
        """The split group. Chips that may show the same roofs have the same area."""

    @property
    def has_panels(self) -> bool:
        """Whether any pixel is labeled as a panel."""

    @property
    def identity(self) -> str:
        """Text that changes whenever the pixels or labels do. It enters stored fingerprints."""

    def load(self) -> ChipSample:
        """Read the pixels and labels."""


@dataclass(frozen=True)
class ChipWrapper:
    """Base class of chips that transform another `chip`, and keep its name and split group."""

    chip: Chip

    @property
    def name(self) -> str:
        """The name of `chip`."""
        return self.chip.name

    @property
    def area(self) -> str:
        """The split group of `chip`."""
        return self.chip.area

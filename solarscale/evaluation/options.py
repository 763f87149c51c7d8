"""The options of `evaluate`, and the scoring options that it shares with a sweep."""

from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from solarscale.core.config import Settings, drop_none, validate_keywords
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, make_absolute
from solarscale.datasets.annotations.reading import has_vector_labels
from solarscale.datasets.chips import Dataset
from solarscale.evaluation.comparison import ScoringRules
from solarscale.geo.vector_files import is_vector_file
from solarscale.imagery.source import ImageryKeywords, ImageryOptions
from solarscale.models.spec import Postprocess, Precision
from solarscale.postprocessing.matching import MATCH_IOU


class ScoringOptions(Settings):
    """How a model is run, and how its detections are matched with labels."""

    screen: bool = True
    precision: Precision = "auto"
    iou: float = Field(MATCH_IOU, gt=0, le=1, description="The minimum IoU of a true positive.")
    join_m: NonNegativeFloat | None = None
    min_area_m2: NonNegativeFloat | None = None
    min_confidence: NonNegativeFloat | None = None

    def build_rules(self, classes: tuple[str, ...], defaults: Postprocess) -> ScoringRules:
        """Resolve these options against the post-processing of a model or a scan.

        Args:
            classes: Class names by label.
            defaults: The settings that these options override.

        Returns:
            The rules of the evaluation.

        Raises:
            InputError: `join_m` or `min_area_m2` is out of range.
        """
        overrides = drop_none(join_m=self.join_m, min_area_m2=self.min_area_m2)
        settings = validate_keywords(Postprocess, defaults.model_dump() | overrides, "evaluate")
        # Not validated, because the confidences of a vector file may have any scale.
        settings = settings.model_copy(update=drop_none(min_confidence=self.min_confidence))
        return ScoringRules(classes, settings, self.iou)


class EvaluateKeywords(ImageryKeywords, total=False):
    """The `**options` of `evaluate`: the fields of `ScoringOptions` and `ImageryOptions`."""

    screen: bool | None
    precision: Precision | str | None
    iou: float | None
    join_m: float | None
    min_area_m2: float | None
    min_confidence: float | None


class EvaluateOptions(ScoringOptions, ImageryOptions):
    """Every keyword of `evaluate` except `progress`."""

    labels: Location | None = None
    model: Location | None = None
    images: Location | None = None
    negatives: tuple[Location, ...] = ()
    predictions: Location | None = None
    year: int | None = None
    gsd: float | None = None
    segment_gsd: PositiveFloat | None = None
    labelled_area: Location | None = None
    include: tuple[str, ...] = ("*",)
    class_column: str | None = None
    categories: tuple[str, ...] | str = ()
    confidence_column: str | None = None
    mask_values: dict[int | str, str] | None = None
    out: Location | None = None
    ray: str | None = None
    device: str = "auto"

    @field_validator("negatives", mode="before")
    @classmethod
    def _wrap_single_location(cls, value: object) -> object:
        return [value] if isinstance(value, str | Path) else value

    def check_combination(self) -> None:
        """Raise InputError unless the options describe exactly one kind of evaluation."""
        if self.predictions:
            self._check_prediction_options()
        elif (self.images is None) != (self.labels is None) or not (self.images or self.negatives):
            raise InputError(
                "Set ",
                Parameter("labels"),
                " together with ",
                Parameter("images"),
                " or ",
                Parameter("predictions"),
                ", or pass panel-free imagery as ",
                Parameter("negatives"),
                ".",
            )
        if self.year is not None and (not self.predictions or is_vector_file(self.predictions)):
            raise InputError(
                Parameter("year", self.year),
                " applies only when ",
                Parameter("predictions"),
                " is an atlas. Remove it.",
            )

    def _check_prediction_options(self) -> None:
        model_parameters = [
            Parameter(name) for name in ("model", "negatives") if getattr(self, name)
        ]
        model_parameters += [
            Parameter(name, getattr(self, name))
            for name in ("screen", "precision", "segment_gsd")
            if name in self.model_fields_set
        ]
        if model_parameters:
            raise InputError(
                Parameter("predictions"),
                " is scored without running a model. Remove ",
                model_parameters[0],
                ".",
            )
        if not self.labels or not (self.images or has_vector_labels(self.build_labeled_dataset())):
            raise InputError(
                Parameter("predictions"),
                " requires ",
                Parameter("labels"),
                " to be a file of polygons, such as GeoJSON, or the labels of georeferenced ",
                Parameter("images"),
                ".",
            )

    def build_labeled_dataset(self) -> Dataset:
        """Return the dataset of `labels`. Without `images`, its location is `predictions`."""
        locations = drop_none(
            images=self.images or self.predictions,
            labels=self.labels,
            labelled_area=self.labelled_area,
        )
        return self._build_dataset(
            locations,
            class_column=self.class_column,
            mask_values=self.mask_values,
            categories=self.categories,
        )

    def build_negative_datasets(self) -> list[Dataset]:
        """Return the datasets of `negatives`. Without `labels`, `labelled_area` restricts them."""
        labeled_area = None if self.labels else self.labelled_area
        return [
            self._build_dataset(drop_none(images=location, labelled_area=labeled_area))
            for location in self.negatives
        ]

    def _build_dataset(self, locations: dict[str, Location], **label_options: Any) -> Dataset:
        values = self.model_dump(include={*ImageryOptions.model_fields, "gsd", "include"})
        values |= {key: make_absolute(location) for key, location in locations.items()}
        return validate_keywords(Dataset, values | label_options, "evaluate")

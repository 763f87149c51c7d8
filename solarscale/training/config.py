"""The schema of a training config file. Its keys and defaults enter checkpoint fingerprints."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from solarscale.core.config import Settings, define_optional_field
from solarscale.core.constants import RGB_BANDS
from solarscale.datasets.annotations.masks import has_box_annotations
from solarscale.datasets.boxes import is_box_file
from solarscale.datasets.chips import Dataset, GsdMeters
from solarscale.models.spec import (
    CELL_PX,
    EnsembleSpec,
    FloatPrecision,
    Postprocess,
    RefinementSpec,
    ScreenSpec,
    UnitInterval,
    WidthFraction,
)

CALIBRATED_FIELDS = {"threshold", "min_confidence", "confidence_model"}
"""The fields of `Postprocess` that calibration fits."""
DATASET_PATH_FIELDS = ("images", "labels", "labelled_area")

CropSide = Annotated[int, Field(ge=32, le=2048, multiple_of=CELL_PX)]


class TrainingDataset(Dataset):
    """A dataset whose labels may be weak: boxes, presence labels or none."""

    accepts_boxes: ClassVar[bool] = True

    supervision: Literal["complete", "presence", "unlabelled", "background"] = (
        define_optional_field(
            "complete",
            "complete: labels mark every panel. presence: each image has a panel somewhere. "
            "unlabelled: nothing is known. background: likewise, but only the pixels where the "
            "parent model finds no candidate are used, as negatives.",
        )
    )
    training_only: bool = define_optional_field(
        False, "Hold none of it out for validation, as for labels that are a biased sample."
    )

    @property
    def is_weak(self) -> bool:
        """Whether its settings alone show that the teacher must make its masks."""
        return self.supervision != "complete" or is_box_file(self.labels)

    def has_weak_labels(self, classes: tuple[str, ...]) -> bool:
        """Return whether it `is_weak` or has box annotations. This reads the label files."""
        return self.is_weak or has_box_annotations(self, classes)

    @model_validator(mode="after")
    def _check_supervision(self) -> Self:
        if self.supervision != "complete" and self.labels:
            raise ValueError(
                f"supervision '{self.supervision}' takes no labels; remove one of them"
            )
        if self.is_weak and self.labelled_area:
            raise ValueError("labelled_area requires polygon labels or panel-free imagery")
        return self


class TeacherConfig(Settings):
    """The teacher, which makes masks for datasets with weak labels."""

    encoder: str = Field(
        "vit_small_patch14_dinov2.lvd142m", description="A vision transformer of timm."
    )
    pretrained: bool = Field(True, description="Download the encoder's weights.")
    warmup_epochs: NonNegativeInt = Field(
        5, description="Of the ensemble on complete labels, before it is fused with the encoder."
    )
    crops: PositiveInt = Field(1000, description="Labeled crops on which the head is fitted.")
    steps: int = Field(500, ge=10)
    batch: PositiveInt = 12


class AugmentationConfig(Settings):
    """Probabilities per crop, except `scale` and `brightness`.

    Flips and rotations by 90 degrees are always applied.
    """

    rotate: UnitInterval = Field(0.5, description="Rotate by any angle, and rescale.")
    scale: tuple[PositiveFloat, PositiveFloat] = (0.75, 1.4)
    brightness: UnitInterval = Field(0.25, description="Maximum relative change.")
    colour: UnitInterval = Field(0.8, description="Change contrast, hue and saturation.")
    panel_tone: UnitInterval = Field(0.3, description="Recolor only the panels.")
    blur: UnitInterval = Field(0.3, description="Blur or sharpen.")
    noise: UnitInterval = 0.15
    jpeg: UnitInterval = 0.3
    paste: UnitInterval = Field(0.15, description="Paste panels from another crop.")
    stripes: UnitInterval = Field(
        0.0, description="Draw vine rows or crosswalks on RGB crops without panels."
    )
    seam: UnitInterval = Field(0.05, description="Fill one side from another crop, as at a seam.")
    collar: UnitInterval = Field(0.05, description="Set one side to black, as at a nodata border.")


class StageConfig(Settings):
    """The sampling and optimization settings of one network."""

    epochs: NonNegativeInt = 20
    steps_per_epoch: PositiveInt | None = Field(None, description="Unset: two crops per chip.")
    batch: int = Field(16, ge=2, description="Crops per step and worker.")
    crop_px: CropSide = 96
    other_crops_px: tuple[CropSide, ...] = Field((), description="Further sides to sample from.")
    positive_share: UnitInterval = Field(0.5, description="Fraction of crops on a panel.")
    hard_share: UnitInterval = Field(0.15, description="Fraction on an earlier false positive.")
    suspect_share: UnitInterval = Field(
        0.2, description="Fraction of ensemble crops on a false positive of the screen."
    )
    positive_weight: PositiveFloat = 2.0
    optimiser: Literal["muon", "adamw", "adam", "sgd"] = "muon"
    learning_rate: PositiveFloat | None = Field(
        None, description="Unset: 2e-3; 6e-4 with init from the starter; 2e-4 with start_from."
    )
    encoder_rate_scale: PositiveFloat = 1.0
    weight_decay: NonNegativeFloat = 0.02
    schedule: Literal["cosine", "steps", "constant"] = "cosine"
    decay_at: tuple[UnitInterval, ...] = Field((0.625, 0.9375), description="Fractions of the run.")
    decay: PositiveFloat = 0.1
    patience: PositiveInt | None = Field(
        None, description="Stop after this many epochs without a lower validation loss."
    )


class EnsembleStageConfig(StageConfig):
    """The settings of the ensemble's stage, including its loss weights."""

    mode: Literal["joint", "separate"] = "joint"
    only: str | None = Field(None, description="Train only this member, and freeze the others.")
    member_weight: NonNegativeFloat = Field(0.5, description="Of the members' losses, if joint.")
    dice_weight: NonNegativeFloat = 1.0
    crop_dice_weight: NonNegativeFloat = Field(
        0.0, description="Of the per-crop Dice loss, which weights small and large roofs equally."
    )
    iou_weight: NonNegativeFloat = 0.0
    consistency_weight: NonNegativeFloat = define_optional_field(
        0.0, "Of the difference between a crop's prediction and that of a shifted, re-exposed copy."
    )
    initial_share: UnitInterval = define_optional_field(
        0.0, "The final weights are interpolated toward the initial ones by this fraction."
    )


class ScreenStageConfig(StageConfig):
    """The settings of the screen's stage."""

    batch: int = Field(32, ge=2)
    hard_share: UnitInterval = 0.2
    best_cell_weight: NonNegativeFloat = Field(
        0.0, description="Of the loss on each panel's highest-scoring cell."
    )


class TrainingConfig(Settings):
    """The data, architecture and hyperparameters of a training run."""

    data: tuple[TrainingDataset, ...] = ()
    validation: tuple[Dataset, ...] = Field((), description="Unset: split from data by area.")
    validation_share: float = Field(0.15, gt=0, lt=1)
    gsd: GsdMeters | None = Field(None, description="Of the model. Unset: the first dataset's.")
    min_gsd: GsdMeters | None = define_optional_field(
        None, "Also train and scan at the pixel size of finer imagery, down to this."
    )
    bands: tuple[str, ...] = RGB_BANDS
    classes: tuple[str, ...] = ("background", "panel")
    ensemble: EnsembleSpec = EnsembleSpec()
    screen: ScreenSpec | None = ScreenSpec()
    refinement: RefinementSpec | None = define_optional_field(
        None, "Segment doubtful objects, and objects with a seam, a second time."
    )
    init: Literal["auto", "starter", "imagenet", "random"] = Field(
        "auto", description="auto: the starter model if the members are the default, else ImageNet."
    )
    prune_to: WidthFraction = define_optional_field(
        1.0, "Before training, keep this fraction of the channels inside each smp member's blocks."
    )
    ensemble_training: EnsembleStageConfig = EnsembleStageConfig()
    screen_training: ScreenStageConfig = ScreenStageConfig()
    teacher: TeacherConfig = define_optional_field(TeacherConfig(), "Used for weak labels.")
    augmentation: AugmentationConfig = AugmentationConfig()
    postprocess: Postprocess = Postprocess()
    calibrate: bool = Field(True, description="Fit the thresholds and confidence on validation.")
    confidence_floor: Annotated[float, Field(ge=0, le=0.95)] = define_optional_field(
        0.0, "The lowest min_confidence that calibration may select."
    )
    screen_recall: float = Field(0.99, gt=0, le=1)
    int8: bool = Field(True, description="Also store int8 networks, which are faster on CPUs.")
    precision: FloatPrecision = "auto"
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check_ensemble_stage(self) -> Self:
        stage = self.ensemble_training
        input_px = self.ensemble.input_px
        stride = self.ensemble.stride
        for crop_px in (stage.crop_px, *stage.other_crops_px):
            if crop_px % stride or (input_px and crop_px != input_px):
                expected = input_px or f"a multiple of {stride}"
                raise ValueError(f"ensemble_training.crop_px must be {expected} for these members")
        if stage.only is not None and stage.only not in self.ensemble.members:
            raise ValueError(f"ensemble_training.only: the ensemble has no member '{stage.only}'")
        if stage.initial_share and self.prune_to < 1:
            raise ValueError("initial_share cannot average pruned weights; remove it or prune_to")
        return self

    @property
    def supports_teacher(self) -> bool:
        """Whether the model has RGB bands and one panel class."""
        return len(self.classes) == 2 and set(RGB_BANDS) <= set(self.bands)

    @model_validator(mode="after")
    def _check_teacher_inputs(self) -> Self:
        if any(dataset.is_weak for dataset in self.data) and not self.supports_teacher:
            raise ValueError("weak labels need red, green and blue bands, and one panel class")
        return self

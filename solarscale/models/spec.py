"""The schema of `model.json`: everything about a model except its weights."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self, override

from pydantic import (
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    field_serializer,
    model_validator,
)

from solarscale.core.config import Settings, define_optional_field
from solarscale.core.constants import RGB_BANDS

FORMAT_VERSION = 2
"""The newest model format. A model that sets no key of format 2 is stored as format 1."""
CELL_PX = 16
"""Side of a cell, the square for which the screen gives one score."""
VERIFIER_HALO_PX = CELL_PX // 2
"""Context that the verifier receives on each side of a cell."""
VERIFIER_CROP_PX = CELL_PX + 2 * VERIFIER_HALO_PX
PROBABILITY_STEPS = 250
"""Probabilities are stored as integers from 0 to this value."""
SCREENED_OUT = 254
"""Stored instead of a probability where the ensemble did not run."""
ENSEMBLE_OUTPUT = "ensemble"
"""Name of the fused output. Every other output is named after its member."""

DEVICE_PATTERN = r"^(auto|cpu|cuda(:[0-9]+)?)$"
FloatPrecision = Literal["auto", "float32", "float16", "bfloat16"]
Precision = Literal[FloatPrecision, "int8"]
UnitInterval = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=1, le=4096)]
"""The number of channels of a layer."""
WidthFraction = Annotated[float, Field(gt=0, le=1)]


class CnnSpec(Settings):
    """Five convolution blocks, followed by three dense layers that emit the mask."""

    kind: Literal["cnn"] = "cnn"
    widths: tuple[Width, Width, Width, Width, Width] = (24, 48, 96, 96, 96)
    first_stride: Literal[1, 2] = 2
    pools: int = Field(2, ge=0, le=5, description="Number of leading blocks that end in a pool.")
    dense_width: Width = 192
    dropout: UnitInterval = 0.0
    input_px: PositiveInt | None = Field(
        None, description="Flatten a patch of this size. Unset: the dense layers act per cell."
    )

    @property
    def stride(self) -> int:
        """The total downsampling factor."""
        return self.first_stride << self.pools


class PlainUnetSpec(Settings):
    """The original U-Net: transposed convolutions, no batch norm. The last width is the deepest."""

    kind: Literal["plain-unet"]
    widths: tuple[Width, ...] = Field((64, 128, 256, 512, 1024), min_length=2, max_length=6)

    @property
    def stride(self) -> int:
        """The total downsampling factor."""
        return 1 << (len(self.widths) - 1)


class PanelOutput(Settings):
    """Where an imported network's output has the panels."""

    channel_count: Width
    panel_index: NonNegativeInt
    is_multilabel: bool = Field(False, description="The channels are independent, not a softmax.")
    is_probability: bool = Field(False, description="The values are not logits.")


SmpOptionName = Annotated[
    str, Field(pattern=r"^(decoder_\w+|psp_\w+|encoder_output_stride|upsampling)$")
]
"""smp passes other keywords on to timm, where some load files."""


class SmpSpec(Settings):
    """Any architecture and encoder of segmentation-models-pytorch."""

    kind: Literal["smp"] = "smp"
    architecture: str = "unet"
    encoder: str = "tu-resnet18"
    depth: int = Field(5, ge=3, le=5)
    decoder_channels: tuple[Width, ...] | Width | None = None
    options: dict[SmpOptionName, JsonValue] = define_optional_field(
        {}, "Further keywords of the architecture's class."
    )
    output: PanelOutput | None = define_optional_field(None, "Unset: one channel per class.")
    inner_width_fraction: WidthFraction = define_optional_field(
        1.0, "Of the channels inside each residual or decoder block, which pruning has left."
    )

    @property
    def stride(self) -> int:
        """The total downsampling factor."""
        return 1 << self.depth


class OnnxSpec(Settings):
    """An imported graph, which runs on CPUs and cannot be trained."""

    stride: ClassVar[int] = 32

    kind: Literal["onnx"] = "onnx"
    output: PanelOutput
    input_px: PositiveInt | None = Field(description="The only valid input side, if it is fixed.")
    topology_bytes: PositiveInt
    constant_bytes: NonNegativeInt


MemberSpec = Annotated[CnnSpec | PlainUnetSpec | SmpSpec | OnnxSpec, Field(discriminator="kind")]
MemberName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class EnsembleSpec(Settings):
    """The segmentation networks, their fusion, and the context around each crop."""

    members: dict[MemberName, MemberSpec] = Field(
        {"cnn": CnnSpec(), "unet": SmpSpec(depth=4, decoder_channels=(96, 48, 16, 16))},
        min_length=1,
    )
    fusion: Literal["mean", "attention"] = "attention"
    halo_px: int = Field(16, ge=CELL_PX, le=96, multiple_of=CELL_PX)

    @property
    def outputs(self) -> tuple[str, ...]:
        """The name of the fused output, followed by those of the members."""
        return ENSEMBLE_OUTPUT, *self.members

    @property
    def stride(self) -> int:
        """The number that the height and width of an input must be multiples of."""
        return math.lcm(CELL_PX, *(member.stride for member in self.members.values()))

    @property
    def input_px(self) -> int | None:
        """The only valid input side if a member has one, otherwise None."""
        for member in self.members.values():
            if isinstance(member, CnnSpec | OnnxSpec) and member.input_px:
                return member.input_px
        return None

    @property
    def is_imported(self) -> bool:
        """Whether a member was trained elsewhere, and so has only one panel class."""
        members = self.members.values()
        return any(isinstance(member, SmpSpec | OnnxSpec) and member.output for member in members)

    @property
    def is_pruned(self) -> bool:
        """Whether a member has narrower blocks than its architecture."""
        members = [member for member in self.members.values() if isinstance(member, SmpSpec)]
        return any(member.inner_width_fraction < 1 for member in members)

    @property
    def has_onnx(self) -> bool:
        """Whether a member is an ONNX graph."""
        return any(isinstance(member, OnnxSpec) for member in self.members.values())

    @model_validator(mode="after")
    def _check_members(self) -> Self:
        if ENSEMBLE_OUTPUT in self.members:
            raise ValueError("'ensemble' is the name of the fused output; rename the member")
        if self.input_px and (self.input_px % self.stride or self.input_px <= 2 * self.halo_px):
            raise ValueError(f"input_px must be a multiple of {self.stride}, above twice halo_px")
        return self


class ScreenSpec(Settings):
    """The channel counts of the screen at strides 4, 8 and 16."""

    widths: tuple[Width, Width, Width] = (32, 48, 64)


class VerifierSpec(Settings):
    """An inexpensive network that rescores flagged cells before the full ensemble runs."""

    member: MemberName | CnnSpec = Field(description="A member's name, or a separate network.")
    threshold: UnitInterval = Field(description="On the joint score of the screen and the member.")


class ConfidenceModel(Settings):
    """A logistic regression for the probability that an object is real.

    The defaults return the object's mean pixel probability.
    """

    intercept: float = 0.0
    logit_weight: float = Field(1.0, ge=0, description="Of the logit of the mean probability.")
    log_area_weight: float = Field(0.0, description="Of the natural logarithm of the area in m².")


class RefinementSpec(Settings):
    """Which objects are segmented a second time, and with how much context."""

    overlap_px: int = Field(
        16, ge=8, le=96, multiple_of=CELL_PX // 2, description="Context in addition to halo_px."
    )
    candidate_threshold: float = Field(
        0.3, gt=0, le=1, description="Connected pixels of this probability form an object."
    )
    doubtful_range: tuple[UnitInterval, UnitInterval] | None = Field(
        None, description="Mean probabilities of doubtful objects. Unset: only seams are refined."
    )
    views: int = Field(2, ge=1, le=4, description="Flipped crops averaged for a doubtful object.")

    @property
    def candidate_steps(self) -> int:
        """`candidate_threshold` on the stored scale, from 1 to `PROBABILITY_STEPS`."""
        return max(1, round(self.candidate_threshold * PROBABILITY_STEPS))

    @model_validator(mode="after")
    def _check_doubtful_range(self) -> Self:
        if self.doubtful_range and self.doubtful_range[0] > self.doubtful_range[1]:
            raise ValueError("doubtful_range must be [minimum, maximum]; swap its values")
        return self


class Postprocess(Settings):
    """Settings that turn probabilities into installations. Sizes are ground sizes."""

    threshold: float = Field(0.5, gt=0, le=1)
    min_piece_m2: float = Field(0.0, ge=0, description="Drop smaller components before joining.")
    join_m: float = Field(1.0, ge=0, le=50, description="Join components closer than this.")
    min_area_m2: float = Field(1.0, ge=0, description="Drop smaller groups after joining.")
    min_confidence: UnitInterval = 0.0
    confidence_model: ConfidenceModel | None = define_optional_field(
        None, "Unset: an object's confidence is its mean pixel probability."
    )

    @property
    def threshold_steps(self) -> int:
        """`threshold` on the stored scale, from 1 to `PROBABILITY_STEPS`."""
        return max(1, round(self.threshold * PROBABILITY_STEPS))


class ModelSpec(Settings):
    """A model's input format, architecture, thresholds and provenance."""

    format_version: int = 1
    gsd: PositiveFloat
    min_gsd: PositiveFloat | None = define_optional_field(
        None, "Finer imagery than gsd is segmented at its own pixel size, down to this."
    )
    bands: tuple[str, ...] = Field(RGB_BANDS, min_length=1, max_length=64)
    classes: tuple[str, ...] = Field(("background", "panel"), min_length=2, max_length=64)
    mean: tuple[float, ...] = Field(description="Per band, of 8-bit values.")
    std: tuple[PositiveFloat, ...]
    ensemble: EnsembleSpec = EnsembleSpec()
    screen: ScreenSpec | None = ScreenSpec()
    screen_threshold: UnitInterval = 0.5
    verifier: VerifierSpec | None = None
    refinement: RefinementSpec | None = define_optional_field(
        None, "Segment doubtful objects, and objects with a seam, a second time."
    )
    postprocess: Postprocess = Postprocess()
    training: dict[str, Any] = {}
    scores: dict[str, Any] = {}
    _stored_gsd: float = PrivateAttr()

    @override
    def model_post_init(self, context: Any) -> None:
        self._stored_gsd = self.gsd

    @property
    def screen_gsd(self) -> float:
        """The screen's pixel size. A copy with a scan's finer `gsd` keeps that of `model.json`."""
        return max(self.gsd, self._stored_gsd) if self.min_gsd else self.gsd

    @property
    def separate_verifier(self) -> CnnSpec | None:
        """The verifier's network, if it is not a member of the ensemble."""
        member = self.verifier and self.verifier.member
        return member if isinstance(member, CnnSpec) else None

    @property
    def refinement_overlap_px(self) -> int:
        """`refinement.overlap_px`, reduced so that a crop of `input_px` keeps a one-cell core."""
        overlap_px = self.refinement.overlap_px if self.refinement else 0
        if input_px := self.ensemble.input_px:
            return min(overlap_px, (input_px - CELL_PX) // 2 - self.ensemble.halo_px)
        return overlap_px

    @field_serializer("format_version")
    def _serialize_format_version(self, _: int) -> int:
        format_2_values = (self.min_gsd, self.refinement, self.postprocess.confidence_model)
        has_format_2_value = any(value is not None for value in format_2_values)
        return (
            2 if has_format_2_value or self.ensemble.is_imported or self.ensemble.is_pruned else 1
        )

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if not len(self.bands) == len(self.mean) == len(self.std):
            raise ValueError("mean and std need one value for each band")
        if self.ensemble.is_imported and len(self.classes) > 2:
            raise ValueError("an imported network has one panel class; remove the other classes")
        member = self.verifier and self.verifier.member
        if isinstance(member, str) and member not in self.ensemble.members:
            raise ValueError(f"verifier: the ensemble has no member '{member}'")
        return self


def select_gsd(source_gsd: float, min_gsd: float | None, max_gsd: float) -> float:
    """Choose the pixel size at which imagery is segmented.

    Args:
        source_gsd: The imagery's pixel size in meters.
        min_gsd: The model's `min_gsd`.
        max_gsd: The model's `gsd`.

    Returns:
        `source_gsd`, rounded to centimeters and clamped to the model's range. Imagery within 10%
        of `max_gsd` gets `max_gsd`.
    """
    if min_gsd is None or source_gsd > 0.9 * max_gsd:
        return max_gsd
    return min(max(round(source_gsd, 2), min_gsd), max_gsd)

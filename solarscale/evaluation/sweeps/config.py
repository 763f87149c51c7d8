"""The schema of a sweep's config file."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from solarscale.core.config import Settings, validate_config
from solarscale.core.config_files import get_config_directory, read_yaml
from solarscale.core.locations import Location, make_absolute, resolve_path
from solarscale.datasets.chips import Dataset
from solarscale.evaluation.options import ScoringOptions

InputMode = Literal["resampled", "as_is"]
"""How a model receives imagery of another resolution: resampled as in a scan, or unchanged."""

_SPLITS = ("train", "validation", "test")
_MAX_BLUR_PX = 100


class TrialDefaults(Settings):
    """The keys that a sweep sets for all resolutions, and that a resolution may override."""

    train: tuple[Dataset, ...] = ()
    validation: tuple[Dataset, ...] = Field((), description="Unset: split off `train` by area.")
    test: tuple[Dataset, ...] = ()
    recipe: dict[str, Any] = Field({}, description="The keys of a training config.")

    @field_validator("recipe")
    @classmethod
    def _check_reserved_keys(cls, training_values: dict[str, Any]) -> dict[str, Any]:
        if reserved_keys := {"data", "validation", "gsd"} & set(training_values):
            raise ValueError(f"the sweep sets '{min(reserved_keys)}' for each trial; remove it")
        return training_values


class ResolutionConfig(TrialDefaults):
    """One resolution. Without datasets, it is simulated by downsampling those of the sweep."""

    gsd: PositiveFloat

    @model_validator(mode="before")
    @classmethod
    def _expand_gsd_shorthand(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | cls) else {"gsd": value}


class MotionFramesConfig(Settings):
    """Labeled imagery acquired at a known speed."""

    gsd: PositiveFloat = Field(description="The resolution whose model is scored.")
    speed_m_s: NonNegativeFloat
    test: tuple[Dataset, ...] = Field(min_length=1)


class MotionConfig(Settings):
    """Simulated and real motion blur."""

    speeds_m_s: tuple[PositiveFloat, ...] = Field(
        (), max_length=64, description="The speeds to simulate."
    )
    exposure_s: float = Field(0.01, gt=0, le=1)
    frames: tuple[MotionFramesConfig, ...] = ()


class SweepConfig(TrialDefaults):
    """The datasets, the training settings and the trials of a sweep."""

    resolutions: tuple[ResolutionConfig, ...] = Field(min_length=1, max_length=64)
    start_from: str | None = Field(None, description="A model that was not trained on `test`.")
    matrix: tuple[InputMode, ...] = ("resampled", "as_is")
    motion: MotionConfig = MotionConfig()
    scoring: ScoringOptions = ScoringOptions()

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        gsds = [resolution.gsd for resolution in self.resolutions]
        if len(set(gsds)) < len(gsds):
            raise ValueError("resolutions: a gsd is listed more than once")
        for resolution in self.resolutions:
            for split in ("train", "test"):
                datasets = getattr(resolution, split) or getattr(self, split)
                if not any(dataset.labels for dataset in datasets):
                    raise ValueError(f"'{split}' needs images with labels for {resolution.gsd:g} m")
        for frames in self.motion.frames:
            if frames.gsd not in gsds:
                raise ValueError(f"motion.frames: gsd {frames.gsd:g} is none of the resolutions")
        max_blur_m = max(self.motion.speeds_m_s, default=0) * self.motion.exposure_s
        if max_blur_m > _MAX_BLUR_PX * min(gsds):
            raise ValueError(
                f"motion: the blur exceeds {_MAX_BLUR_PX} pixels; exposure_s is in seconds"
            )
        return self


def read_sweep_config(
    config: Location | Mapping[str, Any], data_root: Location | None
) -> SweepConfig:
    """Read and validate a sweep's config.

    Args:
        config: A YAML file, or its contents.
        data_root: The base of relative paths. The default is the file's directory, or the
            working directory for a mapping.

    Returns:
        The config with absolute paths. A dataset listed under a resolution or under motion
        frames has their `gsd` unless it sets its own.

    Raises:
        InputError: The file cannot be read, or a key or value is invalid.
    """
    if isinstance(config, Mapping):
        raw_values = config
        origin = "sweep"
        base_directory = make_absolute(data_root or ".")
    else:
        raw_values = read_yaml(config)
        origin = str(config)
        base_directory = make_absolute(data_root or get_config_directory(config))
    values = validate_config(SweepConfig, raw_values, origin).model_dump()

    for section in (values, *values["resolutions"], *values["motion"]["frames"]):
        for split in _SPLITS:
            for dataset in section.get(split, ()):
                _resolve_paths(dataset, ("images", "labels", "labelled_area"), base_directory)
                dataset["gsd"] = dataset["gsd"] or section.get("gsd")
    if values["start_from"] != "starter":
        _resolve_paths(values, ("start_from",), base_directory)
    return validate_config(SweepConfig, values, origin)


def _resolve_paths(values: dict[str, Any], keys: tuple[str, ...], base_directory: str) -> None:
    for key in keys:
        if values[key]:
            values[key] = resolve_path(values[key], base_directory)

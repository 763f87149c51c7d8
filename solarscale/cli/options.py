"""Arguments and options that several commands share, and their conversion to Python keywords."""

from typing import Annotated, Any, override

from typer import Argument, Context, Option
from typer.core import TyperCommand

AtlasLocation = Annotated[str, Argument(metavar="ATLAS", help="The atlas's directory or URL.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Config = Annotated[
    str | None, Option(metavar="YAML", help="A settings file. Options take precedence over it.")
]
DataRoot = Annotated[
    str | None,
    Option(help="The base of the config's relative paths. Default: the config's directory."),
]

# Execution
Ray = Annotated[
    str | None,
    Option(
        metavar="off|local|ADDRESS",
        help="Run in-process, on a private Ray or on a cluster. The default is never a cluster.",
    ),
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="The device that runs the networks.")]
Workers = Annotated[
    int | None, Option(min=1, help="The number of Ray workers. Default: as many as fit.")
]
NoScreen = Annotated[
    bool, Option("--no-screen", help="Skip the screen and run the ensemble on every pixel.")
]
Precision = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="int8, float32, float16 or bfloat16. Default: the fastest on this machine.",
    ),
]
SegmentGsd = Annotated[
    float | None,
    Option(
        metavar="M",
        help="The pixel size to segment at, within the model's range. Coarser is faster. Default: "
        "that of the atlas's years, or else of the imagery.",
    ),
]

# Labeled data
Labels = Annotated[
    str | None, Option(help="Masks, a polygon file, or COCO, YOLO or LabelMe annotations.")
]
Categories = Annotated[
    list[str] | None,
    Option(metavar="NAME[=CLASS]", help="An annotation category that marks panels. Repeatable."),
]
Negatives = Annotated[list[str] | None, Option(help="Imagery without panels. Repeatable.")]
LabeledArea = Annotated[
    str | None, Option(metavar="FILE", help="Polygons that bound the labeled area.")
]
ChipGsd = Annotated[
    float | None, Option(metavar="M", help="The pixel size of non-georeferenced images, in meters.")
]

# Imagery
Sources = Annotated[
    list[str],
    Argument(
        metavar="SOURCE...", help="Rasters, directories, globs, Zarr, STAC, WMS, WMTS or XYZ."
    ),
]
Aoi = Annotated[
    str | None,
    Option(metavar="FILE", help="Area-of-interest polygons. Imagery outside them is not read."),
]
Crs = Annotated[
    str | None,
    Option("--crs", metavar="CRS", help="For files whose CRS is missing, local or incomplete."),
]
Bands = Annotated[
    str | None, Option(metavar="NAMES", help="The files' bands in order, such as blue,green,red.")
]
WhiteLevel = Annotated[
    float | None, Option(help="The pixel value of full brightness, if it cannot be inferred.")
]
Nodata = Annotated[
    float | None, Option(help="Treat a pixel as missing if every band has this value.")
]
DatePattern = Annotated[
    str | None,
    Option(metavar="PATTERN", help="The format of dates in file names, such as _%Y%m%d."),
]
Dates = Annotated[
    str | None, Option(metavar="FIRST/LAST", help="Exclude imagery dated outside this period.")
]
Asset = Annotated[
    str | None, Option(metavar="KEY", help="The STAC asset to read, or one per band: R,G,B.")
]
Exclude = Annotated[
    list[str] | None, Option(metavar="GLOB", help="Exclude matching files. Repeatable.")
]
AllowCoarse = Annotated[
    bool,
    Option("--allow-coarse", help="Accept pixels more than four times as large as the model's."),
]

_IMAGERY_KEYWORDS = (
    "aoi",
    "crs",
    "bands",
    "white_level",
    "nodata",
    "date_pattern",
    "dates",
    "asset",
    "exclude",
    "allow_coarse",
    "layer",
    "zoom",
    "service_gsd",
    "request_rate",
)


def collect_imagery_options(context: Context) -> dict[str, Any]:
    """Return the running command's imagery options as keywords of the Python API.

    Options that were not given are omitted, so that they do not override a config file.
    """
    values = {keyword: context.params.get(keyword) for keyword in _IMAGERY_KEYWORDS}
    values["bands"] = split_names(values["bands"])
    values["exclude"] = values["exclude"] or None
    values["allow_coarse"] = values["allow_coarse"] or None
    return {keyword: value for keyword, value in values.items() if value is not None}


def split_names(text: str | None) -> tuple[str, ...] | None:
    """Split a comma-separated list into lowercase names. Empty text gives None."""
    return tuple(name.strip().lower() for name in text.split(",")) if text else None


class StrictCommand(TyperCommand):
    """Rejects a repeated single-value option, of which the parser would silently keep the last."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            _, _, parsed_options = self.make_parser(ctx).parse_args(args=list(args))
            for option in parsed_options:
                if parsed_options.count(option) > 1 and not option.multiple:
                    ctx.fail(f"{option.opts[0]} is given twice, but takes one value.")
        return super().parse_args(ctx, args)

"""The options that set an atlas's capacity settings. An omitted one keeps its stored value."""

from typing import Annotated

from typer import Option

BuildingsOption = Annotated[
    list[str] | None,
    Option(
        metavar="FILE",
        help="Building footprints, to separate rooftop from ground-mounted panels. Repeatable.",
    ),
]
BuildingIdOption = Annotated[
    str | None, Option(metavar="COLUMN", help="The column that identifies the buildings.")
]
DsmOption = Annotated[
    str | None,
    Option(metavar="SOURCE", help="A surface model for tilt and azimuth: file, directory or URL."),
]
DsmUnitOption = Annotated[
    str | None,
    Option(metavar="m|ft", help="The unit of the surface model's heights. Default: its own."),
]
TiltOption = Annotated[
    float | None, Option(help="The panel tilt wherever none is measured. Default: by mounting.")
]
ModuleAreaOption = Annotated[
    float | None, Option(help="The module area per kWp. Default: by commissioning year.")
]
GroundAreaOption = Annotated[
    float | None,
    Option(help="The mapped area per kWp of ground-mounted plants. Default: from tilt and module."),
]
SpecificYieldOption = Annotated[
    str | None,
    Option(metavar="KWH|RASTER", help="The yearly kWh per kWp, as a number or a raster."),
]

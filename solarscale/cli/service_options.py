"""The options of the commands that read a WMS, WMTS or XYZ service."""

from typing import Annotated

from typer import Option

Layer = Annotated[
    str | None, Option(metavar="NAME", help="The layer of a WMS or WMTS that has several.")
]
Zoom = Annotated[int | None, Option(metavar="Z", help="The level of an XYZ or WMTS service.")]
ServiceGsd = Annotated[
    float | None,
    Option(metavar="M", help="The pixel size to request from a WMS or WMTS, in meters."),
]
RequestRate = Annotated[
    float | None,
    Option(metavar="N", help="The maximum requests per second to a service. Default: 10."),
]

"""The options that describe the file of an official register."""

from typing import Literal

from pydantic import Field

from solarscale.core.column_values import DateOrder, DecimalSeparator
from solarscale.core.config import Settings


class RegisterLayout(Settings):
    """The columns and conventions of an official register."""

    id_column: str = Field(min_length=1, description="The column that identifies an entry.")
    lon_column: str | None = Field(None, description="The column of longitudes or eastings.")
    lat_column: str | None = Field(None, description="The column of latitudes or northings.")
    crs: str | None = Field(None, description="The CRS of the coordinates. Default: degrees.")
    region_column: str | None = Field(None, description="The column of region ids or names.")
    kwp_column: str | None = Field(None, description="The column of peak power.")
    kwp_unit: Literal["W", "kW", "MW"] = Field("kW", description="The unit of that column.")
    date_column: str | None = Field(None, description="The column of commissioning dates.")
    decimal: DecimalSeparator | None = Field(None, description="For numbers such as 1.234.")
    date_order: DateOrder | None = Field(None, description="For dates such as 01/02/2024.")
    encoding: str = Field("utf-8", description="The encoding of a CSV file.")

    def get_columns(self) -> dict[str, str]:
        """Return the name of each column that is set, by keyword."""
        return {key: name for key, name in self if key.endswith("_column") and name}

"""What the options of all operations share."""

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from evenblur import defaults
from evenblur.defaults import AreaMode


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelOptions(Options):
    version: PositiveInt | None = Field(
        None, description="A version of the model or profile; by default the active one."
    )


class AreaOptions(Options):
    area: AreaMode = Field(
        defaults.AREA,
        description="`auto` leaves out borders, text, glints and dark parts; `full` uses every "
        "pixel as it is.",
    )

"""What a scan asks of its workers."""

import json
from dataclasses import dataclass
from typing import Self

from evenblur.archive.sources.source import Access
from evenblur.operations.frames import FramesOptions
from evenblur.settings import settings
from evenblur.store.library import Library


@dataclass(frozen=True)
class Job:
    """It fixes every setting that bears on a result, so that all workers give the same rows."""

    access: Access
    options: FramesOptions
    max_pixels: int

    @classmethod
    def of(cls, access: Access, options: FramesOptions) -> Self:
        version = Library().entry("sigma", options.model).pick(options.version)
        return cls(access, options.model_copy(update={"version": version}), settings().max_pixels)

    @property
    def model(self) -> str:
        return f"{self.options.model}/{self.options.version}"

    @property
    def options_key(self) -> str:
        """The options but for the model, in one spelling."""
        options = self.options.model_dump(mode="json", exclude={"model", "version"})
        return json.dumps(options | {"measures": sorted(set(options["measures"]))}, sort_keys=True)

"""What becomes of one item: the columns of a result."""

from dataclasses import dataclass
from typing import Literal, Self

from evenblur.archive.item import ItemProblem


@dataclass(frozen=True)
class Outcome:
    status: Literal["scored", "error", "skipped"]
    code: str | None = None
    detail: str | None = None

    format: str | None = None
    width: int | None = None
    height: int | None = None
    frames: int | None = None
    study_uid: str | None = None
    series_uid: str | None = None
    instance_uid: str | None = None
    device: str | None = None

    usable: bool | None = None
    verdict: str | None = None
    reason: str | None = None
    blur: float | None = None
    sharp_fraction: float | None = None
    valid_fraction: float | None = None
    measures: str | None = None

    scored_frames: int | None = None
    usable_frames: int | None = None
    best_frames: str | None = None
    evidence: bytes | None = None

    @classmethod
    def of(cls, problem: ItemProblem) -> Self:
        return cls(problem.status, problem.code, problem.detail)

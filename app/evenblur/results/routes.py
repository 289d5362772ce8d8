"""Studies, items and pictures, for other programs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from evenblur import defaults
from evenblur.archive.reports.pictures import locate
from evenblur.archive.reports.rows import Row, find_rows
from evenblur.archive.studies import Study, StudyFeed, changed_studies, find_study
from evenblur.defaults import ImageFormat
from evenblur.media.encode import MEDIA_TYPES, encode
from evenblur.operations.options import Options
from evenblur.operations.verdict import Reason
from evenblur.results.routing import MAX_INTEGER, ItemNumber, decoding, errors, file_reply, reading

router = APIRouter(prefix="/v1", tags=["results"], responses=errors(401, 422, 503))

# A condition on the table `present` for each filter. A plus sign keeps SQLite from an index that
# would cost it the order of the items.
FILTERS = {
    "study": "study = :study",
    "device": "device = :device",
    "status": "+status = :status",
    "usable": "+status = 'scored' AND (reason = '') = :usable",
    "reason": "+reason = :reason",
}


class Paging(Options):
    after: int = Field(0, ge=0, le=MAX_INTEGER, description="The `next` of the last reply.")
    limit: int = Field(100, ge=1, le=1000, description="The most entries in a reply.")


class ItemsQuery(Paging):
    study: str | None = None
    device: str | None = None
    status: Literal["scored", "error", "skipped"] | None = Field(
        None, description="By default all but the skipped."
    )
    usable: bool | None = None
    reason: Reason | None = None


class ItemsPage(BaseModel):
    items: list[Row] = Field(description="In the order of their numbers.")
    next: int | None = Field(description="The cursor of the next page; null on the last.")


class FetchQuery(Options):
    frame: int | None = Field(None, ge=0, description="By default a video's `median_frame`.")
    format: ImageFormat = defaults.FORMAT


@router.get("/studies")
def studies(request: Request, query: Annotated[Paging, Query()]) -> StudyFeed:
    """The studies that are new or changed since a cursor. Keep asking with `next` to miss none."""
    with reading(request) as database:
        return changed_studies(database, query.after, query.limit)


@router.get("/studies/{study:path}", responses=errors(404))
def study(request: Request, study: str) -> Study:
    """What to retake in a study, and the stretches and best frames of its videos."""
    with reading(request) as database:
        return find_study(database, study)


@router.get("/items")
def items(request: Request, query: Annotated[ItemsQuery, Query()]) -> ItemsPage:
    """The report's rows that pass every filter."""
    values = query.model_dump(exclude_none=True)
    conditions = ["item_id > :after", *(FILTERS[name] for name in FILTERS if name in values)]
    if query.status is None:
        conditions.append("+status IN ('scored', 'error')")
    with reading(request) as database:
        rows = find_rows(database, " AND ".join(conditions), values, limit=query.limit + 1)
    page = rows[: query.limit]
    return ItemsPage(items=page, next=page[-1].item if len(rows) > len(page) else None)


@router.get(
    "/items/{item}/picture",
    response_class=Response,
    responses=file_reply(*MEDIA_TYPES.values()) | errors(404, 502),
)
async def picture(
    request: Request, item: ItemNumber, query: Annotated[FetchQuery, Query()]
) -> Response:
    """The upright picture, fetched from its source. Text that is burnt into it stays."""

    def fetch() -> bytes:
        with reading(request) as database:
            location = locate(database, item)
        return encode(location.fetch(query.frame), query.format)

    return Response(await decoding(request, fetch), media_type=MEDIA_TYPES[query.format])

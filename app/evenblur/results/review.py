"""The live report, and the marks that people make in it."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, StreamingResponse
from pydantic import Field

from evenblur.archive import marks
from evenblur.archive.item import ItemError
from evenblur.archive.marks import Label, Review
from evenblur.archive.reports.page import render_page
from evenblur.archive.reports.pictures import orthanc_of
from evenblur.archive.sources import open_source
from evenblur.errors import ArchiveError, NotFoundError, UnavailableError
from evenblur.operations.options import Options
from evenblur.results.routing import ItemNumber, decoding, errors, file_reply, reading, writing
from evenblur.settings import MIB, settings

page_router = APIRouter(include_in_schema=False)
router = APIRouter(prefix="/v1", tags=["marks"], responses=errors(401, 422, 503))


class MarkPlace(Options):
    frame: int | None = Field(None, ge=0, description="By default a video's `median_frame`.")


class NewMark(MarkPlace):
    label: Label


@page_router.get("/")
def report(request: Request) -> HTMLResponse:
    def picture_of(item: int) -> str:
        return f"v1/items/{item}/picture?format=jpeg"

    def page_of(study: str) -> str | None:
        return f"orthanc?{urlencode({'study': study})}" if orthanc_of(database, study) else None

    with reading(request) as database:
        page = render_page(database, picture_of=picture_of, page_of=page_of, live=True)
    return HTMLResponse(page)


@page_router.get("/review.js")
def script() -> FileResponse:
    return FileResponse(Path(__file__).with_name("review.js"))


@page_router.get("/orthanc")
def orthanc_page(request: Request, study: str) -> RedirectResponse:
    """Orthanc's ids are hashes of the patient's, so they are looked up and never stored."""
    with reading(request) as database:
        config = orthanc_of(database, study)
    page = None
    if config:
        try:
            with closing(open_source(config)) as orthanc:
                page = orthanc.page_of(study)
        except (ArchiveError, ItemError) as error:
            raise UnavailableError(str(error)) from error
    if page is None:
        raise NotFoundError("No Orthanc that was scanned has this study.")
    return RedirectResponse(page)


@router.get("/review")
def review(request: Request, limit: Annotated[int, Query(ge=0, le=1000)] = 20) -> Review:
    """The pictures to mark next."""
    with reading(request) as database:
        return marks.next_review(database, limit)


@router.put("/items/{item}/mark", status_code=204, responses=errors(404))
def mark(request: Request, item: ItemNumber, query: Annotated[NewMark, Query()]) -> None:
    """Say whether to keep a picture. This changes no result."""
    with writing(request) as database:
        marks.set_mark(database, item, query.frame, query.label)


@router.delete("/items/{item}/mark", status_code=204, responses=errors(404))
def unmark(request: Request, item: ItemNumber, query: Annotated[MarkPlace, Query()]) -> None:
    """Take a mark back."""
    with writing(request) as database:
        marks.set_mark(database, item, query.frame, None)


@router.get("/labels.csv", response_class=Response, responses=file_reply("text/csv"))
def labels_csv(request: Request) -> Response:
    """The marks, as `evenblur train verdict` takes them. An archive's pictures are in the ZIP."""
    with reading(request) as database:
        table = marks.labels_csv(marks.all_marks(database))
    return Response(table, headers=_saved_as(marks.TABLE_NAME), media_type="text/csv")


@router.get(
    "/labels.zip", response_class=Response, responses=file_reply("application/zip") | errors(502)
)
async def labels_zip(request: Request) -> Response:
    """That CSV, with every marked picture beside it."""

    def pieces() -> Iterator[bytes]:
        with reading(request) as database:
            marked = marks.all_marks(database)
        with tempfile.TemporaryFile(dir=settings().spool_dir) as file:
            marks.pack_labels(marked, file)
            file.seek(0)
            while piece := file.read(MIB):
                yield piece

    rest = pieces()
    first = await decoding(request, lambda: next(rest))  # so that a fault still gets its status
    return StreamingResponse(
        chain([first], rest), headers=_saved_as("labels.zip"), media_type="application/zip"
    )


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}

"""Any DICOMweb server: QIDO-RS to list, WADO-RS to fetch."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import BinaryIO
from urllib.parse import quote, unquote

import httpx
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from evenblur.archive.item import Item, ItemError, gap
from evenblur.archive.sources import classes, qido
from evenblur.archive.sources.qido import (
    INSTANCE_UID,
    MODALITY,
    SERIES_UID,
    SOP_CLASS,
    Match,
    value,
)
from evenblur.archive.sources.server import Server, blocks, copy_body
from evenblur.archive.sources.source import ItemSource, SourceConfig
from evenblur.settings import GIB, MIB

# Without the transfer syntax a server decompresses stills, and fails on video.
AS_STORED = 'multipart/related; type="application/dicom"; transfer-syntax=*'
STILL_BYTES, VIDEO_BYTES = MIB, GIB  # guesses: searches give no sizes
FIELDS = (SERIES_UID, SOP_CLASS, MODALITY)  # Azure leaves out the class unless it is asked for.
CUT_SHORT = gap(
    "",
    "The archive may hold studies that none of its searches shows. Raise its limit on a search "
    "(Orthanc's LimitFindResults), or scan by Orthanc's API.",
)


class DicomWeb(ItemSource):
    """An instance has no stamp: in DICOM, other pixels take another UID."""

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self._server = Server(config, "/studies?limit=1", "application/dicom+json")
        self._sizes: dict[str, int | None] = {}

    def items(self) -> Iterator[Item]:
        self._sizes = {}
        return self._changed_studies(thorough=True)

    def arrivals(self) -> Iterator[Item]:
        return self._changed_studies(thorough=False)

    def overlooked(self, names: Iterable[str]) -> Iterator[Item]:
        """A search can miss a study, so each one that seems deleted is asked for by its UID."""
        studies = qido.StudySearch(self._server)
        missing = {unquote(name.partition("/")[0]) for name in names if name} - self._sizes.keys()
        for study in missing:
            try:
                if studies.holds(study):
                    yield CUT_SHORT
                    yield from self._study(study, studies.sizes[study])
            except ItemError as error:
                yield gap(f"{_segment(study)}/", f"This study can't be looked up. {error}")

    def open(self, item: Item) -> AbstractContextManager[BinaryIO]:
        study, series, instance = item.name.split("/")
        path = f"/studies/{study}/series/{series}/instances/{instance}"
        return self._server.download(path, AS_STORED, copy_part)

    def close(self) -> None:
        self._server.close()

    def _changed_studies(self, *, thorough: bool) -> Iterator[Item]:
        studies = qido.StudySearch(self._server)
        if not studies.find_all(self.config.since, thorough=thorough):
            yield CUT_SHORT
        for study, size in studies.sizes.items():
            if size is None or size != self._sizes.get(study):
                yield from self._study(study, size)
        self._sizes = studies.sizes

    def _study(self, study: str, size: int | None) -> Iterator[Item]:
        path, prefix = f"/studies/{_segment(study)}", f"{_segment(study)}/"
        found = {}
        try:
            with suppress(qido.OffsetRefusedError):
                for match in qido.search(
                    self._server, f"{path}/instances", INSTANCE_UID, includefield=FIELDS
                ):
                    found[value(match, INSTANCE_UID)] = self._item(prefix, match)
            if size is None or len(found) < size:
                # Slower for the server, but limits on searches don't apply to it.
                for match in qido.data_sets(self._server, f"{path}/metadata"):
                    found[value(match, INSTANCE_UID)] = self._item(prefix, match)
            if size is not None and len(found) < size:
                raise ItemError(f"The archive shows {len(found):,} of its {size:,} instances.")
        except ItemError as error:
            yield gap(prefix, f"This study can't be listed in full. {error}")
        yield from found.values()

    def _item(self, prefix: str, match: Match) -> Item:
        series, instance = value(match, SERIES_UID), value(match, INSTANCE_UID)
        sop_class = value(match, SOP_CLASS)
        problem = classes.screen_class(sop_class, value(match, MODALITY))
        return Item(
            f"{prefix}{_segment(series)}/{_segment(instance)}",
            size=VIDEO_BYTES if sop_class in classes.MOVING else STILL_BYTES,
            problem=None if self.config.all_classes else problem,
        )


def _segment(uid: object) -> str:
    return quote(str(uid), safe="")


def copy_part(response: httpx.Response, file: BinaryIO) -> None:
    """Write the one part of a multipart reply."""
    _, parameters = parse_options_header(response.headers.get("Content-Type"))
    if b"boundary" not in parameters:
        copy_body(response, file)
        return
    ended = False

    def on_part_data(data: bytes, start: int, end: int) -> None:
        if not ended:
            file.write(memoryview(data)[start:end])

    def on_part_end() -> None:
        nonlocal ended
        ended = True

    try:
        parser = MultipartParser(
            parameters[b"boundary"], {"on_part_data": on_part_data, "on_part_end": on_part_end}
        )
        for block in blocks(response):
            parser.write(block)
    except FormParserError:
        raise ItemError("The archive's reply is not valid multipart.") from None
    if not ended:
        raise httpx.ReadError("The reply ended within its part.")

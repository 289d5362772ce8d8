"""DICOMweb searches (QIDO-RS, DICOM PS3.18 section 10.6) on servers that cut results short."""

import string
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from statistics import median_low
from typing import Any, NamedTuple

from evenblur.archive.item import ItemError
from evenblur.archive.sources.server import RefusedError, Server

STUDY_UID, SERIES_UID, INSTANCE_UID = "0020000D", "0020000E", "00080018"
SOP_CLASS, MODALITY = "00080016", "00080060"
STUDY_DATE, STUDY_INSTANCES, PATIENT_ID = "00080020", "00201208", "00100020"

PAGE = 200  # matches asked for at a time: the most that Azure allows
LEAST_LIMIT = 10  # matches: a shorter search is taken for cut only on evidence
ID_CHARACTERS = f"{string.digits}{string.ascii_letters}-._"
DAY = timedelta(days=1)

Match = dict[str, Any]
Span = tuple[date | None, date | None]


class StudyKeys(NamedTuple):
    day: date | None
    patient_id: str


class OffsetRefusedError(ItemError):
    """The server won't page any further. dcm4chee takes an offset of at most five digits."""


def value(match: Match, tag: str) -> Any:
    return (match.get(tag, {}).get("Value") or [None])[0]


def data_sets(server: Server, path: str, **query: object) -> list[Match]:
    reply = server.json(path, **query)
    if not isinstance(reply, list) or not all(isinstance(match, dict) for match in reply):
        raise ItemError("The archive's reply is not DICOM JSON.")
    return reply


def search(server: Server, path: str, key: str, **query: object) -> Iterator[Match]:
    """Pages until one brings nothing new: a short page proves nothing, as servers set its size."""
    seen: set[str] = set()
    offset = 0
    while True:
        try:
            page = data_sets(server, path, **query, limit=PAGE, offset=offset)
        except RefusedError as error:
            if offset and error.status == 400:
                raise OffsetRefusedError from error
            raise
        uids = {value(match, key) for match in page}
        if uids <= seen:
            return
        yield from page
        seen |= uids
        offset += len(page)


class StudySearch:
    """Finds every study of an archive, or knows that it may not have.

    A server may end a search at some limit without saying so, and nothing states the number of
    studies. So a search is known to be whole only if another has had more matches. Any other
    search is *full*, and is split into narrower ones.
    """

    def __init__(self, server: Server) -> None:
        self._server = server
        self._longest = 0
        self._refused = False
        self._undated: set[str] = set()
        self._shown_by_date: set[str] = set()
        self.sizes: dict[str, int | None] = {}
        """Each study found, with its number of instances where the server states one."""

    def find_all(self, since: date | None, *, thorough: bool = True) -> bool:
        """False if there may be studies that no search shows.

        Only a `thorough` search takes the many requests that find hidden studies without a date.
        """
        span = (since, None)
        found, full = self._look(span)
        if not full:
            return True
        crowded = list(self._split_by_date(span, found))
        takes_wildcards = False
        for part in [span] if thorough and not since else crowded:
            with suppress(ItemError):
                takes_wildcards |= self._split_by_patient(part, "")

        if not crowded and (since or not self._misses_undated()):
            return True
        if self._refused:
            return False
        if len(self.sizes) > len(found):
            # That is a limit, unless the studies arrived meanwhile and the first search grows.
            return len(self._look(span)[0]) > len(found)
        # Orthanc, which takes wildcards, can hide studies that are all of one date and patient.
        return not (takes_wildcards and len(found) >= LEAST_LIMIT and len({*found.values()}) == 1)

    def holds(self, uid: str) -> bool:
        """Whether the archive has this study. No limit can hide the answer."""
        return uid in self._look((None, None), StudyInstanceUID=uid)[0]

    def _misses_undated(self) -> bool:
        return not self._undated <= self._shown_by_date

    def _look(self, span: Span, **query: str) -> tuple[dict[str, StudyKeys], bool]:
        """The studies that one search shows, and whether it is full."""
        if span != (None, None):
            query["StudyDate"] = "-".join(f"{day:%Y%m%d}" if day else "" for day in span)
        found = {}
        count = 0  # Orthanc gives a match for each patient id that a study's UID has.
        try:
            for match in search(
                self._server, "/studies", STUDY_UID, **query, includefield=STUDY_INSTANCES
            ):
                uid, size = value(match, STUDY_UID), value(match, STUDY_INSTANCES)
                self.sizes[uid] = None if size is None else int(size)
                found[uid] = StudyKeys(_day(match), str(value(match, PATIENT_ID) or ""))
                if not found[uid].day:
                    self._undated.add(uid)
                count += 1
        except OffsetRefusedError:
            self._refused = True
            count = max(count, self._longest)
        self._longest = max(self._longest, count)
        return found, count == self._longest and len(found) > 1

    def _split_by_date(self, span: Span, found: dict[str, StudyKeys]) -> Iterator[Span]:
        """Search ever shorter spans, and give those that are full and can't be split."""
        first, last = span
        days = [day for day, _ in found.values() if day and (first or day) <= day <= (last or day)]
        if not days or (first and first == last):
            yield span
            return
        for part in _split(span, median_low(days)):
            found, full = self._look(part)
            self._shown_by_date.update(found)
            if full:
                yield from self._split_by_date(part, found)

    def _split_by_patient(self, span: Span, ending: str) -> bool:
        """Search by the ending of patient ids. True if one of those searches is full too.

        An id may hold any character, so this finds more studies but never proves that it has all.
        """
        any_full = False
        for longer in (character + ending for character in ID_CHARACTERS):
            found, full = self._look(span, PatientID=f"*{longer}")
            ids = {study.patient_id for study in found.values()}
            if not all(each.lower().endswith(longer.lower()) for each in ids):
                return False  # The server ignores this part of a search.
            if full and any(each.endswith(longer) for each in ids):
                any_full = True
                self._split_by_patient(span, longer)
        return any_full


def _split(span: Span, middle: date) -> list[Span]:
    first, last = span
    spans: list[Span] = [(middle, middle)]
    if middle not in (first, date.min):
        spans.append((first, middle - DAY))
    if middle not in (last, date.max):
        spans.append((middle + DAY, last))
    return spans


def _day(match: Match) -> date | None:
    try:
        return date.fromisoformat(value(match, STUDY_DATE) or "")
    except ValueError:
        return None

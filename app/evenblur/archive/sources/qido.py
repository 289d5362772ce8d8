"""DICOMweb searches (QIDO-RS, DICOM PS3.18 section 10.6) on servers that cut results short."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median_low
from typing import Any

from evenblur.archive.item import ItemError
from evenblur.archive.sources.server import Server

STUDY_UID, SERIES_UID, INSTANCE_UID = "0020000D", "0020000E", "00080018"
SOP_CLASS, STUDY_DATE, STUDY_INSTANCES = "00080016", "00080020", "00201208"

PAGE = 500  # matches asked for at a time
DAY = timedelta(days=1)

Match = dict[str, Any]
Span = tuple[date | None, date | None]


def value(match: Match, tag: str) -> Any:
    return (match.get(tag, {}).get("Value") or [None])[0]


def data_sets(server: Server, path: str, **query: object) -> list[Match]:
    reply = server.json(path, **query)
    if not isinstance(reply, list) or not all(isinstance(match, dict) for match in reply):
        raise ItemError("The archive's reply is not DICOM JSON.")
    return reply


def search(server: Server, path: str, key: str, **query: str) -> Iterator[Match]:
    """Pages until one brings nothing new: a short page proves nothing, as servers set its size."""
    seen: set[str] = set()
    offset = 0
    while True:
        page = data_sets(server, path, **query, limit=PAGE, offset=offset)
        uids = {value(match, key) for match in page}
        if uids <= seen:
            return
        yield from page
        seen |= uids
        offset += len(page)


@dataclass
class Studies:
    """Each study's UID with its number of instances, where the server states one."""

    sizes: dict[str, int | None] = field(default_factory=dict)
    hidden_beyond: int | None = None
    """The server's limit, if there may be studies that no search shows."""


def find_studies(server: Server, since: date | None) -> Studies:
    """Nothing counts studies, so the only proof that a search was whole is a longer one.

    A span of dates that has as many matches as the longest search is split, down to single days.
    """
    studies = Studies()
    longest, limited, crowded = 0, False, False

    def look(span: Span, **query: str) -> list[date | None]:
        nonlocal longest, limited
        if span != (None, None):
            query["StudyDate"] = "-".join(f"{day:%Y%m%d}" if day else "" for day in span)
        days = []
        for match in search(server, "/studies", STUDY_UID, **query, includefield=STUDY_INSTANCES):
            uid, size = value(match, STUDY_UID), value(match, STUDY_INSTANCES)
            limited |= longest > 0 and uid not in studies.sizes
            studies.sizes[uid] = None if size is None else int(size)
            days.append(_day(match))
        longest = max(longest, len(days))
        return days

    spans: list[Span] = [(since, None)]
    while spans:
        first, last = span = spans.pop()
        days = [day for day in look(span) if not day or (first or day) <= day <= (last or day)]
        if len(days) < max(longest, 2):
            continue
        if any(days) and (first is None or first != last):
            spans += _split(span, median_low(day for day in days if day))
            continue
        crowded = True
        # One day, or no dates. Other searches within it can show a limit, but not exhaust it.
        with suppress(ItemError):
            for digit in "0123456789":
                look(span, PatientID=f"*{digit}")
    if limited and crowded:
        studies.hidden_beyond = longest
    return studies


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

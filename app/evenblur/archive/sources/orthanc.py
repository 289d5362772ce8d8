"""Orthanc's REST API."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from typing import Any, BinaryIO

import httpx

from evenblur.archive.item import Finding, Item, ItemError, ItemProblem, gap
from evenblur.archive.sources.classes import PHOTOGRAPHIC, screen_class
from evenblur.archive.sources.server import (
    ArchiveSettings,
    RefusedError,
    Server,
    copy_body,
    read_json,
)
from evenblur.archive.sources.source import ItemSource, SourceConfig
from evenblur.errors import ArchiveError
from evenblur.lazy import lazy

CHANGES_A_PAGE = 100  # the most that Orthanc sends
KEYS_MEND = (
    "Set EVENBLUR_ARCHIVE_METADATA, EVENBLUR_ARCHIVE_USABLE_METADATA and "
    "EVENBLUR_ARCHIVE_REASON_METADATA each to a number from 1024 or a name in UserMetadata."
)


def is_orthanc(config: SourceConfig) -> bool:
    with closing(Server(config, "/system")) as server, suppress(ItemError):
        return "ApiVersion" in server.json("/system")
    return False


class Orthanc(ItemSource):
    """Lists a study at a time: pages by offset slip on deletion, and the change log can be cleared.

    Items are named by their UIDs, because Orthanc's own ids are hashes of the patient's.
    """

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self._server = Server(config, "/system")
        self._last_change = 0
        self._studies_of_uid: dict[str, list[str]] = {}

    def items(self) -> Iterator[Item]:
        self._last_change = self._server.json("/changes?last")["Last"]
        before = self._server.json("/statistics")["CountStudies"]
        studies = self._server.json("/studies")
        if (
            len(studies) < before
            and len(studies) < self._server.json("/statistics")["CountStudies"]
        ):
            yield gap("", f"Orthanc lists {len(studies):,} of its {before:,} studies.")
        for study in studies:
            yield from self._study(study)

    def arrivals(self) -> Iterator[Item]:
        listed: set[str] = set()
        done = False
        while not done:
            page = self._server.json("/changes", since=self._last_change, limit=CHANGES_A_PAGE)
            for change in page["Changes"]:
                if change["ChangeType"] != "NewInstance" or change["ID"] in listed:
                    continue
                if study := self._get(f"/instances/{change['ID']}/study"):
                    for item in self._study(study["ID"]):
                        listed.add(item.handle)
                        yield item
            self._last_change, done = page["Last"], page["Done"]

    def screen(self, item: Item) -> ItemProblem | None:
        if self.config.all_classes:
            return None
        path, modality = f"/instances/{item.handle}", None
        sop_class = self._server.json(f"{path}/metadata?expand").get("SopClassUid")
        if sop_class in PHOTOGRAPHIC:
            modality = self._server.json(f"{path}/series")["MainDicomTags"].get("Modality")
        return screen_class(sop_class, modality)

    def open(self, item: Item) -> AbstractContextManager[BinaryIO]:
        path = f"/instances/{item.handle or self._look_up(item.name)}/file"
        return self._server.download(path, "application/dicom", copy_body)

    def stamp_of(self, name: str) -> str:
        return self._server.json(f"/instances/{self._look_up(name)}")["FileUuid"]

    def write_back(self, item: Item, finding: Finding) -> bool:
        """Store it in the instance's metadata. False if the instance has been deleted."""
        texts = (finding.verdict, "true" if finding.usable else "false", finding.reason)
        for key, text in zip(self._metadata_keys, texts, strict=True):
            try:
                self._set(f"/instances/{item.handle}/metadata/{key}", text)
            except ItemError as error:
                if self._get(f"/instances/{item.handle}") is None:
                    return False
                raise ArchiveError(
                    f"Metadata {key} can't be written. {error} Allow writing. {KEYS_MEND}"
                ) from error
        return True

    def page_of(self, study_uid: str) -> str | None:
        root = ArchiveSettings().archive_link_url or self.config.address
        study = self._find("Study", study_uid)
        return study and f"{root.rstrip('/')}/app/explorer.html#study?uuid={study}"

    def close(self) -> None:
        self._server.close()

    @lazy
    def _metadata_keys(self) -> tuple[str, ...]:
        known = ArchiveSettings()
        keys = known.archive_metadata, known.archive_usable_metadata, known.archive_reason_metadata
        if len(set(keys)) < len(keys):
            raise ArchiveError(f"The metadata keys {', '.join(keys)} must differ. {KEYS_MEND}")
        return keys

    def _study(self, study_id: str) -> Iterator[Item]:
        prefix = ""
        try:
            if not (study := self._get(f"/studies/{study_id}")):
                return
            tags = study["MainDicomTags"]
            since, date = self.config.since, tags.get("StudyDate", "").replace(".", "")
            if since and date and date < f"{since:%Y%m%d}":
                return
            prefix = f"{self._study_name(tags['StudyInstanceUID'], study_id)}/"
            # The series come last, so that an instance lacks its own only if that was deleted.
            instances = self._get(f"/studies/{study_id}/instances") or []
            series = self._get(f"/studies/{study_id}/series") or []
        except ItemError as error:
            yield gap(prefix, f"A study can't be listed. {error}")
            return
        series_uids = {each["ID"]: each["MainDicomTags"]["SeriesInstanceUID"] for each in series}
        for instance in instances:
            if series_uid := series_uids.get(instance["ParentSeries"]):
                name = f"{prefix}{series_uid}/{instance['MainDicomTags']['SOPInstanceUID']}"
                yield Item(name, instance["FileUuid"], instance["FileSize"], instance["ID"])

    def _study_name(self, uid: str, study_id: str) -> str:
        """Orthanc keeps studies apart that share a UID under different patient ids."""
        twins = self._studies_of_uid.setdefault(uid, [])
        if study_id not in twins:
            twins.append(study_id)
        return uid if twins[0] == study_id else f"{uid}~{twins.index(study_id) + 1}"

    def _get(self, path: str) -> Any:
        """None for what has been deleted since it was listed."""
        try:
            return self._server.json(path)
        except RefusedError as error:
            if error.status != 404:
                raise
            return None

    def _set(self, path: str, text: str | None) -> None:
        """Replace a value, or delete it if there is no text."""
        method = "PUT" if text else "DELETE"
        send = partial(self._server.request, method, path, httpx.Response.read, content=text)
        try:
            try:
                send()
            except RefusedError as error:
                if error.status != 409:
                    raise
                # With CheckRevisions, a value is changed only by naming its revision.
                revision = self._server.request("GET", path, _revision, headers={"Accept": "*/*"})
                send(headers={"If-Match": revision})
        except RefusedError as error:
            if text or error.status != 404:  # There may be nothing to delete.
                raise

    def _look_up(self, name: str) -> str:
        if instance := self._find("Instance", name.rpartition("/")[2]):
            return instance
        raise ItemError("The archive no longer has it.")

    def _find(self, level: str, uid: str) -> str | None:
        """Orthanc's id for a UID."""
        matches = self._server.request("POST", "/tools/lookup", read_json, content=uid)
        return next((match["ID"] for match in matches if match["Type"] == level), None)


def _revision(response: httpx.Response) -> str:
    return response.headers.get("ETag", "")

"""Requests to an archive over HTTP, which outlast its absences."""

import itertools
import ssl
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar, cast
from urllib.parse import urlencode

import httpx
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from evenblur.archive.item import ItemError
from evenblur.archive.sources.source import FIRST_PAUSE, Outage, SourceConfig
from evenblur.errors import ArchiveError
from evenblur.settings import MIB, settings

Result = TypeVar("Result")

TIMEOUT = httpx.Timeout(120, connect=10)  # seconds of silence
TRIES = 4  # of a request that fails while the archive answers others
SPOOL_MEMORY_BYTES = 32 * MIB  # a larger download goes to the disk
BUSY = (429, 503)


class ArchiveSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EVENBLUR_", env_ignore_empty=True, frozen=True)

    archive_user: str | None = None
    archive_password: SecretStr = SecretStr("")
    archive_token: SecretStr | None = None
    archive_metadata: str = Field("4380", pattern=r"^[\w.-]+$")


class RefusedError(ItemError):
    def __init__(self, status: int) -> None:
        super().__init__(f"The archive answered with status {status}.")
        self.status = status


class Server:
    """`probe` is a light request, to tell an archive that is away from one bad item.

    No message quotes a reply or a library's error, which may hold patient details or credentials.
    """

    def __init__(self, config: SourceConfig, probe: str, accept: str = "application/json") -> None:
        self._config = config
        self._probe = probe
        self._client = httpx.Client(
            base_url=config.address, timeout=TIMEOUT, headers={"Accept": accept}
        )
        known = ArchiveSettings()
        if known.archive_token:
            token = known.archive_token.get_secret_value().strip()
            self._client.headers["Authorization"] = f"Bearer {token}"
        elif known.archive_user:
            password = known.archive_password.get_secret_value()
            self._client.auth = httpx.BasicAuth(known.archive_user, password)

    def json(self, path: str, **query: Any) -> Any:
        # Orthanc doesn't decode escapes in a query, so a wildcard must stay as it is.
        address = f"{path}?{urlencode(query, safe='*')}" if query else path
        return self.request("GET", address, read_json)

    @contextmanager
    def download(
        self, path: str, accept: str, copy: Callable[[httpx.Response, BinaryIO], None]
    ) -> Iterator[BinaryIO]:
        """A reply as a nameless file, filled by `copy`."""
        folder = str(settings().spool_dir or tempfile.gettempdir())
        with tempfile.SpooledTemporaryFile(SPOOL_MEMORY_BYTES, dir=folder) as spool:
            file = cast(BinaryIO, spool)

            def read(response: httpx.Response) -> None:
                if response.headers.get("Content-Type", "").startswith("text/"):
                    raise ItemError("The archive answered with a page of text.")
                file.seek(0)
                file.truncate()
                copy(response, file)
                file.flush()

            try:
                self.request("GET", path, read, headers={"Accept": accept})
            except OSError as error:
                raise ArchiveError(
                    f"A download can't be kept in {folder}: {error.strerror}. "
                    "Make room, or set EVENBLUR_SPOOL_DIR."
                ) from error
            yield file

    def request(
        self, method: str, path: str, read: Callable[[httpx.Response], Result], **details: Any
    ) -> Result:
        outage = Outage(self._config, quiet=not self._config.protocol and not self._config.follow)
        strikes = itertools.count(1)
        while True:
            try:
                with self._client.stream(method, path, **details) as response:
                    if response.is_success:
                        return read(response)
                    status = response.status_code
            except httpx.RequestError as error:
                _stop_if_untrusted(error, self._config.address)
                status = None
            if status is not None and status < 500 and status not in BUSY:
                raise self._refusal(status)
            if status in BUSY or self._is_away():
                outage.wait(f"answers with status {status}" if status else "does not answer")
            elif (strike := next(strikes)) < TRIES:
                time.sleep(FIRST_PAUSE * strike)
            else:
                raise RefusedError(status) if status else ItemError("The archive broke off.")

    def close(self) -> None:
        self._client.close()

    def _is_away(self) -> bool:
        try:
            return self._client.get(self._probe).status_code in (*BUSY, 502, 504)
        except httpx.RequestError:
            return True

    def _refusal(self, status: int) -> Exception:
        if status == 401 and self._config.protocol:
            return ArchiveError(
                f"{self._config.address} refuses the credentials. Set EVENBLUR_ARCHIVE_USER and "
                "EVENBLUR_ARCHIVE_PASSWORD, or EVENBLUR_ARCHIVE_TOKEN, also on any Dask worker."
            )
        return RefusedError(status)


def read_json(response: httpx.Response) -> Any:
    if response.status_code == 204 or not response.read():  # how DICOMweb says "no matches"
        return []
    try:
        return response.json()
    except ValueError:
        raise ItemError("The archive's reply is not JSON.") from None


def copy_body(response: httpx.Response, file: BinaryIO) -> None:
    for block in response.iter_bytes():
        file.write(block)


def _stop_if_untrusted(error: BaseException | None, address: str) -> None:
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            raise ArchiveError(
                f"The certificate of {address} is not trusted. "
                "Set SSL_CERT_FILE to a file with its authority's certificate."
            )
        error = error.__cause__ or error.__context__

"""Requests to an archive over HTTP, which outlast its absences."""

import itertools
import ssl
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Annotated, Any, BinaryIO, TypeVar, cast
from urllib.parse import urlencode

import httpx
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from evenblur.archive import deadline
from evenblur.archive.item import ItemError
from evenblur.archive.sources.source import FIRST_PAUSE, Outage, SourceConfig
from evenblur.errors import ArchiveError
from evenblur.settings import MIB, settings

Result = TypeVar("Result")

TIMEOUT = httpx.Timeout(120, connect=10)  # seconds of silence
TRIES = 4  # of a request that fails while the archive answers others
SPOOL_MEMORY_BYTES = 32 * MIB  # a larger download goes to the disk
BUSY = (429, 503)
FIRST_CONTACT_PATIENCE = 8.0  # seconds: a wrong address should fail soon
LONGEST_RETRY_AFTER = 3600.0  # seconds

MetadataKey = Annotated[str, Field(pattern=r"^[\w.-]+$")]


class ArchiveSettings(BaseSettings):
    model_config = SettingsConfigDict(
        title="Settings", env_prefix="EVENBLUR_", env_ignore_empty=True, frozen=True
    )

    archive_user: str | None = None
    archive_password: SecretStr = SecretStr("")
    archive_token: SecretStr | None = None
    archive_token_file: Path | None = None
    archive_link_url: str | None = Field(None, pattern="^https?://[^@]+$")
    archive_metadata: MetadataKey = "4380"
    archive_usable_metadata: MetadataKey = "4381"
    archive_reason_metadata: MetadataKey = "4382"


class RefusedError(ItemError):
    def __init__(self, status: int) -> None:
        super().__init__(f"The archive answered with status {status}.")
        self.status = status


class Credentials:
    """They go to the archive's own scheme, host and port, and never where it redirects."""

    def __init__(self, address: str) -> None:
        self._origin = _origin(httpx.URL(address))
        known = ArchiveSettings()
        self.token_file = known.archive_token_file
        self._header = ""
        if self.token_file:
            try:
                self._read_token(self.token_file)
            except OSError as error:
                raise ArchiveError(
                    f"EVENBLUR_ARCHIVE_TOKEN_FILE can't be read: {error.strerror}. Name a file "
                    "that holds the token, also on any Dask worker."
                ) from error
        elif known.archive_token:
            self._header = f"Bearer {known.archive_token.get_secret_value().strip()}"
        elif known.archive_user:
            login = f"{known.archive_user}:{known.archive_password.get_secret_value()}"
            self._header = f"Basic {b64encode(login.encode()).decode()}"

    def go_to(self, url: httpx.URL) -> bool:
        return _origin(url) == self._origin

    def sign(self, request: httpx.Request) -> None:
        """Called before each request, also after a redirect."""
        if not self.go_to(request.url):
            request.headers.pop("Authorization", None)
            request.headers.pop("Cookie", None)
            return
        if self.token_file:
            with suppress(OSError):  # It may be absent while it is being replaced.
                self._read_token(self.token_file)
        if self._header:
            request.headers["Authorization"] = self._header

    def _read_token(self, file: Path) -> None:
        if token := file.read_text("utf-8-sig", "replace").strip():
            self._header = f"Bearer {token}"


class Server:
    """`probe` is a light request, to tell an archive that is away from one bad item.

    No message quotes a reply or a library's error, which may hold patient details or credentials.
    """

    def __init__(self, config: SourceConfig, probe: str, accept: str = "application/json") -> None:
        self._config = config
        self._probe = probe
        self._credentials = Credentials(config.address)
        self._client = httpx.Client(
            base_url=config.address,
            timeout=TIMEOUT,
            headers={"Accept": accept},
            follow_redirects=True,
            event_hooks={"request": [self._credentials.sign]},
        )

    def json(self, path: str, **query: Any) -> Any:
        # Orthanc doesn't decode escapes in a query, so a wildcard must stay as it is.
        address = f"{path}?{urlencode(query, doseq=True, safe='*')}" if query else path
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
        config = self._config
        outage = silence = Outage(config)
        if not config.protocol and not config.follow:
            patience = min(config.patience, FIRST_CONTACT_PATIENCE)
            silence = Outage(replace(config, patience=patience), quiet=True)
        strikes = itertools.count(1)
        while True:
            deadline.check()
            try:
                with self._client.stream(method, path, **details) as response:
                    if response.request.method != method:  # A 302 or 303 turns it into a GET.
                        raise ItemError(f"The archive redirects a {method}.")
                    if response.is_success:
                        return read(response)
                    status = response.status_code
            except httpx.TooManyRedirects:
                raise ItemError("The archive redirects without end.") from None
            except httpx.RequestError as error:
                _stop_if_untrusted(error, config.address)
                status = None
            fault = f"answers with status {status}" if status else "does not answer"
            if status == 401 and config.protocol:
                self._await_token(response.url, outage)
            elif status in BUSY:
                # An item that alone is refused again and again runs into its deadline.
                excused = next(strikes) < TRIES or self._is_away()
                asked = _retry_after(response)
                (outage if asked else silence).wait(fault, asked, excused=excused)
            elif status and status < 500:
                raise RefusedError(status)
            elif self._is_away():
                silence.wait(fault)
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

    def _await_token(self, url: httpx.URL, outage: Outage) -> None:
        """After a 401, which stops the scan unless another program renews the token."""
        if not self._credentials.go_to(url):
            raise ArchiveError(
                f"{self._config.address} redirects to {_origin(url)}, which asks for credentials. "
                "They go only to the address that you give, so give that one."
            )
        if not self._credentials.token_file:
            raise ArchiveError(
                f"{self._config.address} refuses the credentials. Set EVENBLUR_ARCHIVE_USER and "
                "EVENBLUR_ARCHIVE_PASSWORD, or EVENBLUR_ARCHIVE_TOKEN or "
                "EVENBLUR_ARCHIVE_TOKEN_FILE, also on any Dask worker."
            )
        outage.wait("refuses the token in EVENBLUR_ARCHIVE_TOKEN_FILE")


def read_json(response: httpx.Response) -> Any:
    if response.status_code == 204 or not response.read():  # how DICOMweb says "no matches"
        return []
    try:
        return response.json()
    except ValueError:
        raise ItemError("The archive's reply is not JSON.") from None


def copy_body(response: httpx.Response, file: BinaryIO) -> None:
    for block in blocks(response):
        file.write(block)


def blocks(response: httpx.Response) -> Iterator[bytes]:
    """A reply's body. Each MiB counts as progress, so that a trickle runs into the deadline."""
    size = 0
    for block in response.iter_bytes():
        deadline.check()
        size += len(block)
        if size >= MIB:
            size = 0
            deadline.renew()
        yield block


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _retry_after(response: httpx.Response) -> float:
    """The seconds that a reply asks us to wait, as a number or a date (RFC 9110, 10.2.3)."""
    text = response.headers.get("Retry-After", "")
    try:
        seconds: float
        if text.isdigit():
            seconds = int(text)
        else:
            seconds = parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), LONGEST_RETRY_AFTER)


def _stop_if_untrusted(error: BaseException | None, address: str) -> None:
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            raise ArchiveError(
                f"The certificate of {address} is not trusted. "
                "Set SSL_CERT_FILE to a file with its authority's certificate."
            )
        error = error.__cause__ or error.__context__

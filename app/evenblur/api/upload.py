"""Receiving a request's files, as a raw body or multipart, within the limits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from evenblur.api.capacity import Quota
from evenblur.errors import (
    BadParameterError,
    BadUploadError,
    BusyError,
    NoFileError,
    StalledUploadError,
    TooLargeError,
)
from evenblur.media.reader import HEAD_BYTES, is_streamed
from evenblur.settings import MIB, settings

FIELD = "image"
IN_MEMORY_BYTES = 4 * MIB  # a larger upload goes to an unlinked file
ENVELOPE_BYTES = 64 * 1024  # what multipart may add to each file
SLOWEST_RATE = 10_000  # bytes a second; a slower upload counts as stalled


@dataclass
class UploadedFile:
    """One file's place in the spool."""

    name: str | None
    start: int
    size: int = 0
    head: bytes = b""


class Upload:
    """The files of one request, end to end in one spool."""

    def __init__(self, quota: Quota, *, max_files: int) -> None:
        folder = settings().spool_dir
        spool = SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(folder) if folder else None)  # noqa: SIM115
        self.file = cast(BinaryIO, spool)
        self.parts: list[UploadedFile] = []
        self._quota = quota
        self._reserved = 0
        self._max_files = max_files
        self._max_bytes = self._max_streamed_bytes = settings().max_file_bytes
        if max_files == 1:  # a batch's files are read into memory, whatever their format
            self._max_streamed_bytes = max(self._max_bytes, settings().max_video_bytes)

    async def receive(self, request: Request) -> None:
        self._reserve(int(request.headers.get("content-length", 0)))
        kind, parameters = parse_options_header(request.headers.get("content-type"))
        is_form = kind.lower() == b"multipart/form-data" and b"boundary" in parameters
        try:
            form = _Form(parameters[b"boundary"], self) if is_form else None
            write = form.parser.write if form else self.write
            if not form:
                self.begin(None)
            received = 0
            async for chunk in _chunks_in_time(request):
                received += len(chunk)
                self._reserve(received)
                if received > IN_MEMORY_BYTES:
                    await asyncio.to_thread(write, chunk)
                else:
                    write(chunk)
            self.file.seek(0)
        except FormParserError as error:
            raise BadUploadError(
                "The multipart body is malformed. Check its boundary, or send the raw file."
            ) from error
        except OSError as error:
            raise BusyError("The upload can't be spooled to disk. Try again shortly.") from error
        if form and received:
            form.check()
        if not self.parts:
            raise NoFileError(f"No file. Send one as the multipart field `{FIELD}` or as the body.")
        if len(self.parts) == 1 and not self.parts[0].size:
            raise NoFileError(
                "The file is empty. Check that it was written before it was sent."
                if form
                else f"The body is empty. Send a file as the body, or as the form field `{FIELD}`."
            )

    def begin(self, name: str | None) -> None:
        if len(self.parts) == self._max_files == 1:
            raise BadParameterError("This route takes one file. Send several to /v1/batch.")
        if len(self.parts) == self._max_files:
            raise TooLargeError(f"A batch holds up to {self._max_files} files. Split it.")
        self.parts.append(UploadedFile(name, self.file.tell()))

    def write(self, data: bytes | memoryview) -> None:
        part = self.parts[-1]
        part.size += len(data)
        part.head += data[: HEAD_BYTES - len(part.head)]
        if self._fits(part):
            self.file.write(data)
        elif self._max_files == 1:
            raise self._too_large()

    def read(self, part: UploadedFile) -> bytes:
        """One file of a batch, where a file that is empty or too large fails alone."""
        if not self._fits(part):
            raise self._too_large()
        if not part.size:
            raise NoFileError("The file is empty.")
        self.file.seek(part.start)
        return self.file.read(part.size)

    def close(self) -> None:
        self._quota.release(self._reserved)
        with suppress(OSError):  # a full disk fails once more, on the bytes still in the buffer
            self.file.close()

    def _fits(self, part: UploadedFile) -> bool:
        if part.size <= self._max_bytes:
            return True
        return part.size <= self._max_streamed_bytes and is_streamed(part.head)

    def _reserve(self, body_size: int) -> None:
        if body_size > self._max_files * (self._max_streamed_bytes + ENVELOPE_BYTES):
            raise self._too_large()
        if body_size > max(self._reserved, IN_MEMORY_BYTES):
            if body_size > self._quota.limit:
                raise TooLargeError(
                    f"The upload exceeds the spool's {self._quota.limit:,} bytes. "
                    "Send less, or raise EVENBLUR_SPOOL_BYTES."
                )
            self._quota.take(body_size - self._reserved)
            self._reserved = body_size

    def _too_large(self) -> TooLargeError:
        return TooLargeError(
            f"A file may have up to {self._max_bytes:,} bytes, and a video, DICOM or TIFF that is "
            f"sent alone up to {settings().max_video_bytes:,}. Send a smaller one."
        )


class _Form:
    """Feeds a multipart body's `image` parts to an upload."""

    def __init__(self, boundary: bytes, upload: Upload) -> None:
        self._upload = upload
        self._header = bytearray()
        self._value = bytearray()
        self._disposition: dict[bytes, bytes] = {}
        self._wanted = self._ended = False
        self._stray: str | None = None
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._header.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                "on_header_end": self._end_header,
                "on_headers_finished": self._begin_part,
                "on_part_data": self._write,
                "on_end": self._end,
            },
        )

    def check(self) -> None:
        if not self._ended:
            raise BadUploadError("The multipart body ends early. Send it again.")
        # Ignoring a field such as `profile` would silently give a result with other options.
        if self._stray is not None and self._upload.parts:
            raise BadParameterError(
                f"The form has a field {self._stray[:64]!r}. Only `{FIELD}` belongs there: "
                "put options in the query string."
            )

    def _end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._disposition = parse_options_header(bytes(self._value))[1]
        self._header.clear()
        self._value.clear()

    def _begin_part(self) -> None:
        names = {key: value.decode(errors="replace") for key, value in self._disposition.items()}
        self._disposition = {}
        self._wanted = names.get(b"name") == FIELD
        if self._wanted:
            self._upload.begin(names.get(b"filename"))
        else:
            self._stray = names.get(b"name", "")

    def _write(self, data: bytes, start: int, end: int) -> None:
        if self._wanted:
            self._upload.write(memoryview(data)[start:end])

    def _end(self) -> None:
        self._ended = True


async def _chunks_in_time(request: Request) -> AsyncIterator[bytes]:
    """The body's chunks. Each extends the deadline by its size, so a trickle times out too."""
    limit = credit = settings().stall_seconds
    clock = asyncio.get_running_loop().time
    chunks = request.stream()
    while True:
        started = clock()
        try:
            async with asyncio.timeout(credit):
                chunk = await anext(chunks, None)
        except TimeoutError as error:
            raise StalledUploadError("The upload stalled. Send it again.") from error
        except ClientDisconnect as error:
            raise BadUploadError("The client left during the upload.") from error
        if chunk is None:
            return
        credit = min(limit, credit - (clock() - started) + len(chunk) / SLOWEST_RATE)
        yield chunk

"""Where items come from. A new source is one file here, and one line in `SOURCES`."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from evenblur.archive.sources.source import Access, Source
from evenblur.errors import BadParameterError

# Imported on need, since the servers take the `archive` extra.
SOURCES = {
    "folder": "folder.Folder",
    "orthanc": "orthanc.Orthanc",
    "dicomweb": "dicomweb.DicomWeb",
}
FIRST_CONTACT_PATIENCE = 8.0  # seconds: a wrong address should fail soon


def open_source(access: Access) -> Source:
    module, name = SOURCES[access.protocol].split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)(access)


def identify(access: Access) -> Access:
    """Fill in the protocol of the address that a user gave, and its one spelling."""
    if "://" not in access.address:
        if not access.address or not Path(access.address).is_dir():
            # With an @, this may be an address with a password and no scheme.
            name = "SOURCE" if "@" in access.address else repr(access.address)
            raise BadParameterError(f"{name} is neither a folder nor an http(s):// address.")
        return replace(access, protocol="folder", address=str(Path(access.address).resolve()))

    from evenblur.archive.sources.orthanc import is_orthanc

    access = replace(access, address=_plain_url(access.address))
    patience = access.patience if access.follow else min(access.patience, FIRST_CONTACT_PATIENCE)
    protocol = "orthanc" if is_orthanc(replace(access, patience=patience)) else "dicomweb"
    return replace(access, protocol=protocol)


def _plain_url(address: str) -> str:
    """No message quotes the address, which may hold a password."""
    try:
        url = urlsplit(address)
        if "@" in address or url.query or url.fragment:
            raise BadParameterError(
                "Keep credentials and queries out of the address. Set EVENBLUR_ARCHIVE_USER and "
                "EVENBLUR_ARCHIVE_PASSWORD, or EVENBLUR_ARCHIVE_TOKEN."
            )
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"
    except ValueError:
        pass
    raise BadParameterError("The address must be of the form http(s)://HOST[:PORT][/PATH].")

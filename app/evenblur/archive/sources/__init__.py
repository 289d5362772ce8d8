"""Where items come from. A new source is one file here, and one line in `SOURCES`."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from evenblur.archive.sources.source import ItemSource, SourceConfig
from evenblur.errors import BadParameterError

# Imported on need, since the servers take the `archive` extra.
SOURCES = {
    "folder": "folder.Folder",
    "orthanc": "orthanc.Orthanc",
    "dicomweb": "dicomweb.DicomWeb",
}


def open_source(config: SourceConfig) -> ItemSource:
    module, name = SOURCES[config.protocol].split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)(config)


def identify(config: SourceConfig) -> SourceConfig:
    """Fill in the protocol of the address that a user gave, and its one spelling."""
    if "://" not in config.address:
        if not config.address or not Path(config.address).is_dir():
            # With an @, this may be an address with a password and no scheme.
            name = "SOURCE" if "@" in config.address else repr(config.address)
            raise BadParameterError(f"{name} is neither a folder nor an http(s):// address.")
        return replace(config, protocol="folder", address=str(Path(config.address).resolve()))

    from evenblur.archive.sources.orthanc import is_orthanc

    config = replace(config, address=_plain_url(config.address))
    return replace(config, protocol="orthanc" if is_orthanc(config) else "dicomweb")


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

"""The folders `<kind>/<name>/<version>/`: the shipped ones, and the user's over them."""

import hashlib
import json
import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from evenblur.defaults import Kind
from evenblur.errors import BadParameterError, DamagedModelError, UnknownModelError
from evenblur.files import write_whole
from evenblur.store.manifest import FORMAT_VERSION, NAME_PATTERN, Draft, Manifest, TrainingData

MANIFEST = "manifest.json"
ACTIVE = "active"

# The wheel packs the checkout's `models/` as `evenblur/shipped/`.
_PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED = (
    _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1] / "models"
)


@dataclass(frozen=True)
class Entry:
    """One name in the registry."""

    kind: Kind
    name: str
    folder: Path
    versions: tuple[int, ...]
    active: int
    shipped: bool

    def pick(self, version: int | None) -> int:
        """The version asked for, or else the active one."""
        if version is None:
            return self.active
        if version not in self.versions:
            raise UnknownModelError(
                f"{self.kind}/{self.name} has no version {version}. "
                f"Its versions: {', '.join(map(str, self.versions))}."
            )
        return version


def find_entries(user: Path) -> list[Entry]:
    """Every name, by kind. Where the user has a name that is also shipped, the user's wins."""
    entries = {}
    for kind in get_args(Kind):
        for root in (SHIPPED, user):
            for folder in sorted((root / kind).glob("*/")):
                if re.fullmatch(NAME_PATTERN, folder.name) and (versions := _versions(folder)):
                    # A user's new version is inactive until chosen. A shipped one is active.
                    default = versions[-1] if root is SHIPPED else versions[0]
                    active = _active([user / kind / folder.name, folder]) or default
                    entries[kind, folder.name] = Entry(
                        kind, folder.name, folder, versions, active, shipped=root is SHIPPED
                    )
    return list(entries.values())


def activate(entry: Entry, version: int, user: Path) -> None:
    write_whole(user / entry.kind / entry.name / ACTIVE, f"{entry.pick(version)}\n".encode())


def read(entry: Entry, version: int) -> tuple[Manifest, dict[str, bytes]]:
    """A version's manifest and weights, checked against their checksums."""
    path = entry.folder / str(version) / MANIFEST
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise DamagedModelError(f"{path} is from a newer release. Upgrade evenblur.")
        # The folder decides, so that a version can be copied in under another name or number.
        manifest = Manifest(**fields | {"name": entry.name, "version": version})
        weights = {}
        for name, checksum in manifest.checksums.items():
            path = path.with_name(name)
            weights[name] = path.read_bytes()
            if hashlib.sha256(weights[name]).hexdigest() != checksum:
                raise damaged(path, "fails its checksum")
    except OSError as error:
        raise damaged(path, f"can't be read ({error.strerror})") from error
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path, "is not a valid manifest") from error
    return manifest, weights


def damaged(path: Path, fault: str) -> DamagedModelError:
    return DamagedModelError(
        f"{path} {fault}. Restore it, train again, or pick another version with "
        "`evenblur models use`."
    )


def folder_for(kind: Kind, name: str, root: Path) -> Path:
    """The folder under `root` for a name's versions. Refuses a name that is shipped."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise BadParameterError(
            f"{name!r} can't be a name. Use up to 64 letters, digits, dots, dashes and underscores."
        )
    folder = root / kind / name
    if root.resolve() != SHIPPED and _versions(SHIPPED / kind / name) and not _versions(folder):
        raise BadParameterError(f"{kind}/{name} is shipped with evenblur. Choose another name.")
    root.mkdir(parents=True, exist_ok=True)
    return folder


def write(folder: Path, draft: Draft, *, credit: str, terms: str, command: str) -> Manifest:
    """Store a draft as the next version in `folder`. It appears whole or not at all."""
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        kind=folder.parent.name,
        name=folder.name,
        version=max(_versions(folder), default=0) + 1,
        feature_version=draft.feature_version,
        classes=draft.classes,
        recipe=draft.recipe.model_dump(mode="json"),
        checksums={name: hashlib.sha256(data).hexdigest() for name, data in draft.weights.items()},
        data=TrainingData(images=draft.images, credit=credit, terms=terms),
        command=command,
        evaluation=draft.evaluation,
    )
    staging = folder / f".draft-{secrets.token_hex(4)}"
    try:
        for name, data in draft.weights.items():
            write_whole(staging / name, data)
        while True:
            write_whole(staging / MANIFEST, f"{manifest.model_dump_json(indent=2)}\n".encode())
            try:
                staging.rename(folder / str(manifest.version))
                return manifest
            except OSError:
                if manifest.version not in _versions(folder):
                    raise
                # Another training took this number first.
                manifest = manifest.model_copy(update={"version": manifest.version + 1})
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _versions(folder: Path) -> tuple[int, ...]:
    names = (path.name for path in folder.glob("*/"))
    return tuple(sorted(int(name) for name in names if re.fullmatch("[1-9][0-9]*", name)))


def _active(folders: list[Path]) -> int | None:
    for marker in (folder / ACTIVE for folder in folders):
        if marker.exists():
            try:
                return int(marker.read_text())
            except ValueError as error:
                raise DamagedModelError(f"{marker} holds no version number. Delete it.") from error
    return None

"""The models in use: each is read from the registry once, on first need."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenblur import defaults
from evenblur.defaults import AreaMode, Kind
from evenblur.errors import EvenblurError, UnknownModelError
from evenblur.settings import settings
from evenblur.store import registry
from evenblur.store.manifest import Model
from evenblur.store.registry import Entry

if TYPE_CHECKING:
    from evenblur.blur.area import AreaFinder
    from evenblur.store.area import AreaModel
    from evenblur.store.mask import MaskModel
    from evenblur.store.profile import ProfileModel
    from evenblur.store.sigma import SigmaModel
    from evenblur.store.texture import TextureModel

# Each class lives in `store.<kind>`, imported on need: a command pays only for what it uses.
_CLASSES: dict[Kind, str] = {
    "area": "AreaModel",
    "sigma": "SigmaModel",
    "profile": "ProfileModel",
    "texture": "TextureModel",
    "mask": "MaskModel",
}


class Library:
    """The registry as it stood when this was made. `user` defaults to the models directory."""

    def __init__(self, user: Path | None = None) -> None:
        self.user = user or settings().models_dir
        found = registry.find_entries(self.user)
        self._entries = {(entry.kind, entry.name): entry for entry in found}
        self._loaded: dict[tuple[Kind, str, int], Model] = {}

    def area(self, version: int | None = None) -> "AreaModel":
        return self.model("area", defaults.AREA_MODEL, version)

    def area_finder(self, mode: AreaMode = defaults.AREA) -> "AreaFinder":
        from evenblur.blur.area import full_area

        return full_area if mode == "full" else self.area().find

    def sigma(self, name: str, version: int | None = None) -> "SigmaModel":
        return self.model("sigma", name, version)

    def profile(self, name: str, version: int | None = None) -> "ProfileModel":
        return self.model("profile", name, version)

    def texture(self, name: str, version: int | None = None) -> "TextureModel":
        return self.model("texture", name, version)

    def mask(self, name: str, version: int | None = None) -> "MaskModel":
        return self.model("mask", name, version)

    def model(self, kind: Kind, name: str, version: int | None = None) -> Any:
        entry = self.entry(kind, name)
        key = (kind, name, entry.pick(version))
        if key not in self._loaded:
            self._loaded[key] = _load(entry, key[2])
        return self._loaded[key]

    def weights(self, kind: Kind, name: str) -> dict[str, bytes]:
        """The files of a name's newest version, for training to build on."""
        entry = self.entry(kind, name)
        return registry.read(entry, entry.versions[-1])[1]

    def entries(self, kind: Kind | None = None) -> list[Entry]:
        return [entry for entry in self._entries.values() if kind in (None, entry.kind)]

    def entry(self, kind: Kind, name: str) -> Entry:
        if (kind, name) not in self._entries:
            names = ", ".join(entry.name for entry in self.entries(kind))
            noun = kind if kind == "profile" else f"{kind} model"
            raise UnknownModelError(f"There is no {noun} {name[:64]!r}. Choose from: {names}.")
        return self._entries[kind, name]

    def pin(self, kind: Kind, name: str, version: int) -> None:
        """Treat a version as the active one."""
        entry = self.entry(kind, name)
        self._entries[kind, name] = replace(entry, active=entry.pick(version))

    def withdraw(self, kind: Kind, name: str, version: int) -> None:
        """Treat a version as absent."""
        entry = self.entry(kind, name)
        versions = tuple(other for other in entry.versions if other != version)
        self._entries[kind, name] = replace(entry, versions=versions)


def _load(entry: Entry, version: int) -> Model:
    model_class = getattr(import_module(f"evenblur.store.{entry.kind}"), _CLASSES[entry.kind])
    manifest, weights = registry.read(entry, version)
    path = entry.folder / str(version) / registry.MANIFEST
    computed = (model_class.FEATURE_VERSION, *model_class.OLDER_FEATURE_VERSIONS)
    if manifest.kind != entry.kind or manifest.feature_version not in computed:
        raise registry.damaged(
            path,
            f"is for {manifest.kind} features of version {manifest.feature_version}, not "
            f"{entry.kind} features of version {model_class.FEATURE_VERSION}",
        )
    try:
        return model_class(manifest, weights)
    except (ValueError, KeyError, EvenblurError) as error:
        raise registry.damaged(
            path, "holds a recipe or weights that this release can't use"
        ) from error

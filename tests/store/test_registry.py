import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from evenblur.errors import BadParameterError, DamagedModelError, UnknownModelError
from evenblur.store import registry
from evenblur.store.library import Library
from evenblur.store.manifest import Draft
from evenblur.store.profile import Profile


def store(root, name, threshold):
    recipe = Profile(measure="contrast", threshold=threshold, method="iterative", area="full")
    draft = Draft(recipe=recipe, feature_version=1, images=1)
    folder = registry.folder_for("profile", name, root)
    return registry.write(folder, draft, credit="us", terms="any", command="evenblur calibrate")


def test_the_first_version_is_active_and_later_ones_wait(models_dir):
    assert [store(models_dir, "mine", threshold).version for threshold in (10, 20)] == [1, 2]
    library = Library(models_dir)
    assert library.profile("mine").recipe.threshold == 10
    assert library.profile("mine", 2).recipe.threshold == 20
    registry.activate(library.entry("profile", "mine"), 2, models_dir)
    assert Library(models_dir).profile("mine").label == "mine/2"
    with pytest.raises(UnknownModelError, match="1, 2"):
        library.profile("mine", 3)


def test_writers_at_once_each_get_a_version(models_dir):
    with ThreadPoolExecutor(8) as pool:
        manifests = list(pool.map(lambda number: store(models_dir, "mine", number), range(1, 9)))
    library = Library(models_dir)
    assert [library.profile("mine", each.version).manifest for each in manifests] == manifests
    assert len(list((models_dir / "profile/mine").iterdir())) == 8


@pytest.mark.parametrize("name", ["medium", "../outside", ".hidden", "", "a b", "line\n"])
def test_shipped_and_unsafe_names_are_refused(models_dir, name):
    with pytest.raises(BadParameterError):
        store(models_dir, name, 10)


def test_the_users_name_wins_once_a_release_ships_it_too(models_dir):
    store(models_dir, "mine", 10)
    (models_dir / "profile/mine").rename(models_dir / "profile/medium")
    assert Library(models_dir).profile("medium").recipe.threshold == 10
    assert store(models_dir, "medium", 20).version == 2


@pytest.mark.parametrize(
    "change",
    [
        {"format_version": 99},
        {"feature_version": 99},
        {"kind": "mask"},
        {"recipe": {}},
        {"data": 1},
    ],
    ids=str,
)
def test_a_manifest_that_cannot_be_used_is_named(models_dir, change):
    store(models_dir, "mine", 10)
    path = models_dir / "profile/mine/1/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(DamagedModelError, match=r"mine/1/manifest\.json"):
        Library(models_dir).profile("mine")


def test_changed_or_missing_weights_are_named(models_dir):
    folder = shutil.copytree(registry.SHIPPED / "sigma/default/1", models_dir / "sigma/mine/1")
    weights = next(folder.glob("*.onnx"))
    weights.write_bytes(weights.read_bytes() + b"\0")
    with pytest.raises(DamagedModelError, match=f"{weights.name} fails its checksum"):
        Library(models_dir).sigma("mine")
    weights.unlink()
    with pytest.raises(DamagedModelError, match=f"{weights.name} can't be read"):
        Library(models_dir).sigma("mine")

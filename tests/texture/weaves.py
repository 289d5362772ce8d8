"""Generated textures, and a model trained on them once."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from evenblur.store import registry
from evenblur.store.library import Library
from evenblur.training.texture.train import train_texture
from tests.pictures import saved

CLASSES = ["clouds", "dots", "stripes"]
SIDE = 72


def weave(name, seed=0, height=SIDE, width=SIDE):
    random = np.random.default_rng([seed, CLASSES.index(name)])
    size = random.uniform(2.5, 3.5)
    if name == "dots":
        plane = -cv2.GaussianBlur(1.0 * (random.random((height, width)) < 0.006), (0, 0), size)
    elif name == "clouds":
        plane = cv2.GaussianBlur(random.normal(size=(height, width)), (0, 0), size)
    else:
        rows, columns = np.indices((height, width))
        angle = random.uniform(0, np.pi)
        plane = np.sin((rows * np.cos(angle) + columns * np.sin(angle)) / size)
    plane = (plane - plane.mean()) / plane.std()
    pixels = random.uniform(110, 150) + 22 * plane + random.normal(0, 5, plane.shape)
    return pixels.clip(0, 255).astype(np.uint8)


def data_set(folder, count=8, classes=CLASSES, groups=None, first_seed=100):
    for name in classes:
        for index in range(count):
            group = f"specimen-{index % groups}" if groups else ""
            saved(weave(name, first_seed + index), folder / name / group / f"{index}.png")
    return folder


@cache
def trained():
    """A models directory that holds `weaves`."""
    root = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, root)
    recipe = {"descriptor": "multiscale", "profile": None, "augment": True, "seed": 0}
    draft = train_texture(data_set(root / "pictures", 12, groups=3), Library(root), **recipe)
    registry.write(root / "texture" / "weaves", draft, credit="", terms="", command="")
    return root

"""Storing what `train` and `calibrate` make."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from evenblur.defaults import Kind
from evenblur.progress import say

if TYPE_CHECKING:
    from evenblur.store.manifest import Draft


def save(
    kind: Kind,
    name: str,
    train: Callable[[], "Draft"],
    *,
    into: Path | None,
    credit: str,
    terms: str,
) -> "Draft":
    """Check the name, then train, and store the draft as the name's next version."""
    from evenblur.settings import settings
    from evenblur.store import registry

    folder = registry.folder_for(kind, name, into or settings().models_dir)
    draft = train()
    command = shlex.join(["evenblur", *sys.argv[1:]])
    version = registry.write(folder, draft, credit=credit, terms=terms, command=command).version
    say(f"Stored {kind}/{name} version {version} in {folder / str(version)}")
    if version > 1:
        say(f"To make it the active one: evenblur models use {kind}/{name} {version}")
    return draft

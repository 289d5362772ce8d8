from contextlib import ExitStack

import pytest

from tests.archive.conftest import db, executor, folder, scan
from tests.service import EVENBLUR, serving

__all__ = ["db", "executor", "folder", "scan"]


@pytest.fixture
def serve(db):
    """Start `evenblur results` on the test's database."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(serving((EVENBLUR, "results", db), **settings))

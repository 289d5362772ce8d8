from contextlib import closing

import pytest

from evenblur.archive.executors import LocalExecutor
from evenblur.archive.scan import ScanOptions, scanning
from evenblur.archive.sources import identify
from evenblur.archive.sources.source import SourceConfig
from evenblur.archive.worker import WorkerConfig
from evenblur.operations.options import FramesOptions
from tests.pictures import blurred, saved, scene


@pytest.fixture
def db(tmp_path):
    return tmp_path / "scan.db"


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "pictures"
    saved(scene(), root / "sharp.png")
    saved(blurred(scene(), 4), root / "deep/er/blurry.jpg")
    return root


@pytest.fixture(scope="package")
def executor():
    with closing(LocalExecutor(1)) as shared:
        yield shared


@pytest.fixture
def scan(db, executor):
    """One pass, as the command makes it, on a worker that has already started. Gives its counts."""

    def run(source, *, path=db, on=executor, since=None, all_classes=False, patience=30, **options):
        flags = {name: options.pop(name, False) for name in ("rescore", "write_back")}
        timeout = options.pop("timeout", 600)
        config = identify(SourceConfig("", str(source), since, all_classes, patience=patience))
        worker = WorkerConfig.of(config, FramesOptions(**options), timeout)
        with scanning(worker, ScanOptions(path, **flags), on) as running:
            running.run()
            return dict(+running.counts)

    return run

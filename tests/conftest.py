import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from evenblur.process import configure
from tests.service import EVENBLUR, environment, serving

configure()  # as the command does, before the pixel libraries load

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=30, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_user_settings(tmp_path_factory):
    """Keep the developer's own settings and models out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("EVENBLUR_")]:
            patch.delenv(name)
        patch.setenv("EVENBLUR_MODELS_DIR", str(tmp_path_factory.mktemp("no-models")))
        yield


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The shipped models."""
    from evenblur.store.library import Library

    return Library(tmp_path_factory.mktemp("no-models"))


@pytest.fixture(scope="session")
def service():
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def client(service):
    return service.client


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Work in an empty folder, and make files there that only begin like a JPEG."""
    monkeypatch.chdir(tmp_path)

    def touch(*names):
        for path in map(Path, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"\xff\xd8\xff")

    return touch


@pytest.fixture
def models_dir(tmp_path):
    return tmp_path / "user-models"


@pytest.fixture
def cli(models_dir):
    """Run the real command on `models_dir`, and check its exit `status`."""

    def run(*arguments, status=0, **settings):
        result = subprocess.run(
            [EVENBLUR, *map(str, arguments)],
            env=environment(models_dir=models_dir, **settings),
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run

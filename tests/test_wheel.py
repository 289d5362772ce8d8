"""Installs, used from a project that has an `app` package of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pictures import saved, scene
from tests.service import serving

ROOT = Path(__file__).parents[1]
USE_THE_API = """
import sys
import app, evenblur

assert app.OWNER == "the project"
assert evenblur.__file__.startswith(sys.argv[1])
for function in evenblur.equalize, evenblur.classify, evenblur.features, evenblur.mask:
    function("a.png")
print(evenblur.__version__, evenblur.score("a.png").usable)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def repository(folder):
    """The working tree as a new repository, so that it holds only what git would keep."""
    for name in "app", "models":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / name, folder)
    git = "git", "-c", "user.name=Test", "-c", "user.email=test@localhost"
    for words in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add everything"]:
        run(*git, *words, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Both installs go to one place, so that the second finds the first's compiled kernels."""
    return tmp_path_factory.mktemp("site")


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_install_runs_the_api_and_the_service(source, site, tmp_path, monkeypatch):
    target, project = site / "packages", tmp_path / "project"
    shutil.rmtree(target, ignore_errors=True)
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"
    run(sys.executable, "-m", "pip", "install", *offline, "-t", target, source(tmp_path / "source"))
    assert {path.name.split("-")[0] for path in target.iterdir()} == {"bin", "evenblur"}
    assert (target / "evenblur/py.typed").exists()
    for path in target.rglob("*.py"):  # Numba's cache is valid for one modification time.
        os.utime(path, (0, 0))

    picture = saved(scene(), project / "a.png").read_bytes()
    (project / "app").mkdir()
    (project / "app/__init__.py").write_text('OWNER = "the project"')
    monkeypatch.chdir(project)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, (project, target))))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(site / "kernels"))

    command = str(target / "bin/evenblur")
    version, usable = run(sys.executable, "-c", USE_THE_API, target).split()
    assert (run(command, "--version"), usable) == (f"evenblur {version}\n", "True")
    with serving((command, "serve")) as service:
        for route in ("score", "equalize", "classify", "mask"):
            assert service.client.post(f"/v1/{route}", content=picture).status_code == 200
        assert service.client.get("/").status_code == 200

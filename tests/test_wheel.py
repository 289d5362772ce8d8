import subprocess
import sys
import zipfile
from pathlib import Path

from tests.pictures import encoded, scene
from tests.service import serving

ROOT = Path(__file__).parents[1]


def test_the_wheel_serves_from_outside_the_checkout(tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.chdir(tmp_path / "site")
    code = f"import evenblur.cli.main as m; assert {str(tmp_path)!r} in m.__file__; m.main()"
    with serving((sys.executable, "-c", code, "serve")) as service:
        for route in ("score", "equalize", "classify", "mask"):
            assert service.client.post(f"/v1/{route}", content=encoded(scene())).status_code == 200
        assert service.client.get("/").status_code == 200

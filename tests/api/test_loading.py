import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from evenblur.store.registry import SHIPPED
from tests.pictures import encoded, scene
from tests.service import EVENBLUR, serving

PICTURE = encoded(scene(120, 160))


def reload(service, outcome):
    """Send SIGHUP, and wait until the log tells of this outcome."""
    service.process.send_signal(signal.SIGHUP)
    deadline = time.monotonic() + 300
    while outcome not in service.log.read_text():
        assert service.process.poll() is None
        assert time.monotonic() < deadline, service.log.read_text()
        time.sleep(0.05)


@pytest.mark.parametrize(
    "command", [(EVENBLUR, "serve"), (sys.executable, "-m", "uvicorn", "app.main:app")]
)
def test_sighup_takes_up_new_models_unless_one_is_bad(command, models_dir):
    mine = models_dir / "texture/mine"
    shutil.copytree(SHIPPED / "texture/materials-equalized/1", mine / "1")
    with serving(command, models_dir=models_dir) as service, ThreadPoolExecutor(1) as sender:

        def model():
            return service.client.post("/v1/classify?model=mine", content=PICTURE).json()["model"]

        shutil.copytree(mine / "1", mine / "2")
        (mine / "active").write_text("2")
        seen = [model()]
        reloading = sender.submit(reload, service, "reloaded the models")
        while not reloading.done():
            seen.append(model())
        reloading.result()
        seen.append(model())
        assert (seen[0], seen[-1], sorted(seen)) == ("mine/1", "mine/2", seen)

        shutil.copytree(mine / "1", mine / "3")
        (mine / "3/blur.onnx").write_bytes(b"cut")
        (mine / "active").write_text("3")
        reload(service, "mine/3/blur.onnx fails its checksum")
        assert model() == "mine/2"
        assert service.client.get("/v1/models/texture/mine").json()["versions"] == [1, 2]

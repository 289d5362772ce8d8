import re
import shutil

import pytest

from evenblur.store.registry import SHIPPED
from tests.api.problems import assert_problem
from tests.pictures import encoded, scene
from tests.service import free_port, serving


@pytest.fixture
def mine(models_dir):
    """A profile of the user's, in two versions."""
    for version, source in enumerate(("light", "strong"), 1):
        shutil.copytree(SHIPPED / f"profile/{source}/1", models_dir / f"profile/mine/{version}")
    return models_dir / "profile/mine"


def test_use_switches_the_active_version(cli, mine):
    assert re.search(r"profile/mine +1 +1,2", cli("models").stdout)
    cli("models", "use", "profile/mine", 2)
    assert re.search(r"profile/mine +2 +1,2", cli("models").stdout)
    assert "1, 2" in cli("models", "use", "profile/mine", 3, status=1).stderr
    assert "KIND/NAME" in cli("models", "use", "mine", 1, status=1).stderr


def test_a_damaged_active_version_stops_the_start(cli, mine):
    (mine / "1/manifest.json").write_text("{")
    assert "mine/1/manifest.json" in cli("serve", "--port", free_port(), status=1).stderr


def test_a_damaged_inactive_version_is_reported_and_left_out(cli, mine, models_dir):
    (mine / "2/manifest.json").write_text("{")
    report = cli("models", "check", status=1).stdout
    assert re.search(r"profile/mine +1 +ok", report)
    assert "mine/2/manifest.json" in report
    cli("models", "use", "profile/mine", 2, status=1)
    with serving(models_dir=models_dir) as service:
        picture = encoded(scene())
        assert service.client.post("/v1/equalize?profile=mine", content=picture).status_code == 200
        reply = service.client.post("/v1/equalize?profile=mine&version=2", content=picture)
        assert_problem(reply, 404, "unknown-model")

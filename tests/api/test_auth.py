import sys

import pytest
from fastapi import Depends, FastAPI, HTTPException
from fastapi.testclient import TestClient

from evenblur.api.routes import pictures, sequences
from tests.api.problems import assert_problem
from tests.pictures import encoded, scene
from tests.service import serving


@pytest.fixture(scope="module")
def locked():
    """Started as `uvicorn app.main:app`, which so gets its test too."""
    with serving((sys.executable, "-m", "uvicorn", "app.main:app"), api_key="sesame") as service:
        yield service.client


@pytest.mark.parametrize("sent", [b"", b"Bearer", b"Bearer sesam", b"Basic sesame", b"Bearer \xe9"])
def test_only_the_key_opens_the_service(locked, sent):
    for route in (
        "score",
        "equalize",
        "classify",
        "features",
        "mask",
        "picture",
        "frames",
        "batch",
    ):
        reply = locked.post(f"/v1/{route}?unknown=1", headers={"Authorization": sent})
        assert_problem(reply, 401, "unauthorized")
    assert reply.headers["WWW-Authenticate"] == "Bearer"
    for route in ("/v1/models", "/v1/profiles", "/metrics"):
        assert locked.get(route, headers={"Authorization": sent}).status_code == 401


def test_the_key_opens_it(locked):
    headers = {"Authorization": "Bearer sesame"}
    assert locked.post("/v1/score", content=encoded(scene()), headers=headers).json()["usable"]


@pytest.mark.parametrize("route", ["/healthz", "/readyz", "/", "/docs", "/openapi.json"])
def test_probes_and_pages_stay_open(locked, route):
    assert locked.get(route).status_code == 200


@pytest.mark.parametrize("router", [pictures.router, sequences.router])
def test_a_dependency_guards_every_route(router):
    async def refuse():
        raise HTTPException(403)

    app = FastAPI()
    app.include_router(router, dependencies=[Depends(refuse)])
    with TestClient(app) as client:
        assert {client.post(route.path).status_code for route in router.routes} == {403}

import json
import re

from tests.api.conformance import check_conformance
from tests.media import samples
from tests.pictures import scene


def test_replies_keep_to_the_document(service):
    result = check_conformance(service, examples=8)
    assert result.returncode == 0, result.stdout


def test_the_docs_page_loads_nothing_from_elsewhere(client):
    sources = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert len(sources) >= 2
    for source in sources:
        assert source.startswith("/")
        assert client.get(source).status_code == 200


def replies(client, route):
    return client.get("/openapi.json").json()["paths"][route]["post"]["responses"]


def test_each_error_shows_its_own_example(client):
    errors = replies(client, "/v1/score")
    del errors["200"]
    for status, reply in errors.items():
        assert reply["content"]["application/problem+json"]["example"]["status"] == int(status)


def test_the_examples_of_frames_are_lines_that_it_sends(client):
    examples = replies(client, "/v1/frames")["200"]["content"]["application/x-ndjson"]["examples"]
    sent = client.post("/v1/frames", content=samples.video([scene()])).text.splitlines()
    for name, line in zip(("frame", "summary"), sent, strict=True):
        assert list(json.loads(examples[name]["value"])) == list(json.loads(line))


def test_a_generated_client_takes_all_but_json_as_bytes(client):
    """openapi-python-client reads every reply as the first of these two types that is listed."""
    known = ("application/json", "application/octet-stream")
    for route in ("score", "batch", "equalize", "mask", "picture", "frames"):
        types = replies(client, f"/v1/{route}")["200"]["content"]
        assert next(filter(known.__contains__, types)) == known[route not in ("score", "batch")]

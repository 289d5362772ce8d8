import numpy as np
import pytest

from tests.api.problems import assert_problem
from tests.pictures import decoded, encoded, scene

PNG = encoded(scene())
FORM = {"content-type": "multipart/form-data; boundary=cut"}
PART = b'--cut\r\nContent-Disposition: form-data; name="image"\r\n\r\n' + PNG + b"\r\n"


@pytest.mark.parametrize(
    "sent",
    [
        {"files": {"image": ("notes.txt", PNG, "text/plain")}},
        {"content": PART + b"--cut--\r\n", "headers": FORM},
        {"content": PNG, "headers": {"content-type": "application/x-www-form-urlencoded"}},
        {"content": PNG, "headers": {"content-type": "application/json"}},
        {"content": PNG, "headers": {"content-type": "multipart/form-data"}},
        {"content": [PNG[:10], PNG[10:]]},
    ],
    ids=["misnamed", "no-file-name", "curl-default", "json", "no-boundary", "chunked"],
)
def test_every_way_of_sending_gives_one_result(client, sent):
    assert client.post("/v1/score", **sent).json() == client.post("/v1/score", content=PNG).json()


def test_a_spooled_upload_arrives_whole(client):
    pixels = np.random.default_rng(0).integers(0, 256, (1300, 1300, 3), np.uint8)
    reply = client.post("/v1/picture", files={"image": encoded(pixels, ".bmp")})
    assert np.array_equal(decoded(reply.content), pixels)


@pytest.mark.parametrize(
    ("sent", "status", "code", "mentions"),
    [
        ({"files": {"file": PNG}}, 400, "no-file", "image"),
        ({"files": {"image": b""}}, 400, "no-file", "file is empty"),
        ({"content": b""}, 400, "no-file", "body is empty"),
        ({"headers": FORM}, 400, "no-file", ""),
        ({"content": PART, "headers": FORM}, 400, "bad-upload", "ends early"),
        ({"content": b"--cut\r\n\0\0", "headers": FORM}, 400, "bad-upload", "malformed"),
        ({"files": [("image", PNG)] * 2}, 422, "bad-parameter", "/v1/batch"),
        ({"files": {"image": PNG}, "data": {"max_blur": "9"}}, 422, "bad-parameter", "query"),
    ],
    ids=[
        "misplaced",
        "empty",
        "empty-body",
        "no-body",
        "cut",
        "malformed",
        "two",
        "option-in-form",
    ],
)
def test_a_bad_form_is_explained(client, sent, status, code, mentions):
    assert_problem(client.post("/v1/score", **sent), status, code, mentions)

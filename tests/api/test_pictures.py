import json

import numpy as np
import pytest

from tests.api.problems import assert_problem
from tests.media import samples
from tests.pictures import blurred, decoded, encoded, scene

ROUTES = ["score", "equalize", "classify", "features", "mask", "picture"]
SHARP = scene()
PNG = encoded(SHARP)


def test_score_tells_sharp_from_blurry(client):
    sharp = client.post("/v1/score", content=PNG).json()
    soft = client.post("/v1/score", content=encoded(blurred(SHARP, 3))).json()
    assert (sharp["width"], sharp["height"], sharp["frames"]) == (320, 240, 1)
    assert (sharp["verdict"], sharp["usable"]) == ("sharp", True)
    assert (soft["verdict"], soft["usable"]) == ("blurry", False)
    assert list(sharp["measures"]) == ["sigma", "marziliano", "crete", "contrast", "laplacian"]


def test_score_takes_its_options(client):
    query = {"measures": "sigma,crete", "max_blur": 9}
    score = client.post("/v1/score", params=query, content=encoded(blurred(SHARP, 3))).json()
    assert (list(score["measures"]), score["verdict"]) == (["sigma", "crete"], "sharp")


def test_equalize_reports_the_measure_of_what_it_returns(client):
    reply = client.post("/v1/equalize", content=PNG)
    again = client.post("/v1/score", content=reply.content).json()
    assert reply.headers["X-Blur-Profile"] == "medium"
    assert reply.headers["X-Blur-Status"] == "equalized"
    assert float(reply.headers["X-Blur-After"]) == pytest.approx(2.5, rel=0.03)
    assert again["measures"]["sigma"] == pytest.approx(float(reply.headers["X-Blur-After"]), 1e-3)


def test_equalize_returns_a_flat_picture_as_it_is(client):
    flat = np.full((64, 64), 90, np.uint8)
    reply = client.post("/v1/equalize", content=encoded(flat))
    assert (reply.headers["X-Blur-Status"], reply.headers["X-Blur-Before"]) == (
        "unreachable",
        "null",
    )
    assert np.array_equal(decoded(reply.content), flat)


@pytest.mark.parametrize("format", ["png", "tiff", "jpeg"])
def test_equalize_answers_in_each_format(client, format):
    reply = client.post("/v1/equalize", params={"format": format}, content=PNG)
    assert reply.headers["content-type"] == f"image/{format}"
    assert decoded(reply.content).shape == SHARP.shape


def test_classify_gives_probabilities_for_the_models_classes(client):
    answer = client.post("/v1/classify", content=PNG).json()
    classes = client.get("/v1/models/texture/materials").json()["classes"]
    assert list(answer["probabilities"]) == classes
    assert sum(answer["probabilities"].values()) == pytest.approx(1, abs=1e-4)
    assert answer["model"] == "materials/1"


def test_features_gives_the_vector(client):
    answer = client.post("/v1/features?descriptor=mrlbp&profile=light", content=PNG).json()
    assert len(answer["vector"]) == answer["length"] == 118


def test_mask_marks_the_blurred_half(client):
    half = np.hstack([SHARP[:, :160], blurred(SHARP, 5)[:, 160:]])
    marked = decoded(client.post("/v1/mask", content=encoded(half)).content)
    regions = client.post("/v1/mask?output=regions", content=encoded(half)).json()
    assert (marked[:, :140] == 255).mean() < 0.1
    assert (marked[:, 180:] == 255).mean() > 0.9
    assert regions["blurry_fraction"] == pytest.approx((marked == 255).mean(), abs=1e-3)


@pytest.mark.parametrize("route", ROUTES)
def test_frame_picks_a_page(client, route):
    pages = samples.tiff(blurred(SHARP, 2), SHARP)
    picked = client.post(f"/v1/{route}?frame=1", content=pages)
    alone = client.post(f"/v1/{route}", content=PNG)
    if "X-Frames" in picked.headers:
        assert (picked.headers["X-Frames"], picked.content) == ("2", alone.content)
    else:
        assert picked.json() == alone.json() | {"frames": 2}
    assert_problem(client.post(f"/v1/{route}?frame=2", content=pages), 422, "bad-parameter")


@pytest.mark.parametrize("route", [*ROUTES, "frames"])
@pytest.mark.parametrize(
    ("query", "body", "status", "code"),
    [
        ("", b"", 400, "no-file"),
        ("", b"just some text", 415, "unsupported-format"),
        ("", PNG[: len(PNG) // 2], 422, "damaged-file"),
        ("", encoded(SHARP, ".jpg")[:3000], 422, "damaged-file"),
        ("?colour=red", PNG, 422, "bad-parameter"),
    ],
    ids=["empty", "text", "cut-png", "cut-jpeg", "unknown-parameter"],
)
def test_bad_input_gets_its_problem(client, route, query, body, status, code):
    assert_problem(client.post(f"/v1/{route}{query}", content=body), status, code)


@pytest.mark.parametrize(
    ("route", "listed"),
    [
        ("equalize?profile=none-such", "contrast-medium"),
        ("features?profile=../sigma", "contrast-medium"),
        ("classify?model=none-such", "materials"),
        ("mask?model=none-such", "watershed"),
        ("score?version=7", "1"),
        ("batch?version=7", "1"),
        ("frames?version=7", "1"),
    ],
)
def test_an_unknown_model_lists_the_known(client, route, listed):
    assert_problem(client.post(f"/v1/{route}", content=PNG), 404, "unknown-model", listed)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 2), (17, 17), (40, 2000), (90, 90)])
def test_odd_pictures_are_answered_or_too_small(client, route, shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 4), np.uint8)
    for pixels in (noise[..., :3], noise.astype(np.uint16) * 257, np.zeros(shape, np.uint8)):
        reply = client.post(f"/v1/{route}", content=encoded(pixels))
        if reply.status_code != 200:
            assert_problem(reply, 422, "too-small")
        elif "X-Frames" not in reply.headers:
            json.loads(reply.text, parse_constant=pytest.fail)


def test_an_unknown_route_or_method_is_a_problem_too(client):
    assert_problem(client.get("/v2/score"), 404, "not-found")
    assert_problem(client.get("/v1/score"), 405, "method-not-allowed")


def test_measures_may_be_repeated_and_any_other_option_keeps_its_last_value(client):
    query = "measures=crete&measures=sigma,contrast&max_blur=9&max_blur=2"
    reply = client.post(f"/v1/score?{query}", content=PNG).json()
    assert (list(reply["measures"]), reply["max_blur"]) == (["crete", "sigma", "contrast"], 2)

import numpy as np
import pytest

from evenblur.errors import TooSmallError
from evenblur.media.frame import Frame
from evenblur.operations.classify import ClassifyOptions, classify
from evenblur.store.library import Library
from tests.pictures import blurred, decoded, encoded, grey, scene
from tests.texture.weaves import CLASSES, trained, weave


@pytest.fixture(scope="module")
def ask():
    library = Library(trained())
    return lambda pixels, **options: classify(
        Frame(np.ascontiguousarray(pixels, np.uint8)),
        library,
        ClassifyOptions(model="weaves", **options),
    )


@pytest.mark.parametrize("name", CLASSES)
class TestATrainedModel:
    @pytest.mark.parametrize("sigma", [0, 1.5, 3])
    def test_names_a_new_picture_in_spite_of_blur(self, ask, name, sigma):
        reply = ask(blurred(weave(name), sigma))
        assert (reply.label, reply.reason, reply.patches) == (name, None, 1)
        assert reply.confidence == reply.probabilities[name] > 0.8
        assert sum(reply.probabilities.values()) == pytest.approx(1, abs=1e-4)

    def test_copes_with_other_light(self, ask, name):
        assert ask(weave(name) * 0.65).label == name

    def test_refuses_heavy_blur(self, ask, name):
        reply = ask(blurred(weave(name), 10))
        assert (reply.label, reply.reason) == (None, "too-blurry")
        assert list(reply.probabilities) == CLASSES

    def test_a_grey_model_ignores_colour(self, ask, name):
        assert ask(weave(name)[..., None] * [1.1, 1, 0.7]).label == name

    def test_classifies_a_large_framed_picture_by_patches(self, ask, name):
        reply = ask(np.pad(weave(name, 1, 240, 320), [(30, 30), (200, 30)]))
        assert reply.label == name
        assert reply.patches >= 6


@pytest.mark.parametrize(
    "pixels",
    [
        np.random.default_rng(0).integers(256, size=(72, 72)),
        np.kron(np.indices((9, 9)).sum(axis=0) % 2 * 255, np.ones((8, 8))),
    ],
    ids=["noise", "chequers"],
)
def test_a_stranger_is_unfamiliar(ask, pixels):
    reply = ask(pixels)
    assert (reply.label, reply.reason) == (None, "unfamiliar")


@pytest.mark.parametrize("value", [0, 128, 255])
@pytest.mark.parametrize("side", [72, 300])
def test_a_flat_picture_gets_no_label(ask, value, side):
    assert ask(np.full((side, side), value)).label is None


def test_with_no_sharp_region_a_picture_is_too_blurry(ask):
    reply = ask(blurred(scene(), 6), region="sharp")
    assert (reply.label, reply.reason) == (None, "too-blurry")
    assert list(reply.probabilities) == CLASSES


@pytest.mark.parametrize("region", ["all", "sharp"])
def test_a_tiny_picture_is_too_small(ask, region):
    with pytest.raises(TooSmallError):
        ask(weave("dots", 0, 20, 60), region=region)


class TestOverHttp:
    @pytest.mark.parametrize("model", ["materials", "materials-equalized"])
    def test_a_shipped_model_answers(self, client, model):
        reply = client.post(
            "/v1/classify", params={"model": model}, content=encoded(scene())
        ).json()
        assert reply["model"] == f"{model}/1"
        assert len(reply["probabilities"]) == 10
        assert (reply["label"] is None) != (reply["reason"] is None)

    def test_a_model_sees_the_pixels_that_equalize_returns(self, client):
        original = encoded(grey(scene(200, 200)))
        equalized = client.post("/v1/equalize?profile=contrast-strong", content=original).content
        assert not np.array_equal(decoded(original), decoded(equalized))
        first, second = (
            client.post("/v1/classify?model=materials-equalized", content=file).json()
            for file in (original, equalized)
        )
        assert first == second

from typing import get_args

import numpy as np
import pytest

from evenblur.defaults import DescriptorName
from evenblur.media.frame import Frame
from evenblur.texture.descriptors import DESCRIPTORS
from tests.pictures import blurred, encoded, scene

LENGTHS = {"multiscale": 484, "mrlbp": 118, "elbp": 256, "mfs": 75, "ecm": 64, "lpq": 256}


@pytest.fixture
def vector(client):
    def post(file, **options):
        return np.array(client.post("/v1/features", params=options, content=file).json()["vector"])

    return post


def test_every_descriptor_is_on_offer():
    assert list(get_args(DescriptorName)) == list(DESCRIPTORS) == list(LENGTHS)


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_returns_the_descriptor(vector, name):
    served = vector(encoded(scene()), descriptor=name, area="full")
    assert len(served) == LENGTHS[name]
    assert served == pytest.approx(DESCRIPTORS[name](Frame(scene()), None), abs=1e-5)


def test_a_profile_is_the_same_as_equalizing_first(client, vector):
    original = encoded(scene())
    equalized = client.post("/v1/equalize?profile=medium", content=original).content
    assert vector(original, profile="medium") == pytest.approx(vector(equalized))


def test_a_border_is_left_out(vector):
    clean = vector(encoded(scene()), descriptor="mrlbp")
    framed = encoded(np.pad(scene(), [(40, 40), (80, 40), (0, 0)]))
    assert abs(vector(framed, descriptor="mrlbp") - clean).max() < 0.01
    assert abs(vector(framed, descriptor="mrlbp", area="full") - clean).max() > 0.1


def test_the_sharp_region_resembles_the_sharp_picture(vector):
    picture = scene()
    clean = vector(encoded(picture), descriptor="mrlbp")
    picture[:, :160] = blurred(picture, 5)[:, :160]
    whole, sharp = (
        abs(vector(encoded(picture), descriptor="mrlbp", region=region) - clean).sum()
        for region in ("all", "sharp")
    )
    assert sharp < whole / 2


def test_with_no_sharp_region_there_is_no_vector(client):
    reply = client.post("/v1/features?region=sharp", content=encoded(blurred(scene(), 6)))
    assert (reply.status_code, reply.json()["code"]) == (422, "too-small")
    assert "region=all" in reply.json()["detail"]


def test_a_version_needs_a_profile(client):
    reply = client.post("/v1/features?version=1", content=encoded(scene()))
    assert (reply.status_code, reply.json()["code"]) == (422, "bad-parameter")

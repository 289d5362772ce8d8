import numpy as np
import pytest

from evenblur.blur.area import Area
from evenblur.blur.sigma.tiles import MAX_TILES, TILE, View, place_tiles


def corners_of(luma):
    return place_tiles(View.of(Area(luma)))


@pytest.mark.parametrize("shape", [(32, 32), (101, 101), (384, 512), (40, 9000), (3000, 4000)])
def test_tiles_are_bounded_in_number_and_lie_in_the_picture(shape):
    corners = corners_of(np.zeros(shape, np.uint8))
    assert 1 <= len(corners) <= MAX_TILES
    assert (corners >= 0).all()
    assert (corners + TILE <= np.maximum(shape, TILE)).all()


def test_a_small_picture_is_covered():
    covered = np.zeros((200, 300), bool)
    for top, left in corners_of(covered.astype(np.uint8)):
        covered[top : top + TILE, left : left + TILE] = True
    assert covered.all()


def test_a_tile_finds_the_only_detail_in_a_large_picture():
    luma = np.zeros((2000, 3000), np.uint8)
    luma[1110:1130, 1710:1730] = 200
    assert any(luma[top : top + TILE, left : left + TILE].any() for top, left in corners_of(luma))

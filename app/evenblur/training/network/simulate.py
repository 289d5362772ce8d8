"""Drawing many examples, on all cores."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from evenblur.parallel import cores, serve_parent
from evenblur.progress import track
from evenblur.training.simulation.chance import Chance

Example = TypeVar("Example")

_draw: Callable[[Chance], Any]  # in a worker


def simulate(draw: Callable[[Chance], Example], count: int, *seed: int) -> list[Example]:
    """It uses processes: simulation is many small steps, which threads would take in turn."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(cores(), context, _receive, (draw,)) as pool:
        seeds = ((*seed, index) for index in range(count))
        return list(track(pool.map(_work, seeds, chunksize=25), "Simulating", count))


def _receive(draw: Callable[[Chance], Any]) -> None:
    global _draw
    _draw = draw
    serve_parent()


def _work(seed: tuple[int, ...]) -> Any:
    return _draw(Chance(*seed))

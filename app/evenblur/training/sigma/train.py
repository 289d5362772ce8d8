"""From a folder of sharp pictures to a σ model."""

import math
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np

from evenblur import defaults
from evenblur.blur.sigma.features import FEATURE_VERSION
from evenblur.errors import DataSetError
from evenblur.files import find_pictures, read_frame
from evenblur.parallel import cores, parallel_map, serve_parent
from evenblur.progress import say, track
from evenblur.store.manifest import Draft
from evenblur.store.onnx_model import OnnxModel
from evenblur.store.sigma import WEIGHTS, SigmaRecipe
from evenblur.training.sigma.examples import Example, draw_example
from evenblur.training.sigma.fit import fit
from evenblur.training.sigma.network import to_onnx
from evenblur.training.sigma.sources import MIN_SIDE, Source, prepare
from evenblur.training.sigma.threshold import Errors, best_threshold
from evenblur.training.simulation.chance import Chance

MAX_SOURCES = 1000  # every worker holds them all
HELD_OUT = 0.12  # of each folder: its last files, so that a video's neighbours stay together
VALIDATION_SCENES = 0.05  # as a share of the training scenes
CLEARLY_SHARP, CLEARLY_BLURRY = 1.0, 2.5  # pixels of σ

_sources: list[Sequence[Source]] = []  # in a worker: those for training, and those held out


def train_sigma(folder: Path, recipe: SigmaRecipe, seed: int) -> Draft:
    parts = read_sources(folder)
    # Simulation is many small steps, which threads would have to take in turn.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(cores(), context, _receive, parts) as pool:

        def simulate(part: int, count: int) -> list[Example]:
            jobs = ((seed, part, index) for index in range(count))
            return list(track(pool.map(_draw, jobs, chunksize=50), "Simulating", count))

        training = simulate(0, recipe.scenes)
        validation = simulate(1, max(round(VALIDATION_SCENES * recipe.scenes), 100))
    weights = to_onnx(fit(training, recipe.epochs, np.random.default_rng(seed)))
    return Draft(
        recipe=recipe,
        feature_version=FEATURE_VERSION,
        images=sum(map(len, parts)),
        weights={WEIGHTS: weights},
        evaluation=_validate(OnnxModel(weights), validation),
    )


def read_sources(folder: Path) -> tuple[list[Source], list[Source]]:
    """Those to train on, and those held out."""
    paths = find_pictures(folder)
    paths = paths[:: math.ceil(len(paths) / MAX_SOURCES) or 1]
    prepared = parallel_map(lambda path: prepare(read_frame(path).luma), paths)
    kept = [pair for pair in zip(paths, prepared, strict=True) if pair[1] is not None]
    if len(kept) < 2:
        raise DataSetError(
            f"{folder} needs at least 2 sharp pictures of {MIN_SIDE} pixels a side or more."
        )
    if len(kept) < len(paths):
        say(f"Left out {len(paths) - len(kept)} pictures that are too small or not sharp.")
    training, held_out = [], []
    for _, members in groupby(kept, lambda pair: pair[0].parent):
        sources = [source for _, source in members if source is not None]
        split = len(sources) - round(HELD_OUT * len(sources))
        training += sources[:split]
        held_out += sources[split:]
    return (training, held_out) if held_out else (training[:-1], training[-1:])


def _receive(*parts: Sequence[Source]) -> None:
    _sources.extend(parts)
    serve_parent()


def _draw(job: tuple[int, int, int]) -> Example:
    return draw_example(_sources[job[1]], Chance(*job))


def _validate(network: OnnxModel, examples: Sequence[Example]) -> dict[str, float]:
    """On scenes from the held-out pictures, with every simulated defect."""
    examples = [each for each in examples if math.isfinite(each.log_sigma)]
    true = np.exp([each.log_sigma for each in examples])
    found = np.array([network.run(each.features)[0][0] for each in examples])
    clear = (true <= CLEARLY_SHARP) | (true >= CLEARLY_BLURRY)
    blurry = true[clear] >= CLEARLY_BLURRY
    errors = Errors.of(found[clear] > defaults.MAX_BLUR, blurry)
    figures = {
        "median_error": np.median(abs(found - true)),
        "median_relative_error": np.median(abs(found / true - 1)),
        "best_max_blur": best_threshold(found[clear], blurry),
        "max_blur": defaults.MAX_BLUR,
        **vars(errors),
    }
    return {"scenes": len(examples)} | {
        name: round(float(value), 3) for name, value in figures.items()
    }

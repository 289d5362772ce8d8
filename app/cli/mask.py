"""Masks: making them, and training and evaluating their models."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from app import defaults
from app.cli import common
from app.cli.common import UNSTATED, AreaOption, AsJson, Folder, Output, Seed, Version
from app.defaults import MaskOutput

NETWORK_STEPS = 9000

Model = Annotated[str, Option(help="The mask model.")]
Clustering = Annotated[
    str, Option(help="How colours are grouped, for seeds and run lengths: k-means or mean-shift.")
]


def mask(
    paths: common.Paths,
    destination: Annotated[Path, Option("-o", metavar="PATH", help="Where to write.")],
    model: Model = defaults.MASK_MODEL,
    version: Version = None,
    output: Annotated[MaskOutput, Option(help="What to write; regions is JSON.")] = "mask",
    min_confidence: Annotated[
        float, Option(help="Mark a region only at or above this probability of blur.")
    ] = defaults.MIN_CONFIDENCE,
    area: AreaOption = defaults.AREA,
    frame: common.FrameOption = 0,
    as_json: AsJson = False,
) -> None:
    """Mark the blurry regions of pictures. A folder's tree is mirrored."""
    from app.files import mirror, open_path, write_whole
    from app.media.encode import encode
    from app.operations import mask as operation
    from app.store.library import Library

    options = operation.MaskOptions(
        model=model, version=version, output=output, min_confidence=min_confidence, area=area
    )
    library = Library()
    library.mask(model, version)
    targets = dict(mirror(paths, destination, ".json" if output == "regions" else ".png"))

    def work(path: Path) -> dict[str, Any]:
        with open_path(path) as media:
            result = operation.mask(media.frame(frame, colour=True), library, options)
        if isinstance(result, operation.Regions):
            write_whole(targets[path], result.model_dump_json().encode())
        else:
            write_whole(targets[path], encode(result, "png"))
        return {"output": str(targets[path])}

    common.present(common.each_file(list(targets), work, "Masking"), ["output"], as_json=as_json)


def train(
    folder: Folder,
    name: common.Name,
    segmenter: Annotated[str | None, Option(help="superpixels, watershed or pyramid.")] = None,
    descriptors: Annotated[
        str | None,
        Option(
            help="network (the default with superpixels); paper; selected, its ten best values; "
            "or extended, with wavelets and neighbours (the default otherwise)."
        ),
    ] = None,
    classifier: Annotated[
        str | None,
        Option(
            help="tree (its rules are printed), bagged-trees, ann, bagged-anns, svm, adaboost or "
            "logistic. By default the best for the descriptors."
        ),
    ] = None,
    clustering: Clustering = "k-means",
    network: Annotated[
        Path | None,
        Option(
            exists=True, dir_okay=False, help="A file from `train network`, not the shipped one."
        ),
    ] = None,
    seed: Seed = 0,
    into: common.Into = None,
    credit: common.Credit = UNSTATED,
    terms: common.Terms = UNSTATED,
) -> None:
    """Fit a mask model to DIR/images/ and DIR/masks/, where white is blurry."""
    from functools import partial

    from app.training.mask.train import RULES, train_mask

    choices = {"segmenter": segmenter, "descriptors": descriptors, "classifier": classifier}
    fit = partial(train_mask, folder, **choices, clustering=clustering, network=network, seed=seed)
    draft = common.save("mask", name, fit, into=into, credit=credit, terms=terms)
    print(draft.weights.get(RULES, b"").decode(), end="")
    common.print_table(["validation", "value"], draft.evaluation.items())


def train_network(
    folder: Folder,
    photos: Annotated[
        Path, Option(exists=True, file_okay=False, help="Photos that are sharp all over.")
    ],
    tissue: Annotated[Path, Option(exists=True, file_okay=False, help="Sharp tissue.")],
    output: Output,
    soft: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="A list of photos to leave out, one name a line."),
    ] = None,
    stress: Annotated[
        str | None, Option(help="Pictures to learn more from, as a pattern such as 'motion*'.")
    ] = None,
    steps: Annotated[int, Option(min=1, help="Batches to learn from.")] = NETWORK_STEPS,
    seed: Seed = 0,
) -> None:
    """Train the blur network on DIR/images/ and DIR/masks/, for `train mask --network`."""
    from app.files import write_whole
    from app.training.network import train

    output.parent.mkdir(parents=True, exist_ok=True)
    left_out = soft.read_text(encoding="utf-8-sig").splitlines() if soft else []
    network = train.train_network(
        folder, photos, tissue, soft=left_out, stress=stress, steps=steps, seed=seed
    )
    write_whole(output, network)


def evaluate(
    folder: Folder,
    model: Model = defaults.MASK_MODEL,
    version: Version = None,
    area: AreaOption = defaults.AREA,
    figures: common.Figures = None,
    as_json: AsJson = False,
) -> None:
    """Measure a mask model against DIR/images/ and DIR/masks/, where white is blurry."""
    from app.operations.mask import MaskOptions
    from app.store.library import Library
    from app.training.mask.dataset import find_pairs
    from app.training.mask.evaluate import score_pairs
    from app.training.mask.metrics import summarize

    pairs, library = find_pairs(folder), Library()
    label = library.mask(model, version).label
    options = MaskOptions(model=model, version=version, area=area)
    scores = score_pairs(pairs, library, options)
    if as_json:
        print(json.dumps({"model": label, **summarize(scores)}))
    else:
        common.print_table(["model", label], summarize(scores).items())
    if figures:
        from app.training.mask.figures import draw

        draw(figures, pairs, scores, library, options)


def reproduce(
    folder: Folder,
    output: Output,
    regions: Annotated[int, Option(min=100, help="How many regions to sample.")] = 3000,
    clustering: Clustering = "k-means",
    seed: Seed = 0,
) -> None:
    """Cross-validate the classifiers of Da Rugna and Konik on DIR/images/ and DIR/masks/."""
    from app.training.experiments import regions as experiment

    rows = experiment.reproduce(folder, output, regions=regions, clustering=clustering, seed=seed)
    common.print_table(experiment.Row._fields, rows)

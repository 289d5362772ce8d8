"""`evenblur train`: a command for each kind of model."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from evenblur import defaults
from evenblur.cli.arguments import (
    UNSTATED,
    Clustering,
    Credit,
    Folder,
    Into,
    Labels,
    Name,
    Output,
    Seed,
    Terms,
)
from evenblur.cli.drafts import save
from evenblur.cli.evaluate import print_texture_report
from evenblur.cli.output import print_table
from evenblur.defaults import (
    DescriptorName,
)
from evenblur.progress import say

NO_PROFILE = "none"
NETWORK_STEPS = 20_000

Tissue = Annotated[Path | None, Option(exists=True, file_okay=False, help="Sharp tissue.")]
Graded = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, help="A CSV of real frames: file, group, grade, cause."),
]
Scenes = Annotated[int, Option(min=100, help="How many pictures to simulate.")]
Epochs = Annotated[int, Option(min=1, help="Passes over them.")]


def area(
    folder: Folder,
    name: Name,
    tissue: Tissue = None,
    graded: Graded = None,
    scenes: Scenes = 30_000,
    epochs: Epochs = 5,
    seed: Seed = 0,
    into: Into = None,
    credit: Credit = UNSTATED,
    terms: Terms = UNSTATED,
) -> None:
    """Train the network that finds the field of view, on screens made from sharp pictures."""
    from evenblur.store.area import AreaRecipe
    from evenblur.training.area.train import train_area
    from evenblur.training.simulation.sources import Sources

    recipe = AreaRecipe(scenes=scenes, epochs=epochs)
    make = partial(train_area, Sources.read(folder, tissue, graded), recipe, seed)
    draft = save("area", name, make, into=into, credit=credit, terms=terms)
    print_table(["held out", "value"], draft.evaluation.items())


def sigma(
    folder: Folder,
    name: Name,
    tissue: Tissue = None,
    graded: Graded = None,
    scenes: Scenes = 110_000,
    epochs: Epochs = 20,
    seed: Seed = 0,
    into: Into = None,
    credit: Credit = UNSTATED,
    terms: Terms = UNSTATED,
) -> None:
    """Train the σ estimator on sharp pictures, and with --graded the verdict on scopes too."""
    from evenblur.store.library import Library
    from evenblur.store.sigma import SigmaRecipe
    from evenblur.training.sigma.train import train_sigma
    from evenblur.training.simulation.sources import Sources

    recipe = SigmaRecipe(scenes=scenes, epochs=epochs)
    make = partial(train_sigma, Sources.read(folder, tissue, graded), Library(), recipe, seed)
    draft = save("sigma", name, make, into=into, credit=credit, terms=terms)
    print_table(["held out", "value"], draft.evaluation.items())


def verdict(
    labels: Labels,
    name: Name,
    into: Into = None,
    credit: Credit = UNSTATED,
    terms: Terms = UNSTATED,
) -> None:
    """Fit the verdict to your scopes and taste, from 40 or more pictures to keep or retake."""
    from evenblur.store.library import Library
    from evenblur.training.verdict.threshold import MIN_GAIN, Errors
    from evenblur.training.verdict.train import train_verdict

    make = partial(train_verdict, labels, Library())
    rates = save("sigma", name, make, into=into, credit=credit, terms=terms).evaluation
    header = ["model", "keeps refused", "retakes passed"]
    print_table(header, ([when, *errors.values()] for when, errors in rates.items()))
    say("The rates after are cross-validated by group.")
    if Errors(**rates["after"]).mean > Errors(**rates["before"]).mean - MIN_GAIN:
        say("It gains nothing over the default model. Keep that, or label more pictures.")
    else:
        say(f"To use it: EVENBLUR_SCORE_MODEL={name}, with EVENBLUR_MAX_BLUR unset.")


def texture(
    folder: Folder,
    name: Name,
    descriptor: Annotated[DescriptorName, Option(help="The descriptor.")] = defaults.DESCRIPTOR,
    profile: Annotated[str, Option(help="Equalize to this profile first.")] = NO_PROFILE,
    augment: Annotated[
        bool,
        Option(
            help="Learn from blurred, turned, rescaled and relit copies too. Without them the "
            "classifier is the paper's linear SVM."
        ),
    ] = True,
    seed: Seed = 0,
    into: Into = None,
    credit: Credit = UNSTATED,
    terms: Terms = UNSTATED,
) -> None:
    """Fit a texture model to DIR/<class>/[<group>/]<image>. Validation never splits a group."""
    from evenblur.store.library import Library
    from evenblur.training.texture.train import train_texture

    fit = partial(
        train_texture,
        folder,
        Library(),
        descriptor=descriptor,
        profile=None if profile == NO_PROFILE else profile,
        augment=augment,
        seed=seed,
    )
    print_texture_report(
        save("texture", name, fit, into=into, credit=credit, terms=terms).evaluation
    )


def mask(
    folder: Folder,
    name: Name,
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
    follow_score: Annotated[
        bool, Option("--follow-score", help="Make its masks agree with the score.")
    ] = False,
    seed: Seed = 0,
    into: Into = None,
    credit: Credit = UNSTATED,
    terms: Terms = UNSTATED,
) -> None:
    """Fit a mask model to DIR/images/ and DIR/masks/, where white is blurry."""
    from evenblur.training.mask.train import RULES, train_mask

    choices = {"segmenter": segmenter, "descriptors": descriptors, "classifier": classifier}
    fit = partial(
        train_mask,
        folder,
        **choices,
        clustering=clustering,
        network=network,
        follow_score=follow_score,
        seed=seed,
    )
    draft = save("mask", name, fit, into=into, credit=credit, terms=terms)
    print(draft.weights.get(RULES, b"").decode(), end="")
    print_table(["validation", "value"], draft.evaluation.items())


def network(
    folder: Folder,
    photos: Annotated[
        Path, Option(exists=True, file_okay=False, help="Photos that are sharp all over.")
    ],
    tissue: Annotated[Path, Option(exists=True, file_okay=False, help="Sharp tissue.")],
    output: Output,
    graded: Graded = None,
    everyday: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="Whole scenes taken as sharp.")
    ] = None,
    start: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A network to train further.")
    ] = None,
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
    from evenblur.files import check_outputs, write_whole
    from evenblur.training.mask.train_network import train_network

    check_outputs(
        [output], [folder, photos, tissue, *filter(None, [soft, graded, start])], replace=True
    )
    network = train_network(
        folder,
        photos,
        tissue,
        graded=graded,
        everyday=everyday,
        start=start,
        soft=soft,
        stress=stress,
        steps=steps,
        seed=seed,
    )
    write_whole(output, network)

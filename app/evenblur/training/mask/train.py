"""Fitting a mask model to a folder of pictures and masks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from sklearn.model_selection import GroupShuffleSplit

from evenblur import defaults
from evenblur.errors import DataSetError
from evenblur.progress import say
from evenblur.regions.pipeline import Pipeline, check_choice
from evenblur.store.library import Library
from evenblur.store.manifest import Draft
from evenblur.store.mask import CLASSIFIER, NETWORK, MaskModel, MaskRecipe
from evenblur.store.onnx_model import OnnxModel
from evenblur.training.mask.classifiers import CLASSIFIERS, export, fit
from evenblur.training.mask.dataset import Pair, find_pairs
from evenblur.training.mask.metrics import score_picture, summarize
from evenblur.training.mask.rules import rules
from evenblur.training.mask.samples import Samples, collect, most_correlated

RULES = "rules.txt"
LEARNED = "learned"  # the key, in a network's metadata, of its training pictures' fingerprints
VALIDATION_SHARE = 0.2  # of the groups
FEWEST_UNSEEN = 20  # pictures


class DescriptorSet(NamedTuple):
    """Descriptors, and the segmenter and classifier that suit them best."""

    families: tuple[str, ...]
    context: bool = False
    selected: int | None = None  # keep only so many values
    segmenter: str = "watershed"
    classifier: str = "bagged-anns"

    def choose(self, samples: Samples) -> list[str]:
        """The columns to learn from."""
        prefixes = (*self.families, "around") if self.context else self.families
        names = [name for name in samples.names if name.startswith(prefixes)]
        return most_correlated(samples, names, self.selected) if self.selected else names


_PAPER = ("moments", "runs", "diffusion", "fourier")
DESCRIPTOR_SETS = {
    "network": DescriptorSet(("network",), True, segmenter="superpixels", classifier="logistic"),
    "paper": DescriptorSet(_PAPER),
    "selected": DescriptorSet(_PAPER, selected=10),
    "extended": DescriptorSet((*_PAPER, "wavelets"), context=True),
}


def train_mask(
    folder: Path,
    *,
    descriptors: str | None = None,
    segmenter: str | None = None,
    classifier: str | None = None,
    clustering: str = "k-means",
    network: Path | None = None,
    follow_score: bool = False,
    seed: int = 0,
) -> Draft:
    """`network` is a file from `train network`; without it, the default model's is taken."""
    descriptors = descriptors or ("network" if segmenter in (None, "superpixels") else "extended")
    check_choice("descriptor set", descriptors, DESCRIPTOR_SETS)
    chosen = DESCRIPTOR_SETS[descriptors]
    classifier = classifier or chosen.classifier
    check_choice("classifier", classifier, CLASSIFIERS)
    pipeline = Pipeline(
        segmenter=segmenter or chosen.segmenter,
        clustering=clustering,
        descriptors=chosen.families,
        context=chosen.context,
    )
    pairs, weights, run_network = find_pairs(folder), {}, None
    if "network" in chosen.families:
        weights[NETWORK] = (
            network.read_bytes()
            if network
            else Library().weights("mask", defaults.MASK_MODEL)[NETWORK]
        )
        run_network = OnnxModel(weights[NETWORK]).run
        pairs = _unseen(pairs, weights[NETWORK])
    held_out = _hold_out(pairs, seed)
    samples = collect(pairs, pipeline, Library().area_finder(), run_network)

    def learn(samples: Samples) -> tuple[Any, list[str]]:
        columns = chosen.choose(samples)
        return fit(classifier, samples, columns, seed), columns

    say("Validating")
    held = np.isin(samples.picture, held_out)
    evaluation = validate(*learn(samples[~held]), samples[held])
    say("Fitting to all pictures")
    estimator, columns = learn(samples)
    weights[CLASSIFIER] = export(estimator)
    if classifier == "tree":
        weights[RULES] = rules(estimator, columns).encode()
    return Draft(
        recipe=MaskRecipe(
            **pipeline.model_dump(),
            classifier=classifier,
            columns=columns,
            follows_score=follow_score,
        ),
        feature_version=MaskModel.FEATURE_VERSION,
        images=len(pairs),
        classes=("sharp", "blurry"),
        weights=weights,
        evaluation=evaluation,
    )


def validate(estimator: Any, columns: Sequence[str], samples: Samples) -> dict[str, float]:
    """The figures of the masks that the estimator would paint."""
    probability = estimator.predict_proba(samples.columns(columns))[:, 1]
    blurry = samples.area * samples.blurry_share
    sharp = samples.area - blurry
    pictures = (samples.picture == picture for picture in np.unique(samples.picture))
    return summarize([score_picture(probability[of], sharp[of], blurry[of]) for of in pictures])


def _hold_out(pairs: Sequence[Pair], seed: int) -> list[int]:
    groups = [pair.group for pair in pairs]
    if len(set(groups)) < 2:
        raise DataSetError("Validation needs at least two pictures, in different groups if any.")
    splitter = GroupShuffleSplit(1, test_size=VALIDATION_SHARE, random_state=seed)
    return next(splitter.split(groups, groups=groups))[1].tolist()


def _unseen(pairs: list[Pair], network: bytes) -> list[Pair]:
    """The network is too sure of the pictures that it learned from, so others teach better."""
    metadata = {entry.key: entry.value for entry in onnx.load_from_string(network).metadata_props}
    learned = set(metadata.get(LEARNED, "").split())
    unseen = [pair for pair in pairs if pair.fingerprint() not in learned]
    if len(unseen) == len(pairs):
        return pairs
    enough = len(unseen) >= FEWEST_UNSEEN
    say(
        f"The network learned from {len(pairs) - len(unseen)} of these pictures, so "
        + ("they are left out." if enough else "validation will flatter the model.")
    )
    return unseen if enough else pairs

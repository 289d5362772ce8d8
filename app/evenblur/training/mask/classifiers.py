"""Region classifiers: the paper's six, and logistic regression for the network's few values."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import skl2onnx
from joblib import parallel_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from evenblur.errors import DataSetError
from evenblur.parallel import cores
from evenblur.training.mask.samples import Samples

BAGS = 10  # as in Quinlan's "Bagging, boosting, and C4.5"
FEWEST_REGIONS = 10  # of each class
_TREE = {"criterion": "entropy", "min_samples_leaf": 5}


class Classifier(NamedTuple):
    make: Callable[[int], Any]  # from a seed to an unfitted estimator
    most_regions: int = 20_000  # more cost time and add little


def _tree(seed: int) -> Any:
    return DecisionTreeClassifier(**_TREE, max_leaf_nodes=32, random_state=seed)


def _bagged_trees(seed: int) -> Any:
    """A forest whose trees see every column is plain bagging."""
    return RandomForestClassifier(
        BAGS, **_TREE, max_features=None, n_jobs=cores(), random_state=seed
    )


def _network(seed: int) -> Any:
    return MLPClassifier((16,), solver="lbfgs", alpha=10, max_iter=60, random_state=seed)


def _bagged_networks(seed: int) -> Any:
    return _scaled(BaggingClassifier(_network(seed), BAGS, n_jobs=cores(), random_state=seed))


def _logistic(_: int) -> Any:
    return _scaled(LogisticRegression())


def _scaled(estimator: Any) -> Any:
    return make_pipeline(StandardScaler(), estimator)


CLASSIFIERS = {
    "tree": Classifier(_tree),
    "bagged-trees": Classifier(_bagged_trees),
    "ann": Classifier(lambda seed: _scaled(_network(seed))),
    "bagged-anns": Classifier(_bagged_networks),
    "svm": Classifier(lambda _: _scaled(CalibratedClassifierCV(SVC(), cv=2, ensemble=False)), 5000),
    "adaboost": Classifier(lambda seed: AdaBoostClassifier(random_state=seed)),
    "logistic": Classifier(_logistic, 200_000),
}


def fit(name: str, samples: Samples, columns: Sequence[str], seed: int) -> Any:
    samples = samples.draw(CLASSIFIERS[name].most_regions, seed)
    sharp, blurry = np.bincount(samples.blurry, minlength=2)
    if min(sharp, blurry) < FEWEST_REGIONS:
        raise DataSetError(
            f"The masks give {sharp} sharp and {blurry} blurry regions to learn from. Add pictures "
            f"until there are at least {FEWEST_REGIONS} of each; white is blurry."
        )
    # Labelled by one of its pixels at random, a region teaches the probability that a pixel has.
    by_pixel = np.random.default_rng(seed).random(len(samples)) < samples.blurry_share
    labels = by_pixel if name == "logistic" else samples.blurry
    with warnings.catch_warnings(), parallel_config(backend="threading"):
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is meant
        estimator = CLASSIFIERS[name].make(seed)
        estimator.fit(samples.columns(columns), labels.astype(np.int64))
    return estimator


def export(estimator: Any) -> bytes:
    """An ONNX graph that takes float32 rows. Its last output is the probabilities."""
    sample = np.zeros((1, estimator.n_features_in_), np.float32)
    # skl2onnx reads an attribute of SVC that scikit-learn has deprecated.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        # Naming the graph replaces a random name, so that a seed gives the same bytes.
        graph = skl2onnx.to_onnx(estimator, sample, name="evenblur", options={"zipmap": False})
    return graph.SerializeToString()

"""The σ network: each tile is encoded, and attention pools the tiles of a picture.

Pooling is learned with the rest, so the network finds for itself which tiles to trust. That is more
than scikit-learn can fit and too little to need PyTorch, so the gradients are written out here.
"""

from dataclasses import dataclass

import numpy as np
import onnx

from evenblur.arrays import Array, Floats

HEADS = 4
CODE = 64  # values that describe a tile or a picture; each head pools its own share of them
TILE_LOSS = 1.5  # against the picture's loss
EVIDENCE_LOSS = 0.5  # against σ's
SMOOTHING = 0.02  # an error in log σ below which the loss is quadratic
TYPICAL_ERROR = 0.25  # in log σ; an output of 0 expects this

# Each layer's input and width. All but the last three are rectified. The outputs are log σ, the
# logarithm of its expected error and the log odds that there is any evidence.
LAYERS = {
    "hidden": ("features", 192),
    "code": ("hidden", CODE),
    "picture": ("pooled", CODE),
    "tile": ("paired", 32),
    "attention": ("code", HEADS),
    "picture_outputs": ("picture", 3),
    "tile_outputs": ("tile", 3),
}
Weights = dict[str, Floats]  # a layer's matrix, with its bias as the last row

# What is stored judges the picture and then each tile as a picture of its own. The tile layers
# only shape the codes in training: knowing the picture, they take a soft background for sharp.
TRAINING_ONLY = ("tile", "tile_outputs")
_GRAPH = f"""
<ir_version: 9, opset_import: ["": 18]>
sigma (float[tiles, width] features) =>
    (float[rows] sigmas, float[rows] errors, float[rows] evidence)
<int64[3] heads = {{-1, {HEADS}, {CODE // HEADS}}}, int64[3] head = {{-1, {HEADS}, 1}},
 int64[2] row = {{1, {CODE}}}, int64[1] first = {{0}}, int64 zero = {{0}}, int64 one = {{1}},
 int64 two = {{2}}, float typical = {{{TYPICAL_ERROR}}}>
{{
    hidden_sum = Gemm(features, hidden_matrix, hidden_bias)
    hidden = Relu(hidden_sum)
    code_sum = Gemm(hidden, code_matrix, code_bias)
    code = Relu(code_sum)
    attention = Gemm(code, attention_matrix, attention_bias)
    shares = Softmax<axis = 0>(attention)
    split_code = Reshape(code, heads)
    split_shares = Reshape(shares, head)
    weighted = Mul(split_code, split_shares)
    summed = ReduceSum(weighted, first)
    pooled = Reshape(summed, row)
    codes = Concat<axis = 0>(pooled, code)
    picture_sum = Gemm(codes, picture_matrix, picture_bias)
    picture = Relu(picture_sum)
    outputs = Gemm(picture, picture_outputs_matrix, picture_outputs_bias)
    log_sigmas = Gather<axis = 1>(outputs, zero)
    sigmas = Exp(log_sigmas)
    log_errors = Gather<axis = 1>(outputs, one)
    relative_errors = Exp(log_errors)
    errors = Mul(relative_errors, typical)
    odds = Gather<axis = 1>(outputs, two)
    evidence = Sigmoid(odds)
}}
"""


@dataclass(frozen=True)
class Batch:
    """Pictures' tiles, one picture after another. A target that is not known is NaN."""

    features: Floats
    counts: Array
    log_sigmas: Floats
    tile_log_sigmas: Floats
    tile_evidence: Floats

    def pool(self, values: Array, combine: np.ufunc = np.add) -> Array:
        return combine.reduceat(values, self.counts.cumsum() - self.counts)

    def spread(self, values: Array) -> Array:
        return values.repeat(self.counts, axis=0)


def initial_weights(features: int, random: np.random.Generator) -> Weights:
    widths = {"features": features, "pooled": CODE, "paired": 2 * CODE}
    widths |= {name: width for name, (_, width) in LAYERS.items()}
    return {
        name: random.normal(0, widths[source] ** -0.5, (widths[source] + 1, width)).astype(
            np.float32
        )
        for name, (source, width) in LAYERS.items()
    }


def forward(weights: Weights, batch: Batch) -> dict[str, Array]:
    """Every layer's values."""
    values = {"features": batch.features}

    def apply(name: str, *, rectify: bool = True) -> Array:
        result = values[name] = values[LAYERS[name][0]] @ weights[name][:-1]
        result += weights[name][-1]
        return np.maximum(result, 0, out=result) if rectify else result

    apply("hidden")
    code = apply("code")
    attention = apply("attention", rectify=False)
    shares = np.exp(attention - batch.spread(batch.pool(attention, np.maximum)))
    values["shares"] = shares / batch.spread(batch.pool(shares))
    values["pooled"] = batch.pool(code * values["shares"].repeat(CODE // HEADS, axis=1))
    values["paired"] = np.hstack([code, batch.spread(apply("picture"))])
    apply("tile")
    apply("picture_outputs", rectify=False)
    apply("tile_outputs", rectify=False)
    return values


def gradients(weights: Weights, batch: Batch) -> Weights:
    """Of the mean over pictures of the picture's loss and its tiles' mean losses."""
    values = forward(weights, batch)
    found = {}

    def back(name: str, slope: Array, *, rectified: bool = True) -> Array:
        """From the slope of the loss at a layer's output to that at its input."""
        if rectified:
            slope = slope * (values[name] > 0)
        found[name] = np.vstack([values[LAYERS[name][0]].T @ slope, slope.sum(axis=0)])
        return slope if name == "hidden" else slope @ weights[name][:-1].T

    pictures, tiles = len(batch.counts), batch.spread(batch.counts)[:, None]
    slopes = _loss_slopes(values["tile_outputs"], batch.tile_log_sigmas, batch.tile_evidence)
    slopes *= TILE_LOSS / (tiles * pictures)
    paired = back("tile", back("tile_outputs", slopes, rectified=False))
    any_evidence = batch.pool(batch.tile_evidence, np.maximum)
    slopes = _loss_slopes(values["picture_outputs"], batch.log_sigmas, any_evidence) / pictures
    picture = back("picture_outputs", slopes, rectified=False) + batch.pool(paired[:, CODE:])
    shares = values["shares"].repeat(CODE // HEADS, axis=1)
    weighted = batch.spread(back("picture", picture)) * shares
    pull = weighted * (values["code"] - batch.spread(values["pooled"]))
    attention = np.einsum("thc->th", pull.reshape(len(pull), HEADS, -1))
    code = paired[:, :CODE] + weighted + back("attention", attention, rectified=False)
    back("hidden", back("code", code))
    return found


def _loss_slopes(outputs: Array, targets: Array, evidence: Array) -> Array:
    """σ's loss is Laplace's likelihood, so that hopeless scenes don't blunt the rest."""
    error = np.hypot(outputs[:, 0] - targets, SMOOTHING)
    trust = np.exp(-outputs[:, 1].clip(-2, 4)) / TYPICAL_ERROR
    slopes = np.column_stack([(outputs[:, 0] - targets) / error * trust, 1 - error * trust])
    doubt = 0.5 + 0.5 * np.tanh(outputs[:, 2] / 2) - evidence
    return np.column_stack([TYPICAL_ERROR * np.nan_to_num(slopes), EVIDENCE_LOSS * doubt])


def to_onnx(weights: Weights) -> bytes:
    """The same network for one picture's tiles."""
    model = onnx.parser.parse_model(_GRAPH)
    for name in sorted(weights.keys() - TRAINING_ONLY):
        for part, values in (("matrix", weights[name][:-1]), ("bias", weights[name][-1])):
            tensor = onnx.numpy_helper.from_array(values.astype(np.float32), f"{name}_{part}")
            model.graph.initializer.append(tensor)
    return model.SerializeToString()

"""The training loop."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from evenblur.process import keep_freed_memory
from evenblur.progress import say, track
from evenblur.settings import settings
from evenblur.training.simulation.chance import Chance

# A batch's inputs to the network, and its targets.
Batch = tuple[Sequence[Tensor], Any]
# From the network's output and the targets to the named parts of the loss.
Loss = Callable[[Any, Any], Mapping[str, Tensor]]

WARM_UP = 60  # steps
FROZEN_NORMS = 0.12  # the last share of the steps, when batch norm behaves as it will in serving
MUON_MIN_OUTPUTS = 16  # a layer with fewer gives answers, which need steps of their own sizes
REPORTS = 10
FAST_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # elsewhere it is emulated


def fit(
    network: nn.Module,
    draw: Callable[[Chance], Batch],
    loss: Loss,
    *,
    steps: int,
    seed: int,
    rate: float,
    encoder_rate: float = 0,
    decay: float = 0.03,
    muon: bool = True,
    bfloat16: bool = FAST_BFLOAT16,
) -> None:
    """Train in place. A pretrained `network.encoder` learns at `encoder_rate`.

    With `muon`, the other weight matrices take orthogonal steps (Jordan et al., 2024). Layers that
    start from nothing then need about a tenth of the examples that AdamW needs.
    """
    torch.set_num_threads(settings().workers)
    keep_freed_memory(2000)  # MiB: a whole step's buffers
    network.to(memory_format=torch.channels_last)
    groups, matrices = defaultdict(list), {}
    for name, weights in network.named_parameters():
        if name.startswith("encoder"):
            groups[encoder_rate].append(weights)
        elif muon and weights.ndim > 1 and len(weights) >= MUON_MIN_OUTPUTS:
            matrices[weights] = _as_matrix(weights.detach())
        else:
            groups[rate].append(weights)
    by_rate = [{"params": weights, "lr": peak} for peak, weights in groups.items()]
    optimizers = [torch.optim.AdamW(by_rate, betas=(0.9, 0.99), weight_decay=decay, fused=True)]
    if matrices:
        optimizers.append(
            torch.optim.Muon(matrices.values(), rate, decay, adjust_lr_fn="match_rms_adamw")
        )
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / WARM_UP, 1, (1 - step / steps) / 0.7)
        )
        for optimizer in optimizers
    ]
    recent, start = defaultdict(list), time.monotonic()
    for step in track(range(steps), "Training"):
        network.train(step < steps * (1 - FROZEN_NORMS))
        inputs, targets = draw(Chance(seed, step))
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            output = network(*inputs)
        parts = loss(output, targets)
        network.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
        for weights, matrix in matrices.items():
            matrix.grad = _as_matrix(weights.grad)
        for part in (*optimizers, *schedules):
            part.step()
        for name, part in parts.items():
            recent[name].append(part.item())
        if (step + 1) % math.ceil(steps / REPORTS) == 0:
            losses = ", ".join(f"{name} {np.mean(recent.pop(name)):.4f}" for name in parts)
            say(f"Step {step + 1} of {steps}, {time.monotonic() - start:.0f} s. Loss: {losses}")
    network.eval()


def _as_matrix(weights: Tensor) -> Tensor:
    """A view with one row for each output, which is the shape that Muon takes."""
    return weights.movedim(1, -1).view(len(weights), -1)


def stacked(arrays: Sequence[ArrayLike]) -> Tensor:
    return torch.from_numpy(np.stack(arrays))


def known_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean, which is 0 where nothing has any weight."""
    return (losses * weights).sum() / weights.expand_as(losses).sum().clamp(min=1)


def cross_entropy(odds: Tensor, shares: Tensor) -> Tensor:
    """The mean binary cross-entropy of the targets that are not NaN."""
    losses = nn.functional.binary_cross_entropy_with_logits(
        odds, shares.nan_to_num(), reduction="none"
    )
    return known_mean(losses, shares.isfinite())

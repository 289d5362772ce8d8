"""The network's training loop."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from evenblur.parallel import cores, parallel_map
from evenblur.process import keep_freed_memory
from evenblur.progress import track
from evenblur.regions.scaling import Size
from evenblur.training.mask.metrics import BETA_SQUARED
from evenblur.training.network.examples import draw
from evenblur.training.network.model import BlurNetwork
from evenblur.training.network.sources import Sources
from evenblur.training.simulation.chance import Chance

BATCH_PIXELS = 10 * 384 * 256
SIZES = {(384, 256): 0.62, (320, 320): 0.2, (256, 384): 0.08, (192, 192): 0.07, (96, 128): 0.03}
LARGEST_BATCH = 24  # examples
ENCODER_RATE = 1.8e-4  # at 7e-4 the pretrained features are lost
DECODER_RATE = 2.5e-3
WARM_UP = 60  # steps
FROZEN_NORMS = 0.15  # the last share of the steps, when batch norm behaves as it will in serving
F_WEIGHT = 0.5
F_SLACK = 0.15  # of a picture, counted as rightly marked, so that F exists where nothing is blurry
REPORT_EVERY = 500  # steps
FAST_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # elsewhere it is emulated


def fit(network: BlurNetwork, sources: Sources, steps: int, seed: int) -> Iterator[float]:
    """Train in place, and pause now and then to give the recent loss."""
    torch.set_num_threads(cores())
    keep_freed_memory(2000)  # MiB: a whole step's buffers
    network.to(memory_format=torch.channels_last)
    decoder = [part for name, part in network.named_parameters() if not name.startswith("encoder")]
    groups = [
        {"params": network.encoder.parameters(), "lr": ENCODER_RATE},
        {"params": decoder, "lr": DECODER_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer,
        lambda step: min(1, (step + 1) / WARM_UP) * (1 + math.cos(math.pi * step / steps)) / 2,
    )
    losses = []
    for step in track(range(steps), "Training"):
        network.train(step < steps * (1 - FROZEN_NORMS))
        colours, detail, targets = _batch(sources, seed, step)
        with torch.autocast("cpu", torch.bfloat16, enabled=FAST_BFLOAT16):
            output = network(colours, detail)
        loss = _loss(output.float(), targets)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if (step + 1) % REPORT_EVERY == 0 or step + 1 == steps:
            yield float(np.mean(losses[-REPORT_EVERY:]))


def _batch(sources: Sources, seed: int, step: int) -> tuple[Tensor, Tensor, Tensor]:
    size: Size = list(SIZES)[Chance(seed, step).choice(len(SIZES), p=list(SIZES.values()))]
    count = min(LARGEST_BATCH, round(BATCH_PIXELS / math.prod(size)))
    chances = (Chance(seed, step, number) for number in range(1, count + 1))
    drawn = parallel_map(lambda chance: draw(sources, size, chance), chances)
    parts = zip(*((*inputs, targets) for inputs, targets in drawn), strict=True)
    colours, detail, targets = (torch.from_numpy(np.stack(part)) for part in parts)
    return colours, detail.contiguous(memory_format=torch.channels_last), targets


def _loss(output: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, the error and F that masks are judged by, and the error of log σ."""
    odds, log_sigma = output.unbind(1)
    blurry, weight, true_log_sigma, sigma_weight = targets.unbind(1)
    marked = odds.sigmoid()

    def share(plane: Tensor) -> Tensor:
        return (plane * weight).mean((1, 2))

    entropy = nn.functional.binary_cross_entropy_with_logits(odds, blurry, reduction="none")
    hits = (1 + BETA_SQUARED) * share(marked * blurry)
    f_measure = (hits + F_SLACK) / (share(BETA_SQUARED * blurry + marked) + F_SLACK)
    sigma_error = ((log_sigma - true_log_sigma).abs() * sigma_weight).mean()
    mask_error = share(entropy + (marked - blurry).abs()) + F_WEIGHT * (1 - f_measure)
    return mask_error.mean() + sigma_error

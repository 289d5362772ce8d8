"""evenblur beside its peers, over HTTP: `python -m benchmarks.speed [WORD…]`.

Words pick the rows whose names hold them.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from benchmarks import peers, pictures
from benchmarks.load import Answer, Call, peak_memory, repeated, send
from evenblur.blur.equalizer.kernels import added_sigma
from evenblur.cli.output import print_table
from tests.service import Service, serving

PEERS = (sys.executable, "-m", "uvicorn", "benchmarks.peers:app", "--no-access-log")
CONNECTIONS = 4
ROUNDS = 3
ROUND_SECONDS = 1.5


@dataclass
class Side:
    """One contestant of a row, and what it did in each round."""

    service: Service
    calls: Sequence[Call]
    rates: list[float] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    memory: float = 0

    def run(self) -> None:
        send(self.service, iter(self.calls[:2]), 2)
        peak_memory(self.service)
        start = time.perf_counter()
        pairs = send(self.service, repeated(self.calls, ROUND_SECONDS), CONNECTIONS)
        self.rates.append(len(pairs) / (time.perf_counter() - start))
        self.answers += [answer for _, answer in pairs]
        self.memory = max(self.memory, peak_memory(self.service))

    def figures(self) -> list[str]:
        assert {answer.status for answer in self.answers} == {200}
        median, worst = 1000 * np.percentile([each.seconds for each in self.answers], [50, 99])
        size = np.mean([each.size for each in self.answers]) / 1000
        rate = np.median(self.rates)
        return [f"{rate:.1f}", *(f"{value:.0f}" for value in (median, worst, self.memory, size))]


def rows(ours: Service, theirs: Service) -> Iterator[tuple[str, Side, Side]]:
    large, small = pictures.jpegs(1920, 1080), pictures.jpegs(720, 576)
    for name, target, peer_target, files in (
        ("sigma, 1080p", "/v1/score?measures=sigma", "/laplacian", large),
        ("score, 1080p", "/v1/score", "/laplacian", large),
        ("score, 1080p", "/v1/score", "/blur-effect", large),
        ("sigma, 720×576", "/v1/score?measures=sigma", "/laplacian", small),
        ("score, 720×576", "/v1/score", "/laplacian", small),
        ("mask, 1080p", "/v1/mask", "/laplacian", large),
        ("classify, 576²", "/v1/classify", "/classify", pictures.textures(576)),
    ):
        yield (
            name,
            Side(ours, [Call.form(target, file) for file in files]),
            Side(theirs, [Call.form(peer_target, file) for file in files]),
        )
    target = "/v1/equalize?profile=strong"
    loops = [
        Call.form(f"/equalize?threshold={_like_ours(ours, target, file)}", file) for file in large
    ]
    yield (
        "equalize, 1080p",
        Side(ours, [Call.form(target, file) for file in large]),
        Side(theirs, loops),
    )


def _like_ours(ours: Service, target: str, file: bytes) -> float:
    """The threshold at which the peer's loop has added as much blur as evenblur does."""
    added = float(ours.client.post(target, content=file).headers["X-Blur-Added-Sigma"])
    pixels = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR).astype(np.float32)
    for _ in range(round((added / added_sigma(1)) ** 2)):
        pixels = peers.one_pass(pixels)
    return peers.contrast(pixels)


def main(words: Sequence[str]) -> None:
    table = []
    with serving() as ours, serving(PEERS) as theirs:
        for name, mine, peer in rows(ours, theirs):
            if words and not any(word in name for word in words):
                continue
            for _ in range(ROUNDS):
                mine.run()
                peer.run()
            ratio = np.median(np.divide(mine.rates, peer.rates))
            table.append([name, "evenblur", *mine.figures(), f"{ratio:.2f}"])
            table.append(["", peer.calls[0].target[1:].split("?")[0], *peer.figures(), ""])
    print_table(
        ["row", "service", "per s", "median ms", "p99 ms", "MiB", "reply kB", "ratio"], table
    )


if __name__ == "__main__":
    main(sys.argv[1:])

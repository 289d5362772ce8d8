"""Seeded truncations and byte flips of every format: `python -m benchmarks.damage [COPIES]`.

Each format is read in a process of its own, so that a crash, a hang or a printed line is seen.
"""

import faulthandler
import multiprocessing
import os
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from evenblur.parallel import parallel_map
from tests.media.damage import flips, invents_pixels, read_all, truncations
from tests.media.samples import SAMPLES
from tests.pictures import scene

HANG_SECONDS = 20
FAULTS = ("cut: invented pixels", "printed bytes", "crashed or hung")


def try_format(name: str, copies: int) -> tuple[Counter[str], float]:
    """What came of the damaged copies, and the longest that one took, in seconds."""
    data = SAMPLES[name](scene(64, 96))
    intact, _ = read_all(data)
    tally: Counter[str] = Counter()
    slowest = 0.0
    with tempfile.TemporaryFile() as printed, os.fdopen(os.dup(2), "w") as terminal:
        os.dup2(printed.fileno(), 1)
        os.dup2(printed.fileno(), 2)
        faulthandler.enable(terminal)
        for kind, damage in (("cut", truncations), ("flipped", flips)):
            for copy in damage(data, copies):
                faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=terminal)
                start = time.process_time()
                frames, error = read_all(copy)
                slowest = max(slowest, time.process_time() - start)
                if kind == "cut" and invents_pixels(frames, intact):
                    tally["cut: invented pixels"] += 1
                else:
                    tally[f"{kind}: {error.status if error else 'read'}"] += 1
        faulthandler.cancel_dump_traceback_later()
        tally["printed bytes"] = printed.tell()
        printed.seek(0)
        terminal.write(printed.read(300).decode(errors="replace"))
    return +tally, slowest


def isolated(name: str, copies: int) -> tuple[Counter[str], float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        try:
            return process.submit(try_format, name, copies).result()
        except BrokenProcessPool:
            return Counter({"crashed or hung": 1}), 0.0


def main(copies: int = 200, *names: str) -> int:
    multiprocessing.set_forkserver_preload(["tests.media.samples", "tests.media.damage"])
    names = names or tuple(SAMPLES)
    total: Counter[str] = Counter()
    slowest = 0.0
    results = parallel_map(lambda name: isolated(name, int(copies)), names)
    for name, (tally, seconds) in zip(names, results, strict=True):
        print(f"{name:22} {1000 * seconds:5.0f} ms  {dict(sorted(tally.items()))}", flush=True)
        total += tally
        slowest = max(slowest, seconds)
    print(f"{len(names)} kinds, slowest {1000 * slowest:.0f} ms: {dict(sorted(total.items()))}")
    return any(total[fault] for fault in FAULTS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

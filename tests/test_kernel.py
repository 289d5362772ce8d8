"""Whatever state the cache is in, a kernel runs."""

import os
import resource
import subprocess
import sys

import pytest

PROGRAM = """
from evenblur.kernel import kernel

@kernel
def scaled(number):
    return {factor} * number

print(scaled(7), len(scaled.stats.cache_hits))
"""


@pytest.fixture
def run(tmp_path):
    """Gives a kernel's result in a new process, and whether it came from the cache."""

    def run(factor=2, **options):
        (tmp_path / "program.py").write_text(PROGRAM.format(factor=factor))
        places = {name: str(tmp_path / "cache") for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
        command = [sys.executable, tmp_path / "program.py"]
        result, hits = subprocess.check_output(command, env=os.environ | places, **options).split()
        return int(result), hits == b"1"

    return run


def zero_the_middle(data):
    third = len(data) // 3
    return data[:third] + bytes(third) + data[2 * third :]


def test_a_damaged_cache_is_compiled_again_and_mended(run, tmp_path):
    run()
    for pattern, damage in [("*.nb?", lambda data: b""), ("*.nbc", zero_the_middle)]:
        for path in (tmp_path / "cache").rglob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        assert run() == (14, False)
    assert run() == (14, True)


def test_no_cache_is_needed(run, tmp_path):
    (tmp_path / "cache").touch()
    (tmp_path / "__pycache__").touch()
    assert run() == (14, False)


def test_a_full_disk_neither_stops_a_kernel_nor_leaves_its_old_code_in_use(run):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))  # The index alone fits.

    run()
    assert run(3, preexec_fn=fill) == (21, False)
    assert run(3) == (21, False)
